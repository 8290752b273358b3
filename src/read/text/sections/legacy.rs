//! Reads one change in the plan text of Terraform 0.11, such as `~ aws_instance.web`.

use crate::plan::{Action, Address, Change, Excerpt, Reason, Replacement, Subject};
use crate::read::text::body::{Layout, TextBody};
use crate::read::text::legacy::Attribute;
use crate::read::text::lines::Lines;
use crate::read::text::opener::action_of;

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
