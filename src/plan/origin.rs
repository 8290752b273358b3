//! The input that a stack was read from.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use sha2::{Digest, Sha256};

/// How many bytes of the SHA-256 make the digest.
const DIGEST_BYTES: usize = 8;

/// An input's path and content. An exported script uses them to check that the reviewed file has
/// not been overwritten.
#[derive(Clone)]
pub struct Origin {
    /// `None` for an input that cannot be read again, such as a pipe.
    pub file: Option<PathBuf>,
    content: Arc<dyn AsRef<[u8]> + Send + Sync>,
    digest: Arc<OnceLock<String>>,
}

impl Origin {
    pub fn new(file: Option<PathBuf>, content: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self { file, content: Arc::new(content), digest: Arc::default() }
    }

    /// Writes the content as it was read, whatever has become of its file since.
    pub fn write_to(&self, file: &Path) -> io::Result<()> {
        fs::write(file, (*self.content).as_ref())
    }

    /// The first 64 bits of the SHA-256 of the content as it was read, in hex.
    pub fn digest(&self) -> &str {
        self.digest.get_or_init(|| {
            let sha = Sha256::digest((*self.content).as_ref());
            sha[..DIGEST_BYTES].iter().map(|byte| format!("{byte:02x}")).collect()
        })
    }
}
