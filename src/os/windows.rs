//! The console, its control events, processes and folders of Windows.

#![expect(unsafe_code, reason = "the standard library has no call for console control events")]

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{self, Command, ExitCode};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::{Duration, Instant};

use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::execute;
use crossterm_winapi::{Console, Handle};
use etcetera::base_strategy::{BaseStrategy, Windows};
use process_wrap::std::{ChildWrapper, CommandWrap};
use tempfile::TempDir;
use windows_sys::Win32::Foundation::{ERROR_SHARING_VIOLATION, STATUS_CONTROL_C_EXIT, TRUE};
use windows_sys::Win32::Storage::FileSystem::FILE_FLAG_DELETE_ON_CLOSE;
use windows_sys::Win32::System::Console::{
    CTRL_BREAK_EVENT, CTRL_C_EVENT, GenerateConsoleCtrlEvent, SetConsoleCtrlHandler,
};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;
use windows_sys::core::BOOL;

pub(super) const DEFAULT_EDITOR: &str = "notepad";

/// Windows cannot lock a folder, so this file in it stands for the lock while it is open.
const LOCK_FILE: &str = ".tfsift-lock";
const LOCK_INTERVAL: Duration = Duration::from_millis(10);

/// A file that is being deleted refuses access for a moment. After this long, the refusal is real.
const DELETE_TIMEOUT: Duration = Duration::from_secs(1);

type SignalHandler = Box<dyn Fn(FatalSignal) + Send + Sync>;

static SIGNAL_HANDLER: OnceLock<SignalHandler> = OnceLock::new();

/// Whether the user has typed Ctrl-Break, which unlike Ctrl-c reaches every process of the console.
static HAD_BREAK: AtomicBool = AtomicBool::new(false);

/// Calls `main` with the stack that it has on Unix. Windows gives the main thread an eighth of that.
pub fn run_main(main: fn() -> ExitCode) -> ExitCode {
    match thread::Builder::new().stack_size(8 << 20).spawn(main) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(_) => main(),
    }
}

/// Makes the console act on escape sequences, and returns whether it can.
pub fn enable_escapes() -> bool {
    crossterm::ansi_support::supports_ansi()
}

/// The user's console, wherever stdin and stdout lead.
#[derive(Clone)]
pub struct Terminal(Handle);

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let output = Handle::current_out_handle()?;
        if enable_escapes() { Ok(Self(output)) } else { Err(ErrorKind::Unsupported.into()) }
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(self.clone())
    }

    /// With `mouse`, makes the console report clicks and the wheel. It reports pasted text as keys.
    pub fn start_reporting(&self, mouse: bool) -> io::Result<()> {
        if mouse { execute!(&mut &*self, EnableMouseCapture) } else { Ok(()) }
    }

    pub fn stop_reporting(&self) -> io::Result<()> {
        execute!(&mut &*self, DisableMouseCapture)
    }

    /// A command that runs the user's command `line` in this console, followed by any arguments that
    /// are added. It does not go through `cmd`, which would act on an `&` in a file's name.
    pub fn command(&self, line: &str) -> io::Result<Command> {
        let split = match line.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"'),
            None => line.split_once(' ').filter(|_| !Path::new(line).is_file()),
        };
        let (program, options) = split.unwrap_or((line, ""));
        // `which` also finds a batch file, such as `code.cmd`.
        let mut command = Command::new(which::which(program).map_err(io::Error::other)?);
        let open = |name| File::options().read(true).write(true).open(name);
        command.args(options.split_whitespace());
        command.stdin(open("CONIN$")?).stdout(open("CONOUT$")?).stderr(open("CONOUT$")?);
        Ok(command)
    }
}

impl Write for &Terminal {
    /// Writes UTF-16, so that the console's code page does not matter.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Console::from(self.0.clone()).write_char_buffer(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// One of the console's control events, which end a process by default.
#[derive(Clone, Copy)]
pub struct FatalSignal(u32);

impl FatalSignal {
    /// Whether the event means that the console is closing, and not that someone asks to stop.
    pub fn is_hangup(self) -> bool {
        !self.is_from_keyboard()
    }

