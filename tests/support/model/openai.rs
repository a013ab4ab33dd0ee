//! OpenAI's Chat Completions API.

use serde_json::{Value, json};
use webmcp::api::{Message, ToolCall};

use super::http::HttpRequest;
use super::protocol::{Checked, Protocol, halves, items, only, require, result, string, tool};
use super::{Answer, Ending, Fault, Request, ScriptedModel};

pub struct OpenAi;

impl Protocol for OpenAi {
    fn base_path(&self) -> &'static str {
        "/v1"
    }

    fn key_header(&self) -> (&'static str, &'static str) {
        ("authorization", "Bearer ")
    }

    fn read(&self, http: &HttpRequest, body: &Value, request: &mut Request) -> Checked<()> {
        require(http.line == "POST /v1/chat/completions" && body["stream"] == true, "not a streamed completion")?;
        only(body, &["model", "messages", "tools", "stream", "stream_options"])?;
        request.model = string(&body["model"])?;
        for declared in items(&body["tools"]) {
            require(declared["type"] == "function", "the type of a tool")?;
            request.tools.push(tool(&declared["function"], "parameters")?);
        }
        for message in items(&body["messages"]) {
            only(message, &["role", "content", "tool_calls", "tool_call_id", "reasoning_content"])?;
            let text = &message["content"];
            match string(&message["role"])?.as_str() {
                "system" => request.system = string(text)?,
                "user" => request.messages.push(Message::user(string(text)?)),
                "tool" => request.messages.push(result(string(&message["tool_call_id"])?, String::new(), text)?),
                "assistant" => {
                    let calls = items(&message["tool_calls"]).iter().map(call).collect::<Checked<_>>()?;
                    request.messages.push(Message::assistant(text.as_str().unwrap_or_default(), calls));
                }
                other => return Err(format!("the role {other}")),
            }
        }
        Ok(())
    }

    fn fault(&self, fault: &Fault, request: &Request) -> (u16, Value) {
        let key = request.key.clone().unwrap_or_default();
        let (status, code, message) = match fault {
            Fault::WrongKey => (401, "invalid_api_key", &*format!("Incorrect API key provided: {key}.")),
            Fault::NoCredit => (429, "insufficient_quota", "You exceeded your current quota."),
            Fault::RateLimit { .. } => (429, "rate_limit_exceeded", "Rate limit reached for requests."),
            Fault::Context => (400, "context_length_exceeded", "This model's maximum context length is 8192 tokens."),
            Fault::NoTools => (400, "unsupported_parameter", "'tools' is not supported with this model."),
            Fault::UnknownModel => (404, "model_not_found", "The model does not exist."),
            Fault::Overloaded | Fault::Redirect(_) => (503, "server_error", "The server is overloaded."),
        };
        (status, json!({ "error": { "message": message, "type": "error", "param": null, "code": code } }))
    }

    fn start(&self, _answer: &Answer) -> String {
        chunk(json!({ "role": "assistant", "content": "" }), None)
    }

    fn text(&self, _answer: &Answer, piece: &str) -> String {
        chunk(json!({ "content": piece }), None)
    }

    fn calls(&self, answer: &Answer, number: usize) -> String {
        let pieces = answer.calls.iter().enumerate().flat_map(|(index, (name, arguments))| {
            let (id, function) = (format!("call_{number}x{index}"), json!({ "name": name, "arguments": "" }));
            let rest = halves(arguments).map(|half| json!({ "index": index, "function": { "arguments": half } }));
            [json!({ "index": index, "id": id, "type": "function", "function": function })].into_iter().chain(rest)
        });
        pieces.map(|piece| chunk(json!({ "tool_calls": [piece] }), None)).collect()
    }

    fn end(&self, answer: &Answer, request: &Request) -> String {
        let reason = match answer.ending {
            Ending::TokenLimit => "length",
            Ending::Filtered => "content_filter",
            _ if answer.calls.is_empty() => "stop",
            _ => "tool_calls",
        };
        let (input, output) = (ScriptedModel::USAGE.input_tokens, ScriptedModel::USAGE.output_tokens);
        let usage = json!({ "prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output });
        let is_asked = request.body["stream_options"]["include_usage"] == true;
        let usage = is_asked.then(|| format!("data: {}\n\n", json!({ "choices": [], "usage": usage })));
        chunk(json!({}), Some(reason)) + &usage.unwrap_or_default() + "data: [DONE]\n\n"
    }
}

fn call(call: &Value) -> Checked<ToolCall> {
    let arguments = serde_json::from_str(&string(&call["function"]["arguments"])?).map_err(|it| it.to_string())?;
    Ok(ToolCall::new(string(&call["id"])?, string(&call["function"]["name"])?, arguments))
}

fn chunk(delta: Value, finish_reason: Option<&str>) -> String {
    let choice = json!({ "index": 0, "delta": delta, "finish_reason": finish_reason });
    format!("data: {}\n\n", json!({ "object": "chat.completion.chunk", "choices": [choice], "usage": null }))
}
