//! Ollama's `/api/chat`, a JSON object a line.

use serde_json::{Value, json};
use webmcp::api::{Message, ToolCall};

use super::http::HttpRequest;
use super::protocol::{Checked, Protocol, items, only, require, result, string, tool};
use super::{Answer, Ending, Fault, Request, ScriptedModel};

pub struct Ollama;

impl Protocol for Ollama {
    fn base_path(&self) -> &'static str {
        ""
    }

    fn key_header(&self) -> (&'static str, &'static str) {
        ("authorization", "Bearer ")
    }

    fn read(&self, http: &HttpRequest, body: &Value, request: &mut Request) -> Checked<()> {
        require(http.line == "POST /api/chat" && body["stream"] != false, "not a streamed chat")?;
        only(body, &["model", "messages", "tools", "stream"])?;
        request.model = string(&body["model"])?;
        let tools = items(&body["tools"]).iter().map(|declared| tool(&declared["function"], "parameters"));
        request.tools = tools.collect::<Checked<_>>()?;
        for message in items(&body["messages"]) {
            let text = message["content"].as_str().unwrap_or_default();
            match string(&message["role"])?.as_str() {
                "system" => request.system = text.into(),
                "user" => request.messages.push(Message::user(text)),
                "tool" => request.messages.push(result(String::new(), String::new(), &message["content"])?),
                "assistant" => {
                    let calls = items(&message["tool_calls"]).iter().map(|call| &call["function"]);
                    let calls = calls.map(|it| Ok(ToolCall::new("", string(&it["name"])?, it["arguments"].clone())));
                    request.messages.push(Message::assistant(text, calls.collect::<Checked<_>>()?));
                }
                other => return Err(format!("the role {other}")),
            }
        }
        Ok(())
    }

    fn fault(&self, fault: &Fault, request: &Request) -> (u16, Value) {
        let (status, message) = match fault {
            Fault::WrongKey => (401, format!("unauthorized {}", request.key.clone().unwrap_or_default())),
            Fault::NoCredit => (402, "payment required".into()),
            Fault::RateLimit { .. } => (429, "too many requests".into()),
            Fault::Context => (400, "the input length exceeds the context length".into()),
            Fault::NoTools => (400, format!("{} does not support tools", request.model)),
            Fault::UnknownModel => (404, format!("model '{}' not found", request.model)),
            Fault::Overloaded | Fault::Redirect(_) => (503, "server busy, please try again".into()),
        };
        (status, json!({ "error": message }))
    }

    fn text(&self, _answer: &Answer, piece: &str) -> String {
        line(json!({ "message": { "role": "assistant", "content": piece }, "done": false }))
    }

    fn calls(&self, answer: &Answer, _number: usize) -> String {
        let lines = answer.calls.iter().map(|(name, arguments)| match serde_json::from_str::<Value>(arguments) {
            Ok(arguments) => {
                let call = json!({ "function": { "name": name, "arguments": arguments } });
                line(json!({ "message": { "role": "assistant", "content": "", "tool_calls": [call] }, "done": false }))
            }
            Err(cause) => {
                line(json!({ "error": format!("error parsing tool call: raw='{name}{arguments}', err={cause}") }))
            }
        });
        lines.collect()
    }

    fn end(&self, answer: &Answer, _request: &Request) -> String {
        if answer.calls.iter().any(|(_, arguments)| serde_json::from_str::<Value>(arguments).is_err()) {
            return String::new();
        }
        line(json!({
            "message": { "role": "assistant", "content": "" },
            "done": true,
            "done_reason": if answer.ending == Ending::TokenLimit { "length" } else { "stop" },
            "prompt_eval_count": ScriptedModel::USAGE.input_tokens,
            "eval_count": ScriptedModel::USAGE.output_tokens,
        }))
    }

    fn error_event(&self, error: &Value) -> String {
        line(error.clone())
    }
}

fn line(value: Value) -> String {
    format!("{value}\n")
}
