use tempfile::TempDir;

use super::Client;
use crate::api::{ClientKind, Context, Result};
use crate::home::Home;

/// A service in a temporary data folder: outside the stored rules and the log, and gone afterwards.
pub struct Scratch {
    pub client: Client,
    _folder: TempDir,
}

impl Scratch {
    pub async fn start() -> Result<Self> {
        let folder = TempDir::with_prefix("webmcp-").context("Cannot make a temporary folder")?;
        let client = Client::connect(&Home::at(folder.path())?, ClientKind::Scratch).await?;
        Ok(Self { client, _folder: folder })
    }

    /// Waits until its browser has closed. Dropping it ends the service too, without waiting.
    pub async fn close(self) {
        self.client.stop().await;
    }
}
