//! The call log, in SQLite.
//!
//! Calls wait in the [`queue`] until the [`writer`] commits them in a batch. A [`filter`] becomes a [`selection`],
//! through which everything reads.

mod complete;
mod database;
mod entry;
mod filter;
mod forget;
mod import;
mod known;
mod queue;
mod rate_limit;
mod read;
mod saved;
mod selection;
mod stats;
#[cfg(test)]
mod tests;
mod words;
mod writer;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use parking_lot::Mutex;
use sqlx::query::Query;
use sqlx::sqlite::{Sqlite, SqliteArguments};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use self::database::{Database, Fault};
pub use self::entry::Brief;
use self::queue::Queue;
use crate::api::{CallId, Error, LogHealth, Result};

#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    path: PathBuf,
    database: Result<Database, Fault>,
    next_id: AtomicI64,
    queue: Mutex<Queue>,
    queued: Notify,
    drained: Notify,
    closing: CancellationToken,
    changed: Box<dyn Fn() + Send + Sync>,
}

impl Store {
    /// Never fails: a database that cannot be used is left alone, and [`Store::health`] says why.
    pub async fn open(path: PathBuf, changed: impl Fn() + Send + Sync + 'static) -> Self {
        let database = Database::open(&path).await;
        let store = Self(Arc::new(Shared {
            path,
            next_id: AtomicI64::new(database.as_ref().map_or(0, |database| database.last_id) + 1),
            queue: Mutex::new(Queue::new(database.as_ref().err().cloned())),
            database,
            queued: Notify::new(),
            drained: Notify::new(),
            closing: CancellationToken::new(),
            changed: Box::new(changed),
        }));
        if let Err(fault) = store.recover().await {
            store.0.queue.lock().fault = Some(fault);
        }
        tokio::spawn(store.clone().keep_writing());
        store
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    pub fn next_id(&self) -> CallId {
        self.0.next_id.fetch_add(1, Ordering::Relaxed)
    }

    /// A UUID that starts with the time: random ones would scatter each commit over the whole of their index.
    pub fn new_uid() -> String {
        let now = chrono::Utc::now().timestamp_millis() as u64;
        uuid::Builder::from_unix_timestamp_millis(now, &rand::random()).into_uuid().to_string()
    }

    pub async fn close(&self) {
        self.0.closing.cancel();
        self.flush().await;
        if let Ok(database) = &self.0.database {
            database.close().await;
        }
    }

    pub async fn health(&self) -> LogHealth {
        let calls = self.count(Default::default()).await.unwrap_or(0);
        let path = self.0.path.clone();
        let size = |suffix| {
            let mut name = path.clone().into_os_string();
            name.push(suffix);
            std::fs::metadata(name).map_or(0, |file| file.len())
        };
        let bytes = size("") + size("-wal");
        let queue = self.0.queue.lock();
        let fault = queue.fault.as_ref().map(|fault| fault.explain(&path).message);
        LogHealth { path, bytes, calls, unrecorded: queue.unrecorded(), fault }
    }

    /// Settles what the last service left unfinished.
    async fn recover(&self) -> Result<(), Fault> {
        let mut connection = self.database()?.readers.acquire().await?;
        for mut call in read::unsettled(&mut connection).await? {
            entry::lose(&mut call, "The service ended before this call settled, so its outcome is unknown.");
            self.record(Arc::new(call));
        }
        for ids in import::unfinished(&mut connection).await? {
            tokio::spawn(self.clone().take_back(ids));
        }
        Ok(())
    }

    fn database(&self) -> Result<&Database, Fault> {
        match &self.0.queue.lock().fault {
            Some(fault) if fault.is_lasting() => Err(fault.clone()),
            _ => self.0.database.as_ref().map_err(Fault::clone),
        }
    }

    /// Runs a job that sees all that was recorded before it.
    async fn run<T, F>(&self, job: impl FnOnce(Self) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Fault>>,
    {
        self.catch_up().await;
        let store = self.clone();
        run_on_thread(move || job(store)).await.map_err(|fault| self.report(fault))
    }

    async fn execute(&self, statement: Query<'static, Sqlite, SqliteArguments>) -> Result<()> {
        self.run(async move |store| {
            statement.execute(store.database()?.writer.lock().await.connection()?).await?;
            Ok(())
        })
        .await
    }

    /// Damage stops all writing, whichever query met it.
    fn report(&self, fault: Fault) -> Error {
        let error = fault.explain(&self.0.path);
        if fault.is_lasting() && self.0.queue.lock().fault.replace(fault.clone()) != Some(fault) {
            (self.0.changed)();
        }
        error
    }
}

/// Runs a job to its end on another thread: it cannot hold up the service, nor be dropped in mid-transaction.
pub async fn run_on_thread<T: Send + 'static, F: Future<Output = T>>(job: impl FnOnce() -> F + Send + 'static) -> T {
    let runtime = tokio::runtime::Handle::current();
    match tokio::task::spawn_blocking(move || runtime.block_on(job())).await {
        Ok(done) => done,
        Err(failure) if failure.is_panic() => std::panic::resume_unwind(failure.into_panic()),
        Err(_shutting_down) => std::future::pending().await,
    }
}
