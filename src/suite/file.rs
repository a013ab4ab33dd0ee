//! Reads an `evals.json` in the format of Google's webmcp-evals.

use std::path::Path;

use serde_json::{Value, json};

use super::matcher;
use crate::api::{Error, Result};
use crate::json;
use crate::text::clip;

const MAX_BYTES: usize = 256 << 20;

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
        let mut steps = Vec::new();
        let expected = case.get("expectedCall").ok_or(format!("case {number} has no expectedCall"))?;
        flatten(expected, &mut steps).map_err(|reason| format!("in case {number}, {reason}"))?;
        Ok(Case { name, steps })
    });
    cases.collect()
}

fn flatten(node: &Value, steps: &mut Vec<Step>) -> Result<(), String> {
    if node.is_null() || node["optional"] == true {
        return Ok(());
    }
    if let Some(nodes) = node.as_array().or(node["ordered"].as_array()).or(node["unordered"].as_array()) {
        return nodes.iter().try_for_each(|node| flatten(node, steps));
    }
    let tool = node["functionName"].as_str().ok_or("a call has no functionName, ordered or unordered")?;
    let arguments = match &node["arguments"] {
        Value::Null => json!({}),
        arguments if arguments.is_object() => arguments.clone(),
        _ => return Err(format!("the arguments of {tool} are not an object")),
    };
    [&arguments, &node["result"]].into_iter().try_for_each(matcher::check)?;
    steps.push(Step { tool: tool.into(), arguments, result: node.get("result").cloned() });
    Ok(())
}
