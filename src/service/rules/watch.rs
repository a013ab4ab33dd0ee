//! Hears from the system that a file has changed, so that an idle service need not wake to look.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

pub struct Watch {
    touched: Arc<Notify>,
    watcher: Option<RecommendedWatcher>,
}

impl Watch {
    pub fn start(file: &Path) -> Self {
        let touched = Arc::new(Notify::new());
        // The file may be a link to one in another folder.
        let paths = [Some(file.to_owned()), dunce::canonicalize(file).ok()].into_iter().flatten().collect();
        let watcher = watch(paths, touched.clone());
        Self { touched, watcher: watcher.inspect_err(|error| tracing::warn!(%error, "cannot watch the rules")).ok() }
    }

    /// Returns at once if the system has no watch to spare, as the file may then have changed at any time.
    pub async fn touched(&self) {
        if self.watcher.is_some() {
            self.touched.notified().await;
        }
    }
}

/// Watches the files' folders, since an editor may save by putting a new file in the old one's place.
fn watch(files: Vec<PathBuf>, touched: Arc<Notify>) -> notify::Result<RecommendedWatcher> {
    let names: Vec<_> = files.iter().filter_map(|file| file.file_name().map(ToOwned::to_owned)).collect();
    let is_ours = move |path: &PathBuf| names.iter().any(|name| path.ends_with(name));
    let listen = move |event: notify::Result<Event>| {
        if event.map_or(true, |event| event.need_rescan() || event.paths.iter().any(&is_ours)) {
            touched.notify_one();
        }
    };
    // Linux reports the close of a written file, which spares us each write to the log in the same folder.
    let kinds = if cfg!(target_os = "linux") {
        EventKindMask::CORE.difference(EventKindMask::MODIFY_DATA).union(EventKindMask::ACCESS_CLOSE)
    } else {
        EventKindMask::CORE
    };
    let mut watcher = RecommendedWatcher::new(listen, Config::default().with_event_kinds(kinds))?;
    for folder in files.iter().filter_map(|file| file.parent()).collect::<HashSet<_>>() {
        watcher.watch(folder, RecursiveMode::NonRecursive)?;
    }
    Ok(watcher)
}
