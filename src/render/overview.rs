//! Renders the overview: what has failed, what is dangerous, the causes, what is destroyed, and what
//! undoes changes made by hand.

use super::status::{outcome_tone, review_symbol};
use super::symbols::Symbol;
use super::{
    Line, Link, PaneRow, Tone, cause, change_label, counts, diagnostic_title, plural, progress,
    stack_name,
};
use crate::analysis::{Group, GroupBy, GroupHeading, LoadedPlan, Overview, RiskGroup};
use crate::plan::{ChangeId, Outcome};

/// In a lower pane, no blank line separates the sections.
const MIN_HEIGHT_FOR_GAPS: usize = 18;

/// The indentation of a remark that does not fit beside its change.
const REMARK_INDENT: usize = 8;

/// The titles of the causes line up after the widest counts of this many.
const MAX_ALIGNED: usize = 8;

/// More destroys than this are counted by type.
const MAX_NAMED_DESTROYS: usize = 30;

/// A heading with its entries, of which as many are shown as fit.
struct Section<'a> {
    heading: PaneRow,
    /// How many entries the section gets for each one that another section gets.
    weight: usize,
    count: usize,
    /// Renders the entries one by one, each as a row or two.
    entries: Box<dyn Iterator<Item = Vec<PaneRow>> + 'a>,
    shown: Vec<Vec<PaneRow>>,
}

/// The rows of `overview`, for a pane of this size.
pub fn overview(
    loaded: &LoadedPlan,
    overview: &Overview,
    width: usize,
    height: usize,
) -> Vec<PaneRow> {
    let page = Page { loaded, overview, width };
    let sections = [
        page.failures(),
        page.high_risks(),
        page.causes(),
        page.destroys(),
        page.undoing_drift(),
        page.renames(),
        page.review(),
    ];
    let mut sections = Vec::from_iter(sections.into_iter().flatten());
    let gap = usize::from(height >= MIN_HEIGHT_FOR_GAPS);
    let room = (height + gap).saturating_sub(sections.len() * (1 + gap));
    share_out(&mut sections, room);

    let mut rows = Vec::new();
    for Section { mut heading, count, shown, .. } in sections {
        rows.extend((gap > 0 && !rows.is_empty()).then(PaneRow::default));
        if !shown.is_empty() && shown.len() < count {
            heading.line.push(&format!("  ⋯ {} more", count - shown.len()), Tone::Muted);
        }
        rows.push(heading);
        rows.extend(shown.concat());
    }
    rows
}

/// Gives the sections entries in turn, until `room` rows are used or all are shown.
fn share_out(sections: &mut [Section], mut room: usize) {
    let mut has_grown = true;
    while std::mem::take(&mut has_grown) {
        for section in &mut *sections {
            for _ in 0..section.weight {
                let Some(entry) = section.entries.next().filter(|entry| entry.len() <= room) else {
                    section.weight = 0;
                    break;
                };
                (room, has_grown) = (room - entry.len(), true);
                section.shown.push(entry);
            }
        }
    }
}

impl<'a> Section<'a> {
    fn new(
        heading: Line,
        link: Option<Link>,
        entries: impl ExactSizeIterator<Item = Vec<PaneRow>> + 'a,
    ) -> Self {
        let heading = PaneRow { link, ..heading.into() };
        Self {
            heading,
            weight: 1,
            count: entries.len(),
            entries: Box::new(entries),
            shown: Vec::new(),
        }
    }

    fn remark(text: &str, tone: Tone) -> Self {
        Self::new(Line::styled(text, tone), None, std::iter::empty())
    }

    fn unless_empty(self) -> Option<Self> {
        (self.count > 0).then_some(self)
    }
}

/// What is needed to render the sections.
#[derive(Clone, Copy)]
struct Page<'a> {
    loaded: &'a LoadedPlan,
    overview: &'a Overview,
    width: usize,
}

