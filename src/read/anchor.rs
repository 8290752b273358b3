//! Lines that only an engine writes. Wherever one turns up, what stands before it is wrapping.

use std::sync::LazyLock;

use regex::Regex;

/// An address, loosely.
pub const ADDRESS: &str = r#"[[:word:]-]+\.(?:[[:word:].-]|\[[0-9]+\]|\["(?:[^"\\]|\\.)*"\])+"#;

/// What follows the address in a header.
pub const PHRASE: &str = r"(?: \([^)]*\))* (?:will be|will no longer|must be|is tainted|has moved|has changed|has been|was deferred)";

/// What follows the address in a line of progress.
pub const PROGRESS: &str = r"(?: \([^)]*\))?: (?:Refreshing state|Reading|Creating|Modifying|Destroying|Still [a-z]+)\.\.\.";

/// The starts of lines that the engine does not indent.
pub const HEADINGS: &str = "(?:Terraform|OpenTofu) (?:used the selected|will perform the following|planned the following)\
    |An execution plan has been|Plan: +[0-9]+ to (?:add|import)|No changes\\. (?:Your|Infra|No obj)\
    |Changes to Outputs:|Note: Objects have changed|Apply complete!|Planning failed\\.";

static ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
    let flush = format!(
        r#"{HEADINGS}|{ADDRESS}{PROGRESS}|│ (?:Error|Warning): |\{{"(?:format_version|@level)"|-/\+ resource "|\+/- resource ""#
    );
    let indented =
        format!(r#"# {ADDRESS}{PHRASE}|[-+~] resource "[[:word:]-]+" "|"format_version": "#);
    let weak = "Error: |Warning: |Error applying plan";
    Regex::new(&format!("({flush})|({indented})|({weak})")).unwrap()
});

pub struct Anchor<'a> {
    pub line: &'a str,
    /// The line up to the anchor.
    pub before: &'a str,
    /// The line from the anchor on.
    pub text: &'a str,
    /// Whether the engine puts two spaces in front of it.
    pub is_indented: bool,
    /// False for words that other programs use too.
    pub is_strong: bool,
}

impl<'a> Anchor<'a> {
    pub fn find(line: &'a str) -> Option<Self> {
        let groups = ANCHOR.captures(line)?;
        let (before, text) = line.split_at(groups.get(0)?.start());
        Some(Self {
            line,
            before,
            text,
            is_indented: groups.get(2).is_some(),
            is_strong: groups.get(3).is_none(),
        })
    }

    /// Whether a whole plan or message seems to have been run together on this line.
    pub fn is_collapsed(&self) -> bool {
        let strong = ANCHOR.captures_iter(self.text).filter(|groups| groups.get(3).is_none());
        let run_together =
            strong.take(2).count() == 2 || self.text.contains("│ │") || self.text.contains("\" { ");
        run_together && !self.text.starts_with('{') && !self.is_escaped()
    }

    /// Whether the line breaks around it are spelt out, as in a JSON string or a URL.
    pub fn is_escaped(&self) -> bool {
        let ends_line = |escape: &&str| {
            self.before.trim_end().ends_with(escape) || self.text.matches(escape).count() > 2
        };
        !self.text.starts_with('{') && ["\\n", "%0A"].iter().any(ends_line)
    }
}
