//! Works out which change an error is about, when the error has no `with ADDRESS` line.

use std::collections::HashSet;

use crate::plan::{Address, Diagnostic, Severity, Stack};

/// Gives each error without an address the first planned address in its text, or else that of the
/// resource whose source it quotes.
pub fn fill_error_addresses(stack: &mut Stack) {
    let lacks_address = |d: &&mut Diagnostic| d.severity == Severity::Error && d.address.is_none();
    let mut errors = stack.diagnostics.expose_mut().iter_mut().filter(lacks_address).peekable();
    if errors.peek().is_none() {
        return;
    }
    let listed: HashSet<_> =
        stack.changes.iter().filter(|c| c.is_planned()).map(|c| &c.address).collect();
    for error in errors {
        let texts = [&error.summary, &error.detail].into_iter();
        let word_starts = texts
            .flat_map(|text| text.match_indices([' ', '\n']).map(move |(at, _)| &text[at + 1..]));
        let mut addresses =
            word_starts.filter_map(Address::parse_prefix).map(|(address, _)| address);
        let named = addresses.find(|address| listed.contains(address));
        error.address =
            named.or_else(|| root_resource(error).filter(|block| listed.contains(block)));
    }
}

/// The resource in `on main.tf line 5, in resource "TYPE" "NAME":`. `None` if the file is in
/// another folder, since the address of its module is not known.
fn root_resource(error: &Diagnostic) -> Option<Address> {
    let (location, block) = error.source.lines().next()?.split_once(", in resource \"")?;
    let (resource_type, name) = block.strip_suffix("\":")?.split_once("\" \"")?;
    Address::parse(&format!("{resource_type}.{name}")).filter(|_| !location.contains(['/', '\\']))
}
