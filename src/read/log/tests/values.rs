//! A value may look like a log's damage, or like a line of the engine. It is still a value.

use proptest::prelude::*;
use proptest::sample::select;

use super::{LABELS, STAMPS, each_line, prefixed, read};
use crate::plan::{BeforeAfter, PathStep, Value};
use crate::testing::seeded;

/// The signs of every repair, and the starts of the lines that the readers look for.
#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "resource &quot;", "&amp;", "\" -&gt; ", "</b> will be ", "<b>", "resource “", "”",
    "resource \"\"", "resource 'a' 'b' {", "\u{a0}resource", "Γöé Error: x", "[1m  # ", "[0m",
    "^[[1mPlan:", "\" ***", "resource \"a\" \"b\" ***", "2025-01-01T00:00:00Z 01O+", "```",
    "Continued in next comment", "NativeCommandError", "# a_b.c will be destroyed",
    "- resource \"a_b\" \"c\" {", "Plan: 9 to add, 0 to change, 0 to destroy.", "Error: no",
    "│ Error: no", "│ │", "Warning: x", "No changes. Your infrastructure", "Apply complete!",
    "Changes to Outputs:", "Terraform will perform the following actions:", "a_b.c: Creating...",
    "{\"format_version\":\"1.2\"}", "{\"@level\":\"info\"}", "msg=\"x\"", "- Unit app", "tf-path=x",
    "terragrunt plan", "Switched to workspace \"w\".", "EOT", "<<-EOT", " # forces replacement",
    "# (2 unchanged attributes hidden)", " -> ", "(known after apply)", "}", "]", "...", "\\n",
    "%0A", "\\", "\"", " ", "\n", "\n\n", "\r", "1", "x",
];

/// `QUOTED`, `LINES` and `ID` stand for the value. The rest is what a repair would falsify.
const PLAN: &str = r#"a_b.first: Refreshing state... [id=ID]

Terraform will perform the following actions:

  # a_b.first will be updated in-place
  ~ resource "a_b" "first" {
      ~ link = "a&b “c” 'd' <b>[0m" -> "a&amp;b \"\" Γöé ***"
    }

  # a_b.holder will be created
  + resource "a_b" "holder" {
      + lines  = <<-EOT
            first
LINES            last
        EOT
      + map    = {
          + QUOTED = 1
        }
      + quoted = QUOTED
    }

  # a_b.last will be destroyed
  - resource "a_b" "last" {
      - name = "" -> null
    }

Plan: 1 to add, 1 to change, 1 to destroy.

Changes to Outputs:
  + copy = QUOTED

Warning: Deprecated

Use another.
"#;

fn plan_with(value: &str) -> String {
    let quoted = serde_json::Value::from(value).to_string();
    let lines: String = value.split('\n').map(|line| format!("            {line}\n")).collect();
    let id = value.replace(['\n', '\r'], " ");
    let parts = aho_corasick::AhoCorasick::new(["QUOTED", "LINES", "=ID"]).unwrap();
    parts.replace_all(PLAN, &[quoted, lines, format!("={id}")])
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn no_value_changes_how_the_rest_is_read(
        fragments in prop::collection::vec(select(FRAGMENTS), 1..5),
        prefix in prop_oneof![Just(""), select(STAMPS), select(LABELS)],
    ) {
        let value = fragments.concat();
        let read_with = |value| {
            let (plan, prefix) = (plan_with(value), prefix.replace('&', "app"));
            let lines = plan.split('\n').enumerate().map(|(n, line)| prefixed(&prefix, n, line));
            read(&lines.collect::<Vec<_>>().join("\n"))
        };
        let (got, plain) = (read_with(&value), read_with("plain"));
        prop_assert_eq!((got.len(), got[0].changes.len()), (1, 4));
        let (got, plain) = (&got[0], &plain[0]);
        prop_assert_eq!(&got.diagnostics, &plain.diagnostics);
        prop_assert_eq!((&got.name, got.under_terragrunt), (&plain.name, plain.under_terragrunt));
        for at in [0, 2] {
            prop_assert_eq!(got.changes[at].values.expose().parse(), plain.changes[at].values.expose().parse());
        }
        let BeforeAfter { mut after, problem, .. } = got.changes[1].values.expose().parse();
        prop_assert_eq!(problem, None);
        let quoted = after.get_mut(&[PathStep::Key("quoted".into())]).cloned();
        prop_assert_eq!(quoted, Some(Value::String(value)));
    }
}

#[test]
fn a_damaged_plan_is_repaired_beside_one_that_is_not() {
    let clean = plan_with("resource &quot;");
    let escaped = plan_with("x").replace('&', "&amp;").replace('"', "&quot;").replace("a_b", "c_d");
    let stacks = read(&format!("{clean}\n{escaped}"));
    let link = |stack: usize| stacks[stack].changes[0].values.expose().parse();
    assert_eq!((link(0), link(1)), (read(&clean)[0].changes[0].values.expose().parse(), link(0)));
}

#[test]
fn an_escape_sequence_without_an_end_takes_only_its_line() {
    let stacks = read(&plan_with("title").replace("            title", "            \x1b]0;title"));
    assert_eq!((stacks[0].changes.len(), stacks[0].status.is_incomplete()), (4, false));
}

#[test]
fn single_quotes_are_read_as_double_ones() {
    let plan = include_str!("../../../../tests/fixtures/deposed.terraform-1.15.5/plan.txt");
    super::assert_same(&read(&each_line(plan, |l| l.replace('"', "'")))[0], plan, "single quotes");
}

#[test]
fn a_block_whose_names_are_damaged_is_read_and_shown_as_it_came() {
    let plan = "  # a_b.c will be created\n  + resource a_b c {\n      + size = 2\n    }\n";
    let printed = crate::testing::everything_printed(plan);
    assert!(printed.contains("+ size  2") && printed.contains("+ resource a_b c {"), "{printed}");
}
