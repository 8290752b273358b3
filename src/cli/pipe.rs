//! Stands between the engine and the terminal in the printed script.

use std::io::{self, ErrorKind, Read, Write};

use crate::read::Piped;
use crate::unix;

/// Passes stdin on to stdout until it ends, whatever happens: a closed pipe would kill the engine
/// in the middle of its work. The engine gets the same signals, and stops in good order.
pub fn pass_on() -> io::Result<Piped> {
    let _ = unix::ignore_fatal_signals();
    let (mut output, mut chunk) = (Vec::new(), [0; 8192]);
    loop {
        match io::stdin().read(&mut chunk) {
            Ok(0) => return Ok(Piped::of(&output)),
            Ok(length) => {
                output.extend(&chunk[..length]);
                // The engine's prompts do not end their line.
                let _ =
                    io::stdout().write_all(&chunk[..length]).and_then(|()| io::stdout().flush());
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
