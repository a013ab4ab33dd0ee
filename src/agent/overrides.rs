//! Shows a model other words for a tool than its page's.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::names;
use crate::api::{Definition, Error, Overrides, Result, ToolOverride};
use crate::json;
use crate::schema::pointer;
use crate::text::{clip, intended_word};

const MAX_BYTES: usize = 16 << 20;
const KEYS: [&str; 4] = ["name", "description", "parameters", "optional"];
const EXAMPLE: &str = r#"{"search": {"description": "Finds products."}}"#;
/// References may go round in a circle.
const MAX_HOPS: usize = 16;

pub fn read(path: &Path) -> Result<Overrides> {
    parse(&json::read_text(path, MAX_BYTES)?)
        .map_err(|reason| Error::bad_input(format!("{} is not a file of overrides: {reason}.", path.display())))
}

fn parse(text: &str) -> Result<Overrides, String> {
    let Value::Object(tools) = json::parse(text).map_err(|cause| cause.to_string())? else {
        return Err(format!("it must be an object with a key for each tool, such as {EXAMPLE}"));
    };
    let tools = tools.into_iter().map(|(tool, changes)| match parse_tool(changes) {
        Ok(changes) => Ok((tool, changes)),
        Err(reason) => {
            let line = json::line_of(text, &pointer("", &tool));
            Err(format!("on line {line}, \"{}\" {reason}", clip(&tool, 128)))
        }
    });
    tools.collect::<Result<_, _>>().map(Overrides)
}

fn parse_tool(changes: Value) -> Result<ToolOverride, String> {
    let fields = changes.as_object().ok_or_else(|| format!("must be an object, as in {EXAMPLE}"))?;
    for (key, value) in fields {
        let (is_right, kind) = match key.as_str() {
            "name" | "description" => (value.is_string(), "a string"),
            "optional" => (value.is_boolean(), "true or false"),
            "parameters" => (
                value.as_object().is_some_and(|all| all.values().all(Value::is_string)),
                r#"an object of descriptions, such as {"query": "Words to look for."}"#,
            ),
            _ => return Err(format!("has the unknown key \"{}\". {}", clip(key, 100), choices(key, &KEYS))),
        };
        is_right.then_some(()).ok_or_else(|| format!("must have {kind} as its {key}"))?;
    }
    serde_json::from_value(changes).map_err(|cause| cause.to_string())
}

/// Refuses overrides that would not show what their author means to try.
pub fn check(overrides: &Overrides, definitions: &[Definition]) -> Result<()> {
    let tools: Vec<_> = definitions.iter().map(|definition| definition.name.as_str()).collect();
    let mut owners: BTreeMap<_, _> = tools.iter().map(|tool| (*tool, *tool)).collect();
    owners.retain(|tool, _| overrides.0.get(*tool).is_none_or(|changes| changes.name.is_none()));
    for (tool, changes) in &overrides.0 {
        let refuse = |reason: String| Err(Error::bad_input(format!("Cannot override {}: {reason}.", clip(tool, 128))));
        let namesakes: Vec<_> = definitions.iter().filter(|definition| definition.name == *tool).collect();
        if namesakes.is_empty() && !changes.optional {
            let later = "If the page registers it later, give it \"optional\": true";
            return refuse(format!("there is no such tool. {}. {later}", choices(tool, &tools)));
        }
        let is_known = |path: &str| namesakes.iter().any(|it| place_of(&it.input_schema, path).is_some());
        if let Some(path) = changes.parameters.keys().find(|path| !is_known(path))
            && let Some(definition) = namesakes.first()
        {
            let known = definition.input_schema["properties"].as_object().into_iter().flat_map(|all| all.keys());
            let advice = choices(path, &known.map(String::as_str).collect::<Vec<_>>());
            return refuse(format!("it has no parameter \"{}\". {advice}", clip(path, 128)));
        }
        let Some(name) = &changes.name else { continue };
        if name != tool && names::for_model(name) != *name {
            let rule = "Use up to 64 ASCII letters, digits, _ and -, and start with a letter";
            return refuse(format!("providers refuse the name \"{}\". {rule}", clip(name, 128)));
        }
        if let Some(other) = owners.insert(name, tool) {
            return refuse(format!("the tool {other} has the name \"{name}\" too. Choose another"));
        }
    }
    Ok(())
}

