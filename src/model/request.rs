//! A prompt as genai takes it.

use genai::adapter::AdapterKind;
use genai::chat::{ChatOptions, ChatRequest, Tool};
use genai::resolver::{AuthData, Endpoint};
use genai::{ModelIden, ServiceTarget};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::server::Server;
use super::{history, schema};
use crate::api::{Prompt, Provider};

/// Anthropic requires a limit.
const ANTHROPIC_MAX_TOKENS: u32 = 16_384;
const PATH_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub fn build(server: &Server, prompt: &Prompt) -> (ServiceTarget, ChatRequest, ChatOptions) {
    let provider = server.choice.provider;
    let mut request = ChatRequest::new(history::messages(provider, &prompt.messages));
    request.system = Some(prompt.system.clone()).filter(|system| !system.is_empty());
    let mut options = ChatOptions::default()
        .with_capture_content(true)
        .with_capture_tool_calls(true)
        .with_capture_usage(true)
        // For Gemini this would change the request.
        .with_capture_reasoning_content(provider != Provider::Gemini);
    if provider == Provider::Anthropic {
        options = options.with_max_tokens(ANTHROPIC_MAX_TOKENS);
    }

    // genai reads a name such as `qwen-max` as the model `qwen` with an effort, so the name goes past it.
    let mut body = if provider == Provider::Gemini { json!({}) } else { json!({ "model": server.choice.name }) };
    let tools = prompt.tools.iter().map(|it| (&it.name, &it.description, schema::accepted(provider, &it.input_schema)));
    let declared = |schema_key: &str| -> Value {
        let declare = |(name, about, schema)| json!({ "name": name, "description": about, schema_key: schema });
        tools.clone().map(declare).collect()
    };
    match provider {
        _ if prompt.tools.is_empty() => {}
        // So do these, since it would turn a page's `web_search` or `urlContext` into the provider's own tool.
        Provider::Anthropic => body["tools"] = declared("input_schema"),
        Provider::Gemini => body["tools"] = json!([{ "functionDeclarations": declared("parametersJsonSchema") }]),
        Provider::OpenAi | Provider::Ollama => {
            let tools =
                tools.map(|(name, about, schema)| Tool::new(name.clone()).with_description(about).with_schema(schema));
            request.tools = Some(tools.collect());
        }
    }
    (target(server), request, options.with_extra_body(body))
}

/// The address and headers are ours, because genai sends no request without a key, and no key to Ollama.
fn target(server: &Server) -> ServiceTarget {
    let name = &server.choice.name;
    let (adapter, path, key_header, key_prefix) = match server.choice.provider {
        Provider::OpenAi => (AdapterKind::OpenAI, "chat/completions".into(), "authorization", "Bearer "),
        Provider::Anthropic => (AdapterKind::Anthropic, "messages".into(), "x-api-key", ""),
        Provider::Gemini => {
            let name = utf8_percent_encode(name.trim_start_matches("models/"), PATH_SEGMENT);
            (AdapterKind::Gemini, format!("models/{name}:streamGenerateContent?alt=sse"), "x-goog-api-key", "")
        }
        Provider::Ollama => (AdapterKind::Ollama, "api/chat".into(), "authorization", "Bearer "),
    };
    let mut headers = vec![("user-agent", concat!("webmcp/", env!("CARGO_PKG_VERSION")).to_owned())];
    headers.extend(server.key.as_ref().map(|key| (key_header, format!("{key_prefix}{}", key.text))));
    headers.extend((adapter == AdapterKind::Anthropic).then(|| ("anthropic-version", "2023-06-01".into())));
    // Its adapter for Ollama takes no extra body, and leaves what follows a namespace as it is.
    let name = if adapter == AdapterKind::Ollama { format!("ollama::{name}") } else { "model".into() };
    ServiceTarget {
        endpoint: Endpoint::from_owned(format!("{}/", server.address)),
        auth: AuthData::RequestOverride { url: format!("{}/{path}", server.address), headers: headers.into() },
        model: ModelIden::new(adapter, name),
    }
}
