//! What `tfsift apply` adds to the time of Terraform itself, and how fast its screen answers during a
//! large apply. Run it with `cargo bench --bench apply`. It needs `terraform`.
//!
//! By default it times a configuration of its own. `BENCH_DIR` names another, which has to be
//! deployed, and only ever against a mock. The runs then apply its variables
//! `BENCH_A` and `BENCH_B` in turn, such as `size=1` and `size=2`, with the plan options in
//! `BENCH_OPTIONS`.

#[path = "../tests/common/mod.rs"]
mod common;

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use common::terminal::Terminal;
use common::{BINARY, Home};
use serde_json::json;

const RUNS: usize = 7;
const LARGE_APPLY: usize = 5_000;

/// The large apply reports this many changes ten times a second.
const BATCH: usize = 50;

/// A deployed configuration.
struct Project {
    home: Home,
    folder: PathBuf,
    options: String,
}

fn main() {
    if Command::new("terraform").arg("-help").stdout(Stdio::null()).status().is_err() {
        return println!("This benchmark needs terraform on PATH.");
    }
    overhead();
    responsiveness();
}

fn configuration(count: usize) -> String {
    format!(
        "variable \"v\" {{}}\nresource \"terraform_data\" \"a\" {{\n  count = {count}\n  input = var.v\n}}\n"
    )
}

/// Times `terraform plan` and `apply` against `tfsift apply --yes`, turn by turn.
fn overhead() {
    let home = Home::new();
    home.write("main.tf", configuration(50));
    let project = Project {
        folder: env::var_os("BENCH_DIR").map_or(home.path().to_owned(), PathBuf::from),
        options: env::var("BENCH_OPTIONS").unwrap_or_default(),
        home,
    };
    let plan = r#"terraform plan $OPTIONS -out="$PLAN""#;
    let [a, b] = [("BENCH_A", "v=1"), ("BENCH_B", "v=2")]
        .map(|(name, default)| env::var(name).unwrap_or(default.to_owned()));
    let (mut alone, mut with_tfsift) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        alone.push(project.time(&a, &format!(r#"{plan} && terraform apply "$PLAN""#)));
        project.time(&b, &format!(r#"{plan} && "$TFSIFT" mark approve "$PLAN" --filter 'addr:*'"#));
        with_tfsift
            .push(project.time(&b, r#""$TFSIFT" apply --yes --engine terraform -- $OPTIONS"#));
    }
    let [alone, with_tfsift] =
        [alone, with_tfsift].map(|times| percentile(times, 50).as_secs_f64());
    println!("terraform plan and apply: {alone:.2} s");
    println!(
        "tfsift apply --yes: {with_tfsift:.2} s ({:+.1} %)",
        100.0 * (with_tfsift / alone - 1.0)
    );
}

impl Project {
    /// Runs `script` with `variable` among the plan options.
    fn time(&self, variable: &str, script: &str) -> Duration {
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(&self.folder).stdin(Stdio::null());
        command.env("OPTIONS", format!("{} -var={variable}", self.options));
        command.env("PLAN", self.home.path().join("plan")).env("XDG_STATE_HOME", self.home.path());
        let start = Instant::now();
        let output = command.env("TFSIFT", BINARY).env("CHECKPOINT_DISABLE", "1").output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        start.elapsed()
    }
}

/// Times the key that opens and closes the help, while a stand-in for Terraform reports an apply of
/// a real plan much faster than Terraform could.
fn responsiveness() {
    let home = Home::new();
    home.write("main.tf", configuration(LARGE_APPLY));
    let event = |kind: &str, n: usize| {
        let address = format!("terraform_data.a[{n}]");
        let hook = json!({"resource": {"addr": address}, "action": "create"});
        json!({"@message": format!("{address}: {kind}"), "@module": "terraform.ui", "type": kind, "hook": hook}).to_string() + "\n"
    };
    for batch in 0..LARGE_APPLY / BATCH {
        let numbers = || batch * BATCH..(batch + 1) * BATCH;
        let events = ["apply_start", "apply_complete"]
            .map(|kind| numbers().map(|n| event(kind, n)).collect::<String>());
        home.write(&format!("events/{batch:03}"), events.concat());
    }
    home.write(
        "engine",
        "#!/bin/sh\nfor batch in events/*; do cat $batch; sleep 0.1; done; sleep 2\n",
    );
    let prepare = format!(
        "chmod +x engine && terraform plan -var=v=1 -out=plan && '{BINARY}' mark approve plan --filter 'addr:*'"
    );
    assert!(
        home.command("sh")
            .env("CHECKPOINT_DISABLE", "1")
            .args(["-c", &prepare])
            .output()
            .unwrap()
            .status
            .success()
    );

    let mut terminal = Terminal::run(&home, r#""$TFSIFT" apply plan --engine ./engine"#);
    terminal.wait_for(&format!("{LARGE_APPLY} approved"));
    terminal.press("p");
    terminal.wait_for("Type yes");
    terminal.press("yes\r");
    terminal.wait_for(" done ");
    let shows = |terminal: &Terminal, text: &str| terminal.screen().contents().contains(text);
    let mut times = Vec::new();
    while !shows(&terminal, &format!("{LARGE_APPLY} of")) {
        for title in ["─ Help", "─ Applying"] {
            thread::sleep(Duration::from_millis(17));
            let start = Instant::now();
            terminal.press("?");
            while !shows(&terminal, title) {
                thread::sleep(Duration::from_micros(200));
            }
            times.push(start.elapsed());
        }
    }
    let [most, slowest] = [95, 100].map(|rank| percentile(times.clone(), rank));
    println!(
        "a key during an apply of {LARGE_APPLY} changes: {most:.0?} (95th percentile), {slowest:.0?} at most"
    );
}

fn percentile(mut times: Vec<Duration>, rank: usize) -> Duration {
    times.sort();
    times[(times.len() - 1) * rank / 100]
}
