//! What the commands print, and how they exit.

mod common;

use common::{Home, fixture, pipe, run};

#[test]
fn show_prints_the_tree_with_diffs() {
    insta::assert_snapshot!(run(&["show", "--demo", "--filter", "module:network,service"]).stdout);
}

#[test]
fn a_summary_leaves_the_diffs_out() {
    let plan = fixture("refactor.opentofu-1.11.5/plan.txt");
    insta::assert_snapshot!(run(&["show", &plan, "--summary"]).stdout);
}

#[test]
fn what_is_no_plan_gets_one_message() {
    for (input, cause) in [
        ("", "empty"),
        (" \n", "empty"),
        ("Please review the plan by Friday.\n", "not a Terraform or OpenTofu plan"),
        ("resource \"a_b\" \"c\" {\n  size = 1\n}\n", "not a Terraform or OpenTofu plan"),
        (r#"{"version": 4, "serial": 3, "lineage": "x", "resources": []}"#, "a state"),
        (r#"{"format_version": "1.0", "values": {}}"#, "a state"),
        (r#"{"format_version": "2.0", "planned_values": {}}"#, "format 2.0"),
        (r#"{"encrypted_data": "AAAA"}"#, "encrypted"),
        (r#"{"format_version": "1.2", "planned_values": {"#, "cut off"),
    ] {
        let ran = pipe(input, &["show"]);
        assert_eq!((ran.code, &*ran.stdout, ran.stderr.lines().count()), (2, "", 1), "{input}");
        assert!(ran.stderr.contains(cause), "{input}: {}", ran.stderr);
    }
}

#[test]
fn an_empty_selection_prints_nothing() {
    // The first would match fuzzily, and the second matches an output.
    for filter in ["dynmo", "instance_ips"] {
        let ran = run(&["targets", "--demo", "--filter", filter]);
        assert_eq!((ran.code, &*ran.stdout), (1, ""), "{filter}");
    }
}

#[test]
fn a_mistyped_filter_lists_what_is_valid() {
    let ran = run(&["show", "--demo", "--filter", "action:dlete"]);
    assert_eq!(ran.code, 2);
    assert!(ran.stderr.contains("create, update, delete"), "{}", ran.stderr);
}

#[test]
fn lines_are_raw_addresses() {
    let ran = run(&[
        "targets",
        "--demo",
        "--filter",
        "type:aws_subnet action:delete",
        "--format",
        "lines",
    ]);
    assert_eq!(ran.stdout, "module.network.aws_subnet.this[\"legacy-c\"]\n");
}

#[test]
#[cfg(unix)]
fn every_address_survives_xargs() {
    use common::{listed, read_fixture, report};

    let plan = read_fixture("keys.terraform-1.15.5/plan.json");
    let export = pipe(&plan, &["targets", "--filter", "terraform_data.item !hash"]).stdout;
    let words =
        common::finish(Home::new().command("xargs").args(["printf", r"%s\n"]), export.as_bytes());
    let changes = listed(&report(&plan)["stacks"][0]["changes"]);
    let items = changes
        .iter()
        .filter(|line| !line.contains("hash"))
        .filter_map(|line| line.split_once(" terraform_data.item"));
    let wanted: Vec<_> =
        items.map(|(_, key)| format!("-target=terraform_data.item{key}")).collect();
    assert_eq!(wanted.len(), 28);
    assert_eq!(words.stdout.lines().collect::<Vec<_>>(), wanted);
}

#[test]
#[cfg(unix)]
fn a_closed_pipe_is_no_error() {
    let script = format!(
        "({} show --demo --unchanged --color always; echo $? >&2) | head -c 1",
        common::BINARY
    );
    let ran = common::finish(Home::new().command("sh").args(["-c", &script]), b"");
    assert_eq!((ran.stdout.len(), &*ran.stderr), (1, "0\n"));
}

#[test]
fn the_default_quoting_is_that_of_the_system() {
    let export = run(&["targets", "--demo", "--filter", "addr:aws_dynamodb_table.orders"]).stdout;
    let quote = if cfg!(windows) { "'" } else { "" };
    assert_eq!(export, format!("{quote}-target=aws_dynamodb_table.orders{quote}\n"));
}

#[test]
fn the_man_page_and_the_completions_know_every_command() {
    for args in
        [&["man"][..], &["completions", "bash"], &["completions", "zsh"], &["completions", "fish"]]
    {
        let ran = run(args);
        assert!(
            ran.code == 0
                && ["targets", "against", "widen"].iter().all(|word| ran.stdout.contains(word)),
            "{args:?}"
        );
    }
    let page = run(&["man"]).stdout;
    let commands = page.split("\n.SH ").find(|section| section.starts_with("COMMANDS")).unwrap();
    assert!(commands.contains(".SS tfsift man"), "{commands}");
}

#[test]
fn each_command_has_examples_and_they_work() {
    let home = Home::new();
    let plan = std::fs::read(fixture("targeting/modules/tfplan")).unwrap();
    home.write("full.tfplan", &plan);
    home.write("reviewed.tfplan", &plan);
    for command in ["show", "targets", "mark", "check"] {
        let help = run(&[command, "--help"]).stdout;
        let examples: Vec<_> =
            help.lines().filter_map(|line| line.strip_prefix("  tfsift ")).collect();
        assert!(!examples.is_empty(), "{help}");
        for example in examples {
            let ran =
                home.run(&Vec::from_iter(example.split(' ').map(|word| word.trim_matches('\''))));
            assert!(example.starts_with(command) && ran.code < 2, "{example}: {ran:?}");
        }
    }
    assert!(run(&["--help"]).stdout.contains("\n  tfsift --demo\n"));
    assert_eq!(run(&["--version"]).stdout, format!("tfsift {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_markdown_summary_leaves_the_diffs_out() {
    let summary = run(&["show", "--demo", "--format", "markdown", "--summary"]).stdout;
    assert!(summary.contains("- replace `aws_dynamodb_table.sessions`, high risk"), "{summary}");
    assert!(!summary.contains("```"));
}
