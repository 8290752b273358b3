//! A working directory for a real engine.

use std::path::Path;

use super::{BINARY, Home, Ran, finish};

/// Makes OpenTofu encrypt its plans with the variable `passphrase`.
pub const ENCRYPTION: &str = r#"
variable "passphrase" {}
terraform {
  encryption {
    key_provider "pbkdf2" "main" {
      passphrase = var.passphrase
      iterations = 200000
    }
    method "aes_gcm" "main" { keys = key_provider.pbkdf2.main }
    plan { method = method.aes_gcm.main }
  }
}"#;

/// The shells for which tfsift quotes.
pub const SHELLS: [&str; 5] = ["sh", "bash", "zsh", "fish", "pwsh"];

/// The value of `--shell` for the program `shell`.
pub fn quoting(shell: &str) -> &'static str {
    match shell {
        "fish" => "fish",
        "pwsh" => "powershell",
        _ => "posix",
    }
}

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
        command.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
        finish(command.args(["-c", script]), b"")
    }

    pub fn succeed(&self, script: &str) -> Ran {
        let ran = self.shell("sh", script);
        assert_eq!(ran.code, 0, "{script}\n{}{}", ran.stdout, ran.stderr);
        ran
    }
}
