//! A model on a server: one request, and when to make it again.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBuilder};
use tokio::sync::OnceCell;

use super::errors::Failure;
use super::keys::{self, Key};
use super::{Address, ollama, reply, variable};
use crate::api::{
    Context, Error, ModelChoice, ModelError, ModelErrorKind, Prompt, Provider, Reply, ReplyEvent, Result,
};

pub const TIMEOUT_VARIABLE: &str = "WEBMCP_MODEL_TIMEOUT";
/// A model on a CPU reads a long prompt for minutes before its first word.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
const FIRST_WAIT: Duration = Duration::from_millis(500);
/// A server that asks for a longer wait is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub struct Server {
    pub choice: ModelChoice,
    pub address: Address,
    pub key: Option<Key>,
    pub http: reqwest::Client,
    pub genai: genai::Client,
    /// How long it may be silent.
    pub timeout: Duration,
    /// In tokens, if it is an Ollama that says so.
    pub context_length: OnceCell<Option<usize>>,
}

impl Server {
    pub fn new(choice: &ModelChoice) -> Result<Self> {
        // The window's choice has not been through the parser.
        let choice = ModelChoice { base_url: choice.base_url.clone(), ..choice.to_string().parse()? };
        let address = Address::of(choice.provider, choice.base_url.as_deref())?;
        let (key, http) = (keys::find(&address)?, address.client()?);
        let genai = genai::Client::builder().with_reqwest(http.clone()).build().context("Cannot prepare the model")?;
        Ok(Self { choice, address, key, http, genai, timeout: timeout()?, context_length: OnceCell::new() })
    }

    pub async fn reply(&self, prompt: &Prompt, on_event: &mut impl FnMut(ReplyEvent)) -> Result<Reply, ModelError> {
        let mut waits = ExponentialBuilder::new().with_min_delay(FIRST_WAIT).with_jitter().without_max_times().build();
        let mut retries = 0;
        loop {
            let failure = match self.attempt(prompt, on_event).await {
                Ok(reply) => return Ok(Reply { retries, ..reply }),
                Err(failure) => failure,
            };
            let wait = failure.retry_after.or(waits.next()).filter(|wait| *wait <= LONGEST_WAIT);
            let error = ModelError { retries, ..failure.explain(self) };
            let Some(wait) = wait.filter(|_| retries < most_retries(error.kind)) else { return Err(error) };
            on_event(ReplyEvent::Retry { error, seconds: wait.as_secs_f64() });
            tokio::time::sleep(wait).await;
            retries += 1;
        }
    }

    async fn attempt(&self, prompt: &Prompt, on_event: &mut impl FnMut(ReplyEvent)) -> Result<Reply, Failure> {
        let reply = reply::stream(self, prompt, on_event).await?;
        if self.choice.provider == Provider::Ollama {
            ollama::check_fit(self, prompt).await?;
        }
        Ok(reply)
    }
}

/// Whatever the errors are.
pub const MOST_RETRIES: u32 = 7;

fn most_retries(kind: ModelErrorKind) -> u32 {
    match kind {
        // Together these waits outlast a limit for each minute.
        ModelErrorKind::RateLimit => MOST_RETRIES,
        ModelErrorKind::Server | ModelErrorKind::CutShort => 3,
        ModelErrorKind::Unreachable => 2,
        ModelErrorKind::Stalled => 1,
        _ => 0,
    }
}

fn timeout() -> Result<Duration> {
    let Some(text) = variable(TIMEOUT_VARIABLE) else { return Ok(DEFAULT_TIMEOUT) };
    let seconds = text.parse().ok().filter(|seconds| *seconds > 0.0 && *seconds <= 86_400.0);
    let refusal = || Error::bad_input(format!("{TIMEOUT_VARIABLE} must be seconds, above 0 and at most 86400."));
    seconds.map(Duration::from_secs_f64).ok_or_else(refusal)
}
