//! Prints exports in each of the formats of `--format`.

use super::error::ExportError;
use super::export::Export;
use super::json;
use super::quote::{Shell, portable};
use super::script::{Script, ScriptContext, UnitCache};
use super::target::Target;
use super::warning::ExportWarning;
use crate::plan::{Plan, is_redacted_by_ci};

/// The most bytes of arguments that `Args` prints. Beyond 128 KiB, GNU xargs would split them over
/// several commands.
const XARGS_LIMIT: usize = 120_000;

/// A target that matches no resource. It is printed when there is nothing to export, so that
/// `terraform plan $(tfsift …)` plans nothing instead of everything.
pub const MATCHES_NOTHING: &str = "-target=tfsift_nothing.selected\n";

/// How an export is printed. The comments on the variants are the help of `--format`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ExportFormat {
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

/// The options with which exports are printed.
#[derive(Clone)]
pub struct Exporter {
    pub format: ExportFormat,
    pub shell: Shell,
    pub script_context: ScriptContext,
    /// Whether to print in spite of the errors that `--force` overrides.
    pub force: bool,
}

impl Exporter {
    /// The text of `exports` in the chosen format. Only `Command` and `Json` can hold several
    /// stacks.
    pub fn text(
        &self,
        plan: &Plan,
        unit_cache: &UnitCache,
        exports: &[Export],
    ) -> Result<String, ExportError> {
        let terminate_each = |words: Vec<String>, terminator: &str| {
            words.into_iter().flat_map(|word| [word, terminator.to_owned()]).collect()
        };
        let raw_addresses =
            |export: &Export| export.targets.iter().map(Target::to_string).collect();
        let exports: Vec<_> = exports.iter().filter(|export| !export.is_empty()).collect();
        // A CI system may have replaced part of an address in its log with `***`.
        let maybe_from_logs =
            exports.iter().filter(|export| !plan[export.stack].format.can_be_applied());
        if !self.force
            && let Some(word) = maybe_from_logs
                .flat_map(|export| export.arguments())
                .find(|word| is_redacted_by_ci(word))
        {
            let address = word.split_once('=').map_or(&*word, |(_, address)| address);
            return Err(ExportError::RedactedByCi(address.to_owned()));
        }
        Ok(match (self.format, &exports[..]) {
            (ExportFormat::Json, _) => json::document(plan, &exports),
            (ExportFormat::Command, _) => {
                Script::new(plan, unit_cache, &exports, &self.script_context, self.shell).text()?
            }
            // The extra byte is the NUL that ends each argument.
            (ExportFormat::Args, &[export])
                if !self.force
                    && export.arguments().map(|word| word.len() + 1).sum::<usize>()
                        > XARGS_LIMIT =>
            {
                return Err(ExportError::TooLongForXargs);
            }
            (ExportFormat::Args, &[export]) => terminate_each(
                export.arguments().map(|word| self.shell.quote(&word)).collect(),
                "\n",
            ),
            (ExportFormat::Portable, &[export]) => {
                let escaped = export
                    .arguments()
                    .map(|word| portable(&word).ok_or(ExportError::NotPortable(word)));
                terminate_each(escaped.collect::<Result<_, _>>()?, "\n")
            }
            (_, &[export]) if export.targets.is_empty() => return Err(ExportError::OnlyOptions),
            (ExportFormat::Lines, &[export]) => terminate_each(raw_addresses(export), "\n"),
            (ExportFormat::Nul, &[export]) => terminate_each(raw_addresses(export), "\0"),
            _ => return Err(ExportError::SeveralStacks),
        })
    }

    /// What the user has to do by hand because the format cannot express it.
    pub fn warnings(
        &self,
        plan: &Plan,
        unit_cache: &UnitCache,
        exports: &[Export],
    ) -> Vec<ExportWarning> {
        let exports: Vec<_> = exports.iter().filter(|export| !export.is_empty()).collect();
        match self.format {
            ExportFormat::Lines | ExportFormat::Nul => {
                let with_options = exports.iter().filter(|export| !export.options.is_empty());
                with_options
                    .map(|export| ExportWarning::OptionsLeftOut(export.options.clone()))
                    .collect()
            }
            ExportFormat::Command => {
                Script::new(plan, unit_cache, &exports, &self.script_context, self.shell).warnings
            }
            ExportFormat::Args | ExportFormat::Portable | ExportFormat::Json => Vec::new(),
        }
    }
}
