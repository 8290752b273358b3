//! The commands that plan an export, check the result against the review, and apply it.

use std::path::{Path, PathBuf};

use super::{Export, Shell};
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
    let (engine, out) = engine(stack, shell, invocation);
    let mut flags = String::new();
    flags.extend(
        plan.stack_key(export.stack).map(|name| format!(" --stack {}", shell.quote(&name))),
    );
    flags.extend(invocation.review.as_deref().map(|file| format!(" --review {}", quoted(file))));

    let saved = invocation.plan.as_deref().filter(|file| stack.is_saved && file.is_file());
    let reviewable = stack.changes.iter().filter(|change| change.needs_review()).count();
    let is_whole = export.selected.iter().filter(|id| plan[**id].needs_review()).count()
        == reviewable
        && !(export.excludes
            || stack.errored
            || stack.changes.iter().any(|change| change.subject == Subject::Deferred));
    // Targets would leave the outputs behind.
    if let Some(file) = saved.filter(|_| is_whole && stack.directory.is_none()).map(quoted) {
        return format!("tfsift check {file}{flags} &&\n  {engine} apply {file}\n");
    }

    flags.extend(invocation.plan.as_deref().map(|file| format!(" --against {}", quoted(file))));
    let from_here = Path::new(stack.directory.as_deref().unwrap_or("")).join(&out);
    let more = shell.line_continuation();
    let words: String = words.iter().map(|word| format!(" {more}\n  {word}")).collect();
    let out_option = shell.quote(&format!("-out={}", out.display()));
    format!(
        "{}{engine} plan{words} {more}\n  {out_option} &&\n  tfsift check {}{flags} &&\n  {engine} apply {}\n",
        reminders(stack),
        quoted(&from_here),
        quoted(&out),
    )
}

/// What runs the engine in the stack's folder, and where it is to put the plan.
fn engine(stack: &Stack, shell: Shell, invocation: &Invocation) -> (String, PathBuf) {
    let directory = stack.directory.as_deref().filter(|directory| *directory != ".");
    if stack.under_terragrunt {
        // A relative path would land in Terragrunt's cache.
        let out = invocation.working_directory.join(directory.unwrap_or("")).join(invocation.out());
        return (
            format!("terragrunt run --working-dir {} --", shell.quote(directory.unwrap_or("."))),
            out,
        );
    }
    let chdir =
        directory.map(|directory| format!(" {}", shell.quote(&format!("-chdir={directory}"))));
    (format!("{}{}", stack.engine.command(), chdir.unwrap_or_default()), invocation.out().into())
}

/// Comments on what a plan does not record the origin of.
fn reminders(stack: &Stack) -> String {
    let is_plain = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    let given = stack
        .variables
        .iter()
        .flatten()
        .filter(|variable| variable.default.as_ref() != Some(&variable.value));
    let names: Vec<_> = given.map(|variable| &*variable.name).filter(is_plain).collect();
    let variables = (!names.is_empty())
        .then(|| format!("# Give these variables again as before: {}\n", names.join(", ")));
    let workspace = stack.workspace.as_deref().filter(|name| *name != "default").filter(is_plain);
    workspace
        .map(|name| format!("# In the workspace {name}\n"))
        .into_iter()
        .chain(variables)
        .collect()
}
