//! The real program in a pseudo-terminal.

#![cfg(unix)]

mod common;

use common::terminal::Terminal;
use common::{Home, plan_of};
use serde_json::json;

/// The plan on a pipe and stdout in a file. At the end it tells whether the modes were restored.
/// macOS sets `pendin` by itself.
const PIPELINE: &str = r#"
    modes() { stty -a | sed 's/-*pendin//'; }
    before=$(modes)
    cat "$PLAN" | sh -c 'echo $$ >pid; exec "$TFSIFT"' >out; code=$?
    [ "$before" = "$(modes)" ] && echo "exit $code with modes restored"
    read _"#;

fn explorer(home: &Home) -> Terminal {
    let terminal = Terminal::run(home, PIPELINE);
    terminal.wait_for("? help");
    terminal
}

fn output(home: &Home) -> String {
    std::fs::read_to_string(home.path().join("out")).unwrap()
}

#[test]
fn a_piped_plan_is_reviewed_and_stdout_carries_only_the_export() {
    let home = Home::new();
    let mut terminal = explorer(&home);
    terminal.press("/dynmo\raae");
    terminal.wait_for("-target=");
    terminal.press("\r");
    terminal.wait_for("exit 0 with modes restored");
    assert!(terminal.is_restored());
    assert_eq!(
        output(&home),
        "-target=aws_dynamodb_table.orders\n-target=aws_dynamodb_table.sessions\n"
    );
}

#[test]
fn leaving_without_an_export_exits_with_1() {
    for key in ["q", "\x03"] {
        let home = Home::new();
        let mut terminal = explorer(&home);
        terminal.press(key);
        terminal.wait_for("exit 1 with modes restored");
        assert!(terminal.is_restored());
        assert_eq!(output(&home), "");
    }
}

#[test]
fn a_signal_restores_the_terminal() {
    let home = Home::new();
    let terminal = explorer(&home);
    assert!(home.command("sh").args(["-c", "kill $(cat pid)"]).status().unwrap().success());
    terminal.wait_for("exit 143 with modes restored");
    assert!(terminal.is_restored());
}

#[test]
fn it_suspends_and_comes_back() {
    let home = Home::new();
    let script = r#"set -m; "$TFSIFT" --demo; echo stopped; read _; fg; echo "exit $?"; read _"#;
    let mut terminal = Terminal::run(&home, script);
    terminal.wait_for("? help");
    terminal.press("j \x1a");
    terminal.wait_for("stopped");
    assert!(terminal.is_restored());
    terminal.press("\r");
    terminal.wait_for("1 of 26 reviewed");
    terminal.press("q");
    terminal.wait_for("exit 0");
}

#[test]
fn it_follows_a_resize_and_the_mouse() {
    let home = Home::new();
    let mut terminal = explorer(&home);
    terminal.press("\x1b[<0;20;5M\x1b[<0;20;5m");
    terminal.wait_for("session_id");
    terminal.resize(140, 40);
    terminal.wait_for("┬─ aws_dynamodb_table.sessions");
}

#[test]
fn an_address_is_copied_through_the_terminal() {
    let home = Home::new();
    let mut terminal = explorer(&home);
    terminal.press("jy");
    let sequence = "\x1b]52;c;YXdzX2R5bmFtb2RiX3RhYmxlLm9yZGVycw==";
    terminal.wait_until("the copy sequence", |t| t.everything_sent().contains(sequence));
}

