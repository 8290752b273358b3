//! Wraps text from a plan in Markdown code, where it cannot become markup or mention a user.

use crate::escape::visible;

/// `text` as an inline code span.
pub fn code(text: &str) -> String {
    let text = visible(text);
    // A space keeps a backtick at either end of the text apart from the delimiter.
    let padding = if text.contains('`') { " " } else { "" };
    format!("{0}{padding}{text}{padding}{0}", backticks(&text, 1))
}

/// `text` as an HTML code element, for places such as `<summary>` where Markdown is not rendered.
pub fn html_code(text: &str) -> String {
    let text = visible(text);
    format!(
        "<code>{}</code>",
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('@', "&#64;")
    )
}

/// `lines` as a fenced code block.
pub fn fenced(language: &str, lines: impl Iterator<Item = String>) -> String {
    let text: String = lines.map(|line| line + "\n").collect();
    format!("{0}{language}\n{text}{0}\n", backticks(&text, 3))
}

/// A collapsed `<details>` element.
pub fn folded(summary: &str, body: &str) -> String {
    format!("<details><summary>{summary}</summary>\n\n{body}\n</details>\n")
}

/// A run of backticks that is longer than any in `text`.
fn backticks(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(at_least, usize::max))
}

/// `text` as inline code in a cell of a table, where `|` ends the cell even in code.
pub fn table_code(text: &str) -> String {
    code(text).replace('|', r"\|")
}

/// `text` with its punctuation as character references, so that it stays text outside code.
pub fn text(text: &str) -> String {
    let escaped = |c: char| match c {
        '/' | '-' | '.' | ',' | ':' | '(' | ')' => c.to_string(),
        _ if c.is_ascii_punctuation() => format!("&#{};", u32::from(c)),
        _ => c.to_string(),
    };
    visible(text).chars().map(escaped).collect()
}

pub fn link(label: &str, url: &str) -> String {
    let url = visible(url).replace('\\', "%5C").replace('<', "%3C").replace('>', "%3E");
    format!("[{label}](<{url}>)")
}

/// The HTML comment by which a bot finds its own comment on a pull request.
pub fn marker(title: Option<&str>) -> String {
    let title = title.map(|title| format!(": {}", text(title)));
    format!("<!-- tfsift{} -->", title.unwrap_or_default())
}
