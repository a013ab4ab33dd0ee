//! The connection to the service, made again when it is next needed. No request is ever sent twice.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use futures::FutureExt;
use tokio::sync::Mutex;

use crate::api::{Attach, ClientKind, Result, Scope, Tool, Tools};
use crate::client::Client;
use crate::home::Home;

pub struct Upstream {
    home: Home,
    client: Mutex<Option<Client>>,
    endpoint: Option<String>,
    /// Held during an attempt to attach, as each one may put a dialog before the user.
    attaching: Mutex<()>,
    attached: AtomicBool,
}

impl Upstream {
    pub fn new(home: Home, endpoint: Option<String>) -> Self {
        Self { home, client: Mutex::default(), endpoint, attaching: Mutex::default(), attached: false.into() }
    }

    /// For the agent's own requests: starts the service and attaches it, if need be.
    pub async fn ready(&self) -> Result<Client> {
        let client = self.started().await?;
        if self.endpoint.is_some() {
            let _attempt = self.attaching.lock().await;
            if !self.attached.load(Relaxed) {
                client.send(Attach { endpoint: self.endpoint.clone() }).await?;
                self.attached.store(true, Relaxed);
            }
        }
        Ok(client)
    }

    pub async fn started(&self) -> Result<Client> {
        let mut slot = self.client.lock().await;
        match self.alive(&slot) {
            Some(client) => Ok(client),
            None => Ok(slot.insert(Client::connect(&self.home, ClientKind::Mcp).await?).clone()),
        }
    }

    /// For background work, which must not undo `webmcp stop`.
    pub async fn running(&self) -> Option<Client> {
        let mut slot = self.client.lock().await;
        if self.alive(&slot).is_none() {
            *slot = Client::connect_if_running(&self.home, ClientKind::Mcp).await.ok().flatten();
        }
        slot.clone()
    }

    fn alive(&self, slot: &Option<Client>) -> Option<Client> {
        let client = slot.clone().filter(|client| client.closed().now_or_never().is_none());
        self.attached.fetch_and(client.is_some(), Relaxed);
        client
    }

    /// The tools that an agent may see. Finding none, it attaches again, as the browser may have been restarted.
    pub async fn tools(&self, scope: Scope) -> Result<Vec<Tool>> {
        let list = async || self.ready().await?.send(Tools { scope: scope.clone() }).await;
        let tools = list().await?;
        if tools.is_empty() && self.attached.swap(false, Relaxed) { list().await } else { Ok(tools) }
    }
}
