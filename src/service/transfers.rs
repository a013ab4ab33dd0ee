//! Exports and imports: between the log and files, off the service's thread, with their progress.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufWriter, ErrorKind, Seek};
use std::path::Path;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::runtime::Handle;

use super::store::{Store, run_on_thread};
use crate::api::{Call, Context, Error, ErrorCode, Export, Exported, Import, Imported, ReportFormat, Result, Transfer};
use crate::file::AtomicFile;
use crate::redact::Redactor;
use crate::report::{self, Report};
use crate::{json, suite};

/// An import commits after this many calls or bytes, whichever comes first. Each commit rewrites much of an index.
const STEP_CALLS: usize = 2000;
const STEP_BYTES: u64 = 4 << 20;
/// About this much of an export goes into gathering the secrets.
const SECRETS_SHARE: f64 = 0.2;

#[derive(Default)]
pub struct Transfers {
    under_way: Mutex<Vec<Progress>>,
    /// Two imports of one report must not both find its calls missing.
    import_turn: Arc<tokio::sync::Mutex<()>>,
}

/// Updates a transfer. That fails once its client has stopped waiting, which ends the work.
#[derive(Clone)]
struct Progress(Weak<Mutex<Transfer>>);

impl Progress {
    fn set(&self, share: f64) -> Result<()> {
        self.0.upgrade().ok_or_else(|| Error::failed("The client left."))?.lock().progress = share.min(1.0);
        Ok(())
    }
}

impl Transfers {
    pub async fn export(&self, store: &Store, op: Export) -> Result<Exported> {
        let (_transfer, progress) = self.begin(&op.path);
        let store = store.clone();
        run_on_thread(async move || export(&store, op, &progress).await).await
    }

    pub async fn import(&self, store: &Store, op: Import) -> Result<Imported> {
        let (_transfer, progress) = self.begin(&op.path);
        let (store, turn) = (store.clone(), self.import_turn.clone().lock_owned().await);
        let import = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            import(&store, &op.path, &progress)
        });
        import.await.context("The import stopped")?
    }

    pub fn list(&self) -> Vec<Transfer> {
        self.under_way.lock().iter().filter_map(|progress| Some(progress.0.upgrade()?.lock().clone())).collect()
    }

    fn begin(&self, path: &Path) -> (Arc<Mutex<Transfer>>, Progress) {
        let transfer = Arc::new(Mutex::new(Transfer { path: path.to_owned(), progress: 0.0 }));
        let progress = Progress(Arc::downgrade(&transfer));
        let mut under_way = self.under_way.lock();
        under_way.retain(|progress| progress.0.strong_count() > 0);
        under_way.push(progress.clone());
        (transfer, progress)
    }
}

async fn export(store: &Store, op: Export, progress: &Progress) -> Result<Exported> {
    let attempt = format!("Cannot write {}", op.path.display());
    let output = AtomicFile::new(&op.path, None)?;
    if output.target.as_os_str().as_encoded_bytes().starts_with(store.path().as_os_str().as_encoded_bytes()) {
        return Err(Error::bad_input(format!("{attempt}: that is the log itself. Choose another path.")));
    }
    let folder = output.target.parent().expect("a file lies in a folder");

    let mut calls = store.export(&op.filter, op.ids).await?;
    let (redactor, begun) = if op.keep_secrets == Some(true) {
        (None, 0.0)
    } else {
        let secrets = calls.secrets(|share| progress.set(SECRETS_SHARE * share)).await?;
        (Some(Redactor::new(secrets)), SECRETS_SHARE)
    };
    let out = BufWriter::with_capacity(1 << 16, output.file());
    let mut report = Report::new(out, op.format, &op.filter, redactor, folder).context(&attempt)?;
    let suite = op.suite.filter(|_| op.format == ReportFormat::Evals);
    let appends = suite.as_ref().is_some_and(|suite| suite.append == Some(true));
    if let Some(options) = suite {
        report = report.into_suite(options);
    }
    let add = |call: Call, share| {
        progress.set(begun + (1.0 - begun) * share)?;
        report.add(call).context(&attempt)
    };
    let damaged = calls.each(add).await?;
    let exported = report.finish().map_err(|cause| {
        let code = if cause.kind() == ErrorKind::InvalidInput { ErrorCode::BadInput } else { ErrorCode::Failed };
        Error::new(code, format!("{attempt}: {cause}."))
    })?;
    if appends && output.target.exists() {
        output.file().rewind().context(&attempt)?;
        let cases = json::read_text_from(output.file(), "The suite", suite::MAX_BYTES)?;
        suite::append(&op.path, json::parse(&cases).context(&attempt)?)?;
    } else {
        output.finish()?;
    }
    Ok(Exported { damaged, ..exported })
}

/// Reads the file twice, so that a bad line is found before anything changes.
fn import(store: &Store, path: &Path, progress: &Progress) -> Result<Imported> {
    let name = path.display().to_string();
    let refuse = |why: &dyn std::fmt::Display| Error::bad_input(format!("Cannot read {name}: {why}."));
    let metadata = path.metadata().map_err(|cause| refuse(&cause))?;
    if !metadata.is_file() {
        return Err(refuse(&"it is not a file"));
    }
    if metadata.len() == 0 {
        return Err(refuse(&"it is empty. Export the report again"));
    }
    let file = File::open(path).map_err(|cause| refuse(&cause))?;
    let position = || (&file).stream_position().map_err(|cause| refuse(&cause));
    let share = |bytes: u64| bytes as f64 / metadata.len() as f64;

    let (mut count, mut replayed) = (0, HashSet::new());
    report::read(&file, &name, |call| {
        count += 1;
        replayed.extend(call.replay_of);
        progress.set(0.3 * share(position()?))
    })?;
    (&file).rewind().map_err(|cause| refuse(&cause))?;

    let runtime = Handle::current();
    let mut importer = runtime.block_on(store.begin_import(count, replayed))?;
    let (mut step, mut committed): (Vec<Call>, _) = (Vec::new(), 0);
    let read = report::read(&file, &name, |call| {
        step.push(call);
        let position = position()?;
        if step.len() >= STEP_CALLS || position - committed >= STEP_BYTES {
            committed = position;
            runtime.block_on(importer.add(std::mem::take(&mut step)))?;
        }
        progress.set(0.3 + 0.7 * share(position))
    });
    let read = read.and_then(|()| runtime.block_on(importer.add(step)));
    runtime.block_on(importer.finish(read))
}
