//! An input schema at a glance.

use serde_json::Value;

use crate::cli::terminal::{CYAN, Table, Text, YELLOW};

/// Keywords that are shown beside a parameter's type.
const DETAILS: [&str; 8] = ["format", "pattern", "minimum", "maximum", "minLength", "maxLength", "minItems", "default"];

/// A line for each parameter, nested ones too.
pub fn parameters(schema: &Value) -> Text {
    let mut rows = Vec::new();
    collect(schema, "    ", &mut rows);
    if rows.is_empty() && ["$ref", "anyOf", "oneOf", "allOf"].iter().any(|keyword| schema.get(keyword).is_some()) {
        return super::value(schema).indent(4);
    }
    Table::new(&["", "", ""]).draw(rows)
}

fn collect(schema: &Value, indent: &str, rows: &mut Vec<[Text; 3]>) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        let required = schema["required"].as_array().is_some_and(|names| names.iter().any(|listed| listed == name));
        let details = DETAILS.iter().filter_map(|keyword| Some(format!(", {keyword} {}", property.get(keyword)?)));
        rows.push([
            Text::from(indent).styled(CYAN, name).styled(YELLOW, if required { "*" } else { "" }),
            Text::new().plain(type_of(property)).dim(details.collect::<String>()),
            Text::new().dim(property["description"].as_str().unwrap_or_default()),
        ]);
        collect(property.get("items").unwrap_or(property), &format!("{indent}  "), rows);
    }
}

fn type_of(schema: &Value) -> String {
    let either =
        |options: &[Value], name: fn(&Value) -> String| options.iter().map(name).collect::<Vec<_>>().join(" | ");
    if let Some(constant) = schema.get("const") {
        return constant.to_string();
    }
    if let Some(values) = schema["enum"].as_array() {
        return either(values, Value::to_string);
    }
    if let Some(options) = schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        return either(options, type_of);
    }
    match &schema["type"] {
        Value::String(name) if name == "array" => format!("array of {}", type_of(&schema["items"])),
        Value::String(name) => name.clone(),
        Value::Array(names) => either(names, |name| name.as_str().unwrap_or("?").into()),
        _ => schema["$ref"].as_str().unwrap_or("any").into(),
    }
}
