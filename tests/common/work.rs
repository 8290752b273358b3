//! A working directory for a real engine.

use std::path::Path;

use super::{BINARY, Home, Ran, finish};

pub struct Work {
    pub home: Home,
    /// Scripts have it as `$ENGINE`.
    pub engine: &'static str,
}

impl Work {
    pub fn new(engine: &'static str) -> Self {
        Self { home: Home::new(), engine }
    }

    pub fn shell(&self, shell: &str, script: &str) -> Ran {
        let path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = self.home.command(shell);
        command.env("PATH", path).env("ENGINE", self.engine).env("CHECKPOINT_DISABLE", "1");
        finish(command.args(["-c", script]), b"")
    }

    pub fn succeed(&self, script: &str) -> Ran {
        let ran = self.shell("sh", script);
        assert_eq!(ran.code, 0, "{script}\n{}{}", ran.stdout, ran.stderr);
        ran
    }
}
