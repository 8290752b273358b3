//! A stack: the plan of one root module and one state.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fmt, fs, io};

use super::{
    Address, ApplyLog, Change, ConfigAndState, Configuration, Diagnostic, Origin, Section, Source,
    StateDependencies, Unmasked, Value,
};

/// The note on an incomplete stack lists no more than this many details.
const MAX_DETAILS: usize = 20;

/// The changes of one root module's plan, with all else that the input says about that plan.
#[derive(Default)]
pub struct Stack {
    /// The name that the input gives the stack, such as the folder of a Terragrunt unit.
    pub name: Option<String>,
    pub origin: Option<Origin>,
    pub format: InputFormat,
    pub status: Status,
    /// The folder in which the stack was planned, if that is known.
    pub directory: Option<String>,
    /// `directory`, if that is below the working directory. It keeps the marks of `dev/app` and
    /// `prod/app` apart, and finds them whichever folder above the plan was opened.
    pub folder_for_marks: Option<PathBuf>,
    pub workspace: Option<String>,
    /// The `lineage` that identifies the stack's state. Only a saved plan has it.
    pub lineage: Option<String>,
    pub engine: Engine,
    /// Whether the stack was planned through Terragrunt.
    pub under_terragrunt: bool,
    pub mock_outputs: MockOutputs,
    /// The units that this one depends on, and whose outputs have yet to change. Only
    /// `tfsift apply` finds them.
    pub provisional_on: Vec<String>,
    /// The objects that an earlier apply destroyed, and that this plan has to create again.
    pub not_recreated: HashSet<Address>,
    pub mode: PlanMode,
    /// Whether the plan was made with `-target` or `-exclude`.
    pub targeted: bool,
    pub planned_at: Option<SystemTime>,
    /// The entries of every section. No-ops are kept, since they may flag secrets.
    pub changes: Vec<Change>,
    /// The root module's variables. `None` unless `InputFormat::is_plan_file` holds.
    pub variables: Option<Vec<Variable>>,
    /// The secrets that `tfsift apply` has seen given to variables, whether or not the plan holds them.
    pub given_secrets: Unmasked<Vec<Value>>,
    /// A list of the backend's type and its settings, which may hold credentials.
    pub backend: Option<Unmasked<Value>>,
    pub config_and_state: Option<Unmasked<Box<dyn ConfigAndState>>>,
    /// The source that `--source` names. It is used only if the input holds no source itself.
    pub source: Option<Unmasked<Source>>,
    /// The folder that `source` was read from.
    pub source_folder: Option<PathBuf>,
    /// The commit of `--base`.
    pub base: Option<Commit>,
    pub diagnostics: Unmasked<Vec<Diagnostic>>,
    /// What the input shows of an apply. The outcomes of the changes come from it.
    pub apply: Unmasked<ApplyLog>,
}

/// A commit of a git repository.
#[derive(Clone)]
pub struct Commit {
    /// The top folder of the working tree.
    pub repository: PathBuf,
    pub id: String,
}

/// The format that a stack's changes were read from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InputFormat {
    /// The output of `plan` or `apply` for people. It leaves out secrets and unchanged values.
    #[default]
    Text,
    /// The events of `plan -json`, which name changes and hold no attributes.
    Stream,
    /// The output of `show -json`.
    Json,
    /// The file of `plan -out`.
    SavedPlan,
    /// A saved plan that OpenTofu has encrypted, read as JSON through `tofu show`.
    EncryptedPlan,
}

/// Whether a stack can be relied on to list every change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Status {
    pub completeness: Completeness,
    /// Whether the plan or the apply ended with an error.
    pub errored: bool,
}

/// How much of a stack's plan is in the input. Unless that is all, a note in the stack's
/// diagnostics says what is missing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Completeness {
    #[default]
    Complete,
    /// The input is cut off or damaged.
    Partial,
    /// The last run wrote no plan, for this reason. Any changes are those of an earlier run.
    NotPlanned(&'static str),
}

/// Whether Terragrunt planned a unit with the `mock_outputs` of a dependency.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MockOutputs {
    /// No plan file records it, so it is known only of a plan that `tfsift apply` has made.
    #[default]
    Unknown,
    Used,
    NotUsed,
}

/// The program that made a plan.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Terraform,
    OpenTofu,
}

/// The planning mode: the default, `-destroy` or `-refresh-only`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlanMode {
    #[default]
    Normal,
    Destroy,
    RefreshOnly,
    /// The changes look like those of `-destroy`, but the input does not say.
    MaybeDestroy,
}

/// An input variable of the root module.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub value: Unmasked<Value>,
    pub default: Option<Unmasked<Value>>,
}

impl Stack {
    /// A placeholder for a stack that should have a plan in the input, and has none.
    pub fn missing(name: String, why: &'static str) -> Self {
        let mut stack = Self { name: Some(name), ..Self::default() };
        stack.set_not_planned(why);
        stack
    }

    /// Records that the last run wrote no plan for this stack.
    pub fn set_not_planned(&mut self, why: &'static str) {
        let name = self.name.as_deref().unwrap_or("The stack");
        let summary = format!("{name} was not planned: {why}");
        let remedy = "Plan it again, or remove it from the input if it no longer exists.";
        self.status.completeness = Completeness::NotPlanned(why);
        self.diagnostics.expose_mut().insert(0, Diagnostic::note(summary, remedy));
    }

