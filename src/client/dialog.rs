use std::time::Duration;

use super::Client;
use crate::api::{Dialog, Pages, Result, Watch};

/// Most calls end sooner, and so cost no look at the pages.
const DELAY: Duration = Duration::from_millis(300);

impl Client {
    /// Resolves once a page shows a dialog, which keeps its calls from ending.
    pub async fn until_dialog(&self, page: &str) -> Result<Dialog> {
        let mut seen = None;
        loop {
            tokio::time::sleep(DELAY).await;
            seen = Some(self.send(Watch { seen, ignore_calls: Some(true) }).await?);
            if let Some(dialog) =
                self.send(Pages {}).await?.into_iter().find(|it| it.id == page).and_then(|it| it.dialog)
            {
                return Ok(dialog);
            }
        }
    }
}
