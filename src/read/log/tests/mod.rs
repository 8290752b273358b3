//! Clean plans, wrapped in many ways, must read as they do bare.

mod errors;
mod values;

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value as Json;

use crate::plan::{BeforeAfter, Severity, Stack, ValueProblem};
use crate::testing::seeded;

const PLANS: [&str; 6] = [
    include_str!("../../../../tests/fixtures/aws-day2.terraform-1.15.5/plan.ansi.txt"),
    include_str!("../../../../tests/fixtures/deposed.terraform-1.15.5/plan.txt"),
    include_str!("../../../../tests/fixtures/errored.terraform-1.15.5/plan.ansi.txt"),
    include_str!("../../../../tests/fixtures/keys.terraform-1.15.5/plan.txt"),
    include_str!("../../../../tests/fixtures/refactor.opentofu-1.11.5/plan.txt"),
    include_str!("../../../../tests/fixtures/values.terraform-1.15.5/plan.txt"),
];

const STREAM: &str =
    include_str!("../../../../tests/fixtures/refactor.opentofu-1.11.5/stream.jsonl");

/// Prefixes that name no writer. `@` is a clock, `#` the line's number and `%` an id of its own.
const STAMPS: &[&str] = &[
    "",
    "2025-03-11T08:@.0022035Z ",
    "[2025-03-11T08:@.002Z] ",
    "2025/03/11 08:@ [INFO] ",
    "Mar 11 08:@ ",
    "[8:@ AM] ",
    "08:@\t",
    "2025-03-11T08:@+01:00 stdout F ",
    "2025-03-11 08:@,118 - INFO - ",
    "\x1b[90m08:@\x1b[0m ",
    "[   #.25s] ",
    "#\t",
    "#: ",
    "08:@ req=% | ",
    "> ",
    "> > ",
    "    ",
];

/// Prefixes that name the writer `&`.
const LABELS: &[&str] = &[
    "[&] ",
    "&  | ",
    "&: ",
    "(&) ",
    "08:@.326 STDOUT [&] tofu: ",
    "time=2025-03-11T08:@Z level=stdout prefix=& tf-path=terraform msg=",
    "deploy\t&\t2025-03-11T08:@.1Z ",
    "\x1b[36m&\x1b[0m │ ",
    "Mar 11 08:@ builder &[812]: ",
];

const UNITS: [&str; 3] = ["live/db", "app-1", "app-2"];

#[derive(Debug, PartialEq)]
struct Gist {
    changes: Vec<(String, BeforeAfter)>,
    errors: usize,
    incomplete: bool,
}

fn read(text: &str) -> Vec<Stack> {
    crate::read::stacks(text.as_bytes()).unwrap()
}

fn summary(stack: &Stack) -> Gist {
    let change = |c: &crate::plan::Change| {
        (format!("{:?} {} {:?}", c.action, c.address, c.deposed), c.values.expose().parse())
    };
    let errors =
        stack.diagnostics.expose().iter().filter(|d| d.severity == Severity::Error).count();
    Gist {
        changes: stack.changes.iter().map(change).collect(),
        errors,
        incomplete: stack.status.is_incomplete(),
    }
}

fn assert_same(got: &Stack, plan: &str, what: &str) {
    let (got, wanted) = (summary(got), summary(&read(plan)[0]));
    for (got, wanted) in got.changes.iter().zip(&wanted.changes) {
        assert_eq!(got, wanted, "{what}");
    }
    assert_eq!(
        (got.changes.len(), got.errors, got.incomplete),
        (wanted.changes.len(), wanted.errors, wanted.incomplete),
        "{what}"
    );
}

fn prefixed(prefix: &str, number: usize, line: &str) -> String {
    let clock = format!("{:02}:{:02}", number / 600 % 60, number / 10 % 60);
    let id = format!("{:08x}", (number as u32).wrapping_mul(2_654_435_761));
    prefix.replace('#', &number.to_string()).replace('@', &clock).replace('%', &id) + line
}

