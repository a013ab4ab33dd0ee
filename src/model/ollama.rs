//! Ollama drops the start of a prompt that does not fit, and answers as if nothing had happened.

use serde_json::{Value, json};

use super::errors::Failure;
use super::local::get_json;
use super::server::Server;
use super::tokens;
use crate::api::{Message, ModelErrorKind, Prompt};

/// A shorter prompt fits any context that Ollama chooses.
const SAFE_BYTES: usize = 4096;

/// Fails if the prompt was larger than the context. Ollama tells its size only once the model is loaded.
pub async fn check_fit(server: &Server, prompt: &Prompt) -> Result<(), Failure> {
    let text = text_of(prompt);
    if text.len() < SAFE_BYTES {
        return Ok(());
    }
    match *server.context_length.get_or_init(|| context_length(server)).await {
        Some(length) if text.len() > length && fewest_tokens(&text) > length => {
            Err(Failure::new(ModelErrorKind::Context, format!("Ollama gives it {length} tokens, and drops the rest")))
        }
        _ => Ok(()),
    }
}

async fn context_length(server: &Server) -> Option<usize> {
    let request = server.http.get(format!("{}/api/ps", server.address));
    let loaded = get_json(server.key.iter().fold(request, |request, key| request.bearer_auth(&key.text))).await?;
    let plain = |name: &str| name.trim_end_matches(":latest").to_lowercase();
    let is_ours = |model: &&Value| model["name"].as_str().map(plain) == Some(plain(&server.choice.name));
    let length = loaded["models"].as_array()?.iter().find(is_ours)?["context_length"].as_u64()?;
    length.try_into().ok().filter(|length| *length > 0)
}

/// Less than any template makes of it, so that a prompt which fits is not refused.
fn text_of(prompt: &Prompt) -> String {
    let tools = prompt.tools.iter().map(|tool| json!([tool.name, tool.description, tool.input_schema]).to_string());
    let messages = prompt.messages.iter().map(|message| match message {
        Message::User { text } | Message::Tool { text, .. } => text.clone(),
        Message::Assistant { text, calls, .. } => {
            calls.iter().fold(text.clone(), |text, call| format!("{text} {} {}", call.name, call.arguments))
        }
    });
    [prompt.system.clone()].into_iter().chain(tools).chain(messages).collect()
}

/// Other scripts are counted low, because many models need far fewer tokens for them than our table does.
fn fewest_tokens(text: &str) -> usize {
    let (ascii, other): (String, String) = text.chars().partition(char::is_ascii);
    tokens::count(&ascii) + other.chars().count() / 4
}
