//! Opening, raising and closing the one window.

use std::time::Duration;

use tauri::{App, AppHandle, Manager, WebviewUrl, WebviewWindowBuilder};
use webmcp::api::Quit;
use webmcp::home::Home;

use crate::checks::runner::Runner;
use crate::connection::Connection;
use crate::signals::{Signal, Signals};

const LABEL: &str = "main";

/// A service that hangs must not keep the window from closing.
const QUIT_TIMEOUT: Duration = Duration::from_secs(10);

pub fn open(app: &App, home: &Home) -> tauri::Result<()> {
    WebviewWindowBuilder::new(app, LABEL, WebviewUrl::default())
        .title("WebMCP Inspector")
        .inner_size(1280.0, 820.0)
        .min_inner_size(900.0, 600.0)
        .prevent_overflow()
        .data_directory(home.path().join("window"))
        .enable_clipboard_access()
        .on_navigation(|url| url.scheme() == "tauri" || url.host_str() == Some("tauri.localhost"))
        .build()
        .map(drop)
}

#[tauri::command]
pub fn come_forward(app: AppHandle) {
    if let Some(window) = app.get_webview_window(LABEL) {
        // A window manager may refuse any of this.
        let _ = window.unminimize().and(window.show()).and(window.set_focus());
    }
}

/// Asks first if quitting would lift a Deny or an Ask from an open page.
#[tauri::command]
pub async fn quit(app: AppHandle, confirmed: bool) {
    let origins = release_browsers(&app, confirmed).await;
    if confirmed || origins.is_empty() {
        let _ = tokio::time::timeout(QUIT_TIMEOUT, app.state::<Runner>().stop()).await;
        return app.exit(0);
    }
    come_forward(app.clone());
    app.state::<Signals>().send(Signal::ConfirmQuit { origins });
}

/// Returns the open origins that would lose a Deny or an Ask. If there are any, it needs `confirmed` to go ahead.
pub async fn release_browsers(app: &AppHandle, confirmed: bool) -> Vec<String> {
    let release =
        async { app.state::<Connection>().client(false).await?.send(Quit { confirmed: Some(confirmed) }).await };
    tokio::time::timeout(QUIT_TIMEOUT, release).await.ok().and_then(Result::ok).unwrap_or_default()
}
