//! A heading of any page or log, which names the plan below it if nothing better does.

use std::sync::LazyLock;

use regex::Regex;

static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let start = r"#{2,4} |##\[group\]|::group::|[-+~=*]{3,} |==> |(?:<details>)?<summary>";
    Regex::new(&format!("^(?:{start})(.*?)(?:</summary>| [-=*]{{3,}})?$")).unwrap()
});

static EMPHASIS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:`|\*\*|<b>|<code>)([^`*<]+)").unwrap());

/// These could stand above any plan.
const GENERIC_WORDS: &[&str] =
    &["run", "terraform", "tofu", "plan", "apply", "show", "init", "output", "result", "details"];

/// What the heading emphasises, or else all of it.
pub fn gist(line: &str) -> Option<String> {
    if !line.starts_with(['#', ':', '-', '+', '~', '=', '*', '<']) {
        return None;
    }
    let heading = HEADING.captures(line.trim_end())?.get(1)?.as_str();
    let emphasised = EMPHASIS.captures(heading).and_then(|groups| groups.get(1));
    let gist = emphasised.map_or(heading, |found| found.as_str());
    let says_something = |word: &str| {
        !word.starts_with(['-', ':']) && !GENERIC_WORDS.contains(&&*word.to_lowercase())
    };
    let is_command = ["terraform ", "tofu ", "Plan: "].iter().any(|part| gist.contains(part));
    (!is_command && gist.split_whitespace().any(says_something)).then(|| gist.trim().to_owned())
}
