//! What applies and other writers do to marks.

mod common;

#[cfg(unix)]
use common::terminal::Terminal;
use common::{BINARY, DEMO, Home, Ran, change, finish, plan_of};
use serde_json::{Value, json};

/// Runs a command on `r.json` as the user `name`.
fn run_as(home: &Home, name: &str, args: &[&str], stdin: &str) -> Ran {
    let mut command = home.command(BINARY);
    finish(command.env("USER", name).args(args).args(["--review", "r.json"]), stdin.as_bytes())
}

fn mark(home: &Home, name: &str, args: &[&str]) {
    let ran = run_as(home, name, &[&["mark"], args].concat(), "");
    assert_eq!(ran.code, 0, "{ran:?}");
}

fn shown(home: &Home, plan: &str, address: &str) -> Value {
    change(&run_as(home, "ann", &["show", plan, "--format", "json"], "").json(), address).clone()
}

fn resize(home: &Home, from: u32, to: u32) -> String {
    let action = if from == to { "no-op" } else { "update" };
    let change = json!({"actions": [action], "before": {"size": from}, "after": {"size": to}});
    let mut plan: Value = serde_json::from_str(&plan_of(&change)).unwrap();
    plan["timestamp"] = "2999-01-01T00:00:00Z".into();
    let name = format!("{from}-{to}.json");
    home.write(&name, plan.to_string());
    name
}

fn entries(home: &Home) -> Vec<Value> {
    let file = std::fs::read(home.path().join("r.json")).unwrap();
    serde_json::from_slice::<Value>(&file).unwrap()["marks"].as_array().unwrap().clone()
}

/// As a merge in git leaves them.
fn write_entries(home: &Home, version: u32, lists: [&[Value]; 2]) {
    home.write("r.json", json!({"format_version": version, "marks": lists.concat()}).to_string());
}

#[test]
fn an_applied_approval_is_spent_and_no_merge_revives_it() {
    let home = Home::new();
    let plan = resize(&home, 1, 2);
    mark(&home, "ann", &["approve", &plan, "--filter", "addr:*"]);
    let approved = entries(&home);
    mark(&home, "ann", &["applied", &plan]);
    for later in [&plan, &resize(&home, 2, 3)] {
        assert_eq!(shown(&home, later, "a_b.c")["review"], "unreviewed");
    }
    write_entries(&home, 2, [&entries(&home), &approved]);
    assert_eq!(shown(&home, &plan, "a_b.c")["review"], "unreviewed");
}

#[test]
fn a_failed_apply_spends_only_what_it_finished() {
    let home = Home::new();
    let [done, failed] = ["aws_dynamodb_table.orders", "aws_dynamodb_table.sessions"];
    mark(&home, "ann", &["approve", DEMO, "--filter", "addr:*"]);
    let log = format!("{done}: Modifications complete after 1s\n\nError: no\n");
    let ran = run_as(&home, "ann", &["mark", "applied", DEMO, "--piped"], &log);
    assert_eq!((ran.code, ran.stdout), (1, log));
    assert_eq!(shown(&home, DEMO, done)["review"], "unreviewed");
    assert_eq!(shown(&home, DEMO, failed)["review"], "approved");
}

#[test]
fn a_rejection_is_cleared_only_once_its_object_has_changed() {
    for (size_now, verdict) in [(1, "rejected"), (5, "unreviewed")] {
        let home = Home::new();
        let rejected = resize(&home, 1, 2);
        mark(&home, "ann", &["reject", &rejected, "--filter", "addr:*"]);
        mark(&home, "ann", &["applied", &resize(&home, size_now, size_now)]);
        assert_eq!(shown(&home, &rejected, "a_b.c")["review"], verdict);
    }
}

#[test]
fn of_two_entries_the_rejection_wins_until_it_is_overridden() {
    let home = Home::new();
    let plan = resize(&home, 1, 2);
    let [rejection, approval] = [("ann", "reject"), ("bob", "approve")].map(|(name, verdict)| {
        home.write("r.json", "");
        mark(&home, name, &[verdict, &plan, "--filter", "addr:*", "--note", verdict]);
        entries(&home)
    });
    for lists in [[&rejection[..], &approval], [&approval, &rejection]] {
        write_entries(&home, 2, lists);
        let change = shown(&home, &plan, "a_b.c");
        assert_eq!(change["review"], "rejected");
        for note in
            [json!({"by": "ann", "text": "reject"}), json!({"by": "bob", "text": "approve"})]
        {
            assert!(change["notes"].as_array().unwrap().contains(&note), "{change}");
        }
    }
    mark(&home, "bob", &["approve", &plan, "--filter", "addr:*"]);
    write_entries(&home, 2, [&entries(&home), &rejection]);
    assert_eq!(shown(&home, &plan, "a_b.c")["review"], "approved");
}

