//! The printed script, run as printed by the real engines and shells: `cargo test -- --ignored`.

#![cfg(unix)]

mod common;

use common::Ran;
use common::work::{ENCRYPTION, SHELLS, Work, quoting};

const TWO_RESOURCES: &str = r#"
variable "name" {}
resource "terraform_data" "first" { input = var.name }
resource "terraform_data" "second" {}
"#;

/// Approves what `filter` matches in `plan`, and pastes the script into `shell`.
fn paste(work: &Work, shell: &str, plan: &str, filter: &str, options: &str) -> Ran {
    work.succeed(&format!("tfsift mark approve {plan} --filter '{filter}' -- {options}"));
    let quoting = quoting(shell);
    let export = format!("tfsift targets {plan} --format command --shell {quoting} -- {options}");
    work.shell(shell, &work.succeed(&export).stdout)
}

#[track_caller]
fn assert_applies_in_two_parts(work: &Work, shell: &str, options: &str) {
    for name in ["first", "second"] {
        work.succeed(&format!("$ENGINE plan {options} -out=full; test -e full"));
        let ran = paste(work, shell, "full", name, options);
        assert!(ran.code == 0 && ran.stdout.contains("Resources: 1 added"), "{shell}: {ran:?}");
        assert!(ran.stderr.contains("spent 1 approval"), "{shell}: {ran:?}");
    }
    work.succeed(&format!("$ENGINE plan {options} -detailed-exitcode"));
}

#[test]
#[ignore = "needs terraform, bash, zsh, fish and pwsh"]
fn it_runs_in_every_shell_with_the_plans_options() {
    for shell in SHELLS {
        let work = Work::new("terraform");
        work.home.write("main.tf", TWO_RESOURCES);
        assert_applies_in_two_parts(&work, shell, r#"-var "name=it's #1" -detailed-exitcode"#);
    }
}

#[test]
#[ignore = "needs terraform and tofu"]
fn it_gives_an_ephemeral_variable_again() {
    for engine in ["terraform", "tofu"] {
        let work = Work::new(engine);
        work.home.write("main.tf", TWO_RESOURCES);
        work.home.write("token.tf", "variable \"token\" { ephemeral = true }");
        assert_applies_in_two_parts(&work, "sh", "-var name=a -var token=b");
    }
}

#[test]
#[ignore = "needs tofu"]
fn it_checks_an_encrypted_plan() {
    let work = Work::new("tofu");
    work.home.write("main.tf", TWO_RESOURCES);
    work.home.write("encryption.tf", ENCRYPTION);
    assert_applies_in_two_parts(&work, "sh", "-var name=a -var passphrase=sixteen-letters-or-more");
}

#[test]
#[ignore = "needs terraform and pwsh"]
fn a_failed_apply_fails_the_script() {
    // PowerShell would kill a piped apply on Ctrl-c, so there the approval is spent beforehand.
    for (shell, message) in [("sh", "the apply failed"), ("pwsh", "spent 1 approval")] {
        let work = Work::new("terraform");
        let failing = "provisioner \"local-exec\" { command = \"false\" }";
        work.home
            .write("main.tf", format!("resource \"terraform_data\" \"job\" {{\n{failing}\n}}"));
        work.succeed("$ENGINE plan -out=full");
        let ran = paste(&work, shell, "full", "job", "");
        assert!(ran.code == 1 && ran.stderr.contains(message), "{shell}: {ran:?}");
    }
}

#[test]
#[ignore = "needs terraform"]
fn a_first_deploy_of_another_configuration_ends_no_rejection() {
    let work = Work::new("terraform");
    let database = |size| format!("resource \"terraform_data\" \"db\" {{ input = {size} }}");
    work.home.write("old/main.tf", database(1));
    work.succeed("$ENGINE -chdir=old apply -auto-approve");
    work.home.write("old/main.tf", database(2));
    work.home.write("new/main.tf", TWO_RESOURCES);
    work.succeed(
        "$ENGINE -chdir=old plan -out=../old.tfplan && tfsift mark reject old.tfplan --filter db &&
         $ENGINE -chdir=new plan -var name=a -out=../new.tfplan && tfsift mark applied new.tfplan",
    );
    assert!(work.shell("sh", "tfsift check old.tfplan").stdout.contains("db: rejected"));
}

#[test]
#[ignore = "needs terraform"]
fn it_finds_its_marks_once_the_plans_workspace_is_selected() {
    let work = Work::new("terraform");
    work.home.write("main.tf", TWO_RESOURCES);
    let export = work.succeed(
        "{ $ENGINE workspace new prod && $ENGINE plan -var name=a -out=full &&
           $ENGINE workspace select default; } >&2 && tfsift mark approve full --filter first >&2 &&
         tfsift targets full --format command -- -var name=a",
    );
    assert!(export.stderr.contains("Select the workspace prod first"), "{export:?}");
    let ran = work.succeed(&format!("$ENGINE workspace select prod && {}", export.stdout));
    assert!(ran.stderr.contains("spent 1 approval"), "{ran:?}");
}