/// Takes a few lines from each plan in turn, as `turns` says.
fn interleaved(plans: &[&str], label: &str, turns: &[usize]) -> Vec<String> {
    let mut left: Vec<_> = plans.iter().map(|plan| plan.lines().peekable()).collect();
    let mut lines = Vec::new();
    for (turn, count) in turns.iter().cycle().enumerate() {
        let unit = turn % plans.len();
        for line in left[unit].by_ref().take(*count) {
            lines.push(prefixed(&label.replace('&', UNITS[unit]), lines.len(), line));
        }
        if left.iter_mut().all(|lines| lines.peek().is_none()) {
            break;
        }
    }
    lines
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn wrapping_changes_nothing(
        plans in prop::collection::vec(select(&PLANS), 1..=3),
        label in select(LABELS),
        labelled: bool,
        stamps in prop::collection::vec(select(STAMPS), 0..=2),
        turns in prop::collection::vec(1..40_usize, 1..8),
        line_end in select(&["\n", "\r\n"]),
    ) {
        let label = if labelled || plans.len() > 1 { label } else { "" };
        let mut lines = interleaved(&plans, label, &turns);
        for stamp in &stamps {
            lines = lines.iter().enumerate().map(|(n, line)| prefixed(stamp, n, line)).collect();
        }
        let stacks = read(&format!("Job started{line_end}{}{line_end}", lines.join(line_end)));
        let what = format!("{label:?} within {stamps:?}");
        prop_assert_eq!(stacks.len(), plans.len(), "{}", what);
        for (plan, unit) in plans.iter().zip(UNITS) {
            let is_own = |s: &&Stack| plans.len() == 1 || s.name.as_deref() == Some(unit);
            assert_same(stacks.iter().find(is_own).expect(&what), plan, &what);
        }
    }
}

fn each_line(plan: &str, change: impl Fn(&str) -> String) -> String {
    plan.lines().map(|line| change(line) + "\n").collect()
}

fn wrapped_at_spaces(width: usize, line: &str) -> String {
    let spaces =
        line.match_indices(' ').map(|(at, _)| at).filter(|at| !line[..*at].trim().is_empty());
    match spaces.take_while(|at| *at <= width).last().filter(|_| line.len() > width) {
        Some(at) => format!(
            "{}\n{}",
            line[..at].trim_end(),
            wrapped_at_spaces(width, line[at..].trim_start())
        ),
        None => line.to_owned(),
    }
}

fn cut_at(width: usize, text: &str) -> String {
    let rows = |line: &str| {
        let characters: Vec<_> = line.chars().collect();
        characters.chunks(width).map(String::from_iter).collect::<Vec<_>>().join("\n")
    };
    each_line(text, rows)
}

