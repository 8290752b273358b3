//! Plans with a part that is odd, or that only looks like something else.

mod common;

use common::{Home, fixture, listed, pipe, report, run};
use serde_json::{Value, json};

fn entry(address: &str, actions: &[&str]) -> Value {
    json!({"address": address, "change": {"actions": actions, "before": {"a": null}, "after": {"a": 1}}})
}

fn plan(keys: Value) -> String {
    let mut plan = json!({"format_version": "1.2", "planned_values": {}});
    plan.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    plan.to_string()
}

fn notes(stack: &Value) -> String {
    stack["diagnostics"].to_string()
}

#[test]
fn an_address_is_put_together_from_its_parts() {
    let drift = json!({"module_address": "module.m", "mode": "managed", "type": "a_b", "name": "c",
        "index": "k", "change": {"actions": ["delete"]}});
    let outputs = json!({"url": {"change": {"actions": ["create"], "after": "x"}}});
    let input = plan(json!({"resource_drift": [drift], "output_changes": outputs}));
    for input in [input.clone(), format!("Plan as JSON:\n{input}\nDone\n")] {
        let stack = &report(input)["stacks"][0];
        assert_eq!(listed(&stack["drift"]), [r#"delete module.m.a_b.c["k"]"#]);
        assert_eq!(stack["outputs"][0]["action"], "create");
        assert_eq!(stack["incomplete"], false);
    }
}

#[test]
fn an_odd_entry_is_named_and_the_rest_is_read() {
    let odd_import = json!({"actions": ["delete"], "importing": 1, "before": {"a": "CANARY"}});
    let changes = json!([entry("a_b.fine", &["create"]), {"address": "a_b.bare"}, 7,
        {"address": "a_b.odd", "change": odd_import}]);
    let input = plan(json!({"resource_changes": changes, "errored": "no"}));
    let stack = &report(&input)["stacks"][0];
    assert_eq!(
        listed(&stack["changes"]),
        ["unknown a_b.bare", "create a_b.fine", "delete a_b.odd"]
    );
    for place in ["resource_changes[1].change", "resource_changes[2]", "errored"] {
        assert!(notes(stack).contains(place), "{}", notes(stack));
    }
    assert!(!stack.to_string().contains("CANARY"));
    assert_eq!(pipe(&input, &["check", "--deny", "action:update"]).code, 1);
}

#[test]
fn a_bookmark_of_a_remote_run_is_called_one() {
    let ran = pipe(r#"{"remote_plan_format":1,"run_id":"run-1"}"#, &["show"]);
    assert!(ran.code == 2 && ran.stderr.contains("HCP Terraform"), "{}", ran.stderr);
}

#[test]
fn a_destroy_plan_may_forget() {
    let changes = [entry("a_b.gone", &["delete"]), entry("a_b.kept", &["forget"])];
    let args = ["targets", "--filter", "addr:a_b.gone", "--format", "json"];
    let export = pipe(plan(json!({"resource_changes": changes})), &args).json();
    assert_eq!(export["stacks"][0]["options"], json!(["-destroy"]));
}

#[test]
fn drift_with_no_real_difference_is_not_listed_as_drift() {
    let mut slight = entry("a_b.slight", &["update"]);
    slight["change"]["after"] = json!({"a": []});
    let drift = [slight, entry("a_b.real", &["update"])];
    let input = plan(json!({"resource_drift": drift}));
    for format in ["text", "markdown"] {
        let shown = pipe(&input, &["show", "--format", format]).stdout;
        assert!(shown.contains("a_b.real") && !shown.contains("a_b.slight"), "{shown}");
        assert!(shown.contains("-refresh-only plan changes the state"), "{shown}");
    }
    assert!(pipe(&input, &["show", "--unchanged"]).stdout.contains("a_b.slight"));
}

#[test]
fn a_saved_plan_tells_of_a_failed_check() {
    let shown = run(&["show", &fixture("saved/failed-check.tfplan")]).stdout;
    assert!(shown.contains("check.encrypted") && !shown.contains("check.named"), "{shown}");
    assert!(shown.contains("The site is served in the clear."), "{shown}");
}

#[test]
fn a_comment_is_no_removed_block() {
    let shown = run(&["show", &fixture("saved/comment-says-removed.tfplan")]).stdout;
    assert!(shown.contains("storefront"), "{shown}");
}

#[test]
fn a_folder_that_is_named_like_source_is_passed_over() {
    let home = Home::new();
    home.write("main.tf", r#"resource "a_b" "c" {}"#);
    std::fs::create_dir(home.path().join("modules.tf")).unwrap();
    home.write("plan.json", plan(json!({"resource_changes": [entry("a_b.c", &["create"])]})));
    let args = ["targets", "plan.json", "--source", ".", "--filter", "a_b", "--format", "json"];
    assert_eq!(home.run(&args).json()["stacks"][0]["exact"], true);
}

fn text_plan(refreshed_id: &str, size: u8) -> String {
    format!(
        "a_b.old: Refreshing state... [id={refreshed_id}]\n\n\
         Terraform will perform the following actions:\n\n  # a_b.c will be created\n  \
         + resource \"a_b\" \"c\" {{\n      + a = {size}\n    }}\n\n\
         Plan: 1 to add, 0 to change, 0 to destroy.\n"
    )
}

#[test]
fn plans_that_only_look_alike_stay_apart() {
    let stacks = |one: &str, other: &str| {
        report(format!("{one}\n{other}"))["stacks"].as_array().unwrap().len()
    };
    let json = plan(json!({"resource_changes": [entry("a_b.c", &["create"])]}));
    assert_eq!(stacks(&json, &text_plan("dev", 1)), 1);
    assert_eq!(stacks(&json, &text_plan("dev", 2)), 2);
    assert_eq!(stacks(&text_plan("dev", 1), &text_plan("dev", 1)), 1);
    assert_eq!(stacks(&text_plan("dev", 1), &text_plan("prod", 1)), 2);
}
