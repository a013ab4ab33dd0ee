//! Whether one call of a model is the one that a case expects.

use serde_json::{Value, json};

use crate::api::{AgentCall, AgentCallState, Call, CallStatus, Transcript};
use crate::content;
use crate::schema::pointer;
use crate::suite::{self, Saved, Step};
use crate::text::clip;

const SHOWN_CHARS: usize = 300;

/// Each fault comes with its reason.
#[derive(Clone, PartialEq)]
pub enum Fit {
    Yes,
    OtherTool,
    Arguments(String),
    /// The call was right, and what came of it was not.
    Outcome(String),
}

/// `is_live` is false for a tools file, whose results are the case's own mocks.
pub fn of(step: &Step, call: &AgentCall, transcript: &Transcript, saved: &Saved, is_live: bool) -> Fit {
    let tool = &step.tool;
    if call.tool != *tool || call.state == AgentCallState::UnknownTool {
        return Fit::OtherTool;
    }
    if call.state == AgentCallState::Malformed {
        return Fit::Arguments(format!("It called {tool} with arguments that are no JSON object."));
    }
    let step = match saved.fill(step) {
        Ok(step) => step,
        Err(reason) => return Fit::Outcome(format!("The call of {tool} cannot be checked. {reason}")),
    };
    if !suite::matches(&step.arguments, &call.input) {
        return Fit::Arguments(format!("It called {tool}, and {}.", difference(&step.arguments, &call.input, "")));
    }
    let failure = match call.call.as_deref().filter(|_| call.state == AgentCallState::Settled) {
        Some(made) if is_live => live_failure(made, &step),
        Some(made) => mock_failure(made, &step),
        None => Some(call.result.map(|result| transcript.text_at(result)).unwrap_or_default().into()),
    };
    failure.map_or(Fit::Yes, |failure| Fit::Outcome(format!("It called {tool} as expected. {failure}")))
}

fn live_failure(call: &Call, step: &Step) -> Option<String> {
    let is_accepted = match &step.result {
        Some(expected) => readings(call).iter().any(|actual| suite::matches(expected, actual)),
        // A model has done all that it can with a form, and need not have got anything from an optional call.
        None => call.awaits_person || step.optional,
    };
    if is_accepted && step.error.is_none() {
        return None;
    }
    let failure = suite::judge(call.clone(), step).failure?;
    Some(match step.result.as_ref().filter(|_| call.status == CallStatus::Ok && step.error.is_none()) {
        Some(expected) => wrong_result(expected, &call.output),
        None if call.error.is_some() => format!("The call ended in {failure}"),
        None => failure,
    })
}

fn mock_failure(call: &Call, step: &Step) -> Option<String> {
    let expected = step.result.as_ref()?;
    let advice = "With a tools file, a result is the call's mockOutput.";
    let is_met = suite::readings(&call.output).iter().any(|actual| suite::matches(expected, actual));
    (!is_met).then(|| format!("{} {advice}", wrong_result(expected, &call.output)))
}

/// Adds the forms in which Google's runner gives an outcome that has no value.
fn readings(call: &Call) -> Vec<Value> {
    let flagged = || content::text(&call.output).filter(|_| call.output["isError"] == true);
    let error = call.error.as_ref().map(|error| error.message.clone()).or_else(flagged);
    match error {
        _ if call.awaits_person => vec![suite::PENDING_FORM.into()],
        Some(error) if call.status != CallStatus::Ok => vec![json!({ "error": error })],
        Some(error) => [suite::readings(&call.output), vec![json!({ "error": error })]].concat(),
        None if call.output.is_null() => vec![Value::Null, "Success".into()],
        None => suite::readings(&call.output),
    }
}

pub fn wrong_result(expected: &Value, output: &Value) -> String {
    let actual = if expected.get("content").is_some() { output } else { &suite::readings(output)[0] };
    format!("In its result, {}.", difference(expected, actual, ""))
}

/// The first place at which a value does not match.
fn difference(expected: &Value, actual: &Value, path: &str) -> String {
    let name = |path: &str| path.strip_prefix('/').unwrap_or("the value").to_owned();
    let is_plain = !suite::is_matcher(expected) && actual.is_object();
    for (key, expected) in expected.as_object().into_iter().flatten().filter(|_| is_plain) {
        match actual.get(key) {
            None => return format!("{} is missing, but should be {}", name(&pointer(path, key)), shown(expected)),
            Some(actual) if !suite::matches(expected, actual) => {
                return difference(expected, actual, &pointer(path, key));
            }
            Some(_) => {}
        }
    }
    format!("{} is {}, but should be {}", name(path), shown(actual), shown(expected))
}

fn shown(value: &Value) -> String {
    clip(&value.to_string(), SHOWN_CHARS).into()
}
