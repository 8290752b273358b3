//! The export dialog: what will be printed, and what to know before running it.

use clap::ValueEnum;

use super::Printout;
use crate::analysis::Analysis;
use crate::render::{self, Line, Tone};
use crate::review::Verdict;
use crate::targeting::{self, Export, Format, FormatError};

pub struct ExportDialog {
    exports: Vec<Export>,
    format: Format,
}

impl ExportDialog {
    /// `None` if there is nothing to export.
    pub fn new(analysis: &Analysis, format: Format) -> Option<Self> {
        let exports =
            targeting::exports(analysis.plan(), &analysis.with_verdict(Verdict::Approved));
        (!exports.is_empty()).then_some(Self { exports, format })
    }

    pub fn next_format(&mut self) {
        let mut formats =
            Format::value_variants().iter().cycle().skip_while(|f| **f != self.format);
        self.format = *formats.nth(1).unwrap_or(&self.format);
    }

    pub fn printout(&self, analysis: &Analysis) -> Result<Printout, FormatError> {
        let remarks = self.exports.iter().flat_map(|export| export.warnings.clone()).collect();
        Ok(Printout { text: self.format.write(analysis.plan(), &self.exports)?, remarks })
    }

    pub fn lines(&self, analysis: &Analysis, _width: usize) -> Vec<Line> {
        let selected = self.exports.iter().flat_map(|export| export.selected.iter().copied());
        let counts = analysis.plan().count(selected);
        let heading = format!("{}: ", render::plural(counts.total(), "approved change"));
        let mut lines =
            vec![Line::of(&heading, Tone::Plain.bold()).then(render::counts_in_words(counts))];
        match self.printout(analysis) {
            Ok(Printout { text, remarks }) => {
                lines.extend(
                    remarks.iter().map(|remark| Line::of(&format!("! {remark}"), Tone::Warning)),
                );
                lines.push(Line::default());
                lines.extend(Line::each_of(&text, Tone::Accent));
            }
            Err(error) => lines.push(Line::of(&format!("! {error}"), Tone::Danger)),
        }
        lines
    }
}
