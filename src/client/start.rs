//! Starts the service by running this binary again.

use std::process::Stdio;
use std::time::Duration;

use tokio::process::{Child, Command};
use tokio::time::{Instant, sleep};

use super::Client;
use crate::api::{ClientKind, Context, Error, Result};
use crate::home::Home;

/// Each binary runs `service::run` when this is its only argument.
pub const SERVICE_ARGUMENT: &str = "--service";

const START_TIMEOUT: Duration = Duration::from_secs(20);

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
        // One that left in good order found the lock taken, perhaps by a service that was itself leaving.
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
    #[cfg(windows)]
    detach(&mut command);
    command.spawn().context("Cannot start the service")
}

#[cfg(windows)]
fn detach(command: &mut Command) {
    use std::io::{stderr, stdin, stdout};
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    const DETACHED_PROCESS: u32 = 0x8;
    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
    // A child gets every inheritable handle, so whoever reads our output would wait for the service to end.
    for stream in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
        // SAFETY: this only clears a flag, and fails harmlessly on a stream that we do not have.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}
