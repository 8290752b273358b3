//! `check --against`: compares a plan with the one that was reviewed, in all that marks cannot
//! cover, such as secrets, variables, source and backend.

mod difference;
mod differing_names;

use std::collections::{BTreeMap, HashMap};

pub use difference::{Aspect, Difference};

use self::difference::ChangeAddress;
use crate::diff::{ChangePair, Masked, Secrets, differing_action, differing_paths};
use crate::plan::{Change, ObjectRef, Stack, Trigger};

/// A difference names no more than this many attributes, files or settings.
const MAX_NAMED: usize = 8;

/// The result of comparing one stack with its reviewed version.
pub struct Comparison<'a> {
    /// The stack that is being checked.
    stack: &'a Stack,
    reviewed: &'a Stack,
    /// The secrets of the checked plan and of the reviewed one.
    secrets: [&'a Secrets; 2],
    pub differences: Vec<Difference>,
    /// What could not be compared, because one of the two inputs does not hold it.
    pub unverified: Vec<Aspect>,
}

/// Compares `stack` with `reviewed`. `secrets` are those of the two plans, in that order.
pub fn compare<'a>(
    stack: &'a Stack,
    reviewed: &'a Stack,
    secrets: [&'a Secrets; 2],
) -> Comparison<'a> {
    let mut comparison =
        Comparison { stack, reviewed, secrets, differences: Vec::new(), unverified: Vec::new() };
    comparison.compare_changes();
    comparison.compare_outputs();
    comparison.compare_stack_properties();
    comparison.compare_age();
    comparison.compare_variables();
    comparison
}

