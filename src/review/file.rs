//! Reads and writes the review file. Writing takes a lock, merges into what the file holds by then,
//! and replaces it atomically. A file that cannot be read is never overwritten.

use std::collections::btree_map::Entry;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::mark::{Mark, Marks, SECONDS_PER_DAY};
use crate::os;
use crate::read::source::workspace;

/// The format that is written. Format 1 has a single `note` where 2 has a `History`, and is
/// upgraded as it is read.
const FORMAT_VERSION: u64 = 2;

/// Closes the array and the object that `first_line` opens.
const LAST_LINE: &str = "]}";

/// How many bytes of a hash make the name of a default review file.
const NAME_BYTES: usize = 12;

/// How long an approval holds in the default review file, where an old approval is probably a
/// leftover.
const DEFAULT_LIFETIME: Duration = Duration::from_secs(14 * SECONDS_PER_DAY);

/// A review file: its path, and how long its approvals hold. The file need not exist yet, and is
/// opened anew for each load and save.
#[derive(Clone)]
pub struct ReviewFile {
    pub path: PathBuf,
    /// How long an approval holds. `None` for no limit.
    pub lifetime: Option<Duration>,
}

/// Why marks could not be loaded or saved.
#[derive(Debug, thiserror::Error)]
pub enum ReviewFileError {
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: FileProblem },
    /// The working directory or the user's state folder could not be found.
    #[error("there is no folder to keep marks in: {0}. Give --review FILE")]
    NoFolder(#[from] io::Error),
    /// The explorer's thread that saves marks has ended, which happens only after a panic.
    #[error("saving has stopped because of a bug in tfsift")]
    WriterStopped,
}

/// What is wrong with a review file.
#[derive(Debug, thiserror::Error)]
pub enum FileProblem {
    #[error("{0}")]
    Io(#[from] io::Error),
    #[error(
        "this review file is damaged at line {0}, so it is left as it is. Repair it or move it away"
    )]
    Damaged(usize),
    #[error("this review file has format {0}, which needs a newer tfsift, so it is left as it is")]
    Newer(u64),
}

/// The one key that is read before the format is known.
#[derive(Deserialize)]
struct Versioned {
    format_version: u64,
}

/// The rest of the file, once its format is known to be readable.
#[derive(Deserialize)]
struct Contents {
    marks: Vec<Mark>,
}

impl ReviewFile {
    /// The file that `--review` names. Approvals in it do not expire.
    pub fn from_path(path: PathBuf) -> Self {
        Self { path, lifetime: None }
    }

