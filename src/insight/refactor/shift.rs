//! Finds the lists that shifted under `count`: an element was taken out or put in, so each later
//! instance takes the values of its neighbour.

use foldhash::HashMap;

use crate::diff::Diff;
use crate::hash::hash;
use crate::plan::{Action, Change, ChangeId, Plan, Section, Side, Value};

/// For each change of a shifted list, the instance whose values it takes. The one that is deleted,
/// or that gets the new element, takes none.
#[derive(Default)]
pub struct Shifts(HashMap<ChangeId, Option<ChangeId>>);

impl Shifts {
    pub fn new(plan: &Plan, diff: impl Fn(ChangeId) -> Diff) -> Self {
        let is_counted = |change: &Change| {
            change.section == Section::Resource
                && change.deposed.is_none()
                && change.address.steps().any(|step| is_index(step.key))
        };
        // The instances that differ only in their last index.
        let mut lists: HashMap<_, Vec<_>> = HashMap::default();
        for (id, change) in plan.changes().filter(|(_, change)| is_counted(change)) {
            let step = change.address.steps().filter(|step| is_index(step.key)).last();
            let around =
                step.map(|step| (step.block, &change.address.as_str()[step.instance.len()..]));
            lists.entry((plan.stack_of(id), around)).or_default().push(id);
        }
        let is_edited =
            |id: &ChangeId| matches!(plan[*id].action, Action::Update | Action::Replace(_));
        let resizes = |id: &ChangeId| matches!(plan[*id].action, Action::Create | Action::Delete);
        let resized =
            lists.into_values().filter(|ids| ids.iter().any(resizes) && ids.iter().any(is_edited));
        let shifted = resized
            .map(|ids| takers(&ids, &diff))
            .filter(|taken| taken.iter().any(|(id, from)| resizes(id) || resizes(from)));
        let mut shifts = HashMap::default();
        for (id, from) in shifted.flatten() {
            shifts.insert(id, Some(from));
            shifts.entry(from).or_default();
        }
        Self(shifts)
    }

    pub fn contains(&self, id: ChangeId) -> bool {
        self.0.contains_key(&id)
    }

    pub fn takes_from(&self, id: ChangeId) -> Option<ChangeId> {
        *self.0.get(&id)?
    }
}

fn is_index(key: &str) -> bool {
    !key.is_empty() && !key.starts_with("[\"")
}

/// Each of `ids` whose new values are mostly the old ones of one other, with that other.
fn takers(ids: &[ChangeId], diff: &impl Fn(ChangeId) -> Diff) -> Vec<(ChangeId, ChangeId)> {
    let values: Vec<_> = ids.iter().map(|id| changed_values(&diff(*id))).collect();
    // Only a value that a single instance had says where it comes from.
    let mut owners: HashMap<u64, Option<ChangeId>> = HashMap::default();
    for (id, [old, _]) in ids.iter().zip(&values) {
        for value in old {
            let owner = owners.entry(*value).or_insert(Some(*id));
            *owner = owner.filter(|owner| owner == id);
        }
    }
    let taken = |(id, [_, new]): (&ChangeId, &[Vec<u64>; 2])| {
        let mut sources = new.iter().filter_map(|value| *owners.get(value)?);
        let first = sources.next().filter(|first| first != id)?;
        sources.all(|other| other == first).then_some((*id, first))
    };
    ids.iter().zip(&values).filter_map(taken).collect()
}

/// The hashes of the old and of the new texts that change, each with its path.
fn changed_values(diff: &Diff) -> [Vec<u64>; 2] {
    let mut values = [Vec::new(), Vec::new()];
    diff.root.for_each_leaf(&mut |leaf| {
        for (side, values) in [Side::Before, Side::After].into_iter().zip(&mut values) {
            if let Value::String(text) | Value::Number(text) = leaf.node.value(side) {
                values.push(hash((Vec::from_iter(leaf.keys()), text)));
            }
        }
    });
    values
}