impl Comparison<'_> {
    /// Compares resource changes and the invocations that they trigger. A reviewed change may be
    /// missing, since the checked plan is usually targeted.
    fn compare_changes(&mut self) {
        let is_compared = |change: &&Change| change.needs_review() || change.trigger.is_some();
        let reviewed_by_key: HashMap<_, _> = self
            .reviewed
            .changes
            .iter()
            .filter(is_compared)
            .map(|change| (key(change), change))
            .collect();
        for change in self.stack.changes.iter().filter(is_compared) {
            self.compare_change(
                ChangeAddress::Resource(change.address.clone()),
                change,
                reviewed_by_key.get(&key(change)).copied(),
            );
        }
        if !self.both_have_all_values() {
            self.unverified.push(Aspect::Secrets);
        }
    }

    /// Compares the outputs, unless the checked plan covers only a part of the reviewed one. Such a
    /// plan skips some outputs, and may give others values that the whole plan would not.
    fn compare_outputs(&mut self) {
        let change_count =
            |stack: &Stack| stack.changes.iter().filter(|c| c.needs_review()).count();
        if self.stack.targeted
            || change_count(self.stack) != change_count(self.reviewed)
            || !self.both_have_all_values()
        {
            return;
        }
        let reviewed_by_key: HashMap<_, _> =
            self.reviewed.changed_outputs().map(|output| (&output.address, output)).collect();
        for output in self.stack.changed_outputs() {
            self.compare_change(
                ChangeAddress::Output(output.address.clone()),
                output,
                reviewed_by_key.get(&output.address).copied(),
            );
        }
    }

    /// Compares a resource change or an output with its `reviewed` version, if it has one.
    fn compare_change(
        &mut self,
        address: ChangeAddress,
        change: &Change,
        reviewed: Option<&Change>,
    ) {
        let Some(reviewed) = reviewed else {
            return self.differences.push(Difference::NotReviewed(address));
        };
        let same_format = self.stack.format.is_saved_plan() == self.reviewed.format.is_saved_plan();
        let names = match differing_action(change, reviewed) {
            Some(what) => vec![what.to_owned()],
            None => {
                let pair = ChangePair { changes: [change, reviewed], same_format };
                differing_paths(pair, self.secrets[0]).iter().map(|p| p.to_string()).collect()
            }
        };
        if !names.is_empty() {
            let differs_in = self.masked_list(&names);
            self.differences.push(Difference::Change { address, differs_in });
        }
    }

    /// Compares the source, backend, workspace, state, configuration and engine.
    fn compare_stack_properties(&mut self) {
        let stacks = [self.stack, self.reviewed];
        // The folders of modules are left out: they depend on where `init` ran.
        let sources = stacks.map(|stack| {
            let source = stack.config_and_state.as_ref()?.expose().source()?.into_iter();
            Some(BTreeMap::from_iter(source.map(|(path, module)| (path, module.files))))
        });
        self.compare_aspect(Aspect::Source, sources, differing_names::in_source);
        let backends = stacks.map(|stack| Some(stack.backend.as_ref()?.expose().clone()));
        self.compare_aspect(Aspect::Backend, backends, differing_names::in_backend);
        let workspaces = stacks.map(|stack| stack.workspace.as_ref());
        self.compare_aspect(Aspect::Workspace, workspaces, |new, old| {
            vec![format!("{new}, not {old}")]
        });
        // The saved plan of a first deploy has no state yet, so there is none to verify.
        let lineages = stacks.map(|stack| stack.lineage.as_ref());
        if !(stacks.iter().all(|stack| stack.format.is_saved_plan()) && lineages.contains(&None)) {
            self.compare_aspect(Aspect::State, lineages, |_, _| vec!["its lineage".to_owned()]);
        }
        let expressions =
            stacks.map(|stack| stack.config_and_state.as_ref()?.expose().expressions());
        // Only plan JSON has these, so their absence is not reported as unverified.
        if expressions.iter().all(Option::is_some) {
            self.compare_aspect(
                Aspect::Configuration,
                expressions,
                differing_names::in_configuration,
            );
        }
        let [checked, reviewed] = stacks.map(|stack| stack.engine);
        if checked != reviewed && stacks.iter().all(|stack| stack.format.can_be_applied()) {
            self.differences.push(Difference::Engine { checked, reviewed });
        }
    }

    /// Compares one aspect of the two plans. `differing_names` says where two unequal values
    /// differ.
    fn compare_aspect<T: PartialEq>(
        &mut self,
        aspect: Aspect,
        [checked, reviewed]: [Option<T>; 2],
        differing_names: impl Fn(&T, &T) -> Vec<String>,
    ) {
        match checked.zip(reviewed) {
            None => self.unverified.push(aspect),
            Some((checked, reviewed)) if checked == reviewed => {}
            Some((checked, reviewed)) => {
                let differs_in = self.masked_list(&differing_names(&checked, &reviewed));
                self.differences.push(Difference::Aspect { aspect, differs_in });
            }
        }
    }

    fn compare_age(&mut self) {
        match self.stack.planned_at.zip(self.reviewed.planned_at) {
            None => self.unverified.push(Aspect::Age),
            Some((checked, reviewed)) if checked >= reviewed => {}
            Some(_) => self.differences.push(Difference::Older),
        }
    }

    fn compare_variables(&mut self) {
        match self.stack.variables.as_ref().zip(self.reviewed.variables.as_ref()) {
            None => self.unverified.push(Aspect::Variables),
            Some((checked, reviewed)) => {
                for name in differing_names::in_variables(checked, reviewed) {
                    self.differences.push(Difference::Variable(name.to_owned()));
                }
            }
        }
    }

    /// Whether both inputs hold every value. A log lacks secrets, and elides much else.
    fn both_have_all_values(&self) -> bool {
        self.stack.format.is_plan_file() && self.reviewed.format.is_plan_file()
    }

    /// The first `MAX_NAMED` of `names` as one text, with the secrets of both plans masked.
    fn masked_list(&self, names: &[String]) -> Masked<String> {
        let mut list = names[..names.len().min(MAX_NAMED)].join(", ");
        if let more @ 1.. = names.len().saturating_sub(MAX_NAMED) {
            list += &format!(" and {more} more");
        }
        self.secrets[1].mask(&self.secrets[0].mask(&list))
    }
}

/// Identifies a change in both plans. The trigger counts, since several changes may invoke one
/// action.
fn key(change: &Change) -> (ObjectRef<'_>, Option<&Trigger>) {
    (change.object_ref(), change.trigger.as_deref())
}
