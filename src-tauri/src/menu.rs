//! The menu bar on macOS, whose standard Quit would end the program without letting it ask first.

use tauri::AppHandle;
use tauri::menu::{Menu, MenuItem, MenuItemKind};

use crate::window;

/// Tauri's menu, with a Quit that does what closing the window does.
pub fn install(app: &AppHandle) -> tauri::Result<()> {
    let menu = Menu::default(app)?;
    if let Some(MenuItemKind::Submenu(first)) = menu.items()?.first() {
        // The standard Quit is the last item of the first menu.
        first.remove_at(first.items()?.len() - 1)?;
        first.append(&MenuItem::with_id(app, "quit", "Quit WebMCP Inspector", true, Some("CmdOrCtrl+Q"))?)?;
    }
    app.on_menu_event(|app, event| {
        if event.id() == "quit" {
            tauri::async_runtime::spawn(window::quit(app.clone(), false));
        }
    });
    app.set_menu(menu).map(drop)
}
