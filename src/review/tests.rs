//! What holds for the marks of any change.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value as Json, json};

use super::history::History;
use super::{Mark, Verdict};
use crate::testing::{self, plan_json, resource};

/// Values of which many differ only in type, emptiness, white space or spelling.
fn leaf() -> impl Strategy<Value = Json> {
    let typed = json!([null, true, false, 0, 1, 1.5, [], {}]);
    let quoted = json!(["null", "true", "false", "0", "1", "1.5", "[]", "{}", ""]);
    let spaced = json!(["a", "A", " a", "a\n", "a\nb", "a\r\nb", "a\nb\n"]);
    let documents = json!([r#"{"a":1}"#, r#"{"a": 1}"#, r#"{"a":"1"}"#, r#"{"a":1,"b":null}"#]);
    let lists = [typed, quoted, spaced, documents];
    select(Vec::from_iter(lists.iter().flat_map(|list| list.as_array().unwrap().clone())))
}

fn value() -> impl Strategy<Value = Json> {
    leaf().prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 1..4).prop_map(Json::from),
            prop::collection::btree_map("[a-c]", inner, 1..4).prop_map(Json::from_iter),
        ]
    })
}

/// The JSON pointer of each leaf.
fn leaves(value: &Json, pointer: &str) -> Vec<String> {
    let children: Vec<_> = match value {
        Json::Array(list) => list.iter().enumerate().map(|(at, v)| (at.to_string(), v)).collect(),
        Json::Object(map) => map.iter().map(|(key, value)| (key.clone(), value)).collect(),
        _ => Vec::new(),
    };
    if children.is_empty() {
        return vec![pointer.to_owned()];
    }
    children.iter().flat_map(|(key, child)| leaves(child, &format!("{pointer}/{key}"))).collect()
}

#[derive(Clone, Debug)]
enum Mutation {
    Replace(Json),
    WrapInList,
    Remove,
    RenameKey,
}

impl Mutation {
    fn any() -> impl Strategy<Value = Self> {
        let of_shape = select(vec![Self::WrapInList, Self::Remove, Self::RenameKey]);
        prop_oneof![3 => value().prop_map(Self::Replace), 1 => of_shape]
    }

    fn apply(self, root: &mut Json, pointer: &str) {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let old = root.pointer(pointer).unwrap().clone();
        match (self, root.pointer_mut(parent).unwrap()) {
            (Self::Replace(new), _) => *root.pointer_mut(pointer).unwrap() = new,
            (Self::Remove, Json::Array(list)) => _ = list.remove(key.parse().unwrap()),
            (Self::Remove, Json::Object(map)) => _ = map.remove(key),
            (Self::RenameKey, Json::Object(map)) => {
                map.remove(key);
                map.insert("renamed".to_owned(), old);
            }
            _ => *root.pointer_mut(pointer).unwrap() = json!([old]),
        }
    }
}

/// A plan that takes `input` from `before` to `after`, beside a secret.
fn plan(actions: &[&str], before: &Json, after: &Json) -> String {
    let side = |input| json!({"id": "1", "input": input, "password": "CANARY-password"});
    let before = if actions == ["create"] { Json::Null } else { side(before) };
    let change = json!({"actions": actions, "before": before, "after": side(after),
        "before_sensitive": {"password": true}, "after_sensitive": {"password": true}});
    plan_json(&[resource("a.b", change)])
}

/// As it comes back from a review file.
fn approval(plan: &str) -> Mark {
    let loaded = testing::loaded(plan);
    let id = loaded.all_ids().next().unwrap();
    let mark = loaded.analysis.mark_context().mark(id, Verdict::Approved, History::default());
    serde_json::from_str(&serde_json::to_string(&mark).unwrap()).unwrap()
}

fn holds(mark: &Mark, plan: &str) -> bool {
    let loaded = testing::loaded(plan);
    let id = loaded.all_ids().next().unwrap();
    loaded.analysis.mark_context().why_stale(mark, id, None).is_none()
}

proptest! {
    #![proptest_config(testing::seeded(400))]

    #[test]
    fn an_approval_does_not_outlast_a_change_to_one_leaf(
        actions in select(vec![vec!["create"], vec!["update"], vec!["delete", "create"]]),
        before in value(),
        (edited, edit) in (any::<Index>(), value()),
        (mutated, mutation) in (any::<Index>(), Mutation::any()),
    ) {
        let before = json!({"v": before});
        let edited = edited.get(&leaves(&before, "")).clone();
        let mut after = before.clone();
        Mutation::Replace(edit.clone()).apply(&mut after, &edited);
        // An update sets what it edits. A new object is given all of its values.
        let set = if actions == ["update"] { leaves(&edit, &edited) } else { leaves(&after, "") };
        let mut other = after.clone();
        mutation.apply(&mut other, &set[mutated.index(set.len())]);
        prop_assume!(after != before && other != after);

        let mark = approval(&plan(&actions, &before, &after));
        prop_assert!(holds(&mark, &plan(&actions, &before, &after)));
        prop_assert!(!holds(&mark, &plan(&actions, &before, &other)), "{after} and {other}");
    }
}
