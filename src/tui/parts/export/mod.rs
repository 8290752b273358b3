//! The state of the export dialog: the export, and the options that its keys change.

mod text;

use std::fs::File;
use std::io::{self, ErrorKind, Write};

use super::choice;
use crate::analysis::{Analysis, NoExport, Printout};
use crate::plan::ChangeId;
use crate::targeting::{Export, Format, Refusal, Strategy, Writer};
use crate::tui::input::Adjustment;

pub struct ExportDialog {
    exports: Vec<Export>,
    writer: Writer,
    strategy: Strategy,
}

impl ExportDialog {
    pub fn new(analysis: &Analysis, writer: Writer, strategy: Strategy) -> Result<Self, NoExport> {
        Ok(Self { exports: analysis.marked_exports(strategy)?, writer, strategy })
    }

    pub fn adjust(&mut self, adjustment: Adjustment, analysis: &Analysis) -> Result<(), NoExport> {
        match adjustment {
            Adjustment::NextFormat => self.writer.format = choice::next(self.writer.format),
            Adjustment::NextShell => self.writer.shell = choice::next(self.writer.shell),
            Adjustment::Force => self.writer.force = true,
            Adjustment::Trim => self.toggle(Strategy::Trim, analysis)?,
            Adjustment::Widen => self.toggle(Strategy::Widen, analysis)?,
            Adjustment::Exclude => self.toggle(Strategy::Exclude, analysis)?,
            Adjustment::ApprovePulled => self.follow_marks(analysis)?,
        }
        Ok(())
    }

    pub fn follow_marks(&mut self, analysis: &Analysis) -> Result<(), NoExport> {
        self.renew(self.strategy, analysis)
    }

    fn toggle(&mut self, strategy: Strategy, analysis: &Analysis) -> Result<(), NoExport> {
        self.renew(if self.strategy == strategy { Strategy::Target } else { strategy }, analysis)
    }

    /// Builds the export again. That resets `force`, which holds only for the export that was on
    /// screen.
    fn renew(&mut self, strategy: Strategy, analysis: &Analysis) -> Result<(), NoExport> {
        *self = Self::new(analysis, Writer { force: false, ..self.writer.clone() }, strategy)?;
        Ok(())
    }

    pub fn unapproved(&self, analysis: &Analysis) -> Vec<ChangeId> {
        analysis.unapproved_in(&self.exports)
    }

    pub fn printout(&self, analysis: &Analysis) -> Result<Printout, Refusal> {
        analysis.printout(&self.exports, &self.writer)
    }

    /// Writes `text` to a new file in the working directory, and returns the file's name.
    pub fn write_file(&self, text: &str) -> io::Result<String> {
        let extension = if self.writer.format == Format::Json { "json" } else { "txt" };
        let mut number = 1;
        loop {
            let name = format!("tfsift-export-{number}.{extension}");
            match File::create_new(self.writer.invocation.working_directory.join(&name)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                file => return file?.write_all(text.as_bytes()).map(|()| name),
            }
        }
    }
}
