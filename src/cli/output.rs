//! Writes messages to stderr and exports to stdout.

use std::fmt::Display;
use std::io::{self, Write};

use crate::analysis::ExportOutput;
use crate::escape::visible;

/// Prints one line on stderr. The text is escaped, since it may name a file or an address.
pub fn print_stderr(text: impl Display) {
    let _ = writeln!(io::stderr(), "tfsift: {}", visible(&text.to_string()));
}

pub fn print(output: &ExportOutput) -> io::Result<()> {
    output.messages.iter().for_each(print_stderr);
    io::stdout().write_all(output.text.as_bytes())
}
