//! Lists the subschemas of a schema, without following references.

use serde_json::Value;

use crate::schema::{Shape, pointer};

const CONDITIONS: [&str; 3] = ["if", "not", "contains"];
/// These apply to the same value as their parent.
const IN_PLACE: [&str; 8] = ["allOf", "anyOf", "oneOf", "not", "if", "then", "else", "dependentSchemas"];
const BY_NAME: [&str; 5] = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];
const NESTED: [&str; 6] =
    ["items", "prefixItems", "additionalItems", "additionalProperties", "propertyNames", "contains"];

pub struct Node<'a> {
    pub schema: &'a Value,
    /// A JSON Pointer into the definition.
    pub place: String,
    /// The parameter that it defines, if it is directly under `properties`.
    pub name: Option<&'a str>,
    /// This schema, merged with the enclosing ones that apply to the same value.
    pub shape: Shape<'a>,
    /// It is part of a test, such as `if`, and asks nothing of the caller.
    pub in_condition: bool,
}

pub fn nodes<'a>(schema: &'a Value, place: &str) -> Vec<Node<'a>> {
    let mut nodes = Vec::new();
    let mut pending =
        vec![Node { schema, place: place.into(), name: None, shape: Shape::of(schema), in_condition: false }];
    while let Some(node) = pending.pop() {
        pending.extend(children(&node).into_iter().rev());
        nodes.push(node);
    }
    nodes
}

fn children<'a>(parent: &Node<'a>) -> Vec<Node<'a>> {
    let mut children = Vec::new();
    for (keyword, content) in parent.schema.as_object().into_iter().flatten() {
        let (keyword, place) = (keyword.as_str(), pointer(&parent.place, keyword));
        let mut add = |schema: &'a Value, place: String, name: Option<&'a str>| {
            let shape = match name {
                _ if IN_PLACE.contains(&keyword) => parent.shape.clone().and(schema),
                Some(name) => parent.shape.property(name).and(schema),
                None => parent.shape.inner([schema]),
            };
            let in_condition = parent.in_condition || CONDITIONS.contains(&keyword);
            children.push(Node { schema, place, name, shape, in_condition });
        };
        match content {
            Value::Object(members) if BY_NAME.contains(&keyword) => {
                for (name, schema) in members {
                    add(schema, pointer(&place, name), (keyword == "properties").then_some(name));
                }
            }
            _ if !IN_PLACE.contains(&keyword) && !NESTED.contains(&keyword) => {}
            Value::Array(list) => {
                list.iter().enumerate().for_each(|(at, item)| add(item, format!("{place}/{at}"), None))
            }
            schema => add(schema, place, None),
        }
    }
    children
}
