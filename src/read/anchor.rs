//! Finds anchors: text that only Terraform or OpenTofu prints, such as `# a.b will be created`.
//!
//! In a line that the text reader could not parse, whatever stands before an anchor must have been
//! added by a log. `log` learns from that how to unwrap the other lines.

use std::sync::LazyLock;

use regex::Regex;

/// A loose pattern for a resource address.
pub const ADDRESS: &str =
    r#"[[:word:]-]+\.(?:[[:word:].*-]|\[[[:alnum:]]+\]|\["(?:[^"\\]|\\.)*"\])+"#;

/// What follows the address in the header of a change, as in `# a.b will be created`.
pub const HEADER_PHRASE: &str = concat!(
    r"(?: \([^)]*\))* (?:will be|will no longer|must be|is tainted",
    r"|has moved|has changed|has been|was deferred)",
);

/// What follows the address in a progress line.
pub const PROGRESS: &str = concat!(
    r"(?: \([^)]*\))?: ",
    r"(?:Refreshing state|Reading|Creating|Modifying|Destroying|Still [a-z]+)\.\.\.",
);

/// The starts of the headings that Terraform prints without indentation.
pub const HEADINGS: &str = concat!(
    "(?:Terraform|OpenTofu) (?:used the selected|will perform the following|planned the following)",
    "|An execution plan has been|Plan: +[0-9]+ to (?:add|import)",
    r"|No changes\. (?:Your|Infra|No obj)|Changes to Outputs:|Note: Objects have changed",
    r"|Apply complete!|Planning failed\.",
);

// The capture groups of `ANCHOR`: anchors that Terraform indents, and anchors that other programs
// print too.
const INDENTED: usize = 1;
const WEAK: usize = 2;

/// Matches any anchor.
static ANCHOR: LazyLock<Regex> = LazyLock::new(|| {
    let json = r#"\{"(?:format_version|@level)""#;
    let replacement = r#"-/\+ resource "|\+/- resource ""#;
    // The left border of a diagnostic. A wrong code page may have garbled it.
    let boxed = "(?:│|Γöé|Ôöé|â”‚) (?:Error|Warning): ";
    let unindented = format!("{HEADINGS}|{ADDRESS}{PROGRESS}|{boxed}|{json}|{replacement}");
    let indented =
        format!(r#"# {ADDRESS}{HEADER_PHRASE}|[-+~] resource "[[:word:]-]+" "|"format_version": "#);
    let weak = "Error: |Warning: |Error applying plan";
    Regex::new(&format!("{unindented}|({indented})|({weak})")).unwrap()
});

/// A line of a log, split where Terraform's own text begins.
pub struct Anchor<'a> {
    pub line: &'a str,
    /// The line up to the anchor.
    pub before: &'a str,
    /// The line from the anchor on.
    pub text: &'a str,
    /// Whether Terraform puts two spaces in front of the anchor.
    pub is_indented: bool,
    /// False for words such as `Error:` that other programs print too.
    pub is_strong: bool,
}

impl<'a> Anchor<'a> {
    /// The first anchor in `line`.
    pub fn find(line: &'a str) -> Option<Self> {
        let groups = ANCHOR.captures(line)?;
        let (before, text) = line.split_at(groups.get_match().start());
        Some(Self {
            line,
            before,
            text,
            is_indented: groups.get(INDENTED).is_some(),
            is_strong: groups.get(WEAK).is_none(),
        })
    }

    /// Whether the anchor is surely Terraform's, yet has other text in front of it.
    pub fn has_prefix(&self) -> bool {
        self.is_strong && !self.before.trim().is_empty()
    }

    /// Whether a whole plan or message seems to have been run together on this line.
    pub fn is_collapsed(&self) -> bool {
        let strong_anchors =
            ANCHOR.captures_iter(self.text).filter(|groups| groups.get(WEAK).is_none());
        // Each is a sign of a lost line break: a second anchor, two borders of a diagnostic, or
        // text after the `{` of a block.
        let run_together = strong_anchors.take(2).count() == 2
            || self.text.contains("│ │")
            || self.text.contains("\" { ");
        run_together && !self.text.starts_with('{') && !self.is_escaped()
    }

    /// Whether the line breaks around the anchor are escaped, as in a JSON string or a URL.
    pub fn is_escaped(&self) -> bool {
        // One or two escapes after the anchor may be part of an ordinary message.
        let ends_line = |escape: &&str| {
            self.before.trim_end().ends_with(escape) || self.text.matches(escape).count() > 2
        };
        !self.text.starts_with('{') && ["\\n", "%0A"].iter().any(ends_line)
    }
}

/// Whether `text` seems to hold output of Terraform. Colour codes count, since they may break up
/// every anchor.
pub fn is_terraform_output(text: &str) -> bool {
    ANCHOR.is_match(text) || text.contains("\x1b[")
}
