//! The text at the right edge of a row of the tree: tags for a change, and counts for a branch.

use super::row::RowRenderer;
use super::sections::section_name;
use crate::analysis::{GroupHeading, LeafRow, OutlineSection, RowKind};
use crate::plan::{Action, ChangeId, Outcome, Section, Severity, StackId};
use crate::query::Since;
use crate::render::status::outcome_tone;
use crate::render::symbols::{Symbol, counts};
use crate::render::words::plural;
use crate::render::{Line, Tone, insight};
use crate::review::Verdict;

impl RowRenderer<'_> {
    /// The text at the right edge of the row.
    pub fn details(&self) -> Line {
        let analysis = &self.loaded.analysis;
        match self.kind() {
            RowKind::Leaf(LeafRow::Change(id)) => {
                let status = Line::joined([self.badge(id), self.status(id)], ", ");
                Line::joined([status, self.attributes(id)], "  ")
            }
            RowKind::Leaf(LeafRow::DiagnosticInPlace(id)) => {
                let diagnostic = &analysis.diagnostic(id).diagnostic;
                Line::styled(&diagnostic.summary, Symbol::from_severity(diagnostic.severity).tone)
            }
            RowKind::Leaf(LeafRow::Diagnostic(id)) => match analysis.diagnostic(id).times {
                1 => Line::default(),
                times => Line::styled(&format!("×{times}"), Tone::Plain),
            },
            RowKind::Overview | RowKind::Section(_, OutlineSection::UnchangedStacks) => {
                Line::default()
            }
            // The number of rows below the section. Its subtree includes the section itself.
            RowKind::Section(..) => {
                let count = (self.outline.subtree(self.row).len() - 1).to_string();
                Line::joined([self.high_risk_sign(), Line::styled(&count, Tone::Muted)], " ")
            }
            RowKind::Branch { .. } | RowKind::Folder { .. } | RowKind::Group(_) => {
                self.with_counts(self.failure_tag())
            }
            RowKind::Stack(id) => self.with_counts(self.stack_status(id)),
        }
    }

    /// The outcome or the high risk of a change. Its address is shortened to make room for this.
    pub(super) fn badge(&self, id: ChangeId) -> Line {
        let analysis = &self.loaded.analysis;
        if let Some(outcome) = analysis.plan[id].outcome {
            Line::styled(outcome.name(), outcome_tone(outcome))
        } else if analysis.facts_if_cheap(id).is_some() {
            let ends = self.outline[self.row].changes();
            Line::joined(ends.map(|id| insight::high_risk_line(analysis, id)), ", ")
        } else {
            Line::default()
        }
    }

    /// The main attributes that a change edits, unless it has a badge.
    fn attributes(&self, id: ChangeId) -> Line {
        let (change, facts) = (&self.loaded.plan()[id], self.loaded.analysis.facts_if_cheap(id));
        let lists_attributes = matches!(change.action, Action::Update | Action::Replace(_))
            && change.section != Section::Output
            && self.badge(id).is_empty();
        let attributes =
            facts.filter(|_| lists_attributes).and_then(|facts| match &*facts.main_attributes {
                "" => (change.action == Action::Update && facts.has_no_real_difference)
                    .then_some("no real difference"),
                names => Some(names),
            });
        Line::styled(attributes.unwrap_or_default(), Tone::Muted)
    }

    /// Short remarks on a change, such as `pulled in, stale`.
    pub(super) fn status(&self, id: ChangeId) -> Line {
        let (analysis, review) = (&self.loaded.analysis, &self.loaded.review);
        let (change, facts) = (&analysis.plan[id], analysis.facts_if_cheap(id));
        let tone = if review.was_rejected(id) { Tone::Danger.bold() } else { Tone::Warning.into() };
        let pulled_in =
            Line::styled(if self.pulled_in_count() > 0 { "pulled in" } else { "" }, tone);
        let is_half_a_rename =
            analysis.rename_if_ready(id).is_some() && self.outline[self.row].renamed_to.is_none();
        let is_shifted = analysis.insights_if_ready().is_some_and(|all| all.shifts.contains(id));
        let tags = [
            (review.verdict(id) == Some(Verdict::Stale)).then_some("stale"),
            review.decision(id).and_then(|decision| decision.notes().first()).map(|_| "noted"),
            facts.and_then(|facts| facts.new_or_different()).map(Since::name),
            (review.verdict(id) != Some(Verdict::Approved)
                && !review.approved_causes(id).is_empty())
            .then_some("other causes left"),
            is_half_a_rename.then_some("renamed?"),
            is_shifted.then_some("shifted"),
            change.moved_from.as_ref().map(|_| "moved"),
            change.import.as_ref().map(|_| "imported"),
            change.reason.as_ref().and_then(|reason| reason.tag()),
            matches!(change.action, Action::Forget | Action::Other(_))
                .then(|| change.action.name()),
        ];
        let tags: Vec<_> = tags.into_iter().flatten().collect();
        let undoes_drift = facts.is_some_and(|facts| facts.undoes_drift);
        let undoes_drift =
            Line::styled(if undoes_drift { "undoes drift" } else { "" }, Tone::Warning);
        Line::joined([pulled_in, undoes_drift, Line::styled(&tags.join(", "), Tone::Accent)], ", ")
    }

    /// Appends the counts of a branch to `line`, with signs for high risk and pull-ins, so that a
    /// folded row hides nothing important.
    fn with_counts(&self, mut line: Line) -> Line {
        let analysis = &self.loaded.analysis;
        line.append_separated(" ", self.high_risk_sign());
        if let count @ 1.. = self.pulled_in_count() {
            line.append_separated(" ", Line::styled(&format!("↳{count}"), Tone::Warning));
        }
        line.append_separated(" ", counts(analysis.plan.count(self.changes()), " "));
        line
    }

    fn high_risk_sign(&self) -> Line {
        let analysis = &self.loaded.analysis;
        let is_high = match self.kind() {
            RowKind::Group(GroupHeading::Access(id, index)) => {
                analysis.current_assessment(id).risk.is_high_for_row(index)
            }
            _ => self.changes().any(|id| analysis.is_known_high_risk(id)),
        };
        Line::styled(if is_high { "!" } else { "" }, Tone::Danger.bold())
    }

    /// `failed` if a stack has errored, and there is a failed change, an error or that stack below this
    /// row. Otherwise `incomplete` if such a stack is below it, or empty.
    fn failure_tag(&self) -> Line {
        let analysis = &self.loaded.analysis;
        let status = |row| match self.outline[row].kind {
            RowKind::Stack(id) if matches!(self.kind(), RowKind::Folder { .. }) => {
                Some(&analysis.plan[id].status)
            }
            _ => None,
        };
        let failed = |row| match self.outline[row].kind {
            RowKind::Leaf(LeafRow::Change(id)) => {
                analysis.plan[id].outcome == Some(Outcome::Failed)
            }
            RowKind::Leaf(LeafRow::DiagnosticInPlace(id)) => {
                analysis.diagnostic(id).diagnostic.severity == Severity::Error
            }
            _ => status(row).is_some_and(|status| status.errored),
        };
        let below = || self.outline.subtree(self.row);
        if analysis.plan.stacks().all(|(_, stack)| stack.status.is_ok()) {
            Line::default()
        } else if below().any(failed) {
            Line::styled("failed", Tone::Danger)
        } else if below().filter_map(status).any(|status| status.is_incomplete()) {
            Line::styled("incomplete", Tone::Warning)
        } else {
            Line::default()
        }
    }

    /// A stack's status, such as `2 errors`, `no changes` or `outputs`. Empty if the row has
    /// planned changes and no problem.
    fn stack_status(&self, id: StackId) -> Line {
        let analysis = &self.loaded.analysis;
        let stack = &analysis.plan[id];
        let diagnostics = analysis.diagnostics_of(Some(id));
        match diagnostics
            .filter(|(_, masked)| masked.diagnostic.severity == Severity::Error)
            .count()
        {
            0 if stack.status.errored => Line::styled("failed", Tone::Danger),
            0 if stack.status.is_incomplete() => Line::styled("incomplete", Tone::Warning),
            0 if !stack.provisional_on.is_empty() => Line::styled("provisional", Tone::Warning),
            0 if self.changes().next().is_none() => Line::styled("no changes", Tone::Muted),
            0 if self.changes().any(|id| analysis.plan[id].is_planned()) => Line::default(),
            0 => {
                let mut sections =
                    Vec::from_iter(self.changes().map(|id| analysis.plan[id].section));
                sections.dedup();
                let names = Vec::from_iter(sections.into_iter().map(section_name));
                Line::styled(&names.join(", ").to_lowercase(), Tone::Muted)
            }
            errors => Line::styled(&plural(errors, "error"), Tone::Danger),
        }
    }
}
