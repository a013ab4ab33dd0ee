//! What the Nomad browser or common MCP clients would drop or cut.

use serde_json::Value;

use super::Notes;
use super::catalog::*;
use super::definition::is_valid_name;
use super::parameters::{UNCONVERTED, is_library_object};
use super::walk::{Node, nodes};
use crate::json;
use crate::schema::{Validator, within};

/// Clients allow 64 characters, their own prefix included, such as `mcp__server__`.
const MCP_NAME_CHARS: usize = 48;
const MCP_PROPERTY_CHARS: usize = 64;
const NOMAD_NAME_CHARS: usize = 64;
const NOMAD_DESCRIPTION_BYTES: usize = 1 << 10;
const NOMAD_SCHEMA_BYTES: usize = 16 << 10;

/// Why an input schema could make a client reject the tool, or its whole server.
///
/// A null schema passes: it is offered as an object with no properties.
pub fn breaks_mcp_clients(schema: &Value) -> Option<String> {
    let unconverted = |node: &Node| is_library_object(node.schema).then(|| UNCONVERTED.into());
    let parts = || nodes(schema, "").iter().find_map(|node| unconverted(node).or_else(|| bad_part(node)));
    let checked = || Validator::new(schema).and_then(|_| within(json::size(schema), parts));
    bad_root(schema).or_else(|| checked().unwrap_or_else(|fault| Some(fault.to_string())))
}

fn bad_root(schema: &Value) -> Option<String> {
    match ["anyOf", "oneOf", "allOf"].into_iter().find(|keyword| schema.get(keyword).is_some()) {
        Some(keyword) => Some(format!("Common MCP clients refuse {keyword} at the root of a schema.")),
        None if schema["properties"].as_object().is_some_and(|all| all.values().any(Value::is_boolean)) => {
            Some("Common MCP clients refuse true or false as the schema of a parameter.".into())
        }
        None if schema.is_null() || schema["type"] == "object" => None,
        None => Some("Common MCP clients refuse a schema whose root lacks \"type\": \"object\".".into()),
    }
}

fn bad_part(Node { schema, name, .. }: &Node) -> Option<String> {
    let is_portable = |name: &str| {
        (1..=MCP_PROPERTY_CHARS).contains(&name.len())
            && name.bytes().all(|letter| letter.is_ascii_alphanumeric() || b"_.-".contains(&letter))
    };
    let is_array =
        schema["type"] == "array" || schema["type"].as_array().is_some_and(|all| all.contains(&"array".into()));
    let refused = match name.filter(|name| !is_portable(name)) {
        Some(name) => format!("a property named {name}"),
        None if is_array && schema["items"].is_null() => "an array without items".into(),
        // They check a schema against draft 2020-12, whichever draft it names.
        None if schema["items"].is_array() => "a list as items, which is from an older draft. Use prefixItems".into(),
        None if schema["exclusiveMinimum"].is_boolean() || schema["exclusiveMaximum"].is_boolean() => {
            "true or false as an exclusive bound, which is from an older draft. Give the number".into()
        }
        None => return None,
    };
    Some(format!("Common MCP clients refuse {refused}."))
}

/// For any subschema but the root, which `check` covers.
pub fn check_part(notes: &mut Notes, node: &Node) {
    if let Some(reason) = bad_part(node) {
        notes.add(MCP_SCHEMA, &node.place, reason);
    }
}

pub fn check(notes: &mut Notes) {
    let tool = notes.tool;
    let (name, schema) = (&tool.definition.name, &tool.definition.input_schema);
    if is_valid_name(name) && name.contains('.') {
        notes.add(MCP_NAME, "/name", "Common MCP clients refuse a dot in a name.");
    } else if is_valid_name(name) && name.len() > MCP_NAME_CHARS {
        notes.add(MCP_NAME, "/name", "Common MCP clients add a prefix, and refuse a name of over 64 characters.");
    }
    let reported = notes.findings.iter().any(|finding| finding.rule == SCHEMA_NOT_OBJECT.id);
    if let Some(reason) = bad_root(schema).filter(|_| !reported) {
        notes.add(MCP_SCHEMA, "/inputSchema", reason);
    }

    if name.len() > NOMAD_NAME_CHARS {
        notes.add(NOMAD_DROPPED, "/name", format!("Nomad takes names of at most {NOMAD_NAME_CHARS} characters."));
    }
    if !tool.exposed_to.is_empty() {
        notes.add(NOMAD_DROPPED, "", "Nomad does not support exposedTo.");
    }
    let sizes = [
        ("/description", "description", tool.definition.description.len(), NOMAD_DESCRIPTION_BYTES),
        ("/inputSchema", "schema", json::size(schema), NOMAD_SCHEMA_BYTES),
    ];
    for (place, what, bytes, limit) in sizes.into_iter().filter(|(.., bytes, limit)| bytes > limit) {
        notes.add(NOMAD_CUT, place, format!("The {what} has {bytes} bytes, and Nomad cuts it at {} KB.", limit >> 10));
    }
}
