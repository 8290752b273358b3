//! The terminal, signals, processes and folders of Linux and macOS.

use std::collections::BTreeSet;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event::{DisableBracketedPaste, EnableBracketedPaste};
use crossterm::execute;
use crossterm::style::Print;
use etcetera::base_strategy::{BaseStrategy, Xdg};
use process_wrap::std::{ChildWrapper, CommandWrap, ProcessSession};
use rustix::process::{Pid, Signal, kill_current_process_group, kill_process, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;
use tempfile::TempDir;

pub(super) const DEFAULT_EDITOR: &str = "vi";

// Clicks and the wheel alone. crossterm's own command also reports every movement of the mouse,
// which is traffic on a slow link.
const MOUSE_ON: &str = "\x1b[?1000h\x1b[?1006h";
const MOUSE_OFF: &str = "\x1b[?1006l\x1b[?1000l";

const FATAL_SIGNALS: [i32; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];

/// A SIGTERM that comes this soon after a SIGHUP is a part of the hangup.
const HANGUP_WINDOW: Duration = Duration::from_secs(2);

/// Two signals that were sent together can be handled this far apart, in either order.
const SIGNAL_SKEW: Duration = Duration::from_millis(50);

/// The time between the two signals to Terragrunt. Sent together, they could arrive as one.
const SIGNAL_GAP: Duration = Duration::from_millis(200);

/// Calls `main` on the main thread, whose stack is large enough.
pub fn run_main(main: fn() -> ExitCode) -> ExitCode {
    main()
}

/// Whether a terminal acts on escape sequences.
pub fn enable_escapes() -> bool {
    true
}

/// The user's terminal, wherever stdin and stdout lead.
pub struct Terminal(File);

impl Terminal {
    pub fn open() -> io::Result<Self> {
        File::options().read(true).write(true).open("/dev/tty").map(Self)
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        self.0.try_clone().map(Self)
    }

    /// Makes the terminal report pasted text as such, and with `mouse` clicks and the wheel.
    pub fn start_reporting(&self, mouse: bool) -> io::Result<()> {
        execute!(&self.0, EnableBracketedPaste, Print(if mouse { MOUSE_ON } else { "" }))
    }

    pub fn stop_reporting(&self) -> io::Result<()> {
        execute!(&self.0, Print(MOUSE_OFF), DisableBracketedPaste)
    }

    /// A command that runs the user's command `line` in this terminal, followed by any arguments that
    /// are added.
    pub fn command(&self, line: &str) -> io::Result<Command> {
        let mut command = Command::new("sh");
        command.args(["-c", &format!("{line} \"$@\""), "sh"]);
        command.stdin(self.0.try_clone()?).stdout(self.0.try_clone()?).stderr(self.0.try_clone()?);
        Ok(command)
    }
}

impl Write for &Terminal {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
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
pub fn on_fatal_signal(handle: impl Fn(FatalSignal) + Send + Sync + 'static) -> io::Result<()> {
    let mut signals = Signals::new(FATAL_SIGNALS)?;
    thread::spawn(move || {
        let mut hung_up: Option<Instant> = None;
        loop {
            let mut arrived = BTreeSet::from_iter(signals.wait());
            if arrived.contains(&SIGTERM) {
                thread::sleep(SIGNAL_SKEW);
                arrived.extend(signals.pending());
            }
            // A shell that loses its terminal sends SIGHUP, and to a suspended job SIGTERM too.
            hung_up = arrived.contains(&SIGHUP).then(Instant::now).or(hung_up);
            if hung_up.is_some_and(|at| at.elapsed() < HANGUP_WINDOW) {
                arrived.remove(&SIGTERM);
            }
            arrived.into_iter().map(FatalSignal).for_each(&handle);
        }
    });
    Ok(())
}

/// Stops the whole pipeline, as Ctrl-z does outside raw mode. Returns when the process is
/// continued.
pub fn suspend() -> io::Result<()> {
    Ok(kill_current_process_group(Signal::TSTP)?)
}

/// Starts `command` as the leader of a new session, where no signal of the terminal reaches it.
pub fn spawn_detached(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    CommandWrap::from(command).wrap(ProcessSession).spawn().map(ChildWrapper::into_inner)
}

/// Interrupts the engine that is the detached process `id`, as Ctrl-c in a terminal would.
pub fn interrupt_engine(id: u32) {
    let _ = Pid::from_raw(id.cast_signed()).map(|pid| kill_process_group(pid, Signal::INT));
}

/// Gets one interrupt to the engine below the Terragrunt that is the detached process `id`.
/// Terragrunt holds back its first for 15 seconds, and passes it on at once when it gets another. A
/// signal to its group would reach the engine twice.
pub fn interrupt_terragrunt(id: u32) {
    let Some(pid) = Pid::from_raw(id.cast_signed()) else { return };
    let _ = kill_process(pid, Signal::INT);
    thread::sleep(SIGNAL_GAP);
    let _ = kill_process(pid, Signal::INT);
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

/// Whether no process has a lock on `folder`.
pub fn is_unlocked(folder: &Path) -> bool {
    File::open(folder).is_ok_and(|handle| handle.try_lock().is_ok())
}

/// The folder that holds the user's config file.
pub fn config_folder() -> io::Result<PathBuf> {
    Ok(Xdg::new().map_err(io::Error::other)?.config_dir().join("tfsift"))
}

/// The folder in which tfsift keeps the user's marks and logs.
pub fn state_folder() -> io::Result<PathBuf> {
    let folders = Xdg::new().map_err(io::Error::other)?;
    Ok(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join("tfsift"))
}
