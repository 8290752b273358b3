//! Recognises the lines that begin or end a section of Terraform's output. Only their starts are
//! matched, since the rest may be wrapped.

use crate::plan::Engine;
use crate::read::run::{PlanSummary, ProgressLine};

/// A line that is not part of any change or diagnostic.
#[derive(Clone, Debug, PartialEq)]
pub enum SectionHeading {
    Progress(ProgressLine),
    /// The start of the changes that were made outside Terraform.
    Drift,
    RefreshOnly,
    Deferred,
    /// The key to the symbols, which opens a plan.
    Legend,
    Changes,
    /// Terraform planned some changes, and then failed.
    ChangesThenProblem,
    Summary(PlanSummary),
    NoChanges,
    /// `Planning failed.`
    Failed,
    /// `Changes to Outputs:`, in a plan.
    Outputs,
    /// `Warnings:`, above the list that `-compact-warnings` prints.
    CompactWarnings,
    /// The question that `terraform destroy` asks.
    DestroyPrompt,
    /// `Apply complete!`, with the number of objects that were added, changed or destroyed.
    ApplyComplete(Option<usize>),
    /// `Outputs:`, at the end of an apply.
    OutputValues,
    /// A line that only ends the section before it.
    Break,
}

/// The headings that follow the word `Terraform` or `OpenTofu`.
const AFTER_ENGINE: &[(&str, SectionHeading)] = &[
    (" used the selected providers", SectionHeading::Legend),
    (" will perform the following actions", SectionHeading::Changes),
    (" planned the following actions", SectionHeading::ChangesThenProblem),
    (" will invoke the following action", SectionHeading::Break),
    (" detected the following changes", SectionHeading::Drift),
    (" has compared your real", SectionHeading::Break),
    (" has been successfully initialized", SectionHeading::Break),
];

/// The other headings, by the start of their line.
const STARTS: &[(&str, SectionHeading)] = &[
    ("Note: Objects have changed outside", SectionHeading::Drift),
    ("This is a refresh-only plan", SectionHeading::RefreshOnly),
    ("Note: This is a partial plan", SectionHeading::Deferred),
    ("An execution plan has been generated", SectionHeading::Legend),
    ("The Terraform execution plan has been generated", SectionHeading::Legend),
    ("No changes. Your ", SectionHeading::NoChanges),
    ("No changes. Infrastructure ", SectionHeading::NoChanges),
    ("No changes. No objects ", SectionHeading::NoChanges),
    ("No current changes.", SectionHeading::NoChanges),
    ("This plan does nothing.", SectionHeading::NoChanges),
    ("Planning failed.", SectionHeading::Failed),
    ("Changes to Outputs:", SectionHeading::Outputs),
    ("Do you really want to destroy", SectionHeading::DestroyPrompt),
    ("Do you want to perform these actions", SectionHeading::Break),
    ("Unless you have made equivalent changes", SectionHeading::Break),
    ("Note: You didn't ", SectionHeading::Break),
    ("Saved the plan to:", SectionHeading::Break),
    ("This plan was saved to:", SectionHeading::Break),
    ("Releasing state lock", SectionHeading::Break),
    ("────────", SectionHeading::Break),
    ("------------------------------------", SectionHeading::Break),
];

impl SectionHeading {
    pub fn parse(line: &str) -> Option<Self> {
        let line = line.trim();
        let find = |table: &[(&str, Self)], text: &str| {
            table
                .iter()
                .find(|(start, _)| text.starts_with(start))
                .map(|(_, heading)| heading.clone())
        };
        if let Some((_, rest)) = split_engine_name(line) {
            return find(AFTER_ENGINE, rest);
        }
        find(STARTS, line)
            .or_else(|| (line == "Warnings:").then_some(Self::CompactWarnings))
            .or_else(|| (line == "Outputs:").then_some(Self::OutputValues))
            .or_else(|| Self::parse_apply(line))
            .or_else(|| PlanSummary::parse(line).map(Self::Summary))
            .or_else(|| ProgressLine::parse(line).map(Self::Progress))
    }

    /// Parses `Apply complete! Resources: 1 added, 0 changed, 2 destroyed.`
    fn parse_apply(line: &str) -> Option<Self> {
        let rest =
            line.strip_prefix("Apply complete!").or(line.strip_prefix("Destroy complete!"))?;
        let words: Vec<_> = rest.split([' ', ',', '.']).collect();
        let counts =
            words.windows(2).filter(|pair| ["added", "changed", "destroyed"].contains(&pair[1]));
        let total = counts
            .map(|pair| pair[0].parse::<u32>().ok().map(|count| count as usize))
            .sum::<Option<_>>();
        Some(Self::ApplyComplete(total.filter(|_| rest.contains("destroyed"))))
    }
}

/// The program whose name `line` begins with, and the rest of the line.
pub fn split_engine_name(line: &str) -> Option<(Engine, &str)> {
    let split = |name, engine| line.trim_start().strip_prefix(name).map(|rest| (engine, rest));
    split("Terraform", Engine::Terraform).or_else(|| split("OpenTofu", Engine::OpenTofu))
}
