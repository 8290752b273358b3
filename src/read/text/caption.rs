//! Recognises captions: headings in Markdown and CI logs. A caption names the plan below it if
//! nothing better does.

use std::sync::LazyLock;

use regex::Regex;

/// Matches a heading such as `## prod` or `::group::prod`, and captures its text.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let start = r"#{2,4} |##\[group\]|::group::|[-+~=*]{3,} |==> |(?:<details>)?<summary>";
    Regex::new(&format!("^(?:{start})(.*?)(?:</summary>| [-=*]{{3,}})?$")).unwrap()
});

/// Captures text that is bold or code, in Markdown or HTML.
static EMPHASIS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?:`|\*\*|<b>|<code>)([^`*<]+)").unwrap());

/// Words that could stand above any plan, and so name none.
const GENERIC_WORDS: &[&str] =
    &["run", "terraform", "tofu", "plan", "apply", "show", "init", "output", "result", "details"];

/// The name that `line` gives if it is a heading: the text that it emphasises, or else all of it.
pub fn heading_name(line: &str) -> Option<String> {
    if !line.starts_with(['#', ':', '-', '+', '~', '=', '*', '<']) {
        return None;
    }
    let heading = HEADING.captures(line.trim_end())?.get(1)?.as_str();
    let emphasised = EMPHASIS.captures(heading).and_then(|groups| groups.get(1));
    let name = emphasised.map_or(heading, |found| found.as_str());
    let is_specific = |word: &str| {
        !word.starts_with(['-', ':']) && !GENERIC_WORDS.contains(&&*word.to_lowercase())
    };
    let is_command = ["terraform ", "tofu ", "Plan: "].iter().any(|part| name.contains(part));
    (!is_command && name.split_whitespace().any(is_specific)).then(|| name.trim().to_owned())
}
