//! The commands that an export prints, and the folder that they run in.

mod common;

use common::{Home, Ran, fixture, read_fixture};

fn saved_plan() -> Vec<u8> {
    std::fs::read(fixture("targeting/hidden-edges/tfplan")).unwrap()
}

fn export(home: &Home, plan: &str, filter: &str, more: &[&str]) -> Ran {
    let options = ["targets", plan, "--format=command", "--shell=posix", "--filter", filter];
    home.run(&[&options, more].concat())
}

/// Each command of a script on one line, with the operator that follows it.
fn commands(script: &str) -> Vec<String> {
    script.replace("\\\n  ", "").lines().map(|line| line.trim().to_owned()).collect()
}

#[test]
fn the_script_plans_checks_applies_and_spends() {
    let home = Home::new();
    home.write("full.tfplan", saved_plan());
    let script = |filter| export(&home, "full.tfplan", filter, &["--review", "my review"]).stdout;
    assert_eq!(
        commands(&script("addr:terraform_data.db")),
        [
            "tofu plan -target=terraform_data.db -detailed-exitcode=false -out=reviewed.tfplan &&",
            "tfsift check reviewed.tfplan --review 'my review' --against full.tfplan --digest 1ebcffbac1d476e8 &&",
            "tofu apply reviewed.tfplan |",
            "tfsift mark applied reviewed.tfplan --review 'my review' --against full.tfplan --piped",
        ]
    );
    assert_eq!(
        commands(&script("addr:*")),
        [
            "tfsift check full.tfplan --review 'my review' --digest 1ebcffbac1d476e8 &&",
            "tofu apply full.tfplan |",
            "tfsift mark applied full.tfplan --review 'my review' --piped",
        ]
    );
}

#[test]
fn the_plans_options_are_given_again() {
    let home = Home::new();
    home.write("full.tfplan", saved_plan());
    let options = ["--", "-var", "name=a b", "-out=full.tfplan", "-lock-timeout=5m"];
    let script = commands(&export(&home, "full.tfplan", "addr:terraform_data.db", &options).stdout);
    assert_eq!(
        script[0],
        "tofu plan -var 'name=a b' -lock-timeout=5m -target=terraform_data.db \
         -detailed-exitcode=false -out=reviewed.tfplan &&"
    );
    assert_eq!(script[2], "tofu apply -var 'name=a b' -lock-timeout=5m reviewed.tfplan |");
    // A word after `--` that is no option is a plan.
    assert_eq!(home.run(&["show", "--", "full.tfplan"]).code, 0);
}

#[test]
fn a_script_stops_if_the_reviewed_plan_was_overwritten() {
    let home = Home::new();
    home.write("full.tfplan", saved_plan());
    let script = commands(&export(&home, "full.tfplan", "addr:*", &[]).stdout);
    let check = Vec::from_iter(script[0].split(' ').skip(1).take_while(|word| *word != "&&"));
    let approve_and_check = || {
        home.run(&["mark", "approve", "full.tfplan", "--filter", "addr:*"]);
        home.run(&check)
    };
    assert_eq!(approve_and_check().code, 0);
    home.write("full.tfplan", std::fs::read(fixture("targeting/modules/tfplan")).unwrap());
    let ran = approve_and_check();
    assert!(ran.code == 1 && ran.stdout.contains("full.tfplan is no longer the plan"), "{ran:?}");
}

#[test]
fn a_value_that_mentions_terragrunt_does_not_make_the_script_run_it() {
    let home = Home::new();
    let plan = |value: &str| {
        format!(
            "Terraform will perform the following actions:\n\n  # a_b.c will be created\n  \
             + resource \"a_b\" \"c\" {{\n      + note = \"{value}\"\n    }}\n\n\
             Plan: 1 to add, 0 to change, 0 to destroy.\n"
        )
    };
    for value in ["terragrunt", "see terragrunt.hcl", "/ci/.terragrunt-cache/x", "terragrunt run"] {
        home.write("plan.txt", plan(value));
        let script = export(&home, "plan.txt", "addr:*", &[]).stdout;
        assert!(script.starts_with("terraform plan"), "{value}: {script}");
    }
}

