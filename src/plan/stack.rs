//! The result of one run of the engine.

use std::path::PathBuf;
use std::time::SystemTime;

use super::{Apply, Background, Change, Diagnostic, Origin, Source, Subject, Value};

/// The note on an incomplete stack lists no more than this many details.
const MOST_DETAILS: usize = 20;

#[derive(Default)]
pub struct Stack {
    pub name: Option<String>,
    pub origin: Option<Origin>,
    /// Where it was planned, if the input says.
    pub directory: Option<String>,
    /// The configuration folder of a lone stack without a name, if that is below the working
    /// directory. It keeps the marks of `dev/plan` and `prod/plan` apart.
    pub folder: Option<PathBuf>,
    pub workspace: Option<String>,
    /// What identifies its state. Only a saved plan has it.
    pub lineage: Option<String>,
    pub engine: Engine,
    pub under_terragrunt: bool,
    pub goal: Goal,
    /// Whether the input lists changes without their attributes.
    pub lacks_values: bool,
    pub planned_at: Option<SystemTime>,
    /// Resources, outputs, drift and the rest. No-ops stay, since they may mark secrets.
    pub changes: Vec<Change>,
    /// `None` if the form does not hold them.
    pub variables: Option<Vec<Variable>>,
    /// Its type and settings, which may hold credentials.
    pub backend: Option<Value>,
    pub background: Option<Box<dyn Background>>,
    /// From `--source`. It takes the place of the background's.
    pub source: Option<Source>,
    /// Whether it was read from a file that `apply` takes.
    pub is_saved: bool,
    /// Whether that file is encrypted, and so was read as JSON from `tofu show`.
    pub is_encrypted: bool,
    /// Whether it was made with `-target` or `-exclude`.
    pub targeted: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether changes may be missing. A note among the diagnostics says what is.
    pub incomplete: bool,
    /// Why the last run wrote no plan for it, if it did not.
    pub why_not_planned: Option<String>,
    pub errored: bool,
    /// What the input tells of an apply. The changes have their outcomes from it.
    pub apply: Apply,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Terraform,
    OpenTofu,
}

/// The mode that the engine planned in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    #[default]
    Normal,
    Destroy,
    RefreshOnly,
    /// It looks like `-destroy`, but the input cannot tell.
    PerhapsDestroy,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub value: Value,
    pub default: Option<Value>,
}

impl Stack {
    /// Stands for a stack that should have a plan in the input, and has none.
    pub fn missing(name: String, why: &str) -> Self {
        let mut stack = Self { name: Some(name), ..Self::default() };
        stack.mark_not_planned(why);
        stack
    }

    /// Records that the last run wrote no plan for it. Any changes that it has are an older run's.
    pub fn mark_not_planned(&mut self, why: &str) {
        let name = self.name.as_deref().unwrap_or("The stack");
        let summary = format!("{name} was not planned: {why}");
        let remedy = "Plan it again, or remove it from the input if it no longer exists.";
        (self.incomplete, self.why_not_planned) = (true, Some(why.to_owned()));
        self.diagnostics.insert(0, Diagnostic::note(summary, remedy));
    }

    /// Whether its values were read from a saved plan itself, and not from its JSON.
    pub fn is_packed(&self) -> bool {
        self.is_saved && !self.is_encrypted
    }

    /// The source that `apply` would run: that in a saved plan, or else that of `--source`.
    pub fn applied_source(&self) -> Option<Source> {
        self.background.as_ref().and_then(|own| own.source()).or_else(|| self.source.clone())
    }

    /// Whether it is sure to list all that the engine had to plan.
    pub fn is_whole(&self) -> bool {
        !self.incomplete && !self.errored
    }

    /// Whether the input tells of an apply, which has changed the state since.
    pub fn was_applied(&self) -> bool {
        self.changes.iter().any(|change| change.outcome.is_some())
    }

    /// Whether it has a change that needs review.
    pub fn has_work(&self) -> bool {
        self.changes.iter().any(Change::needs_review)
    }

    pub fn changes_outputs(&self) -> bool {
        self.changes
            .iter()
            .any(|change| change.subject == Subject::Output && change.kind().is_some())
    }

    pub fn defers(&self) -> bool {
        self.changes.iter().any(|change| change.subject == Subject::Deferred)
    }

    /// Records that the input lacks something: above all `first`, and also `more`.
    pub fn mark_incomplete(&mut self, first: String, more: &[String]) {
        let listed = more.iter().take(MOST_DETAILS);
        let mut detail: String = listed.flat_map(|sentence| [sentence, ".\n"]).collect();
        detail += "What is listed may not be all that the engine planned. \
                   Read the whole plan instead, best as `terraform show -json PLANFILE`.";
        self.incomplete = true;
        self.diagnostics.insert(0, Diagnostic::note(first, detail));
    }
}

impl Engine {
    pub fn command(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::OpenTofu => "tofu",
        }
    }
}
