//! Waits for what a loading page is doing, and says what it stopped waiting for.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use futures::future::join_all;
use tokio::time::{Instant, timeout, timeout_at};

use super::Wait;
use crate::api::{GaveUp, PageState};
use crate::service::cdp::Browser;
use crate::service::cdp::commands::evaluate;
use crate::service::cdp::model::{Frame, Model, Requests};
use crate::service::cdp::protocol::Reply;

/// How long a page may go on loading and working once its HTML is parsed, unless the user has given a time.
const BUSY_TIMEOUT: Duration = Duration::from_secs(8);

/// Timers that are due within this time are waited for. A page that has no tools yet gets longer.
const TIMERS_MS: u32 = 1_000;
const TIMERS_WITHOUT_TOOLS_MS: u32 = 2_000;
/// How long nothing must happen. It is longer where a worker or another frame may be about to speak.
const QUIET: Duration = Duration::from_millis(20);
const LONG_QUIET: Duration = Duration::from_millis(300);

impl Browser {
    pub(super) async fn settle(&self, page: &str, wait: &Wait<'_>, started: Instant) -> Option<GaveUp> {
        let deadline = started + wait.limit();
        let has_arrived = |model: &Model| {
            let is_parsed = |frame: &Frame| frame.document.is_parsed || !frame.loading;
            let is_ready = model.frames.get(page).is_none_or(is_parsed) && missing(model, page, wait).is_empty();
            (is_ready || is_stuck(model, page)).then_some(())
        };
        let arrived = timeout_at(deadline, self.until(has_arrived)).await.is_ok();
        let deadline = if wait.timeout.is_some() { deadline } else { deadline.min(Instant::now() + BUSY_TIMEOUT) };
        let settled = arrived && timeout_at(deadline, self.until_settled(page)).await.is_ok();

        let model = self.model();
        let missing_tools = missing(&model, page, wait);
        let awaited = awaited(&model, page, !settled);
        let message = match model.pages.get(page)?.dialog.as_ref() {
            Some(dialog) => format!("The page stopped loading. {}", dialog.explain()),
            None if !missing_tools.is_empty() => format!(
                "The page had no tool named {} after {:.1} s. Check the name, or allow longer with --timeout.",
                missing_tools.join(" or "),
                started.elapsed().as_secs_f64()
            ),
            None if awaited.is_empty() => return None,
            None => format!(
                "Stopped waiting for {} after {:.1} s, so tools may be missing. Name a late tool with --wait-for{}.",
                awaited.join(" and "),
                started.elapsed().as_secs_f64(),
                if settled { "" } else { ", or allow longer with --timeout" },
            ),
        };
        Some(GaveUp { message, missing_tools })
    }

    /// Returns after a round in which the page ran its timers, and neither made a request nor changed its tools.
    async fn until_settled(&self, page: &str) {
        while self.until_requests_end(page).await.is_some() {
            let (before, has_tools, has_unseen_work) = {
                let model = self.model();
                let has_tools = frames(&model, page).any(|frame| !frame.document.tools.is_empty());
                let has_worker = requests(&model, page).is_some_and(|requests| requests.has_worker);
                (progress(&model, page), has_tools, has_worker || frames(&model, page).nth(1).is_some())
            };
            let round = async {
                let soon = if has_tools { TIMERS_MS } else { TIMERS_WITHOUT_TOOLS_MS };
                let quiet = if has_tools && !has_unseen_work { QUIET } else { LONG_QUIET };
                tokio::join!(self.call_timers(page, &format!("untilIdle({soon})")), tokio::time::sleep(quiet));
                self.check_pulse(Some(page)).await;
            };
            let is_disturbed = |model: &Model| progress(model, page) != before || is_stuck(model, page);
            tokio::select! {
                () = round => if !is_disturbed(&self.model()) { return },
                _ = self.until(|model| is_disturbed(model).then_some(())) => {}
            }
        }
    }

    /// Waits for the page's frames, promises and requests. None if the page cannot go on.
    async fn until_requests_end(&self, page: &str) -> Option<()> {
        let is_free = |model: &Model| {
            frames(model, page).all(|frame| !frame.loading && frame.document.promised == 0)
                && requests(model, page).is_none_or(|requests| requests.awaited().next().is_none())
        };
        // A response becomes a stream by staying open, which no event announces.
        while timeout(LONG_QUIET, self.until(|model| (is_free(model) || is_stuck(model, page)).then_some(())))
            .await
            .is_err()
        {}
        (!is_stuck(&self.model(), page)).then_some(())
    }

    /// Sends a call to `timers.js` in each frame of a page, whether or not the answers are awaited.
    pub(super) fn call_timers(&self, page: &str, call: &str) -> impl Future<Output = Vec<Reply>> + use<> {
        let model = self.model();
        let contexts = frames(&model, page).filter_map(|frame| Some((&frame.session, frame.context.as_ref()?)));
        let replies = contexts.map(|(session, context)| {
            let mut question = evaluate(&context.unique_id, format!("window.{}?.{call}", self.timers_handle()));
            question.await_promise = Some(true);
            self.connection.request(session, question)
        });
        join_all(replies.collect::<Vec<_>>())
    }
}

fn frames<'a>(model: &'a Model, page: &'a str) -> impl Iterator<Item = &'a Frame> {
    model.frames.values().filter(move |frame| frame.page == page)
}

fn requests<'a>(model: &'a Model, page: &str) -> Option<&'a Requests> {
    model.pages.get(page)?.requests.as_ref()
}

fn is_stuck(model: &Model, page: &str) -> bool {
    model.pages.get(page).is_none_or(|it| it.dialog.is_some()) || model.page_state(page) == Some(PageState::Crashed)
}

/// Differs once the page has done something that may lead to more. Registering the same tool again is not such a thing.
fn progress(model: &Model, page: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    requests(model, page).map(|requests| requests.progress).hash(&mut hasher);
    for Frame { document, loading, .. } in frames(model, page) {
        (&document.id, loading, document.promised, document.names_seen()).hash(&mut hasher);
    }
    hasher.finish()
}

fn missing(model: &Model, page: &str, wait: &Wait) -> Vec<String> {
    let is_missing = |name: &&String| !frames(model, page).any(|frame| frame.document.tools.contains_key(*name));
    wait.tools.iter().filter(is_missing).cloned().collect()
}

/// What is still under way in a page, in words.
fn awaited(model: &Model, page: &str, timed_out: bool) -> Vec<String> {
    let open = requests(model, page).into_iter().flat_map(Requests::open);
    let open = open.filter(|request| request.is_endless || (timed_out && request.awaited_until.is_none()));
    let labels: indexmap::IndexSet<_> = open.map(|request| request.label.clone()).collect();
    let mut awaited: Vec<_> = labels.into_iter().take(3).collect();
    if frames(model, page).any(|frame| frame.document.promised > 0) {
        awaited.push("a promise given to waitForToolsUntil".into());
    }
    if timed_out && awaited.is_empty() {
        let is_loading = frames(model, page).any(|frame| frame.loading);
        awaited.push(if is_loading { "the page to load" } else { "the page to become idle" }.into());
    }
    awaited
}
