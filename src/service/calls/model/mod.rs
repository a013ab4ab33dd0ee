//! The unfinished calls, as a state machine: requests, notices and the time go in, and effects come out.
//!
//! It performs no I/O and reads no clock. What it must know of pages and rules, it looks up in a [`World`].

mod abandoned;
mod activity;
mod asks;
mod cancel;
mod notices;
mod other_frames;
mod own;
mod settle;
mod state;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::abandoned::Abandoned;
pub use self::abandoned::LateNews;
use self::activity::PageActivity;
pub use self::cancel::CancelReason;
use self::notices::Prelude;
use self::state::{Entry, State};
use crate::api::{Answer, Call, CallId, CallStatus, Definition, Policy, Problem};
use crate::schema::Fault;
use crate::service::cdp::{CompiledTool, Invocation, Notice, Place, Readiness, Release};

#[expect(clippy::large_enum_variant, reason = "an input is moved once, and never stored")]
pub enum Input {
    /// A call of ours: the user's, or an agent's.
    Start {
        call: Call,
        at: Location,
        tool: Arc<CompiledTool>,
        options: Options,
    },
    Cancel(CallId, CancelReason),
    Answer(CallId, Answer),
    ExtendAsk(CallId),
    DenyAll,
    RulesChanged,
    Notice {
        browser: Arc<str>,
        notice: Notice,
    },
    /// Nothing more will be heard from this browser.
    BrowserReleased(Arc<str>),
    /// The result of an [`Effect::Check`].
    Checked(CallId, Part, Result<Vec<Problem>, Fault>),
    /// The time has reached [`Model::next_deadline`].
    Tick,
}

pub enum Effect {
    /// The call's latest state. The last one of each call is settled, and no other is.
    Record(Arc<Call>),
    /// Corrects the record of a canceled call.
    Amend(CallId, LateNews),
    AsksChanged,
    Check(Check),
    Send(Arc<Location>, Command),
}

/// For a call's page.
pub enum Command {
    Ping,
    Invoke(Arc<Call>),
    Cancel(Invocation),
    /// Has the gate hold this tool's next calls, whatever the rule.
    Withhold(String),
    Acknowledge(u64),
    Release(u64, Release),
    /// Finds out whether the page still responds.
    CheckPulse,
}

/// A value to be checked against its tool's schema.
pub struct Check {
    pub call: Arc<Call>,
    pub part: Part,
    pub tool: Arc<CompiledTool>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Input,
    Output,
}

/// A document, and the browser that it is in.
pub struct Location {
    pub browser: Arc<str>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub timeout: Option<Duration>,
    /// The tool is not started after this.
    pub start_by: Option<Instant>,
    pub skip_validation: bool,
    pub force: bool,
    pub unlogged: bool,
}

/// The facts that the model looks up.
pub trait World {
    /// An empty record, with an id, a uid and a start time.
    fn new_call(&self) -> Call;
    fn policy(&self, place: &Place, tool: &str) -> Option<Policy>;
    /// Whether a person will see an ask.
    fn can_ask(&self) -> bool;
    fn readiness(&self, at: &Location, tool: &Definition) -> Readiness;
    /// Whether [`Command::Withhold`] works on this tool.
    fn can_withhold(&self, at: &Location, tool: &str) -> bool;
    fn has_frame(&self, at: &Location) -> bool;
    fn is_loading(&self, at: &Location) -> bool;
    /// A sentence on why the page may not be answering, if that is known.
    fn stall_cause(&self, at: &Location) -> Option<String>;
}

pub struct Model {
    /// The time of the input that is being applied.
    now: Instant,
    calls: BTreeMap<CallId, Entry>,
    /// Settled calls that their page may still report on.
    abandoned: BTreeMap<CallId, Abandoned>,
    by_invocation: HashMap<Invocation, CallId>,
    pages: HashMap<String, PageActivity>,
    /// By document, for those that have been pinged: when it last showed that it is not busy. None until it answers.
    awake_at: HashMap<String, Option<Instant>>,
    prelude: Option<Prelude>,

    // Indexes of `calls` by state, which `set_state` alone maintains.
    asking: BTreeSet<CallId>,
    waiting: BTreeSet<CallId>,
    deadlines: BTreeSet<(Instant, CallId)>,

    /// The calls that this input has changed.
    changed: Vec<CallId>,
    effects: Vec<Effect>,
}

impl Model {
    pub fn new(now: Instant) -> Self {
        Self {
            now,
            calls: BTreeMap::new(),
            abandoned: BTreeMap::new(),
            by_invocation: HashMap::new(),
            pages: HashMap::new(),
            awake_at: HashMap::new(),
            prelude: None,
            asking: BTreeSet::new(),
            waiting: BTreeSet::new(),
            deadlines: BTreeSet::new(),
            changed: Vec::new(),
            effects: Vec::new(),
        }
    }

    pub fn apply(&mut self, now: Instant, world: &dyn World, input: Input) -> Vec<Effect> {
        self.now = now;
        self.handle(world, input);
        self.advance_waiting(world);
        self.changed.dedup();
        let changed = self.changed.drain(..).filter_map(|id| self.calls.get(&id));
        // Until its input is checked, a call of ours is neither asking nor running.
        let shown = changed.filter(|entry| !matches!(entry.state, State::Checking));
        self.effects.extend(shown.map(|entry| Effect::Record(entry.call.clone())));
        std::mem::take(&mut self.effects)
    }

