//! Opens a page, and waits until its tools have settled.

mod settle;

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page;
use tokio::time::{Instant, timeout_at};

use super::model::{CacheBypass, Frame, Model};
use super::script::World;
use super::{Browser, doctor, probe};
use crate::api::{Access, Context, Error, GaveUp, LoginSigns, Result};

const TIMERS: &str = include_str!("timers.js");
const LOGIN: &str = include_str!("login.js");
const LONGEST_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

pub struct Load<'a> {
    pub url: &'a str,
    /// With it, the page has cookies and storage of its own.
    pub access: Option<&'a Access>,
    /// Nobody is there to answer a dialog.
    pub unattended: bool,
    pub wait: Wait<'a>,
}

pub struct Wait<'a> {
    pub tools: &'a [String],
    pub timeout: Option<Duration>,
}

impl<'a> Wait<'a> {
    pub fn new(tools: &'a Option<Vec<String>>, timeout_ms: Option<u64>) -> Self {
        let timeout = timeout_ms.map(|ms| Duration::from_millis(ms).min(LONGEST_TIMEOUT));
        Self { tools: tools.as_deref().unwrap_or_default(), timeout }
    }

    fn limit(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }
}

impl Browser {
    /// Opens a page, in `tab` or in a new one. Returns its id, and what we stopped waiting for.
    pub async fn open(self: &Arc<Self>, load: &Load<'_>, tab: Option<String>) -> Result<(String, Option<GaveUp>)> {
        let attempt = format!("Cannot open {}", load.url);
        let id = match tab {
            Some(id) => id,
            None => self.create_page(load.access).await.context(&attempt)?,
        };
        let session_of = |model: &Model| {
            let session = &model.frames.get(&id)?.session;
            model.sessions.get(session)?.ready.then(|| session.clone())
        };
        let session = tokio::time::timeout(DEFAULT_TIMEOUT, self.until(session_of)).await.ok().flatten();
        let session = session.ok_or("the browser gave us no tab").context(&attempt)?;

        if let Some(access) = load.access
            && let Err(error) = self.restore(&id, &access.storage_state, &access.origin).await
        {
            self.discard(&id).await;
            return Err(error);
        }
        self.edit(|model| {
            model.pages.get_mut(&id)?.unattended = load.unattended;
            // The author is editing this page. A context of our own has nothing old in its cache.
            let is_edited = model.context_of(&id).is_none() && !load.unattended;
            is_edited.then(|| model.bypass_cache(&id, CacheBypass::Always))
        });

        let (started, limit) = (Instant::now(), load.wait.limit());
        let _watch = timeout_at(started + limit, self.watch_load(&id, &session)).await;
        let failure = match timeout_at(started + limit, self.navigate(&id, &session, load.url)).await {
            Ok(Ok(failure)) => failure,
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
        let gave_up = self.settle(&id, &load.wait, started).await;
        Ok((id, gave_up))
    }

    /// Waits for a page that is open already. Requests and timers that it started earlier are not seen.
    pub async fn settle_again(self: &Arc<Self>, id: &str, wait: &Wait<'_>, waited: Duration) -> Option<GaveUp> {
        let started = Instant::now().checked_sub(waited).unwrap_or_else(Instant::now);
        // A busy page may never take the watch.
        let _watch = timeout_at(started + wait.limit(), self.watch_load(id, &self.session_of(id).ok()?)).await;
        self.settle(id, wait, started).await
    }

    pub async fn find_login_signs(&self, id: &str) -> Result<LoginSigns, String> {
        let signs = self.run_script(id, World::Isolated, LOGIN, "findSigns()").await?;
        serde_json::from_value(signs).map_err(|cause| cause.to_string())
    }

    /// Returns once the model has the new document, or with the browser's error code.
    pub(super) async fn navigate(&self, id: &str, session: &str, url: &str) -> Result<Option<String>, String> {
        let commits = self.model().frames.get(id).map(|frame| frame.commits).unwrap_or_default();
        let reply = self.connection.request(session, page::NavigateParams::new(url)).await?;
        let failure = reply["errorText"].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        if failure.is_none() {
            // Without a loader it is the same document.
            let has_come = |frame: &Frame| reply["loaderId"].is_null() || frame.commits != commits;
            self.until(|model| model.frames.get(id).is_none_or(has_come).then_some(())).await;
        }
        Ok(failure)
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
        let is_dispensable = |model: &Model| model.pages.len() > 1 || model.context_of(id).is_some();
        if is_dispensable(&self.model()) {
            self.close_page(id).await;
        }
    }

    async fn watch_load(self: &Arc<Self>, id: &str, session: &str) -> LoadWatch {
        self.edit(|model| model.follow_requests(id, true));
        let body = TIMERS.replace("export function", "function");
        let handle = self.timers_handle();
        let source = format!("(() => {{ {body}\nfollowTimers('{handle}') }})();\n//# sourceURL={}", probe::URL);
        let mut script = page::AddScriptToEvaluateOnNewDocumentParams::new(source);
        script.run_immediately = Some(true);
        let mut watch = LoadWatch { browser: self.clone(), page: id.into(), session: session.into(), script: None };
        let added = self.connection.request(session, script).await;
        watch.script = added.ok().and_then(|added| added["identifier"].as_str().map(str::to_owned));
        watch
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
