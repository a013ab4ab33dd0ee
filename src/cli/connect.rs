//! How commands reach a service.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::hint;
use crate::api::{ClientKind, Context, Error, GetStatus, Result, Scope, Status};
use crate::client::Client;
use crate::home::Home;

const PAUSE: Duration = Duration::from_millis(200);

/// Narrows a command to some of the open pages.
#[derive(clap::Args, Clone, Default)]
pub struct ScopeArgs {
    /// Only this origin, such as localhost:3000
    #[arg(long)]
    origin: Option<String>,
    /// Only this page: its id from `webmcp pages`, or the start of it
    #[arg(long, value_name = "ID")]
    page: Option<String>,
    /// Only this frame: its id from `webmcp tools`, or the start of it
    #[arg(long, value_name = "ID")]
    frame: Option<String>,
}

impl From<ScopeArgs> for Scope {
    fn from(ScopeArgs { origin, page, frame }: ScopeArgs) -> Self {
        Self { origin, page, frame, document: None }
    }
}

/// The data folder's service, started if need be.
pub async fn connect() -> Result<Client> {
    Client::connect(&Home::from_env()?, ClientKind::Cli).await
}

/// Waits for the next service. Starting one here would undo `webmcp stop`.
pub async fn reconnect(kind: ClientKind) -> Result<Client> {
    hint("The service has stopped. Waiting for it to start again.");
    let home = Home::from_env()?;
    loop {
        tokio::time::sleep(PAUSE).await;
        if let Some(client) = Client::connect_if_running(&home, kind).await? {
            return Ok(client);
        }
    }
}

/// From now on, Ctrl-C or a plain `kill` resolves this future and does not end the process.
pub fn interrupt() -> Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let signals = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt()), signal(SignalKind::terminate()))
    };
    #[cfg(windows)]
    let signals = (tokio::signal::windows::ctrl_c(), tokio::signal::windows::ctrl_break());
    let (mut first, mut second) = signals.0.and_then(|first| Ok((first, signals.1?))).context("Cannot catch Ctrl-C")?;
    Ok(async move {
        tokio::select! {
            _ = first.recv() => {}
            _ = second.recv() => {}
        }
    })
}

pub async fn unless<T>(interrupt: impl Future<Output = ()>, work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::select! {
        result = work => result,
        () = interrupt => Err(Error::failed("Interrupted.")),
    }
}

/// Shows the service's status to `look` now and then, for as long as `work` takes.
pub async fn watching<T>(
    client: &Client,
    work: impl Future<Output = Result<T>>,
    mut look: impl FnMut(Status),
) -> Result<T> {
    let watch = async {
        loop {
            tokio::time::sleep(PAUSE).await;
            look(client.send(GetStatus {}).await?);
        }
    };
    tokio::select! {
        biased;
        result = work => result,
        result = watch => result,
    }
}

/// The service has a working directory of its own, so every path that it is sent is absolute.
pub fn absolute(path: impl AsRef<Path>) -> Result<PathBuf> {
    let path = path.as_ref();
    std::path::absolute(path).map_err(|cause| Error::bad_input(format!("Cannot use {}: {cause}.", path.display())))
}

/// A URL or host as it was typed, or the absolute path of a file.
pub fn page_address(typed: &str) -> Result<String> {
    absolute_if(typed, Path::is_file)
}

/// A port or address as it was typed, or the absolute path of a profile folder.
pub fn endpoint(typed: &str) -> Result<String> {
    absolute_if(typed, |path| path.is_dir() && typed.parse::<u16>().is_err())
}

fn absolute_if(typed: &str, is_path: impl Fn(&Path) -> bool) -> Result<String> {
    let meant = typed.starts_with('.') || is_path(Path::new(typed));
    Ok(if meant { absolute(typed)?.display().to_string() } else { typed.to_owned() })
}

/// Reads an option's seconds.
pub fn milliseconds(seconds: &str) -> Result<u64, &'static str> {
    let seconds = seconds.parse::<f64>().ok().filter(|seconds| seconds.is_finite() && *seconds > 0.0);
    seconds.map(|seconds| (seconds * 1000.0).ceil() as u64).ok_or("give a number of seconds above 0, such as 2.5")
}