    /// Records that parts of the plan are missing, and adds a note with `summary` and `details`.
    pub fn set_incomplete(&mut self, summary: String, details: &[String]) {
        let listed = details.iter().take(MAX_DETAILS);
        let mut detail: String = listed.flat_map(|sentence| [sentence, ".\n"]).collect();
        detail += &format!(
            "What is listed may not be all that was planned. \
             Read the whole plan instead, best as `{} show -json PLANFILE`.",
            self.engine
        );
        self.status.completeness = Completeness::Partial;
        self.diagnostics.expose_mut().insert(0, Diagnostic::note(summary, detail));
    }

    /// The source that `apply` would use: that in a saved plan, or else that of `--source`.
    pub fn applied_source(&self) -> Option<Unmasked<Source>> {
        let embedded =
            self.config_and_state.as_ref().and_then(|embedded| embedded.expose().source());
        embedded.map(Unmasked::new).or_else(|| self.source.clone())
    }

    /// Whether there is an `applied_source`, which this does not unpack.
    pub fn has_source(&self) -> bool {
        self.format.is_saved_plan() || self.source.is_some()
    }

    /// The `configuration` of plan JSON.
    pub fn json_configuration(&self) -> Option<Configuration> {
        self.config_and_state.as_ref()?.expose().configuration()
    }

    /// The dependencies in the state after the plan's refresh.
    pub fn dependencies(&self) -> Option<StateDependencies> {
        self.config_and_state.as_ref()?.expose().dependencies()
    }

    /// The dependencies in the state before the plan's refresh. Only a saved plan has them.
    pub fn previous_dependencies(&self) -> Option<StateDependencies> {
        self.config_and_state.as_ref()?.expose().previous_dependencies()
    }

    /// Whether the input shows an apply, which has changed the state since the plan.
    pub fn was_applied(&self) -> bool {
        self.changes.iter().any(|change| change.outcome.is_some())
    }

    /// Whether any change needs a review.
    pub fn needs_review(&self) -> bool {
        self.changes.iter().any(Change::needs_review)
    }

    pub fn changed_outputs(&self) -> impl Iterator<Item = &Change> {
        let outputs = self.changes.iter().filter(|change| change.section == Section::Output);
        outputs.filter(|output| output.kind().is_some())
    }

    /// Whether the plan has mock outputs that no pending change of a dependency will replace.
    pub fn has_lasting_mocks(&self) -> bool {
        self.mock_outputs == MockOutputs::Used && self.provisional_on.is_empty()
    }

    pub fn changes_outputs(&self) -> bool {
        self.changed_outputs().next().is_some()
    }

    /// Whether applying the plan would change anything: an object, an output, or under
    /// `-refresh-only` the record of an object in the state.
    pub fn changes_state(&self) -> bool {
        let has_drift = || self.changes.iter().any(|change| change.section == Section::Drift);
        self.needs_review()
            || self.changes_outputs()
            || self.mode == PlanMode::RefreshOnly && has_drift()
    }

    /// The folder in which the stack's commands run. `None` for the working directory.
    pub fn folder(&self) -> Option<&str> {
        self.directory.as_deref().filter(|directory| *directory != ".")
    }

    /// The folder that should hold the stack's configuration.
    pub fn configuration_folder(&self) -> &Path {
        self.source_folder.as_deref().unwrap_or(Path::new(self.folder().unwrap_or(".")))
    }

    pub fn has_deferred_changes(&self) -> bool {
        self.changes.iter().any(|change| change.section == Section::Deferred)
    }
}

impl InputFormat {
    /// Whether changes come with their attributes.
    pub fn has_attributes(self) -> bool {
        self != Self::Stream
    }

    /// Whether the input is one whole plan with its variables and secrets, and not a log.
    pub fn is_plan_file(self) -> bool {
        !matches!(self, Self::Text | Self::Stream)
    }

    /// Whether `apply` takes the input.
    pub fn can_be_applied(self) -> bool {
        matches!(self, Self::SavedPlan | Self::EncryptedPlan)
    }

    /// Whether tfsift read a saved plan itself, and not the JSON of one.
    pub fn is_saved_plan(self) -> bool {
        self == Self::SavedPlan
    }
}

impl Status {
    /// Whether the run succeeded and all of its plan is in the input.
    pub fn is_ok(&self) -> bool {
        !self.is_incomplete() && !self.errored
    }

    pub fn is_incomplete(&self) -> bool {
        self.completeness != Completeness::Complete
    }
}

impl Engine {
    /// The engine that wrote a `.terraform.lock.hcl`, whose first line names it.
    pub fn from_lock_file(text: &str) -> Self {
        if text.contains("\"tofu init\"") { Self::OpenTofu } else { Self::Terraform }
    }

    pub fn command(self) -> &'static str {
        match self {
            Self::Terraform => "terraform",
            Self::OpenTofu => "tofu",
        }
    }
}

impl Variable {
    /// Whether the variable has a value other than its default, which must have been given.
    pub fn was_given(&self) -> bool {
        self.default.as_ref() != Some(&self.value)
    }
}

/// Writes those of `variables` that were given as a `.tfvars.json` file, with secrets in the clear.
pub fn write_variables(variables: &[Variable], file: &Path) -> io::Result<()> {
    let given = variables.iter().filter(|variable| variable.was_given());
    let values = given.map(|variable| (variable.name.clone(), variable.value.expose().to_json()));
    fs::write(file, serde_json::Value::Object(values.collect()).to_string())
}

/// Shows the program's command, `terraform` or `tofu`.
impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.command())
    }
}
