//! The call log, in SQLite.
//!
//! Calls wait in the [`queue`] until the [`writer`] commits them in a batch. To read, a [`filter`] is parsed and turned
//! into a [`selection`], which finds the ids of the matching calls.

mod cache;
mod complete;
mod conversations;
mod database;
mod entry;
mod export;
mod filter;
mod forget;
mod ids;
mod import;
mod queue;
mod rate_limit;
mod read;
mod saved;
mod secrets;
mod selection;
mod spare;
mod stats;
#[cfg(test)]
mod tests;
mod unwritten;
mod words;
mod writer;

use std::collections::VecDeque;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use sqlx::query::Query;
use sqlx::sqlite::{Sqlite, SqliteArguments};
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;

use self::database::{Database, Fault};
pub use self::entry::Brief;
use self::ids::IdCounter;
use self::queue::Queue;
use self::spare::SpareSpace;
use crate::api::{Call, CallId, CallStatus, Error, LogHealth, Result, Stopped};
use crate::home::Home;

#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    path: PathBuf,
    database: Result<Database, Fault>,
    ids: Mutex<IdCounter>,
    spare: SpareSpace,
    unwritten_path: PathBuf,
    /// Held for each commit of queued calls.
    commit_turn: tokio::sync::Mutex<()>,
    /// Each export holds this for reading while it has its snapshot.
    exports: tokio::sync::RwLock<()>,
    forget_plans: Mutex<VecDeque<(String, Vec<CallId>)>>,
    queue: Mutex<Queue>,
    queued: Notify,
    drained: Notify,
    closing: CancellationToken,
    changed: Box<dyn Fn() + Send + Sync>,
}

impl Store {
    /// Never fails: a database that cannot be used is left alone, and [`Store::health`] says why.
    pub async fn open(home: &Home, changed: impl Fn() + Send + Sync + 'static) -> Self {
        let path = home.database();
        let database = Database::open(&path).await;
        let last_stored = database.as_ref().map_or(0, |database| database.last_id);
        let store = Self(Arc::new(Shared {
            path,
            ids: Mutex::new(IdCounter::open(&home.last_call_id(), last_stored)),
            spare: SpareSpace(home.spare_space()),
            unwritten_path: home.unwritten_calls(),
            commit_turn: Default::default(),
            exports: Default::default(),
            forget_plans: Default::default(),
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
        // After the recovery, as these may be later states of the calls that it found unsettled.
        if store.0.database.is_ok() {
            unwritten::load(&store.0.unwritten_path).into_iter().for_each(|call| store.requeue(call));
        }
        tokio::spawn(store.clone().keep_writing());
        store
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    pub fn next_id(&self) -> CallId {
        self.0.ids.lock().take(1)
    }

    /// A UUID that starts with the time: random ones would scatter each commit over the whole of their index.
    pub fn new_uid() -> String {
        let now = chrono::Utc::now().timestamp_millis() as u64;
        uuid::Builder::from_unix_timestamp_millis(now, &rand::random()).into_uuid().to_string()
    }

    pub async fn close(&self) -> Stopped {
        self.0.closing.cancel();
        self.0.ids.lock().close();
        self.flush().await;
        if let Ok(database) = &self.0.database {
            database.close().await;
        }
        let (waiting, dropped) = {
            let queue = self.0.queue.lock();
            (queue.calls(), queue.dropped)
        };
        let mut saved = 0;
        if !waiting.is_empty() {
            self.0.spare.release();
            match unwritten::save(&self.0.unwritten_path, &waiting) {
                Ok(calls) => saved = calls,
                Err(error) => tracing::error!(%error, "cannot save the unwritten calls"),
            }
            _ = self.0.spare.claim();
        }
        Stopped { saved, lost: waiting.len() as u64 - saved, dropped }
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
        LogHealth { path, bytes, calls, unrecorded: queue.unrecorded(), waiting: queue.delayed(), fault }
    }

    /// Settles the calls, and rolls back the imports, that the last service left unfinished.
    async fn recover(&self) -> Result<(), Fault> {
        let mut connection = self.snapshot().await?;
        read::unsettled(&mut connection).await?.into_iter().for_each(|call| self.requeue(call));
        for ids in import::unfinished(&mut connection).await? {
            tokio::spawn(self.clone().roll_back_import(ids));
        }
        self.database()?.writer.lock().await.update_outdated().await
    }

    fn requeue(&self, mut call: Call) {
        let unsettled = match call.status {
            CallStatus::Asking => Some("The service ended while this call waited for an answer. It did not run."),
            CallStatus::Running => Some("The service ended before this call settled, so its outcome is unknown."),
            _ => None,
        };
        unsettled.inspect(|reason| entry::mark_lost(&mut call, reason));
        self.record(Arc::new(call));
    }

    fn database(&self) -> Result<&Database, Fault> {
        match &self.0.queue.lock().fault {
            Some(fault) if fault.is_permanent() => Err(fault.clone()),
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

    /// Turns a fault into a message. A permanent fault also stops all writing, even if a reader found it.
    fn report(&self, fault: Fault) -> Error {
        let error = fault.explain(&self.0.path);
        if fault.is_permanent() && self.0.queue.lock().fault.replace(fault.clone()) != Some(fault) {
            (self.0.changed)();
        }
        error
    }
}

/// Opens a file that only this user can read, and creates it if need be.
fn private_file(path: &Path) -> std::io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path)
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
