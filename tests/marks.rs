//! Marks that last, and `check`.

mod common;

#[cfg(unix)]
use common::terminal::Terminal;
use common::{BINARY, DEMO, Home, finish, fixture, plan_of, read_fixture};
use serde_json::{Value, json};

fn approve_all(home: &Home, plan: &str) {
    assert_eq!(
        home.run(&["mark", "approve", plan, "--filter", "addr:*", "--review", "r.json"]).code,
        0
    );
}

fn check(home: &Home, plan: &str, more: &[&str]) -> (i32, String) {
    let ran = home.run(&[&["check", plan, "--review", "r.json"], more].concat());
    (ran.code, ran.stdout + &ran.stderr)
}

fn review_file(home: &Home) -> String {
    std::fs::read_to_string(home.path().join("r.json")).unwrap()
}

/// A plan with one update, whose password is marked.
fn write_plan(home: &Home, after: &Value, variable: &str) -> String {
    let marks = json!({"password": true, "env": [{"value": true}, {}]});
    let before = json!({"id": "1", "size": 1, "password": "CANARY-old", "url": "db://CANARY-old@a", "env": [{"value": "CANARY-env"}, {"value": "x"}]});
    let mut merged = before.clone();
    merged.as_object_mut().unwrap().extend(after.as_object().unwrap().clone());
    let change = json!({"actions": ["update"], "before": before, "after": merged, "before_sensitive": marks, "after_sensitive": marks});
    let plan = json!({"format_version": "1.2", "variables": {"v": {"value": variable}}, "resource_changes": [{"address": "a_b.c", "change": change}]});
    let name = format!("{}.json", std::fs::read_dir(home.path()).unwrap().count());
    home.write(&name, plan.to_string());
    name
}

#[test]
fn check_names_what_is_not_approved() {
    let home = Home::new();
    approve_all(&home, DEMO);
    assert_eq!(check(&home, DEMO, &[]).0, 0);
    home.run(&[
        "mark",
        "reject",
        DEMO,
        "--filter",
        "type:aws_vpc",
        "--note",
        "not now",
        "--review",
        "r.json",
    ]);
    home.run(&["mark", "clear", DEMO, "--filter", "orders", "--review", "r.json"]);
    let (code, said) = check(&home, DEMO, &[]);
    assert_eq!(code, 1);
    assert!(
        said.contains("aws_vpc.this: rejected, not now") && said.contains("orders: unreviewed"),
        "{said}"
    );
}

#[test]
fn a_gate_fails_on_a_match_and_on_a_plan_that_is_not_whole() {
    let (home, cut) = (Home::new(), fixture("pasted/truncated-tail.txt"));
    approve_all(&home, &cut);
    let code = |plan: &str, args: &[&str]| check(&home, plan, args).0;
    assert_eq!(
        [code(DEMO, &["--deny", "action:destroy"]), code(DEMO, &["--deny", "action:forget"])],
        [1, 0]
    );
    assert_eq!([code(&cut, &[]), code(&cut, &["--deny", "action:forget"])], [1, 1]);
    assert_eq!(
        [
            code(DEMO, &["--filter", "orders"]),
            home.run(&["check", DEMO, "--review", "absent"]).code
        ],
        [2, 2]
    );
}

#[test]
fn a_mark_goes_stale_and_says_why() {
    let home = Home::new();
    let reviewed = json!({"size": 2, "password": "CANARY-new", "url": "db://CANARY-new@a", "env": [{"value": "CANARY-env"}, {"value": "y"}]});
    approve_all(&home, &write_plan(&home, &reviewed, ""));
    assert!(!review_file(&home).contains("CANARY"));
    for (key, value, why) in [
        ("size", json!(3), "the values differ"),
        ("size", json!(1), "size no longer changes"),
        ("public", json!(true), "now public changes too"),
        ("url", json!("db://CANARY-new@elsewhere"), "the values differ"),
        ("env", json!([{"value": "CANARY-env"}, {"value": "z"}]), "the values differ"),
    ] {
        let mut other = reviewed.clone();
        other[key] = value;
        let (code, said) = check(&home, &write_plan(&home, &other, ""), &[]);
        assert!(code == 1 && said.contains(&format!("stale, {why}")), "{key}: {said}");
    }
}

#[test]
fn against_sees_the_secrets_and_variables_that_marks_cannot() {
    let home = Home::new();
    let plan =
        |password: &str, variable| write_plan(&home, &json!({"password": password}), variable);
    let full = plan("CANARY-a", "one");
    approve_all(&home, &full);
    assert_eq!(check(&home, &plan("CANARY-a", "one"), &["--against", &full]).0, 0);
    for (other, violation) in [
        (plan("CANARY-b", "one"), "a_b.c differs"),
        (plan("CANARY-a", "two"), "variable v differs"),
    ] {
        assert_eq!(check(&home, &other, &[]).0, 0);
        let (code, said) = check(&home, &other, &["--against", &full]);
        assert!(code == 1 && said.contains(violation) && !said.contains("CANARY"), "{said}");
    }
}

