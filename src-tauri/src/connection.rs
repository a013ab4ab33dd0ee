//! Passes the webview's requests to the service.

use std::path::PathBuf;

use serde::Serialize;
use tauri::State;
use tauri::ipc::Response;
use tokio::sync::Mutex;
use webmcp::api::{ClientKind, Error, ErrorCode, Request, Result};
use webmcp::client::Client;
use webmcp::home::Home;
use webmcp::json;

pub struct Connection {
    home: Home,
    client: Mutex<Option<Client>>,
}

impl Connection {
    pub fn new(home: Home) -> Self {
        Self { home, client: Mutex::default() }
    }

    /// Connects again if the service has gone. Starting one is a choice, or an open window would undo `webmcp stop`.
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

/// The request comes as text, since Tauri's own parser gives up on values that nest deeply.
#[tauri::command]
pub async fn request(connection: State<'_, Connection>, text: String, start: bool) -> Result<Response> {
    let request: Request = json::parse(&text).map_err(|why| Error::bad_input(format!("Cannot send this: {why}.")))?;
    let reply = connection.client(start).await?.send_raw(&request).await?;
    Ok(Response::new(reply.get().to_owned()))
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
