//! Recognises the lines that begin or end a section of Terraform's output. Only their starts are
//! matched, since the rest may be wrapped.

use crate::plan::Engine;
use crate::read::run::{Progress, Summary};

/// A line that is not part of any change or diagnostic.
#[derive(Clone, Debug, PartialEq)]
pub enum Landmark {
    Progress(Progress),
    Drift,
    RefreshOnly,
    Deferred,
    /// The key to the symbols, which opens a plan.
    Legend,
    Changes,
    /// Terraform planned some changes, and then failed.
    ChangesThenProblem,
    Summary(Summary),
    NoChanges,
    Failed,
    Outputs,
    CompactWarnings,
    DestroyPrompt,
    /// `Apply complete!`, with the number of objects that were added, changed or destroyed.
    ApplyComplete(Option<usize>),
    /// `Outputs:`, at the end of an apply.
    OutputValues,
    /// A line that only ends the section before it.
    Break,
}

/// The headings that follow the word `Terraform` or `OpenTofu`.
const AFTER_ENGINE: &[(&str, Landmark)] = &[
    (" used the selected providers", Landmark::Legend),
    (" will perform the following actions", Landmark::Changes),
    (" planned the following actions", Landmark::ChangesThenProblem),
    (" will invoke the following action", Landmark::Break),
    (" detected the following changes", Landmark::Drift),
    (" has compared your real", Landmark::Break),
    (" has been successfully initialized", Landmark::Break),
];

const STARTS: &[(&str, Landmark)] = &[
    ("Note: Objects have changed outside", Landmark::Drift),
    ("This is a refresh-only plan", Landmark::RefreshOnly),
    ("Note: This is a partial plan", Landmark::Deferred),
    ("An execution plan has been generated", Landmark::Legend),
    ("The Terraform execution plan has been generated", Landmark::Legend),
    ("No changes. Your ", Landmark::NoChanges),
    ("No changes. Infrastructure ", Landmark::NoChanges),
    ("No changes. No objects ", Landmark::NoChanges),
    ("No current changes.", Landmark::NoChanges),
    ("This plan does nothing.", Landmark::NoChanges),
    ("Planning failed.", Landmark::Failed),
    ("Changes to Outputs:", Landmark::Outputs),
    ("Do you really want to destroy", Landmark::DestroyPrompt),
    ("Do you want to perform these actions", Landmark::Break),
    ("Unless you have made equivalent changes", Landmark::Break),
    ("Note: You didn't ", Landmark::Break),
    ("Saved the plan to:", Landmark::Break),
    ("This plan was saved to:", Landmark::Break),
    ("Releasing state lock", Landmark::Break),
    ("────────", Landmark::Break),
    ("------------------------------------", Landmark::Break),
];

impl Landmark {
    pub fn of(line: &str) -> Option<Self> {
        let line = line.trim();
        let find = |table: &[(&str, Self)], text: &str| {
            table.iter().find(|(start, _)| text.starts_with(start)).map(|(_, mark)| mark.clone())
        };
        if let Some((_, rest)) = engine_named(line) {
            return find(AFTER_ENGINE, rest);
        }
        find(STARTS, line)
            .or_else(|| (line == "Warnings:").then_some(Self::CompactWarnings))
            .or_else(|| (line == "Outputs:").then_some(Self::OutputValues))
            .or_else(|| Self::of_apply(line))
            .or_else(|| Summary::parse(line).map(Self::Summary))
            .or_else(|| Progress::parse(line).map(Self::Progress))
    }

    /// Parses `Apply complete! Resources: 1 added, 0 changed, 2 destroyed.`
    fn of_apply(line: &str) -> Option<Self> {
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
pub fn engine_named(line: &str) -> Option<(Engine, &str)> {
    let named = |name, engine| line.trim_start().strip_prefix(name).map(|rest| (engine, rest));
    named("Terraform", Engine::Terraform).or_else(|| named("OpenTofu", Engine::OpenTofu))
}
