//! Works out which change an error is about, when the error has no `with ADDRESS` line.

use std::collections::HashSet;

use crate::plan::{Address, Diagnostic, Severity, Stack};

/// Gives each error without an address that of a listed change which its text names.
pub fn place_errors(stack: &mut Stack) {
    let unplaced = |d: &&mut Diagnostic| d.severity == Severity::Error && d.address.is_none();
    let mut errors = stack.diagnostics.expose_mut().iter_mut().filter(unplaced).peekable();
    if errors.peek().is_none() {
        return;
    }
    let listed: HashSet<_> =
        stack.changes.iter().filter(|c| c.is_planned()).map(|c| &c.address).collect();
    for error in errors {
        let texts = [&error.summary, &error.detail].into_iter();
        let starts = texts
            .flat_map(|text| text.match_indices([' ', '\n']).map(move |(at, _)| &text[at + 1..]));
        let mut named = starts.filter_map(Address::parse_prefix).map(|(address, _)| address);
        let named = named.find(|address| listed.contains(address));
        error.address = named.or_else(|| root_block(error).filter(|block| listed.contains(block)));
    }
}

/// The resource in `on main.tf line 5, in resource "TYPE" "NAME":`, if that is in the root module.
fn root_block(error: &Diagnostic) -> Option<Address> {
    let (place, block) = error.source.lines().next()?.split_once(", in resource \"")?;
    let (kind, name) = block.strip_suffix("\":")?.split_once("\" \"")?;
    Address::parse(&format!("{kind}.{name}")).filter(|_| !place.contains(['/', '\\']))
}
