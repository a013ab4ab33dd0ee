//! Anthropic's Messages API. The model thinks before a call, and must get that block back.

use serde_json::{Value, json};
use webmcp::api::{Message, ToolCall};

use super::http::HttpRequest;
use super::protocol::{Checked, Protocol, halves, is_name, items, only, require, result, string, tool};
use super::{Answer, Ending, Fault, Request, ScriptedModel};

const THINKING: &str = "A tool can do that.";
const SIGNATURE: &str = "c2lnbmVk";

pub struct Anthropic;

impl Protocol for Anthropic {
    fn base_path(&self) -> &'static str {
        "/v1"
    }

    fn key_header(&self) -> (&'static str, &'static str) {
        ("x-api-key", "")
    }

    fn read(&self, http: &HttpRequest, body: &Value, request: &mut Request) -> Checked<()> {
        require(http.line == "POST /v1/messages" && body["stream"] == true, "not a streamed message")?;
        require(http.headers.get("anthropic-version").is_some_and(|it| it == "2023-06-01"), "the version")?;
        require(body["max_tokens"].is_u64(), "no max_tokens")?;
        only(body, &["model", "system", "messages", "tools", "stream", "max_tokens"])?;
        (request.model, request.system) = (string(&body["model"])?, body["system"].as_str().unwrap_or("").into());
        for declared in items(&body["tools"]) {
            only(declared, &["name", "description", "input_schema"])?;
            let mut names = declared["input_schema"]["properties"].as_object().into_iter().flatten();
            require(names.all(|(name, _)| is_name(name, "_.-")), "the name of a property")?;
            request.tools.push(tool(declared, "input_schema")?);
        }
        for message in items(&body["messages"]) {
            let as_block = message["content"].as_str().map(|text| vec![json!({ "type": "text", "text": text })]);
            let blocks = as_block.unwrap_or_else(|| items(&message["content"]).into());
            require(blocks.iter().all(|it| it["text"].as_str().is_none_or(|it| !it.trim().is_empty())), "blank text")?;
            match string(&message["role"])?.as_str() {
                "assistant" => request.messages.push(assistant(&blocks)?),
                "user" => {
                    let follows_results = matches!(request.messages.last(), Some(Message::Tool { .. }));
                    for block in &blocks {
                        request.messages.push(if block["type"] == "tool_result" {
                            require(!follows_results, "results that are not in the message after their calls")?;
                            result(string(&block["tool_use_id"])?, String::new(), &block["content"])?
                        } else {
                            Message::user(string(&block["text"])?)
                        });
                    }
                }
                other => return Err(format!("the role {other}")),
            }
        }
        Ok(())
    }

    fn fault(&self, fault: &Fault, request: &Request) -> (u16, Value) {
        let key = request.key.clone().unwrap_or_default();
        let (status, kind, message) = match fault {
            Fault::WrongKey => (401, "authentication_error", &*format!("invalid x-api-key {key}")),
            Fault::NoCredit => (400, "invalid_request_error", "Your credit balance is too low."),
            Fault::RateLimit { .. } => (429, "rate_limit_error", "This request would exceed the rate limit."),
            Fault::Context => (400, "invalid_request_error", "prompt is too long: 200001 tokens > 200000 maximum"),
            Fault::NoTools => (400, "invalid_request_error", "This model does not support tools."),
            Fault::UnknownModel => (404, "not_found_error", &*format!("model: {}", request.model)),
            Fault::Overloaded | Fault::Redirect(_) => (529, "overloaded_error", "Overloaded"),
        };
        (status, json!({ "type": "error", "error": { "type": kind, "message": message } }))
    }

    fn start(&self, answer: &Answer) -> String {
        let usage = json!({ "input_tokens": ScriptedModel::USAGE.input_tokens, "output_tokens": 1 });
        let message = json!({ "type": "message", "role": "assistant", "content": [], "usage": usage });
        let mut events =
            event(json!({ "type": "message_start", "message": message })) + &event(json!({ "type": "ping" }));
        if !answer.calls.is_empty() {
            let thinking = json!({ "type": "thinking_delta", "thinking": THINKING });
            let signature = json!({ "type": "signature_delta", "signature": SIGNATURE });
            events += &block(0, json!({ "type": "thinking", "thinking": "" }), [thinking, signature]);
        }
        events + &block_start(text_index(answer), json!({ "type": "text", "text": "" }))
    }

    fn text(&self, answer: &Answer, piece: &str) -> String {
        delta(text_index(answer), json!({ "type": "text_delta", "text": piece }))
    }

    fn calls(&self, answer: &Answer, number: usize) -> String {
        let calls = answer.calls.iter().zip(2..).map(|((name, arguments), index)| {
            let start =
                json!({ "type": "tool_use", "id": format!("toolu_{number}x{index}"), "name": name, "input": {} });
            let pieces = if arguments == "{}" { ["", ""] } else { halves(arguments) };
            block(index, start, pieces.map(|piece| json!({ "type": "input_json_delta", "partial_json": piece })))
        });
        block_stop(text_index(answer)) + &calls.collect::<String>()
    }

    fn end(&self, answer: &Answer, _request: &Request) -> String {
        let reason = match answer.ending {
            Ending::TokenLimit => "max_tokens",
            Ending::Filtered => "refusal",
            _ if answer.calls.is_empty() => "end_turn",
            _ => "tool_use",
        };
        let usage = json!({ "output_tokens": ScriptedModel::USAGE.output_tokens });
        event(json!({ "type": "message_delta", "delta": { "stop_reason": reason }, "usage": usage }))
            + &event(json!({ "type": "message_stop" }))
    }

    fn error_event(&self, error: &Value) -> String {
        event(error.clone())
    }
}

fn assistant(blocks: &[Value]) -> Checked<Message> {
    let uses = blocks.iter().filter(|block| block["type"] == "tool_use");
    let calls = uses.map(|it| Ok(ToolCall::new(string(&it["id"])?, string(&it["name"])?, it["input"].clone())));
    let calls: Vec<_> = calls.collect::<Checked<_>>()?;
    require(calls.iter().all(|call| is_name(&call.id, "_-")), "the id of a call")?;
    let thinking = json!({ "type": "thinking", "thinking": THINKING, "signature": SIGNATURE });
    let is_its_own = calls.iter().any(|call| call.id.starts_with("toolu_"));
    require(!is_its_own || blocks[0] == thinking, "a call without its thinking block")?;
    Ok(Message::assistant(blocks.iter().filter_map(|block| block["text"].as_str()).collect::<String>(), calls))
}

fn text_index(answer: &Answer) -> usize {
    (!answer.calls.is_empty()).into()
}

fn block(index: usize, start: Value, deltas: [Value; 2]) -> String {
    block_start(index, start) + &deltas.map(|it| delta(index, it)).concat() + &block_stop(index)
}

fn block_start(index: usize, block: Value) -> String {
    event(json!({ "type": "content_block_start", "index": index, "content_block": block }))
}

fn delta(index: usize, delta: Value) -> String {
    event(json!({ "type": "content_block_delta", "index": index, "delta": delta }))
}

fn block_stop(index: usize) -> String {
    event(json!({ "type": "content_block_stop", "index": index }))
}

fn event(data: Value) -> String {
    format!("event: {}\ndata: {data}\n\n", data["type"].as_str().unwrap())
}
