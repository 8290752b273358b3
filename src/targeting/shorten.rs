//! Shortens a list of targets: a resource or a module takes the place of its instances wherever
//! that plans nothing more.

use std::collections::{HashMap, HashSet};

use super::predict::{Prediction, Predictor};
use super::target::Target;
use crate::graph::GraphSource;
use crate::plan::{Address, ModulePath, Reason};

/// The shortest targets that cover `addresses`, which must be sorted. `baseline` is what one target
/// for each address would plan.
pub fn shortened(
    predictor: Predictor,
    addresses: &[&Address],
    baseline: &Prediction,
) -> Vec<Target> {
    let left_out = || predictor.changes().filter(|(id, _)| !baseline.planned.contains_key(id));
    let blocked: HashSet<_> =
        left_out().flat_map(|(_, change)| change.address.prefixes()).collect();
    let mut harmless: HashMap<ModulePath, bool> = HashMap::new();
    let mut will_do = |prefix: &str, address: &Address| {
        let is_module = prefix.len() <= address.module().as_str().len();
        // A target on a module names its unchanged blocks too, and only the source tells all that
        // those depend on.
        let is_known =
            predictor.graph.source == GraphSource::Source && predictor.graph.mismatch.is_none();
        let brings_nothing = |module: &ModulePath| pulls_in_nothing(predictor, module, baseline);
        !blocked.contains(prefix)
            && (!is_module
                || is_known
                    && *harmless.entry(ModulePath::new(prefix)).or_insert_with_key(brings_nothing))
    };
    let mut targets = Vec::new();
    let mut rest = addresses;
    while let Some(first) = rest.first() {
        let is_under =
            |prefix: &str, other: &Address| other.prefixes().any(|enclosing| enclosing == prefix);
        let shared = |prefix: &&str| rest.get(1).is_some_and(|next| is_under(prefix, next));
        let prefix = first
            .prefixes()
            .filter(shared)
            .find(|prefix| will_do(prefix, first))
            .unwrap_or(first.as_str());
        targets.push(Target::from_prefix(prefix));
        rest = &rest[rest.iter().take_while(|other| is_under(prefix, other)).count()..];
    }
    targets
}

/// Whether targeting every block of `module` plans nothing that `baseline` does not.
fn pulls_in_nothing(predictor: Predictor, module: &ModulePath, baseline: &Prediction) -> bool {
    let graph = predictor.graph;
    let named: HashSet<_> = graph
        .vertices()
        .filter(|(_, node)| module.contains(node.module()) && node.block().is_some())
        .map(|(id, _)| id)
        .collect();
    let kept = graph.walk(named.iter().copied());
    let mut left_out = predictor.changes().filter(|(id, _)| !baseline.planned.contains_key(id));
    left_out.all(|(id, change)| {
        graph.vertex_of(id).is_none_or(|owner| match named.contains(&owner) {
            true => change.reason != Some(Reason::NoModule),
            // A vertex that the baseline reaches, yet leaves out, is named by another target and
            // stays narrowed.
            false => !kept.has(owner) || baseline.kept.has(owner),
        })
    })
}
