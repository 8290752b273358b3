//! The paths and the masked values of a change, in a form small enough to keep for every change of
//! a large plan.

use crate::diff::{Diff, DiffNode, Edit, REDACTED, Shape};

/// Separates the texts in an index. No pattern matches across it.
const SEPARATOR: char = '\0';

/// What `attr:`, `only:`, `value:` and `is:sensitive` search in one change.
pub struct SearchIndex {
    /// The dotted paths that change, without indexes.
    paths: Box<str>,
    /// The visible values of both sides.
    values: Box<str>,
    /// Whether the diff has a sensitive value.
    pub(super) is_sensitive: bool,
    /// False if the change may hold more than was read.
    pub(super) is_complete: bool,
}

impl SearchIndex {
    pub fn new(diff: &Diff) -> Self {
        let mut paths = String::new();
        diff.root.for_each_leaf(&mut |leaf| {
            for (n, key) in leaf.keys().enumerate() {
                if n > 0 {
                    paths.push('.');
                }
                paths.push_str(key);
            }
            paths.push(SEPARATOR);
        });
        let mut values = String::new();
        collect_values(&diff.root, /* in_document */ false, &mut values);
        let is_sensitive = diff.root.is_sensitive();
        // The placeholder of a masked secret is not a value, so `value:` must not find it.
        if is_sensitive {
            values = values.replace(REDACTED, SEPARATOR.encode_utf8(&mut [0]));
        }
        Self {
            paths: paths.into(),
            values: values.into(),
            is_sensitive,
            is_complete: diff.problem.is_none(),
        }
    }

    pub(super) fn changed_paths(&self) -> impl Iterator<Item = &str> {
        self.paths.split_terminator(SEPARATOR)
    }

    pub(super) fn values(&self) -> &str {
        &self.values
    }
}

/// Appends the visible values of `node` to `values`. Within a JSON or YAML string (`in_document`),
/// keys count as values too.
fn collect_values(node: &DiffNode, in_document: bool, values: &mut String) {
    let mut add = |text: Option<&str>| {
        if let Some(text) = text {
            values.push_str(text);
            values.push(SEPARATOR);
        }
    };
    add(node.label.key().filter(|_| in_document));
    match &node.shape {
        Shape::Scalar { before, after } => {
            add(before.text());
            add(after.text().filter(|_| node.edit != Edit::Same));
        }
        Shape::Lines(lines) => {
            for line in lines {
                add(Some(&line.text));
            }
        }
        _ => {}
    }
    for child in node.children() {
        collect_values(child, in_document || !node.encodings.is_empty(), values);
    }
}
