use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::api::CheckInput;

fn outcome(schema: &Value, value: &Value) -> Result<Vec<String>, Fault> {
    let problems = Validator::new(schema)?.check(value)?;
    Ok(problems.iter().map(|problem| format!("{} {}", problem.path, problem.message)).collect())
}

#[track_caller]
fn problems(schema: Value, value: Value) -> Vec<String> {
    outcome(&schema, &value).unwrap()
}

fn nested(depth: usize, core: Value, wrap: impl Fn(Value) -> Value) -> Value {
    (0..depth).fold(core, |inner, _| wrap(inner))
}

fn in_array(value: Value) -> Value {
    Value::Array(vec![value])
}

/// A chain of definitions, each of which refers to the next.
fn chain(length: usize, last: Value, link: impl Fn(Value) -> Value) -> Value {
    let links = (0..length).map(|n| (n.to_string(), link(json!({"$ref": format!("#/$defs/{}", n + 1)}))));
    json!({"$ref": "#/$defs/0", "$defs": links.chain([(length.to_string(), last)]).collect::<Value>()})
}

#[test]
fn each_error_is_named_at_its_path() {
    let schema = json!({"type": "object", "required": ["a/b"], "additionalProperties": false, "properties": {
        "size": {"type": "string", "enum": ["S", "M"]},
        "lines": {"items": {"properties": {"count": {"type": "integer", "minimum": 1}}}},
        "note": {"anyOf": [{"type": "string"}, {"type": "null"}]},
    }});
    let mut found = problems(schema, json!({"size": 42, "lines": [{"count": 0}], "note": 5, "extra": 1}));
    found.sort();
    let expected = [
        "/a~1b is required, but is missing",
        "/extra is not a known property: leave it out",
        "/lines/0/count must be at least 1, but is 0",
        "/note must be a string or null, but is 5",
        r#"/size must be one of "S", "M", but is 42"#,
    ];
    assert_eq!(found, expected);
    assert!(problems(Value::Null, json!({"any": 1})).is_empty());
}

#[test]
fn a_union_is_explained_by_the_branch_that_was_meant() {
    let branch = |tag, field| json!({"properties": {"kind": {"const": tag}}, "required": ["kind", field]});
    let schema = json!({"oneOf": [branch("circle", "radius"), branch("square", "side")]});
    assert_eq!(problems(schema.clone(), json!({"kind": "square"})), ["/side is required, but is missing"]);
    assert_eq!(problems(schema, json!({"kind": "x"})), [r#"/kind must be "circle" or "square", but is "x""#]);
}

#[test]
fn schemas_of_older_drafts_work_with_or_without_their_name() {
    for draft in [None, Some("http://json-schema.org/draft-07/schema#"), Some("https://example.com/mine")] {
        let mut schema = json!({"items": [{"type": "string"}]});
        schema.as_object_mut().unwrap().extend(draft.map(|draft| ("$schema".into(), draft.into())));
        assert_eq!(problems(schema, json!([1])), ["/0 must be a string, but is 1"]);
    }
    assert_eq!(problems(json!({"minimum": 0, "exclusiveMinimum": true}), json!(0)).len(), 1);
}

#[test]
fn patterns_match_as_in_javascript() {
    let cases = [
        (r"^[\p{L}--[a-z]]+$", "Éé", "Éa"),
        (r"^[[a-z]&&[^aeiou]]{2}$", "xy", "xa"),
        (r"^[\w--\d]+$", "a_", "é"),
        (r"^[[a-c][0-9]]+$", "a1", "d"),
        (r"^[^[]+[a]$", "xa", "[a"),
        (r"^[\w-\.]+@[\w-]+$", "a-b.c@d", "a b@d"),
        (r"^(?!\.)(?!.*\.\.)([a-z.]*)[a-z]@[a-z]+$", "a.b@c", "a..b@c"),
        (r"^\d+$", "12", "١٢"),
        (r"^\p{Lu}\p{L}{0,40}$", "Émile", "émile"),
        (r"^[^]\/\_\u00e9$", "\n/_é", "/_é"),
        (r"^(a|b)\1$", "aa", "ab"),
        (r"^a{,2}[[]\:$", "a{,2}[:", "aa[:"),
        (r"\bcat\b", "a cat.", "cats"),
        (r"^[\s-_]$", "-", "A"),
        ("^$", "", "\n"),
        (r"(?<![$])\b(?<n>\d)-\k<n>", "é 1-1", "$1-1"),
    ];
    for (pattern, good, bad) in cases {
        assert_eq!(outcome(&json!({"pattern": pattern}), &json!(good)), Ok(vec![]), "{pattern}");
        assert_eq!(problems(json!({"pattern": pattern}), json!(bad)).len(), 1, "{pattern}");
    }
}

#[test]
fn a_schema_that_cannot_be_used_says_why() {
    let fault = |schema| Validator::new(&schema).err().unwrap().to_string();
    assert!(fault(json!({"properties": {"n": {"type": "int"}}})).contains("/properties/n/type must be one of"));
    assert!(fault(json!({"pattern": "("})).contains("/(/ is not a regular expression"));
    assert!(fault(json!("text")).contains("must be"));
    assert!(fault(json!({"$ref": "#/$defs/gone"})).contains("/$defs/gone"));
}

#[test]
fn a_remote_reference_is_never_fetched() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "{}").unwrap();
    let local = url::Url::from_file_path(&file).unwrap();
    for address in [format!("http://{}/schema", server.local_addr().unwrap()), local.into()] {
        assert!(matches!(Validator::new(&json!({"$ref": address})), Err(Fault::Invalid(_))));
    }
    assert!(server.accept().is_err());
}

