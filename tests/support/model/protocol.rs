//! What a wire format supplies, and the rules that all share.

use std::collections::HashSet;

use serde_json::Value;
use webmcp::api::{Message, ToolCall, ToolSpec};

use super::http::HttpRequest;
use super::{Answer, Fault, Request};

/// The error is why the request is refused.
pub type Checked<T> = Result<T, String>;

/// The texts are events as they go on the wire.
pub trait Protocol: Send + Sync {
    fn base_path(&self) -> &'static str;
    fn key_header(&self) -> (&'static str, &'static str);
    /// Fills in the model, system prompt, messages and tools.
    fn read(&self, http: &HttpRequest, body: &Value, request: &mut Request) -> Checked<()>;
    fn fault(&self, fault: &Fault, request: &Request) -> (u16, Value);

    fn start(&self, _answer: &Answer) -> String {
        String::new()
    }
    fn text(&self, answer: &Answer, piece: &str) -> String;
    fn calls(&self, answer: &Answer, number: usize) -> String;
    fn end(&self, answer: &Answer, request: &Request) -> String;
    fn error_event(&self, error: &Value) -> String {
        format!("data: {error}\n\n")
    }
}

pub fn read(protocol: &dyn Protocol, http: &HttpRequest) -> Checked<Request> {
    require(http.headers.get("content-type").is_some_and(|kind| kind == "application/json"), "the content type")?;
    let body: Value = serde_json::from_slice(&http.body).map_err(|cause| cause.to_string())?;
    let (header, prefix) = protocol.key_header();
    let mut others = ["authorization", "x-api-key", "x-goog-api-key"].into_iter().filter(|name| *name != header);
    require(!others.any(|name| http.headers.contains_key(name)), "another provider's header for a key")?;
    let key = http.headers.get(header).map(|value| value.strip_prefix(prefix).filter(|key| !key.is_empty()));
    require(key != Some(None), "the form of the key")?;

    let mut request = Request { key: key.flatten().map(String::from), ..Request::default() };
    protocol.read(http, &body, &mut request)?;
    require(!request.messages.is_empty(), "no messages")?;
    require(body["tools"] != serde_json::json!([]), "an empty list of tools")?;
    require(HashSet::<&str>::from_iter(request.tool_names()).len() == request.tools.len(), "two tools of one name")?;
    pair(&mut request.messages)?;
    Ok(Request { body, ..request })
}

/// Each call must be followed by its result, in order. A result gets the name of its call.
fn pair(messages: &mut [Message]) -> Checked<()> {
    let (mut open, mut ids) = (Vec::<ToolCall>::new(), HashSet::new());
    for message in messages {
        require(open.is_empty() != matches!(message, Message::Tool { .. }), "a call and its result are not paired")?;
        match message {
            Message::Tool { call_id, name, .. } => {
                let call = open.remove(0);
                require(*call_id == call.id && (name.is_empty() || *name == call.name), "the result of another call")?;
                *name = call.name;
            }
            Message::Assistant { text, calls, .. } => {
                require(!text.is_empty() || !calls.is_empty(), "an empty message")?;
                require(calls.iter().all(|call| call.arguments.is_object()), "arguments that are no object")?;
                require(calls.iter().all(|call| call.id.is_empty() || ids.insert(call.id.clone())), "a repeated id")?;
                open.clone_from(calls);
            }
            Message::User { .. } => {}
        }
    }
    require(open.is_empty(), "a call without a result")
}

pub fn tool(declaration: &Value, schema_key: &str) -> Checked<ToolSpec> {
    let (name, schema) = (string(&declaration["name"])?, &declaration[schema_key]);
    require(is_name(&name, "_-"), "the name of a tool")?;
    require(schema["type"] == "object", "a schema that is not of an object")?;
    require(["anyOf", "oneOf", "allOf", "enum", "not"].iter().all(|it| schema[it].is_null()), "a schema's root")?;
    for property in schema["properties"].as_object().ok_or("a schema without properties")?.values() {
        require(property.is_object(), "a boolean schema")?;
        require(property["type"] != "array" || property["items"].is_object(), "an array without items")?;
    }
    Ok(ToolSpec { name, description: string(&declaration["description"])?, input_schema: schema.clone() })
}

pub fn is_name(name: &str, signs: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}

pub fn require(holds: bool, refusal: &str) -> Checked<()> {
    if holds { Ok(()) } else { Err(refusal.into()) }
}

pub fn only(object: &Value, keys: &[&str]) -> Checked<()> {
    let unknown = object.as_object().ok_or("not an object")?.keys().find(|key| !keys.contains(&key.as_str()));
    unknown.map_or(Ok(()), |key| Err(format!("the unknown key {key}")))
}

pub fn string(value: &Value) -> Checked<String> {
    value.as_str().map(String::from).ok_or_else(|| format!("{value} in place of a string"))
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn result(call_id: String, name: String, text: &Value) -> Checked<Message> {
    Ok(Message::Tool { call_id, name, text: string(text)? })
}

/// Arguments arrive in pieces.
pub fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2)).into()
}
