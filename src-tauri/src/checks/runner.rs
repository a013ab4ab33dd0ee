//! Runs tests and a project's server, and ends them.

use std::mem::take;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tauri::State;
use tauri::ipc::Channel;
use tokio::sync::{Mutex, MutexGuard};
use tokio_util::sync::CancellationToken;
use webmcp::api::{CaseId, CheckEvent, CheckReport, Result};
use webmcp::app::Target;
use webmcp::check::report::{Part, parts};
use webmcp::check::{Checker, Options};

use super::commands::{Commands, read_agreed};
use super::source::{Kind, Source};

#[derive(Default)]
pub struct Runner {
    /// Each job holds it, so there is one at a time.
    checker: Mutex<Checker>,
    stop: parking_lot::Mutex<CancellationToken>,
}

impl Runner {
    async fn begin(&self) -> (CancellationToken, MutexGuard<'_, Checker>) {
        let stop = self.stop.lock().clone();
        (stop, self.checker.lock().await)
    }

    /// Returns once the job, its browser and the server are gone.
    pub async fn stop(&self) {
        take(&mut *self.stop.lock()).cancel();
        let mut checker = self.checker.lock().await;
        take(&mut *checker).close().await;
    }
}

#[derive(Deserialize)]
pub struct Job {
    source: Source,
    /// The page for a lone suite.
    url: String,
    only: Option<CaseId>,
    agreed: Option<Commands>,
}

#[derive(Serialize)]
pub struct Outcome {
    report: CheckReport,
    parts: Vec<Part>,
}

/// None if it was stopped.
#[tauri::command]
pub async fn run_tests(runner: State<'_, Runner>, job: Job, events: Channel<CheckEvent>) -> Result<Option<Outcome>> {
    let Job { source: Source { kind, path }, url, only, agreed } = job;
    let (stop, mut checker) = runner.begin().await;
    let tell = |event| drop(events.send(event));
    let had_server = checker.has_server();
    let run = async {
        match kind {
            Kind::Suite => checker.run_suite(&path, Target::at(url), only.as_ref(), tell).await,
            Kind::Project => {
                let project = read_agreed(&path, agreed)?;
                checker.run(&project, &Options { only, ..Options::of(&project)? }, tell).await
            }
        }
    };
    let report = stop.run_until_cancelled(run).await;
    // A server that does not reload its code would give the next run the old app.
    if !had_server {
        take(&mut *checker).close().await;
    }
    Ok(report.transpose()?.map(|report| Outcome { parts: parts(&report), report }))
}

/// For using the app by hand. The server outlasts runs, until it is stopped. False if that happened at once.
#[tauri::command]
pub async fn start_server(runner: State<'_, Runner>, path: PathBuf, agreed: Option<Commands>) -> Result<bool> {
    let (stop, mut checker) = runner.begin().await;
    let project = read_agreed(&path, agreed)?;
    Ok(stop.run_until_cancelled(checker.serve(&project)).await.transpose()?.is_some())
}

#[tauri::command]
pub async fn has_server(runner: State<'_, Runner>) -> Result<bool> {
    Ok(runner.checker.lock().await.has_server())
}

#[tauri::command]
pub async fn stop_tests(runner: State<'_, Runner>) -> Result<()> {
    runner.stop().await;
    Ok(())
}
