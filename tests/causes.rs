//! Why changes happen: with the source alone, with `--base`, and with no source.

mod common;

use std::fs;
use std::path::Path;

use common::{BINARY, Home, Ran, change, finish, fixture, listed};
use serde_json::{Value, json};
use walkdir::WalkDir;

/// A git checkout with a plan, whose last commit is what was applied.
struct Checkout(Home);

impl Checkout {
    fn recorded(case: &str) -> Self {
        let (checkout, case) =
            (Self(Home::new()), fixture(&format!("causes/{case}.terraform-1.15.5")));
        checkout.copy(&Path::new(&case).join("before"));
        checkout.commit();
        checkout.git(&["rm", "-rq", "."]);
        checkout.copy(&Path::new(&case).join("config"));
        checkout.0.write("plan", fs::read(Path::new(&case).join("tfplan")).unwrap());
        checkout
    }

    /// `main.tf` goes from `old` to `new`, and plan JSON has these `changes`.
    fn of(old: &str, new: &str, changes: &[Value]) -> Self {
        let checkout = Self(Home::new());
        checkout.0.write("main.tf", old);
        checkout.commit();
        checkout.0.write("main.tf", new);
        checkout.write_plan(json!({"resource_changes": changes}));
        checkout
    }

    fn write_plan(&self, mut plan: Value) {
        plan["format_version"] = json!("1.2");
        self.0.write("plan", plan.to_string());
    }

    fn copy(&self, folder: &Path) {
        for file in
            WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.path().is_file())
        {
            self.0.write(
                file.path().strip_prefix(folder).unwrap().to_str().unwrap(),
                fs::read(file.path()).unwrap(),
            );
        }
    }

    fn git(&self, args: &[&str]) {
        let identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"];
        let ran = finish(self.0.command("git").args(identity).args(args), b"");
        assert_eq!(ran.code, 0, "{ran:?}");
    }

    fn commit(&self) {
        self.git(&["init", "-q"]);
        self.git(&["add", "."]);
        self.git(&["commit", "-qm", "a"]);
    }

    fn run(&self, command: &str, args: &[&str]) -> Ran {
        finish(self.0.command(BINARY).args([command, "plan", "--source", "."]).args(args), b"")
    }

    fn report(&self, args: &[&str]) -> Value {
        self.run("show", &[&["--format", "json"], args].concat()).json()
    }
}

const BASE: &[&str] = &["--base", "HEAD"];

fn update(address: &str, before: Value, after: Value) -> Value {
    let action = if before == after { "no-op" } else { "update" };
    json!({"address": address, "change": {"actions": [action], "before": before, "after": after}})
}

/// Each cause as its title, followed by `?` if it is inferred.
fn titles(report: &Value) -> Vec<String> {
    let title = |cause: &Value| {
        format!(
            "{}{}",
            cause["title"].as_str().unwrap(),
            if cause["inferred"] == true { "?" } else { "" }
        )
    };
    report["stacks"][0]["causes"].as_array().unwrap().iter().map(title).collect()
}

fn titles_of(report: &Value, address: &str) -> Vec<String> {
    let (all, ids) = (titles(report), change(report, address)["causes"].as_array().unwrap());
    ids.iter().map(|id| all[id.as_u64().unwrap() as usize - 1].clone()).collect()
}

#[test]
fn each_edit_is_one_cause() {
    for case in ["cluster", "catalog"] {
        let checkout = Checkout::recorded(case);
        let [inferred, certain] =
            [&[][..], BASE].map(|args| titles(&checkout.report(args)).join("\n"));
        insta::assert_snapshot!(case, format!("{inferred}\n\nWith --base:\n{certain}"));
    }
}

#[test]
fn no_report_shows_a_secret_of_the_source_or_of_the_variables() {
    for checkout in ["cluster", "catalog"].map(Checkout::recorded) {
        for format in ["text", "markdown", "json"] {
            let ran =
                checkout.run("show", &[BASE, &["--view", "cause", "--format", format]].concat());
            assert!(ran.code == 0 && !ran.stdout.contains("CANARY"), "{ran:?}");
        }
    }
}

#[test]
fn a_literal_that_feeds_a_sensitive_attribute_is_masked_with_its_other_branch() {
    let source = |key| {
        format!("resource \"a_b\" \"c\" {{\n  key = true ? \"{key}\" /* hint */ : \"spare\"\n}}")
    };
    let mut change = update("a_b.c", json!({"key": "old"}), json!({"key": "n3w"}));
    change["change"]["after_sensitive"] = json!({"key": true});
    let checkout = Checkout::of(&source("old"), &source("n3w"), &[change]);
    for args in [&[][..], BASE] {
        let text = checkout.run("show", args).stdout;
        assert!(
            text.contains("a_b.c: key changes")
                && text.contains("? (sensitive value) : (sensitive value)"),
            "{text}"
        );
        assert!(["n3w", "spare", "hint"].iter().all(|secret| !text.contains(secret)), "{text}");
    }
}