impl<'a> Page<'a> {
    fn failures(self) -> Option<Section<'a>> {
        let (analysis, Overview { errors, failed, .. }) = (&self.loaded.analysis, self.overview);
        let entry = move |at: usize| match failed.get(at) {
            Some(&id) => {
                let outcome = analysis.plan.outcome(id).unwrap_or(Outcome::NotRecreated);
                self.change(id, Line::styled(outcome.name(), outcome_tone(outcome)))
            }
            None => {
                let (id, error) =
                    (errors[at - failed.len()], analysis.diagnostic(errors[at - failed.len()]));
                let stack = error.stack.map(|stack| super::stack_prefix(&analysis.plan, stack));
                let line =
                    Line::spaces(2).then(stack.unwrap_or_default()).then(diagnostic_title(error));
                vec![PaneRow::linked(line.truncated(self.width), Link::Diagnostic(id))]
            }
        };
        let entries = (0..failed.len() + errors.len()).map(entry);
        Section {
            weight: 2,
            ..Section::new(Line::styled("Failed", Tone::Danger.bold()), None, entries)
        }
        .unless_empty()
    }

    fn high_risks(self) -> Option<Section<'a>> {
        let groups = match self.overview.high_risks.as_deref() {
            None => return Some(Section::remark("Looking for risks…", Tone::Muted)),
            Some([]) => return Some(Section::remark("No rule finds a high risk", Tone::Plain)),
            Some(groups) => groups,
        };
        let entry = move |RiskGroup { reasons, ids }: &RiskGroup| {
            let reasons = Line::styled(reasons, Tone::Danger);
            self.entry(ids, self.group_label(ids), reasons)
        };
        let count = groups.iter().map(|group| group.ids.len()).sum();
        let heading = Line::styled(
            &format!("Look at these first: {}", plural(count, "high risk")),
            Tone::Danger.bold(),
        );
        Some(Section {
            weight: 2,
            ..Section::new(heading, Some(Link::View(GroupBy::Risk)), groups.iter().map(entry))
        })
    }

    /// The label of one change, or else the number, the type and the stacks of several.
    fn group_label(self, ids: &[ChangeId]) -> Line {
        let plan = self.loaded.plan();
        let (first, symbol) = (&plan[ids[0]], Symbol::from_change(&plan[ids[0]]));
        if ids.len() == 1 {
            return change_label(plan, ids[0]);
        }
        let mut stacks = Vec::from_iter(ids.iter().map(|id| plan.stack_of(*id)));
        stacks.dedup();
        let place = match stacks[..] {
            _ if plan.stacks().len() == 1 => String::new(),
            [_] | [_, _] | [_, _, _] => format!(
                "[{}] ",
                Vec::from_iter(stacks.iter().map(|id| stack_name(plan, *id))).join(", ")
            ),
            _ => format!("[{} stacks] ", stacks.len()),
        };
        Line::styled(&format!("{:>3} ", symbol.text), symbol.tone.bold())
            .with(&place, Tone::Accent)
            .with(&format!("{} × {}", ids.len(), first.address.resource_type()), Tone::Plain)
    }

    fn causes(self) -> Option<Section<'a>> {
        let Some(groups) = &self.overview.causes else {
            return Some(Section::remark("Looking for causes…", Tone::Muted));
        };
        let (analysis, plan) = (&self.loaded.analysis, self.loaded.plan());
        let width = |group: &Group| counts(plan.count(group.ids.iter().copied()), " ").width();
        let counts_width = groups.iter().take(MAX_ALIGNED).map(width).max().unwrap_or(0);
        let entry = move |Group { heading, ids }: &Group| {
            let GroupHeading::Cause(id) = *heading else { return Vec::new() };
            let cause = analysis.cause(id);
            let mut start = self.verdicts(ids).then(counts(plan.count(ids.iter().copied()), " "));
            start.pad_to(2 + counts_width);
            let start = start.with("  ", Tone::Plain);
            let room = self.width.saturating_sub(start.width());
            let is_in_one_stack =
                plan.stacks().len() > 1 && ids.iter().all(|each| plan.stack_of(*each) == id.stack);
            let stack = is_in_one_stack.then(|| super::stack_prefix(plan, id.stack));
            let title = stack.unwrap_or_default().with(&cause.title, Tone::Plain);
            vec![PaneRow::linked(
                start.then(cause::with_place(cause, title, room)),
                Link::Cause(id),
            )]
        };
        let changes = plan.count(self.loaded.all_ids()).total();
        let verb = if changes == 1 { "has" } else { "have" };
        let heading =
            format!("{} {verb} {}", plural(changes, "change"), plural(groups.len(), "cause"));
        Section::new(
            Line::styled(&heading, Tone::Plain.bold()),
            Some(Link::View(GroupBy::Cause)),
            groups.iter().map(entry),
        )
        .unless_empty()
    }

    /// Names each destroy, or counts them by type if there are many.
    fn destroys(self) -> Option<Section<'a>> {
        let Overview { destroys, destroys_by_type, .. } = self.overview;
        let heading = format!("Destroys {}", plural(destroys.len(), "object"));
        let link = Link::View(GroupBy::Action);
        if destroys.len() <= MAX_NAMED_DESTROYS {
            let section = self.list(&heading, link, destroys);
            return section.or_else(|| Some(Section::remark("Nothing is destroyed", Tone::Plain)));
        }
        let entry = move |ids: &Vec<_>| self.entry(ids, self.group_label(ids), Line::default());
        let heading = Line::styled(&heading, Tone::Plain.bold());
        Some(Section::new(heading, Some(link), destroys_by_type.iter().map(entry)))
    }

    fn undoing_drift(self) -> Option<Section<'a>> {
        let ids = &self.overview.undoing_drift;
        let heading = format!("Undoes {} made by hand", plural(ids.len(), "change"));
        self.list(&heading, Link::Change(*ids.first()?), ids)
    }

    fn renames(self) -> Option<Section<'a>> {
        let ids = &self.overview.renames;
        let heading =
            format!("{}, which moved blocks would keep", plural(ids.len(), "probable rename"));
        self.list(&heading, Link::Change(*ids.first()?), ids)
    }

    fn review(self) -> Option<Section<'a>> {
        let review = &self.loaded.review;
        let all = Some(review.progress(self.loaded.all_ids())).filter(|all| all.has_marks())?;
        let high = self.overview.high_risks.iter().flatten().flat_map(|group| &group.ids);
        let mut line = Line::styled("Review: ", Tone::Plain.bold()).then(progress(all, ", "));
        if let left @ 1.. = review.progress(high.copied()).undecided {
            line.push(&format!(", with {}", plural(left, "high risk")), Tone::Danger);
        }
        Some(Section::new(line, None, std::iter::empty()))
    }

    fn list(self, heading: &str, link: Link, ids: &'a [ChangeId]) -> Option<Section<'a>> {
        let entries = ids.iter().map(move |id| self.change(*id, Line::default()));
        Section::new(Line::styled(heading, Tone::Plain.bold()), Some(link), entries).unless_empty()
    }

    fn change(self, id: ChangeId, remark: Line) -> Vec<PaneRow> {
        self.entry(&[id], change_label(self.loaded.plan(), id), remark)
    }

    /// The rows for the changes `ids`, which lead to the first that is not reviewed. The `remark` is
    /// beside the `label` if it fits, and otherwise below.
    fn entry(self, ids: &[ChangeId], label: Line, remark: Line) -> Vec<PaneRow> {
        let is_left =
            |id: &&ChangeId| self.loaded.review.verdict(**id).is_some_and(|it| it.needs_decision());
        let link = Link::Change(*ids.iter().find(is_left).unwrap_or(&ids[0]));
        let label = self.verdicts(ids).then(label);
        let lines = if label.width() + 2 + remark.width() <= self.width {
            vec![Line::joined([label, remark], "  ")]
        } else {
            let below = (!remark.is_empty()).then(|| Line::spaces(REMARK_INDENT).then(remark));
            let below =
                below.into_iter().flat_map(|line| line.wrapped(self.width.max(1), REMARK_INDENT));
            [label.truncated_middle(self.width)].into_iter().chain(below).collect()
        };
        lines.into_iter().map(|line| PaneRow::linked(line, link)).collect()
    }

    fn verdicts(self, ids: &[ChangeId]) -> Line {
        review_symbol(self.loaded.review.progress(ids.iter().copied())).with(" ", Tone::Plain)
    }
}
