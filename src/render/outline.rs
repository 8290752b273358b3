//! One row of the tree.

use super::symbols::{Symbol, counts, plural};
use super::{Line, Style, Tone, insight};
use crate::analysis::{Analysis, Findings, Item, Leaf, Node, Outline, Section};
use crate::plan::{Action, ChangeId, Outcome, Plan, Severity, StackId, Subject};
use crate::query::{Highlighter, Since};
use crate::review::{Progress, Verdict};

pub struct OutlineRow<'a> {
    pub analysis: &'a Analysis,
    pub outline: &'a Outline,
    pub node: usize,
    /// How much of its address to leave out.
    pub label_start: usize,
    pub open: bool,
    pub highlighter: Option<&'a Highlighter>,
}

impl<'a> OutlineRow<'a> {
    pub fn new(analysis: &'a Analysis, outline: &'a Outline, node: usize) -> Self {
        let label_start = outline[node].label_start;
        Self { analysis, outline, node, label_start, open: true, highlighter: None }
    }

    /// The mark, the symbol and the label, with the details at the right edge.
    pub fn fitted(&self, depth: usize, width: usize) -> Line {
        let mut line = self.mark().then(Line::spaces(1 + 2 * depth)).then(self.symbol());
        let (label, details) = (self.label(), self.details());
        let room = width.saturating_sub(line.width());
        // Counts never give way, or a destroy could hide in a folded row.
        let is_leaf = matches!(self.item(), Item::Leaf(_));
        let alarm = self.item().change().is_some_and(|id| self.analysis.findings.is_high_risk(id));
        let label_room = if is_leaf {
            room.saturating_sub(if alarm { 10 } else { 0 })
        } else {
            room.saturating_sub(details.width() + 1)
        };
        let is_text = matches!(self.item(), Item::Leaf(Leaf::Problem(_)) | Item::Heading(_));
        line.append(if is_text { label.truncated(label_room) } else { label.abridged(label_room) });
        let left = width.saturating_sub(line.width() + if is_leaf { 2 } else { 1 });
        if left >= details.width().min(8) {
            let details = details.truncated(left);
            line.pad_to(width - details.width());
            line.append(details);
        }
        line
    }

    pub fn mark(&self) -> Line {
        let progress = self.analysis.review.progress(self.changes());
        match progress {
            Progress { approved: 0, rejected: 0, stale: 0, .. } if self.pulled_in() > 0 => {
                Line::of("↳", Tone::Warning.bold())
            }
            Progress { approved: 0, rejected: 0, stale: 1.., .. } => {
                Line::of("≠", Tone::Warning.bold())
            }
            Progress { approved: 0, rejected: 0, .. } => Line::spaces(1),
            Progress { rejected: 0, left: 0, .. } => Line::of("✓", Tone::Approved.bold()),
            Progress { approved: 0, left: 0, .. } => Line::of("✗", Tone::Danger.bold()),
            Progress { left: 0, .. } => Line::of("●", Tone::Plain),
            _ => Line::of("◐", Tone::Plain),
        }
    }

    pub fn symbol(&self) -> Line {
        let symbol = match self.item() {
            Item::Leaf(Leaf::Change(id)) => Symbol::of_change(&self.analysis.plan()[id]),
            Item::Leaf(Leaf::Problem(id) | Leaf::ProblemInPlace(id)) => {
                let severity = self.analysis.findings.problem(id).diagnostic.severity;
                Symbol { text: "!", ..Symbol::of_severity(severity) }
            }
            _ if !self.outline.has_children(self.node) => Symbol { text: "", tone: Tone::Plain },
            _ => Symbol { text: if self.open { "▾" } else { "▸" }, tone: Tone::Muted },
        };
        let style = Style { bold: symbol.tone != Tone::Muted, ..symbol.tone.into() };
        Line::of(&format!("{:>3} ", symbol.text), style)
    }

    pub fn label(&self) -> Line {
        let findings = &self.analysis.findings;
        match self.item() {
            Item::Heading(heading) => insight::heading(findings, heading, self.changes().count()),
            Item::Stack(id) => Line::of(&stack_name(&findings.plan, id), Tone::Accent.bold()),
            Item::Section(_, Section::Lost) => {
                Line::of(section_name(Section::Lost), Tone::Danger.bold())
            }
            Item::Section(_, section) => Line::of(section_name(section), Tone::Plain.bold()),
            Item::Leaf(Leaf::ProblemInPlace(_)) => self.address(Tone::Plain.into()),
            Item::Leaf(Leaf::Problem(id)) => super::problem_title(findings.problem(id)),
            Item::Leaf(Leaf::Change(id)) => {
                let key = findings.plan[id]
                    .deposed
                    .as_ref()
                    .map(|key| format!(" ({})", ["deposed", key].join(" ").trim_end()));
                self.address(Tone::Plain.into()).with(&key.unwrap_or_default(), Tone::Muted)
            }
            Item::Branch { .. } => self.address(Tone::Plain.bold()),
        }
    }

