//! A session bus and a key store that belong to one test.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;

use super::wait_until;

/// A program and whatever it starts, ended with the test.
pub struct Process(Child, Signal);

impl Process {
    pub fn start(command: &mut Command, last_signal: Signal) -> Self {
        let child = command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        Self(child.unwrap_or_else(|error| panic!("cannot start {:?}: {error}", command.get_program())), last_signal)
    }

    pub fn first_line(&mut self) -> String {
        BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), self.1);
        let _ = self.0.wait();
    }
}

pub struct Bus {
    pub address: String,
    _daemon: Process,
}

/// GNOME Keyring, unlocked and empty.
pub struct KeyStore {
    _daemon: Process,
    _folder: TempDir,
}

impl Bus {
    pub fn start() -> Self {
        let config = concat!("--config-file=", env!("CARGO_MANIFEST_DIR"), "/tests/support/bus.conf");
        let args = [config, "--nofork", "--print-address"];
        let mut daemon = Process::start(Command::new("dbus-daemon").args(args), Signal::TERM);
        Self { address: daemon.first_line(), _daemon: daemon }
    }

    /// The reply to a method's call, or nothing.
    pub fn send(&self, destination: &str, call: &[&str]) -> String {
        let mut command = Command::new("dbus-send");
        command.args([&format!("--bus={}", self.address), "--print-reply", &format!("--dest={destination}")]);
        String::from_utf8(command.args(call).output().expect("dbus-send is installed").stdout).unwrap()
    }

    pub fn start_key_store(&self) -> KeyStore {
        let (folder, mut command) =
            (TempDir::with_prefix("webmcp-keys-").unwrap(), Command::new("gnome-keyring-daemon"));
        command.args(["--foreground", "--components=secrets", "--unlock"]).stdin(Stdio::piped());
        command.envs(["HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"].map(|name| (name, folder.path())));
        command.env("DBUS_SESSION_BUS_ADDRESS", &self.address).env_remove("GNOME_KEYRING_CONTROL");
        let mut daemon = Process::start(&mut command, Signal::KILL);
        daemon.0.stdin.take().unwrap().write_all(b"password").unwrap();
        let is_locked = [
            "/org/freedesktop/secrets/aliases/default",
            "org.freedesktop.DBus.Properties.Get",
            "string:org.freedesktop.Secret.Collection",
            "string:Locked",
        ];
        wait_until("the key store", || self.send("org.freedesktop.secrets", &is_locked).contains("boolean false"));
        KeyStore { _daemon: daemon, _folder: folder }
    }
}
