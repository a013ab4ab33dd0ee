//! The commands of the model picker. A key comes in here, and no command gives one out.

use tauri::async_runtime::spawn_blocking;
use webmcp::api::{Context, Destination, LocalServer, ModelChoice, Result};
use webmcp::model::{self, Address, Model, keys};

#[tauri::command]
pub async fn local_models() -> Vec<LocalServer> {
    model::local::discover().await
}

#[tauri::command]
pub async fn model_destination(choice: ModelChoice) -> Result<Destination> {
    model::destination(&choice)
}

#[tauri::command]
pub async fn save_key(choice: ModelChoice, key: String) -> Result<()> {
    with_store(move || keys::save(&address(&choice)?, &key)).await
}

#[tauri::command]
pub async fn remove_key(choice: ModelChoice) -> Result<bool> {
    with_store(move || keys::remove(&address(&choice)?)).await
}

pub async fn open(choice: ModelChoice) -> Result<Model> {
    with_store(move || Model::new(&choice)).await
}

fn address(choice: &ModelChoice) -> Result<Address> {
    Address::of(choice.provider, choice.base_url.as_deref())
}

/// The key store may wait for the user's password.
async fn with_store<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    spawn_blocking(work).await.context("The key store failed")?
}
