//! Lines of the tool around the engine that say whose plan comes next.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

/// Each has the groups that it can tell: `name`, `dir`, `workspace`.
const FORMS: &[&str] = &[
    r"(?:project: `(?<name>[^`]+)` )?dir: `(?<dir>[^`]+)` workspace: `(?<workspace>[^`]+)`",
    r"(?:^|\. |for )(?:project: (?<name>[^ ]+) )?dir: (?<dir>[^ ]+) workspace: (?<workspace>[^ ]+)$",
    r"Entering (?:stack in|directory) '?(?<dir>[^ ']+)",
    r"[Pp]lan for (?:<b>|\*\*|`|<code>)(?<name>[^<*`]+)",
    r"(?:Plan|Apply) (?:Result|Failed) \((?<name>[^)]+)\)",
    r"(?:terraform|tofu) -chdir=(?<dir>[^ $]+) plan",
    r"(?:Downloading Terraform configurations|Running command).*prefix=\[(?<unit>[^\]]+)\]",
];

static ANY_FORM: LazyLock<RegexSet> = LazyLock::new(|| RegexSet::new(FORMS).unwrap());
static EACH_FORM: LazyLock<Vec<Regex>> =
    LazyLock::new(|| FORMS.iter().map(|form| Regex::new(form).unwrap()).collect());

/// Without one of these no form can match, so plain engine output never compiles them.
const HINTS: &[&str] = &["dir", "Entering", "lan for", "Result (", "Failed (", "prefix=["];

pub struct Title {
    pub name: String,
    pub directory: Option<String>,
    pub workspace: Option<String>,
    /// Terragrunt says this when a unit starts. If several have started, any may print next.
    pub is_start_of_unit: bool,
}

impl Title {
    pub fn parse(line: &str) -> Option<Self> {
        HINTS.iter().any(|hint| line.contains(hint)).then_some(())?;
        let groups = EACH_FORM[ANY_FORM.matches(line).iter().next()?].captures(line.trim_end())?;
        let group = |name| groups.name(name).map(|found| found.as_str().to_owned());
        let directory = group("dir").or(group("unit"));
        Some(Self {
            name: group("name").or(directory.clone())?,
            directory,
            workspace: group("workspace"),
            is_start_of_unit: group("unit").is_some(),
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
    (!gist.is_empty() && !gist.to_lowercase().starts_with("show ")).then(|| gist.trim().to_owned())
}
