//! The prompt before an apply. It says where, how much, and every object that will be destroyed.

use std::collections::BTreeSet;

use tui_input::Input;

use super::exported_changes::{ExportedChanges, change_row, paragraphs};
use super::menu::Choice;
use crate::analysis::LoadedPlan;
use crate::apply::{ApplySelection, Blocked, Driver, NothingToApply};
use crate::plan::{ChangeId, Plan, PlanMode, Section, StackId};
use crate::render::{self, Line, PaneRow, Tone, plural};
use crate::review::{ReviewProgress, Verdict};
use crate::targeting::{ExportWarning, Strategy};
use crate::tui::input::{KeyCommand, RowCommand};

/// The only answer that applies, as in Terraform.
pub const YES: &str = "yes";

/// The harmless changes are listed only if there are no more than this.
const MAX_OTHERS: usize = 12;

pub struct ApplyPrompt {
    pub selection: ApplySelection,
    pub strategy: Strategy,
    /// The changes that are pulled in and not approved. While there are any, nothing is asked.
    pub unapproved: Vec<ChangeId>,
    pub answer: Input,
    /// Whether someone else has changed a mark since the prompt was opened.
    pub has_changed: bool,
    blocked: Vec<Blocked>,
    engine: String,
}

impl ApplyPrompt {
    pub fn new(
        driver: &Driver,
        loaded: &LoadedPlan,
        strategy: Strategy,
    ) -> Result<Self, NothingToApply> {
        let selection =
            ApplySelection::new(driver, loaded, &loaded.with_verdict(Verdict::Approved), strategy)?;
        let unapproved = loaded.unapproved_in(&selection.exports);
        let engine = driver.engine_name().to_owned();
        let (blocked, answer) = (selection.blocked(driver, loaded.plan()), Input::default());
        Ok(Self { selection, strategy, unapproved, answer, has_changed: false, blocked, engine })
    }

    pub fn is_asking(&self) -> bool {
        self.unapproved.is_empty()
    }

    pub fn title(&self) -> String {
        format!("Apply with {}", self.engine)
    }

    fn changes<'a>(&'a self, loaded: &'a LoadedPlan) -> ExportedChanges<'a> {
        ExportedChanges { exports: &self.selection.exports, strategy: self.strategy, loaded }
    }

    /// What the user can do about unapproved pull-ins. Empty if there are none.
    pub fn choices(&self, loaded: &LoadedPlan) -> Vec<Choice> {
        let look = Choice::new(KeyCommand::Row(RowCommand::Enter), "Go back and look at them");
        let choices = [look].into_iter().chain(self.changes(loaded).pull_in_choices());
        choices.filter(|_| !self.is_asking()).collect()
    }

    pub fn rows(&self, loaded: &LoadedPlan) -> Vec<PaneRow> {
        let (selection, changes) = (&self.selection, self.changes(loaded));
        let rows = |lines: Vec<Line>| lines.into_iter().map(PaneRow::from).collect();
        if !self.is_asking() {
            let why = "What is approved cannot be applied without changes that are not.";
            return paragraphs([
                vec![Line::styled(why, Tone::Warning.bold()).into()],
                changes.pulled_in(),
            ]);
        }
        let ids = selection.changes(loaded.plan());
        let (destroys, others): (Vec<_>, Vec<_>) =
            ids.iter().partition(|id| loaded.plan()[**id].action.destroys());
        let (risky, others): (Vec<_>, Vec<_>) =
            others.iter().partition(|id| loaded.analysis.is_high_risk(**id));
        let list = |heading: String, tone: Tone, ids: &[ChangeId]| {
            let heading = ids.first().map(|_| Line::styled(&heading, tone.bold()).into());
            heading.into_iter().chain(ids.iter().map(|id| change_row(loaded, *id))).collect()
        };
        let others_heading = if others.len() == ids.len() { "Changes" } else { "Other changes" };
        paragraphs([
            self.extent(changes, &ids),
            rows(self.cautions(loaded)),
            list(format!("Destroys {}", plural(destroys.len(), "object")), Tone::Danger, &destroys),
            list("High risk".to_owned(), Tone::Danger, &risky),
            list("Drift to record".to_owned(), Tone::Plain, &self.recorded_drift(loaded.plan())),
            changes.trimmed(),
            rows(self.stacks(loaded.plan(), &ids)),
            rows(self.remarks(loaded)),
            list(
                others_heading.to_owned(),
                Tone::Plain,
                if others.len() > MAX_OTHERS { &[] } else { &others },
            ),
        ])
    }

