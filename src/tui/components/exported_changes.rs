//! Lists what some exports will plan besides the approved changes, and what they leave out. The
//! export dialog and the prompt before an apply both show this.

use std::collections::HashMap;

use super::menu::Choice;
use crate::analysis::LoadedPlan;
use crate::plan::{ChangeId, Engine};
use crate::render::{self, Line, Link, PaneRow, Tone};
use crate::targeting::{Export, PullIn, Strategy};
use crate::tui::input::{ExportCommand, KeyCommand};

/// How many changes are listed for one reason. The export's messages on stderr list them all.
const MAX_LISTED: usize = 12;
/// How many changes are listed if they are rejected, destroy an object or have a high risk.
const MAX_LISTED_URGENT: usize = 300;

/// Some exports, with all that is needed to describe them.
#[derive(Clone, Copy)]
pub struct ExportedChanges<'a> {
    pub exports: &'a [Export],
    pub strategy: Strategy,
    pub loaded: &'a LoadedPlan,
}

impl ExportedChanges<'_> {
    pub fn pulled_in(&self) -> Vec<PaneRow> {
        let pull_ins = self.loaded.pulled_in(self.exports);
        if pull_ins.is_empty() {
            return Vec::new();
        }
        let ids: Vec<_> = pull_ins.iter().map(|pull_in| pull_in.id).collect();
        let heading =
            format!("{} will also plan {}", self.engine(), render::plural(ids.len(), "change"));
        let mut rows =
            vec![match ids.iter().filter(|id| self.loaded.review.was_rejected(**id)).count() {
                0 => self.heading(&heading, &ids, Tone::Warning),
                rejected => {
                    let text = format!("{heading}, with {rejected} rejected");
                    Line::styled(&text, Tone::Danger.bold()).into()
                }
            }];

        let mut by_reason: HashMap<_, Vec<_>> = HashMap::new();
        for PullIn { id, reason } in &pull_ins {
            by_reason.entry(reason).or_default().push(*id);
        }
        for pull_in in pull_ins {
            if let Some(ids) = by_reason.remove(&pull_in.reason) {
                rows.extend(self.list(&ids));
                rows.push(
                    Line::spaces(6)
                        .with(&pull_in.reason_text(self.loaded.plan()), Tone::Muted)
                        .into(),
                );
            }
        }
        rows
    }

    /// The ways to deal with unapproved pull-ins.
    pub fn pull_in_choices(&self) -> Vec<Choice> {
        let unapproved = self.loaded.unapproved_in(self.exports);
        let mut choices = Vec::new();
        if let count @ 1.. =
            unapproved.iter().filter(|id| !self.loaded.review.was_rejected(**id)).count()
        {
            let text = format!("Approve the {} too", render::plural(count, "other change"));
            choices.push(Choice::new(KeyCommand::InExport(ExportCommand::ApprovePullIns), text));
        }
        // A move comes along with any target, so trimming cannot avoid it.
        let is_avoidable = |id: &ChangeId| self.loaded.plan()[*id].moved_from.is_none();
        if matches!(self.strategy, Strategy::Target | Strategy::Widen)
            && unapproved.iter().any(is_avoidable)
        {
            let text = "Leave out the approved changes that need them";
            choices.push(Choice::new(KeyCommand::InExport(ExportCommand::Trim), text));
        }
        choices
    }

    pub fn trimmed(&self) -> Vec<PaneRow> {
        let ids = self.all(|export| &export.trimmed);
        if ids.is_empty() {
            return Vec::new();
        }
        let heading = format!("{} left out", render::plural(ids.len(), "approved change"));
        let why = Line::spaces(6).with("each needs a change that is not approved", Tone::Muted);
        [vec![self.heading(&heading, &ids, Tone::Plain)], self.list(&ids), vec![why.into()]]
            .concat()
    }

    /// The program that planned the first exported stack.
    pub fn engine(&self) -> Engine {
        let first = self.exports.first();
        first.map(|export| self.loaded.plan()[export.stack].engine).unwrap_or_default()
    }

    pub fn all(&self, part: fn(&Export) -> &Vec<ChangeId>) -> Vec<ChangeId> {
        self.exports.iter().flat_map(part).copied().collect()
    }

    pub fn heading(&self, text: &str, ids: &[ChangeId], tone: Tone) -> PaneRow {
        let counts = render::counts_in_words(self.loaded.plan().count(ids.iter().copied()));
        Line::joined([Line::styled(text, tone.bold()), counts], "  ").into()
    }

    pub fn list(&self, ids: &[ChangeId]) -> Vec<PaneRow> {
        let LoadedPlan { review, analysis, .. } = self.loaded;
        let is_urgent = |id| {
            review.was_rejected(id)
                || analysis.is_high_risk(id)
                || analysis.plan[id].action.destroys()
        };
        let listed = ids.iter().enumerate().filter(|(at, id)| *at < MAX_LISTED || is_urgent(**id));
        let mut rows: Vec<_> =
            listed.take(MAX_LISTED_URGENT).map(|(_, id)| change_row(self.loaded, *id)).collect();
        if let more @ 1.. = ids.len() - rows.len() {
            rows.push(Line::spaces(4).with(&format!("⋯ {more} more"), Tone::Muted).into());
        }
        rows
    }
}

pub fn change_row(loaded: &LoadedPlan, id: ChangeId) -> PaneRow {
    PaneRow::linked(render::change_line(loaded, id), Link::Change(id))
}

/// Joins the `parts` that are not empty, with a blank line between them.
pub fn paragraphs(parts: impl IntoIterator<Item = Vec<PaneRow>>) -> Vec<PaneRow> {
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(&PaneRow::default())
}
