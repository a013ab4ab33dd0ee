//! Passes the webview's requests to the service.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tauri::ipc::{Channel, InvokeResponseBody, JavaScriptChannelId, Response};
use tauri::{State, Webview};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;
use webmcp::api::{ClientKind, Context, Error, ErrorCode, Request, Result};
use webmcp::client::Client;
use webmcp::home::Home;
use webmcp::json;

pub struct Connection {
    home: Home,
    client: Mutex<Option<Client>>,
    cancellations: Mutex<HashMap<String, CancellationToken>>,
}

impl Connection {
    pub fn new(home: Home) -> Self {
        Self { home, client: Mutex::default(), cancellations: Mutex::default() }
    }

    /// Commands run concurrently, so a cancellation may come before its request.
    async fn cancellation(&self, key: &str) -> CancellationToken {
        self.cancellations.lock().await.entry(key.into()).or_default().clone()
    }

    /// Lets `cancel_request` end the work, if it has a key.
    pub async fn cancelable<T>(&self, key: Option<String>, work: impl Future<Output = Result<T>>) -> Result<T> {
        let Some(key) = key else { return work.await };
        let outcome = self.stoppable(key, |stop| stop.run_until_cancelled_owned(work)).await;
        outcome.unwrap_or_else(|| Err(Error::failed("The request was canceled.")))
    }

    /// For work that ends itself when `cancel_request` tells it to.
    pub async fn stoppable<F: Future>(&self, key: String, work: impl FnOnce(CancellationToken) -> F) -> F::Output {
        let stop = self.cancellation(&key).await;
        let outcome = work(stop).await;
        self.cancellations.lock().await.remove(&key);
        outcome
    }

    /// Connects again if the service has gone. It starts one only if `start` is set, so that the window's background
    /// requests do not undo `webmcp stop`.
    pub async fn client(&self, start: bool) -> Result<Client> {
        let mut client = self.client.lock().await;
        if client.as_ref().is_none_or(Client::is_closed) {
            *client = match start {
                true => Some(Client::connect(&self.home, ClientKind::Window).await?),
                false => Client::connect_if_running(&self.home, ClientKind::Window).await?,
            };
        }
        client.clone().ok_or_else(|| Error::new(ErrorCode::Disconnected, "The service has stopped."))
    }
}

#[derive(Deserialize)]
pub struct Options {
    /// Starts the service if there is none.
    start: bool,
    /// Makes it this agent's request, which the rules bind.
    agent: Option<String>,
    /// The name by which `cancel_request` can withdraw it.
    key: Option<String>,
    /// The channel for its updates.
    updates: Option<JavaScriptChannelId>,
}

/// The request comes as text, since Tauri's own parser gives up on values that nest deeply.
#[tauri::command]
pub async fn request(
    webview: Webview,
    connection: State<'_, Connection>,
    text: String,
    options: Options,
) -> Result<Response> {
    let Options { start, agent, key, updates } = options;
    let send = async {
        let request: Request =
            json::parse(&text).map_err(|why| Error::bad_input(format!("Cannot send this: {why}.")))?;
        let client = connection.client(start).await?;
        let client = agent.map_or_else(|| client.clone(), |name| client.as_agent(name));
        let Some(updates) = updates else { return client.send_raw(&request, None).await };
        let channel: Channel = updates.channel_on(webview);
        let pass_on = |update: String| channel.send(InvokeResponseBody::Json(update)).context("The window has gone");
        client.send_raw(&request, Some(&mut |update| pass_on(update.get().into()))).await
    };
    Ok(Response::new(connection.cancelable(key, send).await?.get().to_owned()))
}

#[tauri::command]
pub async fn cancel_request(connection: State<'_, Connection>, key: String) -> Result<()> {
    connection.cancellation(&key).await.cancel();
    Ok(())
}

/// What an MCP client needs to reach this window's service.
#[derive(Serialize)]
pub struct McpServer {
    program: Option<PathBuf>,
    /// The data folder, unless it is the default one.
    home: Option<PathBuf>,
}

#[tauri::command]
pub fn mcp_server(connection: State<'_, Connection>) -> McpServer {
    let beside = std::env::current_exe().unwrap_or_default().with_file_name("webmcp");
    McpServer {
        program: which::which(beside).or_else(|_| which::which("webmcp")).ok(),
        home: std::env::var_os("WEBMCP_HOME").map(|_| connection.home.path().to_owned()),
    }
}