    /// The counts, and where they are applied.
    fn extent(&self, changes: ExportedChanges, ids: &[ChangeId]) -> Vec<PaneRow> {
        let stacks = || self.selection.stacks.iter().map(|id| &changes.loaded.plan()[*id]);
        let heading = match ids.len() {
            0 if stacks().any(|stack| stack.mode == PlanMode::RefreshOnly) => {
                "Only the state changes".to_owned()
            }
            0 => "Only outputs change".to_owned(),
            count => plural(count, "approved change"),
        };
        let name = |text: &str| Line::styled(text, Tone::Accent.bold());
        let named = match self.selection.stacks.len() {
            1 => stacks().find_map(|stack| stack.name.as_deref()).map(name),
            count => Some(name(&plural(count, "stack"))),
        };
        let workspaces =
            BTreeSet::from_iter(stacks().filter_map(|stack| stack.workspace.as_deref()));
        let workspaces = workspaces
            .into_iter()
            .map(|each| Line::styled("the workspace ", Tone::Plain).then(name(each)));
        let place = Line::joined(named.into_iter().chain(workspaces), ", in ");
        let place = (!place.is_empty()).then(|| Line::styled("  in ", Tone::Plain).then(place));
        [changes.heading(&heading, ids, Tone::Plain)]
            .into_iter()
            .chain(place.map(PaneRow::from))
            .collect()
    }

    /// A line for each stack, if there are several.
    fn stacks(&self, plan: &Plan, ids: &[ChangeId]) -> Vec<Line> {
        let line = |id: &StackId| {
            let counts = match plan.ids_in_stack(*id, ids) {
                [] => Line::styled("no resource changes", Tone::Muted),
                in_stack => render::counts(plan.count(in_stack.iter().copied()), " "),
            };
            let provisional = if plan[*id].provisional_on.is_empty() { "" } else { "provisional" };
            let name = Line::styled(&render::stack_name(plan, *id), Tone::Accent.bold());
            Line::spaces(2)
                .then(Line::joined([name, counts, Line::styled(provisional, Tone::Warning)], "  "))
        };
        self.selection.stacks.iter().filter(|_| self.selection.stacks.len() > 1).map(line).collect()
    }

    /// The drift that plans of `-refresh-only` write to the state.
    fn recorded_drift(&self, plan: &Plan) -> Vec<ChangeId> {
        let stacks =
            self.selection.stacks.iter().filter(|id| plan[**id].mode == PlanMode::RefreshOnly);
        let entries = stacks.flat_map(|id| plan.entries_of(*id));
        entries.filter(|(_, change)| change.section == Section::Drift).map(|(id, _)| id).collect()
    }

    /// What may keep the apply from going as the user expects.
    fn cautions(&self, loaded: &LoadedPlan) -> Vec<Line> {
        let (plan, selection) = (loaded.plan(), &self.selection);
        let mut cautions = Vec::from_iter(
            self.has_changed
                .then(|| "Someone has changed the marks since this prompt was opened.".to_owned()),
        );
        cautions.extend(self.blocked.iter().map(|Blocked { unit, by }| {
            let [unit, by] = [unit, by].map(|id| render::stack_name(plan, *id));
            format!("{unit} will be held back until {by} is applied.")
        }));
        let has_mocks = |id: &&StackId| plan[**id].has_lasting_mocks();
        cautions.extend(selection.stacks.iter().filter(has_mocks).map(|id| {
            let unit = plan.stack_key(*id).unwrap_or_else(|| "This unit".to_owned());
            format!("{unit} was planned with mock outputs, and will be held back unless its dependencies have been applied since.")
        }));
        let partial = selection
            .exports
            .iter()
            .filter(|export| !selection.in_stack(plan, export.stack).is_all_selected());
        // The other warnings say that a prediction is not exact, which the check makes up for.
        let may_fail = |warning: &&ExportWarning| {
            matches!(warning, ExportWarning::Narrowed(..) | ExportWarning::UncoveredMoves(..))
        };
        let left = partial.clone().filter_map(|export| loaded.analysis.left_dependents(export));
        cautions.extend(left.map(|warning| warning.to_string()));
        cautions.extend(
            partial.flat_map(|export| &export.warnings).filter(may_fail).map(ToString::to_string),
        );
        cautions.iter().map(|text| Line::styled(&format!("! {text}"), Tone::Warning)).collect()
    }

    /// What stays behind, and what is planned again.
    fn remarks(&self, loaded: &LoadedPlan) -> Vec<Line> {
        let (plan, selection) = (loaded.plan(), &self.selection);
        let mut lines = Vec::new();
        let left = ReviewProgress { approved: 0, ..loaded.review.progress(loaded.all_ids()) };
        if left.total() > 0 {
            lines.push(
                Line::styled("Not applied: ", Tone::Plain).then(render::progress(left, ", ")),
            );
        }
        let is_partial = |id: &StackId| !selection.in_stack(plan, *id).is_all_selected();
        let mut remarks = Vec::new();
        if selection.stacks.iter().any(is_partial) {
            remarks.push(
                "The approved part is planned again, and applied only if it is still the same.",
            );
        }
        if selection.stacks.iter().any(|id| !plan[*id].provisional_on.is_empty()) {
            remarks.push("A provisional unit is planned again after its dependencies, and held back if it then differs.");
        }
        lines.extend(remarks.into_iter().map(|remark| Line::styled(remark, Tone::Muted)));
        if !selection.followers.is_empty() {
            let names =
                Vec::from_iter(selection.followers.iter().map(|id| render::stack_name(plan, *id)));
            let text = format!(
                "Planned again too, and applied if only their outputs change: {}",
                names.join(", ")
            );
            lines.push(Line::styled(&text, Tone::Muted));
        }
        lines
    }
}
