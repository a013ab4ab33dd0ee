//! The values that a tool's schemas declare secret, whatever they are called.

use serde_json::Value;

use super::names::{Secrecy, of_name};
use crate::schema::{Shape, within};

/// A form's label becomes its field's description. A longer text only mentions a secret.
const MAX_LABEL_WORDS: usize = 3;

/// Whether a schema's own keywords make what it describes a secret.
pub fn is_marked(schema: &Value) -> bool {
    let is_secret_label = |label: &str| {
        label.split_whitespace().nth(MAX_LABEL_WORDS).is_none() && of_name(label) == Some(Secrecy::Certain)
    };
    let mut labels = ["title", "description"].into_iter().filter_map(|keyword| schema[keyword].as_str());
    // An object that is titled "Change password" has harmless fields too.
    let is_scalar = ["properties", "$ref", "allOf", "anyOf", "oneOf"].iter().all(|it| schema.get(it).is_none());
    schema["format"] == "password" || schema["writeOnly"] == true || is_scalar && labels.any(is_secret_label)
}

/// Whether any part of a schema is marked. Most have none, which spares the walk of their values.
pub fn has_secret(schema: &Value) -> bool {
    match schema {
        Value::Object(members) => is_marked(schema) || members.values().any(has_secret),
        Value::Array(items) => items.iter().any(has_secret),
        _ => false,
    }
}

/// Visits the parts of a value that its schema marks. If the schema is too costly to follow, that is all of it.
pub fn visit(schema: &Value, value: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    if within(crate::json::size(value), || descend(vec![Shape::of(schema)], value, visit)).is_err() {
        visit(value);
    }
}

fn descend(shapes: Vec<Shape>, value: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    let shapes = with_alternatives(shapes);
    if shapes.iter().flat_map(Shape::parts).any(is_marked) {
        return visit(value);
    }
    match value {
        _ if shapes.is_empty() => {}
        Value::Object(fields) => {
            for (name, field) in fields {
                descend(shapes.iter().map(|shape| member(shape, name)).collect(), field, visit);
            }
        }
        Value::Array(items) => {
            for (at, item) in items.iter_mut().enumerate() {
                descend(shapes.iter().map(|shape| shape.item(at)).collect(), item, visit);
            }
        }
        _ => {}
    }
}

/// A property that is not listed may fall under any of the patterns.
fn member<'a>(object: &Shape<'a>, name: &str) -> Shape<'a> {
    let patterns = object.all("patternProperties").filter_map(Value::as_object).flat_map(|all| all.values());
    Some(object.property(name))
        .filter(Shape::is_defined)
        .unwrap_or_else(|| patterns.fold(object.other_properties(), Shape::and))
}

/// Adds every branch of the shapes' unions and conditions: a secret in any of them counts.
fn with_alternatives(mut pending: Vec<Shape>) -> Vec<Shape> {
    let (mut shapes, mut seen) = (Vec::new(), std::collections::HashSet::new());
    while let Some(shape) = pending.pop() {
        if !shape.is_defined() || !seen.insert(shape.identity()) {
            continue;
        }
        for (keyword, value) in shape.parts().filter_map(Value::as_object).flatten() {
            let alternatives: Vec<_> = match (keyword.as_str(), value) {
                ("anyOf" | "oneOf", Value::Array(branches)) => branches.iter().collect(),
                ("dependentSchemas" | "dependencies", Value::Object(branches)) => branches.values().collect(),
                ("then" | "else", branch) => vec![branch],
                _ => continue,
            };
            pending.extend(alternatives.into_iter().map(|branch| shape.inner([branch])));
        }
        shapes.push(shape);
    }
    shapes
}
