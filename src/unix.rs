//! All that is particular to Unix. A port to another system replaces this file.

#[cfg(not(unix))]
compile_error!("tfsift needs a Unix system. On Windows, build it under WSL.");

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, io, thread};

use etcetera::base_strategy::{BaseStrategy, Xdg};
use process_wrap::std::{ChildWrapper, CommandWrap, ProcessSession};
use rustix::process::{Pid, Signal, kill_current_process_group, kill_process, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::flag;
use signal_hook::iterator::Signals;
use tempfile::TempDir;

const FATAL_SIGNALS: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

/// A SIGTERM that comes this soon after a SIGHUP is a part of the hangup.
const HANGUP_WINDOW: Duration = Duration::from_secs(2);

/// The user's terminal, wherever stdin and stdout lead.
pub fn open_terminal() -> io::Result<File> {
    File::options().read(true).write(true).open("/dev/tty")
}

/// One of the signals that end a process by default.
#[derive(Clone, Copy)]
pub struct FatalSignal(i32);

impl FatalSignal {
    /// Whether the signal means that the terminal is gone, and not that someone asks to stop.
    pub fn is_hangup(self) -> bool {
        self.0 == SIGHUP
    }

    /// Whether a key such as Ctrl-c sends the signal.
    pub fn is_from_keyboard(self) -> bool {
        matches!(self.0, SIGINT | SIGQUIT)
    }

    /// Ends the process as the signal would have.
    pub fn end_process(self) {
        let _ = signal_hook::low_level::emulate_default_handler(self.0);
    }
}

/// Calls `handle` on a thread of its own for each fatal signal, which then does not end the process.
pub fn on_fatal_signal(handle: impl Fn(FatalSignal) + Send + 'static) -> io::Result<()> {
    let mut signals = Signals::new(FATAL_SIGNALS)?;
    thread::spawn(move || {
        let mut hung_up: Option<Instant> = None;
        for signal in &mut signals {
            // A shell that loses its terminal sends SIGHUP, and to a suspended job SIGTERM too.
            if signal == SIGHUP {
                hung_up = Some(Instant::now());
            } else if signal == SIGTERM && hung_up.is_some_and(|at| at.elapsed() < HANGUP_WINDOW) {
                continue;
            }
            handle(FatalSignal(signal));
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

/// Starts `command` as the leader of a new session, where no signal of the terminal reaches it.
pub fn spawn_in_own_session(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    CommandWrap::from(command).wrap(ProcessSession).spawn().map(ChildWrapper::into_inner)
}

/// Sends SIGINT to the process `id` alone.
pub fn interrupt(id: u32) {
    let _ = Pid::from_raw(id.cast_signed()).map(|pid| kill_process(pid, Signal::INT));
}

/// Sends SIGINT to the group that the process `id` leads, as Ctrl-c in a terminal would.
pub fn interrupt_group(id: u32) {
    let _ = Pid::from_raw(id.cast_signed()).map(|pid| kill_process_group(pid, Signal::INT));
}

/// A temporary folder that no other user can enter.
pub fn private_folder(prefix: &str) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(prefix).permissions(Permissions::from_mode(0o700)).tempdir()
}

/// Takes an exclusive lock on `folder`, which lasts until the returned file is dropped.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    let handle = File::open(folder)?;
    handle.lock()?;
    Ok(handle)
}

/// The folder in which tfsift keeps the user's marks and logs.
pub fn state_folder() -> io::Result<PathBuf> {
    let folders = Xdg::new().map_err(io::Error::other)?;
    Ok(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("tfsift"))
}

/// The command line of the user's editor.
pub fn editor() -> String {
    first_set(&["VISUAL", "EDITOR"]).unwrap_or_else(|| "vi".to_owned())
}

/// A command that has the shell run `line`, followed by any arguments that are added.
pub fn shell_command(line: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{line} \"$@\""), "sh"]);
    command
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
