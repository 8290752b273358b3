//! Against the real engines and shells, which have to be on the path: `cargo test -- --ignored`.

#![cfg(unix)]

mod common;

use std::collections::BTreeSet;

use common::work::{SHELLS, Work, quoting};
use common::{fixture, listed};

const ROOT: &str = r#"
variable "release" { default = 1 }
variable "password" {
  default   = "changeme"
  sensitive = true
}
locals { network = terraform_data.network.output }
resource "terraform_data" "network" { input = var.release }
resource "terraform_data" "database" { input = [var.password, var.release] }
module "site" {
  source   = "./site"
  for_each = toset(var.release == 1 ? ["it's eu", "gone"] : ["it's eu", "us $x"])
  network  = local.network
}
"#;

const SITE: &str = r#"{"variable": {"network": {}},
  "resource": {"terraform_data": {"web": {"count": 2, "input": "${var.network}"}}}}"#;

const OLD_NAME: &str = r#"resource "terraform_data" "old" {}"#;
const NEW_NAME: &str = "resource \"terraform_data\" \"new\" {}\nmoved {\n  from = terraform_data.old\n  to = terraform_data.new\n}\n";

/// A working directory with one release applied, and the next planned as `full`.
fn planned(engine: &'static str) -> Work {
    let work = Work::new(engine);
    work.home.write("main.tf", ROOT);
    work.home.write("site/main.tf.json", SITE);
    work.home.write("name.tf", OLD_NAME);
    work.succeed("$ENGINE init && $ENGINE apply -auto-approve");
    work.home.write("name.tf", NEW_NAME);
    work.home.write("terraform.tfvars", "release = 2\n");
    work.succeed("$ENGINE plan -out=full");
    work
}

impl Work {
    fn addresses(&self, plan: &str) -> BTreeSet<String> {
        let changes = listed(
            &self.home.run(&["show", plan, "--format", "json"]).json()["stacks"][0]["changes"],
        );
        changes.iter().map(|line| line.split_once(' ').unwrap().1.to_owned()).collect()
    }

    fn assert_predicted(&self, options: &str) {
        let export = &self.succeed(&format!("tfsift targets full {options} --format json")).json()
            ["stacks"][0];
        let each = |key: &str| {
            export[key]
                .as_array()
                .unwrap()
                .iter()
                .map(|e| e["address"].as_str().or(e.as_str()).unwrap().to_owned())
                .collect::<Vec<_>>()
        };
        self.succeed(&format!(
            "rm -f part; tfsift targets full {options} | xargs -r $ENGINE plan -out=part"
        ));
        assert_eq!(
            self.addresses("part"),
            [each("selected"), each("pulled_in")].concat().into_iter().collect(),
            "{options}"
        );
    }
}

fn round_trip(engine: &'static str) {
    let work = planned(engine);
    for filter in [
        "database",
        "network",
        "action:create",
        "action:update module:site",
        "action:delete",
        "module:site",
    ] {
        work.assert_predicted(&format!("--filter '{filter}' --widen"));
    }
    work.assert_predicted("--filter '!network' --trim");
    if engine == "tofu" {
        work.assert_predicted("--exclude --filter database");
    }

    // The move comes along unapproved, so the script stops before `apply`.
    work.succeed("tfsift mark approve full --filter database");
    let script = "eval \"$(tfsift targets full --format command)\"";
    assert_eq!(work.shell("sh", script).code, 1);
    work.succeed("tfsift mark approve full --filter action:move");
    work.succeed(script);
    work.succeed("$ENGINE plan -out=full");
    assert!(
        work.addresses("full")
            .iter()
            .all(|address| address.contains("network") || address.contains("site"))
    );

    work.succeed(&format!(
        "tfsift mark approve full --filter 'addr:*' && {script} && $ENGINE plan -detailed-exitcode"
    ));
    work.succeed("$ENGINE plan -destroy -out=full");
    work.assert_predicted("--filter network");
}

