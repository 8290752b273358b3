//! Compares a plan with the one that was reviewed, in all that marks cannot see.

use std::collections::{BTreeSet, HashMap};

use crate::diff::{are_equal, as_told};
use crate::plan::{Action, Change, Stack, Variable};

#[derive(Default)]
pub struct Comparison {
    pub differences: Vec<String>,
    /// What one of the two forms does not hold.
    pub unverified: Vec<&'static str>,
}

/// Names what differs, and never shows a value.
pub fn compare(stack: &Stack, reviewed: &Stack) -> Comparison {
    let mut comparison = Comparison::default();
    comparison.changes(stack, reviewed);
    comparison.circumstances(stack, reviewed);
    comparison.age(stack, reviewed);
    comparison.variables(stack, reviewed);
    comparison
}

impl Comparison {
    fn changes(&mut self, stack: &Stack, reviewed: &Stack) {
        let known: HashMap<_, _> =
            reviewable(reviewed).map(|change| (change.identity(), change)).collect();
        for change @ Change { address, .. } in reviewable(stack) {
            let difference = match known.get(&change.identity()) {
                None => "is not in",
                Some(original) if is_reordered(change, original) => {
                    "is replaced in another order than in"
                }
                Some(original) if !are_equal(change, original) => "differs from",
                Some(_) => continue,
            };
            self.differences.push(format!("{address} {difference} the reviewed plan"));
        }
        if reviewable(stack).next().is_none() {
            self.differences.push("the plan changes nothing".to_owned());
        }
        // The forms that lack variables lack secrets too.
        if stack.variables.is_none() || reviewed.variables.is_none() {
            self.unverified.push("secrets");
        }
    }

    fn circumstances(&mut self, stack: &Stack, reviewed: &Stack) {
        let source = |stack: &Stack| stack.background.as_ref()?.source();
        self.aspect("source", source(stack), source(reviewed));
        self.aspect("backend", stack.backend.as_ref(), reviewed.backend.as_ref());
        self.aspect("workspace", stack.workspace.as_ref(), reviewed.workspace.as_ref());
        // The saved plan of a first deploy has no state yet, so there is none to verify.
        let lineages = [stack, reviewed].map(|stack| stack.lineage.as_ref());
        if !(stack.is_saved && reviewed.is_saved && lineages.contains(&None)) {
            self.aspect("state", lineages[0], lineages[1]);
        }
        let expressions = |stack: &Stack| stack.background.as_ref()?.expressions();
        if let (own @ Some(_), other @ Some(_)) = (expressions(stack), expressions(reviewed)) {
            self.aspect("configuration", own, other);
        }
    }

    fn aspect<T: PartialEq>(&mut self, name: &'static str, own: Option<T>, reviewed: Option<T>) {
        match own.zip(reviewed) {
            None => self.unverified.push(name),
            Some((own, reviewed)) if own == reviewed => {}
            Some(_) => {
                self.differences.push(format!("the {name} is not that of the reviewed plan"))
            }
        }
    }

    fn age(&mut self, stack: &Stack, reviewed: &Stack) {
        match stack.planned_at.zip(reviewed.planned_at) {
            None => self.unverified.push("age"),
            Some((own, reviewed)) if own >= reviewed => {}
            Some(_) => self.differences.push("the plan is older than the reviewed one".to_owned()),
        }
    }

    fn variables(&mut self, stack: &Stack, reviewed: &Stack) {
        match stack.variables.as_ref().zip(reviewed.variables.as_ref()) {
            None => self.unverified.push("variables"),
            Some((own, reviewed)) => {
                for name in differing_variables(own, reviewed) {
                    self.differences
                        .push(format!("the variable {name} differs from the reviewed plan"));
                }
            }
        }
    }
}

/// A targeted plan may lack the dependent from which a replacement had `create_before_destroy`.
fn is_reordered(one: &Change, other: &Change) -> bool {
    match (&one.action, &other.action) {
        (Action::Replace(one), Action::Replace(other)) => {
            one.creates_first() != other.creates_first()
        }
        _ => false,
    }
}

fn reviewable(stack: &Stack) -> impl Iterator<Item = &Change> {
    stack.changes.iter().filter(|change| change.needs_review())
}

/// A saved plan leaves out a variable that has its default.
fn differing_variables<'a>(own: &'a [Variable], other: &'a [Variable]) -> BTreeSet<&'a str> {
    let differs = |variable: &&Variable, others: &[Variable]| {
        let facing =
            others.iter().find(|facing| facing.name == variable.name).map(|facing| &facing.value);
        facing
            .or(variable.default.as_ref())
            .is_none_or(|facing| as_told(facing.clone()) != as_told(variable.value.clone()))
    };
    let differing =
        own.iter().filter(|v| differs(v, other)).chain(other.iter().filter(|v| differs(v, own)));
    differing.map(|variable| &*variable.name).collect()
}
