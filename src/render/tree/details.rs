//! The text at the right edge of a row of the tree: tags for a change, and counts for a branch.

use super::row::OutlineRow;
use crate::analysis::{Item, Leaf};
use crate::insight::Level;
use crate::plan::{Action, ChangeId, Outcome, Severity, StackId, Subject};
use crate::query::Since;
use crate::render::status::outcome_tone;
use crate::render::symbols::{Symbol, counts};
use crate::render::words::plural;
use crate::render::{Line, Tone, insight};
use crate::review::Verdict;

impl OutlineRow<'_> {
    pub fn details(&self) -> Line {
        let findings = &self.analysis.findings;
        match self.item() {
            Item::Leaf(Leaf::Change(id)) => Line::joined([self.alarm(id), self.tags(id)], ", "),
            Item::Leaf(Leaf::ProblemInPlace(id)) => {
                let diagnostic = &findings.problem(id).diagnostic;
                Line::of(&diagnostic.summary, Symbol::of_severity(diagnostic.severity).tone)
            }
            Item::Leaf(Leaf::Problem(id)) => match findings.problem(id).times {
                1 => Line::default(),
                times => Line::of(&format!("×{times}"), Tone::Plain),
            },
            Item::Section(..) => {
                Line::of(&(self.outline.subtree(self.node).len() - 1).to_string(), Tone::Muted)
            }
            Item::Branch { .. } | Item::Heading(_) => self.totals(self.failure_below()),
            Item::Stack(id) => self.totals(self.stack_state(id)),
        }
    }

    /// The outcome or the high risk of a change. Its address is shortened to make room for this.
    pub(super) fn alarm(&self, id: ChangeId) -> Line {
        let findings = &self.analysis.findings;
        if let Some(outcome) = findings.plan[id].outcome {
            Line::of(outcome.name(), outcome_tone(outcome))
        } else if findings.facts_at_hand(id).is_some() {
            insight::danger(findings, id)
        } else {
            Line::default()
        }
    }

    fn tags(&self, id: ChangeId) -> Line {
        let (findings, review) = (&self.analysis.findings, &self.analysis.review);
        let (change, facts) = (&findings.plan[id], findings.facts_at_hand(id));
        let tone = if review.was_rejected(id) { Tone::Danger.bold() } else { Tone::Warning.into() };
        let pulled = Line::of(if self.pulled_in() > 0 { "pulled in" } else { "" }, tone);
        let edits = matches!(change.action, Action::Update | Action::Replace(_))
            && change.subject != Subject::Output
            && self.alarm(id).is_empty();
        let attributes = facts.filter(|_| edits).and_then(|facts| match &*facts.headline {
            "" => (change.action == Action::Update && facts.has_no_real_difference)
                .then_some("no real difference"),
            names => Some(names),
        });
        let partner = findings.insights_so_far().and_then(|insights| insights.renames.partner(id));
        let tags = [
            (review.verdict(id) == Some(Verdict::Stale)).then_some("stale"),
            review.decision(id).and_then(|decision| decision.notes().first()).map(|_| "noted"),
            facts
                .and_then(|facts| facts.since)
                .filter(|since| *since != Since::Same)
                .map(Since::name),
            partner.map(|_| "renamed?"),
            change.moved_from.as_ref().map(|_| "moved"),
            change.import.as_ref().map(|_| "imported"),
            change.reason.as_ref().and_then(|reason| reason.tag()),
            matches!(change.action, Action::Forget | Action::Other(_))
                .then(|| change.action.name()),
            attributes,
        ];
        let tags: Vec<_> = tags.into_iter().flatten().collect();
        Line::joined([pulled, Line::of(&tags.join(", "), Tone::Muted)], ", ")
    }

    /// Appends the counts of a branch to `line`, with signs for high risk and pull-ins, so that a
    /// folded row hides nothing important.
    fn totals(&self, mut line: Line) -> Line {
        let findings = &self.analysis.findings;
        if self.changes().any(|id| findings.risk_if_ready(id) == Some(Level::High)) {
            line.append_apart(" ", Line::of("!", Tone::Danger.bold()));
        }
        if let pulled @ 1.. = self.pulled_in() {
            line.append_apart(" ", Line::of(&format!("↳{pulled}"), Tone::Warning));
        }
        line.append_apart(" ", counts(findings.plan.count(self.changes()), " "));
        line
    }

    fn failure_below(&self) -> Line {
        let findings = &self.analysis.findings;
        let failed = |node| match self.outline[node].item {
            Item::Leaf(Leaf::Change(id)) => findings.plan[id].outcome == Some(Outcome::Failed),
            Item::Leaf(Leaf::ProblemInPlace(id)) => {
                findings.problem(id).diagnostic.severity == Severity::Error
            }
            _ => false,
        };
        let errored = findings.plan.stacks().any(|(_, stack)| stack.status.errored);
        let mut below = self.outline.subtree(self.node);
        Line::of(if errored && below.any(failed) { "failed" } else { "" }, Tone::Danger)
    }

    fn stack_state(&self, id: StackId) -> Line {
        let findings = &self.analysis.findings;
        let stack = &findings.plan[id];
        let problems = findings.problems_of(Some(id));
        match problems.filter(|(_, p)| p.diagnostic.severity == Severity::Error).count() {
            0 if stack.status.errored => Line::of("failed", Tone::Danger),
            0 if stack.status.is_incomplete() => Line::of("incomplete", Tone::Warning),
            0 if self.changes().next().is_none() => Line::of("no changes", Tone::Muted),
            0 => Line::default(),
            errors => Line::of(&plural(errors, "error"), Tone::Danger),
        }
    }
}
