//! Connects to a running browser's debugging port.

use std::io;
use std::path::Path;
use std::time::Duration;

use async_tungstenite::tungstenite::protocol::WebSocketConfig;
use async_tungstenite::tungstenite::{self, Message};
use futures::future::ready;
use futures::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use url::Url;

use super::{Transport, discover};
use crate::api::{Error, ErrorCode, Result};
use crate::json;

const BROWSER_PATH: &str = "/devtools/browser";
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
pub const HOW_TO_ENABLE: &str =
    "Turn on chrome://inspect/#remote-debugging in the browser, or start it with --remote-debugging-port.";

/// The WebSocket address for a port, an address or a profile folder.
pub async fn resolve(endpoint: &str) -> Result<Url> {
    let endpoint = endpoint.trim();
    if Path::new(endpoint).is_absolute() {
        return discover::address_of(Path::new(endpoint)).await;
    }
    let address = match endpoint {
        port if port.bytes().all(|byte| byte.is_ascii_digit()) => format!("http://127.0.0.1:{port}"),
        address if address.contains("://") => address.to_owned(),
        host => format!("http://{host}"),
    };
    match Url::parse(&address) {
        Ok(url) if url.scheme() == "ws" => Ok(url),
        Ok(url) if url.scheme() == "http" && (url.port().is_some() || endpoint.contains("://")) => {
            let path = advertised_path(&url).await?;
            Ok(websocket_at(url, path.as_deref().unwrap_or(BROWSER_PATH)))
        }
        _ => Err(Error::bad_input(format!(
            "\"{endpoint}\" is not a port, an http:// or ws:// address, or a profile folder. Try 9222."
        ))),
    }
}

pub fn websocket_at(mut url: Url, path: &str) -> Url {
    url.set_scheme("ws").expect("http can become ws");
    url.set_path(path);
    url
}

/// The WebSocket path that a debugging port advertises. A browser that asks for consent advertises none.
pub async fn advertised_path(address: &Url) -> Result<Option<String>> {
    let client = crate::http::plain_client().timeout(CONNECT_TIMEOUT);
    let request =
        client.build().map_err(|_| unreachable(address))?.get(format!("http://{}/json/version", address.authority()));
    let response = request.send().await.map_err(|_| unreachable(address))?;
    if response.status() == reqwest::StatusCode::NOT_FOUND {
        return Ok(None);
    }
    let version = response.text().await.ok().and_then(|text| json::parse_lossy(&text).ok());
    let url = version.and_then(|version| Url::parse(version["webSocketDebuggerUrl"].as_str()?).ok());
    url.map(|url| Some(url.path().to_owned())).ok_or_else(|| not_a_browser(address))
}

/// Equal for two addresses of one browser.
pub fn identity(address: &Url) -> String {
    let host = address.host_str().filter(|host| !["localhost", "[::1]"].contains(host)).unwrap_or("127.0.0.1");
    let path = Some(address.path()).filter(|path| !path.starts_with(BROWSER_PATH)).unwrap_or_default();
    format!("{host}:{}{path}", address.port().unwrap_or(80))
}

/// Makes one attempt, which waits for as long as the browser is asking its user.
pub async fn connect(address: &Url) -> Result<Transport> {
    let host = format!("{}:{}", address.host_str().unwrap_or_default(), address.port().unwrap_or(80));
    let stream = tokio::time::timeout(CONNECT_TIMEOUT, TcpStream::connect(host)).await;
    let stream = stream.ok().and_then(Result::ok).ok_or_else(|| unreachable(address))?;
    // Without it, a command sent behind an unanswered one waits 40 ms.
    stream.set_nodelay(true).map_err(|_| unreachable(address))?;

    // The browser itself sends nothing over 256 MiB.
    let config = WebSocketConfig::default().max_message_size(None).max_frame_size(None).read_buffer_size(16 << 10);
    let handshake = async_tungstenite::tokio::client_async_with_config(address.as_str(), stream, Some(config));
    let (socket, _) = handshake.await.map_err(|error| match error {
        tungstenite::Error::Http(response) if response.status() == 403 => Error::new(
            ErrorCode::Refused,
            format!(
                "The browser at {} did not allow the connection. Attach again, and choose Allow in its dialog.",
                address.authority()
            ),
        ),
        _ => not_a_browser(address),
    })?;
    let (sink, stream) = StreamExt::split(socket);
    let outgoing = sink.sink_map_err(io::Error::other).with(|text: String| ready(Ok(Message::text(text))));
    let incoming = stream.take_while(|message| ready(message.is_ok())).filter_map(|message| match message {
        Ok(Message::Text(text)) => ready(Some(text.as_str().to_owned())),
        _ => ready(None),
    });
    Ok(Transport { outgoing: Box::pin(outgoing), incoming: incoming.boxed() })
}

fn unreachable(address: &Url) -> Error {
    Error::not_found(format!("No browser answers at {}. {HOW_TO_ENABLE}", address.authority()))
}

pub fn not_a_browser(address: &Url) -> Error {
    let place = address.authority();
    Error::not_found(format!(
        "What answers at {place} is not a browser's debugging endpoint. Check the address. {HOW_TO_ENABLE}"
    ))
}
