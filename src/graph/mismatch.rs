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

/// The ways in which a source can differ from a plan.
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
    /// The first mismatch that is found. `json_configuration` is the `configuration` of plan JSON.
    pub(super) fn find(
        source: &Configuration,
        json_configuration: Option<&Configuration>,
        resources: &Resources,
    ) -> Option<Self> {
        if let Some(error) = source.errors.first() {
            return Some(Self { kind: MismatchKind::Unreadable(error.clone()), location: None });
        }
        // A deleted or forgotten object need not have a block any more.
        let planned: BTreeSet<_> = resources
            .iter()
            .filter(|(_, change)| !matches!(change.action, Action::Delete | Action::Forget))
            .map(|(_, change)| change.address.block())
            .collect();
        let in_plan = &planned | &json_configuration.map(block_addresses).unwrap_or_default();
        if let Some(block) = in_plan.difference(&block_addresses(source)).next() {
            return Some(Self { kind: MismatchKind::OnlyInPlan(block.clone()), location: None });
        }
        let json_configuration = json_configuration?;
        only_in_source(source, &in_plan)
            .or_else(|| missing_reference(source, json_configuration))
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
    module.declarations.iter().filter_map(|(name, declaration)| match name {
        DeclarationName::Resource(name) => Some((path.block(name), declaration)),
        _ => None,
    })
}

fn mode(block: &BlockAddress) -> ResourceMode {
    Address::new(block.as_str()).mode()
}

/// Finds a block that is in `source` but not `in_plan`. Plan JSON lists no `ephemeral` or `action`
/// blocks, so those do not count.
fn only_in_source(source: &Configuration, in_plan: &BTreeSet<BlockAddress>) -> Option<Mismatch> {
    let (block, declaration) = blocks(source)
        .filter(|(block, _)| !in_plan.contains(block))
        .filter(|(block, _)| !matches!(mode(block), ResourceMode::Ephemeral | ResourceMode::Action))
        .min_by(|a, b| a.0.cmp(&b.0))?;
    Some(Mismatch {
        kind: MismatchKind::OnlyInSource(block),
        location: declaration.location.clone(),
    })
}

/// Finds a root resource that must have an instance and has none in the plan. OpenTofu's JSON does
/// not say that a plan was targeted, and this is the only sign of it.
fn not_planned(source: &Configuration, planned: &BTreeSet<BlockAddress>) -> Option<Mismatch> {
    // `lifecycle` counts because of OpenTofu's `enabled` argument.
    let may_have_no_instance = |declaration: &Declaration| {
        ["count", "for_each", "lifecycle"]
            .iter()
            .any(|name| declaration.arguments.contains_key(*name))
    };
    let root = source.modules.get(ModulePath::ROOT).filter(|_| !planned.is_empty())?;
    let (block, declaration) = blocks_in(ModulePath::ROOT, root).find(|(block, declaration)| {
        !planned.contains(block)
            && mode(block) == ResourceMode::Managed
            && !may_have_no_instance(declaration)
    })?;
    Some(Mismatch { kind: MismatchKind::NotPlanned(block), location: declaration.location.clone() })
}

/// Finds a block that something refers to in `json_configuration`, but not in `source`.
fn missing_reference(
    source: &Configuration,
    json_configuration: &Configuration,
) -> Option<Mismatch> {
    json_configuration.modules.iter().find_map(|(path, in_json)| {
        let module = source.modules.get(path)?;
        let compare = |in_source: &Arguments, location: &Option<Location>, in_json: &Arguments| {
            let (argument, block) = unreferenced_block(module, in_source, in_json)?;
            let argument_location =
                in_source.get(argument).and_then(|found| found.location.clone());
            Some(Mismatch {
                kind: MismatchKind::MissingReference(path.block(block)),
                location: argument_location.or_else(|| location.clone()),
            })
        };
        let in_declarations = in_json.declarations.iter().filter_map(|(name, in_json)| {
            let declaration = module.declarations.get(name)?;
            compare(&declaration.arguments, &declaration.location, &in_json.arguments)
        });
        let in_calls = in_json.calls.iter().filter_map(|(name, in_json)| {
            let call = module.calls.get(name)?;
            compare(&call.arguments, &call.location, &in_json.arguments)
        });
        in_declarations.chain(in_calls).next()
    })
}

/// Finds a block of `module` that an argument `in_json` refers to, and no argument `in_source`
/// does. Returns the names of that argument and of the block.
fn unreferenced_block<'a>(
    module: &Module,
    in_source: &Arguments,
    in_json: &'a Arguments,
) -> Option<(&'a str, &'a str)> {
    for (argument_name, argument) in in_json {
        for reference in &argument.references {
            if let Reference::Declaration(name @ DeclarationName::Resource(block)) = reference
                && module.declarations.contains_key(name)
                && !in_source.values().any(|argument| argument.references.contains(reference))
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
