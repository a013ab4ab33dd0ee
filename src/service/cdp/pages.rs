//! What a person asks us to do with pages: open, reload, close and reveal them.

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::{page, target};
use serde::Deserialize;
use tokio::time::timeout;

use super::Browser;
use super::commands::evaluate;
use super::connection::ROOT;
use super::model::Model;
use super::protocol::Target;
use crate::api::{Context, Error, PageState, Result};

const LOAD_TIMEOUT: Duration = Duration::from_secs(20);
/// Tools count as settled once they have not changed for a while; a page that has none yet gets longer.
const QUIET: Duration = Duration::from_millis(300);
const QUIET_WITHOUT_TOOLS: Duration = Duration::from_millis(1_500);
const SETTLE_TIMEOUT: Duration = Duration::from_secs(5);

const HIGHLIGHT: &str = "this.scrollIntoView({ block: 'center' });
    this.animate({ outline: ['4px solid #6366f1', '4px solid #6366f1', '4px solid transparent'] }, 2000);";

impl Browser {
    /// Opens a page, in `blank` if that tab is still unused, and returns its id once its tools have settled.
    pub async fn open(&self, url: &str, isolated: bool, blank: Option<String>) -> Result<String> {
        let attempt = format!("Cannot open {url}");
        let id = match blank {
            Some(id) => id,
            None => self.create_page(isolated).await.context(&attempt)?,
        };
        let session_of = |model: &Model| {
            let session = &model.frames.get(&id)?.session;
            model.sessions.get(session)?.ready.then(|| session.clone())
        };
        let navigation = async {
            let session = self.until(session_of).await.ok_or("the browser has closed")?;
            self.connection.request(&session, page::NavigateParams::new(url)).await
        };
        let reply = timeout(LOAD_TIMEOUT, navigation).await.unwrap_or(Err("it did not answer in time".into()));
        let failure = reply.map_or_else(Some, |reply| reply["errorText"].as_str().map(str::to_owned));
        if let Some(failure) = failure.filter(|failure| !failure.is_empty()) {
            self.discard(&id).await;
            return Err(Error::not_found(format!(
                "{attempt}: {failure}. Check the address, and that its server is running."
            )));
        }
        let _ = timeout(LOAD_TIMEOUT, self.until(|model| has_loaded(model, &id, url))).await;
        let _ = timeout(SETTLE_TIMEOUT, self.until_quiet(&id)).await;
        Ok(id)
    }

    async fn create_page(&self, isolated: bool) -> Result<String, String> {
        let mut create = target::CreateTargetParams::new("about:blank");
        if isolated {
            let context = target::CreateBrowserContextParams::builder().dispose_on_detach(true).build();
            let reply = self.connection.request(ROOT, context).await?;
            create.browser_context_id = reply["browserContextId"].as_str().map(|id| id.to_owned().into());
        }
        Ok(self.connection.request(ROOT, create).await?["targetId"].as_str().unwrap_or_default().into())
    }

    /// Closes a tab that failed to load, unless the browser would quit with it.
    async fn discard(&self, id: &str) {
        if self.model().pages.len() > 1 {
            self.close_page(id).await;
        }
    }

    async fn until_quiet(&self, page: &str) {
        let state = |model: &Model| {
            let frames = model.frames.values().filter(|frame| frame.page == page);
            let tools = frames.flat_map(|frame| frame.document.tools.values().map(|tool| tool.registered_at));
            (tools.collect::<Vec<_>>(), model.page_state(page))
        };
        loop {
            self.until_listed().await;
            let before = state(&self.model());
            let quiet = match &before {
                (_, Some(PageState::Loading)) => SETTLE_TIMEOUT,
                (tools, _) if tools.is_empty() => QUIET_WITHOUT_TOOLS,
                _ => QUIET,
            };
            if !matches!(timeout(quiet, self.until(|model| (state(model) != before).then_some(()))).await, Ok(Some(())))
            {
                return;
            }
        }
    }

    pub async fn close_page(&self, id: &str) {
        let info = self
            .connection
            .request(ROOT, target::GetTargetInfoParams::builder().target_id(id.to_owned()).build())
            .await;
        self.connection.post(ROOT, target::CloseTargetParams::new(id.to_owned()));
        // The browser refuses this for its default context, which is as it should be.
        if let Some(context) =
            info.ok().and_then(|info| info["targetInfo"]["browserContextId"].as_str().map(str::to_owned))
        {
            self.connection.post(ROOT, target::DisposeBrowserContextParams::new(context));
        }
        let _ = timeout(SETTLE_TIMEOUT, self.until(|model| (!model.pages.contains_key(id)).then_some(()))).await;
    }

    /// Reloads a page, or only those of its frames that would outrun us again.
    pub fn reload(&self, id: &str) {
        let model = self.model();
        let Some(main) = model.frames.get(id) else { return };
        let outrunners = model.frames.values().filter(|frame| frame.page == id && frame.outran_us());
        let places: Vec<_> = outrunners.filter(|it| !it.document.tools.is_empty()).map(|it| model.place(it)).collect();
        if main.is_late() || places.is_empty() {
            return self.connection.post(&main.session, page::ReloadParams::default());
        }
        for place in places {
            self.connection.post(&place.session, evaluate(&place.context, "location.reload()".into()));
        }
    }

    /// Brings a tab to the front, and points out the form of one of its tools.
    pub fn reveal(self: &Arc<Self>, id: &str, tool: Option<&str>) {
        self.connection.post(ROOT, target::ActivateTargetParams::new(id.to_owned()));
        for frame in self.model().frames.values().filter(|frame| frame.page == id) {
            if let Some(node) = tool.and_then(|tool| frame.document.tools.get(tool)?.node) {
                self.call_on(&frame.session, node, HIGHLIGHT.into());
            }
        }
    }

    /// The browser announces no change of title, but knows the titles without asking any page.
    pub async fn refresh_titles(&self) {
        let reply = timeout(QUIET, self.connection.request(ROOT, target::GetTargetsParams::default())).await;
        let Ok(Ok(reply)) = reply else { return };
        let mut model = self.model();
        for target in Vec::<Target>::deserialize(&reply["targetInfos"]).unwrap_or_default() {
            model.describe_page(target);
        }
        self.edited.notify_one();
    }
}

fn has_loaded(model: &Model, id: &str, url: &str) -> Option<()> {
    let arrived = model.frames.get(id).is_none_or(|frame| frame.url != "about:blank" || url == frame.url);
    (arrived && model.page_state(id) != Some(PageState::Loading)).then_some(())
}
