//! Tells that a file has been written, without reading it.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

/// A file's modification time and length. A write changes at least one of them.
#[derive(PartialEq)]
pub struct FileStamp {
    modified: SystemTime,
    len: u64,
}

impl FileStamp {
    /// `None` if the file does not exist or cannot be examined.
    pub fn read(path: &Path) -> Option<Self> {
        let metadata = fs::metadata(path).ok()?;
        Some(Self { modified: metadata.modified().ok()?, len: metadata.len() })
    }
}
