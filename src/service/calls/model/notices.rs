//! Follows calls, ours and others', through what the browsers report.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::other_frames::OtherFrame;
use super::state::{Entry, State};
use super::{Command, Effect, Location, Model, Part, World};
use crate::api::{AfterCancel, Call, CallId, CallStatus, Policy};
use crate::service::cdp::{CompiledTool, Departure, Invocation, Notice, Outcome, Place, Release, Returned};
use crate::text::clip;

/// The browser answers a call that navigated once the next page has loaded, or never.
const LOAD_TIMEOUT: Duration = Duration::from_secs(20);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_NAME_CHARS: usize = 256;
const PAGE_WENT: &str = "Its page reloaded, navigated, closed or crashed, or its browser went away";

/// The probe does not know the browser's name for a call, so it speaks just before the `Responded` that it means.
pub enum Prelude {
    Returned { document: String, tool: String, kind: Returned },
    Aborted { document: String, run: u64 },
}

impl Prelude {
    pub fn returned(self, place: &Place, name: &str) -> Option<Returned> {
        match self {
            Self::Returned { document, tool, kind } if document == place.document && tool == name => Some(kind),
            _ => None,
        }
    }

    pub fn aborted_run(self, within: &str) -> Option<u64> {
        match self {
            Self::Aborted { document, run } if document == within => Some(run),
            _ => None,
        }
    }
}

impl Model {
    pub(super) fn observe(&mut self, world: &dyn World, browser: Arc<str>, notice: Notice) -> Option<()> {
        match notice {
            Notice::Changed => {}
            Notice::Accepted { call, invocation } => self.accepted(call, invocation)?,
            Notice::Invoked { invocation, place, tool, compiled, input } => {
                self.prelude = None;
                let at = Location { browser, place };
                match self.by_invocation.get(&invocation).copied() {
                    Some(id) if self.abandoned.contains_key(&id) => self.abandoned_started(id, at)?,
                    Some(id) => self.started(id)?,
                    None => {
                        let call = Call { tool: clip(&tool, MAX_NAME_CHARS).into(), input, ..world.new_call() };
                        self.invoked_by_other(call, at, compiled, invocation)?
                    }
                }
            }
            Notice::Held { place, hold, tool, invocation } => {
                let id = invocation.and_then(|invocation| self.by_invocation.get(&invocation).copied());
                self.held(world, id, Location { browser, place }, hold, &tool)?
            }
            Notice::Returned { document, tool, kind } => {
                if matches!(kind, Some(Returned::Array | Returned::String)) {
                    self.array_returned(&document, &tool);
                }
                self.prelude = kind.map(|kind| Prelude::Returned { document, tool, kind })
            }
            Notice::Aborted { document, run, form: Some(form) } => self.form_aborted(&document, &form, run)?,
            Notice::Aborted { document, run, form: None } => self.prelude = Some(Prelude::Aborted { document, run }),
            Notice::Responded { invocation, outcome } => {
                let prelude = self.prelude.take();
                match self.by_invocation.get(&invocation).copied()? {
                    id if self.abandoned.contains_key(&id) => self.abandoned_responded(id, outcome, prelude)?,
                    id if self.is_for_other_frame(world, id, &outcome) => {}
                    id => {
                        if let Some(Some(awake_at)) = self.awake_at.get_mut(&self.calls.get(&id)?.at.place.document) {
                            *awake_at = self.now;
                        }
                        self.respond(id, outcome, prelude)?
                    }
                }
            }
            Notice::EndedLate { document, run, outcome } => self.ended_late(&document, run, outcome)?,
            Notice::Leaving { page, frame, by } => {
                self.other_frame_loading(&page, &frame);
                // A frame's call can also navigate the whole page.
                let affected = self.find(|entry| entry.at.place.frame == frame || entry.at.place.page == frame);
                self.each(affected, |model, id| model.leaving(id, by))?
            }
            Notice::Awake { document } => *self.awake_at.get_mut(&document)? = Some(self.now),
            Notice::DocumentGone { document } => {
                self.awake_at.remove(&document);
                self.forget_abandoned_in(&document);
                let affected = self.find(|entry| entry.at.place.document == document);
                self.each(affected, |model, id| model.document_gone(world, id))?
            }
            Notice::ToolChanged { document, tool } => {
                let is_stale = |entry: &Entry| entry.at.place.document == document && entry.call.tool == tool;
                let stale: Vec<_> = self.asking.iter().copied().filter(|id| is_stale(&self.calls[id])).collect();
                self.each(stale, Self::deny_changed)?
            }
            Notice::Happened { page, request, event } => self.pages.get_mut(&page)?.note(self.now, request, event),
            Notice::RequestEnded { page, request, status } => {
                self.pages.get_mut(&page)?.end_request(self.now, &request, status)
            }
        }
        Some(())
    }

