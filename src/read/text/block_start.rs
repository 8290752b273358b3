//! Parses the line that opens the block of a change.

use crate::plan::{Action, Address, ReplaceOrder};

/// The length of the longest symbols, such as `-/+`.
const MAX_SYMBOL_LEN: usize = 3;

/// A line `SYMBOL resource "type" "name" {`.
pub struct BlockStart<'a> {
    /// The symbol of the action, such as `+` or `-/+`. It may be empty.
    pub symbol: &'a str,
    /// `resource`, `data`, `action` or `ephemeral`.
    pub keyword: &'a str,
    resource_type: &'a str,
    name: &'a str,
}

impl<'a> BlockStart<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (start, names) = line.trim().split_once(" \"")?;
        let (symbol, keyword) = start.rsplit_once(' ').unwrap_or(("", start));
        let (resource_type, rest) = names.split_once("\" \"")?;
        let (name, rest) = rest.split_once('"')?;
        let symbol = symbol.trim();
        let is_valid = matches!(keyword, "resource" | "data" | "action" | "ephemeral")
            && symbol.len() <= MAX_SYMBOL_LEN
            && !symbol.contains(|c: char| c.is_alphanumeric() || c == '#')
            && rest.trim_start().starts_with('{');
        is_valid.then_some(Self { symbol, keyword, resource_type, name })
    }

    /// Whether `line` has the symbol, the keyword and the brace of a block start. Its names may be
    /// damaged.
    pub fn resembles(line: &str) -> bool {
        let mut words = line.split_whitespace();
        words.next().and_then(action_for_symbol).is_some()
            && matches!(words.next(), Some("resource" | "data"))
            && words.next_back() == Some("{")
    }

    pub fn action(&self) -> Option<Action> {
        action_for_symbol(self.symbol)
    }

    /// The address of the resource, assuming that it is in `module`. This is for a block without a
    /// header.
    pub fn address(&self, module: &str) -> Address {
        let keyword = if self.keyword == "resource" { "" } else { self.keyword };
        let parts = [module, keyword, self.resource_type, self.name];
        Address::new(&parts.into_iter().filter(|p| !p.is_empty()).collect::<Vec<_>>().join("."))
    }
}

pub fn action_for_symbol(symbol: &str) -> Option<Action> {
    Some(match symbol {
        "+" => Action::Create,
        "-" => Action::Delete,
        // Pull-request comments that are coloured as a diff have `!` for `~`.
        "~" | "!" => Action::Update,
        "<=" => Action::Read,
        "." => Action::Forget,
        "-/+" => Action::Replace(ReplaceOrder::DestroyFirst),
        "+/-" => Action::Replace(ReplaceOrder::CreateFirst),
        "+/." => Action::Replace(ReplaceOrder::CreateThenForget),
        "./+" => Action::Replace(ReplaceOrder::ForgetThenCreate),
        _ => return None,
    })
}