fn slips_do_not_pass(engine: &'static str) {
    let work = planned(engine);
    let plan = "$ENGINE plan -var password=CANARY-secret";
    work.succeed(&format!(
        "{plan} -out=leftover && sleep 1.1 && {plan} -out=full && {plan} -out=same"
    ));
    work.succeed("tfsift mark approve full --filter 'addr:*' --review r && tfsift check same --against full --review r");
    for (slip, violation) in [
        ("cp leftover part".to_owned(), "older"),
        ("$ENGINE plan -out=part".to_owned(), "variable password differs"),
        (format!("echo '# edited' >>main.tf; {plan} -out=part"), "source"),
        (format!("$ENGINE workspace new prod; {plan} -out=part"), "workspace"),
    ] {
        work.succeed(&slip);
        let ran = work.shell("sh", "tfsift check part --against full --review r");
        assert!(
            ran.code == 1 && ran.stdout.contains(violation) && !ran.stdout.contains("CANARY"),
            "{slip}: {ran:?}"
        );
    }
}

/// A provisioner is no part of any change, so only the configuration tells of it.
fn json_plans_differ_by_a_provisioner(engine: &'static str) {
    let work = planned(engine);
    let check = |command: &str| {
        let provisioner = format!("provisioner \"local-exec\" {{\ncommand = \"{command}\"\n}}");
        work.home
            .write("job.tf", format!("resource \"terraform_data\" \"job\" {{\n{provisioner}\n}}"));
        work.succeed(
            "[ -e full.json ] || { $ENGINE plan -out=full && $ENGINE show -json full >full.json; }",
        );
        work.succeed("tfsift mark approve full.json --filter 'addr:*'");
        work.succeed("tfsift targets full.json --filter job | xargs $ENGINE plan -out=part");
        work.shell("sh", "$ENGINE show -json part | tfsift check --against full.json")
    };
    assert_eq!(check("true").code, 0);
    let ran = check("echo CANARY");
    assert!(ran.code == 1 && ran.stdout.contains("configuration is not that"), "{ran:?}");
    assert!(!ran.stdout.contains("CANARY"));
}

fn an_approval_covers_the_provisioners_that_it_runs(engine: &'static str) {
    let work = Work::new(engine);
    let check = |command: &str, host: &str| {
        let job = format!(
            "variable \"host\" {{}}\nlocals {{ command = \"{command} ${{var.host}}\" }}\n\
             resource \"terraform_data\" \"job\" {{\nprovisioner \"local-exec\" {{ command = local.command }}\n}}"
        );
        work.home.write("main.tf", job);
        work.succeed(&format!("$ENGINE plan -var host={host} -out=full"));
        work.succeed("[ -e r ] || tfsift mark approve full --filter job --review r");
        work.shell("sh", "tfsift check full --review r").stdout
    };
    assert!(check("ping", "staging").contains("check passed"));
    assert!(check("reboot", "staging").contains("stale, its provisioners differ"));
    assert!(check("ping", "prod").contains("host"));
}

fn a_copy_of_a_data_sources_secret_is_hidden(engine: &'static str) {
    let work = Work::new(engine);
    let source = r#"
        data "terraform_remote_state" "shared" {
          backend  = "local"
          config   = { path = "shared/terraform.tfstate" }
          defaults = { token = sensitive(upper("canary-token")) }
        }
        resource "terraform_data" "client" { input = "Bearer ${upper("canary-token")}" }"#;
    work.home.write("main.tf", source);
    work.home.write("shared/main.tf", OLD_NAME);
    work.succeed("$ENGINE -chdir=shared apply -auto-approve && $ENGINE plan -out=full");
    for script in ["tfsift show full", "$ENGINE show -json full | tfsift show"] {
        let shown = work.succeed(script).stdout;
        assert!(shown.contains("Bearer") && !shown.contains("CANARY"), "{script}: {shown}");
    }
}

