//! Reads an `evals.json`: the format of Google's webmcp-evals, with our additions.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Value, json};

use super::{matcher, saved};
use crate::api::{Error, Result};
use crate::json;
use crate::redact::{Redactor, Secrets};
use crate::text::{clip, intended_word};
use crate::variables::{self, Variables};

pub const MAX_BYTES: usize = 256 << 20;
const CASE_KEYS: [&str; 6] = ["messages", "expectedCall", "url", "ignoreErrors", "forbidden", "then"];
const EXPECTATIONS: [&str; 3] = ["expectedCall", "forbidden", "then"];
const CALL_KEYS: [&str; 9] =
    ["functionName", "arguments", "result", "error", "strict", "saveAs", "url", "mockOutput", "optional"];
/// Keys that only tell the reader something. So do those that start with one of the prefixes.
const NOTE_KEYS: [&str; 7] = ["name", "id", "description", "comment", "tags", "$comment", "$schema"];
const NOTE_PREFIXES: [&str; 3] = ["_", "x-", "//"];

#[derive(Clone, Default)]
pub struct Case {
    pub name: String,
    /// Relative to the suite's URL.
    pub url: Option<String>,
    /// In the order written, without the optional ones.
    pub steps: Vec<Step>,
    /// Texts and matchers for the page's uncaught errors that do not fail it.
    pub ignored_errors: Vec<Value>,
    /// A case that lacks one can be listed, but not run.
    pub variables: Variables,
    /// The conversation that a model continues, as it is written.
    pub messages: Value,
    /// The calls that a model must make; none if it may make any.
    pub expected: Option<Expected>,
    /// The tools that a model must not call.
    pub forbidden: Vec<String>,
    /// Made when a model has finished, to check the state that it left.
    pub then: Vec<Step>,
    /// Its `expectedCall`, `forbidden` and `then`, for a report to show.
    pub written: Value,
}

#[derive(Clone, Debug)]
pub struct Expected {
    /// In the order written, with the optional ones.
    pub calls: Vec<Step>,
    pub order: Order,
}

#[derive(Clone, Debug)]
pub enum Order {
    /// An index of [`Expected::calls`].
    Call(usize),
    Ordered(Vec<Order>),
    Unordered(Vec<Order>),
    Optional(Box<Order>),
}

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub tool: String,
    /// An object. Like the next two, it may hold matchers and references.
    pub arguments: Value,
    pub result: Option<Value>,
    pub error: Option<Value>,
    pub save_as: Option<String>,
    /// It must also keep to its `outputSchema` and its `readOnlyHint`.
    pub strict: bool,
    /// The texts and references that make up an address to load first; none to stay.
    pub url: Vec<Value>,
    pub unlogged: bool,
    /// It is optional, or its group is.
    pub optional: bool,
    /// What a model gets as the result when there is no page.
    pub mock_output: Option<Value>,
}

/// For a run with no model.
pub fn read(path: &Path) -> Result<Vec<Case>> {
    let cases = read_any(path)?;
    if cases.iter().all(|case| case.steps.is_empty()) {
        return Err(Error::bad_input(format!("{} expects no call, so it tests nothing. Add one.", path.display())));
    }
    Ok(cases)
}

/// As [`read`], also if only a model could get its cases wrong.
pub fn read_any(path: &Path) -> Result<Vec<Case>> {
    parse(&json::read_text(path, MAX_BYTES)?, path)
}

