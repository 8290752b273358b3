//! Text from a plan stands only in code, where it cannot become markup or mention anyone.

use crate::escape::visible;

pub fn code(text: &str) -> String {
    let text = visible(text);
    let padding = if text.contains('`') { " " } else { "" };
    format!("{0}{padding}{text}{padding}{0}", ticks(&text, 1))
}

pub fn html(text: &str) -> String {
    let text = visible(text);
    format!(
        "<code>{}</code>",
        text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('@', "&#64;")
    )
}

pub fn fenced(language: &str, lines: impl Iterator<Item = String>) -> String {
    let text: String = lines.map(|line| line + "\n").collect();
    format!("{0}{language}\n{text}{0}\n", ticks(&text, 3))
}

pub fn folded(summary: &str, body: &str) -> String {
    format!("<details><summary>{summary}</summary>\n\n{body}\n</details>\n")
}

/// More backticks than `text` has in a row.
fn ticks(text: &str, at_least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(at_least, usize::max))
}
