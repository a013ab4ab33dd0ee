//! Expectations: objects match as subsets, arrays by length and position, and `{"$gt": 1}` by its operators.

use serde_json::{Map, Value};

use super::pattern::compile;
use super::saved::FROM;
use crate::schema::{type_of, within};
use crate::text::intended_word;
use crate::variables;

const OPERATORS: [&str; 9] = ["$eq", "$pattern", "$contains", "$gt", "$gte", "$lt", "$lte", "$type", "$any"];
const TYPES: [&str; 7] = ["string", "number", "integer", "boolean", "array", "object", "null"];

/// The operators of a matcher. An object with other keys, such as a saved `{"$oid": …}`, is plain data.
pub fn operators(expected: &Value) -> Option<&Map<String, Value>> {
    expected.as_object().filter(|keys| !keys.is_empty() && keys.keys().all(|key| OPERATORS.contains(&key.as_str())))
}

pub fn is_matcher(expected: &Value) -> bool {
    operators(expected).is_some()
}

/// Finds a matcher that could never match, before any browser starts.
pub fn check(expected: &Value) -> Result<(), String> {
    if expected.get(FROM).is_some() {
        return Ok(());
    }
    let Some(operators) = operators(expected) else {
        expected.as_object().map_or(Ok(()), check_spelling)?;
        let members = expected.as_object().into_iter().flat_map(Map::values);
        return members.chain(expected.as_array().into_iter().flatten()).try_for_each(check);
    };
    operators.iter().try_for_each(|(operator, operand)| match (operator.as_str(), operand) {
        ("$eq", _) => Ok(()),
        ("$contains", item) => check(item),
        ("$gt" | "$gte" | "$lt" | "$lte", reference) if reference.get(FROM).is_some() => Ok(()),
        ("$pattern", Value::String(pattern)) => compile(pattern).map(drop),
        ("$type", Value::String(name)) if TYPES.contains(&name.as_str()) => Ok(()),
        ("$gt" | "$gte" | "$lt" | "$lte", Value::Number(_)) | ("$any", Value::Bool(true)) => Ok(()),
        _ => Err(format!("{operator} cannot take {operand}")),
    })
}

/// A matcher with a misspelt operator would count as plain data, and be sent to the tool as an argument.
fn check_spelling(object: &Map<String, Value>) -> Result<(), String> {
    if !object.keys().all(|key| key.starts_with('$')) {
        return Ok(());
    }
    let is_operator = |key: &str| OPERATORS.contains(&key);
    let has_operator = object.keys().any(|key| is_operator(key));
    // A list, as in a query's `$and`, is the operand of no operator.
    let is_misspelt = |key, operand: &Value| !operand.is_array() && intended_word(key, &OPERATORS).is_some();
    let is_near = |key: &str, known: &str| key != known && strsim::osa_distance(&key.to_lowercase(), known) <= 1;
    for known in [FROM, variables::KEY] {
        if let Some(key) = object.keys().find(|key| object.len() == 1 && is_near(key, known)) {
            return Err(format!("{key} is not an operator. Write {known}"));
        }
    }
    match object.iter().find(|(key, operand)| !is_operator(key) && (has_operator || is_misspelt(key.as_str(), operand)))
    {
        Some((key, _)) => Err(format!("{key} is not an operator. Use one of {}", OPERATORS.join(", "))),
        None => Ok(()),
    }
}

pub fn matches(expected: &Value, actual: &Value) -> bool {
    match (operators(expected), expected, actual) {
        (Some(operators), ..) => operators.iter().all(|(operator, operand)| holds(operator, operand, actual)),
        (_, Value::Object(expected), Value::Object(actual)) => {
            expected.iter().all(|(name, expected)| actual.get(name).is_some_and(|actual| matches(expected, actual)))
        }
        (_, Value::Array(expected), Value::Array(actual)) => {
            expected.len() == actual.len()
                && expected.iter().zip(actual).all(|(expected, actual)| matches(expected, actual))
        }
        _ => jsonschema::json::cmp::equal(expected, actual),
    }
}

fn holds(operator: &str, operand: &Value, actual: &Value) -> bool {
    let order = actual.as_f64().zip(operand.as_f64()).and_then(|(actual, operand)| actual.partial_cmp(&operand));
    match (operator, operand, actual) {
        ("$any", ..) => true,
        ("$eq", ..) => jsonschema::json::cmp::equal(operand, actual),
        ("$pattern", Value::String(pattern), Value::String(text)) => {
            compile(pattern).is_ok_and(|pattern| within(text.len(), || pattern.matches(text)) == Ok(Some(true)))
        }
        ("$contains", Value::String(part), Value::String(text)) => text.contains(part),
        ("$contains", Value::Number(part), Value::String(text)) => text.contains(&part.to_string()),
        ("$contains", item, Value::Array(items)) => items.iter().any(|actual| matches(item, actual)),
        ("$gt", ..) => order.is_some_and(|order| order.is_gt()),
        ("$gte", ..) => order.is_some_and(|order| order.is_ge()),
        ("$lt", ..) => order.is_some_and(|order| order.is_lt()),
        ("$lte", ..) => order.is_some_and(|order| order.is_le()),
        ("$type", name, _) => name == type_of(actual) || name == "number" && actual.is_number(),
        _ => false,
    }
}

/// A copy of `actual` with the expected value wherever the expectation is not met, for showing a diff.
pub fn corrected(expected: &Value, actual: &Value) -> Value {
    match (operators(expected), expected, actual) {
        (None, Value::Object(expected), Value::Object(actual)) => {
            let mut patched = actual.clone();
            for (name, expected) in expected {
                patched.insert(
                    name.clone(),
                    actual.get(name).map_or_else(|| expected.clone(), |a| corrected(expected, a)),
                );
            }
            patched.into()
        }
        (None, Value::Array(items), Value::Array(_)) => {
            items.iter().enumerate().map(|(at, expected)| corrected(expected, &actual[at])).collect()
        }
        _ => if matches(expected, actual) { actual } else { expected }.clone(),
    }
}
