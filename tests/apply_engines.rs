//! `tfsift apply` with the real engines and Terragrunt: `cargo test -- --ignored`.

#![cfg(unix)]

mod common;

use common::Ran;
use common::work::{ENCRYPTION, Work};

const ENGINES: [&str; 2] = ["terraform", "tofu"];

const APPLY: &str = "tfsift apply --yes --engine $ENGINE";

/// Plans with `options`, and approves every change.
fn approve(work: &Work, options: &str) {
    work.succeed(&format!(
        "$ENGINE plan {options} -out=full && tfsift mark approve full --filter 'addr:*'"
    ));
}

#[track_caller]
fn assert_ends(work: &Work, script: &str, code: i32, text: &str) -> Ran {
    let ran = work.shell("sh", script);
    let said = format!("{}{}", ran.stdout, ran.stderr);
    assert!(ran.code == code && said.contains(text), "{}: {script}\n{said}", work.engine);
    ran
}

/// Three units in a row, whose names sort against their order. `wired` is the input of the resource
/// in the middle one.
fn units(engine: &'static str, wired: &str) -> Work {
    let work = Work::new(engine);
    let state = work.home.path().display();
    for (unit, upstream, input) in [("net", "", "1"), ("db", "net", wired), ("app", "db", "1")] {
        let module = format!(
            r#"terraform {{
              backend "local" {{ path = "{state}/{unit}.tfstate" }}
            }}
            variable "up" {{ default = "none" }}
            resource "terraform_data" "this" {{
              input = {input}
              provisioner "local-exec" {{ command = "echo {unit} >>{state}/order" }}
              provisioner "local-exec" {{
                when    = destroy
                command = "echo {unit} >>{state}/order"
              }}
            }}
            output "id" {{ value = terraform_data.this.id }}
            output "up" {{ value = var.up }}"#
        );
        let dependency = format!(
            r#"dependency "up" {{
              config_path  = "../{upstream}"
              mock_outputs = {{ id = "MOCK" }}
            }}
            inputs = {{ up = dependency.up.outputs.id }}"#
        );
        work.home.write(&format!("live/{unit}/main.tf"), module);
        work.home.write(
            &format!("live/{unit}/terragrunt.hcl"),
            if upstream.is_empty() { "" } else { &dependency },
        );
    }
    work
}

fn approve_units(work: &Work, options: &str) {
    work.succeed(&format!(
        "cd live && terragrunt run --all --non-interactive --tf-path $ENGINE --out-dir ~/plans \
         -- plan {options} && tfsift mark approve ../plans --filter 'addr:*'"
    ));
}

#[test]
#[ignore = "needs terraform and tofu"]
fn a_part_and_then_the_rest_of_a_plan_from_elsewhere() {
    for engine in ENGINES {
        let work = Work::new(engine);
        work.home.write(
            "main.tf",
            r#"variable "name" { sensitive = true }
            variable "token" { ephemeral = true }
            resource "terraform_data" "first" {
              input = var.name
              provisioner "local-exec" { command = "printenv TF_VAR_token" }
            }
            resource "terraform_data" "second" { input = terraform_data.first.id }"#,
        );
        approve(&work, "-var name=CANARY-name -var token=a");
        let script =
            "TF_VAR_token=CANARY-token tfsift apply --yes full --filter addr:terraform_data.first";
        let ran = assert_ends(&work, script, 0, "Applied 1 change");
        assert!(ran.stdout.contains("(sensitive value)") && !ran.stdout.contains("CANARY"));
        // The second's input has become known, and its approval still holds.
        assert_ends(
            &work,
            &format!("{APPLY} -- -var name=CANARY-name -var token=a"),
            0,
            "Applied 1 change",
        );
        work.succeed("! grep -r CANARY .local");
    }
}

#[test]
#[ignore = "needs terraform and tofu"]
fn a_secret_that_the_apply_generates_is_masked() {
    for engine in ENGINES {
        let work = Work::new(engine);
        work.home.write(
            "main.tf",
            r#"resource "terraform_data" "key" { input = sensitive(uuid()) }
            resource "terraform_data" "user" {
              provisioner "local-exec" { command = "echo key=${terraform_data.key.output}; false" }
            }"#,
        );
        approve(&work, "");
        let ran = assert_ends(&work, APPLY, 1, "local-exec provisioner error");
        let key =
            work.succeed("echo 'nonsensitive(terraform_data.key.input)' | $ENGINE console").stdout;
        let key = key.trim().trim_matches('"');
        assert!(key.len() == 36 && !format!("{ran:?}").contains(key), "{key}: {ran:?}");
        work.succeed(&format!("! grep -r {key} .local"));
    }
}

#[test]
#[ignore = "needs terraform and tofu"]
fn a_half_done_replacement_needs_a_new_review() {
    for engine in ENGINES {
        let work = Work::new(engine);
        work.home.write(
            "main.tf",
            r#"resource "terraform_data" "web" {
              lifecycle { create_before_destroy = true }
              provisioner "local-exec" { command = "test ! -e fail" }
            }"#,
        );
        work.succeed("$ENGINE apply -auto-approve && touch fail");
        approve(&work, "-replace=terraform_data.web");
        assert_ends(
            &work,
            &format!("{APPLY} -- -replace=terraform_data.web"),
            1,
            "No change was completed",
        );
        assert_ends(&work, &format!("rm fail; {APPLY}"), 1, "nothing is approved");
    }
}

