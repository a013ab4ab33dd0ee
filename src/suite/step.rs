//! Makes one call of a case.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::saved::Saved;
use super::{Step, arguments, verdict};
use crate::api::{Call, CallStatus, Error, Result, Run, Scope, StepReport, Tool, Tools, Watch};
use crate::client::Client;
use crate::schema::Shape;
use crate::text::clip;

/// How long a tool may take to appear, and a form without autosubmit to be submitted by its page.
const TOOL_TIMEOUT: Duration = Duration::from_secs(5);

/// Waits for a tool, calls it with exactly this input, and expects it to succeed. The call tends to hold a password, so
/// it is not logged.
pub async fn set_up(client: &Client, page: &str, tool: &str, input: Value) -> StepReport {
    let arguments = serde_json::json!({ "$eq": input });
    let step = Step { tool: tool.into(), arguments, unlogged: true, ..Step::default() };
    let report = run(client, page, &step, &Saved::default()).await;
    StepReport { input, ..report }
}

pub async fn run(client: &Client, page: &str, step: &Step, saved: &Saved) -> StepReport {
    let mut definition = None;
    let attempt = async {
        let step = saved.fill(step).map_err(Error::failed)?;
        let tool = find(client, page, &step.tool).await?;
        definition = Some(tool.definition.clone());
        let input = arguments::concrete(&step.arguments, "", &Shape::of(&tool.definition.input_schema));
        let input = input.map_err(|matcher| Error::failed(format!("No value was found that satisfies {matcher}.")))?;
        let call = make(client, &tool, input, TOOL_TIMEOUT, step.unlogged).await?;
        let breach = if step.strict { crate::fuzz::breach(client, &call).await? } else { None };
        let report = verdict::of_call(call, &step);
        Ok(StepReport { failure: report.failure.or(breach), ..report })
    };
    attempt.await.unwrap_or_else(|error| StepReport { definition, ..unmade(step, error) })
}

pub fn unmade(Step { tool, arguments, .. }: &Step, error: Error) -> StepReport {
    StepReport { tool: tool.clone(), input: arguments.clone(), failure: Some(error.message), ..StepReport::default() }
}

/// Makes a call with nobody there. A form without autosubmit has `form_timeout` to be submitted by its page.
pub async fn make(
    client: &Client,
    Tool { definition, page, frame, .. }: &Tool,
    input: Value,
    form_timeout: Duration,
    unlogged: bool,
) -> Result<Call> {
    let needs_person = definition.waits_for_person();
    let call = client.send(Run {
        tool: definition.name.clone(),
        scope: Scope { page: Some(page.into()), frame: Some(frame.clone()), ..Scope::default() },
        input,
        timeout_ms: needs_person.then_some(form_timeout.as_millis() as u64),
        // As for an agent's call in the browser, the tool decides what it accepts.
        skip_validation: Some(true),
        unlogged: Some(unlogged),
        ..Run::default()
    });
    let call = tokio::select! {
        call = call => call?,
        dialog = client.until_dialog(page) => {
            return Err(Error::failed(format!("{} Nobody is there to answer it in a test.", dialog?.describe())));
        }
    };
    Ok(Call { awaits_person: needs_person && call.status == CallStatus::Canceled, ..call })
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
