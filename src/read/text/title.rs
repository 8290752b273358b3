//! Recognises titles: lines of a tool around Terraform, such as Atlantis or Terragrunt, that name
//! the plan that comes next.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

/// The patterns of titles. Their capture groups are:
///
/// - `name`, `dir` and `workspace`, of a plan.
/// - `queued`, `unit`, `failed` and `skipped`: a Terragrunt unit, as `TitleKind` describes.
/// - `place`: a folder in which something other than a plan may be run.
const PATTERNS: &[&str] = &[
    r"(?:project: `(?<name>[^`]+)` )?dir: `(?<dir>[^`]+)` workspace: `(?<workspace>[^`]+)`",
    r"(?:^|\. |for )(?:project: (?<name>[^ ]+) )?dir: (?<dir>[^ ]+) workspace: (?<workspace>[^ ]+)$",
    r"Dir(?:ectory)?\W+(?<dir>[\w./-]+)\W+Workspace\W+(?<workspace>[\w-]+)",
    r"Entering (?:stack in (?<dir>[^ ]+)|directory '(?<place>[^']+))",
    r"[Pp]lan (?:for|in) (?:<b>|\*\*|__|`|<code>)(?<name>[^<*`]+?)(?:<|\*\*|__|`)",
    r"(?:Plan|Apply) (?:Result|Failed) \((?<name>[^)]+)\)",
    r#"^Switched to workspace "(?<workspace>[^"]+)""#,
    r"(?:terraform|tofu) -chdir=(?<dir>[^ $]+) plan",
    r"(?:Downloading Terraform configurations|Running command).*prefix=\[(?<unit>[^\]]+)\]",
    r"^\[terragrunt\] \[(?<unit>[^\]]+)\] .*Running command: \w+ plan",
    r"(?:Module|Unit) (?<failed>[^ ]+) has finished with an error",
    r"Unit '?(?<skipped>[^ ']+)'? did not run",
    r"(?:^|INFO +)- (?:Module|Unit) (?<queued>[^ ]*[^ .])$",
];

static PATTERN_SET: LazyLock<RegexSet> = LazyLock::new(|| RegexSet::new(PATTERNS).unwrap());
static REGEXES: LazyLock<Vec<Regex>> =
    LazyLock::new(|| PATTERNS.iter().map(|pattern| Regex::new(pattern).unwrap()).collect());

/// Every pattern contains one of these. They are tested first, so that plain Terraform output never
/// has the patterns compiled.
const HINTS: &[&str] = &[
    "dir",
    "Workspace",
    "Entering",
    "lan for",
    "lan in",
    "Result (",
    "Failed (",
    "Switched",
    "prefix=[",
    "Running",
    "finished",
    "Unit ",
    "- Module ",
];

/// A line that names a stack.
pub struct Title {
    pub name: String,
    pub directory: Option<String>,
    pub workspace: Option<String>,
    pub kind: TitleKind,
}

/// What a title says about the stack that it names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TitleKind {
    /// The title names what follows, which need not be a plan.
    NameOnly,
    /// A plan with this name has to follow.
    PlanFollows,
    /// Terragrunt starts a unit. If several have started, any may print next.
    UnitStarts,
    /// Terragrunt reports that a unit has failed.
    UnitFailed,
    /// Terragrunt lists a unit among those that it is going to run.
    UnitQueued,
    /// Terragrunt did not run a unit, because another failed.
    UnitSkipped,
}

/// A stack that a title says the log has, or should have had.
pub struct ExpectedStack {
    pub name: String,
    pub kind: TitleKind,
}

impl Title {
    pub fn parse(line: &str) -> Option<Self> {
        if !HINTS.iter().any(|hint| line.contains(hint)) {
            return None;
        }
        // The set tells which pattern matches first, but only a single regex captures groups.
        let groups = REGEXES[PATTERN_SET.matches(line).iter().next()?].captures(line.trim_end())?;
        let group = |name| groups.name(name).map(|found| found.as_str().to_owned());
        let (kind, directory) = if let Some(unit) = group("unit") {
            (TitleKind::UnitStarts, Some(unit))
        } else if let Some(unit) = group("failed") {
            (TitleKind::UnitFailed, Some(unit))
        } else if let Some(unit) = group("queued") {
            (TitleKind::UnitQueued, Some(unit))
        } else if let Some(unit) = group("skipped") {
            (TitleKind::UnitSkipped, Some(unit))
        } else if let Some(directory) = group("dir") {
            (TitleKind::PlanFollows, Some(directory))
        } else {
            (TitleKind::NameOnly, group("place"))
        };
        Some(Self {
            name: group("name").or(directory.clone()).or(group("workspace"))?,
            directory,
            workspace: group("workspace"),
            kind,
        })
    }
}
