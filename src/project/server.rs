//! The app's dev server: started, waited for, and stopped with its children.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::net::TcpStream;
use tokio::process::{Child, ChildStdin};
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::task::TaskTracker;
use url::{Host, Url};

use super::group::Group;
use crate::api::{Context, Error, Result};

const PAUSE: Duration = Duration::from_millis(50);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// How long a server has to end by itself once it is asked to.
const GRACE: Duration = Duration::from_secs(5);
/// How long to wait for the last words of a server that has exited, whose children may keep its output open.
const OUTPUT_WAIT: Duration = Duration::from_secs(1);
const OUTPUT_BYTES: usize = 16 << 10;
const OUTPUT_LINES: usize = 25;

/// What a project says of its server.
#[derive(Clone, Debug)]
pub struct ServerCommand {
    pub command: String,
    pub folder: PathBuf,
    /// It answers once the server is ready.
    pub url: Url,
    pub timeout: Duration,
    /// The file and line that set it, for messages.
    pub place: String,
}

/// Dropping it ends its processes too, without waiting.
pub struct Server {
    settings: ServerCommand,
    group: Group,
    child: Child,
    /// Some dev servers exit when their input ends.
    _input: Option<ChildStdin>,
    output: Arc<Mutex<VecDeque<u8>>>,
    readers: TaskTracker,
}

impl ServerCommand {
    /// Whether something listens at the address already.
    pub async fn is_running(&self) -> bool {
        let host = match self.local_url().host() {
            Some(Host::Ipv6(address)) => address.to_string(),
            host => host.map(|host| host.to_string()).unwrap_or_default(),
        };
        let connect = TcpStream::connect((host, self.url.port_or_known_default().unwrap_or_default()));
        matches!(timeout(CONNECT_TIMEOUT, connect).await, Ok(Ok(_)))
    }

    /// A proxy or a container listens before the app behind it is ready. Of an https server, we see only that it listens.
    async fn is_ready(&self, http: &reqwest::Client) -> bool {
        if self.url.scheme() != "http" {
            return self.is_running().await;
        }
        http.get(self.local_url()).send().await.is_ok_and(|response| !matches!(response.status().as_u16(), 502..=504))
    }

    /// Browsers take every name under `localhost` for this machine, and not every system does.
    fn local_url(&self) -> Url {
        let mut url = self.url.clone();
        if url.domain().is_some_and(|name| name.ends_with(".localhost")) {
            let _ = url.set_host(Some("localhost"));
        }
        url
    }

    pub fn start(&self) -> Result<Server> {
        let attempt = format!("Cannot run `{}`", self.command);
        let (group, mut child) = Group::spawn(&self.command, |shell| {
            // Many dev servers would open a tab in the user's browser.
            shell.current_dir(&self.folder).env("BROWSER", "none");
            shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        })
        .context(attempt)?;
        let (output, readers) = (Arc::<Mutex<_>>::default(), TaskTracker::new());
        readers.spawn(keep_end(child.stdout.take().expect("it is piped"), output.clone()));
        readers.spawn(keep_end(child.stderr.take().expect("it is piped"), output.clone()));
        readers.close();
        Ok(Server { settings: self.clone(), group, _input: child.stdin.take(), child, output, readers })
    }
}

impl Server {
    pub async fn wait_until_ready(&mut self) -> Result<()> {
        let settings = self.settings.clone();
        let http = crate::http::plain_client().build();
        let http = http.context("Cannot ask the server")?;
        let ready = async {
            while !settings.is_ready(&http).await {
                sleep(PAUSE).await;
            }
        };
        let answered = tokio::select! {
            ready = timeout_at(Instant::now() + settings.timeout, ready) => ready.is_ok(),
            _ = self.child.wait() => false,
        };
        if answered {
            return Ok(());
        }
        let (url, seconds) = (&settings.url, settings.timeout.as_secs_f64());
        self.check_alive().await?;
        Err(self.failure(&format!(
            "did not answer at {url} within {seconds} s. Check that it serves this address, or raise server.timeout"
        )))
    }

    /// Whether it still runs, and is what these settings would start.
    pub fn is_serving(&mut self, wanted: &ServerCommand) -> bool {
        let ours = &self.settings;
        (&ours.command, &ours.folder, &ours.url) == (&wanted.command, &wanted.folder, &wanted.url)
            && matches!(self.child.try_wait(), Ok(None))
    }

    /// Fails, with its last output, if it has exited.
    pub async fn check_alive(&mut self) -> Result<()> {
        let Ok(Some(status)) = self.child.try_wait() else { return Ok(()) };
        let _ = timeout(OUTPUT_WAIT, self.readers.wait()).await;
        let how = status.code().map_or(format!("ended by {status}"), |code| format!("exited with status {code}"));
        Err(self.failure(&format!("{how}. It must keep running: try it yourself, or correct server.command")))
    }

    fn failure(&self, what: &str) -> Error {
        let ServerCommand { command, place, .. } = &self.settings;
        Error::failed(format!("{place}: The server `{command}` {what}.\n{}", self.last_output()))
    }

    fn last_output(&self) -> String {
        let bytes = Vec::from(self.output.lock().clone());
        let text = anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string();
        // The first line of a full buffer is cut, perhaps within a secret that would then not be recognised.
        let lines = text.split(['\n', '\r']).skip(usize::from(bytes.len() == OUTPUT_BYTES));
        let lines: Vec<_> = lines.filter(|line| !line.trim().is_empty()).map(|line| format!("\n  {line}")).collect();
        match &lines[lines.len().saturating_sub(OUTPUT_LINES)..] {
            [] => "It printed nothing.".into(),
            last => format!("Its last output:{}", last.concat()),
        }
    }

    /// Returns once its processes are gone.
    pub async fn stop(mut self) {
        self.group.terminate();
        // Its children share its output, which therefore ends with the last of them.
        let _ = timeout(GRACE, async { tokio::join!(self.child.wait(), self.readers.wait()) }).await;
        self.group.kill().await;
        let _ = timeout(OUTPUT_WAIT, async { tokio::join!(self.child.wait(), self.readers.wait()) }).await;
    }
}

async fn keep_end(mut stream: impl AsyncRead + Unpin, output: Arc<Mutex<VecDeque<u8>>>) {
    let mut chunk = vec![0; OUTPUT_BYTES];
    while let Ok(length @ 1..) = stream.read(&mut chunk).await {
        let mut output = output.lock();
        output.extend(&chunk[..length]);
        let excess = output.len().saturating_sub(OUTPUT_BYTES);
        output.drain(..excess);
    }
}
