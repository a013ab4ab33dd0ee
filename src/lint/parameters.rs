//! A tool's schemas, and the parameters that they define.

use serde_json::{Map, Value, json};

use super::catalog::*;
use super::definition::MAX_NAME_CHARS;
use super::walk::{Node, nodes};
use super::{Notes, portability, safety};
use crate::json;
use crate::schema::{Fault, Shape, Validator, pointer, within};
use crate::text::{clip, intended_word};

const MAX_DESCRIPTION_CHARS: usize = 150;
pub const UNCONVERTED: &str = "This is a schema library's own object, in which an agent finds no JSON Schema.";
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "$anchor", "$comment", "$defs", "$id", "$ref", "$schema", "additionalItems", "additionalProperties", "allOf",
    "anyOf", "const", "contains", "contentEncoding", "contentMediaType", "contentSchema", "default", "definitions",
    "dependencies", "dependentRequired", "dependentSchemas", "deprecated", "description", "else", "enum", "examples",
    "exclusiveMaximum", "exclusiveMinimum", "format", "if", "items", "maxContains", "maxItems", "maxLength",
    "maxProperties", "maximum", "minContains", "minItems", "minLength", "minProperties", "minimum", "multipleOf",
    "not", "oneOf", "pattern", "patternProperties", "prefixItems", "properties", "propertyNames", "readOnly",
    "required", "then", "title", "type", "unevaluatedItems", "unevaluatedProperties", "uniqueItems", "writeOnly",
    // From older drafts and other dialects.
    "discriminator", "enumDescriptions", "enumNames", "example", "id", "markdownDescription", "propertyOrdering",
];

pub fn check(notes: &mut Notes) {
    let definition = &notes.tool.definition;
    let input = notes.tool.rejected_schema.as_ref().unwrap_or(&definition.input_schema);
    if let Some(reason) = not_an_object(input) {
        notes.add(SCHEMA_NOT_OBJECT, "/inputSchema", reason);
    }
    for (schema, place) in [(input, "/inputSchema"), (&definition.output_schema, "/outputSchema")] {
        let is_input = place == "/inputSchema";
        if schema.is_null() || is_input && !schema.is_object() {
            continue;
        }
        if is_library_object(schema) {
            notes.add(UNCONVERTED_SCHEMA, place, UNCONVERTED);
            continue;
        }
        let fault = Validator::new(schema).err();
        let walked = within(json::size(schema), || {
            let nodes = nodes(schema, place);
            nodes.iter().for_each(|node| check_keywords(notes, node));
            if is_input {
                nodes.iter().filter(|node| !node.in_condition).for_each(|node| check_parameter(notes, node));
                nodes.iter().skip(1).for_each(|node| portability::check_part(notes, node));
                check_defaults(notes, schema, &nodes);
            }
        });
        if let Some(fault) = fault.or(walked.err()) {
            let rule = if matches!(fault, Fault::Invalid(_)) { INVALID_SCHEMA } else { COSTLY_SCHEMA };
            notes.add(rule, place, fault.to_string());
        }
    }
}

fn not_an_object(schema: &Value) -> Option<String> {
    let Value::Object(members) = schema else {
        return (!schema.is_null()).then(|| format!("The schema is {}, not an object.", clip(&schema.to_string(), 80)));
    };
    if let Some(types) = Shape::of(schema).types() {
        return (!types.contains(&"object"))
            .then(|| format!("Input is always an object, but the schema asks for {}.", types.join(" or ")));
    }
    let is_bare =
        |(name, member): (&String, &Value)| !KEYWORDS.contains(&name.as_str()) && member.get("type").is_some();
    members.iter().any(is_bare).then(|| "The parameters are at the root of the schema, not under properties.".into())
}

/// Recognises what JSON makes of a schema object of Zod 4, Zod 3 or Valibot.
pub fn is_library_object(schema: &Value) -> bool {
    let is_zod = schema["def"]["type"].is_string() && schema.get("type").is_none_or(|it| *it == schema["def"]["type"]);
    is_zod || schema["_def"]["typeName"].is_string() || schema["kind"] == "schema" && schema["expects"].is_string()
}

