//! What an export says that it will plan.

mod common;

use std::collections::BTreeSet;

use common::{DEMO, Home, fixture, pipe, read_fixture, run};
use serde_json::{Value, json};

fn strings(list: &Value) -> Vec<&str> {
    list.as_array()
        .into_iter()
        .flatten()
        .map(|item| item["address"].as_str().or(item.as_str()).unwrap())
        .collect()
}

fn export(case: &str, args: &[&str]) -> Value {
    let plan = fixture(&format!("targeting/{case}"));
    run(&[&["targets", &plan, "--format", "json"], args].concat()).json()["stacks"][0].take()
}

fn creating(addresses: &[&str]) -> Value {
    let entry = |address| json!({"address": address, "change": {"actions": ["create"]}});
    json!({"format_version": "1.2", "resource_changes": addresses.iter().map(entry).collect::<Vec<_>>()})
}

fn from_source(files: &[(&str, &str)], created: &[&str], args: &[&str]) -> Value {
    let home = Home::new();
    for (name, text) in files {
        home.write(name, text);
    }
    home.write("plan.json", creating(created).to_string());
    home.run(&[&["targets", "plan.json", "--source", ".", "--format", "json"], args].concat())
        .json()["stacks"][0]
        .take()
}

#[test]
fn the_prediction_is_what_the_engine_planned() {
    for case in ["destroy", "hidden-edges", "modules", "moves-imports", "references"] {
        let expected: Value =
            serde_json::from_str(&read_fixture(&format!("targeting/{case}/expect.json"))).unwrap();
        for trial in expected["trials"].as_array().unwrap() {
            let planned: BTreeSet<_> = [&trial["engine_plans"], &trial["state_only"]]
                .into_iter()
                .flat_map(strings)
                .collect();
            if planned.is_empty() {
                continue;
            }
            let targets: Vec<_> = strings(&trial["select"])
                .into_iter()
                .flat_map(|target| ["--target", target])
                .collect();
            let export = export(&format!("{case}/tfplan"), &targets);
            let predicted: BTreeSet<_> =
                [&export["selected"], &export["pulled_in"]].into_iter().flat_map(strings).collect();
            let narrowed = export["warnings"].to_string().contains("will leave them out");
            assert!(
                predicted == planned || narrowed && predicted.is_superset(&planned),
                "{case}: {trial}\n{export}"
            );
        }
    }
}

#[test]
fn each_form_says_how_sure_it_is() {
    let filter = ["--filter", "addr:terraform_data.cron"];
    let saved = export("hidden-edges/tfplan", &filter);
    let chain = "terraform_data.cron → local.settings → terraform_data.key";
    assert!(saved["pulled_in"].to_string().contains(chain), "{saved}");
    assert_eq!(saved["exact"], true);

    let with_source = |case: &str| {
        export(
            case,
            &[&filter[..], &["--source", &fixture("targeting/hidden-edges/config")]].concat(),
        )
    };
    assert_eq!(with_source("hidden-edges/plan.json"), saved);
    let estimate = export("hidden-edges/plan.json", &filter);
    assert!(estimate["exact"] == false && estimate["warnings"].to_string().contains("--source"));

    let text =
        run(&["targets", &fixture("aws-day2.terraform-1.15.5/plan.txt"), "--filter", "orders"]);
    assert!(text.stderr.contains("Dependencies are unknown"));
    let mismatch = run(&[
        "targets",
        DEMO,
        "--filter",
        "orders",
        "--source",
        &fixture("targeting/hidden-edges/config"),
    ]);
    assert!(mismatch.stderr.contains("does not match the plan"), "{}", mismatch.stderr);
}

#[test]
fn source_is_read_with_a_byte_order_mark() {
    let native = "\u{feff}resource \"x_y\" \"b\" {\r\n  input = x_y.a.id\r\n}\r\n";
    let json = json!({"resource": {"x_y": {"a": {}, "c": {"input": "${x_y.b.id}"}}}});
    let files = [("b.tf", native), ("c.tf.json", &format!("\u{feff}{json}"))];
    let export = from_source(&files, &["x_y.a", "x_y.b", "x_y.c"], &["--filter", "x_y.c"]);
    assert_eq!(export["pulled_in"].as_array().unwrap().len(), 2, "{export}");
}