#[test]
fn other_forms_read_as_the_plan_does() {
    let coloured = PLANS[0];
    let plan = include_str!("../../../../tests/fixtures/aws-day2.terraform-1.15.5/plan.txt");
    let json = |text: &str| Json::from(text).to_string();
    let forms = [
        ("escape bytes dropped", coloured.replace('\x1b', "")),
        ("escape bytes in caret notation", coloured.replace('\x1b', "^[")),
        (
            "escape bytes as syslog writes them",
            each_line(coloured, |l| {
                format!("Mar 11 08:14:02 ci tf[7]: {}", l.replace('\x1b', "#033"))
            }),
        ),
        ("carriage returns alone", plan.replace('\n', "\r")),
        ("no-break spaces in headers", plan.replace("  # ", "\u{a0}\u{a0}#\u{a0}")),
        ("no-break spaces", plan.replace("  ", "\u{a0} ").replace(" resource", "\u{a0}resource")),
        ("HTML", plan.replace('>', "&gt;").replace('<', "&lt;").replace('"', "&quot;")),
        (
            "a blank line after each",
            each_line(plan, |l| {
                if l.contains("EOT") || l.starts_with("          ") {
                    l.into()
                } else {
                    format!("{l}\n")
                }
            }),
        ),
        (
            "Docker's JSON log",
            each_line(coloured, |l| {
                format!(r#"{{"log":{},"stream":"stdout"}}"#, json(&format!("{l}\n")))
            }),
        ),
        (
            "JSON lines behind a stamp",
            each_line(plan, |l| format!(r#"08:14:02 {{"message":{}}}"#, json(l))),
        ),
        ("quoted key=value", each_line(plan, |l| format!("level=info msg={}", json(l)))),
        ("one JSON string", format!(r#"{{"id": 7, "body": {}}}"#, json(plan))),
        (
            "a JSON string in a report",
            format!("ok: [localhost] => {{\n    \"stdout\": {},\n}}\n", json(plan)),
        ),
        (
            "an array of lines",
            format!("{:#}", serde_json::json!({"lines": plan.lines().collect::<Vec<_>>()})),
        ),
        ("a Python literal", format!("stdout=b'{}')", plan.replace('\n', "\\n"))),
        (
            "numbers on lines of their own",
            plan.lines().zip(1..).map(|(line, n)| format!("{n}\n{line}\n")).collect(),
        ),
        (
            "numbers run into the text",
            plan.lines().zip(1..).map(|(line, n)| format!("{n}{line}\n")).collect(),
        ),
        (
            "directly behind a fence",
            format!("{{code}}{}", &plan[plan.find("  # aws_dyn").unwrap()..]),
        ),
        ("a workflow command", format!("::debug::stdout: {}", plan.replace('\n', "%0A"))),
        ("a space after each line", each_line(plan, |line| format!("{line} "))),
        ("padded to a terminal's width", each_line(plan, |line| format!("{line:120}"))),
        ("a narrow terminal", cut_at(72, plan)),
        (
            "a narrow terminal around a prefix",
            cut_at(100, &each_line(plan, |l| format!("08:14:02.326 STDOUT [db] tofu: {l}"))),
        ),
        ("a mail", each_line(plan, |line| wrapped_at_spaces(72, line))),
        ("printed twice", format!("{plan}\n$ terraform apply\n{coloured}")),
        (
            "below its own summary",
            format!("Plan: 8 to add, 12 to change, 10 to destroy.\n\n{plan}"),
        ),
    ];
    for (what, text) in forms {
        let stacks = read(&text);
        assert_eq!(stacks.len(), 1, "{what}");
        assert_same(&stacks[0], plan, what);
    }
}

#[test]
fn an_edit_that_padding_hides_is_not_taken_for_no_edit() {
    let plan = r#"
  # a_b.c will be updated in-place
  ~ resource "a_b" "c" {
      ~ script = <<-EOT
          - two_
          + two
        EOT
    }"#
    .replace("two_", "two ");
    let problem = |text: &str| read(text)[0].changes[0].values.expose().parse().problem;
    assert_eq!(problem(&plan), None);
    assert_eq!(
        problem(&each_line(&plan, |line| format!("{line:80}"))),
        Some(ValueProblem::Unparsed)
    );
}

#[test]
fn a_stream_that_went_through_jq_reads_as_it_did() {
    let events: Vec<Json> = STREAM.lines().map(|line| line.parse().unwrap()).collect();
    let spread = events.iter().map(|event| format!("{event:#}\n")).collect();
    let array = Json::from(events);
    for text in [spread, format!("{array:#}"), format!("{array}")] {
        let stacks = read(&text);
        assert_same(&stacks[0], STREAM, &text[..30]);
        assert_eq!(stacks[0].diagnostics, read(STREAM)[0].diagnostics);
    }
}

#[test]
fn a_damaged_event_makes_the_stream_incomplete() {
    assert!(!read(STREAM)[0].status.is_incomplete());
    let stacks = read(&STREAM[..STREAM.rfind("\"detail\"").unwrap()]);
    assert!(stacks[0].status.is_incomplete());
    assert_eq!(
        stacks[0].diagnostics.expose()[0].summary,
        "An event of the stream is cut off or damaged"
    );
}

#[test]
fn lost_layout_loses_no_change() {
    let plan = include_str!("../../../../tests/fixtures/aws-day2.terraform-1.15.5/plan.txt");
    let names = |stack: &Stack| {
        summary(stack).changes.into_iter().map(|(name, _)| name).collect::<Vec<_>>()
    };
    for text in [
        each_line(plan, |line| line.trim().to_owned()),
        plan.split_whitespace().collect::<Vec<_>>().join(" "),
    ] {
        let stacks = read(&text);
        assert_eq!(names(&stacks[0]), names(&read(plan)[0]));
        assert!(!stacks[0].status.is_incomplete());
        assert!(
            stacks[0].changes.iter().all(|change| change.values.expose().parse().problem.is_none())
        );
    }
}

#[test]
fn a_change_that_is_only_mentioned_is_listed_and_flagged() {
    let stacks = read("The log said (roughly) # aws_db_instance.main will be destroyed, I think\n");
    assert_eq!(stacks[0].changes[0].address.as_str(), "aws_db_instance.main");
    assert!(stacks[0].status.is_incomplete());
}

#[test]
fn a_plan_in_two_forms_is_one_stack_with_the_values_of_the_json() {
    let text = include_str!("../../../../tests/fixtures/aws-day2.terraform-1.15.5/plan.txt");
    let stacks =
        read(&each_line(&format!("{text}{}", crate::testing::DEMO), |l| format!("08:14:02 {l}")));
    assert_eq!(stacks.len(), 1);
    assert!(stacks[0].changes[0].values.expose().original_text().is_none());
    assert_eq!(stacks[0].diagnostics.expose()[0].summary, "Argument is deprecated");
}

#[test]
fn the_messages_of_other_programs_are_not_the_engines() {
    let log = format!(
        "Warning: Permanently added 'git.example' to known hosts.\ncloning\n{}\n\nError: Process completed with exit code 1.\n",
        PLANS[1]
    );
    assert_eq!(read(&format!("fetching\n{log}"))[0].diagnostics.expose(), &[]);
}

#[test]
fn each_string_of_a_document_is_read() {
    let comments = serde_json::json!({"comments": [{"body": PLANS[1]}, {"body": PLANS[3]}]});
    let counts: Vec<_> =
        read(&comments.to_string()).iter().map(|stack| stack.changes.len()).collect();
    assert_eq!(counts, [4, 39]);
}

#[test]
fn equal_plans_under_different_names_stay_apart() {
    for title in [
        "##[group]&",
        "Terraform plan in __&__",
        "Switched to workspace \"&\".",
        "Directory: & | Workspace: default",
    ] {
        let text = ["dev", "prod"]
            .map(|name| format!("{}\n{}", title.replace('&', name), PLANS[1]))
            .concat();
        let names: Vec<_> = read(&text).into_iter().filter_map(|stack| stack.name).collect();
        assert_eq!(names, ["dev", "prod"], "{title}");
    }
}

#[test]
fn a_unit_without_a_plan_is_listed_as_incomplete() {
    let fine = "No changes. Your infrastructure matches the configuration.";
    for text in [
        format!(
            "### dir: `dev` workspace: `default`\n{fine}\n### dir: `prod` workspace: `default`\n**Plan Failed**: locked\n"
        ),
        format!(
            "12:00:00.1 STDOUT [dev] tofu: {fine}\n12:00:00.2 STDOUT [prod] tofu: a_b.c: Refreshing state...\n"
        ),
    ] {
        let stacks: Vec<_> = read(&text)
            .into_iter()
            .map(|stack| (stack.name.unwrap(), stack.status.is_incomplete()))
            .collect();
        assert_eq!(stacks, [("dev".into(), false), ("prod".into(), true)], "{text}");
    }
}

#[test]
fn a_block_that_is_cut_off_does_not_take_in_the_rest_of_the_log() {
    let cut = &PLANS[1][..PLANS[1].find("      - input").unwrap()];
    assert!(
        !crate::testing::everything_printed(&format!("{cut}+ export TOKEN=CANARY\n"))
            .contains("CANARY")
    );
}

#[test]
fn plans_under_one_title_get_distinct_names() {
    let titled = |plan| format!("### dir: `a` workspace: `w`\n{plan}\n");
    let plan = |name| {
        format!(
            "Terraform will perform the following actions:\n\n  # a_b.{name} will be created\n  + resource \"a_b\" \"{name}\" {{}}\n\nPlan: 1 to add, 0 to change, 0 to destroy.\n"
        )
    };
    let stacks = read(&["x", "y", "z"].map(plan).map(titled).concat());
    let names: Vec<_> = stacks.iter().filter_map(|stack| stack.name.as_deref()).collect();
    assert_eq!(names, ["a", "a (w)", "a (3)"]);
}
