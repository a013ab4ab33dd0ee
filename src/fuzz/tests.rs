use proptest::prelude::*;
use serde_json::{Value, json};

use super::inputs::{Input, MAX_BYTES, MAX_INPUTS, inputs};
use super::oracle::{Oracle, Validity};
use super::runner::Attempt;
use super::shrink::shrink;
use super::verdict::judge;
use crate::api::{Call, CallError, CallStatus};
use crate::json::size;

fn made(schema: &Value, seed: u64) -> Vec<Input> {
    inputs(schema, &Oracle::new(schema).unwrap(), seed)
}

fn with_parameter(parameter: Value) -> Value {
    json!({"type": "object", "properties": {"x": parameter}, "required": ["x"]})
}

fn has(all: &[Input], value: Value, validity: Validity) -> bool {
    all.contains(&Input { value, validity })
}

/// Schemas that some value satisfies.
fn schemas() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        (-50..50, 0..50).prop_map(|(low, span)| json!({"type": "integer", "minimum": low, "maximum": low + span})),
        (0..5, 0..9).prop_map(|(low, span)| json!({"type": "string", "minLength": low, "maxLength": low + span})),
        Just(json!({"type": "number", "exclusiveMinimum": 0, "multipleOf": 0.25})),
        Just(json!({"type": "string", "pattern": "^[A-Z]{2}-\\d+$"})),
        Just(json!({"type": "string", "format": "date"})),
        Just(json!({"enum": ["a", 2, null]})),
        Just(json!({"type": "boolean"})),
    ];
    let part = leaf.prop_recursive(3, 10, 3, |inner| {
        let members = prop::collection::btree_map("[a-cé/~0]{0,2}", inner.clone(), 0..3);
        prop_oneof![
            (inner.clone(), 0..3)
                .prop_map(|(items, least)| json!({"type": "array", "items": items, "minItems": least})),
            prop::collection::vec(inner, 1..3).prop_map(|branches| json!({"anyOf": branches})),
            (members, any::<bool>()).prop_map(|(members, open)| {
                let required = Vec::from_iter(members.keys().take(1));
                json!({"type": "object", "properties": members, "required": required, "additionalProperties": open})
            }),
        ]
    });
    part.prop_map(with_parameter)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..crate::seeded() })]

    #[test]
    fn inputs_repeat_with_their_seed_and_another_validator_agrees_on_them(schema in schemas(), seed: u64) {
        let (all, other) = (made(&schema, seed), jsonschema::validator_for(&schema).unwrap());
        prop_assert_eq!(&all, &made(&schema, seed));
        prop_assert!(all.len() <= MAX_INPUTS);
        prop_assert!(all[0].validity == Validity::Valid && all.iter().any(|it| it.validity == Validity::Invalid));
        for Input { value, validity } in all.iter().filter(|input| input.validity != Validity::Doubtful) {
            prop_assert!(value.is_object());
            prop_assert_eq!(other.is_valid(value), *validity == Validity::Valid, "{}", value);
        }
    }

    #[test]
    fn each_limit_is_met_and_passed_by_one(low in 1..40usize, span in 0..40usize, seed: u64) {
        let high = low + span;
        let limited = [
            json!({"type": "integer", "minimum": low, "maximum": high}),
            json!({"type": "string", "minLength": low, "maxLength": high}),
            json!({"type": "array", "items": {"type": "integer"}, "minItems": low, "maxItems": high}),
        ];
        for parameter in limited {
            let all = made(&with_parameter(parameter), seed);
            let measure = |x: &Value| x.as_str().map(str::len).or(x.as_array().map(Vec::len)).map_or(x.clone(), Value::from);
            for (n, is_valid) in [(low - 1, false), (low, true), (high, true), (high + 1, false)] {
                let is_it = |it: &Input| measure(&it.value["x"]) == n && (it.validity == Validity::Valid) == is_valid;
                prop_assert!(all.iter().any(is_it), "{} of {:?}", n, all);
            }
        }
    }

    #[test]
    fn shrinking_keeps_the_validity_and_never_grows(schema in schemas(), pick: prop::sample::Index) {
        let (all, oracle) = (made(&schema, 0), Oracle::new(&schema).unwrap());
        let Input { value, validity } = pick.get(&all);
        let smallest = futures::executor::block_on(shrink(value.clone(), &oracle, 30, async |_| Ok(true)));
        prop_assert_eq!(oracle.validity(&smallest), Some(*validity));
        prop_assert!(size(&smallest) <= size(value));
    }
}

