//! Calls one tool again and again, and gets it a page when a call has cost it the last one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use chrono::Utc;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::{Pages, Subject};
use crate::api::{
    self, ActOnPage, Call, CallStatus, Error, ErrorCode, Page, PageAction, PageState, Result, Run, Scope, Time, Tool,
    Tools, Write, Writes,
};

/// How long a tool may be away, as while a framework registers it again or its page reloads.
const ABSENCE: Duration = Duration::from_secs(3);
/// How long a page that has navigated is kept for the writes of the call that left it.
const LAST_WRITES: Duration = Duration::from_millis(200);
pub const PAUSE: Duration = Duration::from_millis(50);

pub struct Runner<'a> {
    pages: &'a Pages<'a>,
    pub subject: &'a Subject,
    /// The page that we opened.
    own: Option<Page>,
    /// It navigated or stopped answering. It is kept until the next call, as it may yet report a write.
    is_spent: bool,
    /// When we began to open the present page. Its tab may have had an earlier use.
    since: Time,
    /// Those of pages that have been released, each with how long its page had been open.
    earlier_writes: Vec<(Write, Duration)>,
    pub calls: usize,
}

pub struct Attempt {
    pub call: Call,
    /// We dismissed a dialog, so the tool may have stopped short.
    pub was_interrupted: bool,
    pub page_crashed: bool,
}

impl Attempt {
    pub fn timed_out(&self) -> bool {
        self.call.status == CallStatus::Canceled
    }
}

impl<'a> Runner<'a> {
    pub fn new(pages: &'a Pages<'a>, subject: &'a Subject) -> Self {
        Self { pages, subject, own: None, is_spent: false, since: Utc::now(), earlier_writes: Vec::new(), calls: 0 }
    }

    pub fn has_own_pages(&self) -> bool {
        matches!(self.pages, Pages::App(..))
    }

    pub async fn call(&mut self, input: &Value, timeout: Duration) -> Result<Attempt> {
        let (client, tool) = (self.pages.client(), self.find().await?);
        let run = Run {
            tool: tool.definition.name.clone(),
            scope: Scope { document: Some(tool.document), ..Scope::default() },
            input: input.clone(),
            timeout_ms: Some(timeout.as_millis() as u64),
            skip_validation: Some(true),
            ..Run::default()
        };
        let was_interrupted = AtomicBool::new(false);
        let dismiss_dialogs = async {
            while let Ok(dialog) = client.until_dialog(&tool.page).await {
                was_interrupted.store(true, Ordering::Relaxed);
                let accept = dialog.kind == "beforeunload" && self.own.is_some();
                let action = PageAction::AnswerDialog { accept, text: None };
                let _ = client.send(ActOnPage { page: tool.page.clone(), action, tool: None }).await;
            }
            std::future::pending().await
        };
        let call = tokio::select! {
            call = client.send(run) => call?,
            never = dismiss_dialogs => never,
        };
        if call.status == CallStatus::Denied {
            return Err(Error::failed("A rule denies it."));
        }
        self.calls += 1;
        let mut state = Some(PageState::Ready);
        if matches!(call.status, CallStatus::Canceled | CallStatus::Lost) {
            state = client.send(api::Pages {}).await?.into_iter().find(|it| it.id == tool.page).map(|it| it.state);
        }
        self.is_spent = state != Some(PageState::Ready) || call.navigated;
        let page_crashed = state == Some(PageState::Crashed);
        Ok(Attempt { call, was_interrupted: was_interrupted.into_inner(), page_crashed })
    }

    /// The tool as it is registered now. One that has taken other hints or another schema is not called.
    pub async fn find(&mut self) -> Result<Tool> {
        if let Pages::App(app, _) = self.pages {
            if std::mem::take(&mut self.is_spent) && self.own.is_some() {
                sleep(LAST_WRITES).await;
            } else if let Some(tool) = self.look().await? {
                return Ok(tool);
            }
            self.release().await;
            self.since = Utc::now();
            self.own = Some(app.open(&self.subject.route).await?);
        }
        let deadline = Instant::now() + ABSENCE;
        while Instant::now() < deadline {
            match self.look().await? {
                Some(tool) => return Ok(tool),
                None => sleep(PAUSE).await,
            }
        }
        Err(Error::failed(match self.has_own_pages() {
            true => "It is not there on every load of its page. If it comes late, name it with --wait-for.",
            false => "It has left its page, or changed. Given a URL, fuzz loads the page again when that happens.",
        }))
    }

    fn page(&self) -> Option<String> {
        if self.has_own_pages() { Some(self.own.as_ref()?.id.clone()) } else { Some(self.subject.tool.page.clone()) }
    }

    async fn look(&self) -> Result<Option<Tool>> {
        let (Some(page), wanted) = (self.page(), &self.subject.tool) else { return Ok(None) };
        let tools =
            match self.pages.client().send(Tools { scope: Scope { page: Some(page), ..Scope::default() } }).await {
                Err(error) if error.code == ErrorCode::NotFound => Vec::new(),
                tools => tools?,
            };
        let (name, hints) = (&wanted.definition.name, &wanted.definition.annotations);
        let is_it = |tool: &Tool| {
            (&tool.definition.name, &tool.definition.annotations, &tool.origin) == (name, hints, &wanted.origin)
                && tool.definition.input_schema == wanted.definition.input_schema
                && (tool.frame == tool.page) == (wanted.frame == wanted.page)
        };
        Ok(tools.into_iter().find(is_it))
    }

    /// The tool's writes since they were last taken, each with how long its page had been open.
    pub async fn take_writes(&mut self, since: Time, confirm: bool) -> Vec<(Write, Duration)> {
        let mut writes = std::mem::take(&mut self.earlier_writes);
        writes.extend(self.writes(confirm).await);
        writes.retain(|(write, _)| write.called_at >= since);
        writes
    }

    async fn writes(&self, confirm: bool) -> Vec<(Write, Duration)> {
        let Some(page) = self.page() else { return Vec::new() };
        let writes = self.pages.client().send(Writes { page, confirm }).await.unwrap_or_default();
        let own = writes.into_iter().filter(|write| write.tool == self.subject.tool.definition.name);
        let with_age = |write: Write| {
            let age = (write.at - self.since).to_std().unwrap_or_default();
            (write, age)
        };
        own.filter(|write| write.called_at >= self.since).map(with_age).collect()
    }

    /// Gives up our own page, if we have one. The next call gets a fresh one.
    pub async fn release(&mut self) {
        if let Pages::App(app, _) = self.pages {
            let writes = self.writes(false).await;
            self.earlier_writes.extend(writes);
            if let Some(page) = self.own.take() {
                app.release(page).await;
            }
        }
    }
}
