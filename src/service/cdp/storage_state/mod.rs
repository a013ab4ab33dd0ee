//! A page's cookies and storage: reading them, restoring them, and clearing them for the page's next use.

mod clear;
mod cookies;

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Browser;
use super::model::{BLANK_PATH, Model};
use super::script::World;
use crate::api::{Context, Error, OriginStorage, Result, StorageState};

const SCRIPT: &str = include_str!("storage.js");
const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Read {
    storage: OriginStorage,
    left_out: Vec<String>,
}

impl Browser {
    /// The storage of a page's origin, and a sentence for each thing that it lacks.
    pub async fn read_storage(&self, page: &str) -> Result<(OriginStorage, Vec<String>), String> {
        let text = self.run_script(page, World::Isolated, SCRIPT, "read()").await?;
        let read = crate::json::parse_lossy(text.as_str().unwrap_or_default()).and_then(Read::deserialize);
        read.map(|read| (read.storage, read.left_out)).map_err(|_| "its answer cannot be read".into())
    }

    /// For a page in a context of our own, which shows nothing of an app yet.
    pub(super) async fn restore(&self, page: &str, state: &StorageState, next_origin: &str) -> Result<()> {
        self.set_cookies(page, &state.cookies).await?;
        let has_data = |it: &&OriginStorage| it.local_storage.len() + it.indexed_db.len() + it.opfs.len() > 0;
        let mut origins: Vec<_> = state.origins.iter().filter(has_data).collect();
        // The page then stays in its process for the app.
        origins.sort_by_key(|storage| storage.origin == next_origin);
        for storage in origins {
            let attempt = format!("Cannot restore the session's storage for {}", storage.origin);
            self.show_blank(page, &storage.origin).await.context(&attempt)?;
            // As text, since `__proto__` means something else in a literal.
            let call = format!("restore({})", Value::from(json!(storage).to_string()));
            let restored = self.run_script(page, World::Main, SCRIPT, &call).await;
            restored.map_err(|cause| Error::bad_input(format!("{attempt}: {cause}. Save the session again.")))?;
        }
        self.forget_documents(page);
        Ok(())
    }

    /// Takes a page to an empty document of an origin, with no history, and sends its server nothing.
    async fn show_blank(&self, page: &str, origin: &str) -> Result<(), String> {
        if is_blank_at(&self.model(), page, origin) {
            return Ok(());
        }
        let (session, url) = (self.session_of(page)?, format!("{origin}{BLANK_PATH}"));
        let network = self.model().context_of(page).map(|context| context.network.clone()).unwrap_or_default();
        self.intercept(&session, &network, true);
        let shown = async {
            if let Some(code) = self.navigate(page, &session, &url).await? {
                return Err(code);
            }
            self.until(|model| model.frames.get(page).is_none_or(|frame| !frame.loading).then_some(())).await;
            self.connection.request(&session, page::ResetNavigationHistoryParams::default()).await.map(drop)
        };
        let shown = tokio::time::timeout(TIMEOUT, shown).await;
        self.intercept(&session, &network, false);
        shown.map_err(|_| "the page does not answer")?
    }

    /// What a page has shown so far was ours, or has been cleared.
    fn forget_documents(&self, page: &str) -> Option<()> {
        let model = &mut *self.model();
        let page = model.pages.get_mut(page)?;
        (page.errors, page.writes) = Default::default();
        model.contexts.get_mut(&page.context).map(|context| context.origins.clear())
    }
}

/// Whether a page shows what clearing leaves: an empty document that has taken over the origin.
fn is_blank_at(model: &Model, page: &str, origin: &str) -> bool {
    model.frames.get(page).is_some_and(|it| it.url == "about:blank" && !it.loading && model.origin(it) == origin)
}