#[test]
fn a_recursive_schema_checks_the_deepest_value() {
    let tree = json!({"anyOf": [{"type": "integer"}, {"type": "array", "items": {"$ref": "#"}}]});
    assert!(problems(tree.clone(), nested(crate::json::MAX_DEPTH, json!(1), in_array)).is_empty());
    assert_eq!(problems(tree, nested(crate::json::MAX_DEPTH, json!("x"), in_array)).len(), 1);
}

/// Unbounded, each of these would run for hours or overflow the stack.
#[test]
fn schemas_built_to_be_slow_are_answered_or_refused() {
    let rejects = |name, schema: Value, value: Value| {
        let outcome = outcome(&schema, &value);
        let rejected = matches!(&outcome, Ok(problems) if !problems.is_empty());
        assert!(rejected || matches!(outcome, Err(Fault::TooCostly(_))), "{name}: {outcome:?}");
    };
    let text = json!("a".repeat(5000) + "!");
    let string = json!({"type": "string"});
    rejects("nested repeats", json!({"pattern": "^(a+)+$"}), text.clone());
    rejects("backtracking", json!({"pattern": r"^(a|a)*(?=b)\1$"}), text);
    rejects(
        "names",
        json!({"patternProperties": {r"^(a|a)*\1$": {}}, "additionalProperties": false}),
        json!({"a".repeat(60) + "!": 1}),
    );
    rejects("lookaheads", json!({"pattern": "(?:(?=(?:(?=(?:(?=a*!)a)*!)a)*!)a)*b"}), json!("a".repeat(5000) + "!"));
    let far = |next| nested(45, next, |inner| json!({"allOf": [inner]}));
    rejects("nested chain", chain(40, string.clone(), far), json!(1));
    rejects("fan-out", chain(60, string.clone(), |next| json!({"anyOf": [next, next]})), json!(1));
    rejects("conjunctions", chain(60, string.clone(), |next| json!({"allOf": [next, next]})), json!(1));
    let unevaluated = |next| json!({"anyOf": [next, next], "unevaluatedProperties": false});
    rejects("unevaluated", chain(60, json!({}), unevaluated), json!({"a": 1}));
    for length in [900, 1990, 50_000] {
        rejects("references", chain(length, string.clone(), |next| next), json!(1));
        rejects("long chain", chain(length, string.clone(), |next| json!({"allOf": [next, true]})), json!(1));
    }
    let looped = chain(900, json!({"type": "array", "items": {"$ref": "#"}}), |next| json!({"allOf": [next, true]}));
    rejects("deep loop", looped, nested(300, json!(1), in_array));
    for depth in [30, 49, 98, 300] {
        rejects(
            "deep schema",
            nested(depth, string.clone(), |inner| json!({"items": inner})),
            nested(depth, json!(1), in_array),
        );
    }
    let list = json!({"type": "array", "items": {"$ref": "#"}});
    rejects("recursive unions", json!({"oneOf": [list, list, list]}), nested(300, json!(1), in_array));
    rejects("cycle", json!({"type": "string", "anyOf": [{"$ref": "#"}, {"$ref": "#"}]}), json!(1));
    let many = (0..100_000).chain([0]).map(|n| json!({"a": n, "b": n})).collect();
    rejects("unique", json!({"uniqueItems": true}), many);
    rejects("many errors", json!({"items": string}), (0..100_000).collect());
}

