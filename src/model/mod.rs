//! Talks to a model: any provider's, a local one, or a recording of one.

mod address;
mod errors;
mod history;
pub mod keys;
pub mod local;
mod ollama;
pub mod recording;
mod reply;
mod request;
pub(crate) mod schema;
mod server;
mod store;
pub mod tokens;

use std::sync::Arc;

use parking_lot::Mutex;

pub use self::address::Address;
use self::recording::{Recording, Run, Runs};
use self::server::Server;
use crate::api::{Destination, ModelChoice, ModelError, Prompt, Provider, Reply, ReplyEvent, RequestPlan, Result};

/// Cheap to clone. Clones share their connections.
#[derive(Clone)]
pub struct Model {
    source: Source,
    run: Arc<Run>,
    /// Where its replies are gathered, while it is being recorded.
    recorded: Option<Arc<Mutex<Runs>>>,
}

#[derive(Clone)]
enum Source {
    Server(Arc<Server>),
    Recording(Arc<Recording>),
}

impl Model {
    /// Finds the key, and sends nothing. It may wait for the user to unlock the key store.
    pub fn new(choice: &ModelChoice) -> Result<Self> {
        Ok(Self::of(Source::Server(Arc::new(Server::new(choice)?))))
    }

    fn of(source: Source) -> Self {
        Self { source, run: Arc::default(), recorded: None }
    }

    pub fn choice(&self) -> &ModelChoice {
        match &self.source {
            Source::Server(server) => &server.choice,
            Source::Recording(recording) => &recording.choice,
        }
    }

    /// `PROVIDER:NAME`.
    pub fn name(&self) -> String {
        self.choice().to_string()
    }

    /// Where the prompts go, or the file that answers them.
    pub fn address(&self) -> String {
        match &self.source {
            Source::Server(server) => server.address.to_string(),
            Source::Recording(recording) => recording.path.display().to_string(),
        }
    }

    /// The model for one run of a case, by which a recording tells parallel runs apart. `setting` is what the case
    /// decides for the model besides its messages, such as instructions and mocked results.
    pub fn for_run(&self, case: &str, number: usize, setting: String) -> Self {
        Self { run: Arc::new(Run { case: case.into(), number, setting, ..Run::default() }), ..self.clone() }
    }

    /// Streams one whole reply, and retries after passing faults. Dropping the future ends the request.
    pub async fn reply(&self, prompt: &Prompt, mut on_event: impl FnMut(ReplyEvent)) -> Result<Reply, ModelError> {
        let reply = match &self.source {
            Source::Server(server) => server.reply(prompt, &mut on_event).await,
            Source::Recording(recording) => recording.reply(&self.run, prompt).inspect(|reply| {
                if !reply.text.is_empty() {
                    on_event(ReplyEvent::Text { text: reply.text.clone() })
                }
            }),
        };
        if let Some(runs) = &self.recorded {
            runs.lock().add(&self.run, prompt, &reply);
        }
        reply
    }
}

/// What to tell the user before some work that asks for at most this many replies.
pub fn plan(requests: usize, detail: &str) -> RequestPlan {
    let retries = server::MOST_RETRIES as usize;
    let summary = format!(
        "It makes at most {requests} requests. {detail} A request that the provider fails is retried up to {retries} times."
    );
    RequestPlan { requests, requests_with_retries: requests * (1 + retries), summary }
}

/// Where a model's prompts would go, and with which key. It sends nothing, and reads no saved key.
pub fn destination(choice: &ModelChoice) -> Result<Destination> {
    let address = Address::of(choice.provider, choice.base_url.as_deref())?;
    let key = keys::source(&address)?;
    let is_cloud_model = [":cloud", "-cloud"].iter().any(|end| choice.name.trim().ends_with(end));
    let relayed = address.is_local() && choice.provider == Provider::Ollama && is_cloud_model;
    Ok(Destination {
        address: address.to_string(),
        local: address.is_local() && !relayed,
        relayed,
        unencrypted: address.is_unencrypted(),
        problem: (key.is_none() && address.needs_key()).then(|| keys::missing(&address).message),
        key,
    })
}

/// The value of an environment variable, unless it is empty, as a CI service leaves a secret that it does not have.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}