    pub fn details(&self) -> Line {
        let findings = &self.analysis.findings;
        match self.item() {
            Item::Leaf(Leaf::Change(id)) if self.pulled_in() > 0 => Line::of(
                if findings.is_high_risk(id) { "! pulled in" } else { "pulled in" },
                if self.analysis.review.was_rejected(id) || findings.is_high_risk(id) {
                    Tone::Danger.bold()
                } else {
                    Tone::Warning.into()
                },
            ),
            Item::Leaf(Leaf::Change(id)) => match findings.plan[id].outcome {
                Some(outcome) => Line::of(outcome.name(), outcome_tone(outcome)),
                None if findings.facts_at_hand(id).is_some() && findings.is_high_risk(id) => {
                    danger(findings, id)
                }
                None => Line::of(&self.what_changes(id), Tone::Muted),
            },
            Item::Leaf(Leaf::ProblemInPlace(id)) => {
                let diagnostic = &findings.problem(id).diagnostic;
                Line::of(&diagnostic.summary, Symbol::of_severity(diagnostic.severity).tone)
            }
            Item::Leaf(Leaf::Problem(id)) => match findings.problem(id).times {
                1 => Line::default(),
                times => Line::of(&format!("×{times}"), Tone::Plain),
            },
            Item::Section(..) => {
                Line::of(&(self.outline.span(self.node).len() - 1).to_string(), Tone::Muted)
            }
            Item::Branch { .. } | Item::Heading(_) => Line::joined(
                [
                    self.trouble_below(),
                    self.danger_below(),
                    Line::of(
                        &Some(self.pulled_in())
                            .filter(|n| *n > 0)
                            .map(|n| format!("↳{n}"))
                            .unwrap_or_default(),
                        Tone::Warning,
                    ),
                    counts(findings.plan.count(self.changes()), " "),
                ],
                " ",
            ),
            Item::Stack(id) => self.stack_details(id),
        }
    }

    fn danger_below(&self) -> Line {
        let any = self.changes().any(|id| self.analysis.findings.is_high_risk(id));
        Line::of(if any { "!" } else { "" }, Tone::Danger.bold())
    }

    fn pulled_in(&self) -> usize {
        let pulled = &self.analysis.pulled;
        if pulled.is_empty() {
            0
        } else {
            self.changes().filter(|id| pulled.contains_key(id)).count()
        }
    }

    fn item(&self) -> Item {
        self.outline[self.node].item
    }

    fn changes(&self) -> impl Iterator<Item = ChangeId> {
        self.outline.changes(self.outline.span(self.node))
    }

    fn address(&self, style: Style) -> Line {
        let findings = &self.analysis.findings;
        let address = self.item().address(findings).unwrap_or_default();
        // The object without a key, among its instances, has nothing left of its address.
        let start = if self.label_start < address.len() { self.label_start } else { 0 };
        let label = address[start..].trim_start_matches('.');
        let start = address.len() - label.len();
        // A fuzzy hit runs through a whole address, of which a branch has only the start.
        let whole = match self.item() {
            Item::Branch { first, .. } => Item::Leaf(first).address(findings).unwrap_or_default(),
            _ => address,
        };
        let hits = self.highlighter.map(|h| h.in_address(whole)).unwrap_or_default();
        let within = |hit: std::ops::Range<usize>| {
            hit.start.saturating_sub(start)..hit.end.saturating_sub(start)
        };
        let mut line = Line::default();
        line.push_with_hits(label, style, &hits.into_iter().map(within).collect::<Vec<_>>());
        line
    }

