//! Who is connected, and whether any of them can show an ask to a person.

use std::process::Stdio;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::watch;

use super::Service;
use crate::api::{ClientKind, Environment, Error, Hello, Result, VERSION};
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

    pub fn environment(&self) -> Environment {
        self.hello.get().map(|hello| hello.environment.clone()).unwrap_or_default()
    }
}

#[derive(Default)]
pub struct Clients {
    connected: watch::Sender<Vec<Arc<Client>>>,
    /// That of the latest client which had a display.
    desktop: Mutex<Option<Environment>>,
    window_started: Mutex<Option<Instant>>,
}

impl Clients {
    pub fn join(&self) -> Arc<Client> {
        let client = Arc::new(Client::default());
        self.connected.send_modify(|connected| connected.push(client.clone()));
        client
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
        client.hello.set(hello).map_err(|_| Error::bad_input("This client has said who it is already."))
    }

    pub fn watch(&self) -> watch::Receiver<Vec<Arc<Client>>> {
        self.connected.subscribe()
    }

    pub fn kinds(&self) -> Vec<ClientKind> {
        self.connected.borrow().iter().map(|client| client.kind()).collect()
    }

    /// Makes sure that an ask will be seen, by starting the window if need be.
    pub fn summon_person(&self, home: &Home) -> bool {
        if self.kinds().iter().any(|kind| matches!(kind, ClientKind::Window | ClientKind::Approver)) {
            return true;
        }
        let mut started = self.window_started.lock();
        if started.is_none_or(|started| started.elapsed() > WINDOW_START) {
            *started = self.start_window(home).map(|()| Instant::now());
        }
        started.is_some()
    }

    fn start_window(&self, home: &Home) -> Option<()> {
        let name = format!("webmcp-inspector{}", std::env::consts::EXE_SUFFIX);
        let mut command = tokio::process::Command::new(std::env::current_exe().ok()?.with_file_name(name));
        command.envs(&self.desktop.lock().as_ref()?.0).env("WEBMCP_HOME", home.path());
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok().map(drop)
    }
}

impl Service {
    /// A client has hung up.
    pub(super) fn dismiss(&'static self, client: &Arc<Client>) {
        self.clients.connected.send_modify(|connected| connected.retain(|other| !Arc::ptr_eq(other, client)));
        self.cancel_calls_of(client);
        if client.kind() == ClientKind::Scratch {
            self.stopping.cancel();
        }
    }
}
