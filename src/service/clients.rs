//! Who is connected, and whether any of them can show an ask to a person.

use std::process::Stdio;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::api::{ClientKind, Environment, Error, Hello, Result, Revisions, VERSION};
use crate::home::Home;

/// How long a window that we started gets to connect before we would start another.
const WINDOW_START: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Client {
    hello: OnceLock<Hello>,
    /// Whole calls can be large, so they are fetched for one request at a time.
    pub reading: tokio::sync::Mutex<()>,
}

impl Client {
    pub fn kind(&self) -> ClientKind {
        self.hello.get().map_or(ClientKind::Cli, |hello| hello.kind)
    }

    pub fn shows_asks(&self) -> bool {
        matches!(self.kind(), ClientKind::Window | ClientKind::Approver)
    }

    pub fn environment(&self) -> Environment {
        self.hello.get().map(|hello| hello.environment.clone()).unwrap_or_default()
    }
}

pub struct Clients {
    home: Home,
    revisions: watch::Sender<Revisions>,
    connected: watch::Sender<Vec<Arc<Client>>>,
    /// The environment of the latest client that had a display, in which the window can be started.
    desktop: Mutex<Option<Environment>>,
    window_started: Mutex<Option<Instant>>,
}

impl Clients {
    pub fn new(home: Home, revisions: watch::Sender<Revisions>) -> Self {
        let (connected, desktop, window_started) = Default::default();
        Self { home, revisions, connected, desktop, window_started }
    }

    pub fn join(&self) -> Arc<Client> {
        let client = Arc::new(Client::default());
        self.connected.send_modify(|connected| connected.push(client.clone()));
        client
    }

    pub fn leave(&self, client: &Arc<Client>) {
        self.connected.send_modify(|connected| connected.retain(|other| !Arc::ptr_eq(other, client)));
        self.revisions.send_modify(|revisions| revisions.clients += 1);
    }

    pub fn greet(&self, client: &Client, hello: Hello) -> Result<()> {
        if hello.version != VERSION {
            return Err(Error::failed(format!(
                "A service of version {VERSION} is running, and this is version {}. End it with `webmcp stop`, then try again.",
                hello.version
            )));
        }
        if hello.environment.has_desktop() {
            *self.desktop.lock() = Some(hello.environment.clone());
        }
        if hello.kind == ClientKind::Window {
            *self.window_started.lock() = None;
        }
        client.hello.set(hello).map_err(|_| Error::bad_input("This client has said who it is already."))?;
        self.revisions.send_modify(|revisions| revisions.clients += 1);
        Ok(())
    }

    pub fn watch(&self) -> watch::Receiver<Vec<Arc<Client>>> {
        self.connected.subscribe()
    }

    pub fn kinds(&self) -> Vec<ClientKind> {
        self.connected.borrow().iter().map(|client| client.kind()).collect()
    }

    /// Whether a client shows asks, or soon will. It starts the window if need be.
    pub fn ensure_approver(&self) -> bool {
        if self.connected.borrow().iter().any(|client| client.shows_asks()) {
            return true;
        }
        let mut started = self.window_started.lock();
        if started.is_none_or(|started| started.elapsed() > WINDOW_START) {
            *started = self.start_window().map(|()| Instant::now());
        }
        started.is_some()
    }

    fn start_window(&self) -> Option<()> {
        let name = format!("webmcp-inspector{}", std::env::consts::EXE_SUFFIX);
        let mut command = tokio::process::Command::new(std::env::current_exe().ok()?.with_file_name(name));
        command.envs(&self.desktop.lock().as_ref()?.0).env("WEBMCP_HOME", self.home.path());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok().map(drop)
    }
}
