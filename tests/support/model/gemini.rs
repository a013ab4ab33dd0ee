//! Gemini's `streamGenerateContent`. Calls have no ids, and the first of a step has a signature that must come back.

use std::sync::Mutex;

use serde_json::{Value, json};
use webmcp::api::{Message, ToolCall};

use super::http::HttpRequest;
use super::protocol::{Checked, Protocol, items, only, require, result, string, tool};
use super::{Answer, Ending, Fault, Request, ScriptedModel};

const SIGNATURE: &str = "dGhvdWdodA==";
const FOR_OTHERS_CALLS: &str = "skip_thought_signature_validator";

#[derive(Default)]
pub struct Gemini {
    signed_calls: Mutex<Vec<Value>>,
}

impl Protocol for Gemini {
    fn base_path(&self) -> &'static str {
        "/v1beta"
    }

    fn key_header(&self) -> (&'static str, &'static str) {
        ("x-goog-api-key", "")
    }

    fn read(&self, http: &HttpRequest, body: &Value, request: &mut Request) -> Checked<()> {
        let name = http.line.strip_prefix("POST /v1beta/models/");
        let name = name.and_then(|it| it.strip_suffix(":streamGenerateContent?alt=sse")).ok_or("the path")?;
        request.model = percent_encoding::percent_decode_str(name).decode_utf8_lossy().into();
        only(body, &["systemInstruction", "contents", "tools"])?;
        request.system = body["systemInstruction"]["parts"][0]["text"].as_str().unwrap_or_default().into();
        for group in items(&body["tools"]) {
            only(group, &["functionDeclarations"])?;
            for declared in items(&group["functionDeclarations"]) {
                only(declared, &["name", "description", "parametersJsonSchema"])?;
                require(
                    !string(&declared["name"])?.starts_with(|c: char| c.is_numeric() || c == '-'),
                    "a name's start",
                )?;
                request.tools.push(tool(declared, "parametersJsonSchema")?);
            }
        }
        for content in items(&body["contents"]) {
            let parts = items(&content["parts"]);
            match string(&content["role"])?.as_str() {
                "model" => request.messages.push(self.model_turn(parts)?),
                "user" => {
                    for part in parts {
                        request.messages.push(match part.get("functionResponse") {
                            Some(it) => result(id_of(it), string(&it["name"])?, &it["response"]["content"])?,
                            None => Message::user(string(&part["text"])?),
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
        let (code, status, message) = match fault {
            Fault::WrongKey => (400, "INVALID_ARGUMENT", &*format!("API key not valid: {key}")),
            Fault::NoCredit => (402, "FAILED_PRECONDITION", "Billing is not enabled."),
            Fault::RateLimit { .. } => (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota."),
            Fault::Context => (400, "INVALID_ARGUMENT", "The input token count exceeds the maximum."),
            Fault::NoTools => (400, "INVALID_ARGUMENT", "Function calling is not enabled for this model"),
            Fault::UnknownModel => (404, "NOT_FOUND", "models/x is not found for API version v1beta"),
            Fault::Overloaded | Fault::Redirect(_) => (503, "UNAVAILABLE", "The model is overloaded."),
        };
        let mut error = json!({ "code": code, "message": message, "status": status });
        if let Fault::RateLimit { seconds } = fault {
            let kind = "type.googleapis.com/google.rpc.RetryInfo";
            error["details"] = json!([{ "@type": kind, "retryDelay": format!("{seconds}s") }]);
        }
        (code, json!({ "error": error }))
    }

    fn text(&self, _answer: &Answer, piece: &str) -> String {
        chunk(json!({ "content": { "role": "model", "parts": [{ "text": piece }] } }))
    }

    fn calls(&self, answer: &Answer, _number: usize) -> String {
        let chunks = answer.calls.iter().enumerate().map(|(index, (name, arguments))| {
            let Ok(args) = serde_json::from_str::<Value>(arguments) else {
                let message = format!("Malformed function call: {name}({arguments})");
                return chunk(json!({ "finishReason": "MALFORMED_FUNCTION_CALL", "finishMessage": message }));
            };
            let mut part = json!({ "functionCall": { "name": name, "args": args } });
            if index == 0 {
                self.signed_calls.lock().unwrap().push(part["functionCall"].clone());
                part["thoughtSignature"] = SIGNATURE.into();
            }
            chunk(json!({ "content": { "role": "model", "parts": [part] } }))
        });
        chunks.collect()
    }

    fn end(&self, answer: &Answer, _request: &Request) -> String {
        let reason = match answer.ending {
            Ending::TokenLimit => "MAX_TOKENS",
            Ending::Filtered => "SAFETY",
            _ => "STOP",
        };
        chunk(json!({ "content": { "role": "model", "parts": [{ "text": "" }] }, "finishReason": reason }))
    }
}

impl Gemini {
    fn model_turn(&self, parts: &[Value]) -> Checked<Message> {
        let mut calls = Vec::new();
        for (part, call) in parts.iter().filter_map(|part| Some((part, part.get("functionCall")?))) {
            let signature = &part["thoughtSignature"];
            let is_skipped = signature == FOR_OTHERS_CALLS && !self.signed_calls.lock().unwrap().contains(call);
            require(!calls.is_empty() || signature == SIGNATURE || is_skipped, "a call without its signature")?;
            calls.push(ToolCall::new(id_of(call), string(&call["name"])?, call["args"].clone()));
        }
        Ok(Message::assistant(parts.iter().filter_map(|part| part["text"].as_str()).collect::<String>(), calls))
    }
}

fn id_of(call: &Value) -> String {
    call["id"].as_str().unwrap_or_default().into()
}

fn chunk(candidate: Value) -> String {
    let (input, output) = (ScriptedModel::USAGE.input_tokens, ScriptedModel::USAGE.output_tokens);
    let usage = json!({ "promptTokenCount": input, "candidatesTokenCount": output - 4, "thoughtsTokenCount": 4 });
    format!("data: {}\r\n\r\n", json!({ "candidates": [candidate], "usageMetadata": usage }))
}
