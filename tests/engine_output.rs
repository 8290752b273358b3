//! Plans as the engines print them.

mod common;

use common::{DEMO, change, listed, pipe, read_fixture, report};
use serde_json::{Value, json};

fn fixture_report(name: &str) -> Value {
    report(read_fixture(name))
}

/// All that both forms of a plan tell about each change, less its attributes.
fn outline(report: &Value) -> Vec<Value> {
    let keys = ["address", "action", "deposed", "moved_from", "importing", "create_before_destroy"];
    let changes = report["stacks"][0]["changes"].as_array().unwrap();
    changes.iter().map(|change| keys.iter().map(|key| change[key].clone()).collect()).collect()
}

fn attribute<'a>(change: &'a Value, path: &Value) -> &'a Value {
    let attributes = change["attributes"].as_array().unwrap();
    attributes.iter().find(|a| a["path"] == *path).unwrap_or_else(|| panic!("{path} in {change}"))
}

#[test]
fn text_and_json_list_the_same_changes() {
    for (case, count) in [
        ("deposed.terraform-1.15.5", 4),
        ("drift.terraform-1.15.5", 4),
        ("keys.terraform-1.15.5", 39),
        ("refactor.opentofu-1.11.5", 15),
        ("values.terraform-1.15.5", 18),
        ("versions.terraform-0.12.31", 9),
    ] {
        let text = fixture_report(&format!("{case}/plan.txt"));
        assert_eq!(
            outline(&text),
            outline(&fixture_report(&format!("{case}/plan.json"))),
            "{case}"
        );
        assert_eq!(outline(&text).len(), count, "{case}");
        assert_eq!(text["stacks"][0]["incomplete"], false, "{case}");
    }
}

#[test]
fn colour_line_ends_and_encodings_make_no_difference() {
    let text = read_fixture("aws-day2.terraform-1.15.5/plan.txt");
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [Vec<u8>; 4] = [
        read_fixture("aws-day2.terraform-1.15.5/plan.ansi.txt").into(),
        text.replace('\n', "\r\n").into(),
        format!("\u{feff}{text}").into(),
        utf16(&text),
    ];
    for variant in variants {
        assert_eq!(report(variant), report(&text));
    }
    let json = std::fs::read_to_string(DEMO).unwrap();
    assert_eq!(report(utf16(&json)), report(&json));
}

