//! An input schema in a form that providers accept, since one that they refuse fails the whole request.
//!
//! What a provider would accept is left as it is. `webmcp lint` reports the rest.

use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::api::Provider;

const MAX_NAME_CHARS: usize = 64;
const BRANCHES: [&str; 3] = ["allOf", "anyOf", "oneOf"];

pub fn accepted(provider: Provider, schema: &Value) -> Value {
    let mut root = resolved(schema, schema);
    // OpenAI and Anthropic take only a plain object at the root, so its branches become one.
    for keyword in BRANCHES {
        let Some(Value::Array(branches)) = root.shift_remove(keyword) else { continue };
        branches.iter().for_each(|branch| merge(&mut root, resolved(branch, schema), keyword));
    }
    root.retain(|keyword, _| !["$schema", "enum", "const", "not"].contains(&keyword.as_str()));
    root.insert("type".into(), "object".into());
    match root.entry("properties").or_insert(Value::Null) {
        Value::Object(all) if provider == Provider::Anthropic => {
            *all = std::mem::take(all).into_iter().map(|(name, schema)| sent_property(provider, name, schema)).collect()
        }
        Value::Object(_) => {}
        other => *other = json!({}),
    }
    for name in root.get_mut("required").and_then(Value::as_array_mut).into_iter().flatten() {
        *name = sent_name(provider, name.as_str().unwrap_or_default()).into();
    }
    let mut root = root.into();
    repair(&mut root);
    root
}

/// The keywords of a schema, with those of the part of the document that it refers to.
fn resolved(schema: &Value, document: &Value) -> Map<String, Value> {
    let mut keywords = schema.as_object().cloned().unwrap_or_default();
    let reference = keywords.shift_remove("$ref");
    let target = reference.and_then(|it| document.pointer(it.as_str()?.strip_prefix('#')?)?.as_object());
    for (keyword, value) in target.into_iter().flatten() {
        keywords.entry(keyword).or_insert_with(|| value.clone());
    }
    keywords
}

fn merge(root: &mut Map<String, Value>, branch: Map<String, Value>, keyword: &str) {
    let added = branch.get("properties").and_then(Value::as_object);
    if let Some(properties) = root.entry("properties").or_insert(json!({})).as_object_mut() {
        for (name, schema) in added.into_iter().flatten() {
            let known = properties.entry(name).or_insert_with(|| schema.clone());
            let joiner = if keyword == "allOf" { "allOf" } else { "anyOf" };
            let mut parts = known[joiner].as_array().cloned().unwrap_or_else(|| vec![known.clone()]);
            if known != schema && !parts.contains(schema) {
                parts.push(schema.clone());
                *known = json!({ joiner: parts });
            }
        }
    }
    if let Some(names) = branch.get("required").and_then(Value::as_array).filter(|_| keyword == "allOf")
        && let Some(required) = root.entry("required").or_insert(json!([])).as_array_mut()
    {
        required.retain(|name| !names.contains(name));
        required.extend_from_slice(names);
    }
}

/// Rewrites boolean schemas and the forms of older drafts, and gives every array its `items`.
fn repair(schema: &mut Value) {
    let Value::Object(keywords) = schema else {
        return *schema = if *schema == false { json!({ "not": {} }) } else { json!({}) };
    };
    keywords.retain(|keyword, value| keyword != "required" || value.is_array());
    if let Some(tuple) = keywords.get_mut("items").filter(|items| items.is_array()).map(Value::take) {
        keywords.insert("prefixItems".into(), tuple);
    }
    for (exclusive, bound) in [("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")] {
        if keywords.get(exclusive).is_some_and(Value::is_boolean)
            && keywords.shift_remove(exclusive) == Some(true.into())
        {
            let bound = keywords.shift_remove(bound);
            keywords.extend(bound.map(|bound| (exclusive.into(), bound)));
        }
    }
    let is_array = |kind: &Value| kind == "array" || kind.as_array().is_some_and(|all| all.contains(&"array".into()));
    if keywords.get("type").is_some_and(is_array) {
        keywords.entry("items").or_insert(json!({}));
    }
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("items", items) => repair(items),
            ("additionalProperties", schema @ Value::Object(_)) => repair(schema),
            ("properties" | "$defs" | "definitions", Value::Object(all)) => all.values_mut().for_each(repair),
            ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(all)) => all.iter_mut().for_each(repair),
            _ => {}
        }
    }
}

