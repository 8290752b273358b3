//! Reads one change in the plan text of Terraform 0.11, such as `~ aws_instance.web`.

use crate::plan::{Action, Address, Change, Reason, ReplaceOrder, Section, SharedStr};
use crate::read::text::block_start::action_of;
use crate::read::text::legacy::Attribute;
use crate::read::text::lines::Lines;
use crate::read::text::values::{TextValues, ValuesLayout};

/// Whether the text has a `Plan:` line, and none of the blocks that later versions print.
pub fn is_plan(text: &str) -> bool {
    let block_starts = ["+ resource \"", "- resource \"", "~ resource \""];
    !block_starts.iter().any(|block_start| text.contains(block_start))
        && text.contains(" to destroy.")
}

/// Reads `SYMBOL ADDRESS` and its attributes. A list in a comment looks the same, so one with no
/// attributes counts only where `expected` says that a plan is going on.
pub fn change(
    lines: &mut Lines,
    text: &SharedStr,
    expected: impl FnOnce() -> bool,
) -> Option<Change> {
    let mut ahead = lines.clone();
    let (symbol, rest) = ahead.next()?.trim().split_once(' ')?;
    let action = match action_of(symbol)? {
        Action::Forget => return None,
        // `-/+` stood for every replacement, whichever came first.
        Action::Replace(ReplaceOrder::DestroyFirst) => Action::Replace(ReplaceOrder::Unknown),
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
    let layout = ValuesLayout::Legacy { creates: matches!(action, Action::Create | Action::Read) };
    let body =
        Box::new(TextValues { text: text.slice_ref(ahead.since(lines)), values_at: 0, layout });
    *lines = ahead;
    Some(Change {
        reason: flags.contains("(tainted)").then_some(Reason::Tainted),
        deposed: flags.contains("(deposed").then(Box::default),
        ..Change::new(Section::Resource, Address::new(address), action, body)
    })
}
