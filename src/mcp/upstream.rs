//! The connection to the service, made again when it is next needed. No request is ever sent twice.

use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use tokio::sync::Mutex;

use crate::api::{Attach, ClientKind, Context, Error, ErrorCode, Result, Scope, Tool, Tools};
use crate::client::Client;
use crate::home::Home;

type AttachAttempt = Shared<BoxFuture<'static, Result<()>>>;

pub struct Upstream {
    home: Home,
    client: Mutex<Option<Client>>,
    endpoint: Option<String>,
    /// Each attempt may show the user a consent dialog, so requests share one, and one that was refused is the last.
    attempt: parking_lot::Mutex<Option<AttachAttempt>>,
}

impl Upstream {
    pub fn new(home: Home, endpoint: Option<String>) -> Self {
        Self { home, client: Mutex::default(), endpoint, attempt: Default::default() }
    }

    /// For the agent's own requests: starts the service and attaches it, if need be.
    ///
    /// After a refusal it goes on with the browsers that the user has connected by hand.
    pub async fn ready(&self) -> Result<Client> {
        let client = self.started().await?;
        if let Some(endpoint) = &self.endpoint {
            let attempt = self.attempt.lock().get_or_insert_with(|| attach(client.clone(), endpoint.clone())).clone();
            if let Err(error) = attempt.await
                && self.allow_new_attempt()
            {
                return Err(error);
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

    /// The tools that an agent may see. Finding none, it attaches again, as the browser may have been restarted.
    pub async fn tools(&self, scope: Scope) -> Result<Vec<Tool>> {
        let list = async || self.ready().await?.send(Tools { scope: scope.clone() }).await;
        let mut tools = list().await?;
        if tools.is_empty() && self.endpoint.is_some() && self.allow_new_attempt() {
            tools = list().await?;
        }
        if tools.is_empty() && self.attempt.lock().as_ref().is_some_and(was_refused) {
            return Err(Error::new(
                ErrorCode::Refused,
                "No tools are listed. The user did not allow the connection to the browser, and is not asked again. \
                 They can attach it in the inspector's window or with `webmcp attach`.",
            ));
        }
        Ok(tools)
    }

    fn alive(&self, slot: &Option<Client>) -> Option<Client> {
        let client = slot.clone().filter(|client| !client.is_closed());
        if client.is_none() {
            self.allow_new_attempt();
        }
        client
    }

    /// Forgets the last attempt if it has ended. False if it was refused.
    fn allow_new_attempt(&self) -> bool {
        let mut attempt = self.attempt.lock();
        attempt.take_if(|attempt| attempt.clone().now_or_never().is_some() && !was_refused(attempt));
        !attempt.as_ref().is_some_and(was_refused)
    }
}

/// Runs in a task of its own, as a cancelled request would leave its dialog open and the next one would add another.
fn attach(client: Client, endpoint: String) -> AttachAttempt {
    let task = tokio::spawn(async move { client.send(Attach { endpoint: Some(endpoint) }).await.map(drop) });
    task.map(|outcome| outcome.context("Cannot attach")?).boxed().shared()
}

fn was_refused(attempt: &AttachAttempt) -> bool {
    matches!(attempt.peek(), Some(Err(Error { code: ErrorCode::Refused, .. })))
}