pub fn parse(text: &str, path: &Path) -> Result<Vec<Case>> {
    let refusal = |reason: &str| Error::bad_input(format!("{} is not a suite: {reason}.", path.display()));
    let Value::Array(list) = json::parse(text).map_err(|cause| refusal(&cause.to_string()))? else {
        return Err(refusal("it must be an array of cases, as `webmcp export --format evals` writes"));
    };
    let cases = list.into_iter().enumerate().map(|(index, mut written)| {
        let (number, variables) = (index + 1, variables::substitute(&mut written, path, &format!("/{index}"))?);
        if EXPECTATIONS.iter().all(|key| written.get(key).is_none()) {
            return Err(refusal(&format!("case {number} has no expectedCall")));
        }
        let case = case(&written, number).map_err(|mut reason| {
            Redactor::new(Secrets::of_texts(&variables.values)).text(&mut reason);
            let line = json::line_of(text, &format!("/{index}"));
            refusal(&format!("in case {number}, {reason}. The case starts on line {line}"))
        })?;
        let mut take = |key| Some((key, written.get_mut(key)?.take()));
        let messages = take("messages").unwrap_or_default().1;
        Ok(Case { variables, messages, written: EXPECTATIONS.into_iter().filter_map(take).collect(), ..case })
    });
    cases.collect()
}

fn case(case: &Value, number: usize) -> Result<Case, String> {
    check_keys(case, &CASE_KEYS, "the case")?;
    let request = case["messages"].as_array().into_iter().flatten().rev().find_map(|said| said["content"].as_str());
    let name = case["name"].as_str().or(request).map_or(format!("Case {number}"), |name| clip(name, 200).into());
    let url = text(case, "url", "an address, such as \"/orders\"", is_address)?;

    let ignored_errors = list(case, "ignoreErrors")?.to_vec();
    ignored_errors.iter().try_for_each(|expected| check_message("ignoreErrors", expected))?;
    ignored_errors.iter().try_for_each(|expected| saved::check(expected, &HashSet::new()))?;

    let mut names = HashSet::new();
    let expected = case.get("expectedCall").map(|node| expected(node, &mut names)).transpose()?;
    let steps = expected.as_ref().map(Expected::required).unwrap_or_default();
    let then = self::expected(&case["then"], &mut names).map_err(|reason| format!("under \"then\", {reason}"))?;
    let forbidden = list(case, "forbidden")?.iter().map(|tool| match tool.as_str() {
        Some(tool) if steps.iter().any(|step| step.tool == tool) => {
            Err(format!("{tool} is both expected and forbidden"))
        }
        Some(tool) => Ok(tool.to_owned()),
        None => Err("forbidden must be an array of tools' names".into()),
    });
    let (forbidden, then) = (forbidden.collect::<Result<Vec<_>, _>>()?, then.required());
    if expected.is_none() && forbidden.is_empty() && then.is_empty() {
        return Err("nothing is expected. Give it an expectedCall, a forbidden tool, or a call under \"then\"".into());
    }
    Ok(Case { name, url, steps, ignored_errors, expected, forbidden, then, ..Case::default() })
}

impl Expected {
    fn required(&self) -> Vec<Step> {
        self.calls.iter().filter(|call| !call.optional).cloned().collect()
    }
}

/// `names` are those that calls have been saved under so far.
fn expected(node: &Value, names: &mut HashSet<String>) -> Result<Expected, String> {
    let mut calls = Vec::new();
    order(node, &mut calls, names).map(|order| Expected { calls, order })
}

/// Reads a list, a group or a single call, and adds its calls to `calls`.
fn order(node: &Value, calls: &mut Vec<Step>, names: &mut HashSet<String>) -> Result<Order, String> {
    let first = calls.len();
    let mut members = |nodes: &[Value]| nodes.iter().map(|node| order(node, calls, names)).collect::<Result<_, _>>();
    let order = match (node, ["ordered", "unordered"].into_iter().find(|group| node.get(group).is_some())) {
        (Value::Null, _) => Order::Ordered(Vec::new()),
        (Value::Array(nodes), _) => Order::Ordered(members(nodes)?),
        (_, Some(group)) => {
            let nodes = node[group].as_array().ok_or_else(|| format!("{group} must be an array of calls"))?;
            check_keys(node, &[group, "optional"], "a group")?;
            if group == "ordered" { Order::Ordered(members(nodes)?) } else { Order::Unordered(members(nodes)?) }
        }
        (_, None) => {
            calls.push(step(node, names)?);
            Order::Call(first)
        }
    };
    match &node["optional"] {
        Value::Bool(true) => {
            for call in &mut calls[first..] {
                call.optional = true;
                call.save_as.iter().for_each(|name| _ = names.remove(name));
            }
            Ok(Order::Optional(order.into()))
        }
        Value::Bool(false) | Value::Null => Ok(order),
        other => Err(format!("optional must be true or false, not {other}")),
    }
}

