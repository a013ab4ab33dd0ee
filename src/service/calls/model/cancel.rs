//! Cancels a call, and says truly whether its tool ran.

use std::time::Duration;

use super::own::DEFAULT_TIMEOUT;
use super::state::State;
use super::{Command, Model, World};
use crate::api::{AfterCancel, CallId, CallStatus};

/// A page that has not accepted a call this long after it was withheld is busy, and will see the two in that order.
const WITHDRAWAL_TIME: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug)]
pub enum CancelReason {
    Requested,
    CallerLeft,
    /// The caller's limit for starting the tool has passed.
    TooLate,
    /// By a later call of the same form.
    Replaced,
}

impl Model {
    pub(super) fn cancel(&mut self, id: CallId, reason: CancelReason) -> Option<()> {
        let message = match reason {
            CancelReason::Requested => "The call was canceled.",
            CancelReason::CallerLeft => "Its caller canceled it, gave up waiting or left.",
            CancelReason::TooLate => "The call could not start within the time that its caller waits for an answer.",
            CancelReason::Replaced => "A later call of the same form took its place.",
        };
        self.cancel_with(id, message.into())
    }

    pub(super) fn time_out(&mut self, world: &dyn World, id: CallId) -> Option<()> {
        let entry = self.calls.get(&id)?;
        let why = match entry.state {
            State::Queued { .. } => "the page was busy, navigating, or still on an earlier call",
            State::Sent(_) if entry.invocation.is_none() => "the page was busy, and had not taken the call",
            _ if entry.call.awaits_person => "the form was waiting for a person to submit it",
            _ => "the tool did not answer",
        };
        let seconds = entry.timeout().unwrap_or(DEFAULT_TIMEOUT).as_secs_f64();
        let cause = world.stall_cause(&entry.at).map(|cause| format!(" {cause}")).unwrap_or_default();
        self.send(id, Command::CheckPulse);
        self.cancel_with(id, format!("Timed out after {seconds} s: {why}.{cause}"))
    }

    fn cancel_with(&mut self, id: CallId, message: String) -> Option<()> {
        let entry = self.calls.get(&id)?;
        match entry.state {
            // The browser starts a call that it has been sent even if it is canceled first. Only the gate can stop it.
            State::Sent(run) => {
                self.send(id, Command::Withhold(entry.call.tool.clone()));
                self.set_state(id, State::Withdrawing(run, message), Some(WITHDRAWAL_TIME)).map(drop)
            }
            State::Withdrawing(..) => None,
            State::Running(_) => self.cancel_running(id, &message),
            State::Navigating { .. } => {
                self.fail(id, CallStatus::Canceled, &format!("{message} The tool had run, and its page had navigated."))
            }
            State::Checking | State::Asking { .. } | State::Queued { .. } => {
                self.settle_canceled(id, AfterCancel::NeverStarted, &message)
            }
            State::Finished(_) => self.settle(id),
        }
    }

    pub(super) fn finish_withdrawal(&mut self, world: &dyn World, id: CallId) -> Option<()> {
        let entry = self.calls.get(&id)?;
        let State::Withdrawing(_, message) = &entry.state else { return None };
        let message = message.clone();
        if entry.invocation.is_some() {
            return self.cancel_running(id, &message);
        }
        let is_withheld = world.can_withhold(&entry.at, &entry.call.tool);
        self.abandon(id, !is_withheld, None);
        self.settle_canceled(id, if is_withheld { AfterCancel::NeverStarted } else { AfterCancel::MayStart }, &message)
    }

    fn cancel_running(&mut self, id: CallId, message: &str) -> Option<()> {
        if let Some(invocation) = self.calls.get(&id)?.invocation.clone() {
            self.send(id, Command::Cancel(invocation));
        }
        self.abandon(id, false, None);
        self.settle_canceled(id, AfterCancel::MayBeRunning, message)
    }

    pub(super) fn settle_canceled(&mut self, id: CallId, after: AfterCancel, message: &str) -> Option<()> {
        let call = self.edit(id)?;
        call.awaits_person &= after == AfterCancel::MayBeRunning;
        // A form that waits for a person runs nothing.
        call.after_cancel = (!call.awaits_person).then_some(after);
        self.fail(id, CallStatus::Canceled, message)
    }
}
