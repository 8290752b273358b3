//! A working directory whose `terraform` replays recorded plans and events: see `replay.sh`.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use super::{BINARY, Home, Ran, finish, fixture};

/// The secret of the recorded plans, which a provisioner prints.
pub const SECRET: &str = "CANARY-recorded-1";

const ENGINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/common/replay.sh");

/// What the engine does when it is next called.
#[derive(Clone, Copy)]
pub enum Reply {
    /// Saves this plan.
    Plans(&'static str),
    /// Prints these events, and succeeds.
    Applies(&'static str),
    /// Prints these events, and fails.
    Fails(&'static str),
}

pub struct Replay {
    pub home: Home,
}

impl Replay {
    pub fn new(replies: &[Reply]) -> Self {
        let home = Home::new();
        for entry in fs::read_dir(fixture("recorded.terraform-1.15.5")).unwrap().flatten() {
            fs::copy(entry.path(), home.path().join(entry.file_name())).unwrap();
        }
        let line = |reply: &Reply| match reply {
            Reply::Plans(plan) => format!("plan.jsonl {plan}.tfplan 0\n"),
            Reply::Applies(events) => format!("{events}.jsonl - 0\n"),
            Reply::Fails(events) => format!("{events}.jsonl - 1\n"),
        };
        home.write("replies", replies.iter().map(line).collect::<String>());
        fs::create_dir(home.path().join("tmp")).unwrap();
        symlink(ENGINE, home.path().join("terraform")).unwrap();
        home.write(".config/tfsift/config.toml", "engine = './terraform'");
        Self { home }
    }

    /// Gives `verdict` to the resources of the first plan with these comma-separated `names`.
    pub fn mark(self, verdict: &str, names: &str) -> Self {
        let filter = format!("addr:*.{}", names.replace(',', ",*."));
        assert_eq!(self.home.run(&["mark", verdict, "full.tfplan", "--filter", &filter]).code, 0);
        self
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.home.command(BINARY);
        command.env("TMPDIR", self.home.path().join("tmp")).arg("apply").args(args);
        command
    }

    pub fn apply(&self, args: &[&str]) -> Ran {
        finish(&mut self.command(args), b"")
    }

    pub fn has(&self, name: &str) -> bool {
        self.home.path().join(name).exists()
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.home.path().join(name)).unwrap_or_default())
            .into_owned()
    }

    /// Lets an apply go on that the file `hold` has paused.
    pub fn release(&self) {
        fs::remove_file(self.home.path().join("hold")).unwrap();
    }

    /// The subcommand of each call of the engine so far.
    pub fn calls(&self) -> Vec<String> {
        self.read("calls").lines().map(|call| call.split(' ').next().unwrap().to_owned()).collect()
    }

    /// The review of each change in the recorded `plan`.
    pub fn reviews(&self, plan: &str) -> Vec<String> {
        let report = self.home.run(&["show", &format!("{plan}.tfplan"), "--format", "json"]).json();
        let changes = report["stacks"][0]["changes"].as_array().unwrap().iter();
        changes.map(|change| change["review"].as_str().unwrap().to_owned()).collect()
    }

    pub fn log(&self) -> String {
        let logs = fs::read_dir(self.home.path().join(".local/state/tfsift/logs"));
        logs.into_iter()
            .flatten()
            .map(|log| fs::read_to_string(log.unwrap().path()).unwrap())
            .collect()
    }

    pub fn has_temporary_files(&self) -> bool {
        fs::read_dir(self.home.path().join("tmp")).unwrap().next().is_some()
    }
}