    pub fn next_deadline(&self) -> Option<Instant> {
        self.deadlines.first().map(|(deadline, _)| *deadline)
    }

    pub fn call(&self, id: CallId) -> Option<&Arc<Call>> {
        self.calls.get(&id).map(|entry| &entry.call)
    }

    pub fn unfinished(&self) -> impl Iterator<Item = CallId> {
        self.calls.keys().copied()
    }

    /// Like the handlers, it gives up with `None` on an input about a call that has moved on.
    fn handle(&mut self, world: &dyn World, input: Input) -> Option<()> {
        match input {
            Input::Start { call, at, tool, options } => self.start(world, call, at, tool, options),
            Input::Cancel(id, reason) => self.cancel(id, reason),
            Input::Answer(id, answer) => self.answer(world, id, answer),
            Input::ExtendAsk(id) => self.extend_ask(id),
            Input::DenyAll => self.each(self.asking.clone(), Self::deny_by_user),
            Input::RulesChanged => self.reconsider_asks(world),
            Input::Notice { browser, notice } => self.observe(world, browser, notice),
            Input::BrowserReleased(browser) => self
                .each(self.find(|entry| entry.at.browser == browser), |model, id| {
                    model.lose(id, "The inspector stopped, or let go of the browser")
                }),
            Input::Checked(id, part, result) => self.checked(world, id, part, result),
            Input::Tick => {
                let due: Vec<_> = self.deadlines.range(..=(self.now, CallId::MAX)).map(|(_, id)| *id).collect();
                self.each(due, |model, id| model.expire(world, id))
            }
        }
    }

    fn expire(&mut self, world: &dyn World, id: CallId) -> Option<()> {
        let entry = self.calls.get(&id).filter(|entry| entry.deadline.is_some_and(|it| it <= self.now))?;
        match entry.state {
            _ if entry.start_by().is_some_and(|it| it <= self.now) => self.cancel(id, CancelReason::TooLate),
            State::Asking { .. } => self.deny_unanswered(id, "the user did not answer in time"),
            State::Queued { .. } | State::Sent(_) | State::Running(_) => self.time_out(world, id),
            State::Withdrawing(..) => self.finish_withdrawal(world, id),
            State::Navigating { .. } => self.give_up_on_answer(id),
            State::Checking | State::Finished(_) => None,
        }
    }

    fn add(&mut self, entry: Entry) -> CallId {
        let (id, bytes) = (entry.call.id, crate::json::size(&entry.call.input) + 2 * entry.call.url.len());
        self.pages.entry(entry.call.page.clone()).or_default().begin(id);
        self.calls.insert(id, entry);
        self.account_for(id, bytes);
        id
    }

    /// Counts memory against the call's page. Past the page's limit, its oldest calls are no longer followed.
    fn account_for(&mut self, id: CallId, bytes: usize) -> Option<()> {
        let page = self.pages.get_mut(&self.calls.get(&id)?.call.page)?;
        page.add_bytes(id, bytes);
        let oldest = page.oldest_if_over_limit().filter(|oldest| *oldest != id)?;
        self.fail(
            oldest,
            CallStatus::Lost,
            "Its page has too many unfinished calls for this one to be followed further.",
        )
    }

    /// Moves a call to another state, which it may stay in for `limit`. Returns the state that it left.
    fn set_state(&mut self, id: CallId, state: State, limit: Option<Duration>) -> Option<State> {
        let entry = self.calls.get_mut(&id)?;
        let before = std::mem::replace(&mut entry.state, state);
        let deadline = limit.and_then(|limit| self.now.checked_add(limit)).into_iter().chain(entry.start_by()).min();
        let outdated = std::mem::replace(&mut entry.deadline, deadline);
        if outdated != deadline {
            outdated.map(|outdated| self.deadlines.remove(&(outdated, id)));
            self.deadlines.extend(deadline.map(|deadline| (deadline, id)));
        }

        let is_asking = matches!(entry.state, State::Asking { .. });
        let was_asking = self.asking.remove(&id);
        self.asking.extend(is_asking.then_some(id));
        self.waiting.remove(&id);
        self.waiting.extend(entry.is_waiting().then_some(id));
        if is_asking || was_asking {
            let time_left = deadline.filter(|_| is_asking).map(|deadline| deadline - entry.created);
            let call = entry.edit();
            call.status = if is_asking { CallStatus::Asking } else { CallStatus::Running };
            call.answer_by = time_left.map(|time| call.started_at + time);
            self.effects.push(Effect::AsksChanged);
        }
        Some(before)
    }

    /// A call's record, to be changed.
    fn edit(&mut self, id: CallId) -> Option<&mut Call> {
        self.changed.push(id);
        self.calls.get_mut(&id).map(Entry::edit)
    }

    fn send(&mut self, id: CallId, command: Command) -> Option<()> {
        self.effects.push(Effect::Send(self.calls.get(&id)?.at.clone(), command));
        Some(())
    }

    /// Looks at every unfinished call, so it is only for events that are rare beside calls.
    fn find(&self, chosen: impl Fn(&Entry) -> bool) -> Vec<CallId> {
        self.calls.iter().filter(|(_, entry)| chosen(entry)).map(|(id, _)| *id).collect()
    }

    fn each(
        &mut self,
        ids: impl IntoIterator<Item = CallId>,
        mut handle: impl FnMut(&mut Self, CallId) -> Option<()>,
    ) -> Option<()> {
        ids.into_iter().for_each(|id| _ = handle(self, id));
        Some(())
    }
}