#[test]
fn the_reviewed_plan_is_never_overwritten_nor_checked_against_itself() {
    let home = Home::new();
    home.write("reviewed.tfplan", saved_plan());
    let command = |plan| export(&home, plan, "addr:terraform_data.db", &[]);
    assert!(command("reviewed.tfplan").stdout.contains("-out=reviewed-part.tfplan"));
    assert!(command(".").stdout.contains("-out=.reviewed-part.tfplan"));
    assert!(command(".").stderr.contains("will stop at its check"));
    let circular = home.run(&["check", "reviewed.tfplan", "--against", "./reviewed.tfplan"]);
    assert!(circular.code == 2 && circular.stderr.contains("another file"));
}

#[test]
#[cfg(unix)]
fn each_terragrunt_unit_gets_its_own_command() {
    let log = fixture("units.terragrunt-1.0.6/log-json.jsonl");
    let targets = |format| {
        common::run(&[
            "targets",
            &log,
            "--filter",
            "addr:terraform_data.service",
            "--format",
            format,
        ])
    };
    let script = targets("command").stdout;
    for unit in ["apps/blue", "apps/green"] {
        assert!(script.contains(&format!("terragrunt run --working-dir {unit} ")), "{script}");
        let check = format!("/{unit}/reviewed.tfplan --stack {unit} --against");
        assert!(script.contains(&check), "{script}");
    }
    assert!(targets("args").stderr.contains("--stack"));
}

#[test]
#[cfg(unix)]
fn a_plan_in_another_folder_is_planned_again_there() {
    let home = Home::new();
    home.write("infra/main.tf", "");
    home.write("infra/full.tfplan", saved_plan());
    let command = |filter| export(&home, "infra/full.tfplan", filter, &[]).stdout;
    assert_eq!(
        commands(&command("addr:terraform_data.db")),
        [
            "tofu -chdir=infra plan -target=terraform_data.db -detailed-exitcode=false -out=reviewed.tfplan &&",
            "tfsift check infra/reviewed.tfplan --against infra/full.tfplan --digest 1ebcffbac1d476e8 &&",
            "tofu -chdir=infra apply reviewed.tfplan |",
            "tfsift mark applied infra/reviewed.tfplan --against infra/full.tfplan --piped",
        ]
    );
    let whole = dunce::canonicalize(home.path()).unwrap().join("infra/full.tfplan");
    assert!(command("addr:*").contains(&format!("-chdir=infra apply {} |", whole.display())));

    home.write("main.tf", "");
    assert!(command("addr:terraform_data.db").starts_with("tofu plan"));
}

#[test]
fn a_folder_of_terragrunts_is_planned_by_terragrunt() {
    let home = Home::new();
    home.write("terragrunt.hcl", "");
    home.write("full.tfplan", saved_plan());
    let command = export(&home, "full.tfplan", "addr:terraform_data.db", &[]).stdout;
    assert!(command.starts_with("terragrunt run --working-dir . --tf-path tofu "), "{command}");
}

#[test]
fn the_folders_of_a_ci_log_are_found_in_the_checkout() {
    let home = Home::new();
    let plan = read_fixture("refactor.opentofu-1.11.5/plan.txt");
    let unit = |folder| format!("Entering stack in /ci/job/live/{folder}\n{plan}\n");
    home.write("log", unit("dev/app") + &unit("prod/app"));
    home.write("live/dev/app/main.tf", "");
    home.write("live/prod/app/main.tf", "");
    let command = |more| export(&home, "log", "action:create", more);

    assert!(command(&[]).stderr.contains("/ci/job/live/prod/app, which is not here"));
    let found = command(&["--source", "."]).stdout;
    assert!(
        found.contains("-chdir=live/dev/app plan") && found.contains("-chdir=live/prod/app plan"),
        "{found}"
    );
    let one = command(&["--stack", "prod/app", "--source", "live/prod/app"]).stdout;
    assert!(one.starts_with("tofu -chdir=live/prod/app plan"), "{one}");
    // Both end in `app`, and one must never be run in the folder of the other.
    assert_eq!(command(&["--source", "live/prod"]).code, 2);
}

