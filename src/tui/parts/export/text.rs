//! The text of the export dialog: everything that will really be planned, and then the export
//! itself.

use std::collections::HashMap;

use super::ExportDialog;
use crate::analysis::Analysis;
use crate::plan::{ChangeId, Engine};
use crate::render::{self, Line, Tone};
use crate::targeting::{Export, Pulled, Refusal, Strategy, Warning, Writer};
use crate::tui::input::{Action, Adjustment, Keymap};
use crate::tui::parts::choice;

/// How many changes are listed for one reason. The export's messages on stderr list them all.
const FEW: usize = 4;
/// How many changes are listed if they are rejected or have a high risk.
const MANY: usize = 300;

impl ExportDialog {
    pub fn title(&self) -> String {
        let manner = match self.strategy {
            Strategy::Target => "",
            Strategy::Widen => ", widened",
            Strategy::Trim => ", trimmed",
            Strategy::Exclude => ", by exclusion",
        };
        let Writer { format, shell, .. } = &self.writer;
        format!("Export as {} for {}{manner}", choice::name(format), choice::name(shell))
    }

    pub fn lines(&self, analysis: &Analysis, keymap: &Keymap) -> Vec<Line> {
        let page = Page { dialog: self, analysis, keymap };
        let parts =
            [page.selected(), page.pulled_in(), page.trimmed(), page.warnings(), page.text()];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(&Line::default())
    }
}

/// What is needed to write the dialog's text.
struct Page<'a> {
    dialog: &'a ExportDialog,
    analysis: &'a Analysis,
    keymap: &'a Keymap,
}

impl Page<'_> {
    fn selected(&self) -> Vec<Line> {
        let mut ids = self.all(|export| &export.selected);
        let mut lines =
            vec![self.heading(&render::plural(ids.len(), "approved change"), &ids, Tone::Plain)];
        if let Err(refusal) = self.dialog.printout(self.analysis) {
            let remedy = match refusal {
                Refusal::HoldsRejected(_) | Refusal::Masked(_) => {
                    self.offer(Adjustment::Force, "exports all the same")
                }
                _ => self.offer(Adjustment::NextFormat, "picks another format"),
            };
            lines.push(
                Line::of(&format!("! Not exported: {refusal}. "), Tone::Danger.bold()).then(remedy),
            );
        }
        ids.retain(|id| self.analysis.findings.is_high_risk(*id));
        lines.extend(self.list(&ids));
        if self.dialog.exports.iter().all(|export| export.is_exact() && export.pulled_in.is_empty())
        {
            lines.push(Line::of(
                &format!("{} will plan exactly these.", self.engine()),
                Tone::Approved,
            ));
        }
        lines
    }

    fn pulled_in(&self) -> Vec<Line> {
        let pulled = self.analysis.pulled_in(&self.dialog.exports);
        if pulled.is_empty() {
            return Vec::new();
        }
        let ids: Vec<_> = pulled.iter().map(|pulled| pulled.id).collect();
        let heading =
            format!("{} will also plan {}", self.engine(), render::plural(ids.len(), "change"));
        let mut lines = vec![self.heading(&heading, &ids, Tone::Warning), self.ways_out()];
        lines.retain(|line| !line.is_empty());

        let mut by_reason: HashMap<_, Vec<_>> = HashMap::new();
        for Pulled { id, reason } in &pulled {
            by_reason.entry(reason).or_default().push(*id);
        }
        for pulled in pulled {
            if let Some(ids) = by_reason.remove(&pulled.reason) {
                lines.extend(self.list(&ids));
                lines
                    .push(Line::spaces(6).with(&pulled.because(self.analysis.plan()), Tone::Muted));
            }
        }
        lines
    }

    /// Offers the keys that deal with unapproved pull-ins.
    fn ways_out(&self) -> Line {
        let unapproved = self.dialog.unapproved(self.analysis);
        let mut offers = Vec::new();
        if unapproved.iter().any(|id| !self.analysis.review.was_rejected(*id)) {
            offers.push(self.offer(Adjustment::ApprovePulled, "approves them too"));
        }
        // A move comes along with any target, so trimming cannot avoid it.
        let is_avoidable = |id: &ChangeId| self.analysis.plan()[*id].moved_from.is_none();
        if matches!(self.dialog.strategy, Strategy::Target | Strategy::Widen)
            && unapproved.iter().any(is_avoidable)
        {
            offers.push(self.offer(Adjustment::Trim, "leaves out what needs them"));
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
        let line = |warning: Warning| {
            let mut line = Line::of(&format!("! {warning}"), Tone::Warning);
            if matches!(warning, Warning::Narrowed(..)) {
                line.append_apart(" ", self.offer(Adjustment::Widen, "adds them"));
            }
            line
        };
        let ExportDialog { exports, writer, .. } = self.dialog;
        self.analysis.warnings(exports, writer).into_iter().map(line).collect()
    }

    /// The export itself. It is shown even if it is refused, so that the user can see what would be
    /// forced.
    fn text(&self) -> Vec<Line> {
        let writer = Writer { force: true, ..self.dialog.writer.clone() };
        let text = self.analysis.export_text(&self.dialog.exports, &writer).unwrap_or_default();
        Line::each_of(&self.analysis.findings.secrets.mask(&text.replace('\0', "\n")), Tone::Accent)
            .collect()
    }

    /// The program that planned the first exported stack.
    fn engine(&self) -> Engine {
        let first = self.dialog.exports.first();
        first.map(|export| self.analysis.plan()[export.stack].engine).unwrap_or_default()
    }

    fn all(&self, part: fn(&Export) -> &Vec<ChangeId>) -> Vec<ChangeId> {
        self.dialog.exports.iter().flat_map(part).copied().collect()
    }

    fn heading(&self, text: &str, ids: &[ChangeId], tone: Tone) -> Line {
        let counts = render::counts_in_words(self.analysis.plan().count(ids.iter().copied()));
        Line::joined([Line::of(text, tone.bold()), counts], "  ")
    }

    fn list(&self, ids: &[ChangeId]) -> Vec<Line> {
        let Analysis { review, findings, .. } = self.analysis;
        let is_alarming = |id| review.was_rejected(id) || findings.is_high_risk(id);
        let named = ids.iter().enumerate().filter(|(at, id)| *at < FEW || is_alarming(**id));
        let mut lines: Vec<_> =
            named.take(MANY).map(|(_, id)| render::change_line(self.analysis, *id)).collect();
        if let more @ 1.. = ids.len() - lines.len() {
            lines.push(Line::spaces(4).with(&format!("⋯ {more} more"), Tone::Muted));
        }
        lines
    }

    fn offer(&self, adjustment: Adjustment, effect: &str) -> Line {
        Line::of(&self.keymap.name(Action::Adjust(adjustment)), Tone::Accent.bold())
            .with(&format!(" {effect}"), Tone::Plain)
    }
}
