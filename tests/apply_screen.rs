//! `tfsift apply` in a pseudo-terminal, with a stand-in for the engine that replays recorded runs.

#![cfg(unix)]

mod common;

use std::thread::sleep;
use std::time::Duration;

use common::replay::Reply::{Applies, Fails, Plans};
use common::replay::{Replay, SECRET};
use common::terminal::Terminal;

/// Starts `tfsift apply`, and returns once the screen shows `text` and takes keys.
fn open(replay: &Replay, text: &str) -> Terminal {
    let terminal = Terminal::run(&replay.home, r#""$TFSIFT" apply; echo "exit $?"; read _"#);
    wait_for_plan(&terminal, text);
    terminal
}

/// For a moment after a new plan appears, no key marks anything.
fn wait_for_plan(terminal: &Terminal, text: &str) {
    terminal.wait_for(text);
    sleep(Duration::from_millis(600));
}

/// Presses `p`, and gives `answer` at the prompt.
fn answer(terminal: &mut Terminal, answer: &str) {
    terminal.press("p");
    terminal.wait_for("Type yes");
    terminal.press(&format!("{answer}\r"));
}

#[track_caller]
fn assert_shows(terminal: &Terminal, pattern: &str) {
    let pattern = regex::Regex::new(pattern).unwrap();
    terminal
        .wait_until(pattern.as_str(), |terminal| pattern.is_match(&terminal.screen().contents()));
}

#[test]
fn each_change_is_watched_and_the_summary_stays_on_the_normal_screen() {
    let replay = Replay::new(&[Plans("full"), Applies("apply-full")]);
    replay.home.write("hold", "");
    let mut terminal = open(&replay, "0 of 3 reviewed");
    terminal.press("p");
    terminal.wait_for("Nothing is approved");
    terminal.press("ap");
    assert_shows(&terminal, r"3 approved changes  3 to create\s+in the workspace default");
    terminal.press("yes\r");
    assert_shows(&terminal, r"second +running +[1-9]s\s+.*third +waiting\s+.*first +done");
    terminal.press("q");
    terminal.wait_for("still running");
    terminal.press("O");
    terminal.wait_for("first: Creation complete");
    replay.release();
    terminal.wait_for("exit 0");
    assert!(
        terminal.is_restored() && terminal.screen().contents().contains("Applied 3 changes: +3.")
    );
    assert!(!terminal.everything_sent().contains(SECRET));
}

#[test]
fn only_yes_applies() {
    let replay = Replay::new(&[Plans("full")]).mark("approve", "*");
    let mut terminal = open(&replay, "3 of 3 reviewed");
    for other in ["", "y", "no", "yes!"] {
        answer(&mut terminal, other);
        terminal.wait_for("Nothing was applied");
    }
    terminal.press("q");
    terminal.wait_for("exit 1");
    assert_eq!(replay.calls(), ["plan"]);
}

#[test]
fn a_part_is_applied_and_then_the_rest() {
    let replies =
        [Plans("full"), Plans("part"), Applies("apply-part"), Plans("rest"), Applies("apply-rest")];
    let replay = Replay::new(&replies).mark("approve", "first,third");
    let mut terminal = open(&replay, "2 of 3 reviewed");
    terminal.press("p");
    terminal.wait_for("Leave out the approved changes that need them");
    terminal.press("T");
    terminal.wait_for("1 approved change left out");
    terminal.press("yes\r");
    wait_for_plan(&terminal, "Applied 1 change.");
    terminal.press("p");
    terminal.wait_for("Approve the 1 other change too");
    terminal.press("j\r");
    terminal.wait_for("Type yes");
    terminal.press("yes\r");
    terminal.wait_for("exit 0");
    let summary = terminal.screen().contents();
    assert!(summary.contains("Applied 3 changes") && !summary.contains("outdated"), "{summary}");
}

#[test]
fn a_failure_stands_at_its_resource_in_the_next_plan() {
    let replay = Replay::new(&[Plans("full"), Fails("apply-failed"), Plans("after-failure")])
        .mark("approve", "*");
    let mut terminal = open(&replay, "3 of 3 reviewed");
    answer(&mut terminal, "yes");
    terminal.wait_for("! The apply failed: local-exec provisioner error");
    assert_shows(
        &terminal,
        r"(?s)connecting\s+with\s+\(sensitive\s+value\).*with terraform_data.second",
    );
    terminal.press("q");
    terminal.wait_for("exit 1");
    assert!(!terminal.everything_sent().contains(SECRET));
}

#[test]
fn a_failed_check_goes_to_its_change() {
    let replay = Replay::new(&[Plans("full"), Plans("part-with-more"), Plans("full")])
        .mark("approve", "first");
    let mut terminal = open(&replay, "1 of 3 reviewed");
    answer(&mut terminal, "yes");
    assert_shows(
        &terminal,
        r"─ terraform_data.second ─+\s+created\s[^─]*Error: Not applied: create",
    );
    assert_eq!(replay.calls(), ["plan"; 3]);
}

#[test]
fn a_rejection_that_comes_during_the_prompt_counts() {
    let replay = Replay::new(&[Plans("full")]).mark("approve", "*");
    let mut terminal = open(&replay, "3 of 3 reviewed");
    terminal.press("p");
    terminal.wait_for("Type yes");
    let replay = replay.mark("reject", "third");
    assert_shows(&terminal, "(?s)2 approved changes.*Someone has changed the marks");
    assert_eq!(replay.calls(), ["plan"]);
}

#[test]
fn ctrl_c_stops_the_apply_and_shows_what_is_left() {
    let replay =
        Replay::new(&[Plans("full"), Applies("apply-full"), Plans("rest")]).mark("approve", "*");
    replay.home.write("hold", "");
    let mut terminal = open(&replay, "3 of 3 reviewed");
    answer(&mut terminal, "yes");
    terminal.wait_for("1 of 3 done");
    terminal.press("\x03");
    terminal.wait_for("! The apply was stopped");
    terminal.wait_for("2 of 2 reviewed");
    assert_eq!(replay.read("signals"), "INT\n");
}

#[test]
fn a_failed_plan_is_made_again_and_no_changes_end_the_command() {
    let replay = Replay::new(&[Fails("missing-variable"), Plans("full"), Plans("empty")]);
    let mut terminal = open(&replay, "! Failed: No value for required variable password");
    terminal.press("R");
    terminal.wait_for("0 of 3 reviewed");
    replay.home.write("main.tf", "");
    terminal.wait_for("The configuration has changed since this plan");
    terminal.press("q");
    terminal.wait_for("exit 1");
    assert!(open(&replay, "exit 0").screen().contents().contains("No changes."));
}
