//! The explorer through a real `sshd` on the loopback address.

#![cfg(unix)]

mod common;

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use common::replay::{Replay, Reply};
use common::terminal::Terminal;
use common::{BINARY, DEMO, Home, eventually};

/// Lets one test run at a time. A process that another test forks could briefly hold the socket that
/// finds a free port, and be taken for `sshd`.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

struct Server {
    home: Home,
    sshd: Child,
    port: u16,
    _turn: MutexGuard<'static, ()>,
}

impl Server {
    fn start() -> Self {
        let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
        let home = Home::new();
        for key in ["host", "user"] {
            let made = home
                .command("ssh-keygen")
                .args(["-q", "-t", "ed25519", "-N", "", "-f", key])
                .status();
            assert!(made.unwrap().success());
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let folder = home.path().display();
        let config = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nAuthorizedKeysFile {folder}/user.pub\n\
             PidFile none\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n"
        );
        let config = home.write("sshd_config", config);
        let host_key = std::fs::read_to_string(home.path().join("host.pub")).unwrap();
        home.write("known_hosts", format!("[127.0.0.1]:{port} {host_key}"));
        let sshd = home.command("/usr/sbin/sshd").args(["-D", "-f"]).arg(config).spawn().unwrap();
        let server = Self { home, sshd, port, _turn };
        eventually("sshd listens", || TcpStream::connect(("127.0.0.1", port)).is_ok());
        server
    }

    /// Each end leaves its process id in a file.
    fn session(&self, option: &str) -> Terminal {
        self.session_in(&self.home, option, DEMO)
    }

    /// Runs tfsift with `arguments`, in `home` on the far end.
    fn session_in(&self, home: &Home, option: &str, arguments: &str) -> Terminal {
        let (port, own, folder) = (self.port, self.home.path().display(), home.path().display());
        let remote = format!(
            "cd {folder}; echo \\$\\$ >{own}/remote; exec env HOME={folder} {BINARY} {arguments}"
        );
        let ssh = format!(
            "ssh {option} -F none -o UserKnownHostsFile=known_hosts -o IdentitiesOnly=yes -i user -p {port} 127.0.0.1"
        );
        self.home.write("client.sh", format!("echo $$ >client; exec {ssh} \"{remote}\""));
        Terminal::run(&self.home, r#"sh client.sh; echo "exit $?"; read _"#)
    }

    fn wait_for_exit(&self) {
        // Where nothing reaps orphans, as in a container, a zombie remains.
        eventually("the program is gone", || {
            !self.shell("grep -q '^State:.[^Z]' /proc/$(cat remote)/status")
        });
    }

    fn shell(&self, script: &str) -> bool {
        self.home
            .command("sh")
            .args(["-c", script])
            .stderr(Stdio::null())
            .status()
            .unwrap()
            .success()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.sshd.kill();
        let _ = self.sshd.wait();
    }
}

#[test]
#[ignore = "needs sshd"]
fn a_review_with_a_resize_a_copy_and_an_export() {
    let server = Server::start();
    let mut terminal = server.session("-t");
    terminal.wait_for("? help");
    terminal.resize(140, 40);
    terminal.wait_for("│ Destroys 10 objects");
    terminal.press("jy e");
    terminal.wait_for("1 approved change");
    terminal.press("\r");
    terminal.wait_for("exit 0");
    assert!(terminal.is_restored() && terminal.everything_sent().contains("\x1b]52;c;YXdz"));
    assert!(terminal.screen().contents().contains("-target=aws_dynamodb_table.orders"));
}

#[test]
#[ignore = "needs sshd"]
fn a_dropped_connection_ends_the_program_and_keeps_the_marks() {
    let server = Server::start();
    let mut terminal = server.session("-t");
    terminal.wait_for("? help");
    terminal.press("j ");
    terminal.wait_for("1 of 26 reviewed");
    assert!(server.shell("kill -KILL $(cat client)"));
    server.wait_for_exit();
    server.session("-t").wait_for("1 of 26 reviewed");
}

#[test]
#[ignore = "needs sshd"]
fn without_a_terminal_the_plan_is_printed_with_a_hint() {
    let server = Server::start();
    let terminal = server.session("-T");
    terminal.wait_for("exit ");
    let sent = terminal.everything_sent();
    assert!(sent.contains("aws_dynamodb_table.orders") && sent.contains("ssh -t"), "{sent}");
}

#[test]
#[ignore = "needs sshd"]
fn a_dropped_connection_lets_an_apply_finish() {
    let server = Server::start();
    let replay = Replay::new(&[Reply::Applies("apply-full")]).mark("approve", "*");
    replay.home.write("hold", "");
    let mut terminal = server.session_in(&replay.home, "-t", "apply full.tfplan");
    terminal.wait_for("3 of 3 reviewed");
    terminal.press("pyes\r");
    terminal.wait_for("1 of 3 done");
    assert!(server.shell("kill -KILL $(cat client)"));
    terminal.wait_for("exit ");
    std::thread::sleep(Duration::from_millis(300));
    replay.release();
    server.wait_for_exit();
    assert!(replay.has("ended") && !replay.has("signals"));
    assert!(replay.log().contains("Applied 3 changes"), "{}", replay.log());
}
