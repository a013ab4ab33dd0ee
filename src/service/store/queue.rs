//! Calls on their way to the database.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::database::Fault;
use super::{Store, run_on_thread};
use crate::api::{Call, CallId};

const COMMIT_AFTER: Duration = Duration::from_millis(50);
const RETRY_AFTER: Duration = Duration::from_secs(1);
const MEMORY_CAP: usize = 32 << 20;

#[derive(Default)]
pub struct Queue {
    /// The latest state of each call, with its weight. A call stays here until it is committed.
    waiting: BTreeMap<CallId, (Arc<Call>, usize)>,
    weight: usize,
    dropped: u64,
    pub fault: Option<Fault>,
    /// There is no database, so nothing is worth keeping.
    hopeless: bool,
}

impl Queue {
    pub fn new(fault: Option<Fault>) -> Self {
        Self { hopeless: fault.is_some(), fault, ..Self::default() }
    }

    pub fn get(&self, id: CallId) -> Option<Arc<Call>> {
        self.waiting.get(&id).map(|(call, _)| call.clone())
    }

    pub fn unrecorded(&self) -> u64 {
        self.dropped + if self.fault.is_some() { self.waiting.len() as u64 } else { 0 }
    }

    /// While the database cannot be written, calls are kept up to the cap in the hope that it recovers.
    fn push(&mut self, call: Arc<Call>) {
        let replaces = self.remove(call.id);
        let is_full = self.fault.is_some() && self.weight > MEMORY_CAP && !replaces;
        if self.hopeless || is_full {
            self.dropped += u64::from(call.status.is_settled());
            return;
        }
        let weight = weigh(&call);
        self.weight += weight;
        self.waiting.insert(call.id, (call, weight));
    }

    fn remove(&mut self, id: CallId) -> bool {
        self.waiting.remove(&id).map(|(_, weight)| self.weight -= weight).is_some()
    }

    fn committed(&mut self, batch: &[Arc<Call>]) {
        for call in batch {
            if self.waiting.get(&call.id).is_some_and(|(latest, _)| Arc::ptr_eq(latest, call)) {
                self.remove(call.id);
            }
        }
    }
}

/// Roughly the memory that a call holds.
fn weigh(call: &Call) -> usize {
    fn value(of: &Value) -> usize {
        size_of::<Value>()
            + match of {
                Value::String(text) => text.len(),
                Value::Array(items) => items.iter().map(value).sum(),
                Value::Object(fields) => fields.iter().map(|(name, field)| name.len() + value(field)).sum(),
                _ => 0,
            }
    }
    let error =
        call.error.as_ref().map_or(0, |error| error.message.len() + error.stack.as_ref().map_or(0, String::len));
    1024 * (1 + call.activity.len()) + call.url.len() + error + value(&call.input) + value(&call.output)
}

impl Store {
    /// Queues a call's latest state.
    pub fn record(&self, call: Arc<Call>) {
        self.0.queue.lock().push(call);
        self.0.queued.notify_one();
    }

    /// Waits while the queue is over its cap and the database is taking calls.
    pub async fn room(&self) {
        let is_crowded = || {
            let queue = self.0.queue.lock();
            queue.weight > MEMORY_CAP && queue.fault.is_none()
        };
        while is_crowded() {
            let drained = self.0.drained.notified();
            if is_crowded() {
                drained.await;
            }
        }
    }

    pub(super) async fn keep_writing(self) {
        let write = async {
            loop {
                self.0.queued.notified().await;
                tokio::time::sleep(COMMIT_AFTER).await;
                self.flush().await;
                if self.0.queue.lock().fault.is_some() {
                    // The count of unrecorded calls has moved.
                    (self.0.changed)();
                    tokio::time::sleep(RETRY_AFTER).await;
                    if self.database().is_ok() {
                        self.0.queued.notify_one();
                    }
                }
            }
        };
        self.0.closing.run_until_cancelled(write).await;
    }

    /// Flushes for a reader, who should not wait on a database that is known to be locked.
    pub(super) async fn catch_up(&self) {
        if self.0.queue.lock().fault.is_none() {
            self.flush().await;
        }
    }

    pub(super) async fn flush(&self) {
        if self.0.queue.lock().waiting.is_empty() {
            return;
        }
        let store = self.clone();
        run_on_thread(async move || {
            let committed = store.commit().await;
            store.0.queue.lock().fault = committed.err();
            store.0.drained.notify_waiters();
        })
        .await;
    }

    async fn commit(&self) -> Result<(), Fault> {
        let mut writer = self.database()?.writer.lock().await;
        let batch: Vec<_> = self.0.queue.lock().waiting.values().map(|(call, _)| call.clone()).collect();
        if !batch.is_empty() {
            writer.record(&batch).await?;
            let mut queue = self.0.queue.lock();
            queue.committed(&batch);
            queue.fault = None;
            drop(queue);
            (self.0.changed)();
        }
        Ok(())
    }
}
