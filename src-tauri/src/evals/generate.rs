//! Lists the tools for `generate`, plans it and runs it.

use std::path::PathBuf;

use tauri::State;
use tauri::ipc::Channel;
use webmcp::api::{GenerateEvent, GenerateReport, ModelChoice, RequestPlan, Result};
use webmcp::generate::{self, Options, RouteTools};

use super::job::Job;
use crate::checks::runner::Runner;
use crate::models;

/// None if it was stopped.
#[tauri::command]
pub async fn list_draft_tools(runner: State<'_, Runner>, job: Job) -> Result<Option<Vec<RouteTools>>> {
    let mut turn = runner.begin().await;
    let (tools, secrets) = (job.tools()?, job.options()?.secrets);
    let routes = tools.routes()?;
    let list = async { generate::tools(&tools.open(&mut turn.checker).await?, &routes, &secrets).await };
    let listed = turn.stop.run_until_cancelled(list).await;
    turn.end().await;
    listed.transpose()
}

#[tauri::command(async)]
pub fn plan_generate(tools: Vec<RouteTools>, path: PathBuf) -> Result<RequestPlan> {
    generate::plan(&tools, &path, &Options::default())
}

#[tauri::command]
pub async fn run_generate(
    runner: State<'_, Runner>,
    tools: Vec<RouteTools>,
    model: ModelChoice,
    path: PathBuf,
    events: Channel<GenerateEvent>,
) -> Result<GenerateReport> {
    let (turn, tell) = (runner.begin().await, |event| drop(events.send(event)));
    generate::run(&models::open(model).await?, &tools, &path, &Options::default(), &turn.stop, tell).await
}