    fn what_changes(&self, id: ChangeId) -> String {
        let findings = &self.analysis.findings;
        let change = &findings.plan[id];
        let edits = matches!(change.action, Action::Update | Action::Replace(_));
        let facts =
            (edits && change.subject != Subject::Output).then(|| findings.facts_at_hand(id));
        let notes = [
            (self.analysis.review.verdict(id) == Some(Verdict::Stale)).then_some("stale"),
            self.analysis
                .review
                .decision(id)
                .and_then(|decision| decision.note.as_ref())
                .map(|_| "noted"),
            findings
                .older
                .as_ref()
                .and_then(|_| findings.facts_at_hand(id)?.since)
                .filter(|since| *since != Since::Same)
                .map(Since::name),
            findings
                .insights_so_far()
                .and_then(|insights| insights.renames.partner(id))
                .map(|_| "renamed?"),
            change.moved_from.as_ref().map(|_| "moved"),
            change.import.as_ref().map(|_| "imported"),
            change.reason.as_ref().and_then(|reason| reason.tag()),
            matches!(change.action, Action::Forget | Action::Other(_))
                .then(|| change.action.name()),
            facts.flatten().and_then(|facts| match &*facts.headline {
                "" => (change.action == Action::Update).then_some("no real difference"),
                names => Some(names),
            }),
        ];
        notes.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// So that no failure hides in a folded row.
    fn trouble_below(&self) -> Line {
        let findings = &self.analysis.findings;
        let failed = |node: &Node| match node.item {
            Item::Leaf(Leaf::Change(id)) => findings.plan[id].outcome == Some(Outcome::Failed),
            Item::Leaf(Leaf::ProblemInPlace(id)) => {
                findings.problem(id).diagnostic.severity == Severity::Error
            }
            _ => false,
        };
        let errored = findings.plan.stacks().any(|(_, stack)| stack.errored);
        let below = &self.outline.nodes()[self.outline.span(self.node)];
        Line::of(if errored && below.iter().any(failed) { "failed" } else { "" }, Tone::Danger)
    }

    fn stack_details(&self, id: StackId) -> Line {
        let findings = &self.analysis.findings;
        let stack = &findings.plan[id];
        let problems = findings.problems_of(Some(id));
        let errors = problems.filter(|(_, p)| p.diagnostic.severity == Severity::Error).count();
        let state = match errors {
            0 if stack.errored => Line::of("failed", Tone::Danger),
            0 if stack.incomplete => Line::of("incomplete", Tone::Warning),
            0 if self.changes().next().is_none() => Line::of("no changes", Tone::Muted),
            0 => Line::default(),
            _ => Line::of(&plural(errors, "error"), Tone::Danger),
        };
        Line::joined(
            [state, self.danger_below(), counts(findings.plan.count(self.changes()), " ")],
            " ",
        )
    }
}

/// Empty unless the risk is high.
pub fn danger(findings: &Findings, id: ChangeId) -> Line {
    let reasons = findings
        .is_high_risk(id)
        .then(|| format!("! {}", insight::reasons(&findings.facts(id).risk)));
    Line::of(&reasons.unwrap_or_default(), Tone::Danger)
}

pub fn subject_name(subject: Subject) -> &'static str {
    section_name(Section::Of(subject))
}

pub fn outcome_tone(outcome: Outcome) -> Tone {
    match outcome {
        Outcome::Applied => Tone::Approved,
        Outcome::Failed | Outcome::Lost => Tone::Danger,
        Outcome::Running | Outcome::NotStarted => Tone::Warning,
    }
}

/// Such as `5 applied  1 failed`. Empty unless the input is the log of an apply.
pub fn outcomes(plan: &Plan) -> Line {
    let all: Vec<_> = plan.changes().filter_map(|(_, change)| change.outcome).collect();
    let count = |outcome| {
        let count = all.iter().filter(|other| **other == outcome).count();
        (count > 0).then(|| Line::of(&format!("{count} {}", outcome.name()), outcome_tone(outcome)))
    };
    let order =
        [Outcome::Applied, Outcome::Lost, Outcome::Failed, Outcome::Running, Outcome::NotStarted];
    Line::joined(order.into_iter().filter_map(count), "  ")
}

pub fn stack_name(plan: &Plan, id: StackId) -> String {
    plan[id].name.clone().unwrap_or_else(|| format!("Plan {}", id.index() + 1))
}

fn section_name(section: Section) -> &'static str {
    match section {
        Section::Of(Subject::Resource) => "Resources",
        Section::Of(Subject::Invocation) => "Actions",
        Section::Lost => "Destroyed and not created again",
        Section::Of(Subject::Step) => "Steps of the apply",
        Section::Of(Subject::Deferred) => "Deferred",
        Section::Of(Subject::Output) => "Outputs",
        Section::Of(Subject::Drift) => "Drift",
        Section::Warnings => "Warnings",
    }
}

/// Such as `7 approved  2 rejected  17 left`.
pub fn progress(progress: Progress) -> Line {
    let part =
        |count: usize, word, tone| (count > 0).then(|| Line::of(&format!("{count} {word}"), tone));
    let parts = [
        part(progress.approved, "approved", Tone::Approved),
        part(progress.rejected, "rejected", Tone::Danger),
        part(progress.stale, "stale", Tone::Warning),
        part(progress.left, "left", Tone::Plain),
    ];
    Line::joined(parts.into_iter().flatten(), "  ")
}
