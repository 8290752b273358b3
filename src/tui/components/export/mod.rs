//! The state of the export dialog: the export, and the options that its keys change.

mod text;

use std::fs::File;
use std::io::{self, ErrorKind, Write};

use super::value_enum;
use crate::analysis::{ExportOutput, LoadedPlan, NothingToExport};
use crate::plan::ChangeId;
use crate::targeting::{Export, ExportError, ExportFormat, Exporter, Strategy};
use crate::tui::input::ExportCommand;

/// The exports on screen, one for each stack, and the options that they were made with.
pub struct ExportDialog {
    exports: Vec<Export>,
    exporter: Exporter,
    strategy: Strategy,
}

impl ExportDialog {
    pub fn new(
        loaded: &LoadedPlan,
        exporter: Exporter,
        strategy: Strategy,
    ) -> Result<Self, NothingToExport> {
        Ok(Self { exports: loaded.marked_exports(strategy)?, exporter, strategy })
    }

    pub fn adjust(
        &mut self,
        command: ExportCommand,
        loaded: &LoadedPlan,
    ) -> Result<(), NothingToExport> {
        match command {
            ExportCommand::NextFormat => {
                self.exporter.format = value_enum::next(self.exporter.format)
            }
            ExportCommand::NextShell => self.exporter.shell = value_enum::next(self.exporter.shell),
            ExportCommand::Force => self.exporter.force = true,
            ExportCommand::Trim => self.toggle(Strategy::Trim, loaded)?,
            ExportCommand::Widen => self.toggle(Strategy::Widen, loaded)?,
            ExportCommand::Exclude => self.toggle(Strategy::Exclude, loaded)?,
            ExportCommand::ApprovePullIns => self.follow_marks(loaded)?,
        }
        Ok(())
    }

    pub fn follow_marks(&mut self, loaded: &LoadedPlan) -> Result<(), NothingToExport> {
        self.rebuild(self.strategy, loaded)
    }

    fn toggle(&mut self, strategy: Strategy, loaded: &LoadedPlan) -> Result<(), NothingToExport> {
        self.rebuild(if self.strategy == strategy { Strategy::Target } else { strategy }, loaded)
    }

    /// Builds the export again. That resets `force`, which holds only for the export that was on
    /// screen.
    fn rebuild(&mut self, strategy: Strategy, loaded: &LoadedPlan) -> Result<(), NothingToExport> {
        *self = Self::new(loaded, Exporter { force: false, ..self.exporter.clone() }, strategy)?;
        Ok(())
    }

    pub fn unapproved(&self, loaded: &LoadedPlan) -> Vec<ChangeId> {
        loaded.unapproved_in(&self.exports)
    }

    pub fn output(&self, loaded: &LoadedPlan) -> Result<ExportOutput, ExportError> {
        loaded.export_output(&self.exports, &self.exporter)
    }

    /// Writes `text` to a new file in the working directory, and returns the file's name.
    pub fn write_file(&self, text: &str) -> io::Result<String> {
        let extension = if self.exporter.format == ExportFormat::Json { "json" } else { "txt" };
        let mut number = 1;
        loop {
            let name = format!("tfsift-export-{number}.{extension}");
            match File::create_new(self.exporter.script_context.working_directory.join(&name)) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                file => return file?.write_all(text.as_bytes()).map(|()| name),
            }
        }
    }
}
