//! Compares a plan with the one that was reviewed, in all that marks cannot see.

mod places;

use std::collections::HashMap;

use crate::diff::{Secrets, Versions, differing_action, differing_paths};
use crate::plan::{Change, Identity, Stack, Subject, Trigger};

/// A difference names no more than this many attributes, files or settings.
const MOST_NAMED: usize = 8;

pub struct Comparison<'a> {
    stack: &'a Stack,
    reviewed: &'a Stack,
    secrets: [&'a Secrets; 2],
    pub differences: Vec<String>,
    /// What one of the two forms does not hold.
    pub unverified: Vec<&'static str>,
}

/// Names what differs, and never shows a value. `secrets` are those of both plans.
pub fn compare<'a>(
    stack: &'a Stack,
    reviewed: &'a Stack,
    secrets: [&'a Secrets; 2],
) -> Comparison<'a> {
    let mut comparison =
        Comparison { stack, reviewed, secrets, differences: Vec::new(), unverified: Vec::new() };
    comparison.changes();
    comparison.outputs();
    comparison.circumstances();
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
            self.change(change.address.as_str(), change, known.get(&key(change)).copied());
        }
        if !self.have_values() {
            self.unverified.push("secrets");
        }
    }

    /// A part of a plan leaves outputs behind, or gives them values that the whole would not.
    fn outputs(&mut self) {
        let size = |stack: &Stack| stack.changes.iter().filter(|c| c.needs_review()).count();
        if self.stack.targeted || size(self.stack) != size(self.reviewed) || !self.have_values() {
            return;
        }
        let changes =
            |change: &&Change| change.subject == Subject::Output && change.kind().is_some();
        let known: HashMap<_, _> =
            self.reviewed.changes.iter().filter(changes).map(|c| (&c.address, c)).collect();
        for output in self.stack.changes.iter().filter(changes) {
            let name = format!("the output {}", output.address);
            self.change(&name, output, known.get(&output.address).copied());
        }
    }

    fn change(&mut self, name: &str, change: &Change, original: Option<&Change>) {
        let Some(original) = original else {
            return self.differences.push(format!("{name} is not in the reviewed plan"));
        };
        let same_form = self.stack.is_packed() == self.reviewed.is_packed();
        let places = match differing_action(change, original) {
            Some(what) => vec![what.to_owned()],
            None => {
                let versions = Versions { changes: [change, original], same_form };
                differing_paths(versions, self.secrets[0]).iter().map(|p| p.to_string()).collect()
            }
        };
        if !places.is_empty() {
            let places = self.list(&places);
            self.differences.push(format!("{name} differs from the reviewed plan in {places}"));
        }
    }

    fn circumstances(&mut self) {
        let Self { stack, reviewed, .. } = *self;
        let source = |stack: &Stack| stack.background.as_ref()?.source();
        self.aspect("source", source(stack), source(reviewed), places::in_source);
        self.aspect("backend", stack.backend.clone(), reviewed.backend.clone(), places::in_backend);
        let named = |own: &String, other: &String| vec![format!("{own}, not {other}")];
        self.aspect("workspace", stack.workspace.clone(), reviewed.workspace.clone(), named);
        // The saved plan of a first deploy has no state yet, so there is none to verify.
        let lineages = [stack, reviewed].map(|stack| stack.lineage.as_ref());
        if !(stack.is_packed() && reviewed.is_packed() && lineages.contains(&None)) {
            self.aspect("state", lineages[0], lineages[1], |_, _| vec!["its lineage".to_owned()]);
        }
        let expressions = |stack: &Stack| stack.background.as_ref()?.expressions();
        if let (own @ Some(_), other @ Some(_)) = (expressions(stack), expressions(reviewed)) {
            self.aspect("configuration", own, other, places::in_configuration);
        }
        if stack.is_saved && reviewed.is_saved && stack.engine != reviewed.engine {
            let [own, other] = [stack, reviewed].map(|stack| stack.engine.command());
            self.differences.push(format!("{own} made the plan, and {other} the reviewed one"));
        }
    }

    /// `places` tells where two that are not equal differ.
    fn aspect<T: PartialEq>(
        &mut self,
        name: &'static str,
        own: Option<T>,
        reviewed: Option<T>,
        places: impl Fn(&T, &T) -> Vec<String>,
    ) {
        match own.zip(reviewed) {
            None => self.unverified.push(name),
            Some((own, reviewed)) if own == reviewed => {}
            Some((own, reviewed)) => {
                let places = self.list(&places(&own, &reviewed));
                self.differences
                    .push(format!("the {name} is not that of the reviewed plan: {places}"));
            }
        }
    }

    fn age(&mut self) {
        match self.stack.planned_at.zip(self.reviewed.planned_at) {
            None => self.unverified.push("age"),
            Some((own, reviewed)) if own >= reviewed => {}
            Some(_) => self.differences.push("the plan is older than the reviewed one".to_owned()),
        }
    }

    fn variables(&mut self) {
        match self.stack.variables.as_ref().zip(self.reviewed.variables.as_ref()) {
            None => self.unverified.push("variables"),
            Some((own, reviewed)) => {
                for name in places::in_variables(own, reviewed) {
                    self.differences
                        .push(format!("the variable {name} differs from the reviewed plan"));
                }
            }
        }
    }

    /// The forms that lack variables lack secrets too, and print only some of each value.
    fn have_values(&self) -> bool {
        self.stack.variables.is_some() && self.reviewed.variables.is_some()
    }

    fn list(&self, places: &[String]) -> String {
        let mut list = places[..places.len().min(MOST_NAMED)].join(", ");
        if let more @ 1.. = places.len().saturating_sub(MOST_NAMED) {
            list += &format!(" and {more} more");
        }
        self.secrets.iter().fold(list, |list, secrets| secrets.mask(&list).to_string())
    }
}

/// Several changes may invoke one action.
fn key(change: &Change) -> (Identity<'_>, Option<&Trigger>) {
    (change.identity(), change.trigger.as_deref())
}
