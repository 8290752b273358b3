//! A shell script in a pseudo-terminal, and the screen that it paints.

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::{BINARY, DEMO, Home};

pub struct Terminal {
    master: Box<dyn MasterPty + Send>,
    keyboard: Box<dyn Write + Send>,
    child: Box<dyn Child + Send + Sync>,
    received: Arc<Mutex<Received>>,
}

struct Received {
    screen: vt100::Parser,
    bytes: Vec<u8>,
}

impl Terminal {
    /// At 80×24. The script can use `$TFSIFT`, and `$PLAN` for the demo plan.
    pub fn run(home: &Home, script: &str) -> Self {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new("sh");
        command.args(["-c", script]);
        command.env_clear();
        command.cwd(home.path());
        command.env("HOME", home.path());
        command.env("PATH", std::env::var_os("PATH").unwrap());
        for (name, value) in
            [("TERM", "xterm"), ("LANG", "C.UTF-8"), ("TFSIFT", BINARY), ("PLAN", DEMO)]
        {
            command.env(name, value);
        }
        let child = pty.slave.spawn_command(command).unwrap();
        let screen = vt100::Parser::new(nonzero(24), nonzero(80), 0);
        let received = Arc::new(Mutex::new(Received { screen, bytes: Vec::new() }));
        let (mut output, shared) = (pty.master.try_clone_reader().unwrap(), Arc::clone(&received));
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut buffer) {
                let mut received = shared.lock().unwrap();
                received.screen.process(&buffer[..count]);
                received.bytes.extend(&buffer[..count]);
            }
        });
        Self { keyboard: pty.master.take_writer().unwrap(), master: pty.master, child, received }
    }

    pub fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    pub fn resize(&self, cols: u16, rows: u16) {
        self.received.lock().unwrap().screen.screen_mut().set_size(nonzero(rows), nonzero(cols));
        self.master.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
    }

    pub fn screen(&self) -> vt100::Screen {
        self.received.lock().unwrap().screen.screen().clone()
    }

    pub fn everything_sent(&self) -> String {
        String::from_utf8_lossy(&self.received.lock().unwrap().bytes).into_owned()
    }

    pub fn wait_until(&self, what: &str, holds: impl Fn(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(30);
        while !holds(self) {
            assert!(Instant::now() < deadline, "never saw {what}:\n{}", self.screen().contents());
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    pub fn wait_for(&self, text: &str) {
        self.wait_until(text, |terminal| terminal.screen().contents().contains(text));
    }

    pub fn is_restored(&self) -> bool {
        let screen = self.screen();
        let mouse_off = screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None;
        !screen.alternate_screen()
            && !screen.hide_cursor()
            && !screen.bracketed_paste()
            && mouse_off
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn nonzero(length: u16) -> std::num::NonZeroU16 {
    length.try_into().unwrap()
}