#[test]
fn shrinking_leaves_only_what_the_fault_needs() {
    let input = json!({"a": [1, 2], "text": "C++ (50%) and more", "n": 4_294_967_296u64, "z": true});
    let fails = async |it: &Value| Ok(it["text"].to_string().contains('(') && it["n"].as_u64() > Some(99));
    let smallest = futures::executor::block_on(shrink(input, &Oracle::new(&Value::Null).unwrap(), 500, fails));
    assert_eq!(smallest, json!({"text": "(", "n": 100}));
}

#[test]
fn a_missed_format_or_a_null_for_an_option_is_doubtful() {
    let all = made(&json!({"properties": {"day": {"type": "string", "format": "date"}}}), 0);
    assert!(has(&all, json!({"day": ""}), Validity::Doubtful) && has(&all, json!({"day": null}), Validity::Doubtful));
    assert!(has(&made(&with_parameter(json!({"type": "string"})), 0), json!({"x": null}), Validity::Invalid));
}

#[test]
fn every_branch_and_choice_is_taken_and_seeds_differ() {
    let kind =
        |name: &str| json!({"properties": {"kind": {"const": name}, name: {"enum": [1, 2, 3]}}, "required": ["kind"]});
    let all = made(&json!({"oneOf": [kind("a"), kind("b")]}), 0);
    for (name, choice) in ["a", "b"].into_iter().flat_map(|name| [1, 2, 3].map(|choice| (name, choice))) {
        assert!(has(&all, json!({"kind": name, name: choice}), Validity::Valid), "{name} {choice}");
    }
    let schema = with_parameter(json!({"type": "string", "pattern": "^[a-z]{3}[0-9]{3}$"}));
    assert_ne!(made(&schema, 1), made(&schema, 2));
}

#[test]
fn huge_recursive_and_absent_schemas_give_a_bounded_list() {
    let wide: Value = (0..500).map(|at| (format!("p{at}"), json!({"type": "string", "maxLength": 1e9}))).collect();
    for schema in [
        json!({"type": "object", "properties": wide}),
        json!({"properties": {"left": {"$ref": "#"}, "all": {"type": "array", "items": {"$ref": "#"}, "maxItems": 9000}}}),
        with_parameter(json!({"$ref": "#"})),
        with_parameter(json!({"type": "array", "minItems": 1e12})),
        Value::Null,
    ] {
        let all = made(&schema, 0);
        assert!((1..=MAX_INPUTS).contains(&all.len()) && all.iter().all(|input| size(&input.value) <= MAX_BYTES));
    }
}

fn verdict(input: Value, thrown: Option<&str>, output: Value) -> &'static str {
    let status = if thrown.is_some() { CallStatus::Error } else { CallStatus::Ok };
    let error = thrown.map(|message| CallError { message: message.into(), stack: None });
    let call = Call { input, status, error, output, ..Call::default() };
    let schema = json!({"properties": {"productId": {"type": "string"}}});
    let attempt = Attempt { call, was_interrupted: false, page_crashed: false };
    judge(&attempt, &Oracle::new(&schema).unwrap()).map_or("", |fault| fault.rule.id)
}

#[test]
fn a_thrown_error_is_judged_by_its_words() {
    let both = |message| [json!("a"), json!(1)].map(|id| verdict(json!({"productId": id}), Some(message), Value::Null));
    for helpful in [
        "Error: No product with that id",
        "Error: Not found",
        "TypeError: productId must be a string",
        "Error: Invalid product_id",
        "Error: Unknown product",
        "Error: Dieses Produkt gibt es nicht",
        "Error: 商品が見つかりません",
    ] {
        assert_eq!(both(helpful), ["", ""], "{helpful}");
    }
    for useless in [
        "TypeError: Cannot read properties of undefined (reading 'productId')",
        "TypeError: productId.trim is not a function",
        "SyntaxError: Invalid regular expression: /(/: Unterminated group",
        "RangeError: Invalid time value",
        "Error",
        "Error: boom",
        "Error: Something went wrong, please try again later.",
        "Error: Ungültige Eingabe",
        "[object Object]",
    ] {
        assert_eq!(both(useless), ["crash", "unhelpful-error"], "{useless}");
    }
}

#[test]
fn a_returned_refusal_is_no_success() {
    let of_invalid = |output| verdict(json!({"productId": 1}), None, output);
    assert_eq!(of_invalid(json!({"products": []})), "accepted-invalid-input");
    assert_eq!(of_invalid(json!("productId must be a string")), "");
    assert_eq!(of_invalid(json!({"error": "Invalid input", "issues": [{"path": ["productId"]}]})), "");
    for vague in [json!({"ok": false}), json!({"error": "oops", "code": 400}), json!("Error: invalid input")] {
        assert_eq!(of_invalid(vague.clone()), "unhelpful-error", "{vague}");
    }
}