#[test]
fn a_union_merge_is_read_and_a_file_that_is_cut_off_is_not() {
    let home = Home::new();
    let plan = resize(&home, 1, 2);
    let [rejection, approval] = ["reject", "approve"].map(|verdict| {
        home.write("r.json", "");
        mark(&home, "ann", &[verdict, &plan, "--filter", "addr:*"]);
        entries(&home).remove(0)
    });
    let first = r#"{"format_version": 2, "marks": ["#;
    for merged in [
        format!("{first}\n{approval}\n{rejection},\n]}}\n"),
        format!("{first}\n{approval}\n]}}\n{first}\n{rejection}\n]}}\n"),
    ] {
        home.write("r.json", merged);
        assert_eq!(shown(&home, &plan, "a_b.c")["review"], "rejected");
    }
    home.write("r.json", format!("{first}\n{approval},\n"));
    let ran = run_as(&home, "ann", &["check", &plan], "");
    assert!(ran.code == 2 && ran.stderr.contains("damaged"), "{ran:?}");
}

#[test]
fn environments_that_are_reviewed_from_the_folder_above_keep_their_own_marks() {
    let home = Home::new();
    let plan = resize(&home, 1, 2);
    let [dev, prod] = ["dev", "prod"].map(|folder| {
        home.write(&format!("{folder}/main.tf"), "");
        let copy = format!("{folder}/plan.json");
        home.write(&copy, std::fs::read(home.path().join(&plan)).unwrap());
        copy
    });
    let verdicts = || [&dev, &prod].map(|plan| shown(&home, plan, "a_b.c")["review"].clone());
    mark(&home, "ann", &["approve", &dev, "--filter", "addr:*"]);
    assert_eq!(verdicts(), ["approved", "unreviewed"]);
    mark(&home, "ann", &["reject", &prod, "--filter", "addr:*"]);
    mark(&home, "ann", &["approve", &dev, "--filter", "addr:*"]);
    assert_eq!(verdicts(), ["approved", "rejected"]);
    mark(&home, "ann", &["applied", home.path().join(&dev).to_str().unwrap()]);
    assert_eq!(verdicts(), ["unreviewed", "rejected"]);

    // A plan that tells no folder may be of either.
    assert_eq!(shown(&home, &plan, "a_b.c")["review"], "rejected");
    mark(&home, "ann", &["approve", &plan, "--filter", "addr:*"]);
    assert_eq!(shown(&home, &prod, "a_b.c")["review"], "approved");
}

#[test]
fn a_review_file_of_format_1_keeps_all_when_it_is_written_again() {
    let home = Home::new();
    let released: Value =
        serde_json::from_str(&common::read_fixture("review-format-1.json")).unwrap();
    let approvals = released["marks"].as_array().unwrap();
    let mut rejection = approvals[0].clone();
    rejection["verdict"] = "rejected".into();
    rejection["note"] = "not now".into();
    write_entries(&home, 1, [&[rejection], approvals]);

    mark(&home, "ann", &["approve", &resize(&home, 1, 2), "--filter", "addr:*"]);
    assert_eq!(entries(&home).len(), approvals.len() + 1);
    let ran = run_as(&home, "ann", &["check", DEMO, "--stack", "demo"], "");
    assert!(ran.stdout.contains("orders: rejected, not now\n"), "{ran:?}");
    assert!(ran.stdout.ends_with("check failed: 1 violation\n"), "{ran:?}");
}

#[test]
#[cfg(unix)]
fn an_open_explorer_shows_and_keeps_the_rejection_of_another_writer() {
    let home = Home::new();
    let mut terminal =
        Terminal::run(&home, r#""$TFSIFT" "$PLAN" --review r.json; echo "exit $?"; read _"#);
    terminal.wait_for("0 of 26 reviewed");
    mark(&home, "ann", &["reject", DEMO, "--filter", "type:aws_vpc"]);
    terminal.wait_for("1 of 26 reviewed");
    terminal.press("j ");
    terminal.wait_for("2 of 26 reviewed");
    terminal.press("q");
    terminal.wait_for("exit");
    assert_eq!(shown(&home, DEMO, "module.network.aws_vpc.this")["review"], "rejected");
}
