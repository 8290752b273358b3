//! How the time of each command grows with its input. Run it with `cargo bench`.

mod shapes;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

const SIZES: [usize; 2] = [5_000, 50_000];
const RUNS: usize = 3;

const COMMANDS: &[&str] = &[
    "show plan.json",
    "show plan.json --format markdown",
    "show plan.json --summary --since plan.json",
    "show secrets.json",
    "show stacks.log --summary",
    "targets plan.json --format lines --filter addr:*.a",
    "mark approve plan.json --filter addr:* --review marks.json",
    "check plan.json --review marks.json",
];

fn main() {
    let folders = SIZES.map(|size| {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("plan.json"), plan(size, false)).unwrap();
        fs::write(folder.path().join("secrets.json"), plan(size, true)).unwrap();
        fs::write(folder.path().join("stacks.log"), log(size / 100)).unwrap();
        folder
    });
    println!("| Command | {} changes | {} changes |\n| --- | --- | --- |", SIZES[0], SIZES[1]);
    for command in COMMANDS {
        let [small, large] =
            folders.each_ref().map(|folder| best_time(command, folder.path()).as_secs_f64());
        println!("| `{command}` | {small:.2} s | {large:.2} s |");
    }
    println!("\n| Shape | Size | Time | At ten times the size |\n| --- | --- | --- | --- |");
    for shape in shapes::ALL {
        let [small, large] = [shape.size, 10 * shape.size].map(|size| {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("plan"), (shape.plan)(size)).unwrap();
            fs::write(folder.path().join("main.tf"), (shape.source)(size)).unwrap();
            best_time(shape.command, folder.path()).as_secs_f64()
        });
        println!("| {} | {} | {small:.2} s | {large:.2} s |", shape.name, shape.size);
    }
}

fn best_time(command: &str, folder: &Path) -> Duration {
    let run = |_| {
        let start = Instant::now();
        let output = Command::new(env!("CARGO_BIN_EXE_tfsift"))
            .args(command.split(' '))
            .current_dir(folder)
            .env_clear()
            .env("HOME", folder)
            .stdout(Stdio::null())
            .output()
            .unwrap();
        assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
        start.elapsed()
    };
    (0..RUNS).map(run).min().unwrap_or_default()
}

/// Updates in modules of two resources each.
fn plan(size: usize, has_secrets: bool) -> String {
    let entry = |n: usize| {
        let side = |memory: usize| json!({"id": format!("id-{n}"), "memory": memory, "token": format!("token-{n:08}-{memory}"), "tags": {"team": "a"}});
        let marks = json!({"token": has_secrets});
        json!({
            "address": format!("module.m[{}].aws_lambda_function.{}", n / 2, ["a", "b"][n % 2]),
            "change": {"actions": ["update"], "before": side(512), "after": side(1024), "before_sensitive": marks, "after_sensitive": marks},
        })
    };
    json!({"format_version": "1.2", "resource_changes": (0..size).map(entry).collect::<Value>()})
        .to_string()
}

/// A Terragrunt log whose stacks have 100 changes each.
fn log(stacks: usize) -> String {
    let block = |n| {
        format!(
            "  # x_y.a[{n}] will be created\n  + resource \"x_y\" \"a\" {{\n      + size = {n}\n    }}\n\n"
        )
    };
    let blocks: String = (0..100).map(block).collect();
    let plan = format!(
        "Terraform will perform the following actions:\n\n{blocks}Plan: 100 to add, 0 to change, 0 to destroy.\n"
    );
    let stack = |n| {
        plan.lines().map(move |line| format!("12:00:00.000 STDOUT [unit-{n}] terraform: {line}\n"))
    };
    (0..stacks).flat_map(stack).collect()
}
