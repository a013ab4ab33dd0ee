//! Plans and runs `improve`.

use tauri::State;
use tauri::ipc::Channel;
use webmcp::api::{ImproveEvent, ImproveReport, ModelChoice, RequestPlan, Result};
use webmcp::improve;

use super::job::Job;
use crate::checks::runner::Runner;
use crate::models;

#[tauri::command(async)]
pub fn plan_improve(job: Job) -> Result<RequestPlan> {
    improve::plan(&job.cases()?, job.tools_file.is_none(), &job.options()?)
}

/// None if it was stopped.
#[tauri::command]
pub async fn run_improve(
    runner: State<'_, Runner>,
    job: Job,
    model: ModelChoice,
    events: Channel<ImproveEvent>,
) -> Result<Option<ImproveReport>> {
    let mut turn = runner.begin().await;
    let (model, cases, tools) = (models::open(model).await?, job.cases()?, job.tools()?);
    let (options, tell) = (job.options()?, |event| drop(events.send(event)));
    let run = async { improve::run(&model, &tools.open(&mut turn.checker).await?, &cases, &options, tell).await };
    let report = turn.stop.run_until_cancelled(run).await;
    turn.end().await;
    report.transpose()
}
