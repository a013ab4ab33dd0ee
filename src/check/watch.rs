//! Waits for a change to an app, its suites or its project file.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use tokio::sync::Notify;

use super::files;
use crate::api::{Context, Result};
use crate::project::Project;

/// An editor or `git checkout` writes in several steps, and the dev server needs to hear of them too.
const QUIET: Duration = Duration::from_millis(200);

/// The size and time of each file that a check depends on.
pub struct Watch {
    file: PathBuf,
    /// A project file brings its folder and the files that it names.
    is_project: bool,
    /// Files that the check itself writes.
    outputs: Vec<PathBuf>,
    seen: State,
}

#[derive(Default)]
struct State {
    files: BTreeMap<PathBuf, (u64, Option<SystemTime>)>,
    folders: BTreeSet<PathBuf>,
    /// The files that the project names, and the project file.
    named: BTreeSet<PathBuf>,
}

impl Watch {
    /// Call it before the first run. The project file's path is absolute.
    pub fn new(project_file: PathBuf, outputs: Vec<PathBuf>) -> Self {
        Self::start(project_file, true, outputs)
    }

    /// For a suite that belongs to no project.
    pub fn of_file(file: PathBuf) -> Self {
        Self::start(file, false, Vec::new())
    }

    fn start(file: PathBuf, is_project: bool, outputs: Vec<PathBuf>) -> Self {
        let mut watch = Self { file, is_project, outputs, seen: State::default() };
        watch.seen = watch.look();
        watch
    }

    /// Stands for the source files and the named files as they were last seen.
    pub fn version(&self) -> String {
        let (State { files, named, .. }, mut hasher) = (&self.seen, DefaultHasher::new());
        named.hash(&mut hasher);
        let inputs = files.iter().filter(|(path, _)| files::is_source(path) || named.contains(*path));
        inputs.for_each(|file| file.hash(&mut hasher));
        format!("{:x}", hasher.finish())
    }

    /// Call it as soon as a run has ended. It resolves to a file that has changed since that run began.
    ///
    /// An app may write to its database or log whenever it is called. So of the changes during a run, only those to
    /// source files and to the files that the project names count.
    pub fn next_change(&mut self) -> impl Future<Output = Result<PathBuf>> {
        let now = self.look();
        let was_edited =
            |path: &&PathBuf| files::is_source(path) || [&now, &self.seen].iter().any(|it| it.named.contains(*path));
        let edited = now.changes(&self.seen).find(was_edited).cloned();
        self.seen = now;
        async move {
            match edited {
                Some(path) => Ok(path),
                None => self.wait().await,
            }
        }
    }

    async fn wait(&mut self) -> Result<PathBuf> {
        let touched = Arc::new(Notify::new());
        let (notify, kinds) = (touched.clone(), Config::default().with_event_kinds(EventKindMask::CORE));
        let watcher = RecommendedWatcher::new(move |_| notify.notify_one(), kinds);
        let (mut watcher, mut watched) = (watcher.context("Cannot watch files")?, BTreeSet::new());
        loop {
            let now = self.look();
            let changed = now.changes(&self.seen).next().cloned();
            if let Some(path) = changed {
                self.seen = now;
                return Ok(path);
            }
            // One by one, since a watch of the whole tree would take in node_modules.
            for folder in now.folders.difference(&watched) {
                if let Err(cause) = watcher.watch(folder, RecursiveMode::NonRecursive)
                    && matches!(cause.kind, notify::ErrorKind::MaxFilesWatch)
                {
                    return Err(cause).context("Cannot watch so many folders. Add generated ones to .gitignore");
                }
            }
            // A file may have changed before its folder was watched, so look once more.
            if std::mem::replace(&mut watched, now.folders) == watched {
                touched.notified().await;
                tokio::time::sleep(QUIET).await;
            }
        }
    }

    fn is_output(&self, path: &Path) -> bool {
        let real = |path: &Path| dunce::canonicalize(path).ok();
        self.outputs.iter().any(|output| output.file_name() == path.file_name() && real(output) == real(path))
    }

    fn look(&self) -> State {
        let named = if self.is_project { named_files(&self.file) } else { BTreeSet::from([self.file.clone()]) };
        let mut state = State { named, ..State::default() };
        let folder = self.file.parent().filter(|_| self.is_project);
        let walked = folder.into_iter().flat_map(files::walk).map(|entry| entry.into_path());
        for path in walked.chain(state.named.iter().cloned()).filter(|path| !self.is_output(path)) {
            match path.metadata() {
                Ok(found) if found.is_dir() => _ = state.folders.insert(path),
                Ok(found) => _ = state.files.insert(path, (found.len(), found.modified().ok())),
                Err(_) => {}
            }
        }
        state.folders.extend(state.named.iter().filter_map(|file| file.parent().map(Path::to_owned)));
        state
    }
}

impl State {
    fn changes<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = &'a PathBuf> {
        self.files.keys().chain(old.files.keys()).filter(|path| self.files.get(*path) != old.files.get(*path))
    }
}

/// These may be outside the folder, or ignored by git as a saved session is. A faulty project is the run's to report.
fn named_files(project_file: &Path) -> BTreeSet<PathBuf> {
    let mut named = BTreeSet::from([project_file.to_owned()]);
    if let Ok(project) = Project::read(project_file) {
        named.extend(project.suite_files().unwrap_or_default());
        named.extend(project.eval_files().unwrap_or_default());
        named.extend(project.recording().unwrap_or_default());
        named.extend(project.snapshot().unwrap_or_default());
        named.extend(project.target().ok().and_then(|target| target.storage_state));
    }
    named
}
