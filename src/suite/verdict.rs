//! Whether a settled call passes.

use serde_json::Value;

use super::matcher::{corrected, matches};
use crate::api::{Call, CallStatus, StepReport};
use crate::text::clip;
use crate::{content, diff, json};

pub fn judge(call: Call, expected: Option<&Value>) -> StepReport {
    let output = &call.output;
    let text = content::text(output);
    let inner = text.as_deref().map(|text| json::parse(text).unwrap_or_else(|_| Value::from(text)));
    let is_expected =
        expected.map(|expected| [Some(output), inner.as_ref()].into_iter().flatten().any(|v| matches(expected, v)));
    // A suite may expect a failure, and then passes when it gets that one.
    let expects_refusal = is_expected == Some(true) && expected.is_some_and(|expected| refusal(expected).is_some());

    let mut diff = Vec::new();
    let failure = if expects_refusal {
        None
    } else if call.status != CallStatus::Ok {
        let reason = call.error.as_ref().map(|error| error.message.as_str()).unwrap_or_default();
        let problems = call.input_problems.iter().map(|problem| format!("\ninput{} {}", problem.path, problem.message));
        Some(format!("{}: {}{}", json::name_of(call.status), clip(reason, 2000), problems.collect::<String>()))
    } else if let Some(expected) = expected.filter(|_| is_expected == Some(false)) {
        let actual = inner.as_ref().filter(|_| expected.get("content").is_none()).unwrap_or(output);
        diff = diff::lines(&corrected(expected, actual), actual);
        Some("The result is not the expected one.".into())
    } else {
        refusal(output).map(|reason| format!("It returned a failure: {}", clip(&reason, 2000)))
    };
    StepReport { tool: call.tool, input: call.input, output: call.output, failure, diff, definition: call.definition }
}

/// What a result says, if it reports a failure in one of the usual ways.
fn refusal(output: &Value) -> Option<String> {
    let text = output.as_str().map(str::to_owned).or_else(|| content::text(output));
    let says_error =
        text.filter(|text| text.trim_start().get(..5).is_some_and(|start| start.eq_ignore_ascii_case("error")));
    let flagged = content::is_error(output) || output["success"] == false;
    let error = output["error"].as_str().filter(|error| !error.is_empty());
    error.map(str::to_owned).or(says_error).or_else(|| flagged.then(|| output.to_string()))
}
