//! The text of the export dialog: everything that will really be planned, and then the export
//! itself.

use super::ExportDialog;
use crate::analysis::LoadedPlan;
use crate::render::{self, Line, Tone};
use crate::targeting::{ExportError, ExportWarning, Exporter, Strategy};
use crate::tui::components::choice;
use crate::tui::components::exported_changes::{ExportedChanges, paragraphs};
use crate::tui::input::{ExportCommand, Keymap};

impl ExportDialog {
    pub fn title(&self) -> String {
        let suffix = match self.strategy {
            Strategy::Target => "",
            Strategy::Widen => ", widened",
            Strategy::Trim => ", trimmed",
            Strategy::Exclude => ", by exclusion",
        };
        let Exporter { format, shell, .. } = &self.exporter;
        format!("Export as {} for {}{suffix}", choice::name(format), choice::name(shell))
    }

    pub fn lines(&self, loaded: &LoadedPlan, keymap: &Keymap) -> Vec<Line> {
        let changes =
            ExportedChanges { exports: &self.exports, strategy: self.strategy, loaded, keymap };
        let page = ExportPage { dialog: self, loaded, changes };
        paragraphs([
            page.selected(),
            changes.pulled_in(),
            changes.trimmed(),
            page.warnings(),
            page.text(),
        ])
    }
}

/// What is needed to write the dialog's text.
struct ExportPage<'a> {
    dialog: &'a ExportDialog,
    loaded: &'a LoadedPlan,
    changes: ExportedChanges<'a>,
}

impl ExportPage<'_> {
    fn selected(&self) -> Vec<Line> {
        let mut ids = self.changes.all(|export| &export.selected);
        let mut lines = vec![self.changes.heading(
            &render::plural(ids.len(), "approved change"),
            &ids,
            Tone::Plain,
        )];
        if let Err(error) = self.dialog.output(self.loaded) {
            let remedy = match error {
                ExportError::PullsInRejected(_) | ExportError::RedactedByCi(_) => {
                    self.changes.offer(ExportCommand::Force, "exports all the same")
                }
                _ => self.changes.offer(ExportCommand::NextFormat, "picks another format"),
            };
            lines.push(
                Line::styled(&format!("! Not exported: {error}. "), Tone::Danger.bold())
                    .then(remedy),
            );
        }
        ids.retain(|id| self.loaded.analysis.is_high_risk(*id));
        lines.extend(self.changes.list(&ids));
        if self.dialog.exports.iter().all(|export| export.is_exact() && export.pulled_in.is_empty())
        {
            lines.push(Line::styled(
                &format!("{} will plan exactly these.", self.changes.engine()),
                Tone::Approved,
            ));
        }
        lines
    }

    fn warnings(&self) -> Vec<Line> {
        let line = |warning: ExportWarning| {
            let mut line = Line::styled(&format!("! {warning}"), Tone::Warning);
            if matches!(warning, ExportWarning::Narrowed(..)) {
                line.append_separated(" ", self.changes.offer(ExportCommand::Widen, "adds them"));
            }
            line
        };
        let ExportDialog { exports, exporter, .. } = self.dialog;
        self.loaded.warnings(exports, exporter).into_iter().map(line).collect()
    }

    /// The export itself. It is shown even if it is refused, so that the user can see what would be
    /// forced.
    fn text(&self) -> Vec<Line> {
        let exporter = Exporter { force: true, ..self.dialog.exporter.clone() };
        let text = self.loaded.export_text(&self.dialog.exports, &exporter).unwrap_or_default();
        Line::from_lines(
            &self.loaded.analysis.secrets.mask(&text.replace('\0', "\n")),
            Tone::Accent,
        )
        .collect()
    }
}
