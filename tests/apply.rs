//! `tfsift apply --yes`, with a stand-in for the engine that replays recorded runs.

#![cfg(unix)]

mod common;

use std::process::{Child, Stdio};

use common::replay::Reply::{Applies, Fails, Plans};
use common::replay::{Replay, SECRET};
use common::{Ran, eventually};

const YES: &[&str] = &["--yes"];

#[track_caller]
fn assert_ends(ran: &Ran, code: i32, text: &str) {
    let said = format!("{}{}", ran.stdout, ran.stderr);
    assert!(ran.code == code && said.contains(text) && !said.contains(SECRET), "{ran:#?}");
}

/// Starts to apply all, and returns while the second resource is being created.
fn paused_apply() -> (Replay, Child) {
    let replay = Replay::new(&[Applies("apply-full")]).mark("approve", "*");
    replay.home.write("hold", "");
    let mut command = replay.command(&["--yes", "full.tfplan"]);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    eventually("the apply pauses", || replay.log().contains("second: Creating"));
    (replay, child)
}

fn signal(replay: &Replay, child: &Child, name: &str) {
    let script = format!("kill -{name} {}", child.id());
    assert!(replay.home.command("sh").args(["-c", &script]).status().unwrap().success());
}

#[test]
fn all_that_is_approved_takes_one_plan_and_one_apply() {
    let replay = Replay::new(&[Plans("full"), Applies("apply-full")]).mark("approve", "*");
    let ran = replay.apply(YES);
    assert_ends(&ran, 0, "Applied 3 changes: +3.");
    assert!(
        ran.stdout.contains("third: Creation complete") && ran.stdout.contains("name = \"service-")
    );
    assert!(ran.stderr.contains("not verified: secrets"));
    assert_eq!(replay.calls(), ["plan", "apply"]);
    assert_eq!(replay.read("applied"), replay.read("full.tfplan"));
    assert_eq!(replay.reviews("full"), ["unreviewed"; 3]);
    assert!(
        replay.log().contains("connecting with (sensitive value)") && !replay.has_temporary_files()
    );
}

#[test]
fn a_part_is_planned_again_with_the_same_options_and_its_own_targets() {
    let replay = Replay::new(&[Plans("full"), Plans("part"), Applies("apply-part")])
        .mark("approve", "first");
    let ran =
        replay.apply(&["--yes", "--", "-refresh=false", "-parallelism=3", "-target=module.all"]);
    assert_ends(&ran, 0, "Outputs that are outdated until the rest is applied: name");
    let calls = replay.read("calls");
    let [whole, part, apply] = Vec::from_iter(calls.lines())[..] else { panic!("{calls}") };
    assert!(whole.contains("-refresh=false -parallelism=3 -target=module.all"));
    assert!(part.contains("-refresh=false -parallelism=3 -target=terraform_data.first -detailed"));
    assert!(apply.contains("-parallelism=3") && !apply.contains("-refresh"));
    assert_eq!(replay.read("applied"), replay.read("part.tfplan"));
}

#[test]
fn a_given_plan_supplies_its_variables_in_a_file() {
    let replay = Replay::new(&[Plans("part"), Applies("apply-part")]).mark("approve", "first");
    assert_ends(
        &replay.apply(&["--yes", "full.tfplan"]),
        0,
        "Applied 1 change: +1. Left: 2 changes.",
    );
    let calls = replay.read("calls");
    assert!(
        calls.contains("plan.tfvars.json")
            && !calls.contains(SECRET)
            && !replay.has_temporary_files()
    );
}

#[test]
fn a_part_that_is_not_what_was_reviewed_is_not_applied() {
    for (part, why) in [
        ("part-other-password", "the variable password differs"),
        ("part-with-more", "create terraform_data.second: unreviewed"),
    ] {
        let replay = Replay::new(&[Plans("full"), Plans(part)]).mark("approve", "first");
        assert_ends(&replay.apply(YES), 1, why);
        assert_eq!(replay.calls(), ["plan", "plan"]);
        assert_eq!(replay.reviews("full")[0], "approved");
    }
}

#[test]
fn an_approved_change_that_the_part_lacks_is_a_failure() {
    let replies = [Plans("part"), Applies("apply-part"), Plans("rest")];
    let replay = Replay::new(&replies).mark("approve", "first,second");
    assert_ends(&replay.apply(&["--yes", "full.tfplan"]), 1, "lacks create terraform_data.second");
    assert_eq!(replay.reviews("rest"), ["approved", "unreviewed"]);
}

#[test]
fn nothing_runs_without_approvals_that_hold() {
    let replay = Replay::new(&[Plans("full")]);
    assert_ends(&replay.apply(YES), 1, "nothing is approved");

    let replay = Replay::new(&[Plans("full")]).mark("approve", "second").mark("reject", "first");
    assert_ends(&replay.apply(YES), 1, "create terraform_data.first: rejected, and pulled in");

    let replay = Replay::new(&[Plans("rest")]).mark("approve", "second");
    assert_ends(&replay.apply(YES), 1, "create terraform_data.second: stale");
    assert_eq!(replay.calls(), ["plan"]);
}

