//! The log file, which keeps the engine's output with the secrets masked.

use std::env;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Driver;
use super::event::Event;
use crate::diff::{Masked, Secrets};
use crate::os;
use crate::plan::{Diagnostic, StackId, Unmasked};
use crate::read::{Topic, TranscriptLine};
use crate::render::{Line, Tone};

/// How many logs are kept in the state folder. The oldest are removed.
const MAX_LOGS: usize = 100;

/// The log of one `tfsift apply`. Only its owner can read it.
pub struct Log {
    pub path: PathBuf,
    file: File,
}

/// Masks the secrets that any of several plans or states knows.
pub struct Mask<'a>(Vec<&'a Secrets>);

impl Log {
    /// Creates a log in the state folder, or if there can be none, in the temporary folder.
    pub fn create() -> io::Result<Self> {
        let in_state_folder = os::state_folder().and_then(|state| {
            let folder = state.join("logs");
            fs::create_dir_all(&folder)?;
            remove_old_logs(&folder)?;
            Self::create_in(&folder)
        });
        in_state_folder.or_else(|_| Self::create_in(&env::temp_dir()))
    }

    fn create_in(folder: &Path) -> io::Result<Self> {
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let prefix = time.replace(':', "") + "-";
        let mut builder = tempfile::Builder::new();
        let file = builder.prefix(&prefix).suffix(".log").rand_bytes(4).append(true);
        let (file, path) = file.tempfile_in(folder)?.keep()?;
        Ok(Self { path, file })
    }

    /// Adds a line. A full disk must not stop an apply, so an error is ignored.
    pub fn write(&self, line: &Line) {
        let _ = (&self.file).write_all(format!("{line}\n").as_bytes());
    }
}

fn remove_old_logs(folder: &Path) -> io::Result<()> {
    let mut logs: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    // A log's name begins with its time.
    logs.sort();
    logs.iter().rev().skip(MAX_LOGS - 1).for_each(|log| _ = fs::remove_file(log));
    Ok(())
}

impl<'a> Mask<'a> {
    pub fn new(secrets: impl IntoIterator<Item = &'a Secrets>) -> Self {
        Self(Vec::from_iter(secrets))
    }

    /// A mask for `more` secrets too.
    pub fn with(&self, more: &'a Secrets) -> Self {
        Self::new(self.0.iter().copied().chain([more]))
    }

    pub fn text(&self, text: &Unmasked<String>) -> Masked<String> {
        let unchanged = Secrets::default().mask_output(text);
        self.0
            .iter()
            .fold(unchanged, |text, secrets| secrets.mask_output(&Unmasked::new(text.to_string())))
    }

    pub fn diagnostics(&self, diagnostics: &Unmasked<Vec<Diagnostic>>) -> Vec<Masked<Diagnostic>> {
        let unchanged = Secrets::default().mask_diagnostics(diagnostics).collect();
        self.0.iter().fold(unchanged, |all: Vec<_>, secrets| {
            all.iter().map(|each| secrets.mask_diagnostic(each)).collect()
        })
    }
}

impl Driver {
    /// Logs a line that a process of the stack `id` has printed, and reports it as events.
    pub(super) fn log_output(&self, id: StackId, line: &TranscriptLine, mask: &Mask) {
        let name = self.roots[id].stack.name.as_ref();
        let prefix = name.map(|name| format!("[{name}] ")).unwrap_or_default();
        let is_progress = matches!(line.topic, Topic::Operation(_) | Topic::Progress);
        for text in Line::from_lines(&mask.text(&line.text), Tone::Plain) {
            let line = Line::styled(&prefix, Tone::Muted).then(text);
            self.log.write(&line);
            self.send(Event::Output { line, is_progress });
        }
    }
}
