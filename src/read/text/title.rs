//! Lines of the tool around the engine that say whose plan comes next.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

/// Each has the groups that it can tell: `name`, `dir`, `workspace`, and for Terragrunt `unit` and
/// `failed`. A `place` is a folder in which something other than a plan may be going on.
const FORMS: &[&str] = &[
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
];

static ANY_FORM: LazyLock<RegexSet> = LazyLock::new(|| RegexSet::new(FORMS).unwrap());
static EACH_FORM: LazyLock<Vec<Regex>> =
    LazyLock::new(|| FORMS.iter().map(|form| Regex::new(form).unwrap()).collect());

/// Without one of these no form can match, so plain engine output never compiles them.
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
];

pub struct Title {
    pub name: String,
    pub directory: Option<String>,
    pub workspace: Option<String>,
    /// Terragrunt says this when a unit starts. If several have started, any may print next.
    pub is_start_of_unit: bool,
    pub is_end_of_unit: bool,
    pub promises_plan: bool,
}

impl Title {
    pub fn parse(line: &str) -> Option<Self> {
        HINTS.iter().any(|hint| line.contains(hint)).then_some(())?;
        let groups = EACH_FORM[ANY_FORM.matches(line).iter().next()?].captures(line.trim_end())?;
        let group = |name| groups.name(name).map(|found| found.as_str().to_owned());
        let promised = group("dir").or(group("unit")).or(group("failed"));
        let directory = promised.clone().or(group("place"));
        Some(Self {
            name: group("name").or(directory.clone()).or(group("workspace"))?,
            directory,
            workspace: group("workspace"),
            is_start_of_unit: group("unit").is_some(),
            is_end_of_unit: group("failed").is_some(),
            promises_plan: promised.is_some(),
        })
    }
}

/// The gist of a heading of any page or log: what it emphasises, or else all of it.
pub fn caption(line: &str) -> Option<String> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(?:#{2,4} |##\[group\]|::group::|[-+~=*]{3,} |==> |(?:<details>)?<summary>)(.*?)(?:</summary>| [-=*]{3,})?$").unwrap()
    });
    static GIST: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:`|\*\*|<b>|<code>)([^`*<]+)").unwrap());

    line.starts_with(['#', ':', '-', '+', '~', '=', '*', '<']).then_some(())?;
    let heading = HEADING.captures(line.trim_end())?.get(1)?.as_str();
    let gist = GIST
        .captures(heading)
        .and_then(|groups| groups.get(1))
        .map_or(heading, |gist| gist.as_str());
    let generic = [
        "run",
        "terraform",
        "tofu",
        "plan",
        "apply",
        "show",
        "init",
        "output",
        "result",
        "details",
    ];
    let says_something =
        |word: &str| !word.starts_with(['-', ':']) && !generic.contains(&&*word.to_lowercase());
    let is_command =
        gist.contains("terraform ") || gist.contains("tofu ") || gist.contains("Plan: ");
    (!is_command && gist.split_whitespace().any(says_something)).then(|| gist.trim().to_owned())
}