/// Anthropic refuses a parameter with a name such as `user[email]` or `größe`.
fn sent_name(provider: Provider, name: &str) -> String {
    let is_refused = |c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c);
    if provider != Provider::Anthropic || (1..=MAX_NAME_CHARS).contains(&name.len()) && !name.contains(is_refused) {
        return name.into();
    }
    format!("{:.56}_{:.6x}", name.replace(is_refused, "_"), Sha256::digest(name))
}

/// A renamed parameter gets its real name as its title.
fn sent_property(provider: Provider, name: String, mut schema: Value) -> (String, Value) {
    let sent = sent_name(provider, &name);
    if let Some(keywords) = schema.as_object_mut().filter(|_| sent != name) {
        keywords.entry("title").or_insert(name.into());
    }
    (sent, schema)
}

pub fn sent_arguments(provider: Provider, arguments: &Value) -> Value {
    let members = arguments.as_object().into_iter().flatten();
    members.map(|(name, value)| (sent_name(provider, name), value.clone())).collect()
}

/// Gives the arguments of a call the names that they have in the page's schema.
pub fn received_arguments(provider: Provider, arguments: Map<String, Value>, schema: &Value) -> Value {
    if provider != Provider::Anthropic {
        return arguments.into();
    }
    let plain = accepted(Provider::OpenAi, schema);
    let names = plain["properties"].as_object().into_iter().flat_map(Map::keys);
    let real = |sent: String| names.clone().find(|name| sent_name(provider, name) == sent).cloned().unwrap_or(sent);
    arguments.into_iter().map(|(sent, value)| (real(sent), value)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn sent(schema: Value) -> Value {
        accepted(Provider::OpenAi, &schema)
    }

    #[test]
    fn an_ordinary_schema_is_left_alone() {
        let items = json!({ "type": "array", "items": { "enum": ["a"] }, "default": [] });
        let schema = json!({ "type": "object", "properties": { "required": items }, "additionalProperties": false });
        for provider in Provider::ALL {
            assert_eq!(accepted(provider, &schema), schema);
        }
    }

    #[test]
    fn branches_at_the_root_become_one_object() {
        let branch = |kind| json!({ "properties": { "kind": { "const": kind }, "id": {} }, "required": ["kind"] });
        let kinds = json!({ "anyOf": [{ "const": 1 }, { "const": 2 }, { "const": 3 }] });
        assert_eq!(
            sent(json!({ "oneOf": [branch(1), branch(2), branch(3)] })),
            json!({ "type": "object", "properties": { "kind": kinds, "id": {} } })
        );
        let all = sent(json!({ "allOf": [{ "$ref": "#/$defs/a" }], "$defs": { "a": branch(1) } }));
        assert_eq!((&all["required"], &all["properties"]), (&json!(["kind"]), &branch(1)["properties"]));
    }

    #[test]
    fn older_drafts_are_rewritten() {
        let old =
            json!({ "a": { "minimum": 1, "exclusiveMinimum": true, "required": true }, "b": { "items": [true] } });
        let new = json!({ "a": { "exclusiveMinimum": 1 }, "b": { "items": {}, "prefixItems": [{}] } });
        assert_eq!(sent(json!({ "properties": old }))["properties"], new);
    }

    fn schemas() -> impl Strategy<Value = Value> {
        let keyword = "type|properties|required|items|anyOf|allOf|\\$ref|exclusiveMinimum|a";
        let leaf = prop_oneof![any::<bool>().prop_map(Value::from), "array|object|#|#/a".prop_map(Value::from)];
        leaf.prop_recursive(4, 30, 4, move |inner| {
            let objects = prop::collection::vec((keyword, inner.clone()), 0..4).prop_map(Value::from_iter);
            prop_oneof![objects, prop::collection::vec(inner, 0..3).prop_map(Value::from)]
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_value_becomes_an_object_schema(schema in schemas()) {
            let schema = sent(schema);
            prop_assert!(schema["type"] == "object" && BRANCHES.iter().all(|keyword| schema.get(keyword).is_none()));
            prop_assert!(schema["properties"].as_object().unwrap().values().all(Value::is_object));
        }

        #[test]
        fn any_name_of_a_parameter_comes_back(name in "\\PC{0,80}") {
            let (arguments, schema) = (json!({ &name: 1 }), json!({ "properties": { &name: {} } }));
            let Value::Object(sent) = sent_arguments(Provider::Anthropic, &arguments) else { unreachable!() };
            prop_assert!(sent.keys().all(|name| name.is_ascii() && name.len() <= MAX_NAME_CHARS));
            prop_assert_eq!(received_arguments(Provider::Anthropic, sent, &schema), arguments);
        }
    }
}
