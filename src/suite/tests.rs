use proptest::prelude::*;
use serde_json::{Value, json};

use super::matcher::matches;
use super::*;
use crate::api::*;
use crate::schema::Shape;

fn concrete(expected: &Value, schema: &Value) -> Value {
    arguments::concrete(expected, "", &Shape::of(schema)).unwrap()
}

fn judge(output: Value, expected: Option<Value>) -> StepReport {
    let step = Step { result: expected, ..Step::default() };
    verdict::of_call(Call { status: CallStatus::Ok, output, ..Call::default() }, &step)
}

#[test]
fn each_kind_of_expectation_tells_a_match_from_a_miss() {
    let cases = [
        (json!({"a": 1}), json!({"a": 1.0, "b": 2}), json!({"b": 2})),
        (json!({}), json!({"a": 1}), json!([])),
        (json!([1, {"$any": true}]), json!([1, null]), json!([1])),
        (json!({"$pattern": "(?i)^red"}), json!("RED dress"), json!("a red")),
        (json!({"$pattern": "(?gis)^a.B"}), json!("A\nb"), json!("ab")),
        (json!({"$pattern": "(?m)^b$"}), json!("a\nb\nc"), json!("ab\nc")),
        (json!({"$eq": {"$gt": 1}}), json!({"$gt": 1}), json!(2)),
        (json!({"$contains": "ed"}), json!("red"), json!("RED")),
        (json!({"$gt": 1, "$lte": 2}), json!(2), json!(1)),
        (json!({"$gte": 1, "$lt": 2}), json!(1), json!("1")),
        (json!({"$type": "number"}), json!(1), json!("1")),
        (json!({"$type": "object"}), json!({}), json!([])),
        (json!({"$oid": "a"}), json!({"$oid": "a"}), json!("a")),
    ];
    for (expected, hit, miss) in cases {
        assert!(matches(&expected, &hit) && !matches(&expected, &miss), "{expected}");
    }
}

#[test]
fn a_matcher_among_the_arguments_becomes_a_fitting_value() {
    let schema = json!({"properties": {"size": {"enum": ["Small", "Large"]}, "to": {"format": "email"}}});
    let arguments = json!({
        "query": {"$pattern": "(?i)red.*dress"},
        "size": {"$pattern": "(?i)large"},
        "startDate": {"$type": "string"},
        "to": {"$any": true},
        "lines": [{"count": {"$gt": 2}, "note": {"$contains": "gift"}}],
    });
    let expected = json!({
        "query": "red dress",
        "size": "Large",
        "startDate": chrono::Local::now().date_naive().succ_opt(),
        "to": "user@example.com",
        "lines": [{"count": 3, "note": "gift"}],
    });
    assert_eq!(concrete(&arguments, &schema), expected);
}

#[test]
fn a_result_that_reports_a_failure_fails_unless_it_is_the_one_expected() {
    let blocks = json!({"content": [{"type": "text", "text": "Error: no"}]});
    for output in
        [json!({"isError": true}), json!({"success": false}), json!({"error": "no"}), json!("ERROR: no"), blocks]
    {
        assert!(judge(output.clone(), None).failure.is_some(), "{output}");
        assert!(judge(output.clone(), Some(json!({"$any": true}))).failure.is_some(), "{output}");
        assert_eq!(judge(output.clone(), Some(output)).failure, None);
    }
    assert_eq!(judge(json!({"error": null, "success": true}), None).failure, None);
}

