//! A finding as a case of a suite, which fails until the fault is fixed.

use serde_json::{Value, json};

use super::Found;
use super::verdict::{broken_result, parameters};
use crate::api::{Call, Result, WRITE_DELAY, Writes};
use crate::client::Client;
use crate::lint::catalog::*;
use crate::lint::describe_writes;
use crate::suite::{has_dollar_key, has_reference};

/// `route` is relative to the suite's URL. None for an input that a suite would not send as it is.
pub fn case(Found { finding, call, problems }: &Found, route: &str) -> Option<Value> {
    (!has_reference(&call.input)).then_some(())?;
    let arguments = if has_dollar_key(&call.input) { json!({ "$eq": call.input }) } else { call.input.clone() };
    let mut step = json!({ "functionName": call.tool, "arguments": arguments });
    if finding.rule == UNHELPFUL_ERROR.id {
        // The error is to name a parameter. With none, it is at least to be longer than it was.
        let names: Vec<_> = parameters(call, problems).iter().take(1).map(|name| regex::escape(name)).collect();
        let length = call.error.as_ref().map_or(call.output.to_string().len(), |error| error.message.len());
        let pattern = names.first().map_or(format!("[^]{{{}}}", length + 1), |name| format!("\\b{name}\\b"));
        step["error"] = json!({ "$pattern": pattern });
    } else if [INVALID_RESULT.id, READ_ONLY_WRITE.id].contains(&finding.rule.as_str()) {
        step["strict"] = true.into();
    } else if !call.input_problems.is_empty() {
        step["error"] = json!({ "$any": true });
    }
    let mut case = json!({ "name": format!("{}: {}", call.tool, finding.rule) });
    if !route.is_empty() {
        case["url"] = route.into();
    }
    case["expectedCall"] = json!([step]);
    Some(case)
}

/// How a call that has just ended broke its tool's `outputSchema` or `readOnlyHint`, for a case with `strict`.
pub async fn breach(client: &Client, call: &Call) -> Result<Option<String>> {
    if !call.output_problems.is_empty() || !call.definition.as_ref().is_some_and(|it| it.is_read_only()) {
        return Ok(call.output_problems.first().map(broken_result));
    }
    tokio::time::sleep(WRITE_DELAY).await;
    let mut writes = client.send(Writes { page: call.page.clone(), confirm: true }).await?;
    writes.retain(|write| write.called_at >= call.started_at);
    Ok((!writes.is_empty()).then(|| format!("It {}", describe_writes(&writes))))
}
