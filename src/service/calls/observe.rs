//! Follows calls, ours and others', through what the browsers report.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::{Desk, Live};
use crate::api::{CallId, CallStatus, Caller, PageState, Policy, Verdict};
use crate::service::cdp::{Browser, CompiledTool, Departure, Invocation, Model, Notice, Place, Release};
use crate::service::{Service, Shared};
use crate::text::clip;

/// The browser answers a call that navigated once the next page has loaded, or never.
const LOAD_TIMEOUT: Duration = Duration::from_secs(20);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(1);

impl Service {
    pub(in crate::service) fn observe(self: Shared, browser: &Arc<Browser>, notices: Vec<Notice>) {
        if notices.iter().any(|notice| matches!(notice, Notice::Changed)) {
            self.pages_changed();
        }
        self.at_desk(|desk| notices.into_iter().for_each(|notice| _ = desk.observe(browser, notice)));
    }

    /// We are about to let go of a browser, so nothing more will be heard of its calls.
    pub(in crate::service) fn abandon_calls_in(self: Shared, browser: &Arc<Browser>) {
        self.at_desk(|desk| {
            for id in desk.ids(|live| Arc::ptr_eq(&live.browser, browser)) {
                desk.stop(id, CallStatus::Lost, "The inspector let go of the browser before the call had finished.");
            }
        });
    }
}

