//! The commands that plan an export, check the result against the review, and apply it.

use std::path::{Path, PathBuf};

use super::export::Export;
use super::quote::Shell;
use crate::plan::{Plan, Stack, Subject};

/// How tfsift was run, so far as `check` has to be run alike.
#[derive(Clone, Default)]
pub struct Invocation {
    /// The reviewed plan, if it can be read again.
    pub plan: Option<PathBuf>,
    pub review: Option<PathBuf>,
    pub working_directory: PathBuf,
}

impl Invocation {
    /// A name for the new plan that neither overwrites the reviewed one nor joins its folder of plans.
    fn out(&self) -> &'static str {
        match &self.plan {
            Some(folder) if folder.is_dir() => ".reviewed.tfplan",
            Some(file) if file.ends_with("reviewed.tfplan") => "reviewed-part.tfplan",
            _ => "reviewed.tfplan",
        }
    }
}

/// `apply` is only ever given a plan that has been checked: with a saved plan it ignores targets.
pub fn chain(
    plan: &Plan,
    export: &Export,
    words: Vec<String>,
    shell: Shell,
    invocation: &Invocation,
) -> String {
    let stack = &plan[export.stack];
    let quoted = |path: &Path| shell.quote(&path.to_string_lossy());
    let engine = engine(stack, shell);
    let mut flags = String::new();
    if let Some(name) = plan.stack_key(export.stack) {
        flags += &format!(" --stack {}", shell.quote(&name));
    }
    if let Some(file) = &invocation.review {
        flags += &format!(" --review {}", quoted(file));
    }

    // Targets would leave the outputs behind.
    if let Some(file) = &invocation.plan
        && stack.is_saved
        && file.is_file()
        && is_whole(plan, export)
    {
        let runs_elsewhere = stack.under_terragrunt || folder(stack).is_some();
        let applied = if runs_elsewhere { &invocation.working_directory.join(file) } else { file };
        return format!(
            "tfsift check {}{flags} &&\n  {engine} apply {}\n",
            quoted(file),
            quoted(applied)
        );
    }

    if let Some(file) = &invocation.plan {
        flags += &format!(" --against {}", quoted(file));
    }
    let mut checked = Path::new(folder(stack).unwrap_or("")).join(invocation.out());
    let mut out = PathBuf::from(invocation.out());
    if stack.under_terragrunt {
        // A relative path would land in Terragrunt's cache.
        checked = invocation.working_directory.join(checked);
        out.clone_from(&checked);
    }
    let out_option = shell.quote(&format!("-out={}", out.display()));
    let more = shell.line_continuation();
    let words: String =
        words.iter().chain([&out_option]).map(|word| format!(" {more}\n  {word}")).collect();
    format!(
        "{}{engine} plan{words} &&\n  tfsift check {}{flags} &&\n  {engine} apply {}\n",
        reminders(stack),
        quoted(&checked),
        quoted(&out),
    )
}

/// Whether the export holds all that the plan would do.
fn is_whole(plan: &Plan, export: &Export) -> bool {
    let stack = &plan[export.stack];
    let reviewable = stack.changes.iter().filter(|change| change.needs_review()).count();
    let selected = export.selected.iter().filter(|id| plan[**id].needs_review()).count();
    let defers = stack.changes.iter().any(|change| change.subject == Subject::Deferred);
    selected == reviewable && !export.excludes && !stack.errored && !defers
}

/// `None` for the working directory.
fn folder(stack: &Stack) -> Option<&str> {
    stack.directory.as_deref().filter(|directory| *directory != ".")
}

/// What runs the engine in the stack's folder.
fn engine(stack: &Stack, shell: Shell) -> String {
    let command = stack.engine.command();
    match folder(stack) {
        folder if stack.under_terragrunt => {
            format!("terragrunt run --working-dir {} --", shell.quote(folder.unwrap_or(".")))
        }
        Some(folder) => format!("{command} {}", shell.quote(&format!("-chdir={folder}"))),
        None => command.to_owned(),
    }
}

/// Comments on what a plan does not record the origin of.
fn reminders(stack: &Stack) -> String {
    let is_plain = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    let mut comments = String::new();
    if let Some(name) =
        stack.workspace.as_deref().filter(|name| *name != "default").filter(is_plain)
    {
        comments += &format!("# In the workspace {name}\n");
    }
    let variables = stack.variables.iter().flatten();
    let given = variables.filter(|variable| variable.default.as_ref() != Some(&variable.value));
    let names: Vec<_> = given.map(|variable| &*variable.name).filter(is_plain).collect();
    // Terragrunt gives its inputs again by itself.
    if !names.is_empty() && !stack.under_terragrunt {
        comments += &format!("# Give these variables again as before: {}\n", names.join(", "));
    }
    comments
}
