//! What a person asks us to do with pages: create, reload, close and reveal them, and answer their dialogs.

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::{page, target};
use serde::Deserialize;
use tokio::time::timeout;

use super::Browser;
use super::commands::evaluate;
use super::connection::ROOT;
use super::model::CacheBypass;
use super::protocol::Target;
use crate::api::{Error, Result};

const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);
const TITLES_TIMEOUT: Duration = Duration::from_millis(300);

const HIGHLIGHT: &str = "this.scrollIntoView({ block: 'center' });
    this.animate({ outline: ['4px solid #6366f1', '4px solid #6366f1', '4px solid transparent'] }, 2000);";

impl Browser {
    pub(super) async fn create_page(&self, isolated: bool) -> Result<String, String> {
        let mut create = target::CreateTargetParams::new("about:blank");
        if isolated {
            let context = target::CreateBrowserContextParams::builder().dispose_on_detach(true).build();
            let reply = self.connection.request(ROOT, context).await?;
            create.browser_context_id = reply["browserContextId"].as_str().map(|id| id.to_owned().into());
        }
        Ok(self.connection.request(ROOT, create).await?["targetId"].as_str().unwrap_or_default().into())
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
        let _ = timeout(CLOSE_TIMEOUT, self.until(|model| (!model.pages.contains_key(id)).then_some(()))).await;
    }

    /// Reloads a page past the cache, or only those of its frames that a whole reload would start unpaused again.
    pub fn reload(self: &Arc<Self>, id: &str) {
        let (session, places) = {
            let model = self.model();
            let Some(main) = model.frames.get(id) else { return };
            let unpaused = model.frames.values().filter(|it| it.page == id && it.started_unpaused() && !main.is_late());
            let places = unpaused.filter(|it| !it.document.tools.is_empty()).map(|it| model.place(it));
            (main.session.clone(), places.collect::<Vec<_>>())
        };
        if places.is_empty() {
            self.edit(|model| model.bypass_cache(id, CacheBypass::Next));
            self.connection.post(&session, page::ReloadParams::builder().ignore_cache(true).build());
        }
        for place in places {
            self.connection.post(&place.session, evaluate(&place.context, "location.reload()".into()));
        }
    }

    pub async fn answer_dialog(&self, id: &str, accept: bool, text: Option<String>) -> Result<()> {
        let gone = || Error::not_found("The page shows no dialog now.");
        let open =
            self.model().pages.get(id).and_then(|page| Some((page.dialog.clone()?, page.dialog_session.clone())));
        let (dialog, session) = open.ok_or_else(gone)?;
        let mut answer = page::HandleJavaScriptDialogParams::new(accept);
        answer.prompt_text = text.or(dialog.default_text);
        self.connection.request(&session, answer).await.map(drop).map_err(|_| gone())
    }

    /// Brings a tab to the front, and points out the form of one of its tools.
    pub fn reveal(self: &Arc<Self>, id: &str, tool: Option<&str>) {
        self.connection.post(ROOT, target::ActivateTargetParams::new(id.to_owned()));
        for frame in self.model().frames.values().filter(|frame| frame.page == id) {
            if let Some(node) = tool.and_then(|tool| frame.document.tools.get(tool)?.node) {
                self.call_on(&frame.session, node, HIGHLIGHT.into(), None);
            }
        }
    }

    /// The browser announces no change of title, but knows the titles without asking any page.
    pub async fn refresh_titles(&self) {
        let reply = timeout(TITLES_TIMEOUT, self.connection.request(ROOT, target::GetTargetsParams::default())).await;
        let Ok(Ok(reply)) = reply else { return };
        let mut model = self.model();
        for target in Vec::<Target>::deserialize(&reply["targetInfos"]).unwrap_or_default() {
            model.describe_page(target);
        }
        self.edited.notify_one();
    }
}
