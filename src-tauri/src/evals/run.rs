//! Lists and runs an eval.

use std::path::PathBuf;

use serde::Deserialize;
use tauri::State;
use tauri::ipc::Channel;
use webmcp::agent::overrides;
use webmcp::api::{Error, EvalCase, EvalEvent, EvalReport, ModelChoice, Result};
use webmcp::eval;

use super::job::{self, Job};
use super::reports::Reports;
use crate::checks::runner::Runner;
use crate::checks::source::Source;
use crate::models;

/// Where the replies come from.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Answers {
    Model { model: ModelChoice },
    Record { model: ModelChoice, path: PathBuf },
    Replay { path: PathBuf },
}

/// The cases that have messages, with no runs.
#[tauri::command(async)]
pub fn list_eval(source: Source) -> Result<Vec<EvalCase>> {
    let cases = job::cases(&source)?.into_iter().enumerate().filter(|(_, case)| eval::has_messages(case));
    Ok(cases.map(|(index, case)| EvalCase { index, name: case.name, ..EvalCase::default() }).collect())
}

/// None if it was stopped before its first run.
#[tauri::command]
pub async fn run_eval(
    runner: State<'_, Runner>,
    reports: State<'_, Reports>,
    id: u32,
    job: Job,
    answers: Answers,
    events: Channel<EvalEvent>,
) -> Result<Option<EvalReport>> {
    let mut turn = runner.begin().await;
    let (cases, tools) = (job.cases()?, job.tools()?);
    let mut options = eval::Options { stop: turn.stop.clone(), ..job.options()? };
    let source = match answers {
        Answers::Model { model } => eval::Source::Model(models::open(model).await?),
        Answers::Record { model, path } => eval::Source::record(models::open(model).await?, &path)?,
        Answers::Replay { path } => eval::Source::replay(&path, &cases, &options)?,
    };
    options.runs = source.recorded_runs().unwrap_or(options.runs);
    let tell = |event| reports.note(id, event).into_iter().for_each(|event| drop(events.send(event)));
    let run = async {
        let open = async {
            let subject = tools.open(&mut turn.checker).await?;
            if !options.overrides.0.is_empty() {
                overrides::check(&options.overrides, &subject.tools(&cases).await?)?;
            }
            Ok::<_, Error>(subject)
        };
        let Some(subject) = options.stop.run_until_cancelled(open).await else { return Ok(None) };
        source.run(&subject?, &cases, &options, tell).await.map(Some)
    };
    let report = run.await;
    turn.end().await;
    Ok(report?.map(|report| reports.keep(id, report)))
}