#[test]
#[ignore = "needs terraform"]
fn terraform() {
    round_trip("terraform");
    slips_do_not_pass("terraform");
    json_plans_differ_by_a_provisioner("terraform");
    a_copy_of_a_data_sources_secret_is_hidden("terraform");
    an_approval_covers_the_provisioners_that_it_runs("terraform");
}

#[test]
#[ignore = "needs tofu"]
fn opentofu() {
    round_trip("tofu");
    slips_do_not_pass("tofu");
    json_plans_differ_by_a_provisioner("tofu");
    a_copy_of_a_data_sources_secret_is_hidden("tofu");
    an_approval_covers_the_provisioners_that_it_runs("tofu");
}

#[test]
#[ignore = "needs terragrunt and tofu"]
fn one_unit_of_terragrunt_is_applied_in_part() {
    let work = Work::new("tofu");
    work.home
        .write("module/main.tf", format!("{OLD_NAME}\nresource \"terraform_data\" \"later\" {{}}"));
    for unit in ["app", "net"] {
        work.home.write(
            &format!("live/{unit}/terragrunt.hcl"),
            r#"terraform { source = "../../module" }"#,
        );
    }
    let plan = r#"cd live && terragrunt run --all --out-dir "$PWD/.plans" -- plan"#;
    work.succeed(&format!(
        r#"{plan} && tfsift mark approve .plans --filter 'stack:app old' &&
           eval "$(tfsift targets .plans --format command)""#
    ));
    work.succeed(plan);
    let report = work.home.run(&["show", "live/.plans", "--format", "json"]).json();
    assert_eq!(listed(&report["stacks"][0]["changes"]), ["create terraform_data.later"]);
    assert_eq!(listed(&report["stacks"][1]["changes"]).len(), 2);
}

#[test]
#[ignore = "needs terraform"]
fn the_script_runs_from_the_folder_above() {
    let work = Work::new("terraform");
    work.home
        .write("infra/main.tf", format!("{OLD_NAME}\nresource \"terraform_data\" \"later\" {{}}"));
    for filter in ["old", "later"] {
        work.succeed(&format!(
            r#"$ENGINE -chdir=infra plan -out=full && tfsift mark approve infra/full --filter {filter} &&
               eval "$(tfsift targets infra/full --format command)""#
        ));
    }
    work.succeed("$ENGINE -chdir=infra plan -detailed-exitcode");
}

#[test]
#[ignore = "needs bash, zsh, fish and pwsh"]
fn every_address_survives_every_shell() {
    let work = Work::new("");
    let targets = format!(
        "tfsift targets '{}' --filter '!gone !action:create'",
        fixture("keys.terraform-1.15.5/plan.json")
    );
    let raw = work.succeed(&format!("{targets} --format nul")).stdout;
    let wanted: String =
        raw.split_terminator('\0').map(|address| format!("-target={address}\n")).collect();
    assert!(wanted.lines().count() > 25);
    for shell in SHELLS {
        let words = work.succeed(&format!("{targets} --shell {}", quoting(shell))).stdout;
        let words = words.replace('\n', " ");
        assert_eq!(work.shell(shell, &format!(r"printf '%s\n' {words}")).stdout, wanted, "{shell}");
    }
}

#[test]
#[ignore = "needs terraform, bash and zsh"]
fn portable_words_need_no_quotes() {
    let work = planned("terraform");
    let targets = "tfsift targets full --filter 'action:create web[0]'";
    work.succeed(&format!("{targets} | xargs $ENGINE plan -out=quoted"));
    for shell in ["bash", "zsh"] {
        assert_eq!(
            work.shell(shell, &format!("$ENGINE plan -out=part $({targets} --format portable)"))
                .code,
            0
        );
        assert_eq!(work.addresses("part"), work.addresses("quoted"), "{shell}");
    }
}