#[test]
fn marks_carry_between_the_forms_of_a_plan() {
    let saved = |name| fixture(&format!("saved/values.terraform-1.15.5/{name}"));
    let deposed = |name| fixture(&format!("deposed.terraform-1.15.5/{name}"));
    for [from, to] in [
        [saved("tfplan"), saved("plan.json")],
        [saved("plan.json"), saved("tfplan")],
        [deposed("plan.txt"), deposed("plan.json")],
    ] {
        let home = Home::new();
        approve_all(&home, &from);
        let (code, said) = check(&home, &to, &[]);
        assert_eq!(code, 0, "{from}: {said}");
    }
}

/// Stored marks must go on working, so this file is never made anew.
#[test]
fn a_review_file_of_format_1_still_holds() {
    let home = Home::new();
    home.write("r.json", read_fixture("review-format-1.json"));
    for (plan, stack) in
        [(DEMO.to_owned(), "demo"), (fixture("sensitive.terraform-1.15.5/plan.json"), "sensitive")]
    {
        let (code, said) = check(&home, &plan, &["--stack", stack]);
        assert_eq!(code, 0, "{said}");
    }
}

#[test]
fn a_damaged_or_newer_file_is_never_overwritten() {
    for text in
        [r#"{"format_version": 1, "marks": [{"#, r#"{"format_version": 3, "marks": []}"#, "notes\n"]
    {
        let home = Home::new();
        home.write("r.json", text);
        let ran = home.run(&["mark", "approve", DEMO, "--filter", "orders", "--review", "r.json"]);
        assert!(ran.code == 2 && ran.stderr.contains("r.json"), "{ran:?}");
        assert_eq!(review_file(&home), text);
    }
}

#[test]
fn writers_at_the_same_time_lose_nothing() {
    let home = Home::new();
    std::thread::scope(|scope| {
        for action in ["create", "update", "replace", "delete"] {
            let home = &home;
            scope.spawn(move || {
                home.run(&[
                    "mark",
                    "approve",
                    DEMO,
                    "--filter",
                    &format!("action:{action}"),
                    "--review",
                    "r.json",
                ])
            });
        }
    });
    assert_eq!(check(&home, DEMO, &[]).0, 0);
}

#[test]
fn the_default_store_is_apart_for_each_workspace_and_forgets_old_approvals() {
    let home = Home::new();
    home.run(&["mark", "approve", DEMO, "--filter", "addr:*"]);
    let code = |workspace| {
        finish(home.command(BINARY).env("TF_WORKSPACE", workspace).args(["check", DEMO]), b"").code
    };
    assert_eq!([code("default"), code("prod")], [0, 1]);

    let file = std::fs::read_dir(home.path().join(".local/state/tfsift/reviews"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    let mut aged: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    aged["marks"][0]["at"] = "2020-01-01T00:00:00Z".into();
    std::fs::write(&file, aged.to_string()).unwrap();
    assert!(home.run(&["check", DEMO]).stdout.contains("more than 14 days old"));
}

#[test]
#[cfg(unix)]
fn marks_and_notes_outlive_a_hang_up() {
    let home = Home::new();
    let mut terminal = Terminal::run(
        &home,
        r#"sh -c 'echo $$ >pid; exec "$TFSIFT" "$PLAN"'; echo "exit $?"; read _"#,
    );
    terminal.wait_for("0 of 26 reviewed");
    terminal.press("j cask the data team\rx");
    terminal.wait_for("2 of 26 reviewed");
    home.command("sh").args(["-c", "kill -HUP $(cat pid)"]).status().unwrap();
    terminal.wait_for("exit 129");

    let report = home.run(&["show", DEMO, "--format", "json"]).json();
    let sessions = common::change(&report, "aws_dynamodb_table.sessions");
    assert_eq!([&sessions["review"], &sessions["note"]], ["rejected", "ask the data team"]);
    Terminal::run(&home, r#""$TFSIFT" "$PLAN""#).wait_for("Restored 2 marks");
}

#[test]
#[cfg(unix)]
fn a_home_that_cannot_be_written_still_lets_you_export_and_fails() {
    let home = Home::new();
    home.write(".local", "a file, so that no folder can be made here");
    let mut terminal = Terminal::run(&home, r#""$TFSIFT" "$PLAN" >out; echo "exit $?"; read _"#);
    terminal.wait_for("0 of 26 reviewed");
    terminal.press("j ");
    terminal.wait_for("Marks are not saved");
    terminal.press("e\r");
    terminal.wait_for("exit 2");
    assert!(std::fs::read_to_string(home.path().join("out")).unwrap().contains("-target="));
}

#[test]
fn an_approval_does_not_cover_a_change_that_only_looks_alike() {
    let update = |before: Value, after: Value| json!({"actions": ["update"], "before": {"v": before}, "after": {"v": after}});
    let import = |id| json!({"actions": ["update"], "before": {"v": 1}, "after": {"v": 2}, "importing": {"id": id}});
    let replace = |id| json!({"actions": ["delete", "create"], "before": {"id": id}, "after": {}, "after_unknown": {"id": true}});
    let rules = |after| update(json!(["allow a", "deny all"]), after);
    for (approved, later) in [
        (import("staging"), import("prod")),
        (replace("staging"), replace("prod")),
        (
            update(json!(1), json!(r#"{"ingress":[]}"#)),
            update(json!(1), json!(r#"{"ingress":[{}]}"#)),
        ),
        (
            update(json!(1), json!({"a": 1, "ingress": []})),
            update(json!(1), json!({"a": 1, "ingress": [{"from": []}]})),
        ),
        (
            rules(json!(["allow a", "deny all", "allow x"])),
            rules(json!(["allow x", "allow a", "deny all"])),
        ),
    ] {
        let home = Home::new();
        home.write("plan.json", plan_of(&approved));
        approve_all(&home, "plan.json");
        assert_eq!(check(&home, "plan.json", &[]).0, 0);
        home.write("plan.json", plan_of(&later));
        assert_eq!(check(&home, "plan.json", &[]).0, 1, "{later}");
    }
}

#[test]
fn an_approval_notices_that_the_keys_of_a_sensitive_map_now_change() {
    let home = Home::new();
    let write = |key: &str| {
        let side = |size, key: &str| json!({"size": size, "users": {key: 1}});
        let change = json!({"actions": ["update"], "before": side(1, "CANARY-ann"),
            "after": side(2, key), "after_sensitive": {"users": true}});
        home.write("plan.json", plan_of(&change));
    };
    write("CANARY-ann");
    approve_all(&home, "plan.json");
    write("CANARY-bob");
    assert!(check(&home, "plan.json", &[]).1.contains("stale, now users changes too"));
}

#[test]
fn an_approval_covers_the_deferred_reads_that_its_values_come_from() {
    let home = Home::new();
    home.write("main.tf", "module \"m\" {\nsource = \"./m\"\ncount = 2\n}");
    home.write("all.tf", r#"resource "a_list" "l" { modules = module.m }"#);
    home.write(
        "m/main.tf",
        r#"data "a_document" "d" {}
           locals { policy = data.a_document.d.json }
           resource "a_policy" "p" { policy = local.policy }
           resource "a_job" "j" { depends_on = [data.a_document.d] }"#,
    );
    let write = |actions: [&str; 2]| {
        let entries = (0..2).flat_map(|at| {
            let unknown = json!({"actions": ["create"], "after_unknown": {"policy": true}});
            let read = json!({"actions": ["read"], "after": {"actions": actions[at]}});
            [("data.a_document.d", read), ("a_policy.p", unknown.clone()), ("a_job.j", unknown)].map(
                |(name, change)| json!({"address": format!("module.m[{at}].{name}"), "change": change}),
            )
        });
        let entries =
            entries.chain([json!({"address": "a_list.l", "change": {"actions": ["create"]}})]);
        let plan = json!({"format_version": "1.2", "resource_changes": Vec::from_iter(entries)});
        home.write("plan.json", plan.to_string());
    };
    write(["get", "get"]);
    home.run(&["mark", "approve", "plan.json", "--filter=addr:*", "--source=.", "--review=r.json"]);
    assert_eq!(check(&home, "plan.json", &[]).0, 0);
    write(["get", "*"]);
    let (_, said) = check(&home, "plan.json", &[]);
    let why = "m[1].a_policy.p: stale, it takes values from module.m[1].data.a_document.d";
    assert!(said.contains(why) && said.contains("1 violation"), "{said}");
}

#[test]
fn a_rejection_keeps_no_secret_in_its_note_and_outlasts_a_new_value() {
    let home = Home::new();
    let plan = write_plan(&home, &json!({"size": 2}), "v");
    home.run(&[
        "mark",
        "reject",
        &plan,
        "--filter",
        "addr:*",
        "--note",
        "not CANARY-old",
        "--review",
        "r.json",
    ]);
    assert!(
        review_file(&home).contains("not (sensitive") && !review_file(&home).contains("CANARY")
    );
    let later = write_plan(&home, &json!({"size": 3}), "v");
    assert_eq!(check(&home, &later, &["--deny", "is:rejected"]).0, 1);
}

#[test]
fn a_replacement_in_another_order_fails_and_says_so() {
    let home = Home::new();
    for (name, actions) in [("full", ["create", "delete"]), ("part", ["delete", "create"])] {
        home.write(name, plan_of(&json!({"actions": actions})));
    }
    approve_all(&home, "full");
    let (code, said) = check(&home, "part", &["--against", "full"]);
    assert!(code == 1 && said.contains("plan in the order of its replacement"), "{said}");
}
