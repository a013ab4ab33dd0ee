//! Starts the service by running this binary again.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::traits::tokio::Stream as _;
use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep};

use super::Client;
use crate::api::{ClientKind, Context, Error, Result};
use crate::home::Home;

/// Each binary runs `service::run` when this is its only argument.
pub const SERVICE_ARGUMENT: &str = "--service";

const START_TIMEOUT: Duration = Duration::from_secs(20);

/// None if no service listens.
pub async fn open_socket(home: &Home) -> Result<Option<Stream>> {
    match Stream::connect(home.socket()?).await {
        // On Windows the pipe of an elevated service belongs to Administrators. That must stay so: the service writes
        // files and starts programs for its clients.
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => Err(Error::failed(format!(
            "The service for {} was started by an administrator or another user. \
             Run `webmcp stop` in a terminal with those rights, then try again.",
            home.path().display()
        ))),
        stream => Ok(stream.ok()),
    }
}

pub async fn connect_or_start(home: &Home, kind: ClientKind) -> Result<Client> {
    let deadline = Instant::now() + START_TIMEOUT;
    let mut service: Option<Child> = None;
    while Instant::now() < deadline {
        if let Some(client) = Client::connect_if_running(home, kind).await? {
            return Ok(client);
        }
        let exit = service.as_mut().and_then(|child| child.try_wait().ok().flatten());
        if exit.is_some_and(|status| !status.success()) {
            let output = service.expect("it has exited").wait_with_output().await.context("The service failed")?;
            return Err(Error::failed(String::from_utf8_lossy(&output.stderr).trim()));
        }
        // It exits with success if another service has the lock. That one may be stopping, so try again.
        if service.is_none() || exit.is_some() {
            service = Some(spawn(home)?);
        }
        sleep(Duration::from_millis(1)).await;
    }
    Err(Error::failed(format!("The service does not answer. Its log is in {}.", home.service_log().display())))
}

fn spawn(home: &Home) -> Result<Child> {
    let mut command = Command::new(std::env::current_exe().context("Cannot find this program's own file")?);
    command.arg(SERVICE_ARGUMENT).env("WEBMCP_HOME", home.path());
    // Its stderr is a pipe of ours, which carries the reason if it cannot start.
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    spawn_detached(command).context("Cannot start the service")
}

/// The service leaves our session by itself.
#[cfg(unix)]
fn spawn_detached(mut command: Command) -> io::Result<Child> {
    command.spawn()
}

#[cfg(windows)]
fn spawn_detached(mut command: Command) -> io::Result<Child> {
    use std::io::{stderr, stdin, stdout};
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    const DETACHED_PROCESS: u32 = 0x8;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    const CREATE_BREAKAWAY_FROM_JOB: u32 = 0x100_0000;
    // A child gets every inheritable handle, so whoever reads our output would wait for the service to end.
    for stream in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
        // SAFETY: this only clears a flag, and fails harmlessly on a stream that we do not have.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
    // An MCP host or an SSH session may end all of its job, while other clients still need the service.
    let flags = DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP;
    match command.creation_flags(flags | CREATE_BREAKAWAY_FROM_JOB).spawn() {
        // The job lets no process leave.
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => command.creation_flags(flags).spawn(),
        spawned => spawned,
    }
}
