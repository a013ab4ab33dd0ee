//! The end of a call: its status, the checks of its values, and its last record.

use serde_json::Value;

use super::activity::milliseconds;
use super::notices::Prelude;
use super::state::State;
use super::{Check, Command, Effect, Model, Part, World};
use crate::api::{AfterCancel, Call, CallError, CallId, CallStatus, Problem, Verdict};
use crate::content::{self, Content};
use crate::json;
use crate::schema::Fault;
use crate::service::cdp::{Outcome, Release, Returned};

impl Part {
    pub fn of(self, call: &Call) -> &Value {
        match self {
            Self::Input => &call.input,
            Self::Output => content::structured(&call.output),
        }
    }
}

impl Model {
    /// Ends a call as its page says that it ended.
    pub(super) fn respond(&mut self, id: CallId, outcome: Outcome, prelude: Option<Prelude>) -> Option<()> {
        let entry = self.calls.get_mut(&id).filter(|entry| !matches!(entry.state, State::Finished(_)))?;
        match outcome {
            Outcome::Output(output) => {
                let returned = prelude.and_then(|prelude| prelude.returned(&entry.at.place, &entry.call.tool));
                // A tool's own value comes while its document is still there.
                let next_page_data = matches!(entry.state, State::Navigating { .. }) && output.is_array();
                let call = entry.edit();
                (call.conversion, call.next_page_data) =
                    (returned.and_then(|kind| conversion(kind, &output)), next_page_data);
                self.succeed(id, output)
            }
            Outcome::LeftOrigin => {
                entry.edit().navigated = true;
                self.succeed(id, Value::Null)
            }
            Outcome::Failed(error) => {
                self.finish(id, CallStatus::Error, Some(error));
                self.settle_if_checked(id)
            }
            Outcome::Canceled(message) if entry.state.run().is_none() => {
                self.settle_canceled(id, AfterCancel::NeverStarted, &message)
            }
            Outcome::Canceled(message) => {
                let run = prelude.and_then(|prelude| prelude.aborted_run(&entry.at.place.document));
                if run.is_some() || entry.is_form() {
                    self.abandon(id, false, run);
                }
                self.settle_canceled(id, AfterCancel::MayBeRunning, &message)
            }
        }
    }

    /// Ends a call with what its tool returned, which may itself say that it is an error.
    pub(super) fn succeed(&mut self, id: CallId, output: Value) -> Option<()> {
        let error = content::is_error(&output).then(|| CallError { message: error_text(&output), stack: None });
        let call = self.calls.get_mut(&id)?.edit();
        let is_tools_value = !call.next_page_data && !(call.navigated && (output.is_null() || output == "undefined"));
        call.output = output;
        let status = if error.is_some() { CallStatus::Error } else { CallStatus::Ok };
        self.finish(id, status, error);
        if status == CallStatus::Ok && is_tools_value && self.check(id, Part::Output) {
            return self.account_for(id, json::size(&self.call(id)?.output));
        }
        self.settle_if_checked(id)
    }

    /// Ends a call whose outcome will never be heard. `cause` is the start of a sentence.
    pub(super) fn lose(&mut self, id: CallId, cause: &str) -> Option<()> {
        let entry = self.calls.get(&id)?;
        let consequence = match entry.state {
            State::Asking { .. } => ", while the call waited for the user's answer. It did not run.",
            State::Checking | State::Queued { .. } => ", before the call could start. It did not run.",
            _ => ", so the outcome is unknown.",
        };
        if matches!(entry.state, State::Sent(_) | State::Withdrawing(..)) {
            self.abandon(id, true, None);
        }
        self.fail(id, CallStatus::Lost, &format!("{cause}{consequence}"))
    }

    /// Ends a call from our side, unless it has an outcome already.
    pub(super) fn fail(&mut self, id: CallId, status: CallStatus, message: &str) -> Option<()> {
        self.finish(id, status, Some(CallError { message: message.into(), stack: None }));
        self.settle(id)
    }

