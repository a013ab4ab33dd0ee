//! Reads an `evals.json` in the format of Google's webmcp-evals.

use std::path::Path;

use serde_json::{Value, json};

use super::matcher;
use crate::api::{Error, Result};
use crate::json;
use crate::text::{clip, intended_word};

const MAX_BYTES: usize = 256 << 20;
const CASE_KEYS: [&str; 2] = ["messages", "expectedCall"];
const CALL_KEYS: [&str; 5] = ["functionName", "arguments", "result", "mockOutput", "optional"];
/// Keys that only tell the reader something. So do those that start with one of the prefixes.
const NOTE_KEYS: [&str; 7] = ["name", "id", "description", "comment", "tags", "$comment", "$schema"];
const NOTE_PREFIXES: [&str; 3] = ["_", "x-", "//"];

pub struct Case {
    pub name: String,
    /// In the order written, without the optional ones.
    pub steps: Vec<Step>,
}

pub struct Step {
    pub tool: String,
    /// An object, which may hold matchers.
    pub arguments: Value,
    pub result: Option<Value>,
}

pub fn read(path: &Path) -> Result<Vec<Case>> {
    let refusal = |reason: String| Error::bad_input(format!("{} is not a suite: {reason}.", path.display()));
    let file = json::parse(&json::read_text(path, MAX_BYTES)?).map_err(|cause| refusal(cause.to_string()))?;
    let cases = cases(&file).map_err(refusal)?;
    if cases.iter().all(|case| case.steps.is_empty()) {
        return Err(Error::bad_input(format!("{} expects no call, so it tests nothing. Add one.", path.display())));
    }
    Ok(cases)
}

fn cases(file: &Value) -> Result<Vec<Case>, String> {
    let list = file.as_array().ok_or("it must be an array of cases, as `webmcp export --format evals` writes")?;
    let cases = list.iter().zip(1..).map(|(case, number)| {
        let request = case["messages"].as_array().into_iter().flatten().rev().find_map(|said| said["content"].as_str());
        let name = case["name"].as_str().or(request).map_or(format!("Case {number}"), |name| clip(name, 200).into());
        let expected = case.get("expectedCall").ok_or(format!("case {number} has no expectedCall"))?;
        let steps = check_keys(case, &CASE_KEYS, "the case").and_then(|()| steps(expected));
        let steps = steps.map_err(|reason| format!("in case {number}, {reason}"))?;
        Ok(Case { name, steps })
    });
    cases.collect()
}

/// The calls of a list, a group or a single call. An optional one is checked, and then left out.
fn steps(node: &Value) -> Result<Vec<Step>, String> {
    let steps = match (node, ["ordered", "unordered"].into_iter().find(|group| node.get(group).is_some())) {
        (Value::Null, _) => Vec::new(),
        (Value::Array(nodes), _) => {
            nodes.iter().map(steps).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect()
        }
        (_, Some(group)) if node[group].is_array() => {
            check_keys(node, &[group, "optional"], "a group")?;
            steps(&node[group])?
        }
        (_, Some(group)) => return Err(format!("{group} must be an array of calls")),
        (_, None) => vec![step(node)?],
    };
    match &node["optional"] {
        Value::Bool(true) => Ok(Vec::new()),
        Value::Bool(false) | Value::Null => Ok(steps),
        other => Err(format!("optional must be true or false, not {other}")),
    }
}

fn step(call: &Value) -> Result<Step, String> {
    let tool = call["functionName"].as_str();
    check_keys(call, &CALL_KEYS, &tool.map_or("a call".into(), |tool| format!("the call of {tool}")))?;
    let tool = tool.ok_or("a call has no functionName, ordered or unordered")?;
    let arguments = match &call["arguments"] {
        Value::Null => json!({}),
        arguments if arguments.is_object() => arguments.clone(),
        _ => return Err(format!("the arguments of {tool} are not an object")),
    };
    [&arguments, &call["result"]].into_iter().try_for_each(matcher::check)?;
    Ok(Step { tool: tool.into(), arguments, result: call.get("result").cloned() })
}

/// An unknown key may be an expectation, and ignoring it would pass the case unchecked.
fn check_keys(object: &Value, known: &[&str], owner: &str) -> Result<(), String> {
    let is_note = |key: &str| NOTE_KEYS.contains(&key) || NOTE_PREFIXES.iter().any(|prefix| key.starts_with(prefix));
    let mut keys = object.as_object().into_iter().flat_map(|object| object.keys());
    let Some(key) = keys.find(|key| !known.contains(&key.as_str()) && !is_note(key)) else { return Ok(()) };
    let advice = match intended_word(key, known) {
        Some(intended) => format!("Write \"{intended}\""),
        None => format!("It takes {}; start a key of your own with _", known.join(", ")),
    };
    Err(format!("{owner} has the unknown key \"{}\". {advice}", clip(key, 100)))
}
