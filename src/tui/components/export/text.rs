//! The text of the export dialog: everything that will really be planned, the export itself,
//! and the choices.

use super::ExportDialog;
use crate::analysis::LoadedPlan;
use crate::plan::Engine;
use crate::render::{self, Line, PaneRow, Tone};
use crate::review::Verdict;
use crate::targeting::{ExportError, ExportWarning, Exporter, Strategy};
use crate::tui::components::exported_changes::{ExportedChanges, paragraphs};
use crate::tui::components::menu::Choice;
use crate::tui::components::value_enum;
use crate::tui::input::{ExportCommand, KeyCommand, RowCommand};

impl ExportDialog {
    pub fn title(&self) -> String {
        let suffix = match self.strategy {
            Strategy::Target => "",
            Strategy::Widen => ", widened",
            Strategy::Trim => ", trimmed",
            Strategy::Exclude => ", by exclusion",
        };
        let Exporter { format, shell, .. } = &self.exporter;
        format!("Export as {} for {}{suffix}", value_enum::name(format), value_enum::name(shell))
    }

    fn changes<'a>(&'a self, loaded: &'a LoadedPlan) -> ExportedChanges<'a> {
        ExportedChanges { exports: &self.exports, strategy: self.strategy, loaded }
    }

    /// What the user can do next. The first choice is what Enter does without a move.
    pub fn choices(&self, loaded: &LoadedPlan) -> Vec<Choice> {
        let choice = |command, text: &str| Choice::new(KeyCommand::InExport(command), text);
        let mut choices =
            vec![Choice::new(KeyCommand::Row(RowCommand::Enter), "Print this export and exit")];
        choices.extend(self.changes(loaded).pull_in_choices());
        let mut warnings = self.exports.iter().flat_map(|export| &export.warnings);
        let can_exclude = self.changes(loaded).engine() == Engine::OpenTofu
            && loaded.all_ids().any(|id| loaded.review.verdict(id) == Some(Verdict::Rejected));
        match self.strategy {
            Strategy::Target => {
                let is_narrowed =
                    warnings.any(|warning| matches!(warning, ExportWarning::Narrowed(..)));
                choices.extend(is_narrowed.then(|| {
                    choice(ExportCommand::Widen, "Add the instances that the targets need")
                }));
                choices.extend(can_exclude.then(|| {
                    choice(ExportCommand::Exclude, "Exclude what is rejected, in place of targets")
                }));
            }
            Strategy::Trim => {
                choices.push(choice(ExportCommand::Trim, "Put back what is left out"))
            }
            Strategy::Widen => {
                choices.push(choice(ExportCommand::Widen, "Take the added instances out again"))
            }
            Strategy::Exclude => choices.push(choice(
                ExportCommand::Exclude,
                "Target what is approved, in place of exclusions",
            )),
        }
        if let Err(ExportError::PullsInRejected(_) | ExportError::RedactedByCi(_)) =
            self.output(loaded)
        {
            choices.push(choice(ExportCommand::Force, "Allow this export all the same"));
        }
        let next_format = value_enum::name(&value_enum::next(self.exporter.format));
        choices.extend([
            Choice::new(KeyCommand::Copy, "Copy it"),
            Choice::new(KeyCommand::Write, "Write it to a file"),
            choice(
                ExportCommand::NextFormat,
                &format!("Show it in the next format, {next_format}"),
            ),
        ]);
        choices
    }

    pub fn rows(&self, loaded: &LoadedPlan) -> Vec<PaneRow> {
        let changes = self.changes(loaded);
        let page = ExportPage { dialog: self, loaded, changes };
        paragraphs([
            page.selected(),
            changes.pulled_in(),
            changes.trimmed(),
            page.warnings(),
            page.text(),
            page.approved(),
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
    fn selected(&self) -> Vec<PaneRow> {
        let ids = self.changes.all(|export| &export.selected);
        let heading = render::plural(ids.len(), "approved change");
        let mut rows = vec![self.changes.heading(&heading, &ids, Tone::Plain)];
        if let Err(error) = self.dialog.output(self.loaded) {
            rows.push(
                Line::styled(&format!("! Not exported: {error}"), Tone::Danger.bold()).into(),
            );
        }
        if self.dialog.exports.iter().all(|export| export.is_exact() && export.pulled_in.is_empty())
        {
            let text = format!("{} will plan exactly these.", self.changes.engine());
            rows.push(Line::styled(&text, Tone::Approved).into());
        }
        rows
    }

    fn approved(&self) -> Vec<PaneRow> {
        let ids = self.changes.all(|export| &export.selected);
        let heading = ids.first().map(|_| Line::styled("Approved", Tone::Plain.bold()).into());
        heading.into_iter().chain(self.changes.list(&ids)).collect()
    }

    fn warnings(&self) -> Vec<PaneRow> {
        let ExportDialog { exports, exporter, .. } = self.dialog;
        let row = |warning| Line::styled(&format!("! {warning}"), Tone::Warning).into();
        self.loaded.warnings(exports, exporter).into_iter().map(row).collect()
    }

    /// The export itself. It is shown even if it is refused, so that the user can see what would be
    /// forced.
    fn text(&self) -> Vec<PaneRow> {
        let exporter = Exporter { force: true, ..self.dialog.exporter.clone() };
        let text = self.loaded.export_text(&self.dialog.exports, &exporter).unwrap_or_default();
        Line::from_lines(
            &self.loaded.analysis.secrets.mask(&text.replace('\0', "\n")),
            Tone::Accent,
        )
        .map(PaneRow::from)
        .collect()
    }
}