impl Desk<'_> {
    fn observe(&mut self, browser: &Arc<Browser>, notice: Notice) -> Option<()> {
        match notice {
            Notice::Changed => {}
            Notice::Accepted { call, invocation } => self.accepted(call, invocation)?,
            Notice::Invoked { invocation, place, tool, compiled, input } => {
                if self.table.abandoned.remove(&invocation) {
                    browser.cancel(&place, &invocation);
                } else if !self.table.by_invocation.contains_key(&invocation) {
                    self.invoked_by_other(browser, invocation, place, tool, compiled, input);
                }
            }
            Notice::Held { place, hold, tool, invocation } => self.held(browser, place, hold, &tool, invocation)?,
            Notice::Returned { document, tool, kind } => self.table.returned = Some((document, tool, kind)),
            Notice::Responded { invocation, outcome } => {
                let id = *self.table.by_invocation.get(&invocation)?;
                self.respond(id, outcome)?;
            }
            Notice::Leaving { frame, by } => {
                // A frame's call can also navigate the whole page.
                for id in
                    self.ids(|live| live.released.is_some() && (live.place.frame == frame || live.place.page == frame))
                {
                    let live = self.table.live.get_mut(&id)?;
                    (live.departure, live.edit().navigated) = (Some(by), true);
                }
            }
            Notice::DocumentGone { document } => {
                for id in self.ids(|live| live.place.document == document) {
                    self.orphan(id);
                }
            }
            Notice::ToolChanged { document, tool } => {
                let is_stale = |live: &Live| live.place.document == document && live.call.tool == tool;
                for id in self
                    .table
                    .asking
                    .clone()
                    .into_iter()
                    .filter(|id| is_stale(&self.table.live[id]))
                    .collect::<Vec<_>>()
                {
                    self.withdraw_changed(id);
                }
            }
            Notice::Happened { page, request, event } => self.table.pages.get_mut(&page)?.note(request, event),
            Notice::RequestEnded { page, request, status } => {
                self.table.pages.get_mut(&page)?.end_request(&request, status)
            }
        }
        Some(())
    }

    fn accepted(&mut self, id: CallId, invocation: Result<Invocation, String>) -> Option<()> {
        match (self.table.live.get_mut(&id), invocation) {
            (Some(live), Ok(invocation)) => {
                live.invocation = Some(invocation.clone());
                self.table.by_invocation.insert(invocation, id);
            }
            (None, Ok(invocation)) => _ = self.table.abandoned.insert(invocation),
            (_, Err(reason)) => {
                self.stop(id, CallStatus::Error, &format!("The browser refused the call: {reason}."))?
            }
        }
        Some(())
    }

    fn invoked_by_other(
        &mut self,
        browser: &Arc<Browser>,
        invocation: Invocation,
        place: Place,
        tool: String,
        compiled: Option<Arc<CompiledTool>>,
        input: Value,
    ) {
        let problems = compiled.as_ref().and_then(|compiled| compiled.check_input(&input).ok()).unwrap_or_default();
        let tool = clip(&tool, 256).into();
        let mut live = Live::new(browser.clone(), place, tool, compiled, Caller::default(), input);
        live.invocation = Some(invocation.clone());
        live.edit().input_problems = problems;
        live.mark_released();
        let id = self.add(live);
        if matches!(invocation, Invocation::Native { .. }) {
            for rival in self.form_rivals(id) {
                self.supersede(rival);
            }
        }
        self.table.by_invocation.insert(invocation, id);
        self.record(id);
    }

    /// The browser has dropped this call of a form, so neither the gate nor a cancellation may be aimed at it.
    fn supersede(&mut self, id: CallId) -> Option<()> {
        let live = self.table.live.get_mut(&id).filter(|live| live.invocation.is_some() && !live.call.navigated)?;
        live.hold = None;
        self.stop(
            id,
            CallStatus::Lost,
            "A later call of the same form took its place, so the browser will not answer this one.",
        )
    }

    fn held(
        &mut self,
        browser: &Browser,
        place: Place,
        hold: u64,
        tool: &str,
        invocation: Option<Invocation>,
    ) -> Option<()> {
        let policy = self.service.rules.policy(&place.origins, Some(tool));
        let id = invocation.and_then(|invocation| self.table.by_invocation.get(&invocation).copied());
        let Some(live) = id.and_then(|id| self.table.live.get_mut(&id)).filter(|live| live.hold.is_none()) else {
            // We never saw this call start, so there is nothing that we could show to a person.
            let refusal = Release::Error { message: "Denied by a rule of WebMCP Inspector.".into() };
            browser.release(
                &place,
                hold,
                &if policy > Some(Policy::Allow) { refusal } else { Release::Run { input: None } },
            );
            return None;
        };
        let id = live.call.id;
        // A call of ours has been through the rules already, but only for the document that it was meant for.
        let is_cleared = live.own.is_some() && live.place.document == place.document;
        if is_cleared || (live.own.is_none() && policy <= Some(Policy::Allow)) {
            browser.release(&place, hold, &Release::Run { input: None });
            return None;
        }
        (live.hold, live.released, live.place) = (Some(hold), None, place);
        live.edit().awaits_person = false;
        match policy {
            _ if live.own.is_some() => self.withdraw_changed(id),
            Some(Policy::Deny) => self.deny_by_rule(id),
            _ => self.ask(id),
        }
    }

    /// The call's document has gone.
    fn orphan(&mut self, id: CallId) -> Option<()> {
        let live = self.table.live.get_mut(&id)?;
        if live.released.is_none() {
            return self.stop(id, CallStatus::Lost, "Its page navigated or closed before the tool ran.");
        }
        let lost = "Its page navigated, closed or crashed, or its browser went away, so the outcome is unknown.";
        let (browser, page) = (live.browser.clone(), live.place.page.clone());
        if !live.call.navigated {
            return self.stop(id, CallStatus::Lost, lost);
        }
        // The browser answers for a navigation that it traces to a CDP client's call. It has no word for a caller
        // that left with the page, for a polyfill, for a frame that has gone or for a submission that we held.
        let is_polyfilled = matches!(live.invocation, Some(Invocation::Polyfilled { .. }));
        let may_go_unanswered =
            live.own.is_none() || is_polyfilled || !browser.model().frames.contains_key(&live.place.frame);
        let caused_it = match live.departure {
            Some(Departure::Form) if live.is_form() => true,
            Some(Departure::Form | Departure::Script) => may_go_unanswered && !live.call.awaits_person,
            _ => false,
        };
        let loaded = async move {
            let is_loaded = |model: &Model| (model.page_state(&page) != Some(PageState::Loading)).then_some(());
            let _ = tokio::time::timeout(LOAD_TIMEOUT, browser.until(is_loaded)).await;
            if !is_polyfilled {
                tokio::time::sleep(ANSWER_TIMEOUT).await;
            }
        };
        self.set_timer(id, loaded, move |desk| {
            let _ = if caused_it { desk.succeed(id, Value::Null) } else { desk.stop(id, CallStatus::Lost, lost) };
        });
        Some(())
    }

    pub(super) fn withdraw_changed(&mut self, id: CallId) -> Option<()> {
        self.decide(id, Verdict::Withdrawn)?;
        self.stop(
            id,
            CallStatus::Denied,
            "The page changed the tool while the call was waiting. List the tools, and call again.",
        )
    }
}
