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
    let all = read(&format!("{PLAN}{log}")).into_iter().flat_map(|stack| stack.diagnostics);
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
        read(&log).into_iter().map(|s| (s.name.unwrap_or_default(), s.incomplete)).collect()
    };
    let wanted = |name: &str| [("net".to_owned(), false), (name.to_owned(), true)];
    let skipped = "* Unit '/live/app' did not run due to an earlier failure\n";
    let queue = "09:31:24.2 INFO   - Unit net\n- Unit app\n\n";
    assert_eq!(stacks(format!("{ran}{skipped}{skipped}")), wanted("/live/app"));
    assert_eq!(stacks(format!("{queue}{ran}{skipped}")), wanted("app"));
    assert_eq!(stacks(format!("{queue}{ran}")), wanted("app"));
    assert_eq!(stacks(format!("- Unit tests\n- Module docs\n{PLAN}")), [(String::new(), false)]);
}
