//! Has the browser report writes to a frame's storage, and lists those of read-only tools.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::{dom_storage, page, storage};
use chromiumoxide::cdp::js_protocol::runtime;

use super::Browser;
use super::model::COOKIE_BINDING;
use crate::api::Write;

/// CDP has no event for cookies. A listener in a world of our own hears of them, out of the page's sight.
const WORLD: &str = "WebMCP Inspector";

impl Browser {
    pub(super) fn watch_storage(self: &Arc<Self>, session: &str, frame: String, origin: String) {
        let connection = &self.connection;
        connection.post(session, dom_storage::EnableParams::default());
        connection.post(session, storage::TrackIndexedDbForOriginParams::new(origin.clone()));
        connection.post(session, storage::TrackCacheStorageForOriginParams::new(origin));

        let mut binding = runtime::AddBindingParams::new(COOKIE_BINDING);
        binding.execution_context_name = Some(WORLD.into());
        connection.post(session, binding);
        let mut world = page::CreateIsolatedWorldParams::new(frame);
        world.world_name = Some(WORLD.into());
        let (created, browser, session) = (connection.request(session, world), self.clone(), session.to_owned());
        tokio::spawn(async move {
            let context = created.await.ok()?["executionContextId"].as_i64()?;
            let mut listen = runtime::EvaluateParams::new(format!(
                "cookieStore.onchange = (it) => [...it.changed, ...it.deleted].forEach((it) => {COOKIE_BINDING}(it.name))"
            ));
            (listen.context_id, listen.silent) = (Some(runtime::ExecutionContextId::new(context)), Some(true));
            browser.connection.post(&session, listen);
            Some(())
        });
    }

    /// None if the page is not in this browser.
    pub async fn writes(&self, page: &str, confirm: bool) -> Option<Vec<Write>> {
        let wait = self.model().pages.get(page)?.writes.time_to_confirm();
        if confirm && !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
        Some(self.model().pages.get(page)?.writes.found())
    }
}
