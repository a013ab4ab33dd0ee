//! Runs an `evals.json` suite against a page, with no model: each expected call is made as it is written.

mod arguments;
mod file;
mod junit;
mod matcher;
#[cfg(test)]
mod tests;
mod verdict;

use std::path::Path;
use std::time::{Duration, Instant};

use self::file::Step;
pub use self::file::{Case, read};
pub use self::junit::junit;
use crate::api::*;
use crate::client::{Client, Scratch};
use crate::schema::Shape;
use crate::text::clip;

/// How long a tool may take to appear, and a form without autosubmit to be submitted by its page.
const TOOL_TIMEOUT: Duration = Duration::from_secs(5);

/// Runs a file in a headless browser of its own.
pub async fn run(path: &Path, url: &str) -> Result<SuiteReport> {
    let cases = read(path)?;
    let scratch = Scratch::start().await?;
    let report = run_cases(&scratch.client, &cases, &Open { url: url.into(), ..Open::default() }, |_| {}).await;
    scratch.close().await;
    report
}

/// Gives each case a fresh page, with cookies and storage of its own.
pub async fn run_cases(
    client: &Client,
    cases: &[Case],
    open: &Open,
    mut on_case: impl FnMut(&CaseReport),
) -> Result<SuiteReport> {
    let mut reports = Vec::new();
    for case in cases {
        let started = Instant::now();
        let (steps, gave_up) =
            if case.steps.is_empty() { Default::default() } else { run_case(client, case, open).await? };
        let status = match steps.last() {
            None => CaseStatus::Skipped,
            Some(step) if step.failure.is_some() => CaseStatus::Failed,
            Some(_) => CaseStatus::Passed,
        };
        let duration_ms = started.elapsed().as_secs_f64() * 1000.0;
        let report = CaseReport { name: case.name.clone(), status, duration_ms, steps, gave_up };
        on_case(&report);
        reports.push(report);
    }
    let [passed, failed, skipped] = [CaseStatus::Passed, CaseStatus::Failed, CaseStatus::Skipped]
        .map(|status| reports.iter().filter(|report| report.status == status).count());
    Ok(SuiteReport { url: open.url.clone(), passed, failed, skipped, cases: reports })
}

/// Also returns what we stopped waiting for while its page loaded.
async fn run_case(client: &Client, case: &Case, open: &Open) -> Result<(Vec<StepReport>, Option<String>)> {
    let opened = client.send(Open { headless: Some(true), isolated: Some(true), ..open.clone() }).await?;
    let (page, gave_up) = (opened.id, opened.gave_up.map(GaveUp::into_warning).transpose()?);
    let mut reports = Vec::new();
    for step in &case.steps {
        let failed = |error: Error, definition| {
            let (tool, input) = (step.tool.clone(), step.arguments.clone());
            StepReport { tool, input, failure: Some(error.message), definition, ..StepReport::default() }
        };
        let report = match find(client, &page, &step.tool).await {
            Ok(tool) => run_step(client, &tool, step).await.unwrap_or_else(|it| failed(it, Some(tool.definition))),
            Err(error) => failed(error, None),
        };
        let failed = report.failure.is_some();
        reports.push(report);
        if failed {
            break;
        }
    }
    // A tool may have closed its own page.
    let _ = client.send(ActOnPage { page, action: PageAction::Close, tool: None }).await;
    Ok((reports, gave_up))
}

async fn run_step(client: &Client, tool: &Tool, step: &Step) -> Result<StepReport> {
    let Tool { definition, page, frame, .. } = tool;
    let input = arguments::concrete(&step.arguments, "", &Shape::of(&definition.input_schema));
    let input = input.map_err(|matcher| Error::failed(format!("No value was found that satisfies {matcher}.")))?;
    let needs_person = definition.waits_for_person();
    let call = client.send(Run {
        tool: step.tool.clone(),
        scope: Scope { page: Some(page.into()), frame: Some(frame.clone()), ..Scope::default() },
        input,
        timeout_ms: needs_person.then_some(TOOL_TIMEOUT.as_millis() as u64),
        // As for an agent's call in the browser, the tool decides what it accepts.
        skip_validation: Some(true),
        ..Run::default()
    });
    let call = tokio::select! {
        call = call => call?,
        dialog = client.until_dialog(page) => {
            return Err(Error::failed(format!("{} Nobody is there to answer it in a test.", dialog?.describe())));
        }
    };
    match call {
        call if needs_person && call.status == CallStatus::Canceled => {
            Err(Error::failed("The form waits for a person to submit it. Mark the call \"optional\" to skip it."))
        }
        call => Ok(verdict::judge(call, step.result.as_ref())),
    }
}

/// Waits for a tool, which an earlier call may be about to bring. Of several, it takes the main frame's.
async fn find(client: &Client, page: &str, name: &str) -> Result<Tool> {
    let deadline = Instant::now() + TOOL_TIMEOUT;
    let mut seen = client.send(Watch::default()).await?;
    loop {
        let tools = client.send(Tools { scope: Scope { page: Some(page.into()), ..Scope::default() } }).await?;
        if let Some(tool) =
            tools.iter().filter(|tool| tool.definition.name == name).min_by_key(|tool| tool.frame != page)
        {
            return Ok(tool.clone());
        }
        if Instant::now() >= deadline {
            let names = tools.iter().map(|tool| tool.definition.name.as_str()).collect::<Vec<_>>().join(", ");
            let present =
                if tools.is_empty() { "none; `webmcp doctor URL` says why".into() } else { clip(&names, 500) };
            return Err(Error::not_found(format!("The page has no tool named {name}. It has {present}.")));
        }
        let change = client.send(Watch { seen: Some(seen), ignore_calls: Some(true) });
        seen = tokio::time::timeout_at(deadline.into(), change).await.unwrap_or(Ok(seen))?;
    }
}
