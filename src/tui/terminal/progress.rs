//! Shows a status line while a plan is still coming down the pipe, as in `terraform plan | tfsift`.
//! The keyboard is not read, since Terraform may be asking for a variable.

use std::io::{self, Read};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::tty::Tty;
use crate::render::{Line, Tone};

/// The time between redraws. Input that ends sooner never shows a status line.
const REDRAW_INTERVAL: Duration = Duration::from_millis(120);

/// How many bytes of the end of the input are kept. That is enough to hold a prompt.
const TAIL_LEN: usize = 1024;

const UNREVIEWED_APPLY_WARNING: &str = "tfsift: apply is asking for approval, and nothing has been reviewed. \
                          Answer no, and pipe in `plan` instead.";

/// A reader that reports its progress on the terminal, from a thread of its own.
pub struct ProgressReader<R> {
    input: R,
    tail_so_far: InputTail,
    painter: Option<(Sender<InputTail>, JoinHandle<()>)>,
}

/// What the status line needs to know about the input so far.
#[derive(Clone, Default, PartialEq)]
struct InputTail {
    bytes: usize,
    tail: Vec<u8>,
    /// Whether the input is JSON or a saved plan. Those hold secrets in the clear, so none of their
    /// text is shown.
    may_hold_secrets: bool,
}

impl<R> ProgressReader<R> {
    pub fn new(input: R, tty: Tty) -> Self {
        let (sender, updates) = mpsc::channel();
        let painter = thread::spawn(move || {
            let (mut latest, mut painted) = (InputTail::default(), None);
            let mut due = Instant::now() + REDRAW_INTERVAL;
            loop {
                match updates.recv_timeout(due.saturating_duration_since(Instant::now())) {
                    Ok(tail_so_far) => latest = tail_so_far,
                    Err(RecvTimeoutError::Disconnected) => break,
                    Err(RecvTimeoutError::Timeout) => {
                        // Drawing the same again would wipe out an answer that is being typed.
                        if painted.replace(latest.bytes) != Some(latest.bytes) {
                            let (columns, _) = crossterm::terminal::size().unwrap_or((80, 24));
                            tty.status(&latest.status(columns.saturating_sub(1).into()));
                        }
                        due = Instant::now() + REDRAW_INTERVAL;
                    }
                }
            }
            if painted.is_some() {
                tty.status("");
            }
        });
        Self { input, tail_so_far: InputTail::default(), painter: Some((sender, painter)) }
    }
}

impl<R: Read> Read for ProgressReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.tail_so_far.add(&buffer[..count]);
        if let Some((sender, _)) = &self.painter {
            let _ = sender.send(self.tail_so_far.clone());
        }
        Ok(count)
    }
}

impl<R> Drop for ProgressReader<R> {
    fn drop(&mut self) {
        if let Some((sender, painter)) = self.painter.take() {
            drop(sender);
            let _ = painter.join();
        }
    }
}

impl InputTail {
    fn add(&mut self, chunk: &[u8]) {
        let has = |part: &[u8]| memchr::memmem::find(chunk, part).is_some();
        self.may_hold_secrets = self.may_hold_secrets
            || chunk.starts_with(b"{") && self.bytes == 0
            || has(b"_version\"")
            || has(b"\0")
            || has(b"PK\x03");
        self.bytes += chunk.len();
        self.tail.extend(&chunk[chunk.len().saturating_sub(TAIL_LEN)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_LEN));
    }

    fn status(&self, width: usize) -> String {
        let tail = anstream::adapter::strip_str(&String::from_utf8_lossy(&self.tail)).to_string();
        let mut lines = tail.lines().rev().map(str::trim).filter(|line| !line.is_empty());
        let fitted = |text: &str| Line::styled(text, Tone::Plain).truncated(width).to_string();
        match lines.next() {
            None => fitted("tfsift: waiting for the plan…"),
            Some(_) if self.may_hold_secrets => {
                fitted(&format!("tfsift: reading the plan, {} kB so far", self.bytes / 1000))
            }
            Some("Enter a value:") if tail.contains("Only 'yes' will be accepted") => {
                format!("{UNREVIEWED_APPLY_WARNING}\r\nEnter a value: ")
            }
            Some("Enter a value:") => {
                let asked =
                    lines.find(|line| line.starts_with("var.") || line.starts_with("provider."));
                fitted(&format!("{}  Enter a value: ", asked.unwrap_or_default()))
            }
            Some(line) => fitted(&format!("tfsift: {line}")),
        }
    }
}
