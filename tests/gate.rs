//! What `check` must not pass, and what it must.

mod common;

use common::{BINARY, DEMO, Home, finish, fixture, plan_of};
use serde_json::{Value, json};

fn approve_all(home: &Home, plan: &str) {
    let ran = home.run(&["mark", "approve", plan, "--filter", "addr:*"]);
    assert_eq!(ran.code, 0, "{ran:?}");
}

fn check(home: &Home, args: &[&str]) -> (i32, String) {
    let ran = home.run(&[&["check"], args].concat());
    (ran.code, ran.stdout + &ran.stderr)
}

fn resize(to: u32) -> String {
    plan_of(&json!({"actions": ["update"], "before": {"size": 1}, "after": {"size": to}}))
}

#[test]
fn a_unit_that_wrote_no_plan_fails() {
    let home = Home::new();
    home.write("plans/app/tfplan.json", resize(2));
    approve_all(&home, "plans");
    assert_eq!(check(&home, &["plans"]).0, 0);

    let run = |result| json!([{"Name": "app", "Result": result}]).to_string();
    for (expected, missing) in [
        ("app\n".to_owned(), None),
        (run("succeeded"), None),
        ("\u{feff}app\r\ndb\r\n".to_owned(), Some("db")),
        (run("failed"), Some("app")),
        (
            "Name,Result,Reason\napp,succeeded,\ndb,early exit,ancestor error\n".to_owned(),
            Some("db"),
        ),
    ] {
        home.write("expected", &expected);
        let (code, said) = check(&home, &["plans", "--expect", "expected"]);
        assert_eq!(code, i32::from(missing.is_some()), "{expected}: {said}");
        assert!(said.contains(missing.unwrap_or("passed")), "{said}");
    }

    // A mistake in `--expect` is reported before any input is read.
    let (code, said) = check(&home, &["no-plan", "--expect", "no-list"]);
    assert!(code == 2 && said.contains("no-list"), "{said}");

    std::fs::create_dir(home.path().join("plans/db")).unwrap();
    let (code, said) = check(&home, &["plans", "--deny", "action:destroy"]);
    assert!(code == 1 && said.contains("its folder is empty"), "{said}");
}

#[test]
fn the_units_of_a_terragrunt_stack_are_checked() {
    let home = Home::new();
    home.write("plans/app/tfplan.json", resize(2));
    approve_all(&home, "plans");
    home.write("plans/.terragrunt-stack/db/tfplan.json", resize(2));
    let (code, said) = check(&home, &["plans"]);
    assert!(code == 1 && said.contains(".terragrunt-stack/db"), "{said}");
}

#[test]
fn marks_of_the_demo_or_of_another_workspace_approve_nothing() {
    let home = Home::new();
    home.run(&["mark", "approve", "--demo", "--filter", "addr:*"]);
    assert_eq!([check(&home, &["--demo"]).0, check(&home, &[DEMO]).0], [0, 1]);

    approve_all(&home, DEMO);
    home.write("data/environment", "prod");
    let mut elsewhere = home.command(BINARY);
    assert_eq!(finish(elsewhere.env("TF_DATA_DIR", "data").args(["check", DEMO]), b"").code, 1);
}

#[test]
fn an_event_stream_proves_nothing() {
    let (home, stream) = (Home::new(), fixture("refactor.opentofu-1.11.5/stream.jsonl"));
    approve_all(&home, &stream);
    let (code, said) = check(&home, &[&stream]);
    assert!(code == 1 && said.contains("attributes"), "{said}");
}

#[test]
fn an_approval_covers_the_arguments_of_the_actions_that_it_invokes() {
    let home = Home::new();
    let invoking = |function: &str| {
        let mut plan: Value = serde_json::from_str(&resize(2)).unwrap();
        let trigger =
            json!({"triggering_resource_address": "a_b.c", "action_trigger_event": "AfterUpdate"});
        plan["action_invocations"] = json!([{"address": "action.a_call.d", "type": "a_call",
            "name": "d", "config_values": {"function": function}, "lifecycle_action_trigger": trigger}]);
        home.write("plan.json", plan.to_string());
    };
    invoking("notify");
    approve_all(&home, "plan.json");
    assert_eq!(check(&home, &["plan.json"]).0, 0);
    invoking("wipe");
    assert_eq!(check(&home, &["plan.json"]).0, 1);
}

#[test]
fn deny_needs_a_query_and_names_rejections() {
    let home = Home::new();
    assert_eq!(check(&home, &[DEMO, "--deny", " "]).0, 2);
    home.run(&["mark", "reject", DEMO, "--filter", "type:aws_vpc"]);
    let (code, said) = check(&home, &[DEMO, "--deny", "action:forget"]);
    assert!(code == 0 && said.contains("aws_vpc.this: rejected"), "{said}");
}

#[test]
fn against_names_what_differs_and_ignores_what_neither_plan_touches() {
    let home = Home::new();
    let write = |name, owner: &str, restorable: &str| {
        let side = |owner| json!({"tags": {"Owner": owner}, "latest_restorable_time": restorable});
        let change = json!({"actions": ["update"], "before": side("a"), "after": side(owner)});
        home.write(name, plan_of(&change));
    };
    write("full", "b", "10:00");
    approve_all(&home, "full");
    write("part", "b", "10:05");
    assert_eq!(check(&home, &["part", "--against", "full"]).0, 0);
    write("part", "c", "10:05");
    let (code, said) = check(&home, &["part", "--against", "full"]);
    assert!(code == 1 && said.contains("reviewed plan in tags.Owner\n"), "{said}");
}

#[test]
fn against_passes_a_stack_without_changes() {
    let home = Home::new();
    for folder in ["full", "again"] {
        home.write(&format!("{folder}/app/tfplan.json"), resize(2));
        let quiet = json!({"actions": ["no-op"], "before": {"size": 1}, "after": {"size": 1}});
        home.write(&format!("{folder}/net/tfplan.json"), plan_of(&quiet));
    }
    approve_all(&home, "full");
    let (code, said) = check(&home, &["again", "--against", "full"]);
    assert_eq!(code, 0, "{said}");
}

#[test]
fn a_plan_that_failed_or_used_mock_outputs_does_not_pass() {
    let home = Home::new();
    home.write("plan.json", resize(2));
    approve_all(&home, "plan.json");
    let planned = "Plan: 0 to add, 1 to change, 0 to destroy.\n";
    let mocked = format!("WARN db has no outputs, but mock outputs provided\n{planned}");
    for (output, code) in [(planned, 0), ("Error: no\n", 1), (&mocked, 1)] {
        let mut command = home.command(BINARY);
        let ran = finish(command.args(["check", "plan.json", "--piped"]), output.as_bytes());
        assert!(ran.code == code && ran.stdout.starts_with(output), "{ran:?}");
    }
}

#[test]
fn a_plan_that_changes_only_outputs_says_so() {
    let home = Home::new();
    let output = json!({"url": {"actions": ["update"], "before": "a", "after": "b"}});
    let plan = json!({"format_version": "1.2", "planned_values": {}, "output_changes": output});
    home.write("plan.json", plan.to_string());
    let (code, said) = check(&home, &["plan.json"]);
    assert!(code == 0 && said.contains("only outputs change"), "{said}");
    let ran = home.run(&["targets", "plan.json"]);
    assert!(ran.code == 1 && ran.stderr.contains("only outputs change"), "{ran:?}");
}
