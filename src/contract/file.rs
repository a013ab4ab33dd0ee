use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::api::{Definition, Error, Result, Tool, ToolKind};
use crate::json;
use crate::redact::Redactor;

pub const MAX_BYTES: usize = 64 << 20;

/// A tool as the file holds it: nothing that differs from one run to the next.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a tool")]
struct Entry {
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    description: Option<String>,
    #[serde(default)]
    input_schema: Value,
    #[serde(default)]
    output_schema: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    annotations: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<String>,
}

/// The distinct definitions, in an order that does not depend on when they were registered.
pub fn of(tools: &[Tool]) -> Vec<Definition> {
    let definition = |tool: &Tool| {
        let mut definition = Definition::clone(&tool.definition);
        definition.input_schema = tool.rejected_schema.clone().unwrap_or(definition.input_schema);
        definition.annotations.retain(|_, value| *value != false);
        definition.annotations.sort_keys();
        definition
    };
    let mut definitions: Vec<_> = tools.iter().map(definition).collect();
    definitions.sort_by_cached_key(|definition| (definition.name.clone(), json!(definition).to_string()));
    definitions.dedup();
    definitions
}

pub fn text(definitions: &[Definition]) -> Result<String> {
    if definitions.is_empty() {
        return Err(Error::not_found("There are no tools to save. `webmcp doctor` says why."));
    }
    let entries = redacted(definitions).into_iter().map(|definition| Entry {
        name: definition.name,
        title: definition.title,
        description: Some(definition.description),
        input_schema: definition.input_schema,
        output_schema: definition.output_schema,
        annotations: Some(definition.annotations).filter(|annotations| !annotations.is_empty()),
        kind: (definition.kind == ToolKind::Form).then(|| "form".into()),
    });
    Ok(format!("{:#}\n", json!({ "tools": entries.collect::<Vec<_>>() })))
}

/// A snapshot is made to be committed, so it leaves out the default of a secret parameter.
pub(super) fn redacted(definitions: &[Definition]) -> Vec<Definition> {
    let (redactor, mut definitions) = (Redactor::default(), definitions.to_vec());
    definitions.iter_mut().for_each(|definition| _ = redactor.definition(definition));
    definitions
}

/// Returns the number of tools.
pub fn save(definitions: &[Definition], path: &Path) -> Result<usize> {
    crate::file::write(path, &text(definitions)?)?;
    Ok(definitions.len())
}

/// Reads `{"tools": […]}` or a bare array.
pub fn read(path: &Path) -> Result<Vec<Definition>> {
    let refusal = |reason: String| Error::bad_input(format!("{} is not a tools.json: {reason}.", path.display()));
    let file: Value = json::parse(&json::read_text(path, MAX_BYTES)?).map_err(|cause| refusal(cause.to_string()))?;
    let list = file.as_array().or(file["tools"].as_array());
    let list = list.ok_or_else(|| refusal("it must hold {\"tools\": […]}, as `webmcp snapshot` writes".into()))?;
    let definitions = list.iter().enumerate().map(|(at, entry)| {
        if entry.get("expectedCall").is_some() {
            return Err(refusal("it is a suite, which `webmcp test` runs".into()));
        }
        // Read as a tool with no parameters, it would hide every change to them.
        if let Some(key) = ["parameters", "input_schema"].into_iter().find(|key| entry[key].is_object())
            && entry["inputSchema"].is_null()
        {
            return Err(refusal(format!("tool {} has its schema under {key}. Rename that to inputSchema", at + 1)));
        }
        let entry = Entry::deserialize(entry).map_err(|cause| refusal(format!("tool {}: {cause}", at + 1)))?;
        Ok(Definition {
            name: entry.name,
            title: entry.title.filter(|title| !title.is_empty()),
            description: entry.description.unwrap_or_default(),
            input_schema: unquoted(entry.input_schema),
            output_schema: unquoted(entry.output_schema),
            annotations: entry.annotations.unwrap_or_default(),
            kind: if entry.kind.as_deref() == Some("form") { ToolKind::Form } else { ToolKind::Script },
            secret_fields: Vec::new(),
        })
    });
    definitions.collect()
}

/// Chrome 150 to 154 give a schema as a string of JSON.
fn unquoted(schema: Value) -> Value {
    match schema.as_str() {
        Some("") => Value::Null,
        Some(text) => json::parse(text).unwrap_or(schema),
        None => schema,
    }
}
