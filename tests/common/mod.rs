//! Runs the real program, each time in a home of its own.

#![allow(dead_code, reason = "each test file uses a part of this")]

// These three run `sh`.
#[cfg(unix)]
pub mod replay;
#[cfg(unix)]
pub mod terminal;
#[cfg(unix)]
pub mod work;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_tfsift");
pub const DEMO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/demo-plan.json");

pub fn fixture(name: &str) -> String {
    format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

pub fn read_fixture(name: &str) -> String {
    std::fs::read_to_string(fixture(name)).unwrap()
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn json(&self) -> Value {
        assert_eq!(self.code, 0, "{}", self.stderr);
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// A home and working directory that several runs can share.
pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        // On macOS the temporary folder is behind a link.
        Self(TempDir::new_in(dunce::canonicalize(std::env::temp_dir()).unwrap()).unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", self.path()).env("LANG", "C.UTF-8");
        command.env("PATH", std::env::var_os("PATH").unwrap()).current_dir(self.path());
        if cfg!(windows) {
            // These are the folders that Unix derives from `HOME`.
            command.env("APPDATA", self.path().join(".config"));
            command.env("LOCALAPPDATA", self.path().join(".local/state"));
            command.env("TEMP", std::env::temp_dir());
            command.envs(std::env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        }
        command
    }

    /// With no engine on the path.
    pub fn run(&self, args: &[&str]) -> Ran {
        finish(self.command(BINARY).env("PATH", "").args(args), b"")
    }
}

pub fn finish(command: &mut Command, stdin: &[u8]) -> Ran {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut pipe = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The program may exit without reading it all.
        scope.spawn(move || pipe.write_all(stdin).ok());
        child.wait_with_output().unwrap()
    });
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran {
        code: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Waits until `holds` is true, and fails the test if that takes too long.
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !holds() {
        assert!(Instant::now() < deadline, "never true: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn run(args: &[&str]) -> Ran {
    Home::new().run(args)
}

pub fn pipe(input: impl AsRef<[u8]>, args: &[&str]) -> Ran {
    let home = Home::new();
    finish(home.command(BINARY).env("PATH", "").args(args), input.as_ref())
}

pub fn report(input: impl AsRef<[u8]>) -> Value {
    pipe(input, &["show", "--format", "json"]).json()
}

/// `action address` for each entry of a list in a report.
pub fn listed(entries: &Value) -> Vec<String> {
    let line = |entry: &Value| {
        let name = entry["address"].as_str().or(entry["name"].as_str()).unwrap();
        format!("{} {name}", entry["action"].as_str().unwrap())
    };
    entries.as_array().unwrap().iter().map(line).collect()
}

/// Plan JSON whose one change is to `a_b.c`.
pub fn plan_of(change: &Value) -> String {
    let entry = json!({"address": "a_b.c", "change": change});
    json!({"format_version": "1.2", "resource_changes": [entry]}).to_string()
}

pub fn change<'a>(report: &'a Value, address: &str) -> &'a Value {
    let changes = report["stacks"][0]["changes"].as_array().unwrap();
    changes.iter().find(|change| change["address"] == address).expect(address)
}