#[test]
fn without_colour_the_cursor_still_shows() {
    let home = Home::new();
    let terminal = Terminal::run(&home, r#"NO_COLOR=1 "$TFSIFT" --demo"#);
    terminal.wait_for("? help");
    let screen = terminal.screen();
    assert!(screen.cell(2, 10).unwrap().inverse() && !screen.cell(3, 10).unwrap().inverse());
    assert!(!terminal.everything_sent().contains("38;5;"));
}

#[test]
fn a_locale_without_unicode_gets_only_ascii() {
    let home = Home::new();
    let mut terminal = Terminal::run(&home, r#"LC_ALL=C "$TFSIFT" --demo"#);
    terminal.wait_for("? help");
    terminal.press("j x");
    terminal.wait_for("X -/+ aws_dynamodb_table.sessions");
    assert!(terminal.everything_sent().is_ascii());
}

#[test]
fn a_dumb_terminal_gets_the_plan_printed() {
    let home = Home::new();
    let terminal = Terminal::run(&home, r#"TERM=dumb "$TFSIFT" --demo; read _"#);
    terminal.wait_for("no terminal for the explorer");
    let sent = terminal.everything_sent();
    assert!(sent.contains("Plan: 4 to create") && !sent.contains('\x1b'));
}

#[test]
fn leaving_without_an_export_gives_a_portable_target_that_matches_nothing() {
    let home = Home::new();
    let mut terminal =
        Terminal::run(&home, r#"echo plan $("$TFSIFT" --demo --format portable); read _"#);
    terminal.wait_for("? help");
    terminal.press("q");
    terminal.wait_for("plan -target=tfsift_nothing.selected");
}

#[test]
fn a_changed_plan_is_announced_and_reloaded_unless_the_workspace_is_another() {
    let home = Home::new();
    let write_plan = |size: u32| {
        let change = json!({"actions": ["update"], "before": {"size": 0}, "after": {"size": size}});
        home.write("plan.json", plan_of(&change));
    };
    write_plan(1);
    let mut terminal = Terminal::run(&home, r#""$TFSIFT" plan.json"#);
    terminal.wait_for("? help");
    terminal.press("j ");
    terminal.wait_for("1 of 1 reviewed");
    write_plan(22);
    terminal.wait_for("The plan has changed on disk");
    terminal.press("R");
    terminal.wait_for("1 mark went stale");
    terminal.wait_for("22");

    home.write(".terraform/environment", "prod");
    terminal.press("R");
    terminal.wait_for("Not reloaded: another workspace");
}

#[test]
fn the_editor_gets_the_terminal_and_the_screen_comes_back() {
    let home = Home::new();
    home.write("a b/main.tf", "\nresource \"a_b\" \"c\" { n = 2 }");
    let change = json!({"actions": ["update"], "before": {"n": 1}, "after": {"n": 2}});
    home.write("plan", plan_of(&change));
    // The editor survives a Ctrl-c, and so must the explorer.
    home.write(
        "editor",
        r#"trap '' INT; echo "editing $1 ${2#"$HOME"}"; read line; echo "$line" >out"#,
    );
    let script = r#"trap : INT; VISUAL="trap '' INT; sh editor" "$TFSIFT" plan --source 'a b'"#;
    let mut terminal = Terminal::run(&home, script);
    terminal.wait_for("? help");
    terminal.press("j");
    terminal.wait_for("Why");
    terminal.press("o");
    terminal.wait_for("editing +2 /a b/main.tf");
    terminal.press("\x03");
    terminal.press("xq\r");
    terminal.wait_until("the whole explorer again", |terminal| {
        let screen = terminal.screen().contents();
        ["Module", "Why", "? help"].iter().all(|part| screen.contains(part))
            && !screen.contains("editing")
    });
    assert_eq!(output(&home), "xq\n");
}

#[test]
fn the_moved_blocks_are_added_to_their_file_once() {
    let home = Home::new();
    let entry = |address, action, side: &str| json!({"address": address, "change": {"actions": [action], side: {"name": "logs"}}});
    let changes = [entry("x_y.new", "create", "after"), entry("x_y.old", "delete", "before")];
    home.write(
        "plan.json",
        json!({"format_version": "1.2", "resource_changes": changes}).to_string(),
    );
    let file = home.write("moved.tf", "# Older moves");
    let mut terminal = Terminal::run(&home, r#""$TFSIFT" plan.json; echo ended; read _"#);
    terminal.wait_for("? help");
    terminal.press("wwq");
    terminal.wait_for("ended");
    let expected = "# Older moves\nmoved {\n  from = x_y.old\n  to   = x_y.new\n}\n";
    assert_eq!(std::fs::read_to_string(file).unwrap(), expected);
}
