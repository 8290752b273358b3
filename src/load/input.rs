//! One input that the user names: a file, a folder, stdin or the demo.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::demo;
use super::error::LoadError;
use crate::os;
use crate::plan::Stack;
use crate::read;

/// Opens stdin. The caller may wrap it to show progress, which lasts until the reader is dropped.
pub type OpenStdin<'a> = &'a dyn Fn() -> Box<dyn Read>;

/// A source of plans.
pub enum Input {
    /// The example plan that is built in.
    Demo,
    Stdin,
    /// A file or a folder.
    File(PathBuf),
}

impl Input {
    /// The input that `path` names on the command line, where `-` is stdin.
    pub fn from_argument(path: &Path) -> Self {
        if path == "-" { Self::Stdin } else { Self::File(path.to_owned()) }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            Self::Demo | Self::Stdin => None,
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::Demo => "demo".to_owned(),
            Self::Stdin => "stdin".to_owned(),
            Self::File(path) => os::slash_path(path),
        }
    }

    /// Reads the input. `variables` are the options that OpenTofu may need to decrypt a plan.
    pub(super) fn stacks(
        &self,
        variables: &[String],
        open_stdin: OpenStdin,
    ) -> Result<Vec<Stack>, LoadError> {
        let stacks = match self {
            Self::Demo => demo::stacks(),
            Self::Stdin => read::stacks(open_stdin()),
            Self::File(path) => read::stacks_from_path(path, variables),
        };
        stacks.map_err(|cause| LoadError::Unreadable { name: self.name(), cause })
    }
}
