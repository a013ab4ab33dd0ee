//! A shell command and all the processes that it starts, which end together.

use std::io;
use std::process::Stdio;

use tokio::process::{Child, Command};

/// A process group. Its first member waits for a pipe of ours to close, and then ends the group. So the processes end
/// when this is dropped, and also when our own process is killed.
#[cfg(unix)]
pub struct Group {
    id: rustix::process::Pid,
    leader: Child,
}

#[cfg(unix)]
impl Group {
    pub fn spawn(command: &str, configure: impl FnOnce(&mut Command)) -> io::Result<(Self, Child)> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "trap '' TERM HUP; read _; kill -s TERM 0; sleep 3; kill -s KILL 0"]).process_group(0);
        let leader = leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let id = leader.id().and_then(|id| rustix::process::Pid::from_raw(id as i32)).expect("it has not been awaited");
        let mut shell = Command::new("/bin/sh");
        configure(shell.args(["-c", command]).process_group(id.as_raw_pid()));
        Ok((Self { id, leader }, shell.spawn()?))
    }

    /// Asks the processes to end.
    pub fn terminate(&self) {
        let _ = rustix::process::kill_process_group(self.id, rustix::process::Signal::TERM);
    }

    pub async fn kill(mut self) {
        // Until the leader has been awaited, no other group can have this id.
        let _ = rustix::process::kill_process_group(self.id, rustix::process::Signal::KILL);
        let _ = self.leader.wait().await;
    }
}

/// A tree of processes, by the id of its root.
#[cfg(windows)]
pub struct Group(std::cell::Cell<Option<u32>>);

#[cfg(windows)]
impl Group {
    pub fn spawn(command: &str, configure: impl FnOnce(&mut Command)) -> io::Result<(Self, Child)> {
        const CREATE_NO_WINDOW: u32 = 0x800_0000;
        let mut shell = Command::new("cmd");
        configure(shell.args(["/d", "/s", "/c"]).raw_arg(format!("\"{command}\"")).creation_flags(CREATE_NO_WINDOW));
        let child = shell.spawn()?;
        Ok((Self(child.id().into()), child))
    }

    /// Windows cannot ask a process without a window to end, so this ends them.
    pub fn terminate(&self) {
        if let Some(id) = self.0.take() {
            let mut taskkill = std::process::Command::new("taskkill");
            let _ = taskkill.args(["/t", "/f", "/pid", &id.to_string()]).stdin(Stdio::null()).output();
        }
    }

    pub async fn kill(self) {}
}

#[cfg(windows)]
impl Drop for Group {
    fn drop(&mut self) {
        self.terminate();
    }
}
