//! Whether a settled call passes, and whether its page does.

use serde_json::{Value, json};

use super::Step;
use super::matcher::{corrected, matches};
use crate::api::{Call, CallStatus, PageError, StepReport};
use crate::content::Content;
use crate::text::clip;
use crate::{content, diff, json};

/// The keys of a result that holds a report on the call and no data.
const REPORT_KEYS: [&str; 8] = ["status", "errors", "message", "reason", "code", "detail", "details", "hint"];
/// What Google's runner takes as the result of a form that has been filled in and waits for a person.
pub const PENDING_FORM: &str = "pending form submission";
const MAX_SHOWN_ERRORS: usize = 3;

pub fn of_call(call: Call, step: &Step) -> StepReport {
    let output = if call.awaits_person { PENDING_FORM.into() } else { call.output.clone() };
    let readings = readings(&output);
    let missed = step.result.as_ref().filter(|expected| !readings.iter().any(|actual| matches(expected, actual)));
    // A suite may give a refusal as the result, and then passes when it gets that one.
    let expects_refusal = missed.is_none() && step.result.as_ref().is_some_and(|expected| refusal(expected).is_some());

    let mut diff = Vec::new();
    let mut mismatch = || {
        let expected = missed?;
        let actual = if expected.get("content").is_some() { &output } else { &readings[0] };
        diff = diff::lines(&corrected(expected, actual), actual);
        Some("The result is not the expected one.".to_owned())
    };
    let failure = match &step.error {
        _ if call.awaits_person => (step.error.is_some() || step.result != Some(PENDING_FORM.into())).then(|| {
            format!("The form waits for a person to submit it. To expect that, give \"{PENDING_FORM}\" as the result.")
        }),
        _ if !matches!(call.status, CallStatus::Ok | CallStatus::Error) => Some(describe_failure(&call)),
        Some(expected) => wrong_error(&call, &readings, expected).or_else(mismatch),
        None if expects_refusal => None,
        None if call.status == CallStatus::Error => Some(describe_failure(&call)),
        None => mismatch().or_else(|| Some(format!("It returned a failure: {}", clip(&refusal(&output)?, 2000)))),
    };
    let (tool, input, definition) = (call.tool.clone(), call.input.clone(), call.definition.clone());
    StepReport { tool, input, output: call.output.clone(), failure, diff, definition, call: Some(call) }
}

/// Fails a page for its uncaught errors, but for the ignored ones.
pub fn of_page(errors: &[PageError], ignored: &[Value]) -> Option<String> {
    let errors = errors.iter().filter(|error| !ignored.iter().any(|expected| says(&error.message, expected)));
    let lines = errors.take(MAX_SHOWN_ERRORS).map(|PageError { message, source }| match source {
        Some(source) => format!("\n{message}, at {}:{}", source.url, source.line),
        None => format!("\n{message}"),
    });
    let lines: String = lines.collect();
    let advice = "Fix it, or add a part of its text to the case's \"ignoreErrors\".";
    (!lines.is_empty()).then(|| format!("The page had an uncaught error. {advice}{lines}"))
}

/// The ways to read a result, the most natural first: its text blocks as JSON and as text, together and the first
/// alone; its `structuredContent`; and the result itself.
pub fn readings(output: &Value) -> Vec<Value> {
    let first = Content::of(output).and_then(|content| content.texts().next()).map(String::from);
    let texts = content::text(output).into_iter().chain(first);
    let of_texts = texts.flat_map(|text| json::parse(&text).into_iter().chain([Value::from(text)]));
    let mut readings: Vec<_> = of_texts.chain([content::structured(output).clone(), output.clone()]).collect();
    readings.dedup();
    readings
}

fn describe_failure(call: &Call) -> String {
    let reason = call.error.as_ref().map(|error| error.message.as_str()).unwrap_or_default();
    let problems = call.input_problems.iter().map(|problem| format!("\ninput{} {}", problem.path, problem.message));
    format!("{}: {}{}", json::name_of(call.status), clip(reason, 2000), problems.collect::<String>())
}

fn wrong_error(call: &Call, readings: &[Value], expected: &Value) -> Option<String> {
    let Some(message) = call.error.as_ref().map(|error| error.message.clone()).or_else(|| refusal(&call.output)) else {
        return Some(format!("It should fail with {expected}, but returned {}", clip(&call.output.to_string(), 500)));
    };
    let places = ["/error", "/error/message", "/message", "/reason"];
    let fields = readings.iter().flat_map(|reading| places.map(|place| reading.pointer(place)?.as_str())).flatten();
    let is_expected = [message.as_str()].into_iter().chain(fields).any(|message| says(message, expected));
    (!is_expected).then(|| format!("It should fail with {expected}, but failed with: {}", clip(&message, 2000)))
}

/// A text matches a message that has it. A matcher may leave out the name of the error, as in `TypeError: `.
fn says(message: &str, expected: &Value) -> bool {
    let unnamed = message.split_once(": ").filter(|(name, _)| name.ends_with("Error")).map(|(_, rest)| rest);
    match expected {
        Value::String(text) => message.contains(text),
        _ => [message].into_iter().chain(unnamed).any(|message| matches(expected, &message.into())),
    }
}

/// What a result says, if it reports a failure in one of the usual ways: itself, in a text block, or as JSON in text.
pub fn refusal(output: &Value) -> Option<String> {
    if let Some(text) = output.as_str() {
        return refusal_in_text(text);
    }
    let in_blocks = || Content::of(output)?.texts().find_map(refusal_in_text);
    refusal_in_fields(output).or_else(in_blocks).or_else(|| refusal_in_fields(content::structured(output)))
}

fn refusal_in_text(text: &str) -> Option<String> {
    let starts_with = |words: &str| {
        let parts = text.trim_start().split_at_checked(words.len());
        parts.is_some_and(|(start, rest)| start.eq_ignore_ascii_case(words) && !rest.starts_with(char::is_alphanumeric))
    };
    if starts_with("error") || starts_with("failed to") {
        return Some(text.into());
    }
    refusal(&json::parse(text).ok().filter(|inner: &Value| inner.is_object() || inner.is_string())?)
}

fn refusal_in_fields(output: &Value) -> Option<String> {
    let has_error = match &output["error"] {
        Value::String(message) if !message.is_empty() => return Some(message.clone()),
        Value::String(_) => true,
        // In an expectation this may be a matcher, and one that allows null expects no error.
        error @ Value::Object(fields) => !fields.is_empty() && !matches(error, &Value::Null),
        Value::Array(errors) => !errors.is_empty(),
        error => *error == true,
    };
    let is_error =
        output.get("isError").is_some_and(|flag| ![json!(null), json!(false), json!(0), json!("")].contains(flag));
    let is_flagged = is_error || output["success"] == false || output["ok"] == false;

    // Beside data, these describe the data: a payment that failed, or the errors that a validator found.
    let status = output["status"].as_str().unwrap_or_default().to_ascii_lowercase();
    let reports_failure = ["error", "fail", "failed", "failure"].contains(&status.as_str())
        || output["errors"].as_array().is_some_and(|errors| !errors.is_empty());
    let has_data =
        output.as_object()?.iter().any(|(key, value)| !REPORT_KEYS.contains(&key.as_str()) && !value.is_null());
    (has_error || is_flagged || reports_failure && !has_data).then(|| output.to_string())
}