    fn accepted(&mut self, id: CallId, invocation: Result<Invocation, String>) -> Option<()> {
        let Some(entry) = self.calls.get_mut(&id) else { return self.abandoned_accepted(id, invocation) };
        let invocation = match invocation {
            Ok(invocation) => invocation,
            Err(reason) => {
                return self.fail(id, CallStatus::Error, &format!("The browser refused the call: {reason}."));
            }
        };
        let is_polyfilled = matches!(invocation, Invocation::Polyfilled { .. });
        entry.invocation = Some(invocation.clone());
        self.by_invocation.insert(invocation, id);
        let State::Sent(run) = entry.state else { return None };
        // No `Invoked` need follow for a call that the probe runs.
        self.continue_run(id, if is_polyfilled { State::Running(run) } else { State::Sent(run) })
    }

    fn started(&mut self, id: CallId) -> Option<()> {
        let State::Sent(run) = self.calls.get(&id)?.state else { return None };
        self.continue_run(id, State::Running(run))
    }

    /// Changes the state without restarting the call's time-out.
    fn continue_run(&mut self, id: CallId, state: State) -> Option<()> {
        let elapsed = self.now - state.run()?.since;
        let time_left = self.calls.get(&id)?.timeout().map(|timeout| timeout.saturating_sub(elapsed));
        self.set_state(id, state, time_left).map(drop)
    }

    fn invoked_by_other(
        &mut self,
        mut call: Call,
        at: Location,
        tool: Option<Arc<CompiledTool>>,
        invocation: Invocation,
    ) -> Option<()> {
        call.cut_to_limits();
        let id = self.add(Entry { invocation: Some(invocation.clone()), ..Entry::new(self.now, call, at, tool) });
        self.let_run(id, State::Running);
        self.check(id, Part::Input);
        if matches!(invocation, Invocation::Native { .. }) {
            self.each(self.form_rivals(id), Self::supersede);
        }
        self.by_invocation.insert(invocation, id);
        Some(())
    }

    /// The browser has dropped this call of a form. A release or a cancellation would hit the newer call.
    fn supersede(&mut self, id: CallId) -> Option<()> {
        let entry = self.calls.get_mut(&id).filter(|entry| entry.invocation.is_some() && !entry.call.navigated)?;
        entry.state.take_hold();
        self.lose(id, "A later call of the same form took its place")
    }

