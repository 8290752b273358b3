//! Runs the user's editor on a line of a file.

use std::ffi::OsString;
use std::io;
use std::path::{self, Path, PathBuf};

use super::tty::Tty;
use crate::os;

/// A line of a file on disk.
#[derive(Debug, PartialEq)]
pub struct Place {
    pub file: PathBuf,
    pub line: usize,
}

/// Runs `$VISUAL` or `$EDITOR` on `tty`, and waits for it.
pub fn run(place: &Place, tty: &Tty) -> io::Result<()> {
    let editor = os::editor();
    // An absolute path cannot be taken for an option.
    let arguments = arguments(&editor, &path::absolute(&place.file)?, place.line);
    match tty.0.command(&editor)?.args(arguments).status()? {
        status if status.success() => Ok(()),
        status => Err(io::Error::other(format!("`{editor}` failed with {status}"))),
    }
}

/// The arguments that put the cursor of `editor` on a line.
fn arguments(editor: &str, file: &Path, line: usize) -> Vec<OsString> {
    let mut file_and_line = file.as_os_str().to_owned();
    file_and_line.push(format!(":{line}"));
    let mut programs = editor
        .split_whitespace()
        .filter_map(|word| Path::new(word.trim_matches(['"', '\''])).file_stem()?.to_str());
    let known = programs.find_map(|program| match program {
        "code" | "code-insiders" | "codium" | "cursor" => {
            Some(vec!["--goto".into(), file_and_line.clone()])
        }
        "subl" | "zed" | "hx" => Some(vec![file_and_line.clone()]),
        "notepad" => Some(vec![file.into()]),
        "notepad++" => Some(vec![format!("-n{line}").into(), file.into()]),
        "idea" | "goland" | "pycharm" => {
            Some(vec!["--line".into(), line.to_string().into(), file.into()])
        }
        _ => None,
    });
    known.unwrap_or_else(|| vec![format!("+{line}").into(), file.into()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_editor_is_given_the_line_in_its_own_way() {
        let of = |editor| arguments(editor, Path::new("/a b.tf"), 7);
        assert_eq!(of("vim -u NONE"), ["+7", "/a b.tf"]);
        assert_eq!(of("/usr/bin/code --wait"), ["--goto", "/a b.tf:7"]);
        assert_eq!(of("notepad.exe"), ["/a b.tf"]);
        assert_eq!(of("hx"), ["/a b.tf:7"]);
    }
}
