//! Skips the output values that an apply prints at its end. Their strings can imitate any other
//! line.

use super::lines::{Lines, is_blank};

/// Skips all values from the next line on.
pub fn skip_values(lines: &mut Lines) {
    while let Some(after) = after_value(lines.clone()) {
        *lines = after;
    }
}

/// The cursor after the next `name = VALUE`. `None` if no whole value comes next.
fn after_value(mut lines: Lines) -> Option<Lines> {
    lines.skip_blank();
    let (_, value) = lines.next()?.split_once(" = ").filter(|(name, _)| !name.contains(' '))?;
    if let Some(delimiter) = value.trim_end().strip_prefix("<<") {
        lines.find(|line| line.trim_end() == delimiter)?;
    } else if value.trim_end().ends_with(['{', '[']) {
        // The closing bracket is the first line that is not indented.
        let last = lines.find(|line| !is_blank(line) && !line.starts_with(' '));
        last.filter(|line| line.starts_with(['}', ']']))?;
    }
    Some(lines)
}
