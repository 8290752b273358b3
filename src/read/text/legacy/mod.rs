//! Reads the plan text of Terraform 0.11 and older: flat attributes with `=>`, and errors as nested
//! lists.

mod errors;
mod values;

pub use errors::errors;
pub use values::sides;

use self::values::Attribute;
use super::body::{Layout, TextBody};
use super::lines::Lines;
use super::opener::action_of;
use crate::plan::{Action, Address, Change, Excerpt, Reason, Replacement, Subject};

/// Whether the text has a `Plan:` line, and none of the blocks that later versions print.
pub fn is_plan(text: &str) -> bool {
    let openers = ["+ resource \"", "- resource \"", "~ resource \""];
    !openers.iter().any(|opener| text.contains(opener)) && text.contains(" to destroy.")
}

/// Reads `SYMBOL ADDRESS` and its attributes. A list in a comment looks the same, so one with no
/// attributes counts only where `expected` says that a plan is going on.
pub fn change(
    lines: &mut Lines,
    text: &Excerpt,
    expected: impl FnOnce() -> bool,
) -> Option<Change> {
    let mut ahead = lines.clone();
    let (symbol, rest) = ahead.next()?.trim().split_once(' ')?;
    let action = match action_of(symbol)? {
        Action::Forget => return None,
        // `-/+` stood for every replacement, whichever came first.
        Action::Replace(Replacement::DestroyFirst) => Action::Replace(Replacement::Unstated),
        action => action,
    };
    let (address, flags) = rest.split_at(rest.find(" (").unwrap_or(rest.len()));
    let address = address.trim();
    if !address.contains('.') || !address.contains('_') || address.contains([' ', '`', '/', '"']) {
        return None;
    }
    let attributes = ahead.next_while(|line| Attribute::parse(line).is_some());
    if attributes.is_empty() && !expected() {
        return None;
    }
    let layout = Layout::Legacy { creates: matches!(action, Action::Create | Action::Read) };
    let body = Box::new(TextBody { text: text.share(ahead.since(lines)), values_at: 0, layout });
    *lines = ahead;
    Some(Change {
        reason: flags.contains("(tainted)").then_some(Reason::Tainted),
        deposed: flags.contains("(deposed").then(Box::default),
        ..Change::new(Subject::Resource, Address::new(address), action, body)
    })
}
