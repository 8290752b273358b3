//! No error is lost, whatever stands around it.

use super::read;

const PLAN: &str = r#"  # a_b.c will be created
  + resource "a_b" "c" {
      + name = "c"
    }

Plan: 1 to add, 0 to change, 0 to destroy.
"#;

/// The summary and the address of each diagnostic in `log`.
fn reported(log: &str) -> Vec<String> {
    let all = read(&format!("{PLAN}{log}"))
        .into_iter()
        .flat_map(|stack| stack.diagnostics.into_exposed());
    all.map(|d| format!("{} @ {}", d.summary, d.address.as_ref().map_or("", |a| a.as_str())))
        .collect()
}

#[test]
fn a_bare_summary_may_take_several_lines() {
    let log = "a_b.c: Creating...\n\nWarning: Old\n\nUse another.\n\nError: denied\n\tcode: 403\n\n\
               Warning: slow\nvery\n\n  with a_b.c,\n  on main.tf line 1:\n";
    assert_eq!(reported(log), ["Old @ ", "denied @ ", "slow @ a_b.c"]);
}

#[test]
fn powershell_takes_nothing_from_an_error() {
    let record = |first: &str, place: &str| {
        format!(
            "tofu.exe : {first}\n{place}\n+ tofu plan 2>&1\n+ ~~~~~~~~~~~~~~\n    + CategoryInfo : \
             NotSpecified: (:String) [], RemoteException\n    + FullyQualifiedErrorId : \
             NativeCommandError\n \n"
        )
    };
    let boxed = "│ Error: \nreading c: access is \ndenied\n│ \n│   with a_b.c,\n╵\n";
    let bare = "Error: reading c: access is denied\n\n  with a_b.c,\n";
    for log in [
        record("╷", "At line:1 char:1") + boxed,
        (record("╷", r"In C:\plan.ps1:4 Zeichen:1") + boxed).replace(" \n", "\n"),
        (record("╷", "At line:1 char:1") + boxed).replace('\n', "\r\n"),
        (record("Γò╖", "At line:1 char:1") + boxed).replace('│', "Γöé").replace('╵', "Γò╡"),
        record("", "At line:1 char:1") + bare,
        record(bare.lines().next().unwrap(), "At line:1 char:1") + "\n  with a_b.c,\n",
    ] {
        assert_eq!(reported(&log), ["reading c: access is denied @ a_b.c"], "{log}");
    }
}

#[test]
fn units_that_never_ran_are_stacks() {
    let ran = super::each_line(PLAN, |line| format!("09:31:25.1 STDOUT [net] tofu: {line}"));
    let stacks = |log: String| -> Vec<_> {
        read(&log)
            .into_iter()
            .map(|s| (s.name.unwrap_or_default(), s.status.is_incomplete()))
            .collect()
    };
    let wanted = |name: &str| [("net".to_owned(), false), (name.to_owned(), true)];
    let skipped = "* Unit '/live/app' did not run due to an earlier failure\n";
    let queue = "09:31:24.2 INFO   - Unit net\n- Unit app\n\n";
    assert_eq!(stacks(format!("{ran}{skipped}{skipped}")), wanted("/live/app"));
    assert_eq!(stacks(format!("{queue}{ran}{skipped}")), wanted("app"));
    assert_eq!(stacks(format!("{queue}{ran}")), wanted("app"));
    assert_eq!(stacks(format!("- Unit tests\n- Module docs\n{PLAN}")), [(String::new(), false)]);
}

#[test]
fn what_a_provisioner_prints_is_not_the_engines() {
    let output = format!("start\n{PLAN}\nError: inner\n\nApply complete!\nthe cause");
    let echo: String = output.lines().map(|line| format!("a_b.c (local-exec): {line}\n")).collect();
    let error = |address| {
        format!(
            "\nError: local-exec provisioner error\n\n  with {address},\n  on main.tf line 2:\n   \
             2: command = \"echo 'Apply complete!'\"\n\n\
             Error running command 'echo 'Apply complete!'': exit status 1.\nOutput: "
        )
    };
    let log = format!("a_b.c: Creating...\n{echo}{}{output}\n{}", error("a_b.c"), error("a_b.d"));
    let summary = "local-exec provisioner error";
    assert_eq!(reported(&log), [format!("{summary} @ a_b.c"), format!("{summary} @ a_b.d")]);
    let [stack] = &read(&format!("{PLAN}{log}"))[..] else { panic!("not one stack") };
    assert!(stack.diagnostics.expose()[0].detail.ends_with(&output));
    assert!(!stack.apply.expose().complete);
}

#[test]
fn the_value_of_an_output_is_no_error() {
    let log = "a_b.c: Creating...\n\nApply complete!\n\nOutputs:\n\na = <<EOT_\nEOT\n\nError: a\n\nEOT_\n\
               b = {\n  \"k\" = <<-EOT\n\n  Error: b\n\n  EOT\n}\n\nError: real\n\n";
    assert_eq!(reported(log), ["real @ "]);
}

#[test]
fn an_error_in_a_block_of_the_root_module_is_about_its_resource() {
    let error = |file| format!("\nError: bad\n\n  on {file} line 5, in resource \"a_b\" \"c\":\n");
    assert_eq!(reported(&error("main.tf")), ["bad @ a_b.c"]);
    assert_eq!(reported(&error("modules/m/main.tf")), ["bad @ "]);
}
