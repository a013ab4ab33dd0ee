//! A model server that answers from a script, in any provider's wire format.
//!
//! It refuses what the provider would refuse, and then fails the test when it is dropped.

mod answer;
mod anthropic;
mod gemini;
mod http;
mod ollama;
mod openai;
mod protocol;
mod server;

use std::process::Command;
use std::sync::Arc;

use serde_json::Value;
use webmcp::api::{Message, ModelChoice, Provider, ToolSpec, Usage};

pub use self::answer::{Answer, Ending, Fault, Hold};
use self::http::Listener;
use self::server::Server;

pub struct ScriptedModel {
    server: Arc<Server>,
    listener: Listener,
}

/// What the model was sent, read back from the wire.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// How many came before it.
    pub number: usize,
    pub model: String,
    pub key: Option<String>,
    pub system: String,
    pub messages: Vec<Message>,
    pub tools: Vec<ToolSpec>,
    pub body: Value,
}

impl ScriptedModel {
    pub const NAME: &str = "scripted";
    /// Of each reply.
    pub const USAGE: Usage = Usage { input_tokens: 100, output_tokens: 10 };
    /// The tokens that it has room for, as an Ollama.
    pub const CONTEXT_LENGTH: usize = 32_768;

    /// The script runs on each connection's own thread. Any model's name and any key will do.
    pub fn start(provider: Provider, script: impl Fn(&Request) -> Answer + Send + Sync + 'static) -> Self {
        let server = Arc::new(Server::new(provider, Box::new(script)));
        let serving = server.clone();
        Self { server, listener: Listener::start(move |request, response| serving.serve(request, response)) }
    }

    pub fn port(&self) -> u16 {
        self.listener.port
    }

    pub fn base_url(&self) -> String {
        format!("http://127.0.0.1:{}{}", self.port(), self.server.protocol.base_path())
    }

    pub fn choice(&self) -> ModelChoice {
        ModelChoice { provider: self.server.provider, name: Self::NAME.into(), base_url: Some(self.base_url()) }
    }

    /// `--model=…` and `--base-url=…`.
    pub fn args(&self) -> [&'static str; 2] {
        [format!("--model={}", self.choice()), format!("--base-url={}", self.base_url())].map(|arg| &*arg.leak())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.server.requests.lock().unwrap().clone()
    }

    /// How often it was asked for its list of models.
    pub fn listings(&self) -> usize {
        *self.server.listings.lock().unwrap()
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        let refusals = self.server.refusals.lock().unwrap();
        assert!(refusals.is_empty() || std::thread::panicking(), "{} refused: {refusals:#?}", self.server.provider);
    }
}

impl Request {
    /// The user's last message.
    pub fn prompt(&self) -> &str {
        let last = self.messages.iter().rev().find_map(|message| match message {
            Message::User { text } => Some(text.as_str()),
            _ => None,
        });
        last.unwrap_or_default()
    }

    /// The results of the calls since the user's last message.
    pub fn results(&self) -> Vec<&str> {
        let turn = self.messages.rsplit(|message| matches!(message, Message::User { .. })).next().unwrap_or_default();
        let texts = turn.iter().filter_map(|message| match message {
            Message::Tool { text, .. } => Some(text.as_str()),
            _ => None,
        });
        texts.collect()
    }

    pub fn tool_names(&self) -> Vec<&str> {
        self.tools.iter().map(|tool| tool.name.as_str()).collect()
    }
}

/// Keeps a command from the user's own keys and models. Each default address becomes a port that nobody can have.
pub fn without_models(command: &mut Command) -> &mut Command {
    for name in ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY", "OLLAMA_API_KEY"] {
        command.env_remove(name);
    }
    for name in ["OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "OLLAMA_HOST"] {
        command.env(name, "http://127.0.0.1:0");
    }
    command.env("LLAMA_ARG_HOST", "127.0.0.1").env("LLAMA_ARG_PORT", "0").env_remove("WEBMCP_MODEL_TIMEOUT")
}
