//! Reads a stream into a whole reply, or finds that it is not whole.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::StreamExt;
use genai::chat::{self, ChatStreamEvent, ContentPart, StopReason, StreamEnd};
use parking_lot::Mutex;
use serde_json::{Map, Value, json};

use super::errors::Failure;
use super::history::OWN_ID;
use super::server::Server;
use super::{request, schema};
use crate::api::{Message, ModelErrorKind as Kind, Prompt, Provider, Reply, ReplyEvent, Thought, ToolCall, Usage};

/// Of text, reasoning and arguments together: some 60,000 tokens.
const MAX_BYTES: usize = 256 << 10;
/// For a reply that never ends and hardly grows.
const MAX_DURATION: Duration = Duration::from_secs(3600);

/// What genai does not pass on from the stream.
#[derive(Default)]
struct Frames {
    /// It may hold an error of Ollama's, or Gemini's reason to stop.
    last: String,
    /// Servers that call their reasoning by this name want it back. Others refuse it.
    has_reasoning_content: bool,
    /// genai drops a call that has no index.
    has_call: bool,
}

pub async fn stream(server: &Server, prompt: &Prompt, on_event: &mut impl FnMut(ReplyEvent)) -> Result<Reply, Failure> {
    let frames = Arc::new(Mutex::new(Frames::default()));
    let mut text = String::new();
    let ended = read(server, prompt, frames.clone(), |piece| {
        text.push_str(&piece);
        on_event(ReplyEvent::Text { text: piece });
    });
    let ended = ended.await;
    let frames = std::mem::take(&mut *frames.lock());
    let mut reply = match ended.and_then(|end| check_end(end, &frames.last)) {
        Ok(end) => whole(server.choice.provider, prompt, end, &frames)?,
        Err(failure) if failure.is_malformed_call() => {
            let call = unparsed_call(prompt, failure.quote(server));
            Reply { calls: vec![call], ..Reply::default() }
        }
        Err(failure) => return Err(failure),
    };
    give_ids(&mut reply.calls, &prompt.messages);
    Ok(Reply { text, ..reply })
}

/// None if the stream closed before its last event.
async fn read(
    server: &Server,
    prompt: &Prompt,
    frames: Arc<Mutex<Frames>>,
    mut on_text: impl FnMut(String),
) -> Result<Option<StreamEnd>, Failure> {
    let (target, request, options) = request::build(server, prompt);
    let seen = frames.clone();
    let options = options.with_raw_frame_fn(move |_, frame| {
        let mut seen = seen.lock();
        seen.has_reasoning_content |= frame.data.contains("\"reasoning_content\"");
        seen.has_call |= frame.data.contains("\"arguments\":") && frame.data.contains("\"tool_calls\":");
        if !frame.data.is_empty() {
            frame.data.clone_into(&mut seen.last);
        }
    });
    let failure = |error| Failure::of_error(error, &frames.lock().last);
    let mut events = server.genai.exec_chat_stream(target, request, Some(&options)).await.map_err(failure)?.stream;
    let (started, mut bytes, mut arguments) = (Instant::now(), 0, 0);
    while bytes + arguments <= MAX_BYTES && started.elapsed() < MAX_DURATION {
        let Ok(event) = tokio::time::timeout(server.timeout, events.next()).await else {
            return Err(Failure::new(Kind::Stalled, ""));
        };
        match event.transpose().map_err(failure)? {
            None => return Ok(None),
            Some(ChatStreamEvent::End(end)) => return Ok(Some(end)),
            Some(ChatStreamEvent::Chunk(chunk)) => {
                bytes += chunk.content.len();
                on_text(chunk.content);
            }
            Some(ChatStreamEvent::ReasoningChunk(chunk)) => bytes += chunk.content.len(),
            // A text is all of one call's arguments so far, and anything else is a whole call.
            Some(ChatStreamEvent::ToolCallChunk(chunk)) => match &chunk.tool_call.fn_arguments {
                Value::String(text) => (bytes, arguments) = (bytes + 1, text.len().max(arguments)),
                _ => bytes += chunk.tool_call.size(),
            },
            Some(_) => bytes += 1,
        }
    }
    Err(Failure::new(Kind::TooLong, format!("it passed {} KiB or an hour, and we stopped it", MAX_BYTES >> 10)))
}

/// genai ends a stream of Gemini's or Ollama's in the same way whether it was whole or not. Only a reason tells.
fn check_end(end: Option<StreamEnd>, last_frame: &str) -> Result<StreamEnd, Failure> {
    let Some((reason, end)) = end.and_then(|end| Some((end.captured_stop_reason.clone()?, end))) else {
        return Err(Failure::of_frame(last_frame));
    };
    let kind = match &reason {
        StopReason::MaxTokens(reason) if reason.contains("context") => Kind::Context,
        StopReason::MaxTokens(_) => Kind::TooLong,
        StopReason::ContentFilter(_) => Kind::Blocked,
        // What some servers with OpenAI's protocol say for `stop`.
        StopReason::Other(reason) if ["eos", "eos_token", "end"].contains(&reason.as_str()) => return Ok(end),
        StopReason::Other(_) => Kind::CutShort,
        StopReason::Completed(_) | StopReason::ToolCall(_) | StopReason::StopSequence(_) => return Ok(end),
    };
    let frame: Value = serde_json::from_str(last_frame).unwrap_or_default();
    let about = frame["candidates"][0]["finishMessage"].as_str().map(|about| format!(", {about}"));
    Err(Failure::new(kind, format!("{}{}", reason.raw(), about.unwrap_or_default())))
}