fn step(call: &Value, names: &mut HashSet<String>) -> Result<Step, String> {
    let tool = call["functionName"].as_str();
    check_keys(call, &CALL_KEYS, &tool.map_or("a call".into(), |tool| format!("the call of {tool}")))?;
    let tool = tool.ok_or("a call has no functionName, ordered or unordered")?;
    let arguments = match &call["arguments"] {
        Value::Null => json!({}),
        arguments if arguments.is_object() => arguments.clone(),
        _ => return Err(format!("the arguments of {tool} are not an object")),
    };
    let placed = |reason| format!("at the call of {tool}, {reason}");
    for value in [&arguments, &call["result"], &call["error"]] {
        saved::check(value, names).and_then(|()| matcher::check(value)).map_err(placed)?;
    }
    call.get("error").map_or(Ok(()), |expected| check_message("error", expected)).map_err(placed)?;
    let url = address(call, names).map_err(placed)?;
    let save_as = text(call, "saveAs", "a name with no slash", |name| !name.contains('/')).map_err(placed)?;
    if let Some(name) = save_as.as_ref().filter(|name| !names.insert((*name).clone())) {
        return Err(placed(format!("an earlier call is saved as \"{name}\" already. Choose another name")));
    }
    let (result, error) = (call.get("result").cloned(), call.get("error").cloned());
    let strict = call.get("strict").map_or(Some(false), Value::as_bool);
    let strict = strict.ok_or_else(|| placed("strict must be true or false".into()))?;
    let mock_output = call.get("mockOutput").cloned();
    Ok(Step { tool: tool.into(), arguments, result, error, save_as, strict, url, mock_output, ..Step::default() })
}

fn address(call: &Value, names: &HashSet<String>) -> Result<Vec<Value>, String> {
    let Some(url) = call.get("url") else { return Ok(Vec::new()) };
    let parts = url.as_array().cloned().unwrap_or_else(|| vec![url.clone()]);
    let starts_well = parts.first().and_then(Value::as_str).is_some_and(|start| !start.is_empty() && is_address(start));
    if !starts_well || !parts.iter().all(|part| part.is_string() || part.get(saved::FROM).is_some()) {
        return Err(format!(r#"url must be like "/notes" or ["/notes/", {{"$from": "note/id"}}], not {}"#, shown(url)));
    }
    saved::check(url, names).map(|()| parts)
}

fn text(object: &Value, key: &str, kind: &str, is_valid: impl Fn(&str) -> bool) -> Result<Option<String>, String> {
    let Some(value) = object.get(key) else { return Ok(None) };
    let text = value.as_str().filter(|text| !text.is_empty() && is_valid(text));
    text.map(|text| Some(text.into())).ok_or_else(|| format!("{key} must be {kind}, not {}", shown(value)))
}

fn list<'a>(object: &'a Value, key: &str) -> Result<&'a [Value], String> {
    let Some(value) = object.get(key) else { return Ok(&[]) };
    value.as_array().map(Vec::as_slice).ok_or_else(|| format!("{key} must be an array, not {}", shown(value)))
}

fn shown(value: &Value) -> String {
    clip(&value.to_string(), 100).into()
}

fn is_address(url: &str) -> bool {
    let joined = url::Url::parse("http://localhost").and_then(|base| base.join(url));
    joined.is_ok_and(|url| ["http", "https", "file"].contains(&url.scheme()))
}

/// An empty text would match every message.
fn check_message(key: &str, expected: &Value) -> Result<(), String> {
    match expected {
        Value::String(text) if !text.is_empty() => Ok(()),
        _ if matcher::operators(expected).is_some() || expected.get(saved::FROM).is_some() => matcher::check(expected),
        _ => Err(format!(r#"{key} takes a text or a matcher, such as {{"$any": true}}, not {}"#, shown(expected))),
    }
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
