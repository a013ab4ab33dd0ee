//! Calls from their start until they settle. This is where the browsers, the rules and the log meet.

mod activity;
mod asks;
mod observe;
mod run;
mod settle;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use chrono::Utc;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;

use self::activity::PageWatch;
use super::cdp::{Browser, CompiledTool, Departure, Invocation, Place, Returned};
use super::clients::Client;
use super::store::Store;
use super::{Service, Shared};
use crate::api::{Call, CallId, CallStatus, Caller, Result, ToolKind};
use crate::json;

#[derive(Default)]
pub struct Calls(Mutex<Table>);

/// The calls that have not settled.
#[derive(Default)]
struct Table {
    live: BTreeMap<CallId, Live>,
    by_invocation: HashMap<Invocation, CallId>,
    /// Ours, settled before the browser accepted them: their events are no news.
    abandoned: HashSet<Invocation>,
    /// Ours, waiting for their frame or form to be free.
    deferred: Vec<CallId>,
    /// Settled between an early reply and the request to finish, which must not depend on the log.
    unclaimed: BTreeMap<CallId, (Arc<Client>, Arc<Call>)>,
    asking: Vec<CallId>,
    pages: HashMap<String, PageWatch>,
    /// The document and tool whose next result the browser converts.
    returned: Option<(String, String, Returned)>,
}

struct Live {
    call: Arc<Call>,
    browser: Arc<Browser>,
    place: Place,
    /// None if another caller named a tool that we do not know.
    compiled: Option<Arc<CompiledTool>>,
    /// None for another caller's.
    own: Option<Own>,
    invocation: Option<Invocation>,
    /// Set while the page's gate holds it.
    hold: Option<u64>,
    /// How its page began to navigate while it ran.
    departure: Option<Departure>,
    began: Instant,
    /// When the tool was let run.
    released: Option<Instant>,
    timer: Option<AbortOnDropHandle<()>>,
    waiters: Vec<oneshot::Sender<Arc<Call>>>,
    /// What the page can make it weigh.
    bytes: usize,
}

struct Own {
    client: Arc<Client>,
    timeout: Option<Duration>,
    claims_later: bool,
}

/// The table, locked, with the service that each step reports to.
struct Desk<'a> {
    service: Shared,
    table: parking_lot::MutexGuard<'a, Table>,
}

impl Live {
    fn new(
        browser: Arc<Browser>,
        place: Place,
        tool: String,
        compiled: Option<Arc<CompiledTool>>,
        caller: Caller,
        input: Value,
    ) -> Self {
        let definition = compiled.as_ref().map(|compiled| compiled.definition.clone());
        let bytes = json::size(&input) + 2 * place.url.len();
        let call = Call {
            uid: Store::new_uid(),
            started_at: Utc::now(),
            origin: place.origins.origin.clone(),
            url: place.url.clone(),
            page: place.page.clone(),
            untrusted: definition.as_ref().is_some_and(|it| it.has_annotation("untrustedContentHint")),
            tool,
            caller,
            input,
            definition,
            ..Call::default()
        };
        Self {
            call: Arc::new(call),
            own: None,
            invocation: None,
            hold: None,
            departure: None,
            began: Instant::now(),
            released: None,
            timer: None,
            waiters: Vec::new(),
            browser,
            place,
            compiled,
            bytes,
        }
    }

    fn edit(&mut self) -> &mut Call {
        Arc::make_mut(&mut self.call)
    }

    fn is_form(&self) -> bool {
        self.call.definition.as_ref().is_some_and(|definition| definition.kind == ToolKind::Form)
    }

    /// From now on the tool may be running.
    fn mark_released(&mut self) {
        let awaits_person =
            self.is_form() && self.call.definition.as_ref().is_some_and(|it| !it.has_annotation("autosubmit"));
        (self.released, self.timer) = (Some(Instant::now()), None);
        let call = self.edit();
        (call.status, call.awaits_person) = (CallStatus::Running, awaits_person);
    }
}

impl Desk<'_> {
    fn add(&mut self, mut live: Live) -> CallId {
        let id = self.service.store.next_id();
        live.edit().id = id;
        let page = live.place.page.clone();
        let watch = self.table.pages.entry(page.clone()).or_default();
        watch.begin(id, live.bytes);
        let crowded_out = watch.crowded_out();
        self.table.live.insert(id, live);
        if let Some(oldest) = crowded_out {
            self.stop(
                oldest,
                CallStatus::Lost,
                "Its page has too many unfinished calls for this one to be followed further.",
            );
        }
        id
    }

    fn record(&self, id: CallId) {
        if let Some(live) = self.table.live.get(&id) {
            self.service.store.record(live.call.clone());
        }
    }

    /// Takes a step after a delay, unless the call has moved on by then.
    fn set_timer(
        &mut self,
        id: CallId,
        delay: impl Future + Send + 'static,
        step: impl FnOnce(&mut Desk) + Send + 'static,
    ) {
        let service = self.service;
        if let Some(live) = self.table.live.get_mut(&id) {
            live.timer = Some(AbortOnDropHandle::new(tokio::spawn(async move {
                delay.await;
                service.at_desk(step);
            })));
        }
    }

    fn ids(&self, chosen: impl Fn(&Live) -> bool) -> Vec<CallId> {
        self.table.live.iter().filter(|(_, live)| chosen(live)).map(|(id, _)| *id).collect()
    }
}

impl Service {
    fn at_desk<T>(self: Shared, step: impl FnOnce(&mut Desk) -> T) -> T {
        let mut desk = Desk { service: self, table: self.calls.0.lock() };
        let outcome = step(&mut desk);
        for id in std::mem::take(&mut desk.table.deferred) {
            desk.launch(id);
        }
        outcome
    }

    pub(super) async fn show(&self, id: CallId) -> Result<Arc<Call>> {
        let live = self.calls.0.lock().live.get(&id).map(|live| live.call.clone());
        match live {
            Some(call) => Ok(call),
            None => self.store.call(id).await.map(Arc::new),
        }
    }
}
