//! Makes a target's set-up calls on the way to a route.

use super::{App, Route, SetupCall, login};
use crate::api::{Error, ErrorCode, Page, ReadSession, Result, Session, Settle};
use crate::{redact, suite};

impl App {
    /// Returns the page at `url`, after the calls.
    pub(super) async fn set_up(&self, tab: &mut Option<String>, url: &str) -> Result<Page> {
        let first = self.first_page(tab, url).await?;
        let (tools, stored) = (self.tool_names(&first).await?, self.stored(&first).await);
        let mut page = first.clone();
        for (at, call) in self.target.setup.iter().enumerate() {
            if let Some(path) = call.url.as_ref().filter(|_| at > 0) {
                page = self.load(tab, &self.target.url_of(&Route::at(path))?).await?;
            }
            self.make(call, at, &page).await?;
        }
        let settle = Settle { page: page.id, timeout_ms: self.target.timeout_ms, ..Settle::default() };
        let page = self.client.send(settle).await?;

        // A load would lose what the calls left in memory, so it is only for a page that is elsewhere or out of date.
        let is_there = login::is_same_route(url, &page.url);
        if is_there && (self.tool_names(&page).await? != tools || self.stored(&page).await == stored) {
            return Ok(page);
        }
        self.load(tab, url).await
    }

    /// Where the first call is made: on its own page, on the route if that leads to the tool, or else at the target.
    async fn first_page(&self, tab: &mut Option<String>, url: &str) -> Result<Page> {
        let call = &self.target.setup[0];
        let start = self.target.url_of(&call.url.as_ref().map(Route::at).unwrap_or_default())?;
        if call.url.is_none() && start != url {
            match self.load(tab, url).await {
                Ok(page) if self.tool_names(&page).await?.contains(&call.tool) => return Ok(page),
                // The route may not load for someone who has not signed in.
                Ok(_) | Err(Error { code: ErrorCode::NotFound, .. }) => {}
                Err(error) => return Err(error),
            }
        }
        self.load(tab, &start).await
    }

    async fn make(&self, call: &SetupCall, at: usize, page: &Page) -> Result<()> {
        let report = suite::set_up(&self.client, &page.id, &call.tool, call.arguments.clone()).await;
        let Some(failure) = report.failure else { return Ok(()) };
        let advice = match report.definition {
            Some(_) => "Check its arguments in the project's \"setup\".",
            None => "If the tool is on another page, give the call a \"url\" in the project's \"setup\".",
        };
        let place = redact::address(&page.url);
        Err(Error::failed(format!("Set-up call {} ({}) failed on {place}. {failure}\n{advice}", at + 1, call.tool)))
    }

    async fn stored(&self, page: &Page) -> Option<Session> {
        self.client.send(ReadSession { origins: vec![page.origin.clone()], page: Some(page.id.clone()) }).await.ok()
    }
}
