//! Several stacks and several reviewers: `--stack`, marks, and the report for a pull request.

mod common;

use common::{Home, Ran, finish};
use serde_json::{Value, json};

const STACKS: [&str; 4] = ["prod/app", "prod/db", "staging/app", "staging/db"];

/// A folder with the configuration of each stack, and its plan under `plans`.
fn checkout() -> Home {
    let home = Home::new();
    for name in STACKS {
        home.write(&format!("{name}/main.tf"), "");
        write_plan(&home, "plans", name, 2);
    }
    home
}

/// Each `app` is updated to `size`, and each `db` is destroyed.
fn write_plan(home: &Home, folder: &str, name: &str, size: u32) {
    let change = match name.ends_with("app") {
        true => json!({"actions": ["update"], "before": {"size": 1}, "after": {"size": size}}),
        false => json!({"actions": ["delete"], "before": {"size": 1}, "after": null}),
    };
    let plan = json!({"format_version": "1.2", "resource_changes": [{"address": "a_b.c", "change": change}]});
    home.write(&format!("{folder}/{name}/plan.json"), plan.to_string());
}

fn run(home: &Home, words: &str) -> Ran {
    home.run(&Vec::from_iter(words.split(' ')))
}

/// The name and the verdict of each stack that `show` lists for `words`.
fn verdicts(home: &Home, words: &str) -> Vec<String> {
    let report = run(home, &format!("show --format json {words}")).json();
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let stacks = report["stacks"].as_array().unwrap().iter();
    let with_changes = stacks.filter(|stack| !stack["changes"][0].is_null());
    with_changes
        .map(|stack| text(&stack["name"]) + " " + &text(&stack["changes"][0]["review"]))
        .collect()
}

#[test]
fn stack_is_repeated_and_takes_wildcards() {
    let home = checkout();
    assert_eq!(run(&home, "mark approve plans --filter addr:* --stack prod/*").code, 0);
    assert_eq!(run(&home, "check plans --stack prod/*").code, 0);
    assert_eq!(run(&home, "check plans --stack prod/* --stack staging/db").code, 1);
    assert_eq!(
        verdicts(&home, "plans --stack */app --stack prod/app"),
        ["prod/app approved", "staging/app unreviewed"]
    );
    for wrong in ["test/*", "prod/* --stack test/*", "app"] {
        let ran = run(&home, &format!("check plans --stack {wrong}"));
        assert!(ran.code == 2 && ran.stderr.contains("there is no stack"), "{wrong}");
    }
}

#[test]
fn marks_are_found_from_any_folder_and_stay_with_their_environment() {
    let home = checkout();
    run(&home, "mark approve plans --filter stack:prod/*");
    run(&home, "mark reject plans/prod --filter stack:db");
    assert_eq!(verdicts(&home, "plans/prod"), ["app approved", "db rejected"]);
    assert_eq!(verdicts(&home, "plans/staging"), ["app unreviewed", "db unreviewed"]);
    assert_eq!(verdicts(&home, "plans --stack prod/*"), ["prod/app approved", "prod/db rejected"]);
    assert_eq!(verdicts(&home, "plans/prod/db/plan.json"), ["- rejected"]);
    assert_eq!(verdicts(&home, "plans/staging/db/plan.json"), ["- unreviewed"]);

    run(&home, "mark approve plans/prod/db/plan.json --filter addr:*");
    run(&home, "mark clear plans/prod --filter stack:app");
    assert_eq!(
        verdicts(&home, "plans --stack prod/*"),
        ["prod/app unreviewed", "prod/db approved"]
    );
}

#[test]
fn by_matches_who_gave_the_verdict() {
    let home = checkout();
    for (user, verdict, stack) in [
        ("ann", "approve", "prod/app"),
        ("bob", "reject", "prod/db"),
        ("ann", "clear", "staging/db"),
    ] {
        let mut command = home.command(common::BINARY);
        command
            .env("USER", user)
            .args(["mark", verdict, "plans", "--filter", "addr:*", "--stack", stack]);
        finish(&mut command, b"");
    }
    assert_eq!(verdicts(&home, "plans --filter by:ann"), ["prod/app approved"]);
    assert_eq!(verdicts(&home, "plans --filter !by:*").len(), 2);
}

#[test]
fn the_report_names_every_destroy_and_heads_no_group_with_one_verdict() {
    let home = checkout();
    STACKS
        .iter()
        .for_each(|name| write_plan(&home, "old", name, if *name == "prod/app" { 3 } else { 2 }));
    run(&home, "mark reject plans --filter stack:prod/app --note wait");
    let flags = "--format markdown --since old --title a-->b --link https://ci.example.com/<1>";
    insta::assert_snapshot!(run(&home, &format!("show plans {flags}")).stdout);

    let short = run(&home, "show plans --format markdown --max-bytes 620").stdout;
    assert!(short.contains("`a_b.c` in `staging/db`") && !short.contains("<details"), "{short}");
    let shorter = run(&home, "show plans --format markdown --max-bytes 560").stdout;
    assert!(shorter.contains("#### Destroys") && !shorter.contains("#### Changes"), "{shorter}");
    assert_eq!(run(&home, "show plans --title x").code, 2);
}
