//! The checks that a client carries out itself, with the same code as the CLI.

use std::path::PathBuf;

use tauri::State;
use webmcp::api::{ContractChange, Result, Scope, SuiteReport};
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

#[tauri::command]
pub async fn run_suite(path: PathBuf, url: String) -> Result<SuiteReport> {
    webmcp::suite::run(&path, &url).await
}
