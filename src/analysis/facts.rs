//! The small facts that are kept of each change, so that its diff need not be.

use crate::diff::{Diff, Node};
use crate::insight::{EditKey, Flow, Likeness, Risk, Rules};
use crate::plan::Change;
use crate::query::Since;

/// No row has room for more.
const MOST_NAMES: usize = 8;

pub struct Facts {
    /// The attributes that say most about the change. Empty if only null and empty trade places.
    pub headline: Box<str>,
    /// Whether those attributes force a replacement.
    pub is_forced: bool,
    pub shows_no_difference: bool,
    /// Whether its values are all known, and at most null and empty trade places.
    pub has_no_real_difference: bool,
    pub risk: Risk,
    pub edit: Option<EditKey>,
    pub flow: Flow,
    pub likeness: Likeness,
    pub since: Option<Since>,
}

impl Facts {
    pub fn of(change: &Change, diff: &Diff, rules: &Rules, since: Option<Since>) -> Self {
        let risk = Risk::of(change, diff, rules);
        Self {
            headline: headline(&diff.root),
            is_forced: forces_replacement(&diff.root),
            shows_no_difference: !diff.root.matters() && diff.caveat.is_none(),
            has_no_real_difference: !diff.root.changes_substantially() && diff.caveat.is_none(),
            edit: EditKey::of(change, diff, risk.level),
            flow: Flow::of(change, diff),
            likeness: Likeness::of(change, diff),
            since,
            risk,
        }
    }
}

/// What forces a replacement; failing that, what changes to a known value; failing that, the rest.
fn headline(root: &Node) -> Box<str> {
    let names = |is_telling: fn(&Node) -> bool| {
        let telling = root.children().iter().filter(|node| is_telling(node));
        let names: Vec<_> = telling.filter_map(|node| node.label.key()).take(MOST_NAMES).collect();
        (!names.is_empty()).then(|| names.join(", ").into())
    };
    names(forces_replacement)
        .or_else(|| names(|node| node.changes_substantially() && !node.becomes_unknown()))
        .or_else(|| names(Node::changes_substantially))
        .unwrap_or_default()
}

fn forces_replacement(node: &Node) -> bool {
    node.any(&|node| node.forces_replacement)
}
