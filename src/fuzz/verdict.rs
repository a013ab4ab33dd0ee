//! What is wrong with one call, if anything.

use serde_json::Value;

use super::inputs::unescape;
use super::oracle::{Oracle, Validity};
use super::runner::Attempt;
use super::wording::{demands_a_change, is_from_a_bug, says_nothing};
use crate::api::{Call, CallStatus, PageEvent, Problem};
use crate::lint::catalog::*;
use crate::text::clip;
use crate::{content, suite};

pub struct Fault {
    pub rule: &'static LintRule,
    pub place: &'static str,
    pub message: String,
    /// Tells two bugs of one rule apart.
    pub cause: String,
}

impl Fault {
    pub fn new(rule: &'static LintRule, place: &'static str, message: String) -> Self {
        Self { rule, place, message, cause: String::new() }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        (self.rule.id, &self.cause) == (other.rule.id, &other.cause)
    }
}

/// A call that timed out is not judged here, as that depends on how long it was given.
pub fn judge(Attempt { call, was_interrupted, page_crashed }: &Attempt, oracle: &Oracle) -> Option<Fault> {
    if *page_crashed {
        return Some(Fault::new(CRASH, "", "The page itself crashed.".into()));
    }
    matches!(call.status, CallStatus::Ok | CallStatus::Error).then_some(())?;
    let (validity, problems) = (oracle.validity(&call.input)?, oracle.problems(&call.input));
    let parameters = parameters(call, &problems);
    let in_words = || {
        let text = content::text(&call.output).or_else(|| call.output.as_str().map(String::from));
        text.filter(|text| validity != Validity::Valid && demands_a_change(text, &parameters))
    };
    let error = call.error.as_ref().map(|error| error.message.clone());
    // A returned error may hold its details beside the message.
    let details = if call.output.is_null() { String::new() } else { call.output.to_string() };
    let Some(refusal) = error.or_else(|| suite::refusal(&call.output)).or_else(in_words) else {
        return match (validity, problems.first(), call.output_problems.first()) {
            (Validity::Valid, ..) if let Some(error) = uncaught(call) => Some(crash(call, error, Some(error))),
            (Validity::Invalid, Some(problem), _) if !was_interrupted => {
                let message = format!("It succeeded, though {}.", describe("input", problem));
                Some(Fault::new(ACCEPTED_INVALID_INPUT, "/inputSchema", message))
            }
            (_, _, Some(problem)) => Some(Fault::new(INVALID_RESULT, "/outputSchema", broken_result(problem))),
            _ => None,
        };
    };

    let is_bug = is_from_a_bug(&refusal) || repeats_server_error(call, &refusal);
    (is_bug || says_nothing(&format!("{refusal} {}", distinct(&details, &refusal)), &parameters)).then_some(())?;
    let was_thrown = call.status == CallStatus::Error && call.output.is_null();
    if validity == Validity::Valid && (is_bug || was_thrown) {
        return Some(crash(call, &refusal, call.error.as_ref().and_then(|error| error.stack.as_deref())));
    }
    let missing =
        problems.first().map_or("what to do".into(), |problem| format!("that {}", describe("input", problem)));
    let message = format!("It refused with “{}”, which does not tell an agent {missing}.", clip(&refusal, 300));
    Some(Fault::new(UNHELPFUL_ERROR, "", message))
}

/// The details without the message itself, whose words would otherwise count twice.
fn distinct(details: &str, message: &str) -> String {
    let quoted = Value::from(message).to_string();
    details.replace(message, "").replace(&quoted[1..quoted.len() - 1], "")
}

fn crash(call: &Call, error: &str, stack: Option<&str>) -> Fault {
    let line = stack.and_then(|stack| stack.lines().find(|line| line.starts_with("    at ") && line.contains("://")));
    let (error, line) = (error.split("\n    at ").next().unwrap_or_default(), line.unwrap_or_default().trim());
    let verb = if call.status == CallStatus::Ok { "It ran into an error" } else { "It failed" };
    let message = format!("{verb} on valid input: {} {line}", clip(error, 300)).trim_end().into();
    Fault { cause: line.into(), ..Fault::new(CRASH, "", message) }
}

fn uncaught(call: &Call) -> Option<&str> {
    call.activity.iter().find_map(|activity| match &activity.event {
        PageEvent::Console { text, .. } if text.starts_with("Uncaught") && is_from_a_bug(text) => Some(text.as_str()),
        _ => None,
    })
}

fn repeats_server_error(call: &Call, message: &str) -> bool {
    call.activity.iter().any(|activity| {
        matches!(activity.event, PageEvent::Request { status: Some(500), .. }) && message.contains("500")
    })
}

/// The names that a helpful error may have: those of what is wrong, or else of all that was sent.
pub fn parameters(call: &Call, problems: &[Problem]) -> Vec<String> {
    let wrong = problems.iter().flat_map(|problem| problem.path.split('/').skip(1));
    let wrong = wrong.filter(|step| step.parse::<usize>().is_err()).map(unescape);
    wrong.chain(call.input.as_object().into_iter().flatten().map(|(name, _)| name.clone())).collect()
}

pub fn broken_result(problem: &Problem) -> String {
    format!("Its result breaks outputSchema: {}.", describe("result", problem))
}

fn describe(of: &str, problem: &Problem) -> String {
    format!("{of}{} {}", problem.path, problem.message)
}
