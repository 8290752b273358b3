//! Adds the edges that only the state records, in the `dependencies` of its objects.

use std::collections::HashMap;

use super::config_edges::Blocks;
use super::{Graph, Resources, Vertex, VertexId};
use crate::plan::{Action, BlockAddress, Change, DeclarationName, Reason, StateDependencies};

/// Adds the edges that the `configuration` of plan JSON leaves out, such as those through locals.
/// For an object that changes, the state may also hold dependencies that it no longer has. So the
/// state is used only where it is current, or where an edge is known to be missing.
pub fn add_missing(
    graph: &mut Graph,
    blocks: &Blocks,
    resources: &Resources,
    state: &StateDependencies,
) {
    let mut instances: HashMap<VertexId, Vec<&Change>> = HashMap::new();
    for (id, change) in resources {
        if change.deposed.is_none() && change.action != Action::Delete {
            instances.entry(graph.resource_vertices[id]).or_default().push(change);
        }
    }
    let locals = graph.vertices().filter(|(_, vertex)| {
        matches!(vertex, Vertex::Declaration { name: DeclarationName::Local(_), .. })
    });
    let depend_on_locals = graph.dependents(locals.map(|(id, _)| id));
    for (vertex, changes) in instances {
        let has_unchanged_instance = changes.iter().any(|change| change.action == Action::NoOp);
        let is_triggered = changes.iter().any(|change| change.reason == Some(Reason::Triggered));
        // The state is current for an instance that does not change. Plan JSON is known to lack the
        // edges of `replace_triggered_by`, and those through locals.
        let trusts_state =
            has_unchanged_instance || is_triggered || depend_on_locals.contains(&vertex);
        if trusts_state && graph.vertex(vertex).block().is_some() {
            for &to in
                common_dependencies(&changes, state).iter().filter_map(|name| blocks.get(name))
            {
                graph.link(vertex, to, None);
            }
        }
    }
}

/// Terraform destroys a deposed object only after the deposed objects that depend on its block
/// (`internal/terraform/transform_destroy_edge.go`).
pub fn order_deposed(graph: &mut Graph, resources: &Resources, state: &StateDependencies) {
    let deposed: Vec<_> = resources.iter().filter(|(_, change)| change.deposed.is_some()).collect();
    for (dependent, change) in &deposed {
        let Some(dependencies) = recorded_dependencies(change, state) else { continue };
        for (id, other) in &deposed {
            if dependencies.contains(&other.address.block()) {
                // The edge is reversed, since the dependent has to be destroyed first.
                graph.link(graph.resource_vertices[id], graph.resource_vertices[dependent], None);
            }
        }
    }
}

/// The blocks that all of `changes` depend on, leaving out any change that the state lacks.
fn common_dependencies(changes: &[&Change], state: &StateDependencies) -> Vec<BlockAddress> {
    let mut lists = changes.iter().filter_map(|change| recorded_dependencies(change, state));
    let mut shared = lists.next().cloned().unwrap_or_default();
    for list in lists {
        shared.retain(|name| list.contains(name));
    }
    shared
}

fn recorded_dependencies<'a>(
    change: &Change,
    state: &'a StateDependencies,
) -> Option<&'a Vec<BlockAddress>> {
    state.get(&change.object_key())
}
