//! Waiting for pages, any of which may never answer. Nothing here polls.

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::js_protocol::runtime::GetIsolateIdParams;
use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::time::{Instant, timeout, timeout_at};

use super::Browser;
use super::model::{Frame, Model, Purpose};
use super::probe::ProbeCommand;
use super::protocol::Reply;
use crate::api::PageState;

/// Pages are given up on when none of them has answered for this long, so a busy browser gets the time it needs.
const REPLY_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Asked {
    pub session: String,
    pub reply: BoxFuture<'static, Reply>,
}

impl Browser {
    /// Waits until the model shows something; none if the browser goes first.
    pub async fn until<T>(&self, mut look: impl FnMut(&Model) -> Option<T>) -> Option<T> {
        let mut changes = self.changes.subscribe();
        loop {
            if let Some(found) = look(&self.model()) {
                return Some(found);
            }
            self.ended.run_until_cancelled(changes.changed()).await?.ok()?;
        }
    }

    /// Waits until every page has told its tools, and marks those that do not as not responding.
    pub async fn until_listed(&self) {
        let awaited = |model: &Model| -> Vec<String> {
            model
                .unlisted_sessions()
                .filter(|id| model.sessions.get(*id).is_some_and(|it| !it.silent))
                .cloned()
                .collect()
        };
        let deadline = Instant::now() + 15 * REPLY_TIMEOUT;
        loop {
            let before = awaited(&self.model());
            if before.is_empty() {
                return;
            }
            let progress = self.until(|model| (awaited(model) != before).then_some(()));
            if timeout_at(deadline.min(Instant::now() + REPLY_TIMEOUT), progress).await.is_err()
                || Instant::now() > deadline
            {
                return before.iter().for_each(|session| self.give_up_on(session));
            }
        }
    }

    /// Waits until the definitions of the tools that are listed are whole.
    pub async fn until_described(&self) {
        let is_partial =
            |model: &Model, frame: &Frame| !frame.document.tools.is_empty() && model.is_being_described(frame);
        let is_whole = |model: &Model| !model.visible_frames().any(|frame| is_partial(model, frame));
        let _ = timeout(REPLY_TIMEOUT, self.until(|model| is_whole(model).then_some(()))).await;
    }

    /// Asks the pages whether they still respond, and has them look for a polyfill that came unannounced.
    pub async fn check_pulse(&self, page: Option<&str>) {
        self.hear_from(self.ask_frames(page, &ProbeCommand::Look(()))).await;
        self.until_listed().await;
    }

    /// Does that too, and has them report what only the doctor needs.
    pub async fn survey(&self, page: &str) {
        self.hear_from(self.ask_frames(Some(page), &ProbeCommand::Survey(()))).await;
        self.until_listed().await;
    }

    /// Waits until a page has run the tasks that are due. The browser reports an unhandled rejection in such a task.
    pub async fn until_idle(&self, page: &str) {
        let replies = self.ask_frames(Some(page), &ProbeCommand::Idle(())).into_iter().map(|asked| asked.reply);
        // Giving up early would pass a case whose error is about to be reported.
        let _ = timeout(5 * REPLY_TIMEOUT, futures::future::join_all(replies)).await;
    }

    fn ask_frames(&self, page: Option<&str>, command: &ProbeCommand<'_>) -> Vec<Asked> {
        let places: Vec<_> = {
            let model = self.model();
            let frames = model.visible_frames().filter(|frame| page.is_none_or(|page| page == frame.page));
            let awake = frames.filter(|frame| {
                let responds = model.page_state(&frame.page) != Some(PageState::NotResponding);
                responds && frame.navigating.is_none() && frame.context.is_some()
            });
            awake.map(|frame| model.place(frame)).collect()
        };
        places.iter().map(|place| self.ask(place, command)).collect()
    }

    /// Gives the pages that are loading, and the polyfills that nothing announces, a moment to show their tools.
    pub async fn catch_up(&self) {
        let all_loaded = |model: &Model| {
            model.pages.keys().all(|id| model.page_state(id) != Some(PageState::Loading))
                && model.visible_frames().all(|frame| frame.document.promised == 0)
        };
        let _ = timeout(REPLY_TIMEOUT, self.until(|model| all_loaded(model).then_some(()))).await;
        self.check_pulse(None).await;
    }

    /// Is answered once the session has dealt with all that was sent before.
    pub(super) fn echo(&self, session: &str) -> Asked {
        Asked {
            session: session.into(),
            reply: self.connection.request(session, GetIsolateIdParams::default()).boxed(),
        }
    }

    /// Waits for the replies of the sessions that respond.
    pub(super) async fn hear_from(&self, mut asked: Vec<Asked>) {
        {
            let model = self.model();
            asked.retain(|Asked { session, .. }| {
                let session = model.sessions.get(session).filter(|session| !session.silent);
                let state = session.and_then(|session| model.page_state(&session.page));
                matches!(state, Some(PageState::Ready | PageState::Loading))
            });
        }
        let mut awaited: Vec<_> = asked.iter().map(|asked| Some(asked.session.clone())).collect();
        let replies = asked.into_iter().enumerate().map(|(index, asked)| asked.reply.map(move |_| index));
        let mut replies: FuturesUnordered<_> = replies.collect();
        while let Ok(Some(index)) = timeout(REPLY_TIMEOUT, replies.next()).await {
            awaited[index] = None;
        }
        awaited.iter().flatten().for_each(|session| self.give_up_on(session));
    }

    /// Marks a session as silent until it answers.
    fn give_up_on(&self, session: &str) {
        if self.model().set_silent(session, true).is_some() {
            self.connection.post_for(Purpose::Pulse, session, GetIsolateIdParams::default());
            self.edited.notify_one();
        }
    }

    /// Checks on a page without making anyone wait.
    pub fn check_pulse_later(self: &Arc<Self>, page: Option<String>) {
        let browser = self.clone();
        tokio::spawn(async move { browser.check_pulse(page.as_deref()).await });
    }
}
