//! Calls from their start until they settle. `model` decides what happens; this module gives it the time and the
//! facts, and carries out its effects on the browsers, the log and the clients that wait.

mod checker;
mod model;
mod settled;
mod world;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Instant;

use futures::future::OptionFuture;
use parking_lot::Mutex;
use tokio::sync::{Notify, mpsc, watch};

use self::checker::Checker;
pub use self::model::Options;
use self::model::{CancelReason, Command, Effect, Input, LateNews, Location, Model, World};
use self::settled::Subscribers;
use self::world::Parts;
use super::cdp::{Browser, CompiledTool, Notice, Place};
use super::clients::Clients;
use super::rules::{Rules, Table};
use super::store::Store;
use crate::api::{Answer, Call, CallId, Result, Revisions, Rule};

pub struct Calls {
    inner: Mutex<Inner>,
    store: Store,
    revisions: watch::Sender<Revisions>,
    amendments: mpsc::UnboundedSender<(CallId, LateNews)>,
    /// Tells the timer task of a deadline that is earlier than the one it sleeps for.
    earlier_deadline: Notify,
}

struct Inner {
    model: Model,
    parts: Parts,
    checker: Checker,
    callers: HashMap<CallId, Caller>,
    subscribers: Subscribers,
    timer_set_for: Option<Instant>,
}

/// Where the states of a call of ours go.
struct Caller {
    /// The channel to its [`OwnCall`].
    states: watch::Sender<Option<Arc<Call>>>,
    unlogged: bool,
}

/// A call of ours, as its caller holds it. Dropping it cancels the call.
pub struct OwnCall {
    calls: &'static Calls,
    id: CallId,
    states: watch::Receiver<Option<Arc<Call>>>,
}

impl Calls {
    pub fn start(
        rules: Arc<Rules>,
        store: Store,
        clients: &'static Clients,
        revisions: watch::Sender<Revisions>,
    ) -> &'static Self {
        let ((amendments, mut to_amend), (results, mut checked)) =
            (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let inner = Mutex::new(Inner {
            model: Model::new(Instant::now()),
            parts: Parts { rules, store: store.clone(), clients, browsers: HashMap::new() },
            checker: Checker::new(results),
            callers: HashMap::new(),
            subscribers: Subscribers::default(),
            timer_set_for: None,
        });
        let calls = super::leak(Self { inner, store, revisions, amendments, earlier_deadline: Notify::new() });
        tokio::spawn(calls.keep_time());
        tokio::spawn(async move {
            while let Some(done) = checked.recv().await {
                let input = calls.inner.lock().checker.finish(done);
                input.into_iter().for_each(|input| calls.apply(input));
            }
        });
        // One at a time, so that they take effect in their order. The store reports its own faults.
        tokio::spawn(async move {
            while let Some((id, news)) = to_amend.recv().await {
                let _ = calls.store.amend(id, |call| LateNews::add_to(news, call)).await;
            }
        });
        calls
    }

    /// Starts a call of ours. `describe` fills in its tool, caller and input.
    pub fn run(
        &'static self,
        browser: &Browser,
        place: Place,
        tool: Arc<CompiledTool>,
        options: Options,
        describe: impl FnOnce(Call) -> Call,
    ) -> OwnCall {
        let (sender, states) = watch::channel(None);
        let mut inner = self.inner.lock();
        let call = describe(inner.parts.new_call());
        let id = call.id;
        inner.callers.insert(id, Caller { states: sender, unlogged: options.unlogged });
        drop(inner);
        self.apply(Input::Start { call, at: Location { browser: browser.id.as_str().into(), place }, tool, options });
        OwnCall { calls: self, id, states }
    }

    pub fn cancel(&'static self, id: CallId) {
        self.apply(Input::Cancel(id, CancelReason::Requested));
    }

    /// An unfinished call as it stands, or a settled one from the log.
    pub async fn get(&self, id: CallId) -> Result<Arc<Call>> {
        let unfinished = self.inner.lock().model.call(id).cloned();
        match unfinished {
            Some(call) => Ok(call),
            None => self.store.call(id).await.map(Arc::new),
        }
    }

    pub fn asks(&self) -> Vec<Call> {
        self.inner.lock().model.asks().cloned().collect()
    }

    pub fn extend_ask(&'static self, id: CallId) -> Result<()> {
        self.inner.lock().model.find_ask(id)?;
        self.apply(Input::ExtendAsk(id));
        Ok(())
    }

    /// Refuses an answer that cannot be carried out, and returns the rule that the answer asks for.
    pub fn check_answer(&self, id: CallId, answer: &Answer) -> Result<Option<Rule>> {
        self.inner.lock().model.check_answer(id, answer)
    }

    /// How many asks other than this one the rules would answer.
    pub fn count_answered_by(&self, rules: &Table, except: CallId) -> usize {
        let answered = self.inner.lock().model.asks_answered_by(|place, tool| rules.policy(&place.origins, Some(tool)));
        answered.iter().filter(|(id, _)| *id != except).count()
    }

