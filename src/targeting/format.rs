//! The forms in which an export is printed.

use super::Export;
use crate::plan::Plan;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// One quoted -target word a line, for xargs or eval
    Args,
    /// The commands to run next
    Command,
    /// One raw address a line
    Lines,
}

#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("the selection spans several stacks, and this format holds one. Add --stack NAME")]
    SeveralStacks,
}

impl Format {
    pub fn write(self, plan: &Plan, exports: &[Export]) -> Result<String, FormatError> {
        Ok(match (self, exports) {
            (Self::Command, _) => exports.iter().map(|export| command(plan, export)).collect(),
            (Self::Args, [export]) => words(export).map(|word| word + "\n").collect(),
            (Self::Lines, [export]) => export.targets.iter().map(|t| format!("{t}\n")).collect(),
            _ => return Err(FormatError::SeveralStacks),
        })
    }
}

fn words(export: &Export) -> impl Iterator<Item = String> {
    let targets = export.targets.iter().map(|target| format!("-target={target}"));
    export.options.iter().cloned().chain(targets).map(|word| quote(&word))
}

fn command(plan: &Plan, export: &Export) -> String {
    let engine = plan[export.stack].engine.command();
    let words: String = words(export).map(|word| format!("  {word} \\\n")).collect();
    format!("{engine} plan \\\n{words}  -out=reviewed.tfplan\n")
}

/// Single quotes alone, since xargs does not read escapes within double quotes.
fn quote(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=./".contains(c)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
