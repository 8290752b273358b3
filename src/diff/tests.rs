use serde_json::{Value as Json, json};

use crate::render::{self, View};
use crate::testing::{self, plan_json, resource};

/// The first change of a plan, as it is shown.
fn shown_in(input: &str) -> Vec<String> {
    let analysis = testing::analysis(input);
    let diff = analysis.findings.diff(analysis.all_ids().next().unwrap());
    let rows = render::diff(&diff, &View { width: 100, ..View::default() });
    rows.iter().map(|row| row.line.to_string()).collect()
}

fn shown(change: Json) -> Vec<String> {
    shown_in(&plan_json(&[resource("a.b", change)]))
}

fn edit(before: impl Into<Json>, after: impl Into<Json>) -> Vec<String> {
    shown(json!({"before": {"v": before.into()}, "after": {"v": after.into()}}))
}

#[test]
fn what_forces_comes_first_and_what_is_unknown_last() {
    let rows = shown(
        json!({"before": {"a": 1, "b": 1, "c": 1, "d": 1}, "after": {"b": 2, "c": 2, "d": 1},
        "after_unknown": {"a": true}, "replace_paths": [["c"]]}),
    );
    let wanted = [
        "~ c  1 → 2  forces replacement",
        "~ b  1 → 2",
        "~ a  1 → (known after apply)",
        "⋯ 1 unchanged",
    ];
    assert_eq!(rows, wanted);
}

#[test]
fn an_insertion_is_one_insertion() {
    let rows = edit(json!([1, 2, 3, 4, 5]), json!([0, 1, 2, 3, 4, 5]));
    assert_eq!(rows, ["~ v", "  + 0", "  ⋯ 5 unchanged"]);
}

#[test]
fn an_edited_element_says_which_it_is() {
    let rule = |name, port| json!({"name": name, "port": port});
    let rows =
        edit(json!([rule("ssh", 22), rule("web", 80)]), json!([rule("ssh", 22), rule("web", 443)]));
    assert_eq!(rows, ["~ v", "  ⋯ 1 unchanged", "  ~ [1]  name \"web\"", "    ~ port  80 → 443"]);
}

#[test]
fn a_mark_on_one_side_hides_both() {
    let rows = shown(
        json!({"before": {"k": "old"}, "after": {"k": "new"}, "after_sensitive": {"k": true}}),
    );
    assert_eq!(rows, ["~ k  (sensitive value)  changes"]);
}

#[test]
fn a_mark_that_does_not_fit_its_value_hides_all_of_it() {
    let rows = shown(
        json!({"before": null, "after": {"k": "abc"}, "after_sensitive": {"k": {"x": true}}}),
    );
    assert_eq!(rows, ["+ k  (sensitive value)"]);
}