#[test]
fn text_has_real_paths_and_values() {
    let json = report(std::fs::read(DEMO).unwrap());
    for report in [&json, &fixture_report("aws-day2.terraform-1.15.5/plan.txt")] {
        let sessions = change(report, "aws_dynamodb_table.sessions");
        let forcing = json!({"path": ["hash_key"], "action": "update", "before": "sid",
            "after": "session_id", "unknown": false, "sensitive": false, "forces_replacement": true});
        assert_eq!(*attribute(sessions, &json!(["hash_key"])), forcing);
        assert_eq!(attribute(sessions, &json!(["arn"]))["unknown"], true);
        assert_eq!(sessions["reason"], "replace_because_cannot_update");

        let policy = change(report, r#"module.service["api"].aws_iam_policy.this"#);
        let added = attribute(policy, &json!(["policy", "Statement", 1, "Action", 1]));
        assert_eq!(added["after"], "dynamodb:Query");
        let outputs = listed(&report["stacks"][0]["outputs"]);
        assert_eq!(outputs, ["update buckets", "update instance_ips"]);
    }
}

#[test]
fn a_heredoc_may_imitate_any_line_and_numbers_keep_their_digits() {
    for form in ["plan.json", "plan.txt"] {
        let report = fixture_report(&format!("values.terraform-1.15.5/{form}"));
        let notes = attribute(change(&report, "terraform_data.heredoc"), &json!(["input"]));
        assert!(notes["after"].as_str().unwrap().contains("- item 2\n+ plus\n"), "{notes}");
        assert!(notes["after"].as_str().unwrap().contains("EOT -> null\nthe end"), "{notes}");
        let precise = attribute(change(&report, "terraform_data.precise"), &json!(["input"]));
        assert_eq!(precise["after"].to_string(), "18446744073709551617");
    }
}

#[test]
fn drift_is_kept_apart_from_changes() {
    let report = fixture_report("drift.terraform-1.15.5/plan.txt");
    let drift = listed(&report["stacks"][0]["drift"]);
    assert_eq!(drift, ["update aws_vpc.shared", "delete local_file.motd"]);
}

#[test]
fn diagnostics_read_the_same_with_and_without_their_box() {
    for case in ["errored.terraform-1.15.5", "warnings.terraform-1.15.5"] {
        let words = |form| {
            let report = fixture_report(&format!("{case}/{form}"));
            let text = report["stacks"][0]["diagnostics"].to_string().replace("\\n", " ");
            text.split_whitespace().collect::<Vec<_>>().join(" ")
        };
        assert_eq!(words("plan.txt"), words("plan.ansi.txt"));
    }
    let stack = &fixture_report("errored.terraform-1.15.5/plan.txt")["stacks"][0];
    assert_eq!(stack["errored"], true);
    assert_eq!(stack["diagnostics"][1]["summary"], "Resource precondition failed");
    assert_eq!(stack["diagnostics"][1]["detail"], r#"The input must stay "a"."#);
}

#[test]
fn a_header_quoted_in_a_warning_is_no_change() {
    let report = fixture_report("warnings.terraform-1.15.5/plan.txt");
    assert_eq!(change(&report, "terraform_data.cluster")["action"], "update");
    assert_eq!(report["stacks"].as_array().unwrap().len(), 1);
    assert_eq!(report["stacks"][0]["diagnostics"][1]["address"], "random_string.legacy");
}

#[test]
fn invocations_name_their_trigger() {
    let text = r#"Terraform will perform the following actions:

  # module.m.a_b.c will be created
  + resource "a_b" "c" {
      + id = (known after apply)
    }

    # Actions to be invoked before this change in order:
    action "a_notify" "ops" {
        config {
            channel = "deploys"
        }
    }

Plan: 1 to add, 0 to change, 0 to destroy. Actions: 2 to invoke.

Terraform will invoke the following action(s):

  # action.a_notify.all will be invoked
    action "a_notify" "all" {
    }
"#;
    let json = json!({"format_version": "1.2", "planned_values": {},
        "resource_changes": [{"address": "module.m.a_b.c", "change": {"actions": ["create"]}}],
        "action_invocations": [
            {"address": "module.m.action.a_notify.ops", "config_values": {"channel": "deploys"},
             "lifecycle_action_trigger": {"triggering_resource_address": "module.m.a_b.c",
                                          "action_trigger_event": "BeforeCreate"}},
            {"address": "action.a_notify.all", "invoke_action_trigger": {}}]});
    let invocations = &report(text)["stacks"][0]["invocations"];
    assert_eq!(*invocations, report(json.to_string())["stacks"][0]["invocations"]);
    assert_eq!(
        listed(invocations),
        ["invoke action.a_notify.all", "invoke module.m.action.a_notify.ops"]
    );
    assert_eq!(invocations[1]["triggered_by"], "module.m.a_b.c");
    assert_eq!(invocations[1]["attributes"][0]["after"], "deploys");
}

#[test]
fn an_unknown_action_stays_visible() {
    let plan = json!({"format_version": "1.9", "planned_values": {},
        "resource_changes": [{"address": "a_b.c", "change": {"actions": ["transmute"]}}]});
    assert_eq!(listed(&report(plan.to_string())["stacks"][0]["changes"]), ["transmute a_b.c"]);
}

#[test]
fn no_output_shows_a_secret() {
    let plan = read_fixture("sensitive.terraform-1.15.5/plan.json");
    for args in [&["show", "--unchanged"][..], &["show", "--format", "json"]] {
        let shown = pipe(&plan, args).stdout;
        assert!(shown.contains("terraform_data.echoed") && !shown.contains("CANARY"), "{shown}");
    }
    let found = pipe(&plan, &["show", "--format", "json", "--filter", "value:CANARY"]).json();
    assert_eq!(found["stacks"][0]["changes"], json!([]));
}