    /// The default file, in the user's state folder. Each working directory and workspace has its
    /// own.
    pub fn for_working_directory() -> Result<Self, ReviewFileError> {
        // Windows gives the working directory in whatever case it was typed.
        let directory = dunce::canonicalize(".").or_else(|_| env::current_dir())?;
        let digest = Sha256::new()
            .chain_update(directory.as_os_str().as_encoded_bytes())
            .chain_update([0])
            .chain_update(workspace(&directory))
            .finalize();
        let name: String = digest[..NAME_BYTES].iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self {
            path: os::state_folder()?.join(format!("reviews/{name}.json")),
            lifetime: Some(DEFAULT_LIFETIME),
        })
    }

    /// A separate file for the demo, whose addresses a real plan may share.
    pub fn for_demo(self) -> Self {
        Self { path: self.path.with_extension("demo.json"), ..self }
    }

    /// Reads all marks. A missing or empty file has none.
    pub fn load(&self) -> Result<Marks, ReviewFileError> {
        self.read().map_err(|problem| self.error(problem))
    }

    /// Merges `new` into the file as it is now, under a lock, so that no other process's marks are
    /// lost. Returns all marks that the file then holds.
    pub fn save(&self, new: Vec<Mark>) -> Result<Marks, ReviewFileError> {
        // A symbolic link is followed, so that its target is replaced and not the link.
        let path = dunce::canonicalize(&self.path).or_else(|_| std::path::absolute(&self.path));
        path.map_err(FileProblem::from)
            .and_then(|path| self.rewrite(&path, new))
            .map_err(|problem| self.error(problem))
    }

    /// Saves the marks that `make` makes of those in the file. If it makes none, nothing is written.
    pub fn update(&self, make: impl FnOnce(&Marks) -> Vec<Mark>) -> Result<(), ReviewFileError> {
        let new = make(&self.load()?);
        if new.is_empty() { Ok(()) } else { self.save(new).map(drop) }
    }

    fn read(&self) -> Result<Marks, FileProblem> {
        let bytes = match fs::read(&self.path) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                Vec::new()
            }
            other => other?,
        };
        // This also strips a byte order mark.
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        if text.trim().is_empty() {
            return Ok(Marks::new());
        }
        let entries = parse_document(&text).or_else(|problem| parse_lines(&text).ok_or(problem))?;
        Ok(merged(Marks::new(), entries.into_iter().map(Mark::upgraded)))
    }

    /// Does the work of `save`. `path` is the absolute path of the file.
    fn rewrite(&self, path: &Path, new: Vec<Mark>) -> Result<Marks, FileProblem> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        // The folder is locked, since the file itself is replaced.
        let _lock = os::lock_folder(folder)?;
        let marks = merged(self.read()?, new);

        let file = tempfile::NamedTempFile::new_in(folder)?;
        let mut out = BufWriter::new(file.as_file());
        // One mark on each line, so that the file reads and merges well under version control.
        write!(out, "{}", first_line(FORMAT_VERSION))?;
        for (at, mark) in marks.values().enumerate() {
            out.write_all(if at == 0 { b"\n" } else { b",\n" })?;
            serde_json::to_writer(&mut out, mark).map_err(io::Error::from)?;
        }
        writeln!(out, "\n{LAST_LINE}")?;
        out.into_inner().map_err(io::Error::from)?.sync_data()?;
        if let Ok(old) = fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        // Unlike `persist`, `rename` also replaces a file that is being read on Windows.
        let (_, written) = file.keep().map_err(io::Error::from)?;
        fs::rename(&written, path).inspect_err(|_| _ = fs::remove_file(&written))?;
        Ok(marks)
    }

    fn error(&self, problem: FileProblem) -> ReviewFileError {
        ReviewFileError::File { path: self.path.clone(), problem }
    }
}

/// Parses a file that is valid JSON.
fn parse_document(text: &str) -> Result<Vec<Mark>, FileProblem> {
    let damaged = |error: serde_json::Error| FileProblem::Damaged(error.line());
    match serde_json::from_str::<Versioned>(text).map_err(damaged)?.format_version {
        1..=FORMAT_VERSION => Ok(serde_json::from_str::<Contents>(text).map_err(damaged)?.marks),
        // No format 0 exists. The version is on line 1.
        0 => Err(FileProblem::Damaged(1)),
        newer => Err(FileProblem::Newer(newer)),
    }
}

/// Reads a file that git's `merge=union` has left invalid as JSON: every line is whole, but commas
/// may be missing or extra, and the first and last lines repeated. `None` if the last line is
/// missing, since a truncated file may have lost a rejection.
fn parse_lines(text: &str) -> Option<Vec<Mark>> {
    let is_first_or_last_line = |line: &str| {
        line == LAST_LINE || (1..=FORMAT_VERSION).any(|version| line == first_line(version))
    };
    let lines = text.lines().map(|line| line.trim().trim_end_matches(','));
    let entries = lines.filter(|line| !line.is_empty() && !is_first_or_last_line(line));
    let marks = entries.map(|line| serde_json::from_str(line).ok());
    text.trim_end().ends_with(&format!("\n{LAST_LINE}")).then(|| marks.collect())?
}

fn first_line(version: u64) -> String {
    format!("{{\"format_version\": {version}, \"marks\": [")
}

/// `marks` with `more` added. Two marks with the same key are merged into one.
fn merged(mut marks: Marks, more: impl IntoIterator<Item = Mark>) -> Marks {
    for mark in more {
        match marks.entry(mark.key.clone()) {
            Entry::Vacant(entry) => _ = entry.insert(mark),
            Entry::Occupied(mut entry) => entry.get_mut().merge(mark),
        }
    }
    marks
}
