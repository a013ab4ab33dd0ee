//! Reading a suite, and adding to one.

use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Selection, append, parse};
use crate::redact::tests::any_value;

fn read(file: &Value) -> Result<Vec<super::Case>, String> {
    parse(&file.to_string(), Path::new("evals.json")).map_err(|error| error.message)
}

#[test]
fn a_faulty_addition_is_refused_with_its_place() {
    let add = json!({"functionName": "add", "saveAs": "note"});
    let uses = |id: Value| json!({"functionName": "get", "arguments": {"id": id}});
    let calls = [
        (
            json!([add, uses(json!({"$from": "notes/id"}))]),
            r#"at the call of get, $from names "notes", which no earlier call saves. Write "note""#,
        ),
        (json!([uses(json!({"$from": "note"})), add]), "no earlier call saves"),
        (json!([{"ordered": [add], "optional": true}, uses(json!({"$from": "note"}))]), "not optional"),
        (json!([add, add]), "already"),
        (json!([add, uses(json!({"$form": "note"}))]), "Write $from"),
        (json!([uses(json!({"$ENV": "HOME"}))]), "Write $env"),
        (json!([add, uses(json!({"$from": "note", "pointer": "/id"}))]), "malformed"),
        (json!([add, uses(json!({"$from": "note", "$capture": "id"}))]), "with a group"),
        (json!([{"functionName": "a", "saveAs": "a/b"}]), "no slash"),
        (json!([{"functionName": "a", "error": ""}]), "error takes a text or a matcher"),
        (json!([{"functionName": "a", "error": true}]), "error takes a text or a matcher"),
        (json!([{"functionName": "a", "url": ["/a", 1]}]), "url must be"),
    ];
    let cases = [
        (json!({"url": "javascript:1"}), "url must be an address"),
        (json!({"forbidden": "add"}), "forbidden must be an array"),
        (json!({"forbidden": ["add"]}), "both expected and forbidden"),
        (json!({"then": [{"functionName": "a", "results": 1}]}), r#"under "then", the call of a has the unknown key"#),
        (json!({"ignoreErrors": [1]}), "ignoreErrors takes a text"),
    ];
    for (mut case, reason) in
        calls.map(|(calls, reason)| (json!({"expectedCall": calls}), reason)).into_iter().chain(cases)
    {
        case.as_object_mut().unwrap().entry("expectedCall").or_insert(json!([add]));
        let message = read(&json!([case])).err().unwrap_or_default();
        assert!(message.contains("in case 1") && message.contains(reason), "{case}: {message}");
    }
}

#[test]
fn appending_keeps_the_encoding_and_every_byte() {
    let folder = tempfile::tempdir().unwrap();
    let (path, case) = (folder.path().join("evals.json"), json!({"name": "Öl", "expectedCall": null}));
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let old = r#"[{"expectedCall": [], "name": "\u00d6l", "_n": 12345678901234567890123}"#;
    std::fs::write(&path, utf16(&format!("{old}] "))).unwrap();
    assert_eq!(append(&path, vec![case.clone()]).unwrap(), ["Öl (2)"]);
    let added = ",\n  {\n    \"name\": \"Öl (2)\",\n    \"expectedCall\": null\n  }\n] ";
    assert_eq!(std::fs::read(&path).unwrap(), utf16(&format!("{old}{added}")));

    std::fs::remove_file(&path).unwrap();
    assert_eq!(append(&path, vec![case.clone(), case]).unwrap(), ["Öl", "Öl (2)"]);
}

/// Values made of a suite's own words, so that many get far into the reader.
fn suite_like() -> impl Strategy<Value = Value> {
    let word =
        "functionName|arguments|result|error|saveAs|url|optional|ordered|\\$from|\\$env|\\$gt|\\$pattern|a|a/b|\\(";
    let leaf = prop_oneof![word.prop_map(Value::from), any::<bool>().prop_map(Value::from), Just(json!(1))];
    leaf.prop_recursive(4, 24, 4, move |inner| {
        let members = prop::collection::vec((word, inner.clone()), 0..3);
        let call = members
            .clone()
            .prop_map(|it| Value::from_iter(it.into_iter().chain([("functionName".into(), "a".into())])));
        prop_oneof![prop::collection::vec(inner, 0..3).prop_map(Value::from), members.prop_map(Value::from_iter), call]
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_file_is_read_or_refused_by_name(calls in suite_like(), other in any_value()) {
        for file in [json!([{"expectedCall": calls}]), other] {
            prop_assert!(read(&file).err().is_none_or(|message| message.contains("evals.json")));
        }
    }

    #[test]
    fn groups_keep_the_order_of_their_required_calls(groups in prop::collection::vec((0..3usize, any::<bool>()), 0..8)) {
        let mut calls = json!([]);
        for (at, (kind, optional)) in groups.iter().enumerate().rev() {
            let nodes = json!([{"functionName": at.to_string(), "optional": optional}, calls]);
            calls = [nodes.clone(), json!({"ordered": nodes}), json!({"unordered": nodes})][*kind].clone();
        }
        let steps = read(&json!([{"expectedCall": calls}])).unwrap().remove(0).steps;
        let required = groups.iter().enumerate().filter(|(_, group)| !group.1).map(|(at, _)| at.to_string());
        prop_assert!(steps.into_iter().map(|step| step.tool).eq(required));
    }

    #[test]
    fn an_extended_array_has_the_old_text_and_the_new_items(old in any_value(), new in any_value(), gap in "[ \t\r\n]{0,3}") {
        let text = format!("[{gap}{old:#}");
        let extended = append::extended(&format!("{text}{gap}]{gap}"), std::slice::from_ref(&new));
        prop_assert!(extended.starts_with(&text));
        prop_assert_eq!(crate::json::parse::<Value>(&extended).unwrap(), json!([old, new]));
    }

    #[test]
    fn the_shards_hold_each_case_once(cases in 0..20usize, shards in 1..6usize) {
        let cases = vec![super::Case::default(); cases];
        let shard = |number| Selection { shard: format!("{number}/{shards}").parse().ok(), ..Selection::default() };
        let mut indices: Vec<_> = (1..=shards).flat_map(|number| shard(number).indices(&cases).unwrap()).collect();
        indices.sort_unstable();
        prop_assert!(indices.into_iter().eq(0..cases.len()));
    }
}