#[test]
fn a_filter_narrows_what_is_applied_and_marks_survive_values_becoming_known() {
    let replies = [Plans("full"), Plans("part"), Applies("apply-part"), Plans("rest")];
    let replay = Replay::new(&replies).mark("approve", "first,second").mark("reject", "third");
    assert_ends(&replay.apply(&["--yes", "--filter", "addr:*.first"]), 0, "Applied 1 change");
    assert_eq!(replay.reviews("rest"), ["approved", "rejected"]);
}

#[test]
fn a_failed_apply_spends_only_what_it_applied() {
    let replies = [Plans("full"), Fails("apply-failed"), Plans("after-failure")];
    let replay = Replay::new(&replies).mark("approve", "*");
    assert_ends(&replay.apply(YES), 1, "with terraform_data.second");
    assert_eq!(replay.reviews("full")[..2], ["unreviewed", "approved"]);
    // The second is tainted now, and its replacement needs a new review.
    assert_eq!(replay.reviews("after-failure"), ["stale", "approved"]);
    assert!(!replay.log().contains(SECRET) && !replay.has_temporary_files());
}

#[test]
fn ordinary_failures_say_what_to_do_and_keep_marks_and_notes() {
    let replay = Replay::new(&[Fails("missing-variable"), Plans("full"), Fails("apply-stale")]);
    replay.home.run(&[
        "mark",
        "approve",
        "full.tfplan",
        "--filter",
        "addr:*",
        "--note",
        "ticket 7",
    ]);
    assert_ends(&replay.apply(YES), 1, "variable password\n  Give variables after --");
    assert_ends(&replay.apply(YES), 1, "In a new plan, your marks hold");
    assert_eq!(replay.reviews("full"), ["approved"; 3]);
    assert_eq!(replay.home.run(&["show", "full.tfplan"]).stdout.matches("ticket 7").count(), 3);
}

#[test]
fn an_engine_that_ends_without_its_summary_has_failed() {
    let replay = Replay::new(&[Applies("plan")]).mark("approve", "*");
    assert_ends(&replay.apply(&["--yes", "full.tfplan"]), 1, "terraform ended without applying");
    assert_eq!(replay.reviews("full"), ["approved"; 3]);
}

#[test]
fn a_plan_without_changes_succeeds() {
    assert_ends(&Replay::new(&[Plans("empty")]).apply(YES), 0, "No changes.");
}

#[test]
fn what_cannot_be_applied_is_refused_before_anything_runs() {
    let replay = Replay::new(&[]).mark("approve", "*");
    for (args, why) in [
        (&["--yes", "plan.jsonl"][..], "is not a saved plan"),
        (&["--yes", "full.tfplan", "--", "-destroy"], "was not made with -destroy"),
        (&["--yes", "--engine", "absent"], "absent is not a program"),
        (&["--yes", "--source", "tmp"], "there is no configuration in"),
        (&["--yes", "--demo"], "the demo has no configuration"),
        (&["-var-file=a"], "options go after --"),
        (&["-auto-approve"], "--yes applies what is already approved"),
    ] {
        assert_ends(&replay.apply(args), 2, why);
    }
    replay.home.write(".terraform/environment", "prod");
    assert_ends(&replay.apply(&["--yes", "full.tfplan"]), 2, "is for the workspace default");
    replay.home.write("cloud.tf", "terraform {\n  cloud {}\n}\n");
    assert_ends(&replay.apply(YES), 2, "cannot save a plan on this machine");
    assert!(replay.calls().is_empty());
}

#[test]
fn a_plan_called_apply_is_still_opened() {
    let replay = Replay::new(&[Plans("empty")]);
    std::fs::copy(replay.home.path().join("full.tfplan"), replay.home.path().join("apply"))
        .unwrap();
    let shown = common::finish(replay.command(&[]).env("TERM", "dumb"), b"");
    assert!(shown.stdout.contains("terraform_data.first") && replay.calls().is_empty());
    assert_ends(&replay.apply(YES), 0, "No changes.");
}

#[test]
fn the_engine_is_interrupted_once_however_often_tfsift_is() {
    let (replay, mut child) = paused_apply();
    signal(&replay, &child, "INT");
    eventually("the engine is interrupted", || replay.has("signals"));
    signal(&replay, &child, "INT");
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(replay.read("signals"), "INT\n");
    assert_eq!(replay.reviews("full"), ["unreviewed", "approved", "approved"]);
}

#[test]
fn a_hangup_and_a_closed_output_let_the_apply_finish() {
    let (replay, mut child) = paused_apply();
    drop(child.stdout.take());
    // A shell that loses its terminal sends both to a suspended job.
    for name in ["STOP", "HUP", "TERM", "CONT"] {
        signal(&replay, &child, name);
    }
    std::thread::sleep(std::time::Duration::from_millis(200));
    replay.release();
    assert_eq!(child.wait().unwrap().code(), Some(0));
    assert!(replay.has("ended") && !replay.has("signals"));
}

#[test]
fn even_a_kill_leaves_the_engine_running_and_no_plan_or_approval_behind() {
    let (replay, mut child) = paused_apply();
    child.kill().unwrap();
    child.wait().unwrap();
    replay.release();
    eventually("the engine ends", || replay.has("ended"));
    assert!(!replay.has_temporary_files());
    assert_eq!(replay.reviews("full"), ["unreviewed"; 3]);
}