#[test]
fn powershell_gets_no_pipe_after_apply_since_ctrl_c_would_kill_that() {
    let home = Home::new();
    home.write("full.tfplan", saved_plan());
    let arguments =
        ["targets", "full.tfplan", "--filter", "addr:terraform_data.db", "--format", "command"];
    let script = home.run(&[&arguments[..], &["--shell", "powershell"]].concat()).stdout;
    let last_lines = Vec::from_iter(script.lines().rev().take(2).map(str::trim));
    let mark = "tfsift mark applied reviewed.tfplan --against full.tfplan &&";
    assert_eq!(last_lines, ["tofu apply reviewed.tfplan", mark]);
}

#[test]
fn plans_in_a_folder_of_their_own_are_run_where_their_source_is() {
    let home = Home::new();
    for name in ["dev", "prod"] {
        home.write(&format!("plans/{name}.txt"), read_fixture("refactor.opentofu-1.11.5/plan.txt"));
        home.write(&format!("envs/{name}/main.tf"), "");
    }
    let command = |more| export(&home, "plans", "action:create", more);
    assert!(command(&[]).stderr.contains("the working directory, which has no .tf files"));
    let found = command(&["--source", "envs"]);
    assert!(found.stdout.contains("-chdir=envs/prod plan"), "{}", found.stdout);
    assert!(!found.stderr.contains("no .tf files"), "{}", found.stderr);
}

#[test]
fn a_unit_that_only_names_its_module_tells_no_dependencies() {
    let home = Home::new();
    home.write("live/terragrunt.hcl", "");
    let plan = fixture("refactor.opentofu-1.11.5/plan.txt");
    let Ran { stdout, stderr, .. } = export(&home, &plan, "action:create", &["--source", "live"]);
    assert!(stdout.starts_with("terragrunt run --working-dir live "), "{stdout}");
    assert!(stderr.contains("--out-dir") && !stderr.contains("does not fit"), "{stderr}");
}

#[test]
#[cfg(unix)]
fn a_failure_in_one_stack_stops_those_after_it() {
    let home = Home::new();
    let plan = read_fixture("refactor.opentofu-1.11.5/plan.txt");
    let unit = |folder| format!("Ran Plan for dir: `{folder}` workspace: `prod`\n{plan}\n");
    home.write("log", unit("a") + &unit("b"));
    let Ran { stdout, stderr, .. } = export(&home, "log", "action:create", &[]);
    assert!(!stdout.contains('#') && stderr.contains("workspace prod"), "{stdout}{stderr}");
    assert!(stderr.contains("order of the tree"), "{stderr}");
    let script = format!("tofu() {{ echo \"$1 $2\"; }}; tfsift() {{ false; }}\n{stdout}");
    let ran = common::finish(home.command("sh").args(["-c", &script]), b"");
    assert_eq!((ran.code, &*ran.stdout), (1, "-chdir=a plan\n"));
}

#[test]
fn no_control_character_of_a_name_reaches_the_terminal() {
    let home = Home::new();
    let plan = read_fixture("refactor.opentofu-1.11.5/plan.txt");
    home.write("log", format!("Ran Plan for dir: `a\u{9b}31m` workspace: `default`\n{plan}"));
    let refused = export(&home, "log", "action:create", &[]);
    assert_eq!((refused.code, &*refused.stdout), (2, ""));
    for command in ["show", "targets"] {
        let ran = home.run(&[command, "log", "--filter", "action:create", "--format", "json"]);
        assert!(!ran.stdout.contains('\u{9b}'));
        assert_eq!(ran.json()["stacks"][0]["name"], "a\u{9b}31m");
    }
}
