//! Takes a call of ours through the rules and the schema, and starts each allowed call in its turn.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use super::state::{Entry, Run, State};
use super::{CancelReason, Command, Location, Model, Options, Part, World};
use crate::api::{Call, CallId, CallStatus, CallerKind, Policy, Problem, Verdict};
use crate::schema::Fault;
use crate::service::cdp::{CompiledTool, Readiness, Release};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// A call that follows an answer within this time needs no ping, so a run of calls costs only one.
const AWAKE_FOR: Duration = Duration::from_millis(10);

impl Model {
    pub(super) fn start(
        &mut self,
        world: &dyn World,
        call: Call,
        at: Location,
        tool: Arc<CompiledTool>,
        mut options: Options,
    ) -> Option<()> {
        options.force &= call.caller.kind == CallerKind::User;
        let is_denied = world.policy(&at.place, &call.tool) == Some(Policy::Deny) && !options.force;
        let id = self.add(Entry { options: Some(options), ..Entry::new(self.now, call, at, Some(tool)) });
        self.set_state(id, State::Checking, None);
        // A caller that is denied learns nothing of the schema.
        if is_denied || !self.check(id, Part::Input) { self.admit(world, id, Ok(Vec::new())) } else { Some(()) }
    }

    /// Decides who may run what. Every call of ours passes here.
    pub(super) fn admit(&mut self, world: &dyn World, id: CallId, checked: Result<Vec<Problem>, Fault>) -> Option<()> {
        let entry = self.calls.get_mut(&id)?;
        let (policy, options) = (world.policy(&entry.at.place, &entry.call.tool), entry.options?);
        if policy == Some(Policy::Deny) && !options.force {
            return self.deny_by_rule(id);
        }
        let refusal = refusal(&checked).filter(|_| !options.skip_validation);
        entry.edit().input_problems = checked.unwrap_or_default();
        match (refusal, policy) {
            (Some(refusal), _) => self.fail(id, CallStatus::Invalid, &refusal),
            (None, Some(Policy::Deny)) => self.allow(world, id, Verdict::Forced),
            _ if entry.call.caller.kind == CallerKind::User => self.enqueue(id),
            (None, Some(Policy::Allow)) => self.allow(world, id, Verdict::AllowedByRule),
            (None, None | Some(Policy::Ask)) => self.ask(world, id, None),
        }
    }

    pub(super) fn enqueue(&mut self, id: CallId) -> Option<()> {
        let entry = self.calls.get(&id)?;
        let timeout = entry.options.and_then(|options| options.timeout).unwrap_or(DEFAULT_TIMEOUT);
        self.set_state(id, State::Queued { hold: entry.state.hold() }, Some(timeout));
        self.changed.push(id);
        Some(())
    }

    /// Moves on the calls that wait for their page, or for each other.
    pub(super) fn advance_waiting(&mut self, world: &dyn World) {
        if self.waiting.is_empty() {
            return;
        }
        // Calls that were asked about start in their order. These are the pages where one of them is still queued,
        // and where one has been sent. A held call starts the moment it is released, so it would overtake the latter.
        let (mut queued, mut sent) = (HashSet::new(), HashSet::new());
        for id in self.waiting.clone() {
            let Some(entry) = self.calls.get(&id) else { continue };
            let page = entry.was_asked().then(|| entry.call.page.clone());
            let is_in = |pages: &HashSet<String>| page.as_ref().is_some_and(|page| pages.contains(page));
            match entry.state {
                State::Queued { hold } if is_in(&queued) || (hold.is_some() && is_in(&sent)) => None,
                State::Queued { hold: Some(hold) } => self.release(id, hold),
                State::Queued { hold: None } => self.invoke(world, id),
                State::Navigating { .. } => self.notice_load(world, id),
                _ => None,
            };
            match self.calls.get(&id).map(|entry| &entry.state) {
                Some(State::Queued { .. }) => queued.extend(page),
                Some(State::Sent(_)) => sent.extend(page),
                _ => {}
            }
        }
    }

