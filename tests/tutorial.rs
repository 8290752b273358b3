//! Follows `docs/tutorial.md` with a real Terraform: `cargo test -- --ignored`.
//!
//! An `hcl` block is saved under the name in its first line. In a `console` block, each command has
//! to print the lines below it. `tfsift apply` is run in a terminal, and each row of the tables that
//! follow has keys to press and a text to wait for.

#![cfg(unix)]

mod common;

use std::time::Duration;

use common::terminal::Terminal;
use common::work::Work;

/// Longer than the pause that tells a key from a held one, and than that after a new plan.
const READING_TIME: Duration = Duration::from_millis(700);

#[test]
#[ignore = "needs terraform"]
fn every_step_does_what_it_says() {
    let work = Work::new("terraform");
    work.home.write(".config/tfsift/config.toml", r#"engine = "terraform""#);
    let mut terminal = None;
    for part in include_str!("../docs/tutorial.md").split("```") {
        match part.split_once('\n') {
            Some(("hcl", text)) => _ = work.home.write(&text[2..text.find('\n').unwrap()], text),
            Some(("console", text)) => terminal = run_commands(&work, text),
            _ => part.lines().for_each(|line| follow_row(line, &mut terminal)),
        }
    }
    let state = work.succeed("terraform show").stdout;
    assert!(state.contains("shop:1.6") && state.contains("triggers_replace = 15"), "{state}");
}

/// Runs a `console` block. Returns the terminal if it ends by opening the explorer.
fn run_commands(work: &Work, block: &str) -> Option<Terminal> {
    for step in format!("\n{block}").split("\n$ ").skip(1) {
        let mut lines = step.lines();
        let command = lines.next().unwrap();
        if command == "tfsift apply" {
            let script = r#"CHECKPOINT_DISABLE=1 "$TFSIFT" apply; read _"#;
            return Some(Terminal::run(&work.home, script));
        }
        let ran = work.shell("sh", &format!("{command} 2>&1"));
        assert_eq!(ran.code, i32::from(step.contains("check failed")), "{command}: {ran:?}");
        for line in lines.filter(|line| *line != "…") {
            assert!(ran.stdout.lines().any(|printed| printed == line), "{line}: {ran:?}");
        }
    }
    None
}

/// Does what `line` says, if it is a row of a table of keys.
fn follow_row(line: &str, terminal: &mut Option<Terminal>) {
    let ["", keys, seen, ..] = Vec::from_iter(line.split('|').map(str::trim))[..] else { return };
    let Some(seen) = seen.strip_prefix('`') else { return };
    let terminal = terminal.as_mut().unwrap();
    for key in keys.split_whitespace().map(|key| key.trim_matches('`')) {
        std::thread::sleep(READING_TIME);
        terminal.press(&key.replace("enter", "\r").replace("space", " "));
    }
    terminal.wait_for(seen.trim_end_matches('`'));
}
