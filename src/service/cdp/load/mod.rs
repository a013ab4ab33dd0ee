//! Opens a page, and waits until its tools have settled.

mod settle;

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page;
use tokio::time::{Instant, timeout_at};

use super::model::{CacheBypass, Model};
use super::{Browser, doctor, probe};
use crate::api::{Context, Error, GaveUp, Result};

const TIMERS: &str = include_str!("timers.js");
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Load<'a> {
    pub url: &'a str,
    /// With cookies and storage of its own.
    pub isolated: bool,
    /// Nobody is there to answer a dialog.
    pub unattended: bool,
    pub wait_for: &'a [String],
    pub timeout: Option<Duration>,
}

impl Browser {
    /// Opens a page, in `blank` if that tab is still unused. Returns its id, and what we stopped waiting for.
    pub async fn open(self: &Arc<Self>, load: &Load<'_>, blank: Option<String>) -> Result<(String, Option<GaveUp>)> {
        let attempt = format!("Cannot open {}", load.url);
        let id = match blank {
            Some(id) => id,
            None => self.create_page(load.isolated).await.context(&attempt)?,
        };
        let session_of = |model: &Model| {
            let session = &model.frames.get(&id)?.session;
            model.sessions.get(session)?.ready.then(|| session.clone())
        };
        let session = tokio::time::timeout(DEFAULT_TIMEOUT, self.until(session_of)).await.ok().flatten();
        let session = session.ok_or("the browser gave us no tab").context(&attempt)?;

        let limit = load.timeout.unwrap_or(DEFAULT_TIMEOUT);
        let deadline = Instant::now() + limit;
        let _watch = self.watch_load(&id, &session, load).await;
        let navigation = self.connection.request(&session, page::NavigateParams::new(load.url));
        let failure = match timeout_at(deadline, navigation).await {
            Ok(Ok(reply)) => reply["errorText"].as_str().filter(|text| !text.is_empty()).map(str::to_owned),
            Ok(Err(error)) => return Err(Error::not_found(format!("{attempt}: {error}."))),
            Err(_) => {
                self.discard(&id).await;
                return Err(Error::not_found(format!(
                    "{attempt}: its server sent no response within {} s. A dev server may still be building the page: \
                     try again, or allow longer with --timeout.",
                    limit.as_secs_f64()
                )));
            }
        };
        if let Some(code) = failure {
            let cause = doctor::failed_load(Some(&code), self.status_of_error_page(&id, &code).await);
            self.discard(&id).await;
            return Err(Error::not_found(format!("{attempt}. {} {}", cause.message, cause.fix)));
        }
        let gave_up = self.settle(&id, load, deadline).await;
        Ok((id, gave_up))
    }

    /// The browser shows its own page for an HTTP error with no body, and tells the status only to that page.
    async fn status_of_error_page(&self, id: &str, code: &str) -> Option<u16> {
        code.contains("HTTP_RESPONSE_CODE").then_some(())?;
        let is_shown =
            |model: &Model| model.frames.get(id).is_none_or(|it| it.unreachable && !it.loading).then_some(());
        tokio::time::timeout(Duration::from_secs(5), self.until(is_shown)).await.ok()?;
        self.survey(id).await;
        self.model().frames.get(id)?.document.survey.as_ref()?.status
    }

    /// Closes a tab that failed to load, unless the browser would quit with it.
    async fn discard(&self, id: &str) {
        if self.model().pages.len() > 1 {
            self.close_page(id).await;
        }
    }

    async fn watch_load(self: &Arc<Self>, id: &str, session: &str, load: &Load<'_>) -> LoadWatch {
        self.edit(|model| {
            model.pages.get_mut(id)?.unattended = load.unattended;
            // The author is editing this page. A temporary profile has nothing old in its cache.
            if !load.isolated && !load.unattended {
                model.bypass_cache(id, CacheBypass::Always);
            }
            model.follow_requests(id, true)
        });
        let body = TIMERS.replace("export function", "function");
        let handle = self.timers_handle();
        let source = format!("(() => {{ {body}\nfollowTimers('{handle}') }})();\n//# sourceURL={}", probe::URL);
        let added = self.connection.request(session, page::AddScriptToEvaluateOnNewDocumentParams::new(source)).await;
        let script = added.ok().and_then(|added| added["identifier"].as_str().map(str::to_owned));
        LoadWatch { browser: self.clone(), page: id.into(), session: session.into(), script }
    }

    fn timers_handle(&self) -> String {
        format!("__{}Timers", self.probe.key)
    }
}

/// Takes our watch off a page, also when the client that opened it leaves first.
struct LoadWatch {
    browser: Arc<Browser>,
    page: String,
    session: String,
    script: Option<String>,
}

impl Drop for LoadWatch {
    fn drop(&mut self) {
        let browser = &self.browser;
        browser.edit(|model| model.follow_requests(&self.page, false));
        if let Some(script) = self.script.take() {
            browser.connection.post(&self.session, page::RemoveScriptToEvaluateOnNewDocumentParams::new(script));
        }
        drop(browser.call_timers(&self.page, "stop()"));
    }
}
