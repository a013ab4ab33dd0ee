//! Finds the model servers that are running on this machine.

use std::time::Duration;

use serde_json::Value;

use super::{Address, variable};
use crate::api::{LocalServer, ModelChoice, Provider};

const TIMEOUT: Duration = Duration::from_secs(5);
const MAX_BYTES: usize = 4 << 20;
const LLAMA_PORT: &str = "8080";

/// Asks the addresses of Ollama and llama.cpp for their models. It asks no other machine, and sends no key.
pub async fn discover() -> Vec<LocalServer> {
    let (ollama, llama) = tokio::join!(ollama(), llama());
    ollama.into_iter().chain(llama).collect()
}

async fn ollama() -> Option<LocalServer> {
    let address = Address::of(Provider::Ollama, None).ok()?;
    let listed = ask(&address, "api/tags").await?;
    // Ollama passes the prompts for a cloud model on to another machine.
    let models = listed["models"].as_array()?.iter().filter(|model| model["remote_host"].is_null());
    Some(server("Ollama", &address, models.map(|model| &model["name"])))
}

async fn llama() -> Option<LocalServer> {
    let host = variable("LLAMA_ARG_HOST").unwrap_or("127.0.0.1".into());
    let host = if host.parse::<std::net::Ipv6Addr>().is_ok() { format!("[{host}]") } else { host };
    let port = variable("LLAMA_ARG_PORT").unwrap_or(LLAMA_PORT.into());
    let address = Address::parse(Provider::OpenAi, &format!("http://{host}:{port}")).ok()?;
    let listed = ask(&address, "models").await?;
    // Many other servers use this port.
    let models = listed["data"].as_array()?.iter().filter(|model| model["owned_by"] == "llamacpp");
    Some(server("llama.cpp", &address, models.map(|model| &model["id"]))).filter(|it| !it.models.is_empty())
}

fn server<'a>(name: &str, address: &Address, models: impl Iterator<Item = &'a Value>) -> LocalServer {
    let (provider, address) = (address.provider, address.to_string());
    let choice = |name: &str| ModelChoice { provider, name: name.into(), base_url: Some(address.clone()) };
    LocalServer { name: name.into(), models: models.filter_map(Value::as_str).map(choice).collect(), address }
}

async fn ask(address: &Address, path: &str) -> Option<Value> {
    let client = address.is_local().then(|| address.client().ok())??;
    get_json(client.get(format!("{address}/{path}"))).await
}

/// None for anything but a prompt answer of a sensible size.
pub(super) async fn get_json(request: reqwest::RequestBuilder) -> Option<Value> {
    let mut response = request.timeout(TIMEOUT).send().await.ok()?.error_for_status().ok()?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.ok()?.filter(|_| body.len() < MAX_BYTES) {
        body.extend_from_slice(&chunk);
    }
    serde_json::from_slice(&body).ok()
}