/// `app` sorts first, and depends on `net`.
fn two_units() -> Work {
    let work = Work::new("terraform");
    work.home.write("net/terragrunt.hcl", "");
    work.home.write(
        "net/main.tf",
        "resource \"terraform_data\" \"vpc\" {}\noutput \"id\" { value = \"real\" }",
    );
    work.home.write(
        "app/terragrunt.hcl",
        r#"dependency "net" {
             config_path  = "../net"
             mock_outputs = { id = "mock" }
           }
           inputs = { name = dependency.net.outputs.id }"#,
    );
    work.home.write("app/main.tf", TWO_RESOURCES);
    work
}

#[test]
#[ignore = "needs terragrunt, terraform and tofu"]
fn terragrunt_applies_dependencies_first_and_never_a_mock_output() {
    let work = two_units();
    let run_all = "terragrunt run --all --tf-path terraform";
    let round = || {
        work.succeed(&format!(r#"{run_all} --out-dir "$PWD/.plans" -- plan"#));
        paste(&work, "sh", ".plans", "addr:*", "")
    };
    let first = round();
    assert!(first.code == 1 && first.stdout.contains("variable name differs"), "{first:?}");
    assert_eq!(first.stdout.matches("Apply complete!").count(), 1);

    let second = round();
    assert!(second.code == 0 && !second.stdout.contains("OpenTofu"), "{second:?}");
    work.succeed(&format!("{run_all} -- plan -detailed-exitcode"));
}

#[test]
#[ignore = "needs terragrunt, terraform and pwsh"]
fn a_unit_alone_is_not_applied_with_mock_outputs() {
    let work = two_units();
    work.succeed(r#"terragrunt run --all --tf-path terraform --out-dir "$PWD/.plans" -- plan"#);
    work.succeed("tfsift mark approve .plans --filter 'addr:*'");
    let script = work.succeed("tfsift targets .plans --stack app --format command").stdout;
    for setting in ["", "export TG_LOG_DISABLE=true TG_LOG_LEVEL=error;"] {
        let ran = work.shell("sh", &format!("{setting}{script}"));
        assert!(ran.code == 1 && ran.stdout.contains("made with mock outputs"), "{ran:?}");
    }
    let export = "tfsift targets .plans --stack app --format command --shell powershell";
    let ran = work.shell("pwsh", &work.succeed(export).stdout);
    assert!(ran.code == 1 && ran.stdout.contains("made with mock outputs"), "{ran:?}");
}

#[test]
#[ignore = "needs terragrunt and terraform"]
fn a_unit_is_not_destroyed_while_another_needs_it() {
    let work = two_units();
    let run_all = "terragrunt run --all --non-interactive --tf-path terraform";
    work.succeed(&format!(
        r#"{run_all} -- apply && {run_all} --out-dir "$PWD/.plans" -- plan -destroy &&
           tfsift mark approve .plans --filter vpc"#
    ));
    let ran = work.shell("sh", "tfsift targets .plans --format command");
    assert!(ran.code != 0 && ran.stderr.contains("net is needed by app"), "{ran:?}");

    let ran = paste(&work, "sh", ".plans", "first", "");
    assert!(ran.code == 0 && ran.stdout.matches("Apply complete!").count() == 1, "{ran:?}");
    work.succeed(&format!(r#"{run_all} --out-dir "$PWD/.plans" -- plan -destroy"#));
    let ran = paste(&work, "sh", ".plans", "second", "");
    assert!(ran.code == 0 && ran.stdout.matches("Apply complete!").count() == 2, "{ran:?}");
}
