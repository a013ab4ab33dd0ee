//! What a model is sent and what it answers, the same for every provider.

use std::fmt;
use std::ops::{Add, AddAssign};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{Error, ErrorCode};

/// A protocol, and by default its maker's server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    OpenAi,
    Anthropic,
    Gemini,
    Ollama,
}

impl Provider {
    pub const ALL: [Self; 4] = [Self::OpenAi, Self::Anthropic, Self::Gemini, Self::Ollama];
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
        })
    }
}

impl FromStr for Provider {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|it| it.to_string().eq_ignore_ascii_case(text)).ok_or_else(|| {
            Error::bad_input(format!(
                "\"{text}\" is not a provider. Use openai, anthropic, gemini or ollama. For another server, name the \
                 protocol that it speaks and give its address with --base-url."
            ))
        })
    }
}

/// A model and its server. It holds no key, and prints as `PROVIDER:NAME`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelChoice {
    pub provider: Provider,
    pub name: String,
    /// None for the provider's own server.
    pub base_url: Option<String>,
}

impl fmt::Display for ModelChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.provider, self.name)
    }
}

impl FromStr for ModelChoice {
    type Err = Error;

    /// The name may hold colons, as in `ollama:qwen3:8b`.
    fn from_str(text: &str) -> Result<Self, Error> {
        let Some((provider, name)) = text.split_once(':').filter(|(_, name)| !name.trim().is_empty()) else {
            return Err(Error::bad_input(format!(
                "\"{text}\" is not a model. Write PROVIDER:NAME, such as ollama:qwen3, where the provider is openai, \
                 anthropic, gemini or ollama."
            )));
        };
        Ok(Self { provider: provider.trim().parse()?, name: name.trim().into(), base_url: None })
    }
}

/// One request to a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Prompt {
    /// Not sent if it is empty.
    pub system: String,
    pub messages: Vec<Message>,
    pub tools: Vec<ToolSpec>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "role", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Message {
    User {
        text: String,
    },
    Assistant {
        text: String,
        calls: Vec<ToolCall>,
        #[serde(default)]
        thoughts: Vec<Thought>,
    },
    /// The result of a call of the last assistant message.
    Tool {
        call_id: String,
        name: String,
        text: String,
    },
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into() }
    }

    pub fn assistant(text: impl Into<String>, calls: Vec<ToolCall>) -> Self {
        Self::Assistant { text: text.into(), calls, thoughts: Vec::new() }
    }

    pub fn result(call: &ToolCall, text: impl Into<String>) -> Self {
        Self::Tool { call_id: call.id.clone(), name: call.name.clone(), text: text.into() }
    }
}

/// A call that a model asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolCall {
    /// Unique in its conversation.
    pub id: String,
    pub name: String,
    /// An object, which is empty if `malformed` is set.
    pub arguments: Value,
    /// What the model wrote as the arguments, if that is no JSON object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub malformed: Option<String>,
    /// Gemini's thought signature, which it wants back with the call.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub signature: Option<String>,
}

impl ToolCall {
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: Value) -> Self {
        Self { id: id.into(), name: name.into(), arguments, malformed: None, signature: None }
    }
}

/// Reasoning that a provider wants back with its reply. No other provider is sent it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Thought {
    /// Anthropic's `thinking` block.
    Signed { text: String, signature: String },
    /// Anthropic's `redacted_thinking` block.
    Encrypted { data: String },
    /// The `reasoning_content` of some servers with OpenAI's protocol.
    Plain { text: String },
}

/// A tool as a model is offered it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
}

/// A model's whole answer to a prompt.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub thoughts: Vec<Thought>,
    pub usage: Usage,
    /// The requests that failed before the one that answered.
    pub retries: u32,
}

impl Reply {
    /// The reply as the next prompt must repeat it.
    pub fn message(&self) -> Message {
        Message::Assistant { text: self.text.clone(), calls: self.calls.clone(), thoughts: self.thoughts.clone() }
    }
}

/// The progress of a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum ReplyEvent {
    /// The next piece of the text.
    Text { text: String },
    /// The request failed, and is made again after a wait. The text so far is void.
    Retry { error: ModelError, seconds: f64 },
}

/// Tokens, as the provider counts them. Both are 0 if it gives no count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input_tokens: u64,
    /// Reasoning included.
    pub output_tokens: u64,
}

impl Add for Usage {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input_tokens: self.input_tokens + other.input_tokens,
            output_tokens: self.output_tokens + other.output_tokens,
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl std::iter::Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), Add::add)
    }
}

/// Why a model gave no whole reply. It is never a tool's failure.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ModelError {
    pub kind: ModelErrorKind,
    /// Names the cause and the way out. It quotes the server, so it is untrusted text, but holds no key.
    pub message: String,
    /// The requests that failed before this one.
    #[serde(default)]
    pub retries: u32,
}

impl ModelError {
    pub fn new(kind: ModelErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), retries: 0 }
    }
}

impl fmt::Display for ModelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ModelError {}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        Self::new(ErrorCode::Failed, error.message)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ModelErrorKind {
    /// The key is missing or wrong, or may not use the model.
    Key,
    /// The account has no credit left.
    Quota,
    /// Nothing answers at the address.
    Unreachable,
    /// What answers there does not speak the protocol.
    WrongServer,
    UnknownModel,
    /// The model cannot call tools.
    NoTools,
    RateLimit,
    /// The server failed, or is overloaded.
    Server,
    /// The server stopped sending.
    Stalled,
    /// The stream ended before the reply did.
    CutShort,
    /// The prompt does not fit the model's context.
    Context,
    /// The reply ran into the model's limit of tokens, or our limit of size.
    TooLong,
    /// The provider's filter stopped the prompt or the reply.
    Blocked,
    /// The server refused the request for another reason.
    Rejected,
    /// The recording was made with other tools or cases.
    Stale,
}

impl ModelErrorKind {
    /// Whether requests for other cases would fail as well, so that a batch of runs should stop.
    pub fn is_fatal(self) -> bool {
        use ModelErrorKind::*;
        matches!(self, Key | Quota | Unreachable | WrongServer | UnknownModel | NoTools | Stale)
    }
}

/// Where a model's requests go, and with which key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Destination {
    pub address: String,
    /// The prompts stay on this machine.
    pub local: bool,
    /// A local Ollama passes the prompts for this model on to its cloud.
    pub relayed: bool,
    /// The address is on another machine, and is not `https`.
    pub unencrypted: bool,
    pub key: Option<KeySource>,
    /// Why no request can be made, such as a missing key.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum KeySource {
    Variable { name: String },
    Store,
}

/// A model server that is running on this machine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LocalServer {
    /// Ollama or llama.cpp.
    pub name: String,
    pub address: String,
    pub models: Vec<ModelChoice>,
}
