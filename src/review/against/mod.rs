//! `check --against`: compares a plan with the one that was reviewed, in all that marks cannot
//! cover, such as secrets, variables, source and backend.

mod difference;
mod places;

use std::collections::{BTreeMap, HashMap};

pub use difference::{Aspect, Difference};

use self::difference::Changed;
use crate::diff::{ChangePair, Masked, Secrets, differing_action, differing_paths};
use crate::plan::{Change, ChangeIdentity, Section, Stack, Trigger};

/// A difference names no more than this many attributes, files or settings.
const MAX_NAMED: usize = 8;

/// The result of comparing one stack with its reviewed version.
pub struct Comparison<'a> {
    stack: &'a Stack,
    reviewed: &'a Stack,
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
    comparison.changes();
    comparison.outputs();
    comparison.stack_properties();
    comparison.age();
    comparison.variables();
    comparison
}

impl Comparison<'_> {
    fn changes(&mut self) {
        let runs = |change: &&Change| change.needs_review() || change.trigger.is_some();
        let known: HashMap<_, _> =
            self.reviewed.changes.iter().filter(runs).map(|change| (key(change), change)).collect();
        for change in self.stack.changes.iter().filter(runs) {
            self.change(
                Changed::Resource(change.address.clone()),
                change,
                known.get(&key(change)).copied(),
            );
        }
        if !self.have_values() {
            self.unverified.push(Aspect::Secrets);
        }
    }

    /// Compares outputs, unless only a part is planned: that leaves some behind, and may give others
    /// values that the whole plan would not.
    fn outputs(&mut self) {
        let size = |stack: &Stack| stack.changes.iter().filter(|c| c.needs_review()).count();
        if self.stack.targeted || size(self.stack) != size(self.reviewed) || !self.have_values() {
            return;
        }
        let changes =
            |change: &&Change| change.section == Section::Output && change.kind().is_some();
        let known: HashMap<_, _> =
            self.reviewed.changes.iter().filter(changes).map(|c| (&c.address, c)).collect();
        for output in self.stack.changes.iter().filter(changes) {
            self.change(
                Changed::Output(output.address.clone()),
                output,
                known.get(&output.address).copied(),
            );
        }
    }

    fn change(&mut self, changed: Changed, change: &Change, original: Option<&Change>) {
        let Some(original) = original else {
            return self.differences.push(Difference::NotReviewed(changed));
        };
        let same_form = self.stack.format.is_saved_plan() == self.reviewed.format.is_saved_plan();
        let places = match differing_action(change, original) {
            Some(what) => vec![what.to_owned()],
            None => {
                let versions = ChangePair { changes: [change, original], same_format: same_form };
                differing_paths(versions, self.secrets[0]).iter().map(|p| p.to_string()).collect()
            }
        };
        if !places.is_empty() {
            let places = self.list(&places);
            self.differences.push(Difference::Change { changed, places });
        }
    }

    fn stack_properties(&mut self) {
        let stacks = [self.stack, self.reviewed];
        // The folders of modules are left out: they depend on where `init` ran.
        let sources = stacks.map(|stack| {
            let source = stack.config_and_state.as_ref()?.expose().source()?.into_iter();
            Some(BTreeMap::from_iter(source.map(|(path, module)| (path, module.files))))
        });
        self.aspect(Aspect::Source, sources, places::in_source);
        let backends = stacks.map(|stack| Some(stack.backend.as_ref()?.expose().clone()));
        self.aspect(Aspect::Backend, backends, places::in_backend);
        let workspaces = stacks.map(|stack| stack.workspace.as_ref());
        self.aspect(Aspect::Workspace, workspaces, |new, old| vec![format!("{new}, not {old}")]);
        // The saved plan of a first deploy has no state yet, so there is none to verify.
        let lineages = stacks.map(|stack| stack.lineage.as_ref());
        if !(stacks.iter().all(|stack| stack.format.is_saved_plan()) && lineages.contains(&None)) {
            self.aspect(Aspect::State, lineages, |_, _| vec!["its lineage".to_owned()]);
        }
        let expressions =
            stacks.map(|stack| stack.config_and_state.as_ref()?.expose().expressions());
        if expressions.iter().all(Option::is_some) {
            self.aspect(Aspect::Configuration, expressions, places::in_configuration);
        }
        let [checked, reviewed] = stacks.map(|stack| stack.engine);
        if checked != reviewed && stacks.iter().all(|stack| stack.format.can_be_applied()) {
            self.differences.push(Difference::Engine { checked, reviewed });
        }
    }

    /// Compares one aspect of the two plans. `places` names where two unequal values differ.
    fn aspect<T: PartialEq>(
        &mut self,
        aspect: Aspect,
        [checked, reviewed]: [Option<T>; 2],
        places: impl Fn(&T, &T) -> Vec<String>,
    ) {
        match checked.zip(reviewed) {
            None => self.unverified.push(aspect),
            Some((checked, reviewed)) if checked == reviewed => {}
            Some((checked, reviewed)) => {
                let places = self.list(&places(&checked, &reviewed));
                self.differences.push(Difference::Aspect { aspect, places });
            }
        }
    }

    fn age(&mut self) {
        match self.stack.planned_at.zip(self.reviewed.planned_at) {
            None => self.unverified.push(Aspect::Age),
            Some((current, reviewed)) if current >= reviewed => {}
            Some(_) => self.differences.push(Difference::Older),
        }
    }

    fn variables(&mut self) {
        match self.stack.variables.as_ref().zip(self.reviewed.variables.as_ref()) {
            None => self.unverified.push(Aspect::Variables),
            Some((current, reviewed)) => {
                for name in places::in_variables(current, reviewed) {
                    self.differences.push(Difference::Variable(name.to_owned()));
                }
            }
        }
    }

    /// Whether both inputs hold every value. A log lacks secrets, and elides much else.
    fn have_values(&self) -> bool {
        self.stack.format.is_plan_file() && self.reviewed.format.is_plan_file()
    }

    /// The first of `places` as one text, with the secrets of both plans masked.
    fn list(&self, places: &[String]) -> Masked<String> {
        let mut list = places[..places.len().min(MAX_NAMED)].join(", ");
        if let more @ 1.. = places.len().saturating_sub(MAX_NAMED) {
            list += &format!(" and {more} more");
        }
        self.secrets[1].mask(&self.secrets[0].mask(&list))
    }
}

/// Identifies a change in both plans. The trigger counts, since several changes may invoke one action.
fn key(change: &Change) -> (ChangeIdentity<'_>, Option<&Trigger>) {
    (change.identity(), change.trigger.as_deref())
}
