//! Runs tests, evals and a project's server, and ends them.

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

use super::commands::{Commands, Recipient, check_agreed, read_agreed};
use super::source::{Kind, Source};
use crate::evals::reports::Reports;

#[derive(Default)]
pub struct Runner {
    /// Each job holds it, so there is one at a time.
    checker: Mutex<Checker>,
    stop: parking_lot::Mutex<CancellationToken>,
}

/// One job's hold on the browser and the server.
pub struct Turn<'a> {
    pub stop: CancellationToken,
    pub checker: MutexGuard<'a, Checker>,
    had_server: bool,
}

impl Turn<'_> {
    /// Closes what the job started. A server that does not reload its code would give the next job the old app.
    pub async fn end(mut self) {
        self.checker.close_app().await;
        if !self.had_server {
            take(&mut *self.checker).close().await;
        }
    }
}

impl Runner {
    pub async fn begin(&self) -> Turn<'_> {
        let stop = self.stop.lock().clone();
        let checker = self.checker.lock().await;
        Turn { stop, had_server: checker.has_server(), checker }
    }

    /// Returns once the job, its browser and the server are gone.
    pub async fn stop(&self) {
        take(&mut *self.stop.lock()).cancel();
        let mut checker = self.checker.lock().await;
        take(&mut *checker).close().await;
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Job {
    source: Source,
    /// The page for a lone suite.
    url: String,
    only: Option<CaseId>,
    agreed: Option<Commands>,
    recipient: Option<Recipient>,
    /// The number under which its evals are kept.
    eval_id: u32,
}

#[derive(Serialize)]
pub struct Outcome {
    report: CheckReport,
    parts: Vec<Part>,
}

/// None if it was stopped.
#[tauri::command]
pub async fn run_tests(
    runner: State<'_, Runner>,
    reports: State<'_, Reports>,
    job: Job,
    events: Channel<CheckEvent>,
) -> Result<Option<Outcome>> {
    let Job { source: Source { kind, path }, url, only, agreed, recipient, eval_id } = job;
    let mut turn = runner.begin().await;
    let tell = |event| {
        let event = match event {
            CheckEvent::Eval { event } => reports.note(eval_id, event).map(|event| CheckEvent::Eval { event }),
            other => Some(other),
        };
        drop(event.map(|event| events.send(event)));
    };
    let run = async {
        let Kind::Project = kind else {
            return turn.checker.run_suite(&path, Target::at(url), only.as_ref(), tell).await;
        };
        let project = read_agreed(&path, agreed.as_ref())?;
        if only.is_none() {
            check_agreed(&path, "names a model", Recipient::of(&project)?, recipient.as_ref())?;
        }
        turn.checker.run(&project, &Options { only, ..Options::of(&project)? }, tell).await
    };
    let report = turn.stop.run_until_cancelled(run).await;
    turn.end().await;
    let Some(mut report) = report.transpose()? else { return Ok(None) };
    let parts = parts(&report);
    report.evals = report.evals.map(|evals| reports.keep(eval_id, evals));
    Ok(Some(Outcome { report, parts }))
}

/// For using the app by hand. The server outlasts runs, until it is stopped. False if that happened at once.
#[tauri::command]
pub async fn start_server(runner: State<'_, Runner>, path: PathBuf, agreed: Option<Commands>) -> Result<bool> {
    let Turn { stop, mut checker, .. } = runner.begin().await;
    let project = read_agreed(&path, agreed.as_ref())?;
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