    fn held(&mut self, world: &dyn World, id: Option<CallId>, at: Location, hold: u64, tool: &str) -> Option<()> {
        let policy = world.policy(&at.place, tool);
        let refusal = |message: &str| Release::Error { message: message.into() };
        let verdict = match (id, id.and_then(|id| self.calls.get(&id))) {
            (Some(id), None) => {
                self.abandoned_never_started(id);
                refusal("The call was canceled.")
            }
            (Some(id), Some(Entry { state: State::Withdrawing(_, message), .. })) => {
                self.settle_canceled(id, AfterCancel::NeverStarted, &message.clone());
                refusal("The call was canceled.")
            }
            (Some(id), Some(entry @ Entry { state: State::Sent(_) | State::Running(_), .. })) => {
                // A call of ours has been through the rules, but only for the document that it was meant for.
                let may_run = match entry.is_ours() {
                    true => entry.at.place.document == at.place.document,
                    false => policy <= Some(Policy::Allow),
                };
                if !may_run {
                    return self.stop_at_gate(world, id, at, hold, policy);
                }
                Release::Run { input: None }
            }
            // We never saw this call start, so there is nothing that we could show to a person.
            _ if policy > Some(Policy::Allow) => refusal("Denied by a rule of WebMCP Inspector."),
            _ => Release::Run { input: None },
        };
        self.effects.push(Effect::Send(at.into(), Command::Release(hold, verdict)));
        Some(())
    }

    fn stop_at_gate(
        &mut self,
        world: &dyn World,
        id: CallId,
        at: Location,
        hold: u64,
        policy: Option<Policy>,
    ) -> Option<()> {
        self.set_state(id, State::Queued { hold: Some(hold) }, None);
        let entry = self.calls.get_mut(&id)?;
        (entry.at, entry.edit().awaits_person) = (at.into(), false);
        match policy {
            _ if entry.is_ours() => self.deny_changed(id),
            Some(Policy::Deny) => self.deny_by_rule(id),
            _ => self.ask(world, id, Some(hold)),
        }
    }

    fn leaving(&mut self, id: CallId, by: Departure) -> Option<()> {
        let entry = self.calls.get_mut(&id)?;
        let (State::Sent(run) | State::Running(run)) = &mut entry.state else { return None };
        run.departure = Some(by);
        entry.edit().navigated = true;
        Some(())
    }

    fn document_gone(&mut self, world: &dyn World, id: CallId) -> Option<()> {
        let entry = self.calls.get(&id)?;
        let run = match entry.state {
            State::Sent(run) | State::Running(run) if run.departure.is_some() => run,
            State::Running(run) if run.other_frame == OtherFrame::LeftOrigin => {
                self.edit(id)?.inferred = true;
                return self.respond(id, Outcome::LeftOrigin, None);
            }
            State::Finished(_) => return None,
            _ => return self.lose(id, PAGE_WENT),
        };
        // The browser answers for a navigation that it traces to a CDP client's call. It has no word for a caller
        // that left with the page, for a polyfill, for a frame that has gone or for a submission that we held.
        let may_go_unanswered = !entry.is_ours() || entry.is_polyfilled() || !world.has_frame(&entry.at);
        let caused_it = match run.departure {
            Some(Departure::Form) if entry.is_form() => true,
            Some(Departure::Form | Departure::Script) => may_go_unanswered && !entry.call.awaits_person,
            _ => false,
        };
        self.set_state(id, State::Navigating { run, loaded: false, caused_it }, Some(LOAD_TIMEOUT)).map(drop)
    }

    pub(super) fn notice_load(&mut self, world: &dyn World, id: CallId) -> Option<()> {
        let entry = self.calls.get(&id).filter(|entry| !world.is_loading(&entry.at))?;
        let State::Navigating { run, caused_it, .. } = entry.state else { return None };
        if entry.is_polyfilled() {
            return self.give_up_on_answer(id);
        }
        self.set_state(id, State::Navigating { run, loaded: true, caused_it }, Some(ANSWER_TIMEOUT)).map(drop)
    }

    /// No answer has come for a call whose page navigated. If the call seems to be the cause, it seems to have worked.
    pub(super) fn give_up_on_answer(&mut self, id: CallId) -> Option<()> {
        let State::Navigating { caused_it: true, .. } = self.calls.get(&id)?.state else {
            return self.lose(id, PAGE_WENT);
        };
        self.edit(id)?.inferred = true;
        self.succeed(id, Value::Null)
    }
}

impl Entry {
    fn is_polyfilled(&self) -> bool {
        matches!(self.invocation, Some(Invocation::Polyfilled { .. }))
    }
}
