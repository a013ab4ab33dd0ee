//! Snapshots of the pages that are open.

use std::path::PathBuf;

use tauri::State;
use webmcp::api::{ContractChange, Result, Scope};
use webmcp::contract;

use crate::connection::Connection;

/// Returns the number of tools.
#[tauri::command]
pub async fn save_snapshot(connection: State<'_, Connection>, scope: Scope, path: PathBuf) -> Result<usize> {
    contract::save(&contract::live(&connection.client(true).await?, scope).await?, &path)
}

#[tauri::command]
pub async fn diff_snapshot(
    connection: State<'_, Connection>,
    scope: Scope,
    path: PathBuf,
) -> Result<Vec<ContractChange>> {
    Ok(contract::compare(&contract::read(&path)?, &contract::live(&connection.client(true).await?, scope).await?))
}