    /// Whether Ctrl-c or Ctrl-Break sends the event.
    pub fn is_from_keyboard(self) -> bool {
        matches!(self.0, CTRL_C_EVENT | CTRL_BREAK_EVENT)
    }

    /// Ends the process as the event would have.
    pub fn end_process(self) {
        process::exit(STATUS_CONTROL_C_EXIT)
    }
}

/// Calls `handle` on a thread of its own for each control event. Ctrl-c then does not end the
/// process, and a closing console ends it only after some seconds.
pub fn on_fatal_signal(handle: impl Fn(FatalSignal) + Send + Sync + 'static) -> io::Result<()> {
    extern "system" fn dispatch(event: u32) -> BOOL {
        HAD_BREAK.fetch_or(event == CTRL_BREAK_EVENT, SeqCst);
        SIGNAL_HANDLER.wait()(FatalSignal(event));
        // After a hangup, Windows ends the process as soon as this returns.
        while FatalSignal(event).is_hangup() {
            thread::park();
        }
        TRUE
    }
    SIGNAL_HANDLER.set(Box::new(handle)).map_err(|_| ErrorKind::AlreadyExists)?;
    // SAFETY: `dispatch` has the signature of a handler, and lives as long as the process.
    match unsafe { SetConsoleCtrlHandler(Some(dispatch), TRUE) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Returns at once, since Windows has no job control.
pub fn suspend() -> io::Result<()> {
    Ok(())
}

/// Starts `command` as the leader of a new process group, where Ctrl-c does not reach it.
pub fn spawn_detached(mut command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    CommandWrap::from(command).spawn()
}

/// Interrupts the engine that is the detached process `id`. Only Ctrl-Break can be sent to one
/// group, and a Go program takes it for Ctrl-c.
pub fn interrupt_engine(id: u32) {
    // A second interrupt would make the engine lose state.
    if !HAD_BREAK.load(SeqCst) {
        // SAFETY: The call takes no pointer, and fails if there is no such group.
        unsafe { GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, id) };
    }
}

/// Gets one interrupt to the engine below the Terragrunt that is the detached process `id`. Both are
/// in its group, and Go cannot pass an interrupt on under Windows.
pub fn interrupt_terragrunt(id: u32) {
    interrupt_engine(id);
}

/// A temporary folder that no other user can enter, as holds for all below `%TEMP%`.
pub fn private_folder(prefix: &str) -> io::Result<TempDir> {
    TempDir::with_prefix(prefix)
}

/// Takes an exclusive lock on `folder`, which lasts until the returned file is dropped.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    let mut last_held = Instant::now();
    loop {
        match try_lock(folder) {
            Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION.cast_signed()) => {
                last_held = Instant::now();
            }
            Err(error)
                if error.kind() == ErrorKind::PermissionDenied
                    && last_held.elapsed() < DELETE_TIMEOUT => {}
            result => return result,
        }
        thread::sleep(LOCK_INTERVAL);
    }
}

/// Whether no process has a lock on `folder`.
pub fn is_unlocked(folder: &Path) -> bool {
    try_lock(folder).is_ok()
}

fn try_lock(folder: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
    options.open(folder.join(LOCK_FILE))
}

/// The folder that holds the user's config file, in `%APPDATA%`.
pub fn config_folder() -> io::Result<PathBuf> {
    Ok(Windows::new().map_err(io::Error::other)?.config_dir().join("tfsift"))
}

/// The folder in which tfsift keeps the user's marks and logs, in `%LOCALAPPDATA%`.
pub fn state_folder() -> io::Result<PathBuf> {
    Ok(Windows::new().map_err(io::Error::other)?.cache_dir().join("tfsift"))
}
