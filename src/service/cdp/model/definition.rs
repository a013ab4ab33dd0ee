//! Reads definitions and values as any browser version or polyfill gives them.

use serde_json::{Map, Value};

use crate::api::{Definition, ToolKind};
use crate::json;

/// A definition from the fields of any browser version or polyfill.
pub fn define(
    name: String,
    [title, description, input, output]: [Value; 4],
    hints: Map<String, Value>,
    is_form: bool,
) -> Definition {
    let text = |value: Value| value.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    Definition {
        name,
        title: text(title),
        description: text(description).unwrap_or_default(),
        input_schema: schema(input),
        output_schema: schema(output),
        annotations: hints,
        kind: if is_form { ToolKind::Form } else { ToolKind::Script },
        secret_fields: Vec::new(),
    }
}

/// Until Chrome 155 a schema is JSON text.
pub fn schema(given: Value) -> Value {
    Some(parse_if_text(given)).filter(Value::is_object).unwrap_or_default()
}

/// Reads text as JSON if it is JSON, as the browser does with a tool's input and result.
pub fn parse_if_text(value: Value) -> Value {
    value.as_str().and_then(|text| json::parse_lossy(text).ok()).unwrap_or(value)
}

/// Chromium reads a result as JSON, unless its only characters beyond ASCII are those of Latin-1, as in "café".
pub fn parse_if_latin1(output: Value) -> Value {
    let text = output.as_str().filter(|text| !text.is_ascii() && text.chars().all(|letter| letter <= '\u{ff}'));
    if text.is_some() { parse_if_text(output) } else { output }
}