#[test]
#[ignore = "needs terraform and tofu"]
fn outputs_need_no_approval_and_a_refresh_needs_the_prompt() {
    for engine in ENGINES {
        let work = Work::new(engine);
        work.home.write("main.tf", "output \"a\" { value = 1 }");
        assert_ends(&work, APPLY, 0, "a = 1");
        work.home.write("main.tf", "output \"a\" { value = 2 }");
        assert_ends(&work, &format!("{APPLY} -- -refresh-only"), 1, "applied only at the prompt");
        work.home.write("main.tf", "module \"m\" { source = \"./m\" }");
        assert_ends(&work, APPLY, 1, &format!("{engine} init"));
    }
}

#[test]
#[ignore = "needs tofu"]
fn a_part_of_an_encrypted_plan_leaves_the_rest() {
    let work = Work::new("tofu");
    work.home.write("encryption.tf", ENCRYPTION);
    work.home.write("main.tf", "resource \"terraform_data\" \"a\" { count = 2 }");
    let passphrase = "-var passphrase=0123456789abcdef";
    for (mode, filter, conclusion) in
        [("", "a[0]", "+1. Left: 1"), ("", "a[1]", "+1.\n"), ("-destroy", "a[1]", "-1. Left: 1")]
    {
        work.succeed(&format!("tofu plan {passphrase} {mode} -out=full && tfsift mark approve full --filter '{filter}' -- {passphrase}"));
        assert_ends(&work, &format!("{APPLY} -- {passphrase} {mode}"), 0, conclusion);
    }
    // Such a plan does not state its mode, but this one creates something.
    work.succeed(&format!("tofu plan {passphrase} -out=full && tfsift mark approve full --filter 'addr:*' -- {passphrase}"));
    for mode in ["-destroy", "-refresh-only"] {
        let refusal = format!("the plan was not made with {mode}");
        assert_ends(&work, &format!("{APPLY} full -- {passphrase} {mode}"), 2, &refusal);
    }
    let destroy = format!("{passphrase} -destroy '-target=terraform_data.a[0]'");
    work.succeed(&format!("tofu plan {destroy} -out=full && tfsift mark approve full --filter 'addr:*' -- {passphrase}"));
    assert_ends(&work, &format!("{APPLY} full -- {destroy}"), 0, "Applied 1 change: -1");
}

#[test]
#[ignore = "needs terraform, tofu and terragrunt"]
fn units_are_applied_in_order_and_destroyed_in_reverse() {
    for engine in ENGINES {
        let work = units(engine, "1");
        approve_units(&work, "");
        assert_ends(&work, &format!("cd live; {APPLY}"), 0, "Applied 3 changes");
        work.succeed("! grep MOCK *.tfstate");
        approve_units(&work, "-destroy");
        assert_ends(&work, "cd live; tfsift apply --yes ../plans", 0, "Applied 3 changes: -3");
        assert_eq!(work.succeed("echo $(cat order)").stdout, "net db app app db net\n");
    }
}

#[test]
#[ignore = "needs terraform and terragrunt"]
fn a_unit_that_differs_is_held_back_with_its_dependents() {
    let work = units("terraform", "var.up");
    approve_units(&work, "");
    let ran = assert_ends(
        &work,
        "cd live; tfsift apply --yes ../plans",
        1,
        "[db] Note: Held back: its plan",
    );
    assert!(ran.stderr.contains("[app] Note: Held back: it depends on db"));
    assert_eq!(work.succeed("cat order").stdout, "net\n");
}

#[test]
#[ignore = "needs terraform and terragrunt"]
fn mock_outputs_are_not_applied_however_the_plan_is_given() {
    let work = units("terraform", "var.up");
    let in_unit =
        |script: &str, code, text| assert_ends(&work, &format!("cd live/db; {script}"), code, text);
    let approve = "terragrunt run --tf-path terraform -- plan -out=$HOME/db.tfplan && \
                   tfsift mark approve ~/db.tfplan --filter 'addr:*'";
    in_unit(approve, 0, "");
    for plan in ["", "~/db.tfplan", "~/db.tfplan --source .", "- <~/db.tfplan"] {
        in_unit(&format!("{APPLY} {plan}"), 1, "planned with mock outputs");
    }

    // Terragrunt does not warn of a mock that it merges into real outputs.
    work.succeed("cd live/net && terragrunt run --tf-path terraform -- apply -auto-approve");
    for (output, code, text) in
        [("new", 1, "planned with mock outputs"), ("id", 0, "Applied 1 change")]
    {
        let config = format!(
            r#"dependency "up" {{
              config_path  = "../net"
              mock_outputs = {{ id = "x", new = "MOCK" }}
              mock_outputs_merge_strategy_with_state = "shallow"
            }}
            inputs = {{ up = dependency.up.outputs.{output} }}"#
        );
        work.home.write("live/db/terragrunt.hcl", config);
        in_unit(approve, 0, "");
        in_unit(APPLY, code, text);
    }
    work.succeed("! grep MOCK *.tfstate");
}

#[test]
#[ignore = "needs terraform and terragrunt"]
fn new_outputs_pass_through_a_unit_without_changes_and_a_filter_spares_the_others() {
    let work = units("terraform", "1");
    approve_units(&work, "");
    work.succeed(&format!("cd live; {APPLY}"));
    work.home.write("live/net/id_override.tf", r#"output "id" { value = "new-id" }"#);
    assert_ends(&work, &format!("cd live; {APPLY} --filter stack:app"), 1, "that --filter matches");
    assert_ends(&work, &format!("cd live; {APPLY}"), 0, "[db] Applied");
    work.succeed("grep new-id db.tfstate");
}
