//! Writes messages to stderr and exports to stdout.

use std::fmt::Display;
use std::io::{self, Write};

use crate::analysis::Printout;
use crate::escape::visible;

/// Prints one line on stderr. The text is escaped, since it may name a file or an address.
pub fn remark(text: impl Display) {
    let _ = writeln!(io::stderr(), "tfsift: {}", visible(&text.to_string()));
}

pub fn print(printout: &Printout) -> io::Result<()> {
    printout.remarks.iter().for_each(remark);
    io::stdout().write_all(printout.text.as_bytes())
}
