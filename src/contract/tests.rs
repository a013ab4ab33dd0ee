use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::api::{Definition, ToolKind};

fn changes(old: Definition, new: Definition) -> Vec<String> {
    let shown =
        |c: crate::api::ContractChange| format!("{}{} {}", if c.breaking { "! " } else { "" }, c.place, c.message);
    compare(&[old], &[new]).into_iter().map(shown).collect()
}

fn input(old: Value, new: Value) -> Vec<String> {
    let tool = |input_schema| Definition { input_schema, ..Default::default() };
    changes(tool(old), tool(new))
}

fn parameter(old: &Value, new: &Value) -> Vec<String> {
    input(json!({"properties": {"a": old}}), json!({"properties": {"a": new}}))
}

fn breaks(changes: &[String]) -> bool {
    changes.iter().any(|change| change.starts_with('!'))
}

#[test]
fn narrowing_breaks_and_widening_does_not() {
    let shape = |kind| json!({"type": "object", "properties": {"kind": {"const": kind}}});
    let cases = [
        (json!({"enum": ["S", "M", 1]}), json!({"enum": ["M"]}), r#"input.a can no longer be "S" or 1"#),
        (json!({"type": "string"}), json!({"enum": ["M"]}), "input.a can no longer be any other string"),
        (json!({"type": "number"}), json!({"type": "integer"}), "input.a can no longer be a fraction"),
        (json!({"type": ["string", "null"]}), json!({"type": "string"}), "input.a can no longer be null"),
        (
            json!({"minimum": 0}),
            json!({"exclusiveMinimum": 0}),
            "input.a has its minimum changed from 0 to 0 (exclusive)",
        ),
        (json!({"maximum": 9}), json!({"maximum": 5}), "input.a has its maximum changed from 9 to 5"),
        (json!({}), json!({"maxLength": 5}), "input.a has its maxLength changed from none to 5"),
        (json!({}), json!({"maxLength": 10.0}), "input.a has its maxLength changed from none to 10"),
        (json!({"minItems": 1.0}), json!({"minItems": 2.0}), "input.a has its minItems changed from 1 to 2"),
        (json!({}), json!({"pattern": "^a"}), r#"input.a now has pattern "^a""#),
        (json!({"items": {"enum": [1, 2]}}), json!({"items": {"const": 1}}), "input.a[] can no longer be 2"),
        (json!({}), json!({"required": ["b"]}), "input.a.b is now required"),
        (json!({}), json!({"additionalProperties": false}), "input.a can no longer have unlisted properties"),
        (json!({"oneOf": [shape(1), shape(2)]}), shape(2), "input.a.kind can no longer be 1"),
    ];
    for (wide, narrow, expected) in cases {
        assert_eq!(parameter(&wide, &narrow)[0], format!("! {expected}"));
        let widened = parameter(&narrow, &wide);
        assert!(!widened.is_empty() && !breaks(&widened), "{expected}: {widened:?}");
    }
}

#[test]
fn parameters_may_be_added_unless_they_are_required() {
    let old = json!({"properties": {"gone": {}}});
    let new = json!({"properties": {"needed": {}, "extra": {}}, "required": ["needed"]});
    let expected = ["! input.gone was removed", "! input.needed was added, and is required", "input.extra was added"];
    assert_eq!(input(old, new), expected);
}

#[test]
fn a_rewrite_is_no_change() {
    let same = [
        (
            json!({"maxLength": 10, "multipleOf": 2, "default": 4}),
            json!({"allOf": [{"maxLength": 10.0, "multipleOf": 2.0, "default": 4.0}]}),
        ),
        (json!({"type": ["string", "null"]}), json!({"anyOf": [{"type": "null"}, {"type": "string"}]})),
        (json!({"enum": [1, 2]}), json!({"oneOf": [{"const": 2.0}, {"const": 1}]})),
        (json!({"type": "integer", "minimum": 1}), json!({"allOf": [{"minimum": 1}, {"type": "integer"}]})),
    ];
    for (old, new) in same {
        assert_eq!(parameter(&old, &new), [""; 0]);
    }
    assert_eq!(input(Value::Null, json!({"type": "object", "properties": {}})), [""; 0]);
}

#[test]
fn a_change_behind_a_recursive_reference_is_found() {
    let tree = |name: &str, kind| {
        let node = json!({"$ref": format!("#/$defs/{name}")});
        json!({"properties": {"root": node}, "$defs": {name: {"properties": {"next": node, "n": {"type": kind}}}}})
    };
    assert_eq!(input(tree("a", "number"), tree("b", "number")), [""; 0]);
    assert_eq!(input(tree("a", "number"), tree("a", "integer")), ["! input.root.n can no longer be a fraction"]);
}

#[test]
fn output_breaks_its_readers_by_getting_wider() {
    let tool = |kind| Definition { output_schema: json!({"type": kind}), ..Default::default() };
    assert_eq!(changes(tool("integer"), tool("number")), ["! output can now be a fraction"]);
    assert!(!breaks(&changes(tool("number"), tool("integer"))));
}

#[test]
fn a_listed_array_that_no_longer_fits_is_a_breaking_change() {
    assert!(breaks(&parameter(&json!({"const": [1, 2]}), &json!({"type": "array", "maxItems": 1}))));
}

#[test]
fn a_hint_breaks_when_it_lifts_a_precaution_or_ends_a_promise() {
    let with = |hint: &str, kind| Definition {
        annotations: [(hint.to_owned(), json!(true))].into_iter().filter(|_| !hint.is_empty()).collect(),
        kind,
        ..Default::default()
    };
    let (script, form) = (ToolKind::Script, ToolKind::Form);
    assert_eq!(changes(with("", script), with("readOnlyHint", script)), ["!  now has readOnlyHint"]);
    let cases = [
        (with("", script), with("readOnlyHint", script), true, true),
        (with("", script), with("consequentialHint", script), false, true),
        (with("", script), with("untrustedContentHint", script), false, true),
        (with("", script), with("ownHint", script), false, false),
        (with("", form), with("autosubmit", form), true, true),
        (with("", script), with("", form), true, true),
        (with("", script), with("autosubmit", form), false, false),
    ];
    for (a, b, forwards, backwards) in cases {
        let found = [changes(a.clone(), b.clone()), changes(b, a)];
        assert_eq!([breaks(&found[0]), breaks(&found[1])], [forwards, backwards], "{found:?}");
    }
}

fn schemas() -> impl Strategy<Value = Value> {
    let leaves = vec![
        json!({}),
        json!({"type": "string"}),
        json!({"type": "string", "minLength": 2}),
        json!({"type": "number", "maximum": 1}),
        json!({"type": ["integer", "null"]}),
        json!({"enum": [2, "a", true]}),
    ];
    prop::sample::select(leaves).prop_recursive(2, 6, 2, |inner| {
        prop_oneof![
            inner.clone().prop_map(|items| json!({"type": "array", "items": items})),
            inner.clone().prop_map(|b| json!({"type": "object", "properties": {"b": b}, "required": ["b"]})),
            (inner.clone(), inner).prop_map(|(a, b)| json!({"anyOf": [a, b]})),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_value_that_stops_being_valid_is_always_a_breaking_change(old in schemas(), new in schemas()) {
        let accepts = |schema, value| crate::schema::Validator::new(schema).unwrap().check(value).unwrap().is_empty();
        let plain = [json!(null), json!(true), json!(2), json!(0.5), json!("a"), json!("abc")];
        let values: Vec<_> = plain.iter().flat_map(|v| [v.clone(), json!([v]), json!({"b": v})]).collect();
        if values.iter().any(|value| accepts(&old, value) && !accepts(&new, value)) {
            prop_assert!(breaks(&parameter(&old, &new)));
        }
    }
}
