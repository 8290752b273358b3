//! The script of the GitHub Action, run as `action.yml` runs it.

#![cfg(unix)]

mod common;

use common::work::Work;
use common::{DEMO, Ran, plan_of};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde_json::json;

const DEFAULT_DENY: &str = "risk:high !is:approved\nis:rejected\n";

/// Runs the script with `inputs` as its variables, and returns the job's summary too.
fn run_action(work: &Work, inputs: &str) -> (Ran, String) {
    let summary = work.home.write("summary.md", "");
    let defaults = format!("DENY='{DEFAULT_DENY}' REVIEW= EXPECT= TITLE=");
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/action.sh");
    let line = format!("GITHUB_STEP_SUMMARY=summary.md {defaults} {inputs} bash '{script}'");
    (work.shell("sh", &line), std::fs::read_to_string(summary).unwrap())
}

#[test]
fn a_high_risk_fails_the_step_until_it_is_approved() {
    let manifest = include_str!("../action.yml");
    assert!(DEFAULT_DENY.lines().all(|query| manifest.contains(&format!("\n      {query}\n"))));
    let work = Work::new("");
    work.home.write("prod review.json", "");
    let inputs = format!("PLAN='{DEMO}' REVIEW='prod review.json' TITLE='--prod 1'");
    let (ran, summary) = run_action(&work, &inputs);
    assert_eq!(ran.code, 1, "{ran:?}");
    assert!(
        summary.contains("#### Destroys 10 objects") && summary.contains("prod 1"),
        "{summary}"
    );
    assert!(
        summary.contains("#### Check failed\n\n    replace aws_dynamodb_table.sessions: denied")
    );

    work.succeed(&format!("tfsift mark approve '{DEMO}' --filter risk:high --review prod*"));
    let (ran, summary) = run_action(&work, &inputs);
    assert!(ran.code == 0 && summary.contains("#### Check passed"), "{ran:?}");
    let (ran, _) = run_action(&work, &format!("{inputs} DENY="));
    assert!(ran.code == 1 && ran.stdout.contains(": unreviewed"), "{ran:?}");
    let (ran, _) = run_action(&work, &format!("{inputs} DENY='action:forget\n\naction:create\n'"));
    assert!(ran.code == 1 && ran.stdout.contains("denied by `action:create`"), "{ran:?}");

    work.succeed(&format!("tfsift mark reject '{DEMO}' --filter aws_vpc --review prod*"));
    assert_eq!(run_action(&work, &inputs).0.code, 1);
}

#[test]
fn what_cannot_be_checked_fails_the_step() {
    let work = Work::new("");
    work.home.write("units", "app\ndb\n");
    work.home.write("plans/app/plan.json", plan_of(&json!({"actions": ["create"]})));
    assert_eq!(run_action(&work, "PLAN=plans").0.code, 0);
    for (inputs, code) in
        [("PLAN=plans EXPECT=units", 1), ("PLAN=missing", 2), ("PLAN=plans DENY=no:such", 2)]
    {
        assert_eq!(run_action(&work, inputs).0.code, code, "{inputs}");
    }
}

#[test]
fn the_text_of_a_plan_is_neither_a_command_nor_markup() {
    let work = Work::new("");
    let address = r###"a_b.c["##[error] <img> @all"]"###;
    let entry = json!({"address": address, "change": {"actions": ["delete"]}});
    work.home
        .write("plan", json!({"format_version": "1.2", "resource_changes": [entry]}).to_string());
    let (ran, summary) = run_action(&work, "PLAN=plan DENY=");

    let lines = Vec::from_iter(ran.stdout.lines());
    let token = lines[0].strip_prefix("::stop-commands::").unwrap();
    assert!(token.len() == 32 && lines[1].contains(address), "{ran:?}");
    assert_eq!(lines[lines.len() - 1], format!("::{token}::"));

    let mut is_in_code = false;
    for event in Parser::new(&summary) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
            Event::End(TagEnd::CodeBlock) => is_in_code = false,
            Event::Text(text) => assert!(is_in_code || !text.contains("@all"), "{summary}"),
            Event::Html(html) | Event::InlineHtml(html) => assert!(!html.contains("<img>")),
            _ => {}
        }
    }
}
