//! One run of one case.

use std::sync::Arc;
use std::time::Instant;

use serde_json::Value;

use super::plan::Plan;
use super::subject;
use super::verdict::{self, Verdict};
use crate::agent::{self, FileTools, PageTools, Toolbox};
use crate::api::*;
use crate::app::App;
use crate::model::Model;
use crate::suite::{self, Saved};

/// A subject, made ready for many runs.
pub enum Tools<'a> {
    App(&'a App),
    File(FileTools),
}

#[derive(Default)]
pub struct Finished {
    pub run: EvalRun,
    /// The page's own definitions of the tools that it listed.
    pub definitions: Vec<Arc<Definition>>,
    pub warning: Option<String>,
}

/// It fails if no other run could be made either.
pub async fn run(model: &Model, tools: &Tools<'_>, plan: &Plan<'_>, index: usize) -> Result<Finished> {
    let (started, model) = (Instant::now(), model.for_run(&plan.key, index, plan.setting.clone()));
    let mut finished = match tools {
        Tools::App(app) => on_page(&model, app, plan).await?,
        Tools::File(tools) => converse(&model, tools.with_mocks(plan.mocks.clone()), plan, false).await?.0,
    };
    let run = &mut finished.run;
    (run.index, run.passed, run.duration_ms) = (index, run.cause.is_none(), started.elapsed().as_secs_f64() * 1000.0);
    Ok(finished)
}

async fn on_page(model: &Model, app: &App, plan: &Plan<'_>) -> Result<Finished> {
    let page = match app.open(&subject::start(plan.case)).await {
        Ok(page) => page,
        Err(error) if plan.case.url.is_some() && error.code != ErrorCode::Disconnected => {
            let run = EvalRun { cause: Some(EvalCause::ToolAbsent), reason: Some(error.message), ..EvalRun::default() };
            return Ok(Finished { run, ..Finished::default() });
        }
        // The suite's own URL would fail the next run in the same way.
        Err(error) => return Err(error),
    };
    let (mut finished, mut saved) = converse(model, PageTools::unattended(app.client(), &page.id), plan, true).await?;
    let run = &mut finished.run;
    if run.cause.is_none() {
        run.checks = suite::make_calls(app, &page, &plan.case.then, &mut saved, |_| {}).await;
        run.reason = verdict::end_state(plan.case, run, &saved);
        run.cause = run.reason.as_ref().map(|_| EvalCause::EndState);
    }
    finished.warning = page.gave_up.as_ref().map(|gave_up| gave_up.message.clone());
    app.release(page).await;
    Ok(finished)
}

async fn converse(model: &Model, tools: impl Toolbox, plan: &Plan<'_>, is_live: bool) -> Result<(Finished, Saved)> {
    let mut toolbox = Guarded { tools, plan, listed: Vec::new() };
    let mut transcript = Transcript::new(plan.history.messages.clone());
    let error = match agent::run(model, &mut toolbox, &mut transcript, &plan.options, |_| {}).await {
        Ending::ModelFailed { error } if error.kind == ModelErrorKind::Stale => return Err(error.into()),
        Ending::Failed { error } if error.code == ErrorCode::Disconnected => return Err(error),
        Ending::ModelFailed { error } => Some(error),
        _ => None,
    };
    let Verdict { failure, choices, saved } = verdict::of(plan.case, &transcript, is_live);
    let (cause, reason) = failure.unzip();
    let run = EvalRun {
        cause,
        reason,
        error: error.filter(|_| cause == Some(EvalCause::ProviderError)),
        calls: transcript.calls.iter().map(|call| outline(call, &transcript)).collect(),
        text: transcript.text(0),
        choices,
        transcript,
        ..EvalRun::default()
    };
    Ok((Finished { run, definitions: toolbox.listed, warning: None }, saved))
}

fn outline(asked: &AgentCall, transcript: &Transcript) -> EvalCall {
    let (output, error) = match &asked.call {
        Some(call) => (call.output.clone(), call.error.as_ref().map(|error| error.message.clone())),
        None => (Value::Null, asked.result.map(|result| transcript.text_at(result).into())),
    };
    EvalCall { tool: asked.tool.clone(), input: asked.input.clone(), output, error }
}

/// Keeps a forbidden tool from running, and secrets from the model.
struct Guarded<'a, T> {
    tools: T,
    plan: &'a Plan<'a>,
    listed: Vec<Arc<Definition>>,
}

impl<T: Toolbox> Toolbox for Guarded<'_, T> {
    async fn list(&mut self) -> Result<Vec<Tool>> {
        let tools = self.tools.list().await?;
        self.listed.extend(tools.iter().map(|tool| tool.definition.clone()));
        Ok(tools)
    }

    async fn call(&mut self, tool: &Tool, input: Value, model: &str, update: impl FnMut(Call) + Send) -> Result<Call> {
        if self.plan.case.forbidden.contains(&tool.definition.name) {
            return Err(Error::new(ErrorCode::Denied, "The tool did not run, as the user does not allow it."));
        }
        self.tools.call(tool, input, model, update).await
    }

    fn redact(&self, result: &mut String) {
        self.plan.withheld.known(result);
    }
}