#[test]
fn the_list_is_shortened_only_where_that_plans_no_more() {
    let targets = |case, filter| export(case, &["--filter", filter])["targets"].clone();
    assert_eq!(targets("modules/tfplan", "module:net"), json!(["module.net"]));
    let lines = |filter| run(&["targets", DEMO, "--filter", filter, "--format", "lines"]).stdout;
    assert_eq!(lines("type:aws_subnet"), "module.network.aws_subnet.this\n");
    assert_eq!(lines("type:aws_subnet action:delete").lines().count(), 1);

    let text = read_fixture("aws-day2.terraform-1.15.5/plan.txt");
    let cut =
        pipe(&text[..text.find("\nPlan: ").unwrap()], &["targets", "--filter", "type:aws_subnet"]);
    assert_eq!(cut.stdout.lines().count(), 2);
}

#[test]
fn every_move_is_targeted_and_explained() {
    let export = export("moves-imports/tfplan", &["--filter", "addr:terraform_data.api"]);
    assert!(
        strings(&export["targets"]).iter().any(|target| target.starts_with("module.old_store")),
        "{export}"
    );
    assert!(export["pulled_in"].to_string().contains("leaves a move out"));
}

#[test]
fn a_narrowed_dependency_is_warned_of_and_widened_on_request() {
    let source = r#"
        resource "x_y" "a" { count = 2 }
        resource "x_y" "b" { input = x_y.a[1].id }"#;
    let export = |more: &[&str]| {
        from_source(
            &[("main.tf", source)],
            &["x_y.a[0]", "x_y.a[1]", "x_y.b"],
            &[&["--filter", "addr:x_y.a[0],x_y.b"], more].concat(),
        )
    };
    let narrow = export(&[]);
    assert!(
        narrow["exact"] == false && narrow["warnings"].to_string().contains("--widen"),
        "{narrow}"
    );
    let wide = export(&["--widen"]);
    assert!(wide["exact"] == true && strings(&wide["pulled_in"]) == ["x_y.a[1]"], "{wide}");
}

#[test]
fn an_override_keeps_the_triggers_and_a_quoted_dependency_counts() {
    let triggered = "lifecycle {\n replace_triggered_by = [x_y.a]\n}";
    let reordered = "lifecycle {\n create_before_destroy = true\n}";
    for (own, overriding, pulled_in) in [
        (triggered, reordered, &["x_y.a"][..]),
        ("", triggered, &[]),
        ("depends_on = [\"x_y.a\"]", "", &["x_y.a"]),
    ] {
        let b = |body| format!("resource \"x_y\" \"b\" {{\n{body}\n}}\n");
        let files = [
            ("a.tf", "resource \"x_y\" \"a\" {}"),
            ("b.tf", &b(own)),
            ("override.tf", &b(overriding)),
        ];
        let export = from_source(&files, &["x_y.a", "x_y.b"], &["--target", "x_y.b"]);
        assert_eq!(strings(&export["pulled_in"]), pulled_in, "{own} under {overriding}");
    }
}