#[test]
fn what_a_colleague_has_not_applied_is_not_mine() {
    let checkout = Checkout::recorded("cluster");
    let others = checkout.report(&[BASE, &["--filter", "!is:mine"]].concat());
    assert_eq!(
        listed(&others["stacks"][0]["changes"]),
        ["update terraform_data.budget[0]", "update terraform_data.budget[1]"]
    );
    let mine = checkout.run("targets", &[BASE, &["--filter", "is:mine"]].concat()).stdout;
    assert!(mine.contains("module.bastion") && !mine.contains("budget"), "{mine}");
}

#[test]
fn what_the_base_has_gained_since_the_branch_left_it_is_not_mine() {
    let source = |size| format!("resource \"a_b\" \"c\" {{ size = {size} }}");
    let checkout = Checkout::of(
        &source(1),
        &source(2),
        &[update("a_b.c", json!({"size": 2}), json!({"size": 1}))],
    );
    checkout.git(&["commit", "-qam", "theirs"]);
    checkout.git(&["tag", "theirs"]);
    checkout.git(&["checkout", "-q", "HEAD~"]);
    assert_eq!(titles(&checkout.report(&["--base", "theirs"])), ["a_b.c: size → 1?"]);
}

#[test]
fn a_base_that_cannot_be_used_is_an_error_that_says_why() {
    let checkout = Checkout::of("", "", &[update("a_b.c", json!({"n": 1}), json!({"n": 2}))]);
    let fails_with = |args: &[&str], message: &str| {
        let ran = checkout.run("show", args);
        assert!(ran.code == 2 && ran.stderr.contains(message), "{ran:?}");
    };
    fails_with(&["--base", "nope"], "git knows no commit `nope`");
    fails_with(&["--base=--help"], "git knows no commit");
    fails_with(&["--filter", "is:mine"], "is:mine needs --base");
    fs::remove_dir_all(checkout.0.path().join(".git")).unwrap();
    fails_with(BASE, "needs a git repository");
}

#[test]
fn an_edit_that_leaves_a_condition_as_it_was_causes_nothing_through_it() {
    let source = |list, count| {
        format!(
            "locals {{\n  list = {list}\n\n  count = {count}\n}}\nresource \"a_b\" \"c\" {{ count = length(local.list) > 0 ? local.count : 0 }}"
        )
    };
    let create = json!({"address": "a_b.c[1]", "change": {"actions": ["create"], "after": {}}});
    let checkout = Checkout::of(
        &source("[1]", 1),
        &source("[1, 2]", 2),
        &[update("a_b.c[0]", json!({}), json!({})), create],
    );
    assert_eq!(titles(&checkout.report(BASE)), ["local.count → 2"]);
}

#[test]
fn a_literal_that_also_feeds_an_unchanged_value_is_cleared_and_a_tie_is_unknown() {
    let locals = "locals {\n  a = 3\n  b = 4\n}\n";
    let product = update("a_b.c", json!({"n": 6}), json!({"n": 12}));
    let source = format!("{locals}resource \"a_b\" \"c\" {{ n = local.a * local.b }}\n");
    assert_eq!(
        titles(&Checkout::of("", &source, std::slice::from_ref(&product)).report(&[])),
        ["unknown cause"]
    );
    let source = source + "resource \"a_b\" \"d\" { n = local.a }";
    let witness = update("a_b.d", json!({"n": 3}), json!({"n": 3}));
    assert_eq!(
        titles(&Checkout::of("", &source, &[product, witness]).report(&[])),
        ["local.b → 4?"]
    );
}

#[test]
fn drift_is_a_cause_only_where_the_plan_puts_it_back() {
    let checkout =
        Checkout::of("", "resource \"a_b\" \"c\" { n = 1 }\nresource \"a_b\" \"d\" { n = 2 }", &[]);
    let changes = [
        update("a_b.c", json!({"n": 9}), json!({"n": 1})),
        update("a_b.d", json!({"n": 1, "m": 5}), json!({"n": 2, "m": 5})),
    ];
    let drift = [
        update("a_b.c", json!({"n": 1}), json!({"n": 9})),
        update("a_b.d", json!({"n": 1, "m": 4}), json!({"n": 1, "m": 5})),
    ];
    checkout.write_plan(json!({"resource_changes": changes, "resource_drift": drift}));
    let report = checkout.report(&[]);
    assert_eq!(titles_of(&report, "a_b.c"), ["undoes a change made by hand"]);
    assert_eq!(titles_of(&report, "a_b.d"), ["a_b.d: n → 2?"]);
    let rows = checkout.0.run(&["show", "plan", "--summary"]).stdout;
    assert!(rows.contains("a_b.c  undoes drift") && !rows.contains("a_b.d  undoes"), "{rows}");
}

