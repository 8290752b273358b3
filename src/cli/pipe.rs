//! `--piped`: copies the output of `plan` or `apply` from stdin to stdout, and reads how the run
//! went.

use std::io::{self, ErrorKind, Read, Write};

use crate::os;
use crate::read::PipedOutput;

/// Copies stdin to stdout until it ends, ignoring signals and write errors: a closed pipe would
/// kill Terraform in the middle of its work. Terraform gets the same signals, and stops gracefully.
pub fn tee() -> io::Result<PipedOutput> {
    let _ = os::on_fatal_signal(|_| ());
    let (mut output, mut chunk) = (Vec::new(), [0; 8192]);
    loop {
        match io::stdin().read(&mut chunk) {
            Ok(0) => return Ok(PipedOutput::parse(&output)),
            Ok(length) => {
                output.extend(&chunk[..length]);
                // Terraform's prompts do not end their line, so each chunk is flushed.
                let _ =
                    io::stdout().write_all(&chunk[..length]).and_then(|()| io::stdout().flush());
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
