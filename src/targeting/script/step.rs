//! One step of a script as data, and how it is printed for a shell.

use std::path::Path;

use crate::plan::Engine;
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
    Engine(Engine),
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
        let is_terragrunt = matches!(self.command.program, Program::Terragrunt { .. });
        let redirection = if is_terragrunt { " 2>&1" } else { "" };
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

    /// The program and its own options, which come before `arguments`. `is_piped` is whether tfsift
    /// reads the output.
    fn program_words(&self, is_piped: bool) -> Vec<String> {
        let words: Vec<_> = match &self.program {
            Program::Tfsift => vec!["tfsift"],
            Program::Engine(engine) => {
                let chdir = self.folder.as_ref().map(|folder| format!("-chdir={folder}"));
                return [engine.command().to_owned()].into_iter().chain(chdir).collect();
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
    let text = path.to_string_lossy();
    if text.starts_with('-') { format!("./{text}") } else { text.into_owned() }
}