#[test]
fn a_dependent_follows_a_replacement_and_an_export_without_it_warns() {
    let source = r#"
        resource "a_b" "lb" {
          zone = "b"
          provisioner "local-exec" { command = "true" }
        }
        locals { host = a_b.lb.host }
        resource "a_b" "dns" { url = "https://${local.host}/api" }"#;
    let replace = json!({"address": "a_b.lb", "change": {"actions": ["delete", "create"], "replace_paths": [["zone"]],
        "before": {"zone": "a", "host": "h1"}, "after": {"zone": "b"}, "after_unknown": {"host": true}}});
    let mut follows = update("a_b.dns", json!({"url": "https://h1/api"}), json!({}));
    follows["change"]["after_unknown"] = json!({"url": true});
    let checkout = Checkout::of("", source, &[replace, follows]);
    let report = checkout.report(&[]);
    let (lb, dns) = (change(&report, "a_b.lb"), change(&report, "a_b.dns"));
    assert_eq!(
        (&lb["dependents"], &lb["provisioners"]),
        (&json!(["a_b.dns"]), &json!(["local-exec"]))
    );
    assert_eq!(
        (&dns["caused_by"], &dns["location"]),
        (&json!(["a_b.lb"]), &json!({"file": "main.tf", "line": 7}))
    );
    assert_eq!(dns["attributes"][0]["expected"], "https://${a_b.lb.host}/api");
    assert_eq!(titles_of(&report, "a_b.dns"), [r#"a_b.lb: zone → "b"?"#]);
    assert!(
        checkout.run("show", &[]).stdout.contains("← local.host ← a_b.lb.host, which is replaced")
    );
    let warning = |filter| checkout.run("targets", &["--filter", filter]).stderr;
    assert!(warning("a_b.lb").contains("will still hold its old value: a_b.dns"));
    assert!(!warning("a_b").contains("old value"));
}

#[test]
fn the_markdown_lists_causes_as_code() {
    let source = "resource \"a_b\" \"c\" { n = \"<b>@x\" }";
    let checkout =
        Checkout::of("", source, &[update("a_b.c", json!({"n": ""}), json!({"n": "<b>@x"}))]);
    let report = checkout.run("show", &["--format", "markdown", "--view", "cause"]).stdout;
    let summary = "<code>a_b.c: n → \"&lt;b&gt;&#64;x\"</code> at <code>main.tf:1</code>, inferred: 1 to update";
    assert!(report.contains("#### Causes") && report.contains(summary), "{report}");
}

#[test]
fn a_long_chain_of_locals_is_followed_to_its_end() {
    let chain: String = (1..5000).map(|n| format!("l{n} = local.l{}\n", n - 1)).collect();
    let source =
        format!("locals {{\nl0 = 2\n{chain}}}\nresource \"a_b\" \"c\" {{ n = local.l4999 }}");
    let checkout = Checkout::of("", &source, &[update("a_b.c", json!({"n": 1}), json!({"n": 2}))]);
    assert_eq!(titles(&checkout.report(&[])), ["local.l0 → 2?"]);
}

#[test]
fn each_edit_of_one_value_is_a_cause() {
    let source = |a, b, end| {
        format!(
            "locals {{ a = \"{a}\" }}\n\nlocals {{ b = \"{b}\" }}\nresource \"a_b\" \"c\" {{ n = \"${{substr(local.b, 0, 5)}}:${{local.a}}-{end}\" }}"
        )
    };
    let change = update("a_b.c", json!({"n": "read:1-old"}), json!({"n": "admin:2-new"}));
    let checkout = Checkout::of(&source(1, "read", "old"), &source(2, "admin", "new"), &[change]);
    for args in [&[][..], BASE] {
        let report = checkout.report(args);
        let lines =
            report["stacks"][0]["causes"].as_array().unwrap().iter().map(|cause| &cause["line"]);
        assert_eq!(Vec::from_iter(lines), [1, 3, 4], "{:?}", titles(&report));
    }
}

#[test]
fn my_edit_does_not_hide_another_cause_in_the_same_value() {
    let source = |a, list| {
        format!(
            "variable \"v\" {{}}\nresource \"a_b\" \"c\" {{\n  n = \"{a}/${{var.v}}\"\n\n  list = {list}\n}}"
        )
    };
    let checkout =
        Checkout::of(&source("a1", r#"["theirs"]"#), &source("a2", r#"["theirs", "mine"]"#), &[]);
    let change = update(
        "a_b.c",
        json!({"n": "a1/read", "list": []}),
        json!({"n": "a2/admin", "list": ["theirs", "mine"]}),
    );
    checkout
        .write_plan(json!({"resource_changes": [change], "variables": {"v": {"value": "admin"}}}));
    let expected = [
        r#"var.v → "admin"?"#,
        r#"a_b.c: n → "a2/${var.v}""#,
        r#"a_b.c: list + "theirs"?"#,
        r#"a_b.c: list + "mine""#,
    ];
    assert_eq!(titles(&checkout.report(BASE)), expected);
}

#[test]
fn deleting_a_file_of_variables_is_my_edit() {
    let source = "variable \"v\" { default = 1 }\nresource \"a_b\" \"c\" { n = var.v }";
    let checkout =
        Checkout::of(source, source, &[update("a_b.c", json!({"n": 2}), json!({"n": 1}))]);
    let file = checkout.0.write("old.auto.tfvars", "v = 2");
    checkout.commit();
    fs::remove_file(file).unwrap();
    assert_eq!(titles(&checkout.report(BASE)), ["var.v is no longer set"]);
}

#[test]
fn an_edit_of_a_data_source_is_mine_although_json_lacks_its_old_value() {
    let source = |n| {
        format!(
            "data \"a_doc\" \"d\" {{ n = {n} }}\nresource \"a_b\" \"c\" {{ text = data.a_doc.d.json }}"
        )
    };
    let checkout = Checkout::of(&source(1), &source(2), &[]);
    let read =
        json!({"address": "data.a_doc.d", "mode": "data", "values": {"n": 2, "json": "two"}});
    checkout.write_plan(json!({"resource_changes": [update("a_b.c", json!({"text": "one"}), json!({"text": "two"}))],
        "prior_state": {"values": {"root_module": {"resources": [read]}}}}));
    assert_eq!(titles(&checkout.report(BASE)), ["data.a_doc.d: n → 2"]);
}

#[test]
fn neither_the_keys_of_a_sensitive_map_nor_a_password_in_an_unknown_string_are_shown() {
    let source = |key| {
        format!(
            r#"
        locals {{
          users       = {{ {key} = "x" }}
          db_password = "SECRET-3"
        }}
        resource "a_b" "c" {{
          users  = sensitive(local.users)
          inline = sensitive({{ "{key}" = 1 }})
          url    = "pg://u:${{local.db_password}}@${{a_b.d.id}}"
        }}
        resource "a_b" "d" {{}}"#
        )
    };
    let values = |key: &str| json!({"users": {key: "x"}, "inline": {key: 1}});
    let mut change = update("a_b.c", values("SECRET_1"), values("SECRET_2"));
    change["change"]["after_unknown"] = json!({"url": true});
    for side in ["before_sensitive", "after_sensitive"] {
        change["change"][side] = json!({"users": true, "inline": true});
    }
    let create = json!({"address": "a_b.d", "change": {"actions": ["create"], "after": {}, "after_unknown": {"id": true}}});
    let checkout = Checkout::of(&source("SECRET_1"), &source("SECRET_2"), &[change, create]);
    for args in [&[][..], BASE] {
        let text = checkout.run("show", args).stdout;
        assert!(text.contains("local.users changes") && !text.contains("SECRET"), "{text}");
    }
}

#[test]
fn an_input_of_a_terragrunt_unit_or_of_its_include_is_an_edit_of_mine() {
    let checkout = Checkout(Home::new());
    let write = |owner: &str, inputs: &str| {
        let root = format!("inputs = {{ owner = \"{owner}-${{local.env}}\" }}");
        checkout.0.write("root.hcl", root);
        let include = r#"include "root" { path = find_in_parent_folders("root.hcl") }"#;
        checkout.0.write("dns/terragrunt.hcl", format!("{include}\ninputs = {{ {inputs} }}"));
    };
    let source = r#"
        variable "ttl" { default = 300 }
        variable "owner" {}
        resource "x_record" "a" { ttl = var.ttl }
        resource "x_zone" "a" { owner = var.owner }"#;
    checkout.0.write("dns/main.tf", source);
    write("web", "");
    checkout.commit();
    write("sre", "ttl = 60");
    checkout.write_plan(json!({
        "variables": {"ttl": {"value": "60"}, "owner": {"value": "sre-prod"}},
        "resource_changes": [
            update("x_record.a", json!({"ttl": 300}), json!({"ttl": 60})),
            update("x_zone.a", json!({"owner": "web-prod"}), json!({"owner": "sre-prod"})),
        ],
    }));
    let args = ["show", "plan", "--source=dns", "--base=HEAD", "--filter=is:mine", "--format=json"];
    let report = finish(checkout.0.command(BINARY).args(args), b"").json();
    assert_eq!(titles(&report).len(), 2, "{report}");
    assert!(titles(&report).iter().all(|title| !title.ends_with('?')), "{report}");
}
