//! Takes a request to the script, and its answer to the wire.

use std::io;
use std::sync::Mutex;

use serde_json::{Value, json};
use webmcp::api::Provider;

use super::http::{HttpRequest, Response};
use super::protocol::{self, Protocol};
use super::{Answer, Ending, Fault, Request, ScriptedModel, anthropic, gemini, ollama, openai};

type Script = Box<dyn Fn(&Request) -> Answer + Send + Sync>;

pub struct Server {
    pub provider: Provider,
    pub protocol: Box<dyn Protocol>,
    script: Script,
    pub requests: Mutex<Vec<Request>>,
    pub refusals: Mutex<Vec<String>>,
    pub listings: Mutex<usize>,
}

impl Server {
    pub fn new(provider: Provider, script: Script) -> Self {
        let protocol: Box<dyn Protocol> = match provider {
            Provider::OpenAi => Box::new(openai::OpenAi),
            Provider::Anthropic => Box::new(anthropic::Anthropic),
            Provider::Gemini => Box::new(gemini::Gemini::default()),
            Provider::Ollama => Box::new(ollama::Ollama),
        };
        let (requests, refusals, listings) = Default::default();
        Self { provider, protocol, script, requests, refusals, listings }
    }

    pub fn serve(&self, http: HttpRequest, response: Response) -> io::Result<()> {
        if let Some(listing) = self.listing(&http.line) {
            *self.listings.lock().unwrap() += 1;
            return response.whole(200, &[], &listing.to_string());
        }
        match protocol::read(&*self.protocol, &http) {
            Ok(mut request) => {
                let mut requests = self.requests.lock().unwrap();
                request.number = requests.len();
                requests.push(request.clone());
                drop(requests);
                self.answer(&request, (self.script)(&request), response)
            }
            Err(refusal) => {
                let body = String::from_utf8_lossy(&http.body);
                self.refusals.lock().unwrap().push(format!("{refusal}, in {} {body:.2000}", http.line));
                response.whole(400, &[], &json!({ "error": { "message": refusal } }).to_string())
            }
        }
    }

    /// With OpenAI's protocol, it says that it is llama.cpp.
    fn listing(&self, line: &str) -> Option<Value> {
        let name = ScriptedModel::NAME;
        Some(match (self.provider, line) {
            (Provider::OpenAi, "GET /v1/models") => json!({ "data": [{ "id": name, "owned_by": "llamacpp" }] }),
            (Provider::Ollama, "GET /api/tags") => {
                json!({ "models": [{ "name": name }, { "name": "far:cloud", "remote_host": "https://a.example" }] })
            }
            (Provider::Ollama, "GET /api/ps") => {
                json!({ "models": [{ "name": format!("{name}:latest"), "context_length": ScriptedModel::CONTEXT_LENGTH }] })
            }
            _ => return None,
        })
    }

    fn answer(&self, request: &Request, answer: Answer, mut response: Response) -> io::Result<()> {
        let protocol = &self.protocol;
        match (&answer.raw, &answer.fault) {
            (Some(body), _) => return response.whole(200, &[], body),
            (_, Some(Fault::Redirect(target))) => return response.whole(307, &[format!("Location: {target}")], ""),
            (_, Some(fault)) => {
                let (status, body) = protocol.fault(fault, request);
                let wait = match fault {
                    Fault::RateLimit { .. } if self.provider == Provider::Gemini => None,
                    Fault::RateLimit { seconds } => Some(*seconds),
                    _ => Some(0),
                };
                let headers = Vec::from_iter(wait.map(|seconds| format!("Retry-After: {seconds}")));
                return response.whole(status, &headers, &body.to_string());
            }
            (None, None) => {}
        }
        let kind = if self.provider == Provider::Ollama { "application/x-ndjson" } else { "text/event-stream" };
        response.head(200, &[format!("Content-Type: {kind}")])?;
        response.send(&protocol.start(&answer))?;
        answer.text.split_inclusive(' ').try_for_each(|word| response.send(&protocol.text(&answer, word)))?;
        answer.hold.iter().for_each(|hold| hold.wait());
        response.send(&protocol.calls(&answer, request.number))?;
        match answer.ending {
            Ending::Cut => {}
            Ending::Dropped => return Err(io::ErrorKind::ConnectionAborted.into()),
            Ending::Endless => loop {
                response.send(&protocol.text(&answer, &"and so on ".repeat(400)))?
            },
            Ending::Failed => response.send(&protocol.error_event(&protocol.fault(&Fault::Overloaded, request).1))?,
            Ending::Whole | Ending::TokenLimit | Ending::Filtered => response.send(&protocol.end(&answer, request))?,
        }
        response.end()
    }
}
