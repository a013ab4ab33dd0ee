//! Talks to a model: any provider's, a local one, or a recording of one.

mod address;
mod errors;
mod history;
pub mod keys;
pub mod local;
mod ollama;
mod reply;
mod request;
pub(crate) mod schema;
mod server;
mod store;

use std::sync::Arc;

pub use self::address::Address;
use self::server::Server;
use crate::api::{Destination, ModelChoice, ModelError, Prompt, Reply, ReplyEvent, Result};

/// Cheap to clone. Clones share their connections.
#[derive(Clone)]
pub struct Model(Arc<Server>);

impl Model {
    /// Finds the key, and sends nothing. It may wait for the user to unlock the key store.
    pub fn new(choice: &ModelChoice) -> Result<Self> {
        Ok(Self(Arc::new(Server::new(choice)?)))
    }

    pub fn choice(&self) -> &ModelChoice {
        &self.0.choice
    }

    /// `PROVIDER:NAME`.
    pub fn name(&self) -> String {
        self.0.choice.to_string()
    }

    /// Where the prompts go.
    pub fn address(&self) -> String {
        self.0.address.to_string()
    }

    /// The model for one run of a case, by which a recording tells parallel runs apart.
    pub fn for_run(&self, _case: &str, _run: usize) -> Self {
        self.clone()
    }

    /// Streams one whole reply, and retries after passing faults. Dropping the future ends the request.
    pub async fn reply(&self, prompt: &Prompt, mut on_event: impl FnMut(ReplyEvent)) -> Result<Reply, ModelError> {
        self.0.reply(prompt, &mut on_event).await
    }
}

/// Where a model's prompts would go, and with which key. It sends nothing, and reads no saved key.
pub fn destination(choice: &ModelChoice) -> Result<Destination> {
    let address = Address::of(choice.provider, choice.base_url.as_deref())?;
    let key = keys::source(&address)?;
    Ok(Destination {
        address: address.to_string(),
        local: address.is_local(),
        unencrypted: address.is_unencrypted(),
        problem: (key.is_none() && address.needs_key()).then(|| keys::missing(&address).message),
        key,
    })
}

/// The value of an environment variable, unless it is empty, as a CI service leaves a secret that it does not have.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