fn whole(provider: Provider, prompt: &Prompt, end: StreamEnd, frames: &Frames) -> Result<Reply, Failure> {
    let count = |tokens: Option<i32>| tokens.and_then(|tokens| tokens.try_into().ok()).unwrap_or(0);
    let usage = end.captured_usage.unwrap_or_default();
    let usage = Usage { input_tokens: count(usage.prompt_tokens), output_tokens: count(usage.completion_tokens) };
    let mut reply = Reply { usage, ..Reply::default() };
    let plain = end.captured_reasoning_content.filter(|_| provider == Provider::OpenAi && frames.has_reasoning_content);
    reply.thoughts.extend(plain.map(|text| Thought::Plain { text }));

    let mut parts = end.captured_content.unwrap_or_default().into_iter().peekable();
    while let Some(part) = parts.next() {
        match (part, parts.peek()) {
            (ContentPart::ToolCall(call), Some(ContentPart::ToolCall(next)))
                if provider == Provider::OpenAi && is_start_of(&call, next) => {}
            (ContentPart::ToolCall(call), _) => reply.calls.push(tool_call(provider, prompt, call)),
            (ContentPart::ThoughtSignature(signature), Some(ContentPart::ReasoningContent(text))) => {
                reply.thoughts.push(Thought::Signed { text: text.clone(), signature })
            }
            (ContentPart::Custom(block), _) => {
                reply.thoughts.extend(block.data["data"].as_str().map(|data| Thought::Encrypted { data: data.into() }))
            }
            _ => {}
        }
    }
    // Neither may pass for a model that chose to call nothing.
    if reply.calls.is_empty() && frames.has_call {
        return Err(Failure::new(Kind::WrongServer, "its calls have no index"));
    }
    if reply.calls.is_empty() && matches!(end.captured_stop_reason, Some(StopReason::ToolCall(_))) {
        return Err(Failure::new(Kind::CutShort, "it announced a call, and sent none"));
    }
    Ok(reply)
}

/// If a server counts its calls from 1, genai fills place 0 with the first piece of the call.
fn is_start_of(call: &chat::ToolCall, next: &chat::ToolCall) -> bool {
    (&call.call_id, &call.fn_name) == (&next.call_id, &next.fn_name)
        && (call.fn_arguments.is_string() || call.fn_arguments == next.fn_arguments)
}

fn tool_call(provider: Provider, prompt: &Prompt, call: chat::ToolCall) -> ToolCall {
    let (arguments, malformed) = match call.fn_arguments {
        Value::Object(arguments) => (arguments, None),
        Value::Null => (Map::new(), None),
        Value::String(text) => (Map::new(), Some(text).filter(|text| !text.trim().is_empty())),
        other => (Map::new(), Some(other.to_string())),
    };
    let tool = prompt.tools.iter().find(|tool| tool.name == call.fn_name);
    ToolCall {
        id: call.call_id,
        arguments: schema::received_arguments(provider, arguments, tool.map_or(&Value::Null, |it| &it.input_schema)),
        name: call.fn_name,
        malformed,
        signature: call.thought_signatures.filter(|_| provider == Provider::Gemini).and_then(|mut all| all.pop()),
    }
}

/// Gemini and Ollama parse a call themselves, and only quote one that they cannot parse.
fn unparsed_call(prompt: &Prompt, quote: String) -> ToolCall {
    let named = prompt.tools.iter().map(|tool| tool.name.as_str()).filter(|name| quote.contains(name));
    let name = named.max_by_key(|name| name.len()).unwrap_or("unknown");
    ToolCall { malformed: Some(quote), ..ToolCall::new("", name, json!({})) }
}

/// Some servers give no ids, or the same ones in each reply.
fn give_ids(calls: &mut [ToolCall], earlier: &[Message]) {
    let earlier = earlier.iter().flat_map(|message| match message {
        Message::Assistant { calls, .. } => calls.as_slice(),
        _ => &[],
    });
    let mut taken: HashSet<_> = earlier.map(|call| call.id.clone()).collect();
    for call in calls {
        if call.id.is_empty() || call.id.starts_with("call#") || taken.contains(&call.id) {
            let mut free = (taken.len()..).map(|number| format!("{OWN_ID}{number}")).filter(|id| !taken.contains(id));
            call.id = free.next().expect("there are more numbers than calls");
        }
        taken.insert(call.id.clone());
    }
}
