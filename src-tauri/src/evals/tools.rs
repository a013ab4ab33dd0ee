//! The tools' definitions, their cost, and the user's edits of them.

use std::path::PathBuf;

use serde_json::json;
use tauri::State;
use webmcp::agent::{self, overrides};
use webmcp::api::{Definition, Overrides, Result, ToolSpec};
use webmcp::file;
use webmcp::model::tokens;

use super::job::Job;
use crate::checks::runner::Runner;

/// Those of the pages that the cases start on. None if it was stopped.
#[tauri::command]
pub async fn list_eval_tools(runner: State<'_, Runner>, job: Job) -> Result<Option<Vec<Definition>>> {
    let mut turn = runner.begin().await;
    let (tools, cases) = (job.tools()?, job.cases().unwrap_or_default());
    let list = async { tools.open(&mut turn.checker).await?.tools(&cases).await };
    let listed = turn.stop.run_until_cancelled(list).await;
    turn.end().await;
    listed.transpose()
}

/// An estimate for each, with its edits. A tool that no model would be offered has none.
#[tauri::command(async)]
pub fn count_tokens(tools: Vec<ToolSpec>, overrides: Overrides) -> Vec<Option<usize>> {
    let options = agent::Options { overrides, ..agent::Options::default() };
    let count = |ToolSpec { name, description, input_schema }| {
        let offer =
            agent::offer("", &[Definition { name, description, input_schema, ..Definition::default() }], &options);
        offer.tools.first().map(|tool| tokens::estimate(&tool.spec))
    };
    tools.into_iter().map(count).collect()
}

#[tauri::command(async)]
pub fn read_overrides(path: PathBuf) -> Result<Overrides> {
    overrides::read(&path)
}

#[tauri::command(async)]
pub fn save_overrides(overrides: Overrides, path: PathBuf) -> Result<()> {
    file::write(&path, &format!("{:#}\n", json!(overrides)))
}