fn choices(typed: &str, known: &[&str]) -> String {
    match intended_word(typed, known) {
        Some(intended) => format!("Write \"{intended}\""),
        None if known.is_empty() => "There are none".into(),
        None => format!("Choose from {}", clip(&known.join(", "), 500)),
    }
}

/// The definition as a model is to see it.
pub fn apply(overrides: &Overrides, definition: &Definition) -> Definition {
    let mut shown = definition.clone();
    let Some(changes) = overrides.0.get(&definition.name) else { return shown };
    shown.name = changes.name.clone().unwrap_or(shown.name);
    shown.description = changes.description.clone().unwrap_or(shown.description);
    for (path, description) in &changes.parameters {
        let place = place_of(&definition.input_schema, path);
        if let Some(Value::Object(parameter)) = place.and_then(|place| shown.input_schema.pointer_mut(&place)) {
            parameter.insert("description".into(), description.as_str().into());
        }
    }
    shown
}

/// A JSON Pointer to the schema of a parameter, such as `query` or `address/city`.
pub fn place_of(schema: &Value, path: &str) -> Option<String> {
    let nested = || path.split('/').try_fold(String::new(), |place, name| property(schema, place, name));
    property(schema, String::new(), path).or_else(nested)
}

/// Looks through references, the items of arrays, and the object of a union with null.
fn property(root: &Value, mut place: String, name: &str) -> Option<String> {
    for _ in 0..MAX_HOPS {
        let schema = root.pointer(&place)?;
        if schema["properties"][name].is_object() {
            return Some(pointer(&format!("{place}/properties"), name));
        }
        let inner =
            ["/items", "/allOf/0", "/anyOf/0", "/oneOf/0"].into_iter().find(|step| schema.pointer(step).is_some());
        place = match schema["$ref"].as_str() {
            Some(reference) => reference.strip_prefix('#')?.into(),
            None => place + inner?,
        };
    }
    None
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn tools() -> [Definition; 2] {
        let input_schema = json!({
            "properties": { "query": {}, "lines": { "items": { "$ref": "#/$defs/line" } }, "self": { "$ref": "#/properties/self" } },
            "$defs": { "line": { "properties": { "sku": {} } } },
        });
        ["search", "order"].map(|name| Definition {
            name: name.into(),
            input_schema: input_schema.clone(),
            ..Definition::default()
        })
    }

    fn fault(text: &str) -> String {
        let checked = parse(text).and_then(|overrides| check(&overrides, &tools()).map_err(|error| error.message));
        checked.err().unwrap_or_default()
    }

    #[test]
    fn each_mistake_is_named_with_its_way_out() {
        for (text, expected) in [
            ("[]", "a key for each tool"),
            ("{\n\"search\": \"Finds\"}", "on line 2, \"search\" must be an object"),
            (r#"{"search": {"descripton": ""}}"#, "Write \"description\""),
            (r#"{"search": {"parameters": {"query": {}}}}"#, "an object of descriptions"),
            (r#"{"serch": {}}"#, "no such tool. Write \"search\""),
            (r#"{"search": {"parameters": {"colour": ""}}}"#, "Choose from query, lines"),
            (r#"{"search": {"parameters": {"self/x": ""}}}"#, "no parameter \"self/x\""),
            (r#"{"search": {"name": "order"}}"#, "the tool order has the name"),
            (r#"{"search": {"name": "x"}, "order": {"name": "x"}}"#, "the tool order has the name"),
            (r#"{"search": {"name": "a.b"}}"#, "providers refuse"),
        ] {
            assert!(fault(text).contains(expected), "{text}: {}", fault(text));
        }
        assert_eq!(
            fault(r#"{"search": {"name": "order"}, "order": {"name": "search"}, "pay": {"optional": true}}"#),
            ""
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_words_reach_their_place(words in "\\PC{0,20}") {
            let text = json!({ "search": { "description": words, "parameters": { "lines/sku": words } } }).to_string();
            let [search, order] = tools();
            let overrides = parse(&text).unwrap();
            let shown = apply(&overrides, &search);
            prop_assert_eq!(&shown.description, &words);
            prop_assert_eq!(&shown.input_schema["$defs"]["line"]["properties"]["sku"]["description"], &json!(words));
            prop_assert_eq!(apply(&overrides, &order), order);
        }
    }
}
