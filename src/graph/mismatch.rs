//! Notices when a source is not the one that a plan was made from, as after an edit or with the
//! wrong `--source`. A prediction from such a source cannot be called exact.

use std::collections::BTreeSet;
use std::fmt;

use super::Resources;
use crate::plan::{
    Action, Address, Arguments, BlockAddress, Configuration, Declaration, DeclarationName,
    Location, Module, ModulePath, Reference, ResourceMode,
};

/// A difference between a source and a plan.
#[derive(Clone, Debug, PartialEq)]
pub struct Mismatch {
    kind: MismatchKind,
    /// The place in the source that differs, if there is one.
    location: Option<Location>,
}

#[derive(Clone, Debug, PartialEq)]
enum MismatchKind {
    /// A module or a file could not be read, as this sentence says.
    Unreadable(String),
    /// The plan has this block, and the source does not.
    OnlyInPlan(BlockAddress),
    /// The source has this block, and the plan's configuration does not.
    OnlyInSource(BlockAddress),
    /// The plan's configuration refers to this block where the source does not.
    MissingReference(BlockAddress),
    /// The source has this block, and the plan lists no instance of it.
    NotPlanned(BlockAddress),
}

impl Mismatch {
    /// The first mismatch that is found. `in_json` is the `configuration` of plan JSON.
    pub(super) fn find(
        source: &Configuration,
        in_json: Option<&Configuration>,
        resources: &Resources,
    ) -> Option<Self> {
        if let Some(error) = source.errors.first() {
            return Some(Self { kind: MismatchKind::Unreadable(error.clone()), location: None });
        }
        let planned: BTreeSet<_> = resources
            .iter()
            .filter(|(_, change)| !matches!(change.action, Action::Delete | Action::Forget))
            .map(|(_, change)| change.address.block())
            .collect();
        let in_plan = &planned | &in_json.map(block_addresses).unwrap_or_default();
        if let Some(block) = in_plan.difference(&block_addresses(source)).next() {
            return Some(Self { kind: MismatchKind::OnlyInPlan(block.clone()), location: None });
        }
        let in_json = in_json?;
        only_in_source(source, &in_plan)
            .or_else(|| missing_reference(source, in_json))
            .or_else(|| not_planned(source, &planned))
    }
}

fn block_addresses(configuration: &Configuration) -> BTreeSet<BlockAddress> {
    blocks(configuration).map(|(address, _)| address).collect()
}

fn blocks(configuration: &Configuration) -> impl Iterator<Item = (BlockAddress, &Declaration)> {
    configuration.modules.iter().flat_map(|(path, module)| blocks_in(path, module))
}

fn blocks_in<'a>(
    path: &ModulePath,
    module: &'a Module,
) -> impl Iterator<Item = (BlockAddress, &'a Declaration)> {
    module.declarations.iter().filter_map(|(name, item)| match name {
        DeclarationName::Resource(name) => Some((path.block(name), item)),
        _ => None,
    })
}

fn mode(block: &BlockAddress) -> ResourceMode {
    Address::new(block.as_str()).mode()
}

/// Plan JSON lists no `ephemeral` or `action` blocks, so those may be in the source alone.
fn only_in_source(source: &Configuration, in_plan: &BTreeSet<BlockAddress>) -> Option<Mismatch> {
    let (block, item) = blocks(source)
        .filter(|(block, _)| !in_plan.contains(block))
        .filter(|(block, _)| !matches!(mode(block), ResourceMode::Ephemeral | ResourceMode::Action))
        .min_by(|a, b| a.0.cmp(&b.0))?;
    Some(Mismatch { kind: MismatchKind::OnlyInSource(block), location: item.location.clone() })
}

/// Finds a root resource that must have an instance and has none in the plan. OpenTofu's JSON does
/// not say that a plan was targeted, and this is the only sign of it.
fn not_planned(source: &Configuration, planned: &BTreeSet<BlockAddress>) -> Option<Mismatch> {
    let can_have_none = |item: &Declaration| {
        ["count", "for_each", "lifecycle"].iter().any(|name| item.arguments.contains_key(*name))
    };
    let root = source.modules.get(ModulePath::ROOT).filter(|_| !planned.is_empty())?;
    let (block, item) = blocks_in(ModulePath::ROOT, root).find(|(block, item)| {
        !planned.contains(block) && mode(block) == ResourceMode::Managed && !can_have_none(item)
    })?;
    Some(Mismatch { kind: MismatchKind::NotPlanned(block), location: item.location.clone() })
}

/// Finds a block that something refers to in `in_json`, but not in `source`.
fn missing_reference(source: &Configuration, in_json: &Configuration) -> Option<Mismatch> {
    in_json.modules.iter().find_map(|(path, expected)| {
        let module = source.modules.get(path)?;
        let compare = |written: &Arguments, location: &Option<Location>, expected: &Arguments| {
            let (argument, block) = unreferenced_block(module, written, expected)?;
            let of_argument = written.get(argument).and_then(|found| found.location.clone());
            Some(Mismatch {
                kind: MismatchKind::MissingReference(path.block(block)),
                location: of_argument.or_else(|| location.clone()),
            })
        };
        let in_items = expected.declarations.iter().filter_map(|(name, expected)| {
            let item = module.declarations.get(name)?;
            compare(&item.arguments, &item.location, &expected.arguments)
        });
        let in_calls = expected.calls.iter().filter_map(|(name, expected)| {
            let call = module.calls.get(name)?;
            compare(&call.arguments, &call.location, &expected.arguments)
        });
        in_items.chain(in_calls).next()
    })
}

/// Finds a block of `module` that an `expected` argument refers to and no `written` one does.
/// Returns the names of that argument and of the block.
fn unreferenced_block<'a>(
    module: &Module,
    written: &Arguments,
    expected: &'a Arguments,
) -> Option<(&'a str, &'a str)> {
    for (argument_name, argument) in expected {
        for reference in &argument.references {
            if let Reference::Item(name @ DeclarationName::Resource(block)) = reference
                && module.declarations.contains_key(name)
                && !written.values().any(|argument| argument.references.contains(reference))
            {
                return Some((argument_name, block));
            }
        }
    }
    None
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            MismatchKind::Unreadable(error) => f.write_str(error),
            MismatchKind::OnlyInPlan(block) => write!(f, "it lacks {block}"),
            MismatchKind::OnlyInSource(block) => write!(f, "the plan has no {block}"),
            MismatchKind::MissingReference(block) => write!(f, "it lacks a reference to {block}"),
            MismatchKind::NotPlanned(block) => {
                write!(f, "the plan leaves out {block}, as a targeted plan does")
            }
        }?;
        self.location.iter().try_for_each(|location| write!(f, " ({location})"))
    }
}
