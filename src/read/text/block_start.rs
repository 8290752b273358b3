//! Parses the line that opens the block of a change.

use crate::plan::{Action, Address, ReplaceOrder};

/// A line `SYMBOL resource "type" "name" {`.
pub struct BlockStart<'a> {
    pub symbol: &'a str,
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
        let fits = matches!(keyword, "resource" | "data" | "action" | "ephemeral")
            && symbol.len() <= 3
            && !symbol.contains(|c: char| c.is_alphanumeric() || c == '#')
            && rest.trim_start().starts_with('{');
        fits.then_some(Self { symbol, keyword, resource_type, name })
    }

    /// Whether `line` has the symbol, the keyword and the brace of such a line, even if its names
    /// are damaged.
    pub fn is_damaged(line: &str) -> bool {
        let mut words = line.split_whitespace();
        words.next().and_then(action_of).is_some()
            && matches!(words.next(), Some("resource" | "data"))
            && words.next_back() == Some("{")
    }

    pub fn action(&self) -> Option<Action> {
        action_of(self.symbol)
    }

    /// The address of the resource, assuming that it is in `module`. This is for a block without a
    /// header.
    pub fn address(&self, module: &str) -> Address {
        let keyword = if self.keyword == "resource" { "" } else { self.keyword };
        let parts = [module, keyword, self.resource_type, self.name];
        Address::new(&parts.into_iter().filter(|p| !p.is_empty()).collect::<Vec<_>>().join("."))
    }
}

pub fn action_of(symbol: &str) -> Option<Action> {
    Some(match symbol {
        "+" => Action::Create,
        "-" => Action::Delete,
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