fn check_keywords(notes: &mut Notes, node: &Node) {
    if is_library_object(node.schema) {
        return notes.add(UNCONVERTED_SCHEMA, &node.place, UNCONVERTED);
    }
    for keyword in node.schema.as_object().into_iter().flat_map(Map::keys).filter(|name| !name.starts_with("x-")) {
        if let Some(known) = intended_word(keyword, KEYWORDS) {
            let message = format!("{keyword} is not a keyword, so it has no effect. Did you mean {known}?");
            notes.add(MISSPELT_KEYWORD, &pointer(&node.place, keyword), message);
        }
    }

    let Some(required) = node.schema["required"].as_array() else { return };
    let shapes: Vec<_> = std::iter::once(node.shape.clone()).chain(node.shape.branches()).collect();
    let has = |keyword| shapes.iter().any(|shape| shape.get(keyword).is_some_and(Value::is_object));
    // A schema with neither a type nor properties may be a piece that is mixed into another.
    let is_whole = has("properties") || node.shape.types().is_some();
    if !is_whole || has("patternProperties") || has("additionalProperties") {
        return;
    }
    for (at, name) in required.iter().enumerate().filter_map(|(at, name)| Some((at, name.as_str()?))) {
        if shapes.iter().all(|shape| !shape.property(name).is_defined()) {
            let message = format!("{name} is required, but the schema does not define it.");
            notes.add(UNKNOWN_REQUIRED, &format!("{}/required/{at}", node.place), message);
        }
    }
}

fn check_parameter(notes: &mut Notes, node: &Node) {
    let Node { name: Some(name), place, shape, schema, .. } = node else { return };
    notes.limit(LONG_NAME, place, "The parameter's name", name, MAX_NAME_CHARS);
    if let Some(description) = schema["description"].as_str() {
        let what = format!("The description of {name}");
        notes.limit(LONG_DESCRIPTION, &format!("{place}/description"), &what, description, MAX_DESCRIPTION_CHARS);
    }
    let describes =
        |shape: &Shape| shape.all("description").filter_map(Value::as_str).any(|text| !text.trim().is_empty());
    let is_fixed = shape.allows_nothing() || shape.choices().is_some_and(|choices| choices.len() == 1);
    if !is_fixed && !describes(shape) && !shape.branches().any(|branch| describes(&branch)) {
        notes.add(UNDESCRIBED_PARAMETER, place, format!("{name} has no description, so an agent has to guess."));
    }
    safety::check_parameter(notes, name, place, shape);
}

/// Checks all defaults at once, as the properties of one object.
fn check_defaults(notes: &mut Notes, root: &Value, nodes: &[Node]) {
    let nodes: Vec<_> = nodes.iter().filter(|node| node.schema.get("default").is_some()).collect();
    if nodes.is_empty() {
        return;
    }
    let numbered = |part: fn(&Value) -> &Value| -> Value {
        nodes.iter().enumerate().map(|(at, node)| (at.to_string(), part(node.schema).clone())).collect()
    };
    let mut schema = json!({ "properties": numbered(|schema| schema) });
    for shared in ["$schema", "$defs", "definitions"].into_iter().filter(|name| root.get(name).is_some()) {
        schema[shared] = root[shared].clone();
    }
    let problems =
        Validator::new(&schema).and_then(|validator| validator.check(&numbered(|schema| &schema["default"])));
    for problem in problems.unwrap_or_default() {
        let Some(at) = problem.path.split('/').nth(1) else { continue };
        let Some(node) = at.parse().ok().and_then(|at: usize| nodes.get(at)) else { continue };
        let inside = &problem.path[1 + at.len()..];
        let message = format!(
            "The default{} {}.",
            if inside.is_empty() { "".into() } else { format!("'s {inside}") },
            problem.message
        );
        notes.add(INVALID_DEFAULT, &format!("{}/default", node.place), message);
    }
}
