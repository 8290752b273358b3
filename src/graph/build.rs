//! Builds a stack's graph from the best configuration that the input offers.

use super::declared::Builder;
use super::fit::Mismatch;
use super::{Basis, Graph, Resources, recorded};
use crate::plan::{Configuration, Engine, Name, Plan, Reason, StackId, Subject};
use crate::read::source;

impl Graph {
    pub fn of(plan: &Plan, id: StackId) -> Self {
        let stack = &plan[id];
        let resources: Vec<_> =
            plan.entries_of(id).filter(|(_, change)| change.subject == Subject::Resource).collect();
        let (basis, mismatch, configuration) =
            match (stack.applied_source(), stack.json_configuration()) {
                (Some(files), in_json) => {
                    let configuration = source::configuration(&files);
                    let mismatch = Mismatch::find(&configuration, in_json.as_ref(), &resources);
                    (Basis::Source, mismatch, configuration)
                }
                (None, Some(in_json)) => (Basis::Json, None, in_json),
                (None, None) => (Basis::Nothing, None, implied_by(&resources)),
            };
        let mut builder = Builder::new(Self::empty(basis, mismatch), &configuration);
        builder.add_configuration();
        builder.add_resources(&resources);
        let Builder { mut graph, blocks, .. } = builder;

        let lacks_edges = basis == Basis::Json;
        let has_deposed = resources.iter().any(|(_, change)| change.deposed.is_some());
        let orders_deposed = has_deposed && stack.engine == Engine::Terraform;
        if (lacks_edges || orders_deposed)
            && let Some(state) = stack.dependencies()
        {
            if lacks_edges {
                recorded::add_missing(&mut graph, &blocks, &resources, &state);
            }
            if orders_deposed {
                recorded::order_deposed(&mut graph, &resources, &state);
            }
        }
        Self { configuration, ..graph }
    }
}

/// A configuration with just the blocks that `resources` show to exist, for an input without one.
fn implied_by(resources: &Resources) -> Configuration {
    let mut configuration = Configuration::default();
    for (_, change) in resources {
        if !matches!(change.reason, Some(Reason::NoModule | Reason::NoResourceConfig)) {
            let module = configuration.modules.entry(change.address.module().path()).or_default();
            module.items.entry(Name::Block(change.address.resource().to_owned())).or_default();
        }
    }
    configuration
}
