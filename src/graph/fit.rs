//! Signs that a source is not what a plan was made from.

use std::collections::BTreeSet;

use super::Resources;
use crate::plan::{
    Action, Address, Arguments, Configuration, Item, Mode, Module, Name, Reference, within,
    without_keys,
};

/// The first sign that is found. `listed` is the plan's own account of its configuration.
pub fn misfit(
    source: &Configuration,
    listed: Option<&Configuration>,
    resources: &Resources,
) -> Option<String> {
    if let Some(gap) = source.gaps.first() {
        return Some(gap.clone());
    }
    let planned: BTreeSet<_> = resources
        .iter()
        .filter(|(_, change)| !matches!(change.action, Action::Delete | Action::Forget))
        .map(|(_, change)| without_keys(change.address.as_str()))
        .collect();
    let in_plan = &planned | &listed.map(block_names).unwrap_or_default();
    let in_source = block_names(source);
    if let Some(block) = in_plan.difference(&in_source).next() {
        return Some(format!("it lacks {block}"));
    }
    let listed = listed?;
    let is_listed_kind =
        |block: &&String| !matches!(Address::new(block).mode(), Mode::Ephemeral | Mode::Action);
    if let Some(block) = in_source.difference(&in_plan).find(is_listed_kind) {
        return Some(format!("the plan has no {block}"));
    }
    if let Some(block) = lost_reference(source, listed) {
        return Some(format!("it lacks a reference to {block}"));
    }
    let block = unplanned(source, &planned)?;
    Some(format!("the plan leaves out {block}, as a targeted plan does"))
}

fn block_names(configuration: &Configuration) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (path, module) in &configuration.modules {
        names.extend(blocks(module).map(|(name, _)| within(path, name)));
    }
    names
}

fn blocks(module: &Module) -> impl Iterator<Item = (&str, &Item)> {
    module.items.iter().filter_map(|(name, item)| match name {
        Name::Block(name) => Some((name.as_str(), item)),
        _ => None,
    })
}

/// OpenTofu's JSON does not say that a plan was targeted, but leaves out what it skipped.
fn unplanned<'a>(source: &'a Configuration, planned: &BTreeSet<String>) -> Option<&'a str> {
    if planned.is_empty() {
        return None;
    }
    let root = source.modules.get("")?;
    let (name, _) = blocks(root)
        .find(|&(name, item)| has_an_instance(name, item) && !planned.contains(name))?;
    Some(name)
}

/// Whether a whole plan is sure to list the block.
fn has_an_instance(name: &str, item: &Item) -> bool {
    let is_managed = name.matches('.').count() <= 1;
    let can_disable = ["count", "for_each", "lifecycle"];
    is_managed && !can_disable.iter().any(|argument| item.arguments.contains_key(*argument))
}

/// A block that something mentions in `listed`, but not in `source`.
fn lost_reference(source: &Configuration, listed: &Configuration) -> Option<String> {
    listed.modules.iter().find_map(|(path, theirs)| {
        let ours = source.modules.get(path)?;
        let in_items = theirs.items.iter().filter_map(|(name, item)| {
            lost_block(ours, &ours.items.get(name)?.arguments, &item.arguments)
        });
        let in_calls = theirs.calls.iter().filter_map(|(name, call)| {
            lost_block(ours, &ours.calls.get(name)?.arguments, &call.arguments)
        });
        in_items.chain(in_calls).next().map(|block| within(path, block))
    })
}

/// A block of `module` that `theirs` mentions and `ours` does not.
fn lost_block<'a>(module: &Module, ours: &Arguments, theirs: &'a Arguments) -> Option<&'a str> {
    for reference in theirs.values().flatten() {
        if let Reference::Item(name @ Name::Block(block)) = reference
            && module.items.contains_key(name)
            && !ours.values().flatten().any(|own| own == reference)
        {
            return Some(block);
        }
    }
    None
}
