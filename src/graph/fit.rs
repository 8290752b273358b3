//! Signs that a source is not what a plan was made from.

use std::collections::BTreeSet;

use crate::plan::{
    Action, Arguments, Change, ChangeId, Configuration, Name, Reference, within, without_keys,
};

/// `listed` is the plan's own account of its configuration.
pub fn misfits(
    source: &Configuration,
    listed: Option<&Configuration>,
    resources: &[(ChangeId, &Change)],
) -> Vec<String> {
    let own = block_names(source);
    let kept =
        resources.iter().filter(|(_, c)| !matches!(c.action, Action::Delete | Action::Forget));
    let mut planned: BTreeSet<_> =
        kept.map(|(_, change)| without_keys(change.address.as_str())).collect();
    let unplanned = listed.and_then(|_| unplanned(source, &planned));
    planned.extend(listed.map(block_names).unwrap_or_default());
    let lacking = planned.difference(&own).next().map(|block| format!("it lacks {block}"));
    let is_listed_kind =
        |block: &&String| !block.contains("ephemeral.") && !block.contains("action.");
    let extra = own.difference(&planned).find(is_listed_kind).filter(|_| listed.is_some());
    let extra = extra.map(|block| format!("the plan has no {block}"));
    let reason = source.gaps.first().cloned().or(lacking).or(extra);
    let reason = reason.or_else(|| lost_reference(source, listed?)).or(unplanned);
    reason
        .map(|reason| format!("The source does not fit the plan: {reason}."))
        .into_iter()
        .collect()
}

fn block_names(configuration: &Configuration) -> BTreeSet<String> {
    let items = configuration
        .modules
        .iter()
        .flat_map(|(path, module)| module.items.keys().map(move |name| (path, name)));
    items
        .filter_map(
            |(path, name)| {
                if let Name::Block(name) = name { Some(within(path, name)) } else { None }
            },
        )
        .collect()
}

/// OpenTofu's JSON does not say that a plan was targeted, but leaves out what it skipped.
fn unplanned(source: &Configuration, planned: &BTreeSet<String>) -> Option<String> {
    source.modules.get("").filter(|_| !planned.is_empty())?.items.iter().find_map(|(name, item)| {
        let Name::Block(name) = name else { return None };
        let may_have_no_instance = name.matches('.').count() > 1
            || ["count", "for_each", "lifecycle"]
                .iter()
                .any(|meta| item.arguments.contains_key(*meta));
        (!may_have_no_instance && !planned.contains(name))
            .then(|| format!("the plan leaves out {name}, as a targeted plan does"))
    })
}

fn lost_reference(source: &Configuration, listed: &Configuration) -> Option<String> {
    listed.modules.iter().find_map(|(path, theirs)| {
        let own = source.modules.get(path)?;
        let items = theirs
            .items
            .iter()
            .filter_map(|(name, item)| Some((&item.arguments, &own.items.get(name)?.arguments)));
        let calls = theirs
            .calls
            .iter()
            .filter_map(|(name, call)| Some((&call.arguments, &own.calls.get(name)?.arguments)));
        let lost = |(theirs, ours): (&Arguments, &Arguments)| {
            theirs.values().flatten().find_map(|reference| match reference {
                Reference::Item(name @ Name::Block(block))
                    if own.items.contains_key(name)
                        && !ours.values().flatten().any(|r| r == reference) =>
                {
                    Some(format!("it lacks a reference to {}", within(path, block)))
                }
                _ => None,
            })
        };
        items.chain(calls).find_map(lost)
    })
}
