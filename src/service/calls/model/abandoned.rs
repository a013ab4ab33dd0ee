//! Calls that have settled while their page still had them. They must not start, nor be taken for another caller's,
//! and what they do after all is added to their record.

use serde_json::Value;

use super::notices::Prelude;
use super::{Command, Effect, Location, Model};
use crate::api::{AfterCancel, Call, CallId, CallStatus};
use crate::service::cdp::{Invocation, Outcome};

const MAX_ABANDONED: usize = 2_000;

pub struct Abandoned {
    document: String,
    /// The tool's name, if it is a form.
    form: Option<String>,
    invocation: Option<Invocation>,
    /// It has been neither canceled in its page nor withheld.
    cancel_when_started: bool,
    /// The probe's number for the run that goes on after the browser has canceled the call.
    run: Option<u64>,
}

/// What became of a canceled call.
pub struct LateNews {
    after: AfterCancel,
    output: Value,
    error: Option<String>,
}

impl LateNews {
    fn plain(after: AfterCancel) -> Self {
        Self { after, output: Value::Null, error: None }
    }

    fn of(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Output(output) => Self { output, ..Self::plain(AfterCancel::Returned) },
            Outcome::LeftOrigin => Self::plain(AfterCancel::Returned),
            Outcome::Failed(error) => Self { error: Some(error.message), ..Self::plain(AfterCancel::Failed) },
            Outcome::Canceled(_) => Self::plain(AfterCancel::MayBeRunning),
        }
    }

    pub fn add_to(self, call: &mut Call) {
        if call.status != CallStatus::Canceled || call.after_cancel.is_none() {
            return;
        }
        call.after_cancel = Some(self.after);
        call.duration_ms.take_if(|_| self.after == AfterCancel::NeverStarted);
        if call.cut.is_none() {
            call.output = self.output;
        }
        if let (Some(error), Some(thrown)) = (&mut call.error, self.error) {
            error.message += &format!(" Afterwards it failed with: {thrown}");
        }
        call.cut_to_limits();
    }
}

impl Model {
    /// Keeps listening for a call that is about to settle.
    pub(super) fn abandon(&mut self, id: CallId, cancel_when_started: bool, run: Option<u64>) -> Option<()> {
        let entry = self.calls.get_mut(&id)?;
        let (document, invocation) = (entry.at.place.document.clone(), entry.invocation.take());
        let form = entry.is_form().then(|| entry.call.tool.clone());
        self.abandoned.insert(id, Abandoned { document, form, invocation, cancel_when_started, run });
        if self.abandoned.len() > MAX_ABANDONED {
            self.forget_abandoned(*self.abandoned.keys().next()?);
        }
        Some(())
    }

    fn forget_abandoned(&mut self, id: CallId) -> Option<()> {
        self.by_invocation.remove(&self.abandoned.remove(&id)?.invocation?).map(drop)
    }

    /// One that has not been accepted may yet turn up in the frame's next document.
    pub(super) fn forget_abandoned_in(&mut self, document: &str) -> Option<()> {
        let gone = self.abandoned.iter().filter(|(_, it)| it.document == document && it.invocation.is_some());
        self.each(gone.map(|(id, _)| *id).collect::<Vec<_>>(), Self::forget_abandoned)
    }

    pub(super) fn abandoned_accepted(&mut self, id: CallId, invocation: Result<Invocation, String>) -> Option<()> {
        let abandoned = self.abandoned.get_mut(&id)?;
        let Ok(invocation) = invocation else { return self.abandoned_never_started(id) };
        abandoned.invocation = Some(invocation.clone());
        self.by_invocation.insert(invocation, id);
        Some(())
    }

    pub(super) fn abandoned_started(&mut self, id: CallId, at: Location) -> Option<()> {
        let invocation = self.abandoned.get(&id).filter(|it| it.cancel_when_started)?.invocation.clone()?;
        self.effects.push(Effect::Send(at.into(), Command::Cancel(invocation)));
        Some(())
    }

    pub(super) fn abandoned_never_started(&mut self, id: CallId) -> Option<()> {
        self.effects.push(Effect::Amend(id, LateNews::plain(AfterCancel::NeverStarted)));
        self.forget_abandoned(id)
    }

    pub(super) fn abandoned_responded(&mut self, id: CallId, outcome: Outcome, prelude: Option<Prelude>) -> Option<()> {
        let abandoned = self.abandoned.get_mut(&id)?;
        let run = prelude.and_then(|prelude| prelude.aborted_run(&abandoned.document));
        match outcome {
            Outcome::Canceled(_) if run.is_some() => abandoned.run = run,
            Outcome::Canceled(_) if abandoned.form.is_some() => {}
            _ => _ = self.forget_abandoned(id),
        }
        self.effects.push(Effect::Amend(id, LateNews::of(outcome)));
        Some(())
    }

    /// This comes after the browser's answer. The browser keeps one call a form, so it is about the latest.
    pub(super) fn form_aborted(&mut self, document: &str, form: &str, run: u64) -> Option<()> {
        let mut latest_first = self.abandoned.values_mut().rev();
        latest_first.find(|it| it.document == document && it.form.as_deref() == Some(form))?.run.get_or_insert(run);
        Some(())
    }

    pub(super) fn ended_late(&mut self, document: &str, run: u64, outcome: Outcome) -> Option<()> {
        let (&id, _) = self.abandoned.iter().find(|(_, it)| it.run == Some(run) && it.document == document)?;
        self.effects.push(Effect::Amend(id, LateNews::of(outcome)));
        self.forget_abandoned(id)
    }
}
