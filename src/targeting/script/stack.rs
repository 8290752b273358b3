//! The steps of the script for one stack.

use std::iter;
use std::path::{Path, PathBuf};

use super::ScriptContext;
use super::options::{apply_takes_variables, saving_options};
use super::selection::StackSelection;
use super::step::{CommandLine, ScriptStep, argument};
use crate::plan::{Engine, Plan, Stack, StackId};
use crate::read::{holds_configuration, source};
use crate::targeting::export::Export;
use crate::targeting::quote::Shell;
use crate::targeting::warning::ExportWarning;

/// The flag that makes `check` and `mark applied` read the output of the command before them.
const PIPED_FLAG: &str = "--piped";

/// What is needed to write the steps for one stack.
pub struct StackScript<'a> {
    pub plan: &'a Plan,
    pub id: StackId,
    pub stack: &'a Stack,
    /// `None` if the stack changes only outputs.
    pub export: Option<&'a Export>,
    pub script_context: &'a ScriptContext,
    pub shell: Shell,
    /// Whether the stack is a Terragrunt unit that has dependencies, or might. It may then have
    /// been planned with mock outputs, which its plan does not record.
    pub may_have_dependencies: bool,
}

impl StackScript<'_> {
    /// The steps that plan, check and apply the stack. `apply` is only ever given a saved plan that
    /// has been checked, and no targets: it would ignore them.
    pub fn steps(&self) -> Vec<ScriptStep> {
        if let Some(file) = self.saved_plan_to_apply() {
            let runs_elsewhere = self.stack.under_terragrunt || self.stack.folder().is_some();
            let absolute = self.script_context.working_directory.join(file);
            let check = self.tfsift_command(&["check"], file, self.digest_option());
            let apply = self.apply_steps(if runs_elsewhere { &absolute } else { file }, file);
            return iter::once(ScriptStep::new(check)).chain(apply).collect();
        }

        let is_retry = self.export.is_some_and(|export| export.is_retry(self.plan));
        // The new plan has two paths: the engine runs in the stack's folder, and tfsift in the
        // working directory.
        let mut engine_path = self.new_plan_name(if is_retry { "retry" } else { "reviewed" });
        let mut tfsift_path = Path::new(self.stack.folder().unwrap_or("")).join(&engine_path);
        if self.stack.under_terragrunt {
            // A relative path would land in Terragrunt's cache.
            tfsift_path = self.script_context.working_directory.join(tfsift_path);
            engine_path.clone_from(&tfsift_path);
        }
        let plan = self.plan_command(&engine_path);
        // After an earlier apply the changes will not be planned as they were reviewed, so the new
        // plan is opened for review instead of being applied.
        if is_retry {
            return vec![
                ScriptStep::new(plan),
                ScriptStep::new(self.explorer_command(&tfsift_path)),
            ];
        }
        let mut check_flags = option("--against", self.reviewed_path());
        check_flags.extend(self.digest_option());
        // Only Terragrunt's log tells whether it used mock outputs, so `check` reads that too.
        check_flags.extend(self.may_have_dependencies.then(|| PIPED_FLAG.to_owned()));
        let check = self.tfsift_command(&["check"], &tfsift_path, check_flags);
        let mut steps = if self.may_have_dependencies {
            vec![ScriptStep { command: plan, piped_to: Some(check) }]
        } else {
            vec![ScriptStep::new(plan), ScriptStep::new(check)]
        };
        steps.extend(self.apply_steps(&engine_path, &tfsift_path));
        steps
    }

    /// Whether the steps apply all of the reviewed plan, outputs included.
    pub fn applies_everything(&self) -> bool {
        self.saved_plan_to_apply().is_some() || self.selection().is_planned_untargeted()
    }

    /// What the script needs from the user, such as variables or another workspace.
    pub fn warnings(&self) -> Vec<ExportWarning> {
        let mut warnings = Vec::new();
        if let Some(folder) = self.stack.folder().filter(|_| !self.absolute_folder().is_dir()) {
            warnings.push(ExportWarning::NoSuchFolder(folder.to_owned()));
        } else if self.file().is_some() && !holds_configuration(&self.absolute_folder()) {
            let folder = self.stack.folder().unwrap_or("the working directory");
            warnings.push(ExportWarning::NoConfiguration(folder.to_owned()));
        }
        warnings.extend(self.other_workspace().cloned().map(ExportWarning::Workspace));
        if let ephemeral @ [_, ..] = &self.ephemeral_variables()[..] {
            warnings.push(ExportWarning::Ephemeral(ephemeral.to_vec()));
        }
        let variables = self.stack.variables.iter().flatten();
        let given = variables.filter(|variable| variable.was_given());
        let names: Vec<_> = given.map(|variable| variable.name.clone()).collect();
        // Terragrunt gives its inputs again by itself.
        let needs_variables = self.saved_plan_to_apply().is_none() && !self.stack.under_terragrunt;
        if needs_variables && !names.is_empty() && self.script_context.options.0.is_empty() {
            warnings.push(ExportWarning::Variables(names));
        }
        warnings
    }

    /// The plan's workspace, if it is not the selected one.
    fn other_workspace(&self) -> Option<&String> {
        let workspace = self.stack.workspace.as_ref().filter(|_| !self.stack.under_terragrunt);
        workspace.filter(|name| **name != source::workspace(&self.absolute_folder()))
    }

    /// The reviewed file, if it can be applied as it is. That is better than planning again with
    /// targets, which would not update every output.
    fn saved_plan_to_apply(&self) -> Option<&Path> {
        self.file().filter(|_| {
            self.selection().is_all_selected()
                && self.stack.format.can_be_applied()
                && !self.may_have_dependencies
        })
    }

    fn selection(&self) -> StackSelection<'_> {
        StackSelection { plan: self.plan, id: self.id, export: self.export }
    }

    fn plan_command(&self, engine_path: &Path) -> CommandLine {
        let words = self.selection().plan_options(&self.script_context.options);
        self.engine_command("plan", words.into_iter().chain(saving_options(engine_path)))
    }

    /// The steps that apply a plan and spend its approvals. `engine_path` is the plan's path as the
    /// engine finds it, and `tfsift_path` as tfsift does.
    fn apply_steps(&self, engine_path: &Path, tfsift_path: &Path) -> Vec<ScriptStep> {
        let with_variables = apply_takes_variables(self.stack, &self.absolute_folder());
        let options = self.script_context.options.for_apply(with_variables);
        let reviewed =
            self.script_context.plan.as_deref().or(self.file()).filter(|path| *path != tfsift_path);
        let apply =
            self.engine_command("apply", options.into_iter().chain([argument(engine_path)]));
        let mark = |flags| self.tfsift_command(&["mark", "applied"], tfsift_path, flags);
        let mut flags = option("--against", reviewed);
        // A killed apply loses state. Without a pipe nothing tells how far it got, so all approvals are
        // spent before it.
        if self.shell.kills_pipelines() {
            return vec![ScriptStep::new(mark(flags)), ScriptStep::new(apply)];
        }
        flags.push(PIPED_FLAG.to_owned());
        vec![ScriptStep { command: apply, piped_to: Some(mark(flags)) }]
    }

    /// The engine's subcommand `command`, run through Terragrunt if the stack is a unit.
    fn engine_command(&self, command: &str, words: impl Iterator<Item = String>) -> CommandLine {
        let name = self.stack.engine.command();
        // `TG_TF_PATH` is used only if it names the engine that made the plan.
        let names_engine = |path: &&String| {
            path.rsplit(std::path::is_separator).next().is_some_and(|file| file.contains(name))
        };
        let tf_path = self.script_context.tf_path.as_ref().filter(|_| self.stack.under_terragrunt);
        let engine = tf_path.filter(names_engine).map_or(name, String::as_str);
        CommandLine::engine(engine, self.stack, command, words)
    }

    fn tfsift_command(&self, command: &[&str], plan: &Path, flags: Vec<String>) -> CommandLine {
        // An encrypted plan is read by `tofu show`, which may need variables for its key.
        let may_be_encrypted =
            self.stack.engine == Engine::OpenTofu && !self.stack.format.is_saved_plan();
        let variables =
            if may_be_encrypted { self.script_context.options.variables() } else { Vec::new() };
        let command = command.iter().map(|word| (*word).to_owned()).collect();
        CommandLine::tfsift(
            [command, self.plan_arguments(plan), flags, after_dashes(variables)].concat(),
        )
    }

    /// The command that opens `plan` in the explorer.
    fn explorer_command(&self, plan: &Path) -> CommandLine {
        CommandLine::tfsift(
            [self.plan_arguments(plan), after_dashes(self.script_context.options.0.clone())]
                .concat(),
        )
    }

    /// The arguments of tfsift that name `plan` and let it find that plan's marks.
    fn plan_arguments(&self, plan: &Path) -> Vec<String> {
        let stack = self.plan.stack_key(self.id);
        // As a word of its own, a name that starts with a dash would be taken for an option.
        let stack = stack.map_or_else(Vec::new, |name| match name.starts_with('-') {
            true => vec![format!("--stack={name}")],
            false => vec!["--stack".to_owned(), name],
        });
        // Once the user selects the plan's workspace, tfsift would default to another review file.
        let ScriptContext { review, default_review, .. } = self.script_context;
        let review = review.as_ref().or(self.other_workspace().and(default_review.as_ref()));
        [vec![argument(plan)], stack, option("--review", review.map(PathBuf::as_path))].concat()
    }

    /// The `--digest` argument. It binds the script to the content that was reviewed, whatever is
    /// written to that path later.
    fn digest_option(&self) -> Vec<String> {
        let origin = self.reviewed_path().and(self.stack.origin.as_ref());
        origin
            .map_or_else(Vec::new, |origin| vec!["--digest".to_owned(), origin.digest().to_owned()])
    }

    /// The file that the stack was read from.
    fn file(&self) -> Option<&Path> {
        self.stack.origin.as_ref()?.file.as_deref()
    }

    /// The path from which the stack can be read again. For a log that is the whole input, since
    /// the text around a stack may have named it.
    fn reviewed_path(&self) -> Option<&Path> {
        self.file()
            .filter(|_| self.stack.format.is_plan_file())
            .or(self.script_context.plan.as_deref())
    }

    /// A file name for the new plan that does not overwrite the reviewed one. In a folder of plans
    /// it is hidden, so that it is not read as one of them.
    fn new_plan_name(&self, stem: &str) -> PathBuf {
        let is_taken = self.file().is_some_and(|file| {
            file.file_name().is_some_and(|name| {
                name.to_string_lossy().trim_start_matches('.') == format!("{stem}.tfplan")
            })
        });
        let dot =
            if self.script_context.plan.as_deref().is_some_and(Path::is_dir) { "." } else { "" };
        format!("{dot}{stem}{}.tfplan", if is_taken { "-part" } else { "" }).into()
    }

    /// The absolute path of the folder in which the stack's commands run.
    fn absolute_folder(&self) -> PathBuf {
        self.script_context.working_directory.join(self.stack.folder().unwrap_or(""))
    }

    /// The names of the ephemeral variables. No plan holds their values, so `apply` has to be given
    /// them again.
    fn ephemeral_variables(&self) -> Vec<String> {
        source::ephemeral_variables(self.stack, &self.absolute_folder())
    }
}

/// The option `name` with its `value`, or nothing if there is no value.
fn option(name: &str, value: Option<&Path>) -> Vec<String> {
    value.map_or_else(Vec::new, |path| vec![name.to_owned(), argument(path)])
}

/// `words` after a `--`, or nothing if there are none.
fn after_dashes(mut words: Vec<String>) -> Vec<String> {
    if !words.is_empty() {
        words.insert(0, "--".to_owned());
    }
    words
}
