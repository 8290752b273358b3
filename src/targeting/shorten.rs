//! Shortens a list of targets: a resource or a module takes the place of its instances wherever
//! that plans nothing more.
//!
//! If `a.b[0]` and `a.b[1]` are selected, the target is `a.b`, unless `a.b[2]` changes too.

use std::collections::{HashMap, HashSet};

use super::predict::{Prediction, Predictor};
use super::target::Target;
use crate::graph::GraphOrigin;
use crate::plan::{Address, ModulePath, Reason};

/// The fewest targets that cover `addresses`, which must be sorted. `unshortened` is what one
/// target for each address would plan.
pub fn shortened(
    predictor: Predictor,
    addresses: &[&Address],
    unshortened: &Prediction,
) -> Vec<Target> {
    let left_out =
        || predictor.changed_resources().filter(|(id, _)| !unshortened.planned.contains_key(id));
    // The prefixes that would match a change that has to stay out of the plan.
    let too_broad: HashSet<_> =
        left_out().flat_map(|(_, change)| change.address.prefixes()).collect();
    let mut adds_nothing_by_module: HashMap<ModulePath, bool> = HashMap::new();
    let mut can_replace_instances = |prefix: &str, address: &Address| {
        let is_module = prefix.len() <= address.module().as_str().len();
        // A target on a module targets its unchanged blocks too, and only the source tells all that
        // those depend on.
        let is_graph_exact = predictor.graph.origin == GraphOrigin::SourceFiles
            && predictor.graph.mismatch.is_none();
        let adds_nothing =
            |module: &ModulePath| module_adds_nothing(predictor, module, unshortened);
        !too_broad.contains(prefix)
            && (!is_module
                || is_graph_exact
                    && *adds_nothing_by_module
                        .entry(ModulePath::new(prefix))
                        .or_insert_with_key(adds_nothing))
    };
    let mut targets = Vec::new();
    let mut rest = addresses;
    while let Some(first) = rest.first() {
        let is_under =
            |prefix: &str, other: &Address| other.prefixes().any(|enclosing| enclosing == prefix);
        // A prefix is worth using only if it stands for at least two addresses.
        let covers_next = |prefix: &&str| rest.get(1).is_some_and(|next| is_under(prefix, next));
        let prefix = first
            .prefixes()
            .filter(covers_next)
            .find(|prefix| can_replace_instances(prefix, first))
            .unwrap_or(first.as_str());
        targets.push(Target::from_prefix(prefix));
        rest = &rest[rest.iter().take_while(|other| is_under(prefix, other)).count()..];
    }
    targets
}

/// Whether targeting every block of `module` plans nothing that `unshortened` does not.
fn module_adds_nothing(
    predictor: Predictor,
    module: &ModulePath,
    unshortened: &Prediction,
) -> bool {
    let graph = predictor.graph;
    let targeted: HashSet<_> = graph
        .vertices()
        .filter(|(_, vertex)| module.contains(vertex.module()) && vertex.block().is_some())
        .map(|(id, _)| id)
        .collect();
    let reachable = graph.reachable_from(targeted.iter().copied());
    let mut left_out =
        predictor.changed_resources().filter(|(id, _)| !unshortened.planned.contains_key(id));
    left_out.all(|(id, change)| {
        graph.vertex_of(id).is_none_or(|vertex| match targeted.contains(&vertex) {
            // Targeting a block also plans its deletes in module instances that no longer exist,
            // so a left-out change with that reason would be pulled in.
            true => change.reason != Some(Reason::NoModule),
            // A block outside the module is planned only if the module depends on it. If
            // `unshortened` reaches that block too and still leaves the change out, another target
            // narrows the resource, and it stays narrowed.
            false => !reachable.contains(vertex) || unshortened.reachable.contains(vertex),
        })
    })
}
