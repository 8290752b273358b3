//! Puts the terminal into full-screen mode, and restores it however the program ends.

use std::io::{self, BufWriter, Write};
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{env, panic, process, thread};

use crossterm::clipboard::CopyToClipboard;
use crossterm::style::{Attribute, SetAttribute};
use crossterm::terminal::{EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, terminal};
use ratatui::backend::CrosstermBackend;
use ratatui::layout::Size;
use ratatui::{Frame, Terminal};

use super::editor::{self, Place};
use super::events;
use super::tty::Tty;
use crate::cause;
use crate::os::{self, FatalSignal};

/// The terminal, while it is in full-screen mode. Whoever takes it out restores it. It is locked
/// during each write, so that a signal handler cannot restore it halfway through a frame.
static ACTIVE_TTY: Mutex<Option<os::Terminal>> = Mutex::new(None);

/// Whether the terminal has been restored for good, and not only for Ctrl-z.
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// Whether the user's editor has the terminal, so that a Ctrl-c is meant for that.
static IS_EDITING: AtomicBool = AtomicBool::new(false);

/// The terminal in full-screen mode. Dropping it restores the terminal.
pub struct Screen {
    tty: Tty,
    mouse: bool,
    terminal: Terminal<CrosstermBackend<BufWriter<TtyWriter>>>,
}

/// Writes to the terminal while it is in full-screen mode, and discards output afterwards.
struct TtyWriter;

impl Screen {
    /// Enters full-screen mode. A panic or a fatal signal restores the terminal, calls `cleanup`
    /// with the signal if there is one, and then ends the process.
    pub fn enter(
        tty: Tty,
        mouse: bool,
        cleanup: impl Fn(Option<FatalSignal>) + Clone + Send + Sync + 'static,
    ) -> io::Result<Self> {
        // `cleanup` gets a thread of its own. It may wait for the one that panics, or for an apply
        // that another signal is to stop.
        let end = move |signal: Option<FatalSignal>| {
            let cleanup = cleanup.clone();
            thread::spawn(move || {
                cleanup(signal);
                signal.inspect(|signal| signal.end_process());
                // Without this, the explorer would go on after a worker's panic, with no terminal.
                process::exit(101)
            });
        };
        let (report, end_after_panic) = (panic::take_hook(), end.clone());
        panic::set_hook(Box::new(move |info| {
            if thread::current().name() != Some(cause::THREAD) {
                close();
                report(info);
                end_after_panic(None);
            }
        }));
        os::on_fatal_signal(move |signal| {
            if !(signal.is_from_keyboard() && IS_EDITING.load(SeqCst)) {
                close();
                end(Some(signal));
            }
        })?;
        // The theme decides about colour. Left to NO_COLOR, crossterm would drop bold and reverse.
        crossterm::style::force_color_output(true);
        let terminal =
            Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(1 << 16, TtyWriter)))?;
        let screen = Self { tty, mouse, terminal };
        screen.take_over()?;
        // crossterm listens for resizes only from its first poll on, and would miss one before.
        crossterm::event::poll(Duration::ZERO)?;
        Ok(screen)
    }

    fn take_over(&self) -> io::Result<()> {
        let mut active_tty = active_tty();
        let mut tty = &*active_tty.insert(self.tty.0.try_clone()?);
        terminal::enable_raw_mode()?;
        execute!(tty, EnterAlternateScreen)?;
        tty.start_reporting(self.mouse)
    }

    pub fn size(&self) -> io::Result<Size> {
        self.terminal.size()
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Frame)) -> io::Result<()> {
        self.terminal.draw(paint).map(drop)
    }

    /// Makes the next frame redraw every cell. `Terminal::clear` would ask for the cursor's
    /// position on stdout.
    pub fn repaint(&mut self) -> io::Result<()> {
        self.terminal.resize(self.size()?.into())
    }

    /// Stops the process as Ctrl-z does, and returns when it is continued.
    pub fn suspend(&mut self) -> io::Result<()> {
        restore();
        os::suspend()?;
        self.take_over()?;
        self.repaint()
    }

    /// Hands the terminal to the user's editor, and takes it back. The inner result is the editor's.
    pub fn edit(&mut self, place: &Place) -> io::Result<io::Result<()>> {
        let result = events::without_reading(|| {
            IS_EDITING.store(true, SeqCst);
            restore();
            let result = editor::run(place, &self.tty);
            self.take_over().map(|()| result)
        });
        self.repaint()?;
        IS_EDITING.store(false, SeqCst);
        result
    }

    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        // By default tmux drops the clipboard sequence from a program, but sends it for one of its
        // own buffers.
        if env::var_os("TMUX").is_some() {
            let _ = load_tmux_buffer(text);
        }
        execute!(self.terminal.backend_mut(), CopyToClipboard::to_clipboard_from(text))
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        close();
    }
}

impl Write for TtyWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        active_tty().as_ref().map_or(Ok(()), |mut tty| tty.write_all(bytes))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn active_tty() -> MutexGuard<'static, Option<os::Terminal>> {
    ACTIVE_TTY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn is_closed() -> bool {
    IS_CLOSED.load(SeqCst)
}

fn close() {
    IS_CLOSED.store(true, SeqCst);
    restore();
}

/// Leaves full-screen mode. Errors are ignored: they mean that the terminal is gone.
fn restore() {
    let mut active_tty = active_tty();
    if let Some(tty) = active_tty.take() {
        let _ = tty.stop_reporting();
        let _ = execute!(&tty, SetAttribute(Attribute::Reset), LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}

fn load_tmux_buffer(text: &str) -> io::Result<()> {
    let mut command = Command::new("tmux");
    command.args(["load-buffer", "-w", "-"]).stdout(Stdio::null()).stderr(Stdio::null());
    let mut tmux = command.stdin(Stdio::piped()).spawn()?;
    let written = tmux.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(text.as_bytes()));
    tmux.wait().and(written)
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Read;

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    use super::*;

    /// Runs itself again in a terminal, and there panics.
    #[test]
    fn a_panic_restores_the_terminal_before_its_message() {
        if env::var_os("PANIC_HERE").is_some() {
            let _screen = Screen::enter(Tty::open().unwrap(), true, |_| ()).unwrap();
            thread::spawn(|| panic!("a worker fails")).join().unwrap();
        }
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(env::current_exe().unwrap());
        command.args(["--nocapture", "a_panic_restores_the_terminal"]);
        command.env("PANIC_HERE", "1");
        command.env("TERM", "xterm");
        let mut child = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let mut sent = String::new();
        pty.master.try_clone_reader().unwrap().read_to_string(&mut sent).unwrap();
        assert_eq!(child.wait().unwrap().exit_code(), 101);
        let (_, after_leaving) = sent.split_once("\x1b[?1049l").unwrap();
        // Only outside raw mode does a line feed bring a carriage return with it.
        assert!(after_leaving.contains("a worker fails\r\n"), "{sent:?}");
    }
}
