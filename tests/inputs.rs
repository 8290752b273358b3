//! Plans in the forms that people have them in.

mod common;

#[cfg(unix)]
use common::terminal::Terminal;
use common::{DEMO, Home, change, fixture, listed, pipe, read_fixture, report, run};
use serde_json::{Value, json};

fn report_of(name: &str) -> Value {
    run(&["show", &fixture(name), "--format", "json"]).json()
}

/// Such as `dev: 2 changes, 1 error, incomplete` for each stack.
fn overview(report: &Value) -> Vec<String> {
    let line = |stack: &Value| {
        let count = |key: &str, test: &dyn Fn(&Value) -> bool| {
            stack[key].as_array().unwrap().iter().filter(|e| test(e)).count()
        };
        let mut line =
            format!("{}: {}", stack["name"].as_str().unwrap_or("-"), count("changes", &|_| true));
        for severity in ["error", "warning"] {
            line += &format!(" {severity}")
                .repeat(count("diagnostics", &|d| d["severity"] == severity));
        }
        line += &" unparsed".repeat(count("changes", &|change| change.get("unparsed").is_some()));
        line + if stack["incomplete"] == true { " incomplete" } else { "" }
    };
    report["stacks"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn pasted_forms_give_their_stacks() {
    for (name, stacks) in [
        ("atlantis-diff-markers.md", &["cluster: 4"][..]),
        (
            "atlantis-multi-project.md",
            &["envs/dev: 2", "envs/prod: 2", "envs/sandbox: 0", "envs/shared: 0 error"],
        ),
        ("atlantis-split-comment.md", &["core: 3"]),
        ("buildkite-raw.log", &["-: 3"]),
        ("cdktf-prefix.txt", &["jobs-dev: 2"]),
        ("digger-comment.md", &["reports: 1", "portal: 2"]),
        ("fragment-body-only.md", &["-: 1 incomplete"]),
        ("github-actions-masked-braces.log", &["-: 3"]),
        ("gitlab-raw.log", &["-: 3"]),
        ("issue-collapsed-error.txt", &["-: 0 error"]),
        ("issue-legacy-apply-error.txt", &["-: 0 error"]),
        ("legacy-0-11.txt", &["-: 5"]),
        ("powershell-utf16-text.txt", &["-: 2 warning"]),
        (
            "pr-page-terragrunt-flat.txt",
            &["/srv/ci/live/stage/base: 3", "/srv/ci/live/stage/apps: 4"],
        ),
        ("script-typescript.log", &["-: 2"]),
        ("setup-terraform-json-wrapper.json", &["-: 4"]),
        ("terramate-run.txt", &["/stacks/storage: 1", "/stacks/audit: 0", "/stacks/compute: 2"]),
        ("tfcmt-comment.md", &["gcp/prod: 3"]),
        ("truncated-head.txt", &["-: 3 incomplete"]),
        ("truncated-tail.txt", &["-: 4 incomplete"]),
    ] {
        assert_eq!(overview(&report_of(&format!("pasted/{name}"))), stacks, "{name}");
    }
}

#[test]
fn terragrunt_units_are_told_apart_with_or_without_labels() {
    let labelled = overview(&report_of("units.terragrunt-1.0.6/log-json.jsonl"));
    assert_eq!(labelled, ["dns: 0", "network: 1", "apps/green: 31", "apps/blue: 31"]);

    let mixed = report_of("units.terragrunt-0.85.1/forward-stdout.txt");
    assert_eq!(overview(&mixed), ["-: 1", "-: 0", "-: 31", "-: 31"]);
    for (stack, own, other) in [(2, "app:2.0", "app:1.1"), (3, "app:1.1", "app:2.0")] {
        let values = mixed["stacks"][stack].to_string();
        assert!(values.contains(own) && !values.contains(other), "{values}");
    }
}

#[test]
fn a_folder_names_its_plans_and_reports_one_that_is_damaged() {
    let home = Home::new();
    let plan = std::fs::read(DEMO).unwrap();
    home.write("out/apps/web/tfplan.json", &plan);
    home.write("out/dns/tfplan.json", &plan[..500]);
    home.write("out/dns/README.md", "About DNS\n");
    let report = home.run(&["show", "out", "--format", "json"]).json();
    assert_eq!(overview(&report), ["apps/web: 26", "dns: 0 incomplete"]);
    let narrowed = home.run(&["show", "out", "--stack", "web", "--format", "json"]).json();
    assert_eq!(overview(&narrowed), ["apps/web: 26"]);
}

#[test]
#[cfg(unix)]
fn a_broken_file_among_plans_is_reported_and_other_files_are_not() {
    let plan = std::fs::read_to_string(DEMO).unwrap();
    let stacks = |good: &str, other: &str, content: &str| {
        let home = Home::new();
        home.write(&format!("out/{good}"), &plan);
        home.write(&format!("out/{other}"), content);
        std::os::unix::fs::symlink("nowhere", home.path().join("out/link")).unwrap();
        overview(&home.run(&["show", "out", "--format", "json"]).json()).len()
    };
    for broken in ["", "{\"format_version\": oops}", "No credentials"] {
        assert_eq!(stacks("dev.json", "prod.json", broken), 2, "{broken}");
    }
    let state = r#"{"format_version": "1.0", "values": {}}"#;
    assert_eq!(stacks("dev/tfplan.json", "prod/tfplan.json", state), 2);
    for (name, content) in [
        ("package.json", r#"{"variables": [1]}"#),
        ("state.json", state),
        ("notes.txt", ""),
        ("planning.md", "Soon"),
    ] {
        assert_eq!(stacks("dev.json", name, content), 1, "{name}");
    }
}

#[test]
fn a_compressed_plan_is_called_that() {
    let ran = common::pipe(b"\x1f\x8b\x08\x00\x00", &["show"]);
    assert!(ran.code == 2 && ran.stderr.contains("compressed"), "{}", ran.stderr);
}

#[test]
fn several_files_and_several_documents_are_several_stacks() {
    let (home, other) = (Home::new(), read_fixture("deposed.terraform-1.15.5/plan.json"));
    home.write("a.json", &other);
    let files = home.run(&["show", "a.json", "--demo", "--format", "json"]).json();
    assert_eq!(overview(&files), ["a.json: 4", "demo: 26"]);
    let documents = [other.clone(), std::fs::read_to_string(DEMO).unwrap(), other].concat();
    assert_eq!(overview(&report(documents)), ["-: 4", "-: 26"]);
}

#[test]
fn flat_attributes_become_paths() {
    let report = report_of("pasted/legacy-0-11.txt");
    let database = &change(&report, "aws_db_instance.main")["attributes"];
    assert_eq!(
        (&database[1]["path"], &database[1]["after"]),
        (&json!(["tags", "backup"]), &json!("nightly"))
    );
    let replaced =
        change(&report, "module.web.aws_instance.app[0]")["attributes"].as_array().unwrap();
    let forcing: Vec<_> = replaced
        .iter()
        .filter(|a| a["forces_replacement"] == true)
        .map(|a| &a["path"][0])
        .collect();
    assert_eq!(forcing, ["ami"]);
}

#[test]
fn the_stream_lists_changes_and_says_that_it_has_no_attributes() {
    let stream = "refactor.opentofu-1.11.5/stream.jsonl";
    let changes = |name| listed(&report_of(name)["stacks"][0]["changes"]);
    assert_eq!(changes(stream), changes("refactor.opentofu-1.11.5/plan.json"));
    assert!(run(&["show", &fixture(stream)]).stdout.contains("holds no attributes"));
    assert_eq!(run(&["targets", &fixture(stream), "--filter", "!attr:input"]).code, 2);
}

/// `report` without what only the source tells.
fn without_causes(mut report: serde_json::Value) -> serde_json::Value {
    let stack = report["stacks"][0].as_object_mut().unwrap();
    stack.remove("causes");
    for entry in stack.values_mut().filter_map(|list| list.as_array_mut()).flatten() {
        let from_source = ["causes", "caused_by", "location", "dependents", "provisioners"];
        for attribute in entry["attributes"].as_array_mut().into_iter().flatten() {
            attribute.as_object_mut().unwrap().remove("expected");
        }
        entry.as_object_mut().unwrap().retain(|key, _| !from_source.contains(&key.as_str()));
    }
    report
}

#[test]
fn a_saved_plan_reads_as_its_json_does() {
    for case in ["refactor.opentofu-1.11.5", "values.terraform-1.15.5"] {
        assert_eq!(
            without_causes(report_of(&format!("saved/{case}/tfplan"))),
            without_causes(report_of(&format!("saved/{case}/plan.json"))),
            "{case}"
        );
    }
}

#[test]
fn a_saved_plan_shows_no_secret_that_it_fails_to_mark() {
    for (case, needs_engine) in [
        ("schema-marks-old-state.terraform-1.11.2", false),
        ("schema-marks-old-state-destroy.terraform-1.15.5", false),
        ("schema-marks-old-state-no-refresh.terraform-1.15.5", true),
        ("schema-marks.terraform-1.7.5", true),
    ] {
        let shown = run(&["show", "--unchanged", &fixture(&format!("saved/{case}/tfplan"))]).stdout;
        assert!(shown.contains("Plan: ") && !shown.contains("CANARY"), "{case}: {shown}");
        assert_eq!(shown.contains("Values are hidden"), needs_engine, "{case}");
    }
}

#[test]
#[cfg(unix)]
fn the_engine_reads_a_saved_plan_whose_marks_are_lacking() {
    use std::os::unix::fs::PermissionsExt;

    let (home, case) = (Home::new(), fixture("saved/schema-marks.terraform-1.7.5"));
    let engine = home.write(
        "terraform",
        format!("#!/bin/sh\n[ \"$1 $2\" = 'show -json' ] && /bin/cat '{case}/plan.json'\n"),
    );
    std::fs::set_permissions(engine, std::fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = home.command(common::BINARY);
    command.env("PATH", home.path()).args(["show", "--format", "json", &format!("{case}/tfplan")]);
    assert_eq!(
        without_causes(common::finish(&mut command, b"").json()),
        without_causes(report_of("saved/schema-marks.terraform-1.7.5/plan.json"))
    );
}

#[test]
fn a_failed_apply_tells_how_far_each_change_got() {
    let log = read_fixture("failed-apply.terraform-1.15.5/apply.ansi.txt");
    let report = report(&log);
    let names = ["config", "database", "migration[0]", "report[0]"];
    let outcomes = names.map(|name| &change(&report, &format!("terraform_data.{name}"))["outcome"]);
    assert_eq!(outcomes, ["applied", "not recreated", "failed", "not started"]);
    assert!(
        pipe(&log, &["show"])
            .stdout
            .lines()
            .next()
            .unwrap()
            .contains("Destroyed and not created again")
    );

    let retry = pipe(&log, &["targets", "--filter", "is:unfinished", "--format", "lines"]).stdout;
    assert_eq!(
        retry,
        "terraform_data.database\nterraform_data.migration[0]\nterraform_data.report[0]\n"
    );
}

#[test]
fn an_apply_without_its_plan_lists_its_steps() {
    let stack = &report(
        "a_b.c: Creating...\na_b.d: Destroying... [id=1]\na_b.d: Destruction complete after 0s\n",
    )["stacks"][0];
    assert_eq!(listed(&stack["steps"]), ["create a_b.c", "delete a_b.d"]);
    assert_eq!(
        [&stack["steps"][0]["outcome"], &stack["steps"][1]["outcome"]],
        ["running", "destroyed"]
    );
    assert_eq!(stack["incomplete"], true);
}

#[test]
fn a_cut_anywhere_before_the_summary_is_noticed() {
    let plan = read_fixture("deposed.terraform-1.15.5/plan.txt");
    for end in (1..plan.find("\nPlan: ").unwrap()).step_by(97) {
        let ran = pipe(&plan.as_bytes()[..end], &["show", "--format", "json"]);
        assert!(ran.code == 2 || ran.json()["stacks"][0]["incomplete"] == true, "cut at {end}");
    }
}

#[test]
fn what_is_elided_is_flagged_and_what_is_garbled_is_kept() {
    let plan = read_fixture("deposed.terraform-1.15.5/plan.txt");
    let line = r#"~ triggers_replace = "3" -> "2""#;
    assert_eq!(overview(&report(plan.replace(line, "[...]"))), ["-: 4 unparsed incomplete"]);
    let garbled = report(plan.replace(line, "~ triggers_replace := 3 to 2"));
    assert!(garbled["stacks"][0]["changes"][1]["unparsed"].as_str().unwrap().contains(":= 3 to 2"));
}

#[test]
#[cfg(unix)]
fn a_pipe_shows_its_latest_line_and_leaves_the_keyboard_to_the_engine() {
    let home = Home::new();
    let engine = r#"printf 'a_b.c: Refreshing state...'; read _ </dev/tty
        printf '\nvar.region\n  Enter a value: '; read region </dev/tty; echo "$region" >answer
        printf "\nOnly 'yes' will be accepted to approve.\n\n  Enter a value: "; read _ </dev/tty
        echo; cat "$PLAN""#;
    let mut terminal = Terminal::run(&home, &format!(r#"({engine}) | "$TFSIFT""#));
    for (shown, answer) in [
        ("a_b.c: Refreshing", "\r"),
        ("var.region  Enter a value:", "eu\r"),
        ("nothing has been reviewed", "no\r"),
    ] {
        terminal.wait_for(shown);
        terminal.press(answer);
    }
    terminal.wait_for("0 of 26 reviewed");
    assert_eq!(std::fs::read_to_string(home.path().join("answer")).unwrap(), "eu\n");
}

#[test]
fn a_saved_plan_of_a_real_provider_needs_no_engine() {
    let changes = |plan: &str| {
        common::run(&["show", plan, "--format", "json"]).json()["stacks"][0]["changes"].take()
    };
    let saved = changes(&fixture("saved/aws-day2.terraform-1.15.5/tfplan"));
    assert_eq!(listed(&saved), listed(&changes(common::DEMO)));
    assert!(saved.to_string().contains("dynamodb:Query"));
}

#[test]
fn a_saved_plan_and_the_log_of_its_apply_are_one_stack() {
    let [plan, log] =
        ["tfplan", "apply.log"].map(|name| fixture(&format!("saved/failed-apply/{name}")));
    for [first, second] in [[&plan, &log], [&log, &plan]] {
        let report = run(&["show", first, second, "--format", "json"]).json();
        assert_eq!(report["stacks"].as_array().unwrap().len(), 1);
        assert_eq!(report["stacks"][0]["incomplete"], false);
        assert_eq!(change(&report, "terraform_data.server")["outcome"], "not recreated");
        assert_eq!(change(&report, "terraform_data.alarm")["outcome"], "not started");
    }
    let elsewhere = read_fixture("saved/failed-apply/apply.log").replace("[id=", "[id=other-");
    let report = pipe(elsewhere, &["show", &plan, "-", "--format", "json"]).json();
    assert_eq!(report["stacks"].as_array().unwrap().len(), 2);
}
