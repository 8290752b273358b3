//! The text of the export dialog: everything that will really be planned, and then the export
//! itself.

use std::collections::HashMap;

use super::ExportDialog;
use crate::analysis::LoadedPlan;
use crate::plan::{ChangeId, Engine};
use crate::render::{self, Line, Tone};
use crate::targeting::{Export, ExportError, ExportWarning, Exporter, PullIn, Strategy};
use crate::tui::components::choice;
use crate::tui::input::{ExportCommand, KeyCommand, Keymap};

/// How many changes are listed for one reason. The export's messages on stderr list them all.
const MAX_LISTED: usize = 4;
/// How many changes are listed if they are rejected or have a high risk.
const MAX_LISTED_URGENT: usize = 300;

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
        let page = ExportPage { dialog: self, loaded, keymap };
        let parts =
            [page.selected(), page.pulled_in(), page.trimmed(), page.warnings(), page.text()];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(&Line::default())
    }
}

/// What is needed to write the dialog's text.
struct ExportPage<'a> {
    dialog: &'a ExportDialog,
    loaded: &'a LoadedPlan,
    keymap: &'a Keymap,
}

impl ExportPage<'_> {
    fn selected(&self) -> Vec<Line> {
        let mut ids = self.all(|export| &export.selected);
        let mut lines =
            vec![self.heading(&render::plural(ids.len(), "approved change"), &ids, Tone::Plain)];
        if let Err(error) = self.dialog.output(self.loaded) {
            let remedy = match error {
                ExportError::PullsInRejected(_) | ExportError::RedactedByCi(_) => {
                    self.offer(ExportCommand::Force, "exports all the same")
                }
                _ => self.offer(ExportCommand::NextFormat, "picks another format"),
            };
            lines.push(
                Line::styled(&format!("! Not exported: {error}. "), Tone::Danger.bold())
                    .then(remedy),
            );
        }
        ids.retain(|id| self.loaded.analysis.is_high_risk(*id));
        lines.extend(self.list(&ids));
        if self.dialog.exports.iter().all(|export| export.is_exact() && export.pulled_in.is_empty())
        {
            lines.push(Line::styled(
                &format!("{} will plan exactly these.", self.engine()),
                Tone::Approved,
            ));
        }
        lines
    }

    fn pulled_in(&self) -> Vec<Line> {
        let pull_ins = self.loaded.pulled_in(&self.dialog.exports);
        if pull_ins.is_empty() {
            return Vec::new();
        }
        let ids: Vec<_> = pull_ins.iter().map(|pull_in| pull_in.id).collect();
        let heading =
            format!("{} will also plan {}", self.engine(), render::plural(ids.len(), "change"));
        let mut lines = vec![self.heading(&heading, &ids, Tone::Warning), self.pull_in_keys()];
        lines.retain(|line| !line.is_empty());

        let mut by_reason: HashMap<_, Vec<_>> = HashMap::new();
        for PullIn { id, reason } in &pull_ins {
            by_reason.entry(reason).or_default().push(*id);
        }
        for pull_in in pull_ins {
            if let Some(ids) = by_reason.remove(&pull_in.reason) {
                lines.extend(self.list(&ids));
                lines.push(
                    Line::spaces(6).with(&pull_in.reason_text(self.loaded.plan()), Tone::Muted),
                );
            }
        }
        lines
    }

    /// Offers the keys that deal with unapproved pull-ins.
    fn pull_in_keys(&self) -> Line {
        let unapproved = self.dialog.unapproved(self.loaded);
        let mut offers = Vec::new();
        if unapproved.iter().any(|id| !self.loaded.review.was_rejected(*id)) {
            offers.push(self.offer(ExportCommand::ApprovePullIns, "approves them too"));
        }
        // A move comes along with any target, so trimming cannot avoid it.
        let is_avoidable = |id: &ChangeId| self.loaded.plan()[*id].moved_from.is_none();
        if matches!(self.dialog.strategy, Strategy::Target | Strategy::Widen)
            && unapproved.iter().any(is_avoidable)
        {
            offers.push(self.offer(ExportCommand::Trim, "leaves out what needs them"));
        }
        Line::joined(offers, "  ")
    }

    fn trimmed(&self) -> Vec<Line> {
        let ids = self.all(|export| &export.trimmed);
        if ids.is_empty() {
            return Vec::new();
        }
        let heading = format!("{} left out", render::plural(ids.len(), "approved change"));
        let why = Line::spaces(6).with("each needs a change that is not approved", Tone::Muted);
        [vec![self.heading(&heading, &ids, Tone::Plain)], self.list(&ids), vec![why]].concat()
    }

    fn warnings(&self) -> Vec<Line> {
        let line = |warning: ExportWarning| {
            let mut line = Line::styled(&format!("! {warning}"), Tone::Warning);
            if matches!(warning, ExportWarning::Narrowed(..)) {
                line.append_separated(" ", self.offer(ExportCommand::Widen, "adds them"));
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

    /// The program that planned the first exported stack.
    fn engine(&self) -> Engine {
        let first = self.dialog.exports.first();
        first.map(|export| self.loaded.plan()[export.stack].engine).unwrap_or_default()
    }

    fn all(&self, part: fn(&Export) -> &Vec<ChangeId>) -> Vec<ChangeId> {
        self.dialog.exports.iter().flat_map(part).copied().collect()
    }

    fn heading(&self, text: &str, ids: &[ChangeId], tone: Tone) -> Line {
        let counts = render::counts_in_words(self.loaded.plan().count(ids.iter().copied()));
        Line::joined([Line::styled(text, tone.bold()), counts], "  ")
    }

    fn list(&self, ids: &[ChangeId]) -> Vec<Line> {
        let LoadedPlan { review, analysis, .. } = self.loaded;
        let is_urgent = |id| review.was_rejected(id) || analysis.is_high_risk(id);
        let listed = ids.iter().enumerate().filter(|(at, id)| *at < MAX_LISTED || is_urgent(**id));
        let mut lines: Vec<_> = listed
            .take(MAX_LISTED_URGENT)
            .map(|(_, id)| render::change_line(self.loaded, *id))
            .collect();
        if let more @ 1.. = ids.len() - lines.len() {
            lines.push(Line::spaces(4).with(&format!("⋯ {more} more"), Tone::Muted));
        }
        lines
    }

    fn offer(&self, command: ExportCommand, effect: &str) -> Line {
        Line::styled(&self.keymap.name(KeyCommand::InExport(command)), Tone::Accent.bold())
            .with(&format!(" {effect}"), Tone::Plain)
    }
}
