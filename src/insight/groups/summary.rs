//! Summarises the edit that the members of a group share, for the group's heading.

use std::ops::Range;

use super::text::{changed_ranges, is_tag_map, side_text, token_around};
use crate::diff::{Diff, DiffLeaf};
use crate::plan::Side;

/// The most changed values that a summary describes.
const MAX_LEAVES: usize = 3;
/// The longest value, in bytes, that is shown whole. Of a longer one, only the tokens that change
/// are shown.
const MAX_WHOLE_VALUE_LEN: usize = 24;

/// How much of their edit the members of a group have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemberValues {
    /// Their whole values are the same.
    Agree,
    /// The same tokens change, as in `web:1.4 → web:1.5` and `api:1.4 → api:1.5`.
    ShareTokens,
    /// Only the same words change, as in `1.4.0 → 1.5.0` and `1.4.7 → 1.5.7`.
    ShareWords,
}

/// The edit in a few words, such as `memory 512 → 1024` or `image v1.4.0 → v1.5.0`.
pub fn summary(diff: &Diff, members: MemberValues) -> String {
    let mut parts = Vec::new();
    diff.root.for_each_leaf(&mut |leaf| {
        if parts.len() < MAX_LEAVES && is_worth_describing(&leaf) {
            parts.push(describe(&leaf, members));
        }
    });
    parts.dedup();
    let is_example = members == MemberValues::ShareWords && !parts.is_empty();
    parts.join(", ") + if is_example { " and the like" } else { "" }
}

/// Whether a leaf says something about the edit. A mirror, or a value that only becomes unknown or
/// empty, does not, unless it forces a replacement.
fn is_worth_describing(leaf: &DiffLeaf) -> bool {
    let node = leaf.node;
    leaf.forces_replacement()
        || !(node.becomes_unknown() || node.is_blank() || node.mirrors.is_some())
}

/// Describes the edit of one leaf.
fn describe(leaf: &DiffLeaf, members: MemberValues) -> String {
    let name = match leaf.path {
        [map, ..] if is_tag_map(map) => Vec::from_iter(leaf.keys()).join("."),
        _ => leaf.keys().last().unwrap_or_default().to_owned(),
    };
    if leaf.node.is_expected_to_stay() {
        return format!("{name} is expected to stay the same");
    }
    let (old, new) = (side_text(leaf.node, Side::Before), side_text(leaf.node, Side::After));
    let Some(mut range) = changed_ranges(leaf.node, &old, &new).into_iter().next() else {
        return name;
    };
    if members == MemberValues::Agree && old.len().max(new.len()) <= MAX_WHOLE_VALUE_LEN {
        (range.old, range.new) = (0..old.len(), 0..new.len());
    } else {
        (range.old, range.new) = (token_around(&old, &range.old), token_around(&new, &range.new));
    }
    match (fragment(&old, range.old), fragment(&new, range.new)) {
        (Some(old), Some(new)) if old != new => format!("{name} {old} → {new}"),
        (None, Some(new)) => format!("{name} + {new}"),
        (Some(old), None) => format!("{name} - {old}"),
        _ => name,
    }
}

/// `text[part]`, with an ellipsis on each side where it cuts a token. `None` if the part is blank.
fn fragment(text: &str, part: Range<usize>) -> Option<String> {
    let ellipsis = |next: Option<char>| match next {
        Some(c) if c.is_alphanumeric() || ".-_".contains(c) => "…",
        _ => "",
    };
    let before = ellipsis(text[..part.start].chars().next_back());
    let after = ellipsis(text[part.end..].chars().next());
    match text[part].trim() {
        "" => None,
        words => Some(format!("{before}{words}{after}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use crate::diff::{Diff, Secrets};
    use crate::testing::{self, plan_json, resource};

    fn summary(before: impl Into<Json>, after: impl Into<Json>) -> String {
        let change = json!({"before": {"v": before.into()}, "after": {"v": after.into()}});
        let plan = testing::plan(&plan_json(&[resource("a.b", change)]));
        let (_, change) = plan.changes().next().unwrap();
        super::summary(&Diff::new(change, &Secrets::default()), super::MemberValues::ShareTokens)
    }

    #[test]
    fn a_part_of_a_string_is_shown_in_whole_tokens() {
        assert_eq!(summary("shop/web:v1.4.0", "shop/web:v1.5.0"), "v v1.4.0 → v1.5.0");
        assert_eq!(summary("shop/web:1.4", "shop/web:1.4-rc"), "v 1.4 → 1.4-rc");
    }

    #[test]
    fn a_long_token_is_cut() {
        let host = |n| format!("{}.{n}.example.com", "a".repeat(40));
        assert_eq!(summary(host(1), host(2)), "v …1… → …2…");
    }

    #[test]
    fn a_whole_value_has_no_ellipsis() {
        assert_eq!(summary(512, 1024), "v 512 → 1024");
        assert_eq!(summary("blue", "green"), "v blue → green");
        assert_eq!(summary(Json::Null, "0.0.0.0/0"), "v + 0.0.0.0/0");
    }
}