    pub fn answer(&'static self, id: CallId, answer: Answer) {
        self.apply(Input::Answer(id, answer));
    }

    /// Returns how many asks there were.
    pub fn deny_all(&'static self) -> usize {
        let count = self.inner.lock().model.asks().count();
        self.apply(Input::DenyAll);
        count
    }

    pub fn rules_changed(&'static self) {
        self.apply(Input::RulesChanged);
    }

    pub fn add_browser(&self, browser: Arc<Browser>) {
        self.inner.lock().parts.browsers.insert(browser.id.as_str().into(), browser);
    }

    /// Takes a browser's notices. It waits while the log is behind, which slows a page that floods it.
    pub async fn observe(&'static self, browser: &str, notices: Vec<Notice>) {
        for notice in notices {
            self.apply(Input::Notice { browser: browser.into(), notice });
        }
        self.store.room().await;
    }

    /// Settles a browser's calls, and refuses those that its gates hold.
    pub fn end_calls_in(&'static self, browser: &str) {
        self.apply(Input::BrowserReleased(browser.into()));
    }

    pub fn remove_browser(&'static self, browser: &str) {
        self.inner.lock().parts.browsers.remove(browser);
        self.end_calls_in(browser);
    }

    /// Applies an input, and then those that its effects give rise to at once.
    fn apply(&'static self, input: Input) {
        let inner = &mut *self.inner.lock();
        let (mut next, mut later) = (Some(input), VecDeque::new());
        while let Some(input) = next.take().or_else(|| later.pop_front()) {
            for effect in inner.model.apply(Instant::now(), &inner.parts, input) {
                later.extend(self.perform(inner, effect));
            }
        }
        if let Some(deadline) = inner.model.next_deadline()
            && inner.timer_set_for.is_none_or(|set_for| deadline < set_for)
        {
            inner.timer_set_for = Some(deadline);
            self.earlier_deadline.notify_one();
        }
    }

    fn perform(&'static self, inner: &mut Inner, effect: Effect) -> Option<Input> {
        match effect {
            Effect::Record(call) => {
                let caller = inner.callers.get(&call.id);
                caller.inspect(|caller| _ = caller.states.send_replace(Some(call.clone())));
                let unlogged = caller.is_some_and(|caller| caller.unlogged);
                if call.status.is_settled() {
                    tracing::debug!(id = call.id, status = ?call.status, "settled");
                    inner.callers.remove(&call.id);
                    inner.subscribers.publish(call.id);
                }
                if !unlogged {
                    self.store.record(call);
                }
            }
            Effect::Amend(id, news) => _ = self.amendments.send((id, news)),
            Effect::AsksChanged => self.revisions.send_modify(|revisions| revisions.asks += 1),
            Effect::Check(check) => return inner.checker.check(check, |id| self.inner.lock().model.call(id).is_some()),
            Effect::Send(at, command) => send(inner.parts.browsers.get(&at.browser)?, &at.place, command),
        }
        None
    }

    /// A deadline that moves later does not wake this task, so a call that ends in time costs no timer.
    async fn keep_time(&'static self) {
        loop {
            let deadline = self.inner.lock().timer_set_for;
            let sleep = OptionFuture::from(deadline.map(|deadline| tokio::time::sleep_until(deadline.into())));
            tokio::select! {
                Some(()) = sleep => {
                    self.inner.lock().timer_set_for = None;
                    self.apply(Input::Tick);
                }
                () = self.earlier_deadline.notified() => {}
            }
        }
    }
}

fn send(browser: &Arc<Browser>, place: &Place, command: Command) {
    match command {
        Command::Ping => browser.ping(place),
        Command::Invoke(call) => _ = browser.invoke(call.id, place, &call.tool, &call.input),
        Command::Cancel(invocation) => browser.cancel(place, &invocation),
        Command::Withhold(tool) => browser.withhold(place, &tool),
        Command::Acknowledge(hold) => browser.acknowledge(place, hold),
        Command::Release(hold, verdict) => browser.release(place, hold, &verdict),
        Command::CheckPulse => browser.check_pulse_later(Some(place.page.clone())),
    }
}

impl OwnCall {
    /// The call's latest state, once that is newer than the last one returned.
    pub async fn changed(&mut self) -> Arc<Call> {
        let _ = self.states.changed().await;
        self.states.borrow_and_update().clone().expect("a call's channel closes only after its last state")
    }

    pub async fn settled(&self) -> Arc<Call> {
        let mut states = self.states.clone();
        let last = states.wait_for(|call| call.as_ref().is_some_and(|call| call.status.is_settled())).await;
        last.ok().and_then(|call| call.clone()).expect("a call's channel closes only after its last state")
    }
}

impl Drop for OwnCall {
    fn drop(&mut self) {
        if self.states.has_changed().is_ok() {
            self.calls.apply(Input::Cancel(self.id, CancelReason::CallerLeft));
        }
    }
}
