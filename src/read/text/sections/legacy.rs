//! Reads one change in the plan text of Terraform 0.11, such as `~ aws_instance.web`.

use crate::plan::{Action, Address, Change, Reason, ReplaceOrder, Section, SharedStr};
use crate::read::text::block_start::action_for_symbol;
use crate::read::text::legacy::Attribute;
use crate::read::text::lines::Lines;
use crate::read::text::values::{TextValues, ValuesLayout};

/// Whether the text has a `Plan:` line, and none of the blocks that later versions print.
pub fn is_plan(text: &str) -> bool {
    let block_starts = ["+ resource \"", "- resource \"", "~ resource \""];
    !block_starts.iter().any(|block_start| text.contains(block_start))
        && text.contains(" to destroy.")
}

/// Reads `SYMBOL ADDRESS` and its attributes. A Markdown list looks the same, so a change with no
/// attributes counts only if `is_inside_plan` returns true.
pub fn read_change(
    lines: &mut Lines,
    text: &SharedStr,
    is_inside_plan: impl FnOnce() -> bool,
) -> Option<Change> {
    let mut ahead = lines.clone();
    let (symbol, rest) = ahead.next()?.trim().split_once(' ')?;
    let action = match action_for_symbol(symbol)? {
        // Terraform 0.11 could not forget a resource.
        Action::Forget => return None,
        // `-/+` stood for every replacement, whichever came first.
        Action::Replace(ReplaceOrder::DestroyFirst) => Action::Replace(ReplaceOrder::Unknown),
        action => action,
    };
    let (address, suffix) = rest.split_at(rest.find(" (").unwrap_or(rest.len()));
    let address = address.trim();
    // An address looks like `aws_instance.web`, and not like a sentence or a path.
    if !address.contains('.') || !address.contains('_') || address.contains([' ', '`', '/', '"']) {
        return None;
    }
    let attributes = ahead.next_while(|line| Attribute::parse(line).is_some());
    if attributes.is_empty() && !is_inside_plan() {
        return None;
    }
    let layout = ValuesLayout::Legacy { creates: matches!(action, Action::Create | Action::Read) };
    let values =
        Box::new(TextValues { text: text.slice_ref(ahead.since(lines)), values_at: 0, layout });
    *lines = ahead;
    Some(Change {
        reason: suffix.contains("(tainted)").then_some(Reason::Tainted),
        deposed: suffix.contains("(deposed").then(Box::default),
        ..Change::new(Section::Resource, Address::new(address), action, values)
    })
}
