//! The forms in which an export is printed.

use serde_json::{Value as Json, json};

use super::command::{self, Invocation};
use super::export::Export;
use super::quote::{Shell, portable};
use super::target::Target;
use super::warning::Warning;
use crate::plan::{ChangeId, Plan};

/// GNU xargs starts another command beyond 128 KiB, less the command's own words.
const XARGS_LIMIT: usize = 120_000;

/// No type begins like this, so an unquoted `$(…)` with nothing to export plans nothing.
pub const MATCHES_NOTHING: &str = "-target=tfsift_nothing.selected\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The commands to run next: plan, check, apply
    Command,
    /// One quoted -target word a line, for xargs or eval
    Args,
    /// One raw address a line, as for OpenTofu's -target-file
    Lines,
    /// Raw addresses, each ended by a NUL
    Nul,
    /// Words that survive an unquoted $(…)
    Portable,
    /// The targets, and all that they will plan
    Json,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("the selection spans several stacks, and this format holds one")]
    SeveralStacks,
    #[error("xargs would split this into several plans, each overwriting the last")]
    TooLongForXargs,
    #[error("an action is invoked with -invoke, which this format cannot hold")]
    OnlyOptions,
    #[error("the plan would hold {0}, which is rejected")]
    HoldsRejected(String),
    #[error("only OpenTofu has -exclude, and this plan is Terraform's")]
    CannotExclude,
}

impl Refusal {
    /// What would help, on the command line.
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::SeveralStacks => "Add --stack NAME",
            Self::TooLongForXargs => "Use --format command or lines, or --force",
            Self::OnlyOptions => "Use --format args",
            Self::HoldsRejected(_) => {
                "--trim leaves out what needs it, and --force exports all the same"
            }
            Self::CannotExclude => "Approve the rest, and export that",
        }
    }
}

#[derive(Clone)]
pub struct Writer {
    pub format: Format,
    pub shell: Shell,
    pub invocation: Invocation,
    /// Whether to go past the refusals that can be overruled.
    pub force: bool,
}

impl Writer {
    pub fn write(&self, plan: &Plan, exports: &[Export]) -> Result<String, Refusal> {
        let each = |words: Vec<String>, end: &str| {
            words.into_iter().flat_map(|word| [word, end.to_owned()]).collect()
        };
        let quoted = |export| words(export).map(|word| self.shell.quote(&word)).collect::<Vec<_>>();
        let raw = |export: &Export| export.targets.iter().map(Target::to_string).collect();
        let exports: Vec<_> = exports.iter().filter(|export| !export.is_empty()).collect();
        Ok(match (self.format, &exports[..]) {
            (Format::Json, _) => format!("{:#}\n", json(plan, &exports)),
            (Format::Command, _) => {
                let chain = |export| {
                    command::chain(plan, export, quoted(export), self.shell, &self.invocation)
                };
                exports.into_iter().map(chain).collect::<Vec<_>>().join("\n")
            }
            (Format::Args, &[export])
                if !self.force
                    && words(export).map(|word| word.len() + 1).sum::<usize>() > XARGS_LIMIT =>
            {
                return Err(Refusal::TooLongForXargs);
            }
            (Format::Args, &[export]) => each(quoted(export), "\n"),
            (Format::Portable, &[export]) => {
                each(words(export).map(|word| portable(&word)).collect(), "\n")
            }
            (_, &[export]) if export.targets.is_empty() => return Err(Refusal::OnlyOptions),
            (Format::Lines, &[export]) => each(raw(export), "\n"),
            (Format::Nul, &[export]) => each(raw(export), "\0"),
            _ => return Err(Refusal::SeveralStacks),
        })
    }

    /// What this format leaves to the user.
    pub fn warning(&self, plan: &Plan, export: &Export) -> Option<Warning> {
        match self.format {
            Format::Lines | Format::Nul if !export.options.is_empty() => {
                Some(Warning::OptionsLeftOut(export.options.clone()))
            }
            Format::Command => {
                let folder = plan[export.stack].directory.clone()?;
                (!self.invocation.working_directory.join(&folder).is_dir())
                    .then_some(Warning::NoSuchFolder(folder))
            }
            _ => None,
        }
    }
}

fn words(export: &Export) -> impl Iterator<Item = String> {
    let option = if export.excludes { "-exclude" } else { "-target" };
    export
        .options
        .iter()
        .cloned()
        .chain(export.targets.iter().map(move |target| format!("{option}={target}")))
}

/// Scripts depend on these keys: add to them, but never change one.
fn json(plan: &Plan, exports: &[&Export]) -> Json {
    let address = |id: &ChangeId| plan[*id].address.as_str();
    let stack = |export: &Export| {
        let mut selected: Vec<_> = export.selected.iter().map(address).collect();
        selected.dedup();
        let pulled_in = export
            .pulled_in
            .iter()
            .map(|pulled| json!({"address": address(&pulled.id), "because": pulled.because}));
        let listed: Vec<_> = export.targets.iter().map(Target::as_str).collect();
        let (targets, excludes) =
            if export.excludes { (Vec::new(), listed) } else { (listed, Vec::new()) };
        json!({
            "name": plan[export.stack].name,
            "targets": targets,
            "excludes": excludes,
            "options": export.options,
            "selected": selected,
            "pulled_in": pulled_in.collect::<Vec<_>>(),
            "trimmed": export.trimmed.iter().map(address).collect::<Vec<_>>(),
            "exact": export.is_exact(),
            "warnings": export.warnings.iter().map(Warning::with_remedy).collect::<Vec<_>>(),
        })
    };
    json!({"format_version": 1, "stacks": exports.iter().copied().map(stack).collect::<Vec<_>>()})
}