#[test]
fn each_kind_of_reference_counts_and_a_bound_name_does_not() {
    let pulled_in = |body: &str, more: &[(&str, &str)]| {
        let main = format!("resource \"x_y\" \"a\" {{}}\nresource \"x_y\" \"b\" {{\n{body}\n}}\n");
        let files = [&[("main.tf", &*main)], more].concat();
        let export = from_source(&files, &["x_y.a", "x_y.b"], &["--filter", "addr:x_y.b"]);
        assert_eq!(export["exact"], true, "{export}");
        strings(&export["pulled_in"]) == ["x_y.a"]
    };
    assert!(pulled_in(r#"input = "%{ for n in x_y.a.names }${n}%{ endfor }""#, &[]));
    let provider = "provider \"x\" {\nalias = \"by_region\"\n}";
    assert!(pulled_in("provider = x.by_region[x_y.a.region]", &[("x.tf", provider)]));
    assert!(!pulled_in("input = [for x_y in [{ a = 1 }] : x_y.a]", &[]));
    let overriding = "resource \"x_y\" \"b\" {\ninput = 1\n}";
    assert!(!pulled_in("input = x_y.a.id", &[("a.prod_override.tf", overriding)]));
}

#[test]
fn a_target_in_one_instance_of_a_module_pulls_in_no_other() {
    let files = [
        ("main.tf", "module \"m\" {\nsource = \"./m\"\ncount = 2\n}"),
        ("m/main.tf", "resource \"x_y\" \"a\" {}\nresource \"x_y\" \"b\" {\ninput = x_y.a.id\n}"),
    ];
    let created =
        ["module.m[0].x_y.a", "module.m[0].x_y.b", "module.m[1].x_y.a", "module.m[1].x_y.b"];
    let export = from_source(&files, &created, &["--filter", "addr:module.m[0].x_y.b"]);
    assert_eq!(strings(&export["pulled_in"]), ["module.m[0].x_y.a"], "{export}");
}

#[test]
fn an_address_that_ci_has_masked_is_not_exported_as_another() {
    let text = read_fixture("aws-day2.terraform-1.15.5/plan.txt");
    let ran = pipe(
        text.replace("module.network", "module.***"),
        &["targets", "--filter", "type:aws_vpc"],
    );
    assert!(
        ran.stdout.is_empty() && ran.stderr.contains("module.***.aws_vpc.this is masked"),
        "{ran:?}"
    );
}

#[test]
fn a_source_that_lacks_what_the_plan_shows_is_doubted() {
    let warnings = |addresses: &[&str]| {
        let home = Home::new();
        home.write("main.tf", "resource \"x_y\" \"a\" {}\nresource \"x_y\" \"b\" {}\n");
        let mut plan = creating(addresses);
        let expressions = json!({"input": {"references": if addresses.len() > 1 { vec!["x_y.a"] } else { vec![] }}});
        plan["configuration"] = json!({"root_module": {"resources": [{"address": "x_y.a"}, {"address": "x_y.b", "expressions": expressions}]}});
        home.write("plan.json", plan.to_string());
        home.run(&["targets", "plan.json", "--source", ".", "--target", "x_y.b"]).stderr
    };
    assert!(warnings(&["x_y.a", "x_y.b"]).contains("it lacks a reference to x_y.a"));
    assert!(warnings(&["x_y.b"]).contains("the plan leaves out x_y.a"));
}

#[test]
fn what_pulls_in_a_rejection_takes_force() {
    let (home, plan) = (Home::new(), fixture("targeting/hidden-edges/tfplan"));
    home.run(&["mark", "approve", &plan, "--filter", "addr:terraform_data.cron"]);
    home.run(&["mark", "reject", &plan, "--filter", "addr:terraform_data.key"]);
    let refused = home.run(&["targets", &plan]);
    assert!(
        refused.code == 2
            && refused.stdout.is_empty()
            && refused.stderr.contains("terraform_data.key")
    );
    assert_eq!(home.run(&["targets", &plan, "--filter", "addr:terraform_data.key"]).code, 2);
    assert_eq!(
        home.run(&["targets", &plan, "--force", "--shell=posix"]).stdout,
        "-target=terraform_data.cron\n"
    );
    assert_eq!(
        home.run(&["targets", &plan, "--exclude", "--shell=posix"]).stdout,
        "-exclude=terraform_data.key\n"
    );
    assert_eq!(run(&["targets", DEMO, "--exclude", "--filter", "orders"]).code, 2);
}

#[test]
fn options_of_the_plan_are_repeated() {
    assert!(
        run(&[
            "targets",
            &fixture("targeting/destroy/tfplan"),
            "--filter",
            "addr:terraform_data.db"
        ])
        .stdout
        .starts_with("-destroy\n")
    );
    let entry = json!({"address": "a_b.c", "action_reason": "replace_by_request", "change": {"actions": ["delete", "create"]}});
    let plan = json!({"format_version": "1.2", "resource_changes": [entry]}).to_string();
    assert_eq!(
        pipe(plan, &["targets", "--filter", "a_b", "--shell=posix"]).stdout,
        "-replace=a_b.c\n-target=a_b.c\n"
    );
}

#[test]
fn portable_never_leaves_the_engine_without_a_target() {
    for args in [
        [DEMO, "no-such-change"],
        ["no-such-file", "orders"],
        [DEMO, "acton:delete"],
        ["--no-such-flag", "orders"],
    ] {
        let ran = run(&["targets", args[0], "--filter", args[1], "--format", "portable"]);
        assert!(ran.code != 0 && ran.stdout.starts_with("-target="), "{ran:?}");
    }
}

#[test]
fn what_xargs_would_split_is_refused() {
    let entry = |n| json!({"address": format!("a_b.with_a_rather_long_name_{n}"), "change": {"actions": ["create"]}});
    let plan = json!({"format_version": "1.2", "resource_changes": (0..4000).map(entry).collect::<Vec<_>>()}).to_string();
    let code =
        |extra: &[&str]| pipe(&plan, &[&["targets", "--filter", "a_b"], extra].concat()).code;
    assert_eq!([code(&[]), code(&["--force"]), code(&["--format", "nul"])], [2, 0, 0]);
}

#[test]
fn trimming_leaves_out_what_needs_a_change_that_was_not_chosen() {
    for (case, filter, trimmed) in [
        ("references", "listener,terraform_data.bucket", &["terraform_data.listener"][..]),
        ("destroy", "terraform_data.vpc,status", &["terraform_data.vpc"]),
        (
            "modules",
            r#"addr:module.app["api"].terraform_data.role,terraform_data.account"#,
            &[r#"module.app["api"].terraform_data.role"#],
        ),
    ] {
        let export = export(&format!("{case}/tfplan"), &["--filter", filter, "--trim"]);
        assert_eq!(strings(&export["trimmed"]), trimmed, "{case}");
    }
}

#[test]
fn a_trimmed_export_pulls_in_nothing_that_needs_approval() {
    for case in ["destroy", "hidden-edges", "modules", "references"] {
        let plan = format!("{case}/tfplan");
        for unwanted in strings(&export(&plan, &["--filter", "addr:*"])["selected"]) {
            let export = export(&plan, &["--filter", &format!("!addr:{unwanted}"), "--trim"]);
            let is_read = |address: &&str| address.starts_with("data.");
            assert!(strings(&export["pulled_in"]).iter().all(is_read), "{unwanted}: {export}");
            assert_eq!(export["exact"], true, "{unwanted}: {export}");
        }
    }
}

#[test]
fn trimming_everything_away_exports_nothing() {
    let plan = fixture("targeting/hidden-edges/tfplan");
    let ran = run(&["targets", &plan, "--filter", "addr:terraform_data.cron", "--trim"]);
    assert_eq!((ran.code, &*ran.stdout), (1, ""));
    assert!(ran.stderr.contains("needs one that was not chosen"));
}

#[test]
fn modules_that_call_themselves_come_to_an_end() {
    let source = r#"module "a" { source = "./" }
    module "b" { source = "./" }
    resource "x_y" "z" {}"#;
    let export = from_source(&[("main.tf", source)], &["x_y.z"], &["--filter", "x_y.z"]);
    assert_eq!((&export["targets"], &export["exact"]), (&json!(["x_y.z"]), &json!(false)));
}

#[test]
fn an_odd_address_cannot_become_an_option() {
    let plan = creating(&["a.b -destroy *"]).to_string();
    let ran = pipe(plan, &["targets", "--filter", "addr:*", "--format", "portable"]);
    assert_eq!((ran.code, &*ran.stdout), (2, "-target=tfsift_nothing.selected\n"));
}

#[test]
fn half_an_address_is_not_taken_for_its_module() {
    assert_eq!(run(&["targets", DEMO, "--target", "module.network.data"]).code, 2);
}

#[test]
fn an_export_that_fails_names_its_own_cause() {
    let home = Home::new();
    home.run(&["mark", "reject", DEMO, "--filter", "orders"]);
    for (args, cause) in [
        (&["--target", "no.such"][..], "no change matches"),
        (&["--review", "typo.json"], "typo.json, which does not exist"),
        (&["--stack", "prd"], "of the stack `prd` for this folder and workspace"),
        (&["--filter", "orders", "--trim"], "is chosen, and is rejected. Add !is:rejected"),
    ] {
        let said = home.run(&[&["targets", DEMO], args].concat()).stderr;
        assert!(said.contains(cause), "{said}");
    }
}
