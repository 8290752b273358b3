//! Finds the edits that `mute` in the config file folds away.

use std::collections::HashSet;
use std::ptr;

use crate::diff::DiffNode;
use crate::query::Pattern;

/// The muted nodes of one diff.
#[derive(Default)]
pub struct Muted(HashSet<*const DiffNode>);

impl Muted {
    pub fn new(root: &DiffNode, patterns: &[Pattern]) -> Self {
        let mut muted = Self::default();
        if !patterns.is_empty() {
            muted.visit(root, &mut Vec::new(), patterns);
        }
        muted
    }

    pub fn contains(&self, node: &DiffNode) -> bool {
        self.0.contains(&ptr::from_ref(node))
    }

    /// Mutes `node` if a pattern matches its path or all edits below it are muted, and returns
    /// whether it did. What forces a replacement is never muted.
    fn visit<'a>(
        &mut self,
        node: &'a DiffNode,
        keys: &mut Vec<&'a str>,
        patterns: &[Pattern],
    ) -> bool {
        let depth = keys.len();
        keys.extend(node.label.key());
        let path = keys.join(".");
        let is_muted = !node.forces_replacement && {
            let edited = node.children().iter().filter(|child| child.is_relevant());
            match &Vec::from_iter(edited.map(|child| self.visit(child, keys, patterns)))[..] {
                [] => patterns.iter().any(|pattern| pattern.matches(&path)),
                below => !below.contains(&false),
            }
        };
        keys.truncate(depth);
        self.0.extend(is_muted.then_some(ptr::from_ref(node)));
        is_muted
    }
}
