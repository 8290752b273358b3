//! Compares a plan with the one that was reviewed, in all that marks cannot see.

use std::collections::{BTreeSet, HashMap};

use crate::diff::{are_equal, as_told};
use crate::plan::{Change, Stack, Variable};

#[derive(Default)]
pub struct Comparison {
    pub differences: Vec<String>,
    /// What one of the two forms does not hold.
    pub unverified: Vec<&'static str>,
}

/// Names what differs, and never shows a value.
pub fn compare(stack: &Stack, reviewed: &Stack) -> Comparison {
    let mut comparison = Comparison::default();
    let known: HashMap<_, _> = reviewed
        .changes
        .iter()
        .filter(|c| c.needs_review())
        .map(|c| ((&c.address, &c.deposed), c))
        .collect();
    let changes: Vec<&Change> =
        stack.changes.iter().filter(|change| change.needs_review()).collect();
    for change in &changes {
        comparison.differences.extend(match known.get(&(&change.address, &change.deposed)) {
            None => Some(format!("{} is not in the reviewed plan", change.address)),
            Some(original) => (!are_equal(change, original))
                .then(|| format!("{} differs from the reviewed plan", change.address)),
        });
    }
    if changes.is_empty() {
        comparison.differences.push("the plan changes nothing".to_owned());
    }
    if [stack, reviewed].iter().any(|stack| stack.variables.is_none()) {
        comparison.unverified.push("secrets");
    }

    let mut aspect = |name, differs: Option<bool>| match differs {
        None => comparison.unverified.push(name),
        Some(true) => {
            comparison.differences.push(format!("the {name} is not that of the reviewed plan"))
        }
        Some(false) => {}
    };
    let backgrounds = stack.background.as_ref().zip(reviewed.background.as_ref());
    aspect("source", backgrounds.and_then(|(own, other)| Some(own.source()? != other.source()?)));
    aspect("backend", differ(&stack.backend, &reviewed.backend));
    aspect("workspace", differ(&stack.workspace, &reviewed.workspace));
    aspect(
        "state",
        differ(&stack.lineage, &reviewed.lineage)
            .or((stack.is_saved && reviewed.is_saved).then_some(false)),
    );
    if backgrounds.is_some_and(|(own, other)| {
        differ(&own.configuration(), &other.configuration()) == Some(true)
    }) {
        comparison
            .differences
            .push("the configuration is not that of the reviewed plan".to_owned());
    }
    match stack.planned_at.zip(reviewed.planned_at) {
        None => comparison.unverified.push("age"),
        Some((own, other)) => comparison
            .differences
            .extend((own < other).then(|| "the plan is older than the reviewed one".to_owned())),
    }
    match stack.variables.as_ref().zip(reviewed.variables.as_ref()) {
        None => comparison.unverified.push("variables"),
        Some((own, other)) => {
            let differing = differing_variables(own, other).into_iter();
            comparison.differences.extend(
                differing.map(|name| format!("the variable {name} differs from the reviewed plan")),
            );
        }
    }
    comparison
}

fn differ<T: PartialEq>(one: &Option<T>, other: &Option<T>) -> Option<bool> {
    Some(one.as_ref()? != other.as_ref()?)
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