    fn finish(&mut self, id: CallId, status: CallStatus, error: Option<CallError>) -> Option<()> {
        let entry = self.calls.get(&id).filter(|entry| !matches!(entry.state, State::Finished(_)))?;
        if matches!(entry.state, State::Asking { .. }) && entry.call.decision.is_none() {
            self.decide(id, Verdict::Withdrawn);
        }
        let state = self.set_state(id, State::Finished(status), None)?;
        if let Some(hold) = state.hold() {
            let message = error.as_ref().map(|error| error.message.clone()).unwrap_or_default();
            self.send(id, Command::Release(hold, Release::Error { message }));
        }
        let call = self.calls.get_mut(&id)?.edit();
        call.error = error;
        // It stays on a call that ended while it was waiting, as that explains the end.
        call.awaits_person &= matches!(status, CallStatus::Canceled | CallStatus::Lost);
        let had_not_started = matches!(call.after_cancel, Some(AfterCancel::NeverStarted | AfterCancel::MayStart));
        if let Some(run) = state.run().filter(|_| !had_not_started) {
            call.duration_ms = Some(milliseconds(run.since, self.now));
            call.activity = self.pages.get(&call.page)?.during(id, run.since);
        }
        call.cut_to_limits();
        Some(())
    }

    fn settle_if_checked(&mut self, id: CallId) -> Option<()> {
        self.calls.get(&id).filter(|entry| entry.pending_checks == 0)?;
        self.settle(id)
    }

    /// The one way by which a call leaves the model. It does nothing to a call that is not `Finished`.
    pub(super) fn settle(&mut self, id: CallId) -> Option<()> {
        let State::Finished(status) = self.calls.get(&id)?.state else { return None };
        let mut entry = self.calls.remove(&id)?;
        entry.edit().status = status;
        entry.invocation.and_then(|invocation| self.by_invocation.remove(&invocation));
        if self.pages.get_mut(&entry.call.page).is_some_and(|page| page.end(id)) {
            self.pages.remove(&entry.call.page);
        }
        self.effects.push(Effect::Record(entry.call));
        Some(())
    }

    /// Has a value checked. False if it has no schema, or has been cut.
    pub(super) fn check(&mut self, id: CallId, part: Part) -> bool {
        let Some(entry) = self.calls.get_mut(&id) else { return false };
        let (call, Some(tool)) = (&entry.call, &entry.tool) else { return false };
        let is_needed = match part {
            Part::Input => !tool.definition.input_schema.is_null() && call.input_cut.is_none(),
            Part::Output => !tool.definition.output_schema.is_null() && call.cut.is_none(),
        };
        if is_needed {
            self.effects.push(Effect::Check(Check { call: call.clone(), part, tool: tool.clone() }));
            entry.pending_checks += 1;
        }
        is_needed
    }

    pub(super) fn checked(
        &mut self,
        world: &dyn World,
        id: CallId,
        part: Part,
        result: Result<Vec<Problem>, Fault>,
    ) -> Option<()> {
        let entry = self.calls.get_mut(&id)?;
        entry.pending_checks -= 1;
        if matches!(entry.state, State::Checking) {
            return self.admit(world, id, result);
        }
        let problems = result.unwrap_or_default();
        match part {
            Part::Input if problems != entry.call.input_problems => {
                self.effects.extend(self.asking.contains(&id).then_some(Effect::AsksChanged));
                self.edit(id)?.input_problems = problems;
            }
            Part::Output if !problems.is_empty() => entry.edit().output_problems = problems,
            _ => {}
        }
        self.settle_if_checked(id)
    }
}

/// The words of a result that has `isError`.
fn error_text(output: &Value) -> String {
    let blocks = Content::of(output).into_iter().flat_map(|content| content.texts());
    let texts: Vec<_> = blocks.chain(output["error"].as_str()).chain(output["message"].as_str()).collect();
    if texts.is_empty() { "The tool returned isError.".into() } else { texts.join("\n") }
}

fn conversion(returned: Returned, output: &Value) -> Option<String> {
    let what = match returned {
        Returned::Array => return None,
        Returned::String if output.is_string() => return None,
        Returned::String => return Some("The tool returned a string, which the browser read as JSON.".into()),
        Returned::EmptyString if output == "" => return None,
        Returned::Undefined => "undefined",
        Returned::EmptyString => "an empty string",
        Returned::Map => "a Map",
        Returned::Set => "a Set",
        Returned::Node => "a DOM node",
    };
    let shown = if json::size(output) < 40 { output.to_string() } else { "plain JSON".into() };
    Some(format!("The tool returned {what}, which reached its caller as {shown}."))
}
