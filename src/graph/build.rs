//! Builds a stack's graph from the best account of its configuration that there is.

use super::declared::Builder;
use super::fit::misfit;
use super::{Basis, Graph, Resources, recorded};
use crate::plan::{
    Background, Configuration, Engine, Name, Plan, Reason, StackId, Subject, without_keys,
};
use crate::read::source;

impl Graph {
    pub fn of(plan: &Plan, id: StackId) -> Self {
        let stack = &plan[id];
        let resources: Vec<_> =
            plan.entries_of(id).filter(|(_, change)| change.subject == Subject::Resource).collect();
        let background = stack.background.as_deref();
        let files = stack.applied_source();
        let listed = background.and_then(Background::configuration);
        let mut doubts = Vec::new();
        let (basis, configuration) = match (files, listed) {
            (Some(files), listed) => {
                let configuration = source::configuration(&files);
                if let Some(reason) = misfit(&configuration, listed.as_ref(), &resources) {
                    doubts.push(format!("The source does not fit the plan: {reason}."));
                }
                (Basis::Source, configuration)
            }
            (None, Some(listed)) => (Basis::Json, listed),
            (None, None) => (Basis::Nothing, implied_by(&resources)),
        };
        let mut builder = Builder::new(Self::empty(basis, doubts), &configuration);
        builder.add_configuration();
        builder.add_resources(&resources);
        let Builder { mut graph, blocks, .. } = builder;

        let lacks_edges = basis == Basis::Json;
        let has_deposed = resources.iter().any(|(_, change)| change.deposed.is_some());
        let orders_deposed = has_deposed && stack.engine == Engine::Terraform;
        if (lacks_edges || orders_deposed)
            && let Some(state) = background.and_then(Background::dependencies)
        {
            if lacks_edges {
                recorded::add_missing(&mut graph, &blocks, &resources, &state);
            }
            if orders_deposed {
                recorded::order_deposed(&mut graph, &resources, &state);
            }
        }
        graph
    }
}

/// Without a configuration, the blocks that the changes show to be in it.
fn implied_by(resources: &Resources) -> Configuration {
    let mut configuration = Configuration::default();
    for (_, change) in resources {
        if !matches!(change.reason, Some(Reason::NoModule | Reason::NoResourceConfig)) {
            let module =
                configuration.modules.entry(without_keys(change.address.module())).or_default();
            module.items.entry(Name::Block(change.address.resource().to_owned())).or_default();
        }
    }
    configuration
}
