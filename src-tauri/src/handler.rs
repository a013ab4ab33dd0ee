//! Makes this program the one that the desktop starts for a link, on Linux and Windows.

use std::fs;

use tauri::utils::platform::{bundle_type, current_exe};
use tauri::{AppHandle, Manager};
use tauri_plugin_deep_link::DeepLinkExt;
use webmcp::link::SCHEME;

/// The window works without links, so nothing here is an error.
pub fn register(app: &AppHandle) {
    if bundle_type().is_none() {
        let _ = app.deep_link().register(SCHEME);
        unquote(app);
    } else if cfg!(target_os = "linux") {
        // A package installs its own handler. One that an unpackaged build registered earlier would take precedence.
        let _ = app.deep_link().unregister(SCHEME);
    }
}

/// Outside the big desktops, xdg-open 1.1 cannot read the quotes that the plugin puts around every path.
fn unquote(app: &AppHandle) -> Option<()> {
    let program = current_exe().ok()?;
    let path = program.to_str().filter(|path| path.chars().all(|it| it.is_alphanumeric() || "/._-".contains(it)))?;
    let entry = app.path().data_dir().ok()?.join("applications/webmcp-inspector-handler.desktop");
    fs::write(&entry, fs::read_to_string(&entry).ok()?.replace(&format!("\"{path}\""), path)).ok()
}
