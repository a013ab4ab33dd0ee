//! Makes a used page as good as one in a new context, which costs the browser far more.
//!
//! Cookies and the cache can be cleared for all origins at once, but storage only for an origin that we name. So only
//! a page whose documents all had one origin is cleared, and only if nothing can still write for it.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::{emulation, network, page, storage, target};
use chromiumoxide::cdp::js_protocol::runtime;
use futures::FutureExt;
use futures::future::try_join_all;
use serde::Deserialize;
use tokio::time::timeout;

use super::is_blank_at;
use crate::api::PageState;
use crate::service::cdp::Browser;
use crate::service::cdp::connection::ROOT;
use crate::service::cdp::model::Model;
use crate::service::cdp::protocol::Target;
use crate::service::cdp::script::World;

/// A new context is quicker than a longer wait.
const ANSWERS_TIMEOUT: Duration = Duration::from_millis(200);
const TIMEOUT: Duration = Duration::from_secs(3);

/// These belong to the tab, or are kept in its process.
const CLEAR_TAB: &str = "name = '', sessionStorage.clear(), localStorage.clear()";

impl Browser {
    /// False if something may be left, and the page must not be used again.
    pub async fn clear_page(&self, page: &str) -> bool {
        let cleared = timeout(TIMEOUT, self.try_clear(page)).await.unwrap_or(Err("it took too long".into()));
        cleared.inspect_err(|reason| tracing::debug!(reason, "a page was not cleared")).is_ok()
    }

    async fn try_clear(&self, page: &str) -> Result<(), String> {
        let (connection, session) = (&self.connection, self.session_of(page)?);
        let context = self.model().pages.get(page).map(|page| page.context.clone()).unwrap_or_default();
        let origin = sole_origin(&self.model(), page)?;

        // From here on the page starts nothing, not even as it unloads.
        connection.request(&session, emulation::SetScriptExecutionDisabledParams::new(true)).await?;
        let _ = timeout(ANSWERS_TIMEOUT, self.until(|model| finished_requests(model, page).ok())).await;
        finished_requests(&self.model(), page)?;
        // Asked for by the page itself, the empty document stays in its process, and has its origin.
        connection.post(&session, runtime::EvaluateParams::new("location.replace('about:blank')"));
        self.until(|model| is_blank_at(model, page, &origin).then_some(())).await;
        connection.post(&session, emulation::SetScriptExecutionDisabledParams::new(false));
        self.run_script(page, World::Main, "", CLEAR_TAB).await?;
        // A request that was deferred with `fetchLater` starts when its document has gone.
        let requests = finished_requests(&self.model(), page)?;

        let cookies = storage::ClearCookiesParams::builder().browser_context_id(context.clone()).build();
        let replies = try_join_all([
            connection.request(ROOT, target::GetTargetsParams::default()).boxed(),
            connection.request(ROOT, cookies).boxed(),
            connection.request(&session, storage::ClearDataForOriginParams::new(&origin, "all")).boxed(),
            connection.request(&session, network::ClearBrowserCacheParams::default()).boxed(),
            connection.request(&session, page::ResetNavigationHistoryParams::default()).boxed(),
            // This empties the cache in the page's own process.
            connection.request(&session, network::SetCacheDisabledParams::new(true)).boxed(),
            connection.request(&session, network::SetCacheDisabledParams::new(false)).boxed(),
        ])
        .await?;

        // We are not attached to shared workers, so only this list shows them.
        let targets = Vec::<Target>::deserialize(&replies[0]["targetInfos"]).map_err(|cause| cause.to_string())?;
        if targets
            .iter()
            .any(|it| it.browser_context_id == context && it.target_id != page && it.r#type != "browser_ui")
        {
            return Err("its context has another target".into());
        }
        sole_origin(&self.model(), page)?;
        if finished_requests(&self.model(), page)? != requests {
            return Err("a request came late".into());
        }
        self.forget_documents(page);
        Ok(())
    }
}

fn sole_origin(model: &Model, page: &str) -> Result<String, &'static str> {
    // Another browser may keep old documents in its back/forward cache.
    let context = model.context_of(page).filter(|_| model.is_ours).ok_or("it is not ours")?;
    match Vec::from_iter(&context.origins)[..] {
        _ if context.is_spent => Err("it has had a popup, a worker, a cross-site frame or a password"),
        _ if !matches!(model.page_state(page), Some(PageState::Ready | PageState::Loading)) => Err("it is stuck"),
        [origin] if origin.starts_with("http") => Ok(origin.clone()),
        _ => Err("its documents are not of one web origin"),
    }
}

/// How many requests the page has made, if each has had its answer.
fn finished_requests(model: &Model, page: &str) -> Result<u64, &'static str> {
    let context = model.context_of(page).filter(|context| context.unanswered.is_empty());
    context.map(|context| context.requests).ok_or("a request is unanswered")
}
