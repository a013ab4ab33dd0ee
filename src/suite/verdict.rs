//! Whether a settled call passes.

use serde_json::Value;

use super::matcher::{corrected, matches};
use crate::api::{Call, CallStatus, StepReport};
use crate::content::Content;
use crate::text::clip;
use crate::{content, diff, json};

/// The keys of a result that holds a report on the call and no data.
const REPORT_KEYS: [&str; 8] = ["status", "errors", "message", "reason", "code", "detail", "details", "hint"];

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

/// What a result says, if it reports a failure in one of the usual ways: itself, in a text block, or as JSON in text.
fn refusal(output: &Value) -> Option<String> {
    if let Some(text) = output.as_str() {
        return refusal_in_text(text);
    }
    let in_blocks = || Content::of(output)?.texts().find_map(refusal_in_text);
    refusal_in_fields(output).or_else(in_blocks).or_else(|| refusal_in_fields(content::structured(output)))
}

fn refusal_in_text(text: &str) -> Option<String> {
    let starts_with = |word: &str| text.trim_start().get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
    if starts_with("error") || starts_with("failed to ") {
        return Some(text.into());
    }
    refusal(&json::parse(text).ok().filter(|inner: &Value| inner.is_object() || inner.is_string())?)
}

fn refusal_in_fields(output: &Value) -> Option<String> {
    let has_error = match &output["error"] {
        Value::String(message) if !message.is_empty() => return Some(message.clone()),
        // In an expectation this may be a matcher, and one that allows null expects no error.
        error @ Value::Object(fields) => !fields.is_empty() && !matches(error, &Value::Null),
        Value::Array(errors) => !errors.is_empty(),
        error => *error == true,
    };
    let is_flagged = content::is_error(output) || output["success"] == false || output["ok"] == false;

    // Beside data, these describe the data: a payment that failed, or the errors that a validator found.
    let status = output["status"].as_str().unwrap_or_default().to_ascii_lowercase();
    let reports_failure = ["error", "fail", "failed", "failure"].contains(&status.as_str())
        || output["errors"].as_array().is_some_and(|errors| !errors.is_empty());
    let has_data =
        output.as_object()?.iter().any(|(key, value)| !REPORT_KEYS.contains(&key.as_str()) && !value.is_null());
    (has_error || is_flagged || reports_failure && !has_data).then(|| output.to_string())
}
