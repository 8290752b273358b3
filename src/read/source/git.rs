//! Reads the files of a commit by running `git`, for `--base`.

use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use super::folder::{Disk, Tree, clean_path};
use super::syntax::decode_text;
use crate::os::slash_path;
use crate::plan::{Commit, Files};

/// Why `--base` names no commit.
#[derive(Debug, thiserror::Error)]
pub enum GitError {
    #[error("--base needs git, which cannot be run: {0}")]
    NotRun(#[from] io::Error),
    #[error("--base needs a git repository in {}. git says: {message}", folder.display())]
    NoRepository { folder: PathBuf, message: String },
    #[error("--base: git knows no commit `{0}`. Check the name, or fetch it")]
    NoCommit(String),
    #[error(
        "--base: git finds no commit that `{0}` and HEAD share. \
         In a shallow clone, run `git fetch --unshallow`"
    )]
    NoMergeBase(String),
}

/// The commit at which the branch in `folder` left `revision`. What was committed to `revision`
/// after that is not an edit of this branch.
pub fn find_base(folder: &Path, revision: &str) -> Result<Commit, GitError> {
    let line = |output: Output| {
        output
            .status
            .success()
            .then(|| String::from_utf8_lossy(&output.stdout).trim_end().to_owned())
    };
    let top = git(folder, &["rev-parse", "--show-toplevel"], "")?;
    let message = String::from_utf8_lossy(&top.stderr).trim().to_owned();
    let top = line(top).ok_or_else(|| GitError::NoRepository { folder: folder.into(), message })?;
    let name = format!("{revision}^{{commit}}");
    let commit = line(git(folder, &["rev-parse", "--verify", "--end-of-options", &name], "")?)
        .ok_or_else(|| GitError::NoCommit(revision.to_owned()))?;
    let id = line(git(folder, &["merge-base", &commit, "HEAD"], "")?)
        .ok_or_else(|| GitError::NoMergeBase(revision.to_owned()))?;
    Ok(Commit { repository: dunce::canonicalize(top)?, id })
}

/// The files of a commit. Those that git ignores, or that are outside the repository, have no
/// history, and are read from disk.
pub struct GitTree<'a>(pub &'a Commit);

impl Tree for GitTree<'_> {
    fn files(&self, folder: &Path, wanted: &dyn Fn(&str) -> bool) -> io::Result<Files> {
        let Commit { repository, id } = self.0;
        // A folder that is gone now has to be found from one that is still there.
        let real = folder.ancestors().find_map(|above| {
            let rest = folder.strip_prefix(above).ok()?;
            Some(clean_path(&dunce::canonicalize(Path::new(".").join(above)).ok()?.join(rest)))
        });
        let real = real.ok_or(io::ErrorKind::NotFound)?;
        let Ok(inside) = real.strip_prefix(repository) else { return Disk.files(folder, wanted) };
        let path = |name: &str| slash_path(&inside.join(name));
        let listing =
            git(repository, &["ls-tree", "-z", "--name-only", &format!("{id}:{}", path(""))], "")?;
        let listing = String::from_utf8_lossy(&listing.stdout);
        let names: Vec<_> =
            listing.split('\0').filter(|name| wanted(name) && !name.contains('\n')).collect();
        let requests: String = names.iter().map(|name| format!("{id}:{}\n", path(name))).collect();
        let contents = git(repository, &["cat-file", "--batch", "--follow-symlinks"], &requests)?;
        if !contents.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&contents.stderr).into_owned()));
        }
        let mut rest = &contents.stdout[..];
        let read = |name: &&str| Some(((*name).to_owned(), decode_text(next_blob(&mut rest)?)));
        let mut files: Files = names.iter().filter_map(read).collect();

        let mut untracked = Disk
            .files(folder, &|name| wanted(name) && !files.contains_key(name))
            .unwrap_or_default();
        if !untracked.is_empty() {
            let paths: String = untracked.keys().map(|name| path(name) + "\0").collect();
            let ignored = git(repository, &["check-ignore", "-z", "--stdin"], &paths)?.stdout;
            let ignored = String::from_utf8_lossy(&ignored);
            untracked.retain(|name, _| ignored.split('\0').any(|each| each == path(name)));
        }
        files.append(&mut untracked);
        Ok(files)
    }
}

/// Takes one answer of `cat-file --batch` off `rest`: a header that ends in a size, and that many
/// bytes. `None` if it is no file.
fn next_blob<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
    *rest = after;
    let header = str::from_utf8(header).ok()?;
    let (kind, size) = header.trim_end().rsplit_once(' ')?;
    let (content, after) = rest.split_at_checked(size.parse().ok()?)?;
    *rest = after.get(1..)?;
    kind.ends_with(" blob").then_some(content)
}

fn git(folder: &Path, arguments: &[&str], input: &str) -> io::Result<Output> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    Command::new("git").arg("-C").arg(folder).args(arguments).stdin(stdin).output()
}
