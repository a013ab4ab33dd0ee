//! The project file's JSON Schema, for editors and for our own messages.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use serde_json::{Value, json};

use super::config::Config;
use crate::api::Problem;
use crate::schema::Validator;
use crate::text::intended_word;

/// As a file, for editors. It allows a variable in place of any string.
pub fn text() -> String {
    let mut schema = generate();
    RecursiveTransform(allow_variable).transform(&mut schema);
    let variable = json!({
        "description": "The value of an environment variable.",
        "type": "object",
        "properties": { "$env": { "type": "string" } },
        "required": ["$env"],
        "additionalProperties": false,
    });
    schema.insert("definitions".into(), json!({ "variable": variable }));
    format!("{:#}\n", schema.as_value())
}

/// Editors know draft 7 best.
fn generate() -> Schema {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    settings.with_transform(RecursiveTransform(tidy)).into_generator().into_root_schema_for::<Config>()
}

/// A key that is not needed is left out, so Rust's nulls and empty defaults would only mislead.
fn tidy(schema: &mut Schema) {
    schema.remove("default");
    schema.remove("format");
    if let Some(kind) = schema.get("type").and_then(|kinds| kinds.get(0)).cloned() {
        schema.insert("type".into(), kind);
    }
}

fn allow_variable(schema: &mut Schema) {
    // The string that this adds is visited too, and is told from the others by its list of types.
    if schema.get("type").is_some_and(|kind| kind == "string") {
        schema.remove("type");
        schema.insert("anyOf".into(), json!([{ "type": ["string"] }, { "$ref": "#/definitions/variable" }]));
    }
}

/// The ways in which a file breaks the schema, unknown keys first: a misspelt key may also be a missing one.
pub fn problems(file: &Value) -> Vec<Problem> {
    let (schema, file) = (generate().to_value(), without_variables(file));
    let checked = Validator::new(&schema).and_then(|validator| validator.check(&file));
    let problems = checked.unwrap_or_else(|fault| vec![Problem { path: String::new(), message: fault.to_string() }]);
    let (mut unknown, mut others) = (Vec::new(), Vec::new());
    for problem in problems {
        match advice_on_unknown_key(&schema, &problem.path) {
            Some(advice) => unknown.push(Problem { message: format!("is an unknown key. {advice}"), ..problem }),
            None => others.push(problem),
        }
    }
    [unknown, others].concat()
}

/// Any text stands in for a variable, which need not be set until its key is used.
fn without_variables(value: &Value) -> Value {
    match value {
        Value::Object(fields) if fields.len() == 1 && value["$env"].is_string() => json!("a variable"),
        Value::Object(fields) => fields.iter().map(|(key, field)| (key.clone(), without_variables(field))).collect(),
        Value::Array(items) => items.iter().map(without_variables).collect(),
        other => other.clone(),
    }
}

fn advice_on_unknown_key(schema: &Value, path: &str) -> Option<String> {
    let (parent, key) = path.rsplit_once('/')?;
    let mut owner = schema;
    for step in parent.split('/').skip(1) {
        owner = owner.get("items").or(owner["properties"].get(step))?;
        let mut forms = owner["anyOf"].as_array().into_iter().flatten();
        owner = forms.find(|form| form["type"] == "object").unwrap_or(owner);
    }
    let known: Vec<_> = owner["properties"].as_object()?.keys().map(String::as_str).collect();
    (!known.contains(&key)).then(|| match intended_word(key, &known) {
        Some(intended) => format!("Write \"{intended}\""),
        None => format!("The keys here are {}", known.join(", ")),
    })
}
