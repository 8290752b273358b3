//! Follows a replacement back to the change that gives its forcing attribute a new value.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::diff::{Diff, Shape};
use crate::graph::{Graph, Node, NodeId};
use crate::hash::hash;
use crate::plan::{Action, Change, ChangeId, Plan, StackId, without_keys};

/// Where dependencies are unknown, only these are taken for the origin of a value.
const IDENTIFIERS: &[&str] = &["id", "arn", "self_link", "output"];

const MOST_CAUSES: usize = 20;

/// A value's way from old to new, by which it is recognised in another change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Passage {
    before: Option<u64>,
    /// `None` if it is unknown.
    after: Option<u64>,
}

/// The values that one change gives to others, and those that force its replacement.
#[derive(Default)]
pub struct Flow {
    offers: Box<[Offer]>,
    needs: Box<[Need]>,
}

struct Offer {
    passage: Passage,
    identifies: bool,
}

struct Need {
    argument: Box<str>,
    passage: Passage,
}

impl Flow {
    pub fn of(change: &Change, diff: &Diff) -> Self {
        let (mut offers, mut needs) = (Vec::new(), Vec::new());
        if matches!(change.action, Action::Delete | Action::Forget) || !change.is_planned() {
            return Self::default();
        }
        diff.root.for_each_leaf(&mut |leaf| {
            let Some(argument) = leaf.keys().next() else { return };
            let passage = match &leaf.node.shape {
                Shape::Scalar { before, after } if after.is_unknown() || after.text().is_some() => {
                    Passage {
                        before: before.text().filter(|text| !text.is_empty()).map(hash),
                        after: after.text().map(hash),
                    }
                }
                _ if leaf.node.becomes_unknown() => Passage { before: None, after: None },
                _ => return,
            };
            if leaf.forces_replacement() {
                needs.push(Need { argument: argument.into(), passage });
            }
            if passage.before.or(passage.after).is_some() {
                offers.push(Offer { passage, identifies: IDENTIFIERS.contains(&argument) });
            }
        });
        Self { offers: offers.into(), needs: needs.into() }
    }
}

#[derive(Default)]
pub struct Causes {
    causes: HashMap<ChangeId, Vec<ChangeId>>,
    effects: HashMap<ChangeId, Vec<ChangeId>>,
}

/// The changes of one stack, by what they can explain.
#[derive(Default)]
struct Origins<'a> {
    by_identifier: HashMap<Passage, Vec<ChangeId>>,
    by_value: HashMap<(NodeId, Passage), Vec<ChangeId>>,
    /// The objects of each block that will be new, by module instance.
    new_objects: HashMap<NodeId, HashMap<&'a str, Vec<ChangeId>>>,
}

impl Causes {
    pub fn add_stack<'a>(
        &mut self,
        plan: &'a Plan,
        stack: StackId,
        graph: impl FnOnce() -> &'a Graph,
        flow: impl Fn(ChangeId) -> &'a Flow,
    ) {
        let changes = || plan.entries_of(stack).filter(|(_, change)| change.is_planned());
        let needs: HashSet<_> = changes()
            .flat_map(|(id, _)| &flow(id).needs)
            .flat_map(|need| [need.passage, Passage { before: None, ..need.passage }])
            .collect();
        if needs.is_empty() {
            return;
        }
        let (graph, mut origins) = (graph(), Origins::default());
        for (id, change) in changes() {
            let Some(owner) = graph.owner(id) else { continue };
            for offer in flow(id).offers.iter().filter(|offer| needs.contains(&offer.passage)) {
                origins.by_value.entry((owner, offer.passage)).or_default().push(id);
                origins
                    .by_identifier
                    .entry(offer.passage)
                    .or_default()
                    .extend(offer.identifies.then_some(id));
            }
            if matches!(change.action, Action::Create | Action::Replace(_) | Action::Read) {
                origins
                    .new_objects
                    .entry(owner)
                    .or_default()
                    .entry(change.address.module())
                    .or_default()
                    .push(id);
            }
        }
        for (id, _) in changes() {
            let found: BTreeSet<_> = flow(id)
                .needs
                .iter()
                .flat_map(|need| origins.of(need, id, plan, graph))
                .filter(|cause| *cause != id)
                .collect();
            for cause in found.into_iter().take(MOST_CAUSES) {
                self.causes.entry(id).or_default().push(cause);
                self.effects.entry(cause).or_default().push(id);
            }
        }
    }

    pub fn of(&self, id: ChangeId) -> &[ChangeId] {
        self.causes.get(&id).map_or(&[], Vec::as_slice)
    }

    /// How many replacements follow from a change, directly or not.
    pub fn consequences(&self, id: ChangeId) -> usize {
        let (mut waiting, mut found) = (vec![id], HashSet::new());
        while let Some(cause) = waiting.pop() {
            waiting.extend(
                self.effects
                    .get(&cause)
                    .into_iter()
                    .flatten()
                    .filter(|effect| found.insert(**effect)),
            );
        }
        found.len()
    }
}

