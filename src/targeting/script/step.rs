//! One step of a script as data. It is printed for a shell, or run by `tfsift apply`.

use std::path::Path;
use std::process::Command;

use crate::os;
use crate::plan::Stack;
use crate::targeting::quote::Shell;

/// A command, or a pipeline of two.
pub struct ScriptStep {
    pub command: CommandLine,
    /// The command that reads the output of `command`, and whose exit code decides whether the step
    /// succeeded.
    pub piped_to: Option<CommandLine>,
}

/// A program with its arguments, not yet quoted.
pub struct CommandLine {
    pub program: Program,
    pub arguments: Vec<String>,
    /// The folder to run in. `None` for the working directory.
    pub folder: Option<String>,
}

/// The programs that a script runs.
pub enum Program {
    Tfsift,
    /// `terraform` or `tofu`, by name or by path.
    Engine(String),
    /// Terragrunt is always told which program to run. By default it takes OpenTofu whenever that
    /// is installed.
    Terragrunt {
        tf_path: String,
    },
}

impl ScriptStep {
    pub fn new(command: CommandLine) -> Self {
        Self { command, piped_to: None }
    }

    pub fn text(&self, shell: Shell) -> String {
        let Some(piped_to) = &self.piped_to else {
            return self.command.text(shell, /* is_piped */ false);
        };
        // Terragrunt's own warnings and errors go to stderr.
        let redirection = if self.command.is_terragrunt() { " 2>&1" } else { "" };
        format!(
            "{}{redirection} |\n  {}",
            self.command.text(shell, /* is_piped */ true),
            piped_to.text(shell, /* is_piped */ false)
        )
    }
}

impl CommandLine {
    pub fn tfsift(arguments: Vec<String>) -> Self {
        Self { program: Program::Tfsift, arguments, folder: None }
    }

    /// The subcommand `command` of `engine` for `stack`, run through Terragrunt if that is a unit.
    pub fn engine(
        engine: &str,
        stack: &Stack,
        command: &str,
        words: impl IntoIterator<Item = String>,
    ) -> Self {
        let program = if stack.under_terragrunt {
            Program::Terragrunt { tf_path: engine.to_owned() }
        } else {
            Program::Engine(engine.to_owned())
        };
        let arguments = [command.to_owned()].into_iter().chain(words).collect();
        Self { program, arguments, folder: stack.folder().map(str::to_owned) }
    }

    pub fn is_terragrunt(&self) -> bool {
        matches!(self.program, Program::Terragrunt { .. })
    }

    /// The command, for tfsift to run it and read its output.
    pub fn to_command(&self) -> Command {
        let words = self.program_words(/* is_piped */ true);
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).args(&self.arguments);
        command
    }

    /// The program and its own options, which come before `arguments`. `is_piped` is whether tfsift
    /// reads the output.
    fn program_words(&self, is_piped: bool) -> Vec<String> {
        let words: Vec<_> = match &self.program {
            Program::Tfsift => vec!["tfsift"],
            Program::Engine(engine) => {
                let chdir = self.folder.as_ref().map(|folder| format!("-chdir={folder}"));
                return [engine.clone()].into_iter().chain(chdir).collect();
            }
            Program::Terragrunt { tf_path } => {
                let folder = self.folder.as_deref().unwrap_or(".");
                // tfsift needs the engine's output without prefixes, and Terragrunt's warnings.
                let log_options: &[_] = if is_piped {
                    &["--tf-forward-stdout", "--log-level=warn", "--log-disable=false"]
                } else {
                    &[]
                };
                [
                    &["terragrunt", "run", "--working-dir", folder, "--tf-path", tf_path],
                    log_options,
                    &["--"],
                ]
                .concat()
            }
        };
        words.into_iter().map(str::to_owned).collect()
    }

    fn text(&self, shell: Shell, is_piped: bool) -> String {
        let program_words: Vec<_> =
            self.program_words(is_piped).iter().map(|word| shell.quote(word)).collect();
        // A plan may have many options, so each has a line of its own.
        let is_plan = self.arguments.first().is_some_and(|command| command == "plan");
        let mut text = program_words.join(" ");
        for (at, word) in self.arguments.iter().enumerate() {
            if is_plan && at > 0 && word.starts_with('-') {
                text += &format!(" {}\n ", shell.line_continuation());
            }
            text += &format!(" {}", shell.quote(word));
        }
        text
    }
}

/// `path` as an argument that no program takes for an option.
pub fn argument(path: &Path) -> String {
    let text = os::slash_path(path);
    if text.starts_with('-') { format!("./{text}") } else { text }
}
