//! Calls on their way to the database.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::database::Fault;
use super::{Store, read, run_on_thread, unwritten};
use crate::api::{Call, CallId, Result};

const COMMIT_AFTER: Duration = Duration::from_millis(50);
const RETRY_AFTER: Duration = Duration::from_secs(1);
const MEMORY_CAP: usize = 32 << 20;

#[derive(Default)]
pub struct Queue {
    /// The latest state of each call, with its size in memory. A call stays here until it is committed.
    waiting: BTreeMap<CallId, (Arc<Call>, usize)>,
    bytes: usize,
    pub dropped: u64,
    pub fault: Option<Fault>,
    /// The database could not be opened, so calls are only counted.
    has_no_database: bool,
    has_committed: bool,
    /// Some of the waiting calls are in the file of unwritten ones too.
    has_appended: bool,
}

impl Queue {
    pub fn new(fault: Option<Fault>) -> Self {
        Self { has_no_database: fault.is_some(), fault, ..Self::default() }
    }

    pub fn get(&self, id: CallId) -> Option<Arc<Call>> {
        self.waiting.get(&id).map(|(call, _)| call.clone())
    }

    pub fn unrecorded(&self) -> u64 {
        self.dropped + self.delayed()
    }

    /// How many calls wait because of a fault.
    pub fn delayed(&self) -> u64 {
        if self.fault.is_some() { self.waiting.len() as u64 } else { 0 }
    }

    pub fn calls(&self) -> Vec<Arc<Call>> {
        self.waiting.values().map(|(call, _)| call.clone()).collect()
    }

    /// While the database cannot be written, calls are kept up to the cap, and later ones dropped.
    fn push(&mut self, call: Arc<Call>) {
        let replaces = self.remove(call.id);
        let is_full = self.fault.is_some() && self.bytes > MEMORY_CAP && !replaces;
        if self.has_no_database || is_full {
            self.dropped += u64::from(call.status.is_settled());
            return;
        }
        let bytes = memory_size(&call);
        self.bytes += bytes;
        self.waiting.insert(call.id, (call, bytes));
    }

    fn remove(&mut self, id: CallId) -> bool {
        self.waiting.remove(&id).map(|(_, bytes)| self.bytes -= bytes).is_some()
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
fn memory_size(call: &Call) -> usize {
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

    /// Changes a settled call. One that has been forgotten stays forgotten.
    pub async fn amend(&self, id: CallId, change: impl FnOnce(&mut Call) + Send + 'static) -> Result<()> {
        self.run(async move |store| {
            let mut writer = store.database()?.writer.lock().await;
            // A call is still queued if the database is taking none.
            let queued = store.0.queue.lock().get(id);
            if let Some(mut call) = queued {
                change(Arc::make_mut(&mut call));
                store.record(call);
            } else if let Some(mut call) = read::intact_call(writer.connection()?, id).await? {
                change(&mut call);
                writer.record(&[Arc::new(call)]).await?;
                (store.0.changed)();
            }
            Ok(())
        })
        .await
    }

    /// Waits while the queue is over its cap and the database is taking calls.
    pub async fn room(&self) {
        let is_over_cap = || {
            let queue = self.0.queue.lock();
            queue.bytes > MEMORY_CAP && queue.fault.is_none()
        };
        while is_over_cap() {
            let drained = self.0.drained.notified();
            if is_over_cap() {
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
                    // Clients show the count of unrecorded calls, which may have grown.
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

    /// Returns once all that was recorded is committed, or at once if the database is known to take no calls.
    pub async fn catch_up(&self) {
        if self.0.queue.lock().fault.is_none() {
            self.flush().await;
        }
    }

    /// Returns once a crash of the service cannot lose this call. Appending it to a file is quicker than a commit.
    pub async fn persist(&self, id: CallId) {
        // A commit that is under way would remove the file without having this call.
        let is_appended = self.0.commit_turn.try_lock().is_ok_and(|_turn| {
            let mut queue = self.0.queue.lock();
            let Some(call) = queue.get(id).filter(|_| queue.fault.is_none()) else { return false };
            queue.has_appended = true;
            unwritten::append(&self.0.unwritten_path, &call).is_ok()
        });
        if !is_appended {
            self.catch_up().await;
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
        let _turn = self.0.commit_turn.lock().await;
        let mut writer = self.database()?.writer.lock().await;
        let batch = self.0.queue.lock().calls();
        if !batch.is_empty() {
            writer.record(&batch).await?;
            let mut queue = self.0.queue.lock();
            queue.committed(&batch);
            let follows_fault = queue.fault.take().is_some();
            let is_first = !std::mem::replace(&mut queue.has_committed, true);
            let has_appended = std::mem::take(&mut queue.has_appended);
            drop(queue);
            if is_first || has_appended {
                // Its calls were all queued, so they were in this batch.
                _ = std::fs::remove_file(&self.0.unwritten_path);
            }
            if is_first || follows_fault {
                _ = self.0.spare.claim();
            }
            (self.0.changed)();
        }
        Ok(())
    }
}
