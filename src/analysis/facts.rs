//! A small summary of each change. It is kept in place of the diff, which is too large to keep for
//! every change.

use crate::diff::{Diff, Node};
use crate::insight::{EditKey, Flow, Likeness, Risk, Rules};
use crate::plan::Change;
use crate::query::Since;

/// No row of the tree has room for more attribute names than this.
const MOST_NAMES: usize = 8;

/// What the tree, queries and reports need to know about one change without diffing it again.
pub struct Facts {
    /// The names of the attributes that say most about the change. Empty if values only change
    /// between null and empty.
    pub headline: Box<str>,
    /// Whether those attributes force a replacement.
    pub is_forced: bool,
    /// Whether the diff is empty, although the plan lists an action.
    pub shows_no_difference: bool,
    /// Whether all values were read, and at most change between null and empty.
    pub has_no_real_difference: bool,
    pub risk: Risk,
    /// Equal for the changes that make the same edit.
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

/// Names the attributes that force a replacement. Failing those, it names the ones that get a known
/// value, and failing those, all that change.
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