#[test]
fn a_refusal_is_found_in_any_wrapping_and_data_is_not_mistaken_for_one() {
    let wrappings = |result: &Value| {
        let blocks = json!({"content": [{"text": "Result:"}, {"type": "text", "text": result.to_string()}]});
        [result.clone(), json!(result.to_string()), blocks, json!({"content": [], "structuredContent": result})]
    };
    let refusals = [
        json!({"ok": false}),
        json!({"success": false}),
        json!({"isError": true}),
        json!({"isError": 1}),
        json!({"error": {"code": "NOT_READY"}}),
        json!({"error": true, "message": "No."}),
        json!({"status": "Failed", "reason": "No."}),
        json!({"data": null, "errors": [{"message": "No."}]}),
    ];
    for output in refusals.iter().flat_map(wrappings).chain([json!("Failed to save.")]) {
        assert!(judge(output.clone(), None).failure.is_some(), "{output}");
        assert_eq!(judge(output.clone(), Some(output)).failure, None);
    }
    let data = [
        json!({"ok": true, "error": false, "errors": []}),
        json!({"payment": 7, "status": "failed"}),
        json!({"mean": 4, "error": 0.5}),
        json!({"checked": 3, "errors": ["Line 2 is empty."]}),
    ];
    for output in data.iter().flat_map(wrappings) {
        assert_eq!(judge(output, None).failure, None);
    }
    let refused = |error| judge(json!({"ok": false, "error": error}), Some(json!({"error": {"$type": "null"}})));
    assert!(refused(Value::Null).failure.is_some());
    assert_eq!(judge(json!({"error": "Scan first."}), Some(json!({"error": {"$contains": "Scan"}}))).failure, None);
}

#[test]
fn a_result_is_read_as_googles_runner_reads_it() {
    let blocks = json!({"content": [{"type": "text", "text": r#"{"a": 1}"#}, {"type": "text", "text": "More"}]});
    for expected in [json!(r#"{"a": 1}"#), json!({"$pattern": r"1\}$"}), json!({"a": 1}), json!({"$contains": "More"})]
    {
        assert_eq!(judge(blocks.clone(), Some(expected)).failure, None);
    }
    assert_eq!(judge(json!("Errors: 0"), None).failure, None);
    assert!(judge(json!({"error": ""}), None).failure.is_some());
}

#[test]
fn only_a_tools_own_failure_is_an_expected_error_and_a_pending_form_must_be_expected() {
    let error = Some(CallError { message: "Timed out".into(), stack: None });
    let canceled = Call { status: CallStatus::Canceled, error, ..Call::default() };
    let any_error = Step { error: Some(json!({"$any": true})), ..Step::default() };
    assert!(verdict::of_call(canceled.clone(), &any_error).failure.is_some());
    let pending = |step: &Step| verdict::of_call(Call { awaits_person: true, ..canceled.clone() }, step).failure;
    assert!(pending(&any_error).is_some() && pending(&Step::default()).is_some());
    assert_eq!(pending(&Step { result: Some("pending form submission".into()), ..Step::default() }), None);
}

#[test]
fn a_reference_finds_an_item_by_its_content_and_a_number_in_a_text() {
    let mut saved = saved::Saved::default();
    let output = json!({"notes": [{"id": 1, "title": "Milk"}, {"id": 2, "title": "Oil"}], "said": "Added #7."});
    saved.keep(&Step { save_as: Some("list".into()), ..Step::default() }, &output);
    let fill = |arguments| saved.fill(&Step { arguments, ..Step::default() }).map(|step| step.arguments);
    assert_eq!(fill(json!({"$from": "list/notes/*/id", "$where": {"title": "Milk"}})), Ok(json!(1)));
    assert_eq!(fill(json!({"$from": "list/said", "$capture": r"#(\d+)", "$type": "number"})), Ok(json!(7)));
    assert!(fill(json!({"$from": "list/notes/*/id", "$where": {"title": "Tea"}})).unwrap_err().contains("Tea"));
}

#[test]
fn data_with_dollar_keys_is_no_misspelt_matcher() {
    for key in ["$oid", "$date", "$ref", "$set", "$ne", "$env", "$from"] {
        assert_eq!(matcher::check(&json!({key: "a", "$and": []})), Ok(()));
    }
}

#[test]
fn a_diff_shows_only_what_broke_the_expectation() {
    let report = judge(json!({"id": 7, "more": 1, "total": 5}), Some(json!({"id": {"$gt": 0}, "total": 4})));
    let changed = report.diff.iter().filter(|line| line.side != DiffSide::Both).map(|line| line.text.trim());
    assert_eq!(changed.collect::<Vec<_>>(), [r#""total": 4"#, r#""total": 5"#]);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_range_gets_a_number_inside_it(low in -100.0..100.0f64, span in 0.001..10.0f64) {
        let number = concrete(&json!({"$gt": low, "$lt": low + span}), &Value::Null).as_f64().unwrap();
        prop_assert!(low < number && number < low + span);
    }
}
