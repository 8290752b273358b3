//! Which change an error is about.

use std::collections::HashSet;

use crate::plan::{Address, Diagnostic, Severity, Stack};

/// Gives an error that names a listed change only in its text that change's address.
pub fn place_errors(stack: &mut Stack) {
    let unplaced = |d: &&mut Diagnostic| d.severity == Severity::Error && d.address.is_none();
    let mut errors = stack.diagnostics.iter_mut().filter(unplaced).peekable();
    if errors.peek().is_none() {
        return;
    }
    let listed: HashSet<_> =
        stack.changes.iter().filter(|c| c.is_planned()).map(|c| &c.address).collect();
    for error in errors {
        let texts = [&error.summary, &error.detail].into_iter();
        let starts = texts
            .flat_map(|text| text.match_indices([' ', '\n']).map(move |(at, _)| &text[at + 1..]));
        let mut named = starts.filter_map(Address::at_start_of).map(|(address, _)| address);
        error.address = named.find(|address| listed.contains(address));
    }
}
