//! Builds a stack's graph from the best configuration that the input offers.

use super::config_edges::GraphBuilder;
use super::mismatch::Mismatch;
use super::{Graph, GraphOrigin, Resources, state_edges};
use crate::plan::{Configuration, DeclarationName, Engine, Plan, Reason, Section, StackId};
use crate::read::source;

impl Graph {
    pub fn new(plan: &Plan, id: StackId) -> Self {
        let stack = &plan[id];
        let resources: Vec<_> =
            plan.entries_of(id).filter(|(_, change)| change.section == Section::Resource).collect();
        let (source, mismatch, configuration) =
            match (stack.applied_source(), stack.json_configuration()) {
                (Some(files), json_configuration) => {
                    let configuration = source::configuration(&files);
                    let mismatch =
                        Mismatch::find(&configuration, json_configuration.as_ref(), &resources);
                    (GraphOrigin::SourceFiles, mismatch, configuration)
                }
                (None, Some(json_configuration)) => (GraphOrigin::Json, None, json_configuration),
                (None, None) => (GraphOrigin::Nothing, None, implied_configuration(&resources)),
            };
        let mut builder = GraphBuilder::new(Self::empty(source, mismatch), &configuration);
        builder.add_configuration();
        builder.add_resources(&resources);
        let GraphBuilder { mut graph, blocks, .. } = builder;

        // The state adds two kinds of edge: those that plan JSON lacks, and for Terraform those
        // between deposed objects.
        let needs_state_edges = source == GraphOrigin::Json;
        let has_deposed = resources.iter().any(|(_, change)| change.deposed.is_some());
        let needs_deposed_edges = has_deposed && stack.engine == Engine::Terraform;
        if (needs_state_edges || needs_deposed_edges)
            && let Some(state) = stack.dependencies()
        {
            if needs_state_edges {
                state_edges::add_missing(&mut graph, &blocks, &resources, &state);
            }
            if needs_deposed_edges {
                state_edges::order_deposed(&mut graph, &resources, &state);
            }
        }
        Self { configuration, ..graph }
    }
}

/// A configuration with just the blocks that `resources` show to exist, for an input without one.
fn implied_configuration(resources: &Resources) -> Configuration {
    let mut configuration = Configuration::default();
    for (_, change) in resources {
        if !matches!(change.reason, Some(Reason::NoModule | Reason::NoResourceConfig)) {
            let module = configuration.modules.entry(change.address.module().path()).or_default();
            module
                .declarations
                .entry(DeclarationName::Resource(change.address.resource().to_owned()))
                .or_default();
        }
    }
    configuration
}