impl Origins<'_> {
    fn of(&self, need: &Need, id: ChangeId, plan: &Plan, graph: &Graph) -> Vec<ChangeId> {
        let blocks = graph
            .owner(id)
            .map(|owner| blocks_behind(graph, owner, &need.argument))
            .unwrap_or_default();
        let own = &plan[id].address;
        let is_beside = |other: &str| {
            other == own.module() || without_keys(other) != without_keys(own.module())
        };
        let with_value = |passage| -> Vec<_> {
            let offering = blocks
                .iter()
                .filter_map(|block| self.by_value.get(&(*block, passage)))
                .flatten()
                .copied();
            offering.filter(|other| is_beside(plan[*other].address.module())).collect()
        };
        let with_identifier = || {
            self.by_identifier
                .get(&need.passage)
                .filter(|_| need.passage.before.is_some())
                .cloned()
                .unwrap_or_default()
        };
        let made_anew = || -> Vec<_> {
            let in_block =
                |instances: &HashMap<&str, Vec<ChangeId>>| match instances.get(own.module()) {
                    Some(beside) => beside.clone(),
                    None => instances
                        .iter()
                        .filter(|(module, _)| is_beside(module))
                        .flat_map(|(_, ids)| ids.clone())
                        .collect(),
                };
            let all: Vec<_> = blocks
                .iter()
                .filter_map(|block| self.new_objects.get(block))
                .flat_map(in_block)
                .collect();
            let same_key: Vec<_> = all
                .iter()
                .copied()
                .filter(|other| !own.key().is_empty() && plan[*other].address.key() == own.key())
                .collect();
            if same_key.is_empty() { all } else { same_key }
        };
        let ways: [&dyn Fn() -> Vec<ChangeId>; 3] =
            [&|| with_value(need.passage), &with_identifier, &|| match need.passage.after {
                None => made_anew(),
                after => with_value(Passage { before: None, after }),
            }];
        ways.iter().map(|way| way()).find(|found| !found.is_empty()).unwrap_or_default()
    }
}

/// The blocks that an argument takes its value from, through locals, inputs and outputs.
fn blocks_behind(graph: &Graph, owner: NodeId, argument: &str) -> Vec<NodeId> {
    let own = graph.edges(owner).iter().filter(|edge| edge.argument.as_deref() == Some(argument));
    let mut waiting: Vec<_> = own.map(|edge| edge.to).collect();
    let (mut seen, mut blocks) = (HashSet::new(), Vec::new());
    while let Some(node) = waiting.pop() {
        match graph.node(node) {
            _ if !seen.insert(node) => {}
            Node::Enter(_) => {}
            block if block.block().is_some() => blocks.push(node),
            _ => waiting.extend(
                graph
                    .edges(node)
                    .iter()
                    .filter(|edge| edge.argument.as_deref() != Some("depends_on"))
                    .map(|edge| edge.to),
            ),
        }
    }
    blocks
}