#[test]
fn typed_input_is_checked_for_what_would_be_lost() {
    let schema = json!({"properties": {"to": {"format": "email"}}});
    let check = |text: &str| check_input(&CheckInput { schema: schema.clone(), text: text.into() });
    let lossy = check(
        r#"{"id": [9007199254740993, -123456789012345678901234], "fine": [9007199254740992, 1e30], "a": 1, "a": 2, "to": "x"}"#,
    );
    assert_eq!(lossy.warnings.iter().map(|warning| &warning.path).collect::<Vec<_>>(), ["/id/0", "/id/1", "/a", "/to"]);
    assert_eq!(lossy.problems, []);

    let syntax = check("{\n\"é\": x}").syntax.unwrap();
    assert_eq!((syntax.line, syntax.column), (2, 6));
    assert!(check("[]").syntax.unwrap().message.contains("object"));
}

#[test]
fn examples_are_valid() {
    let strings = [
        r"^[A-Z]{3}-\d{4}$",
        r"^(?=.*\d)(?=.*[A-Z])(?=.*[!?])\S{10,}$",
        r"^\+?[1-9]\d{6,14}$",
        r"^#(?:[0-9a-f]{3}){1,2}$",
        r"^[α-ω]+$",
    ];
    let formats = ["date", "date-time", "time", "duration", "email", "hostname", "uri", "uuid", "ipv4", "ipv6"];
    let others = [
        json!({"type": "string", "pattern": "^[a-c]+$", "minLength": 20, "maxLength": 21}),
        json!({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 0.001}),
        json!({"type": "number", "minimum": 1.01, "multipleOf": 0.05}),
        json!({"type": "integer", "maximum": 50, "default": 100}),
        json!({"type": "integer", "minimum": 1767225600000000_u64}),
        json!({"type": "array", "items": {"enum": [1, 2, 3]}, "minItems": 3, "uniqueItems": true}),
        json!({"type": "array", "items": {"pattern": "^[A-Z]{3}$"}, "minItems": 3, "uniqueItems": true}),
        json!({"prefixItems": [{"type": "boolean"}, {"const": null}], "items": false}),
        json!({"type": "array", "contains": {"const": 7}}),
        json!({"oneOf": [{"type": "integer"}, {"type": "number"}, {"type": "string"}]}),
        json!({"allOf": [{"required": ["a"]}, {"properties": {"a": {"minimum": 5}}}]}),
        json!({"type": "object", "additionalProperties": {"type": "integer"}, "minProperties": 2}),
        json!({"properties": {"a": {}, "b": {}}, "oneOf": [{"required": ["a"]}, {"required": ["b"]}]}),
        json!({"type": "object", "if": {"required": ["a"]}, "then": {"required": ["b"]}, "required": ["a"]}),
        json!({"anyOf": [{"$ref": "#"}, {"type": "null"}]}),
        json!({"type": "array", "items": {"$ref": "#"}}),
    ];
    let strings = strings.map(|pattern| json!({"type": "string", "pattern": pattern}));
    for field in strings.into_iter().chain(formats.map(|format| json!({"format": format}))).chain(others) {
        let schema = json!({"type": "object", "properties": {"field": field}, "required": ["field"]});
        let made = example(&schema);
        assert_eq!(Validator::enforcing_formats(&schema).unwrap().check(&made), Ok(vec![]), "{field}: {made}");
    }
}

#[test]
fn an_example_prefers_what_the_schema_suggests() {
    let properties = json!({"a": {"default": 3}, "b": {"examples": ["x"]}, "c": {"type": ["null", "boolean"]}});
    assert_eq!(example(&json!({"properties": properties})), json!({"a": 3, "b": "x", "c": true}));
    assert_eq!(example(&json!({"type": "string", "format": "^([01][0-9]|2[0-3]):[0-5][0-9]$"})), "12:00");
    for hopeless in [Value::Null, json!(false), json!({"required": ["a"], "properties": {"a": {"$ref": "#"}}})] {
        assert_eq!(example(&hopeless), json!({}));
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn an_example_keeps_within_any_bounds(low in -1000..1000, span in 7..500, step in 1..7, whole: bool) {
        let kind = if whole { "integer" } else { "number" };
        let schema = json!({"type": kind, "exclusiveMinimum": low, "maximum": low + span, "multipleOf": step});
        prop_assert_eq!(outcome(&schema, &example(&schema)), Ok(vec![]));
    }
}
