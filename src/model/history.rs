//! A conversation in a form that its provider accepts, also if it was stopped halfway or began with another model.

use genai::chat::{self, ChatMessage, ContentPart, ToolResponse};
use serde_json::json;

use super::schema;
use crate::api::{Message, Provider, Thought, ToolCall};

/// Starts the id of a call that came with no usable one.
pub const OWN_ID: &str = "local_";
const NO_RESULT: &str = "The call was stopped, and has no result.";
/// What Gemini documents for a call that it did not make itself.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub fn messages(provider: Provider, history: &[Message]) -> Vec<ChatMessage> {
    let mut messages = Vec::new();
    for turn in history.chunk_by(|_, next| matches!(next, Message::Tool { .. })) {
        let mut results: Vec<_> = turn
            .iter()
            .filter_map(|message| match message {
                Message::Tool { call_id, name, text } => Some((call_id, name, text)),
                _ => None,
            })
            .collect();
        match &turn[0] {
            Message::User { text } => messages.push(ChatMessage::user(text)),
            Message::Assistant { text, calls, thoughts } => {
                messages.extend(assistant(provider, text, calls, thoughts));
                let responses = calls.iter().map(|call| {
                    let found = results.iter().position(|(id, ..)| **id == call.id).map(|at| results.remove(at));
                    let text = found.map_or(NO_RESULT, |(.., text)| text);
                    ToolResponse::new(id(provider, call), text).with_fn_name(&call.name)
                });
                match provider {
                    // genai keeps only the last result of a message for Ollama.
                    Provider::Ollama => messages.extend(responses.map(ChatMessage::tool)),
                    _ if calls.is_empty() => {}
                    _ => messages.push(ChatMessage::tool(responses.collect::<Vec<_>>())),
                }
            }
            Message::Tool { .. } => {}
        }
        // Providers refuse a result that answers no call.
        messages.extend(results.iter().map(|(_, name, text)| ChatMessage::user(format!("{name} returned: {text}"))));
    }
    messages
}

/// None for an empty reply, which providers give but do not take back.
fn assistant(provider: Provider, text: &str, calls: &[ToolCall], thoughts: &[Thought]) -> Option<ChatMessage> {
    let text = Some(text).filter(|text| !text.trim().is_empty());
    if text.is_none() && calls.is_empty() {
        return None;
    }
    let calls = calls.iter().enumerate().map(|(at, call)| {
        let signature = call.signature.clone().or_else(|| (at == 0).then(|| NO_SIGNATURE.into()));
        ContentPart::ToolCall(chat::ToolCall {
            call_id: id(provider, call),
            fn_name: call.name.clone(),
            fn_arguments: schema::sent_arguments(provider, &call.arguments),
            thought_signatures: signature.filter(|_| provider == Provider::Gemini).map(|signature| vec![signature]),
        })
    });
    let thoughts = thoughts.iter().flat_map(|it| thought(provider, it));
    let parts: Vec<_> = thoughts.chain(text.map(|text| ContentPart::Text(text.into()))).chain(calls).collect();
    Some(ChatMessage::assistant(parts))
}

fn thought(provider: Provider, thought: &Thought) -> Vec<ContentPart> {
    match (provider, thought.clone()) {
        (Provider::Anthropic, Thought::Signed { text, signature }) => {
            vec![ContentPart::ThoughtSignature(signature), ContentPart::ReasoningContent(text)]
        }
        (Provider::Anthropic, Thought::Encrypted { data }) => {
            vec![ContentPart::from_custom(json!({ "type": "redacted_thinking", "data": data }), None)]
        }
        (Provider::OpenAi, Thought::Plain { text }) => vec![ContentPart::ReasoningContent(text)],
        _ => Vec::new(),
    }
}

fn id(provider: Provider, call: &ToolCall) -> String {
    match (provider, call.id.strip_prefix(OWN_ID)) {
        // genai leaves out an id of this form, and Gemini gave none.
        (Provider::Gemini, Some(number)) => format!("call#{}#{number}", call.name),
        (Provider::Anthropic, _) => call.id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_"),
        _ => call.id.clone(),
    }
}
