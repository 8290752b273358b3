//! The events of `plan -json` and `apply -json`.

mod common;

use common::{pipe, report};
use serde_json::{Value, json};

/// The messages are empty, since only types and hooks are read.
fn stream(time: &str, events: &[(&str, Value)]) -> String {
    let line = |(kind, fields): &(&str, Value)| {
        let fields = fields.to_string();
        format!(
            r#"{{"@level":"info","@message":"","@module":"terraform.ui","@timestamp":"{time}","type":"{kind}",{}"#,
            &fields[1..]
        ) + "\n"
    };
    [("version", json!({"ui": "1.2"}))].iter().chain(events).map(line).collect()
}

fn planned(action: &str, address: &str) -> (&'static str, Value) {
    ("planned_change", json!({"change": {"resource": {"addr": address}, "action": action}}))
}

fn hook<'a>(kind: &'a str, action: &str, address: &str) -> (&'a str, Value) {
    (kind, json!({"hook": {"resource": {"addr": address}, "action": action}}))
}

fn summary(operation: &str, add: u8, change: u8) -> (&'static str, Value) {
    let counts = json!({"add": add, "change": change, "remove": 0, "operation": operation});
    ("change_summary", json!({"changes": counts}))
}

fn outcomes(stack: &Value) -> Vec<Option<&str>> {
    stack["changes"].as_array().unwrap().iter().map(|change| change["outcome"].as_str()).collect()
}

#[test]
fn a_change_has_failed_as_soon_as_its_event_says_so() {
    let events = [
        planned("create", "a_b.fails"),
        planned("remove", "a_b.forgotten"),
        planned("create", "a_b.runs"),
        summary("plan", 2, 0),
        hook("apply_start", "create", "a_b.fails"),
        hook("apply_start", "create", "a_b.runs"),
        hook("apply_errored", "create", "a_b.fails"),
    ];
    let stack = &report(stream("1", &events))["stacks"][0];
    assert_eq!(outcomes(stack), [Some("failed"), None, Some("running")]);
    assert_eq!(stack["errored"], true);
}

#[test]
fn the_stream_of_a_saved_plans_apply_is_whole_once_it_is_summed_up() {
    let work = ["apply_start", "apply_complete"].map(|kind| hook(kind, "create", "a_b.c"));
    let is_incomplete = |end: &[(&str, Value)]| {
        let events = [&[planned("create", "a_b.c")], &work[..], end].concat();
        report(stream("1", &events))["stacks"][0]["incomplete"] == true
    };
    assert!(!is_incomplete(&[summary("apply", 1, 0)]));
    assert!(is_incomplete(&[summary("apply", 2, 0)]) && is_incomplete(&[]));
}

#[test]
fn only_an_echo_or_an_apply_repeats_a_stream() {
    let plan = [planned("update", "a_b.c"), summary("plan", 0, 1)];
    let apply = [planned("update", "a_b.c"), hook("apply_start", "update", "a_b.c")];
    let stacks =
        |later: String| report(stream("1", &plan) + &later)["stacks"].as_array().unwrap().len();
    assert_eq!(
        [stream("1", &plan), stream("2", &apply), stream("2", &plan)].map(stacks),
        [1, 1, 2]
    );
}

#[test]
fn an_update_is_never_said_to_make_no_difference() {
    let input = stream("1", &[planned("update", "a_b.c"), summary("plan", 0, 1)]);
    let shown = pipe(input, &["show", "--summary"]).stdout;
    assert!(shown.contains("a_b.c") && !shown.contains("difference"), "{shown}");
}

#[test]
fn an_action_has_its_trigger_and_its_outcome() {
    let action = json!({"addr": "action.a_b.tell"});
    let trigger =
        json!({"triggering_resource": {"addr": "a_b.c"}, "triggering_event": "BeforeCreate"});
    let invocation = json!({"invocation": {"action_addr": action, "lifecycle_trigger": trigger}});
    let events = [
        planned("create", "a_b.c"),
        ("planned_action_invocation", invocation),
        summary("plan", 1, 0),
        ("action_start", json!({"hook": {"action": action}})),
        ("action_complete", json!({"hook": {"action": action}})),
    ];
    let invoked = &report(stream("1", &events))["stacks"][0]["invocations"][0];
    let told = [&invoked["triggered_by"], &invoked["when"], &invoked["outcome"]];
    assert_eq!(told, ["a_b.c", "before", "applied"]);
}

#[test]
fn an_error_in_an_odd_shape_is_not_lost_without_a_word() {
    let events = [summary("plan", 0, 0), ("diagnostic", json!({"diagnostic": "failed"}))];
    assert_eq!(report(stream("1", &events))["stacks"][0]["incomplete"], true);
}
