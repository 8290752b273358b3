//! The export dialog: what will be printed, and all that it will really plan.

use std::fs::File;
use std::io::{self, ErrorKind, Write};

use clap::ValueEnum;

use super::Keymap;
use super::keys::Action;
use crate::analysis::{Analysis, Printout};
use crate::render::{self, Line, Tone};
use crate::review::Verdict;
use crate::targeting::{Export, Format, Refusal, Writer};

/// The dialog lists no more of what is pulled in. Stderr gets it all.
const MOST_LISTED: usize = 300;

pub struct ExportDialog {
    exports: Vec<Export>,
    writer: Writer,
    widen: bool,
    excludes: bool,
}

impl ExportDialog {
    /// The error says why there is nothing to export.
    pub fn new(
        analysis: &Analysis,
        writer: Writer,
        widen: bool,
        excludes: bool,
    ) -> Result<Self, &'static str> {
        let (exports, none) = if excludes {
            let exclusions = analysis.exclusions(&analysis.with_verdict(Verdict::Rejected));
            (
                exclusions.ok_or("Only OpenTofu has -exclude")?,
                "Nothing is rejected, so there is nothing to exclude",
            )
        } else {
            let approved = analysis.with_verdict(Verdict::Approved);
            (
                analysis.findings.exports(&approved, widen),
                "Nothing is approved, so there is nothing to export",
            )
        };
        if exports.is_empty() { Err(none) } else { Ok(Self { exports, writer, widen, excludes }) }
    }

    pub fn adjust(&mut self, action: Action, analysis: &Analysis) -> Result<(), &'static str> {
        // An overruling holds for the export that was on screen, and for no other.
        let again = |widen, excludes| {
            Self::new(analysis, Writer { force: false, ..self.writer.clone() }, widen, excludes)
        };
        match action {
            Action::NextFormat => self.writer.format = next(self.writer.format),
            Action::NextShell => self.writer.shell = next(self.writer.shell),
            Action::Force => self.writer.force = true,
            Action::Widen => *self = again(!self.widen, self.excludes)?,
            Action::Exclude => *self = again(self.widen, !self.excludes)?,
            _ => {}
        }
        Ok(())
    }

    pub fn printout(&self, analysis: &Analysis) -> Result<Printout, Refusal> {
        analysis.printout(&self.exports, &self.writer)
    }

    /// Under a name that is free, in the working directory.
    pub fn write_file(&self, text: &str) -> io::Result<String> {
        let extension = if self.writer.format == Format::Json { "json" } else { "txt" };
        for number in 1.. {
            let name = format!("tfsift-export-{number}.{extension}");
            match File::create_new(self.writer.invocation.working_directory.join(&name)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                file => return file?.write_all(text.as_bytes()).map(|()| name),
            }
        }
        Err(ErrorKind::AlreadyExists.into())
    }

    pub fn title(&self) -> String {
        format!("Export as {} for {}", name(&self.writer.format), name(&self.writer.shell))
    }

    pub fn lines(&self, analysis: &Analysis, keymap: &Keymap) -> Vec<Line> {
        let selected: Vec<_> =
            self.exports.iter().flat_map(|export| export.selected.iter().copied()).collect();
        let heading = format!("{}  ", render::plural(selected.len(), "approved change"));
        let mut lines = vec![
            Line::of(&heading, Tone::Plain.bold())
                .then(render::counts_in_words(analysis.plan().count(selected))),
        ];
        if let Err(refusal) = self.printout(analysis) {
            let text = refusal.to_string().replace("--force", &keymap.name(Action::Force)).replace(
                "Add --stack NAME",
                &format!("{} picks another", keymap.name(Action::NextFormat)),
            );
            lines.push(Line::of(&format!("! Not exported: {text}"), Tone::Danger.bold()));
        }

        let dangerous = self
            .exports
            .iter()
            .flat_map(|export| &export.selected)
            .filter(|id| analysis.findings.is_high_risk(**id));
        lines.extend(dangerous.take(MOST_LISTED).map(|id| render::change_line(analysis, *id)));
        let pulled_in = analysis.pulled_in(&self.exports);
        if pulled_in.is_empty() && self.exports.iter().all(|export| export.exact) {
            lines.push(Line::of("The engine will plan exactly these.", Tone::Approved));
        } else if !pulled_in.is_empty() {
            let text =
                format!("The engine will also plan {}:", render::plural(pulled_in.len(), "change"));
            lines.extend([Line::default(), Line::of(&text, Tone::Warning.bold())]);
        }
        for pulled in pulled_in.iter().take(MOST_LISTED) {
            lines.push(render::change_line(analysis, pulled.id));
            lines.push(Line::spaces(6).with(&pulled.because, Tone::Muted));
        }
        let widen = keymap.name(Action::Widen);
        let warning = |text: String| {
            Line::of(&format!("! {}", text.replace("--widen", &widen)), Tone::Warning)
        };
        lines.extend(analysis.warnings(&self.exports, &self.writer).into_iter().map(warning));

        let text =
            Writer { force: true, ..self.writer.clone() }.write(analysis.plan(), &self.exports);
        lines.push(Line::default());
        lines.extend(Line::each_of(&text.unwrap_or_default().replace('\0', "\n"), Tone::Accent));
        lines
    }
}

pub fn next<T: ValueEnum + PartialEq>(current: T) -> T {
    let mut from_current =
        T::value_variants().iter().cycle().skip_while(|variant| **variant != current);
    from_current.nth(1).cloned().unwrap_or(current)
}

pub fn name(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
