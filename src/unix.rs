//! All that is particular to Unix. A port to another system replaces this file.

#[cfg(not(unix))]
compile_error!("tfsift needs a Unix system. On Windows, build it under WSL.");

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::{env, io, thread};

use rustix::process::{Signal, kill_current_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::flag;
use signal_hook::iterator::Signals;

const FATAL_SIGNALS: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

/// The user's terminal, wherever stdin and stdout lead.
pub fn open_terminal() -> io::Result<File> {
    File::options().read(true).write(true).open("/dev/tty")
}

/// Calls `cleanup` before a signal ends the process.
pub fn before_fatal_signal(cleanup: impl Fn() + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new(FATAL_SIGNALS)?;
    thread::spawn(move || {
        for signal in &mut signals {
            cleanup();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
    Ok(())
}

/// Keeps Ctrl-c and a hangup from ending the process, from now on.
pub fn ignore_fatal_signals() -> io::Result<()> {
    FATAL_SIGNALS
        .into_iter()
        .try_for_each(|signal| flag::register(signal, Arc::default()).map(drop))
}

/// Stops the whole pipeline, as Ctrl-z does outside raw mode. Returns when the process is
/// continued.
pub fn suspend() -> io::Result<()> {
    Ok(kill_current_process_group(Signal::TSTP)?)
}

/// Takes an exclusive lock on `folder`, which lasts until the returned file is dropped.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    let handle = File::open(folder)?;
    handle.lock()?;
    Ok(handle)
}

pub fn user_name() -> Option<String> {
    first_set(&["USER", "LOGNAME"])
}

/// Whether the locale is UTF-8. With no locale at all, as in many containers, the terminal most
/// likely is.
pub fn locale_is_unicode() -> bool {
    first_set(&["LC_ALL", "LC_CTYPE", "LANG"])
        .is_none_or(|locale| locale.to_lowercase().replace('-', "").contains("utf8"))
}

fn first_set(variables: &[&str]) -> Option<String> {
    variables.iter().filter_map(|name| env::var(name).ok()).find(|value| !value.is_empty())
}
