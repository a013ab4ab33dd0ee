//! Opens a page of the app under test in the inspector's browser, for calls by hand.

use tauri::State;
use webmcp::api::{Open, Page, Result};
use webmcp::app::{App, Route, Target};

use super::commands::{Commands, read_agreed};
use super::source::{Kind, Source};
use crate::connection::Connection;

/// It is signed in as a case's page is.
#[tauri::command]
pub async fn open_page(
    connection: State<'_, Connection>,
    source: Source,
    url: String,
    agreed: Option<Commands>,
) -> Result<Page> {
    let mut target = match source.kind {
        // A page that lacks a tool is one that the user wants to look at.
        Kind::Project => {
            Target { attach: None, wait_for: Vec::new(), ..read_agreed(&source.path, agreed.as_ref())?.target()? }
        }
        Kind::Suite => Target::at(&url),
    };
    target.drop_unusable_session();
    // Set-up calls expect a visitor who has not signed in yet.
    let new_tab = Open { isolated: Some(!target.setup.is_empty()), ..Open::default() };
    App::in_service(connection.client(true).await?, target, new_tab)?.visit(&Route::at(url)).await
}
