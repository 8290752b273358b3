//! All that differs between Unix and Windows. `unix` and `windows` have the same public items.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::env;
use std::path::{MAIN_SEPARATOR, Path};

#[cfg(unix)]
pub use self::unix::*;
#[cfg(windows)]
pub use self::windows::*;

/// `path` with `/` between its parts, so that a stack has the same name on every system.
pub fn slash_path(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// The command line of the user's editor.
pub fn editor() -> String {
    first_set(&["VISUAL", "EDITOR"]).unwrap_or_else(|| DEFAULT_EDITOR.to_owned())
}

pub fn user_name() -> Option<String> {
    first_set(&["USER", "LOGNAME", "USERNAME"])
}

/// Whether the locale is UTF-8. With no locale at all, as on Windows and in many containers, the
/// terminal most likely is.
pub fn locale_is_unicode() -> bool {
    first_set(&["LC_ALL", "LC_CTYPE", "LANG"])
        .is_none_or(|locale| locale.to_lowercase().replace('-', "").contains("utf8"))
}

fn first_set(variables: &[&str]) -> Option<String> {
    variables.iter().filter_map(|name| env::var(name).ok()).find(|value| !value.is_empty())
}
