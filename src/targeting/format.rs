//! The forms in which an export is printed.

use serde_json::{Value as Json, json};

use super::command::{self, Invocation};
use super::quote::{Shell, portable};
use super::{Export, Target};
use crate::plan::{ChangeId, Plan};

/// GNU xargs starts another command beyond 128 KiB, less the command's own words.
const XARGS_LIMIT: usize = 120_000;

/// No type begins like this, so an unquoted `$(…)` with nothing to export plans nothing.
const MATCHES_NOTHING: &str = "-target=tfsift_nothing.selected\n";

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
    #[error("the selection spans several stacks, and this format holds one. Add --stack NAME")]
    SeveralStacks,
    #[error(
        "xargs would split this into several plans, each overwriting the last. Use --format command or lines, or --force"
    )]
    TooLongForXargs,
    #[error("an action is invoked with -invoke, which this format cannot hold. Use --format args")]
    OnlyOptions,
    #[error("the plan would hold {0}, which is rejected. --force exports all the same")]
    HoldsRejected(String),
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
        Ok(match (self.format, exports) {
            (Format::Json, _) => format!("{:#}\n", json(plan, exports)),
            (Format::Command, _) => {
                let chain = |export| {
                    command::chain(plan, export, quoted(export), self.shell, &self.invocation)
                };
                exports.iter().map(chain).collect::<Vec<_>>().join("\n")
            }
            (Format::Args, [export])
                if !self.force
                    && words(export).map(|word| word.len() + 1).sum::<usize>() > XARGS_LIMIT =>
            {
                return Err(Refusal::TooLongForXargs);
            }
            (Format::Args, [export]) => each(quoted(export), "\n"),
            (Format::Portable, [export]) => {
                each(words(export).map(|word| portable(&word)).collect(), "\n")
            }
            (_, [export]) if export.targets.is_empty() => return Err(Refusal::OnlyOptions),
            (Format::Lines, [export]) => each(raw(export), "\n"),
            (Format::Nul, [export]) => each(raw(export), "\0"),
            _ => return Err(Refusal::SeveralStacks),
        })
    }

    pub fn nothing(&self) -> &'static str {
        if self.format == Format::Portable { MATCHES_NOTHING } else { "" }
    }

    /// What a format of bare addresses leaves to the user.
    pub fn left_out(&self, export: &Export) -> Option<String> {
        let bare = matches!(self.format, Format::Lines | Format::Nul) && !export.options.is_empty();
        bare.then(|| format!("Give the engine these too: {}", export.options.join(" ")))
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
fn json(plan: &Plan, exports: &[Export]) -> Json {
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
            "exact": export.exact,
            "warnings": export.warnings,
        })
    };
    json!({"format_version": 1, "stacks": exports.iter().map(stack).collect::<Vec<_>>()})
}
