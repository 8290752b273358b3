//! The commands that plan an export, check the result against the review, and apply it.

use std::path::{Path, PathBuf};

use super::export::Export;
use super::quote::Shell;
use super::refusal::Refusal;
use crate::plan::{Plan, Stack};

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
    fn out(&self, stem: &str) -> String {
        match &self.plan {
            Some(folder) if folder.is_dir() => format!(".{stem}.tfplan"),
            Some(file) if file.ends_with(format!("{stem}.tfplan")) => format!("{stem}-part.tfplan"),
            _ => format!("{stem}.tfplan"),
        }
    }
}

/// One command for all stacks, which stops at the first step that fails.
pub fn script(
    plan: &Plan,
    exports: &[&Export],
    shell: Shell,
    invocation: &Invocation,
) -> Result<String, Refusal> {
    let chains: Vec<_> = exports
        .iter()
        .map(|export| Chain { plan, export, stack: &plan[export.stack], shell, invocation })
        .collect();
    // An interactive zsh takes a comment for a command, so none may stand after an `&&`.
    let mut script = String::new();
    for chain in &chains {
        let name =
            plan.stack_key(chain.export.stack).filter(|name| chains.len() > 1 && is_plain(name));
        let label = name.map(|name| format!("{name}: ")).unwrap_or_default();
        script.extend(chain.reminders().iter().map(|reminder| format!("# {label}{reminder}\n")));
    }
    let chains: Vec<_> = chains.iter().map(|chain| chain.steps().join(" &&\n  ")).collect();
    script += &chains.join(" &&\n");
    if script.contains(|c: char| c.is_control() && !"\n\t".contains(c)) {
        return Err(Refusal::ControlCharacter);
    }
    Ok(script + "\n")
}

/// The steps for one stack.
struct Chain<'a> {
    plan: &'a Plan,
    export: &'a Export,
    stack: &'a Stack,
    shell: Shell,
    invocation: &'a Invocation,
}

impl Chain<'_> {
    /// `apply` is only ever given a plan that has been checked: with a saved plan it ignores targets.
    fn steps(&self) -> Vec<String> {
        let (engine, flags) = (self.engine(), self.flags());
        if let Some(file) = self.whole_plan() {
            let runs_elsewhere = self.stack.under_terragrunt || self.folder().is_some();
            let applied =
                if runs_elsewhere { &self.invocation.working_directory.join(file) } else { file };
            return vec![
                format!("tfsift check {}{flags}", self.quoted(file)),
                format!("{engine} apply {}", self.quoted(applied)),
            ];
        }

        let is_retry = self.export.is_retry(self.plan);
        let mut out =
            PathBuf::from(self.invocation.out(if is_retry { "retry" } else { "reviewed" }));
        let mut written = Path::new(self.folder().unwrap_or("")).join(&out);
        if self.stack.under_terragrunt {
            // A relative path would land in Terragrunt's cache.
            written = self.invocation.working_directory.join(written);
            out.clone_from(&written);
        }
        let more = self.shell.line_continuation();
        let words = self.export.words().chain([format!("-out={}", out.display())]);
        let words: String =
            words.map(|word| format!(" {more}\n  {}", self.shell.quote(&word))).collect();
        let (plan, written) = (format!("{engine} plan{words}"), self.quoted(&written));
        if is_retry {
            return vec![plan, format!("tfsift {written}{flags}")];
        }
        let against =
            self.invocation.plan.as_ref().map(|file| format!(" --against {}", self.quoted(file)));
        let check = format!("tfsift check {written}{flags}{}", against.unwrap_or_default());
        vec![plan, check, format!("{engine} apply {}", self.quoted(&out))]
    }

    /// The reviewed file, if all that it does is wanted. Targets would leave its outputs behind.
    fn whole_plan(&self) -> Option<&Path> {
        let Self { plan, export, stack, .. } = self;
        let reviewable = stack.changes.iter().filter(|change| change.needs_review()).count();
        let selected = export.selected.iter().filter(|id| plan[**id].needs_review()).count();
        let is_all =
            selected == reviewable && !export.excludes && !stack.errored && !stack.defers();
        self.invocation.plan.as_deref().filter(|file| is_all && stack.is_saved && file.is_file())
    }

    /// What tfsift needs to find the same marks again.
    fn flags(&self) -> String {
        let stack = self
            .plan
            .stack_key(self.export.stack)
            .map(|name| format!(" --stack {}", self.shell.quote(&name)));
        let review =
            self.invocation.review.as_ref().map(|file| format!(" --review {}", self.quoted(file)));
        stack.into_iter().chain(review).collect()
    }

    /// `None` for the working directory.
    fn folder(&self) -> Option<&str> {
        self.stack.directory.as_deref().filter(|directory| *directory != ".")
    }

    /// What runs the engine in the stack's folder.
    fn engine(&self) -> String {
        let command = self.stack.engine.command();
        match self.folder() {
            folder if self.stack.under_terragrunt => format!(
                "terragrunt run --working-dir {} --",
                self.shell.quote(folder.unwrap_or("."))
            ),
            Some(folder) => format!("{command} {}", self.shell.quote(&format!("-chdir={folder}"))),
            None => command.to_owned(),
        }
    }

    /// What a new plan needs, and the reviewed one does not record the origin of.
    fn reminders(&self) -> Vec<String> {
        let mut reminders = Vec::new();
        if self.whole_plan().is_some() {
            return reminders;
        }
        if let Some(name) = &self.stack.workspace
            && name != "default"
            && is_plain(name)
        {
            reminders.push(format!("In the workspace {name}"));
        }
        let variables = self.stack.variables.iter().flatten();
        let given = variables.filter(|variable| variable.default.as_ref() != Some(&variable.value));
        let names: Vec<_> =
            given.map(|variable| &*variable.name).filter(|name| is_plain(name)).collect();
        // Terragrunt gives its inputs again by itself.
        if !names.is_empty() && !self.stack.under_terragrunt {
            reminders.push(format!("Give these variables again as before: {}", names.join(", ")));
        }
        reminders
    }

    fn quoted(&self, path: &Path) -> String {
        self.shell.quote(&path.to_string_lossy())
    }
}

/// Whether it is harmless in a comment, even one that a shell does not take for a comment.
fn is_plain(name: &str) -> bool {
    name.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c))
}
