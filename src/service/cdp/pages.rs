//! What a person asks us to do with pages: create, reload, close and reveal them, and answer their dialogs.

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::{page, target};
use serde::Deserialize;
use tokio::time::timeout;

use super::Browser;
use super::commands::evaluate;
use super::connection::ROOT;
use super::model::{CacheBypass, NetworkAccess, OwnContext};
use super::protocol::Target;
use crate::api::{Access, Error, Result};

const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);
const TITLES_TIMEOUT: Duration = Duration::from_millis(300);

const HIGHLIGHT: &str = "this.scrollIntoView({ block: 'center' });
    this.animate({ outline: ['4px solid #6366f1', '4px solid #6366f1', '4px solid transparent'] }, 2000);";

impl Browser {
    /// With `access`, the page is in a context of its own.
    pub(super) async fn create_page(&self, access: Option<&Access>) -> Result<String, String> {
        let mut create = target::CreateTargetParams::new("about:blank");
        if let Some(Access { origin, headers, basic_auth, insecure, .. }) = access {
            let context = target::CreateBrowserContextParams::builder().dispose_on_detach(true).build();
            let reply = self.connection.request(ROOT, context).await?;
            let id = reply["browserContextId"].as_str().ok_or("the browser gave us no context")?.to_owned();
            let (origin, headers, basic_auth) = (origin.clone(), headers.clone(), basic_auth.clone());
            let network = NetworkAccess { origin, headers, basic_auth, insecure: *insecure };
            self.model().contexts.insert(id.clone(), OwnContext::new(network));
            create.browser_context_id = Some(id.into());
        }
        Ok(self.connection.request(ROOT, create).await?["targetId"].as_str().unwrap_or_default().into())
    }

    /// Whether we may navigate and close it: it is in our own browser, or in a context of our own.
    pub fn is_own_page(&self, id: &str) -> bool {
        let model = self.model();
        model.is_ours && model.pages.contains_key(id) || model.context_of(id).is_some()
    }

    /// A context of our own goes with it.
    pub async fn close_page(&self, id: &str) {
        self.connection.post(ROOT, target::CloseTargetParams::new(id.to_owned()));
        let context = self.model().pages.get(id).map(|page| page.context.clone()).unwrap_or_default();
        if self.model().contexts.remove(&context).is_some() {
            self.connection.post(ROOT, target::DisposeBrowserContextParams::new(context));
        }
        let _ = timeout(CLOSE_TIMEOUT, self.until(|model| (!model.pages.contains_key(id)).then_some(()))).await;
    }

    /// The browser would do it once we have gone, but by then our command has returned.
    pub async fn close_own_contexts(&self) {
        let contexts = std::mem::take(&mut self.model().contexts).into_keys();
        let closed = contexts.map(|id| self.connection.request(ROOT, target::DisposeBrowserContextParams::new(id)));
        let _ = timeout(CLOSE_TIMEOUT, futures::future::join_all(closed)).await;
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
