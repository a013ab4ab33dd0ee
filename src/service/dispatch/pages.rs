//! Opens pages, lists their tools, and lets go of them when the window quits.

use std::collections::BTreeSet;
use std::time::Duration;

use super::{Requester, Service, Shared};
use crate::api::*;
use crate::service::cdp::Wait;
use crate::service::clients::Client;

impl Service {
    pub(super) async fn open_page(self: Shared, client: &Client, op: Open) -> Result<Page> {
        let (id, gave_up) = self.browsers.open(client, &op).await?;
        self.page(&id, gave_up).ok_or_else(|| Error::not_found(format!("{} closed as soon as it had opened.", op.url)))
    }

    pub(super) async fn settle_page(&self, Settle { page, wait_for, timeout_ms, waited_ms }: Settle) -> Result<Page> {
        let (wait, waited) = (Wait::new(&wait_for, timeout_ms), Duration::from_millis(waited_ms.unwrap_or_default()));
        let gave_up = self.catalog.browser_of(&page)?.settle_again(&page, &wait, waited).await;
        self.page(&page, gave_up).ok_or_else(|| Error::not_found("The page has closed."))
    }

    fn page(&self, id: &str, gave_up: Option<GaveUp>) -> Option<Page> {
        self.catalog.pages().into_iter().find(|page| page.id == id).map(|page| Page { gave_up, ..page })
    }

    pub(super) async fn clear_page(&self, page: &str) -> Result<bool> {
        let is_cleared = self.catalog.browser_of(page)?.clear_page(page).await;
        if !is_cleared {
            self.catalog.act_on_page(ActOnPage { page: page.into(), action: PageAction::Close, tool: None }).await?;
        }
        Ok(is_cleared)
    }

    pub(super) async fn find_login_signs(&self, page: &str) -> Result<LoginSigns> {
        self.catalog.browser_of(page)?.find_login_signs(page).await.context("Cannot tell whether the page is a login")
    }

    /// A second tab of the demo would only make each tool's name ambiguous.
    pub(super) async fn open_demo(self: Shared, client: &Client, Demo { headless }: Demo) -> Result<Page> {
        let url = self.demo.url(&self.home)?;
        let is_demo = |page: &Page| page.url == url && page.tool_count > 0 && self.browsers.is_ours(&page.browser);
        let op = Open { url: url.clone(), headless, ..Open::default() };
        let Some(page) = self.catalog.pages().into_iter().find(is_demo) else {
            return self.open_page(client, op).await;
        };
        self.browsers.reopen(client, &op, &page.id).await?;
        Ok(page)
    }

    /// An agent does not see denied tools.
    pub(super) async fn tools(&self, from: &Requester<'_>, scope: &Scope) -> Result<Vec<Tool>> {
        if from.client.kind() == ClientKind::Cli {
            self.browsers.connected().iter().for_each(|browser| browser.check_pulse_later(None));
        }
        self.catalog.until_described().await;
        let mut tools = self.catalog.tools(scope)?;
        tools.retain(|tool| !from.is_agent() || tool.rule != Some(Policy::Deny));
        Ok(tools)
    }

    pub(super) async fn quit(self: Shared, Quit { confirmed }: Quit) -> Vec<String> {
        if self.clients.kinds().contains(&ClientKind::Mcp) {
            return Vec::new();
        }
        // Our own browser closes with its pages, so only those of the others would go on unguarded.
        let mut pages = self.catalog.pages();
        pages.retain(|page| self.browsers.outlives_window(&page.browser));
        let tools = self.catalog.tools(&Scope::default()).unwrap_or_default();
        let tools = tools.into_iter().filter(|tool| pages.iter().any(|page| page.id == tool.page));
        let frames = pages.iter().flat_map(|page| &page.frames).map(|frame| (frame.origin.clone(), frame.rule));
        let guarded =
            frames.chain(tools.map(|tool| (tool.origin, tool.rule))).filter(|(_, rule)| *rule > Some(Policy::Allow));
        let origins: BTreeSet<_> = guarded.map(|(origin, _)| origin).collect();
        if origins.is_empty() || confirmed == Some(true) {
            self.browsers.release_for_window().await;
        }
        origins.into_iter().collect()
    }
}
