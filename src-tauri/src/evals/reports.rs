//! Keeps the window's evals. Their conversations take megabytes, so the webview gets one only when it is opened.

use std::collections::HashMap;
use std::mem::take;
use std::path::PathBuf;

use parking_lot::Mutex;
use tauri::State;
use webmcp::api::{Context, Error, EvalCase, EvalComparison, EvalEvent, EvalReport, EvalRun, Result};
use webmcp::{eval, file};

/// By the numbers that the webview gives them.
#[derive(Default)]
pub struct Reports(Mutex<HashMap<u32, EvalReport>>);

impl Reports {
    /// Keeps a run that has ended, and returns the event for the webview, if that needs it.
    pub fn note(&self, id: u32, mut event: EvalEvent) -> Option<EvalEvent> {
        let mut reports = self.0.lock();
        match &mut event {
            // A check that is stopped gives no report, so this one stays.
            EvalEvent::Started { report } => {
                reports.insert(id, EvalReport { error: Some(eval::STOPPED.into()), ..EvalReport::clone(report) });
            }
            EvalEvent::RunEnded { case, run, score, .. } => {
                let (case, brief) = (&mut reports.get_mut(&id)?.cases[*case], brief(run));
                case.score = *score;
                case.runs.push(std::mem::replace(run, brief));
            }
            EvalEvent::CaseEnded { .. } => return None,
        }
        Some(event)
    }

    /// Returns the report for the webview.
    pub fn keep(&self, id: u32, mut report: EvalReport) -> EvalReport {
        let runs: Vec<_> = report.cases.iter_mut().map(|case| take(&mut case.runs)).collect();
        let mut shown = report.clone();
        for ((whole, shown), runs) in report.cases.iter_mut().zip(&mut shown.cases).zip(runs) {
            (shown.runs, whole.runs) = (runs.iter().map(brief).collect(), runs);
        }
        self.0.lock().insert(id, report);
        shown
    }
}

/// What the grid shows of a run.
fn brief(EvalRun { index, passed, cause, reason, choices, .. }: &EvalRun) -> EvalRun {
    let (reason, choices) = (reason.clone(), choices.clone());
    EvalRun { index: *index, passed: *passed, cause: *cause, reason, choices, ..EvalRun::default() }
}

fn gone() -> Error {
    Error::not_found("That eval has been removed.")
}

#[tauri::command(async)]
pub fn get_run(reports: State<'_, Reports>, id: u32, case: usize, run: usize) -> Result<EvalRun> {
    let find = |case: &EvalCase| case.runs.iter().find(|it| it.index == run).cloned();
    reports.0.lock().get(&id).and_then(|report| find(report.cases.get(case)?)).ok_or_else(gone)
}

#[tauri::command(async)]
pub fn compare_evals(reports: State<'_, Reports>, old: u32, new: u32) -> Result<EvalComparison> {
    let reports = reports.0.lock();
    eval::compare(reports.get(&old).ok_or_else(gone)?, reports.get(&new).ok_or_else(gone)?)
}

/// As `webmcp eval --json` prints it.
#[tauri::command(async)]
pub fn save_eval(reports: State<'_, Reports>, id: u32, path: PathBuf) -> Result<()> {
    let text = serde_json::to_string_pretty(reports.0.lock().get(&id).ok_or_else(gone)?);
    file::write(&path, &(text.context("Cannot write the report")? + "\n"))
}

#[tauri::command(async)]
pub fn open_eval(reports: State<'_, Reports>, id: u32, path: PathBuf) -> Result<EvalReport> {
    Ok(reports.keep(id, eval::read_report(&path)?))
}

#[tauri::command(async)]
pub fn forget_eval(reports: State<'_, Reports>, id: u32) {
    reports.0.lock().remove(&id);
}
