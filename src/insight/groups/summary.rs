//! Summarises the edit that the members of a group share, for the group's heading.

use std::ops::Range;

use super::text::{changed_ranges, side_text};
use crate::diff::{Diff, DiffLeaf};
use crate::plan::Side;

/// The most changed values that a summary describes.
const MAX_LEAVES: usize = 3;
/// The longest value, in bytes, that is shown whole. Of a longer one, only the words that change
/// are shown.
const MAX_WHOLE_VALUE_LEN: usize = 24;

/// Whether the members of a group have the same whole values, or only the same changed words.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemberValues {
    Agree,
    Vary,
}

/// The edit in a few words, such as `memory 512 → 1024` or `image …4… → …5…`.
pub fn summary(diff: &Diff, members: MemberValues) -> String {
    let mut parts = Vec::new();
    diff.root.for_each_leaf(&mut |leaf| {
        if parts.len() < MAX_LEAVES && is_worth_describing(&leaf) {
            parts.push(describe(&leaf, members));
        }
    });
    parts.dedup();
    parts.join(", ")
}

/// Whether a leaf says something about the edit. A value that only becomes unknown or empty does
/// not, unless it forces a replacement.
fn is_worth_describing(leaf: &DiffLeaf) -> bool {
    leaf.forces_replacement() || !(leaf.node.becomes_unknown() || leaf.node.is_blank())
}

/// Describes the edit of one leaf, using only words that every member of the group has.
fn describe(leaf: &DiffLeaf, members: MemberValues) -> String {
    let name = leaf.keys().last().unwrap_or_default();
    if leaf.node.is_expected_to_stay() {
        return format!("{name} is expected to stay the same");
    }
    let (old, new) = (side_text(leaf.node, Side::Before), side_text(leaf.node, Side::After));
    let Some(mut range) = changed_ranges(leaf.node, &old, &new).into_iter().next() else {
        return name.to_owned();
    };
    if members == MemberValues::Agree && old.len().max(new.len()) <= MAX_WHOLE_VALUE_LEN {
        (range.old, range.new) = (0..old.len(), 0..new.len());
    }
    match (fragment(&old, range.old), fragment(&new, range.new)) {
        (Some(old), Some(new)) if old != new => format!("{name} {old} → {new}"),
        (None, Some(new)) => format!("{name} + {new}"),
        (Some(old), None) => format!("{name} - {old}"),
        _ => name.to_owned(),
    }
}

/// `text[part]`, with an ellipsis on each side where `text` goes on. `None` if the part is blank.
fn fragment(text: &str, part: Range<usize>) -> Option<String> {
    let ellipsis = |rest: &str| if rest.trim().is_empty() { "" } else { "…" };
    let (before, after) = (ellipsis(&text[..part.start]), ellipsis(&text[part.end..]));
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
        super::summary(&Diff::new(change, &Secrets::default()), super::MemberValues::Vary)
    }

    #[test]
    fn a_part_of_a_string_is_shown_as_a_part() {
        assert_eq!(summary("shop/web:1.4.0", "shop/web:1.5.0"), "v …4… → …5…");
        assert_eq!(summary("shop/web:1.4", "shop/web:1.4-rc"), "v + …-rc");
    }

    #[test]
    fn it_claims_nothing_that_another_member_may_lack() {
        assert_eq!(summary("1.4.0", "1.5.0"), summary("1.4.7", "1.5.7"));
        assert_eq!(summary("api:v1", "api:v2"), "v …v1 → …v2");
    }

    #[test]
    fn a_whole_value_has_no_ellipsis() {
        assert_eq!(summary(512, 1024), "v 512 → 1024");
        assert_eq!(summary("blue", "green"), "v blue → green");
        assert_eq!(summary(Json::Null, "0.0.0.0/0"), "v + 0.0.0.0/0");
    }
}
