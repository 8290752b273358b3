//! Converts byte offsets in a source file into line numbers.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use crate::os::slash_path;
use crate::plan::Location;

/// The path of one file, and where its lines end.
pub struct Locator {
    file: Arc<Path>,
    line_ends: Vec<usize>,
}

impl Locator {
    pub fn new(file: &Path, text: &str) -> Self {
        Self {
            file: Path::new(&slash_path(file)).into(),
            line_ends: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
        }
    }

    /// The first and the last line of `bytes`, counted from 1.
    pub fn locate(&self, bytes: Range<usize>) -> Location {
        let line = |offset| 1 + self.line_ends.partition_point(|end| *end < offset);
        let last = bytes.end.saturating_sub(1).max(bytes.start);
        Location { file: Arc::clone(&self.file), line: line(bytes.start), end_line: line(last) }
    }
}
