//! What can be done with the log of an apply that failed.

mod common;

use common::{Ran, pipe};

const PLAN: &str = r#"Terraform will perform the following actions:

  # a_b.lost must be replaced
-/+ resource "a_b" "lost" {
      ~ size = 1 -> 2 # forces replacement
    }

  # a_b.waiting will be updated in-place
  ~ resource "a_b" "waiting" {
      ~ size = 1 -> 2
    }

Plan: 1 to add, 1 to change, 1 to destroy.
"#;

const APPLY: &str = "a_b.lost: Destroying... [id=1]
a_b.lost: Destruction complete after 0s
a_b.lost: Creating...

Error: no capacity

  with a_b.lost,
  on main.tf line 4:
";

fn retry(log: &str, filter: &str, format: &str) -> Ran {
    pipe(log, &["targets", "--filter", filter, "--format", format, "--shell=posix"])
}

#[test]
fn what_is_unfinished_can_be_targeted_with_or_without_the_plan() {
    assert_eq!(retry(APPLY, "is:unfinished", "lines").stdout, "a_b.lost\n");
    let Ran { stdout, stderr, .. } = retry(&[PLAN, APPLY].concat(), "is:unfinished", "lines");
    assert_eq!(stdout, "a_b.lost\na_b.waiting\n");
    assert!(stderr.contains("has changed the state") && !stderr.contains("not whole"), "{stderr}");
}

#[test]
fn a_retry_is_reviewed_anew_and_not_applied() {
    let log = [PLAN, APPLY].concat();
    let Ran { stdout, stderr, .. } = retry(&log, "is:failed", "command");
    assert!(stdout.ends_with("-out=retry.tfplan &&\n  tfsift retry.tfplan\n"), "{stdout}");
    assert!(!stderr.contains("its check"), "{stderr}");
    assert!(retry(&log, "waiting", "command").stdout.contains("apply reviewed.tfplan |"));
}

#[test]
fn a_comment_says_first_what_was_lost() {
    for (log, outcomes) in [
        (APPLY.to_owned(), "1 not recreated."),
        ([PLAN, APPLY].concat(), "1 not recreated, 1 not started."),
    ] {
        let report = pipe(log, &["show", "--format", "markdown", "--summary"]).stdout;
        let start = format!(
            "Apply: {outcomes}\n\n#### Destroyed and not created again\n\n- replace `a_b.lost`"
        );
        assert!(report.contains(&start), "{report}");
    }
}

#[test]
fn what_was_not_done_is_not_said_to_be() {
    let text = pipe([PLAN, APPLY].concat(), &["show"]).stdout;
    assert!(text.contains("was to be updated in place"), "{text}");
}

#[test]
fn a_complete_apply_of_fewer_changes_leaves_the_others_unfinished() {
    let unfinished = |log: &str| retry(&[PLAN, log].concat(), "is:unfinished", "lines").stdout;
    let steps = "a_b.waiting: Modifying...\na_b.waiting: Modifications complete after 0s\n";
    let end = |counts| format!("{steps}\nApply complete! Resources: {counts}.\n");
    assert_eq!(unfinished(&end("0 added, 1 changed, 0 destroyed")), "a_b.lost\n");
    // This log lacks lines, but the apply did it all.
    assert_eq!(unfinished(&end("1 added, 1 changed, 1 destroyed")), "");
}

#[test]
fn a_replacement_that_has_only_created_is_not_blamed() {
    let log = "a_b.lost: Creating...\na_b.lost: Creation complete after 0s\n\nError: other\n\n";
    let shown = pipe([&PLAN.replace("-/+", "+/-"), log].concat(), &["show"]).stdout;
    assert!(shown.contains("the old one is not destroyed"), "{shown}");
    assert!(shown.contains("1 deposed") && !shown.contains("1 failed"), "{shown}");
}