    /// Sends a call of ours to its page, if it is sure to reach the chosen tool.
    fn invoke(&mut self, world: &dyn World, id: CallId) -> Option<()> {
        let entry = self.calls.get(&id)?;
        if entry.start_by().is_some_and(|limit| limit <= self.now) {
            return self.cancel(id, CancelReason::TooLate);
        }
        let readiness = world.readiness(&entry.at, entry.call.definition.as_ref()?);
        if matches!(readiness, Readiness::Gone) {
            return self.lose(id, "The page navigated, or changed the tool");
        }
        if self.free_form(id) && matches!(readiness, Readiness::Ready) && self.is_safe_to_send(world, id)? {
            self.let_run(id, State::Sent)?;
            self.send(id, Command::Invoke(self.call(id)?.clone()))?;
        }
        Some(())
    }

    /// A call that cannot be withheld would run whenever a busy page got to it, even long after it was canceled.
    /// So it is sent only to a page that has just shown that it is not busy.
    fn is_safe_to_send(&mut self, world: &dyn World, id: CallId) -> Option<bool> {
        let Entry { at, call, .. } = self.calls.get(&id)?;
        match self.awake_at.get(&at.place.document) {
            Some(Some(awake_at)) if self.now - *awake_at <= AWAKE_FOR => Some(true),
            _ if world.can_withhold(at, &call.tool) => Some(true),
            Some(None) => Some(false),
            _ => {
                self.awake_at.insert(at.place.document.clone(), None);
                self.send(id, Command::Ping).map(|()| false)
            }
        }
    }

    /// Lets another caller's call go on in its page.
    fn release(&mut self, id: CallId, hold: u64) -> Option<()> {
        let call = self.call(id)?;
        let input = call.is_edited().then(|| call.input.clone());
        self.send(id, Command::Release(hold, Release::Run { input }));
        self.let_run(id, State::Running)
    }

    pub(super) fn let_run(&mut self, id: CallId, state: fn(Run) -> State) -> Option<()> {
        let entry = self.calls.get(&id)?;
        let (awaits_person, timeout) = (entry.needs_person(), entry.timeout());
        // What happened while it waited is not part of the call.
        self.pages.get_mut(&entry.call.page)?.begin(id);
        self.set_state(id, state(Run { since: self.now, departure: None, other_frame: <_>::default() }), timeout);
        self.edit(id)?.awaits_person = awaits_person;
        Some(())
    }

    /// The browser keeps one call a form, and would give an older call's answer to a newer one. So older calls that
    /// only wait for a person are canceled, and the others must end first.
    fn free_form(&mut self, id: CallId) -> bool {
        let mut is_free = true;
        for rival in self.form_rivals(id) {
            let Entry { state, call, .. } = &self.calls[&rival];
            match state {
                State::Asking { .. } => self.cancel(rival, CancelReason::Replaced),
                State::Running(_) if call.awaits_person => self.cancel(rival, CancelReason::Replaced),
                // It is behind this call in the queue, and will be dropped by the browser.
                State::Queued { .. } if rival > id => self.cancel(rival, CancelReason::Replaced),
                _ => None,
            };
            is_free &= !self.calls.contains_key(&rival);
        }
        is_free
    }

    /// The other calls that have reached this call's form.
    pub(super) fn form_rivals(&self, id: CallId) -> Vec<CallId> {
        let Some(entry) = self.calls.get(&id).filter(|entry| entry.is_form()) else { return Vec::new() };
        self.find(|other| {
            let has_reached = other.state.run().is_some() || other.state.hold().is_some();
            has_reached
                && other.call.id != id
                && other.at.place.document == entry.at.place.document
                && other.call.tool == entry.call.tool
        })
    }
}

impl Entry {
    /// How long its tool may run. Only calls of ours have a limit.
    pub fn timeout(&self) -> Option<Duration> {
        self.options?.timeout.or((!self.needs_person()).then_some(DEFAULT_TIMEOUT))
    }
}

/// An invalid schema checks nothing, but one that is too costly to check lets nothing through.
fn refusal(checked: &Result<Vec<Problem>, Fault>) -> Option<String> {
    match checked {
        Ok(problems) if !problems.is_empty() => {
            let line = |Problem { path, message }: &Problem| {
                format!("{} {message}", if path.is_empty() { "input" } else { path })
            };
            Some(format!(
                "The input does not match the tool's schema: {}.",
                problems.iter().map(line).collect::<Vec<_>>().join("; ")
            ))
        }
        Err(fault @ Fault::TooCostly(_)) => {
            Some(format!("The input was not sent, as it could not be checked. {fault}"))
        }
        _ => None,
    }
}
