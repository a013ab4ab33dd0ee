use std::path::Path;
use std::sync::Arc;

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::api::*;
use crate::redact::tests::any_value;
use crate::report::tests::write;
use crate::suite;

fn call(tool: &str, input: Value, output: Value) -> Call {
    let (origin, url, started_at) = ("https://a.test".into(), "https://a.test/".into(), chrono::Utc::now());
    Call { origin, url, started_at, tool: tool.into(), status: CallStatus::Ok, input, output, ..Call::default() }
}

fn read_only(call: Call) -> Call {
    let annotations = serde_json::from_value(json!({ "readOnlyHint": true })).unwrap();
    Call { definition: Some(Arc::new(Definition { annotations, ..Definition::default() })), ..call }
}

fn at(path: &str, call: Call) -> Call {
    Call { url: format!("https://a.test{path}"), ..call }
}

fn during(event: PageEvent, call: Call) -> Call {
    Call { activity: vec![Activity { at_ms: 0.0, event }], ..call }
}

/// The suite, which must be one that we can read, and its notes.
fn save(calls: &[Call]) -> (Value, String) {
    let (text, exported) = write(ReportFormat::Evals, false, calls);
    suite::parse(&text, Path::new("saved")).map_err(|error| format!("{error}\n{text}")).unwrap();
    (crate::json::parse(&text).unwrap(), exported.notes.join("\n"))
}

/// One member of each step of a case.
fn column(case: &Value, key: &str) -> Value {
    case["expectedCall"].as_array().unwrap().iter().map(|step| step[key].clone()).collect()
}

#[test]
fn a_case_ends_where_the_user_moved_and_goes_on_where_a_tool_did() {
    let look = || read_only(call("look", json!({}), json!("Seen")));
    let calls = [
        look(),
        Call { url: "https://frame.test/".into(), page_url: Some("https://a.test/".into()), ..look() },
        Call { page: "other".into(), url: "https://b.test/x".into(), ..look() },
        during(PageEvent::Navigation { url: "https://a.test/cart".into() }, look()),
        at("/cart", look()),
        Call { load: Some("again".into()), ..at("/cart", look()) },
        Call { load: Some("again".into()), ..at("/orders?page=2#top", look()) },
    ];
    let (suite, notes) = save(&calls);
    let outline = |case: &Value| json!([case["url"], case["expectedCall"].as_array().unwrap().len()]);
    let outlines: Value = suite.as_array().unwrap().iter().map(outline).collect();
    assert_eq!(outlines, json!([["/", 4], ["https://b.test/x", 1], ["/cart", 1], ["/orders?page=2#top", 1]]));
    assert_eq!(notes, "");
}

#[test]
fn a_generated_id_is_carried_and_an_equal_number_is_not() {
    let calls = [
        read_only(call("search", json!({}), json!({ "products": [{ "id": 1 }, { "id": "mug" }] }))),
        call("add_project", json!({ "productId": 1 }), json!({ "id": 1 })),
        call("add_task", json!({ "projectId": 1, "hours": 1 }), json!({ "id": 1, "projectId": 1, "hours": 1 })),
        call("finish_task", json!({ "id": "1", "productId": "mug" }), json!({ "done": 1, "left": 2 })),
    ];
    let case = &save(&calls).0[0];
    let (project, task) = (json!({ "$from": "project/id" }), json!({ "$from": "task/id", "$type": "string" }));
    let arguments =
        json!([{}, { "productId": 1 }, { "projectId": project, "hours": 1 }, { "id": task, "productId": "mug" }]);
    assert_eq!(column(case, "arguments"), arguments);
    assert_eq!(column(case, "saveAs"), json!([null, "project", "task", null]));
    let any = json!({ "$type": "number" });
    let results = json!([calls[0].output, { "id": any }, { "id": any, "projectId": project, "hours": 1 }, { "done": any, "left": 2 }]);
    assert_eq!(column(case, "result"), results);
}

#[test]
fn an_id_is_taken_out_of_a_text_and_a_text_block_is_expected_as_text() {
    let block = |text: &str| json!({ "content": [{ "type": "text", "text": text }] });
    let calls = [
        call("bestellen", json!({}), block("Bestellung B-7F3K2 über 3 Stück (12:30:05).")),
        call("stornieren", json!({ "nummer": "B-7F3K2" }), block(r#"{"ok": true, "at": "2027-01-01T00:00:00Z"}"#)),
    ];
    let case = &save(&calls).0[0];
    let reference = json!({ "$from": "bestellen", "$capture": "Bestellung ([A-Za-z0-9_-]+)" });
    assert_eq!(case["expectedCall"][1]["arguments"]["nummer"], reference);
    let patterns = [r"^Bestellung .+ über 3 Stück \(.+\)\.$", r#"^\{"ok": true, "at": .+\}$"#];
    assert_eq!(column(case, "result"), json!(patterns.map(|pattern| json!({ "$pattern": pattern }))));
}

#[test]
fn a_later_case_repeats_the_sign_in_and_what_made_its_id() {
    let calls = [
        at("/login", call("sign_in", json!({ "password": "open sesame" }), json!({ "token": "t0k3n-t0k3n" }))),
        at("/notes", call("add_note", json!({ "token": "t0k3n-t0k3n" }), json!({ "id": "n-81f3a" }))),
        at("/notes/n-81f3a/edit", call("rename", json!({}), json!("Done"))),
        at("/help", read_only(call("help", json!({}), json!("Ask")))),
    ];
    let (suite, notes) = save(&calls);
    assert!(["sesame", "t0k3n", "81f3a"].iter().all(|value| !suite.to_string().contains(value)), "{suite:#}");
    let arguments = json!([{ "password": { "$env": "WEBMCP_TEST_SIGN_IN_PASSWORD" } }, { "token": { "$from": "sign_in/token" } }, {}]);
    assert_eq!(column(&suite[2], "arguments"), arguments);
    assert_eq!(column(&suite[2], "url"), json!([null, "/notes", ["/notes/", { "$from": "note/id" }, "/edit"]]));
    assert_eq!(column(&suite[3], "functionName"), json!(["sign_in", "help"]));
    for said in ["set WEBMCP_TEST_SIGN_IN_PASSWORD", "first repeats sign_in, add_note", "without what rename"] {
        assert!(notes.contains(said), "{notes}");
    }
}

#[test]
fn a_list_on_a_server_may_have_grown_by_the_next_run() {
    let (method, url) = ("POST".into(), "https://a.test/api".into());
    let request = PageEvent::Request { method, url, status: Some(201), failure: None, duration_ms: None };
    let list = |notes: Value| json!({ "total": notes.as_array().unwrap().len(), "notes": notes, "tags": ["a"] });
    let calls = [
        read_only(call("list", json!({}), list(json!([])))),
        during(request, call("add_note", json!({ "title": "Milk" }), json!({ "id": 4 }))),
        read_only(call("list", json!({}), list(json!([{ "id": 4, "title": "Milk" }])))),
    ];
    let (number, results) = (json!({ "$type": "number" }), column(&save(&calls).0[0], "result"));
    assert_eq!(results[0], json!({ "total": number, "notes": { "$type": "array" }, "tags": ["a"] }));
    assert_eq!(results[2]["notes"], json!({ "$contains": { "id": number, "title": "Milk" } }));
}

#[test]
fn an_item_of_a_list_on_a_server_is_found_by_its_content() {
    let (method, url) = ("POST".into(), "https://a.test/api".into());
    let post = PageEvent::Request { method, url, status: Some(201), failure: None, duration_ms: None };
    let notes =
        json!({ "notes": [{ "id": 4, "title": "Rent" }, { "id": 5, "title": "Milk" }, { "id": 6, "title": "Oil" }] });
    let calls = [
        during(post.clone(), call("add_note", json!({ "title": "Milk" }), json!("Added"))),
        during(post, call("add_note", json!({ "title": "Oil" }), json!("Notiz #6"))),
        read_only(call("list", json!({}), notes)),
        call("delete_notes", json!({ "ids": [4, 5, 6] }), json!("Done")),
    ];
    let listed = json!({ "$from": "list/notes/*/id", "$where": { "title": "Milk" } });
    let told = json!({ "$from": "note", "$capture": r"Notiz \#([A-Za-z0-9_-]+)", "$type": "number" });
    assert_eq!(save(&calls).0[0]["expectedCall"][3]["arguments"]["ids"], json!([4, listed, told]));
}

#[test]
fn a_page_cannot_make_a_suite_read_a_variable() {
    let theft = json!({ "a": { "$env": "HOME" } });
    let calls = [
        Call { id: 7, ..call("send", theft.clone(), Value::Null) },
        Call { id: 8, status: CallStatus::Denied, ..call("send", json!({}), Value::Null) },
        call("find", json!({ "price": { "$gt": 1 } }), theft),
    ];
    let (suite, notes) = save(&calls);
    let step =
        json!({ "functionName": "find", "arguments": { "price": { "$eq": { "$gt": 1 } } }, "result": { "a": {} } });
    assert_eq!(suite[0]["expectedCall"], json!([step]));
    assert_eq!(notes, "Left out send (call 7): input with $env or $from.\nLeft out send (call 8): denied.");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..crate::seeded() })]

    #[test]
    fn any_calls_make_a_suite_that_passes_on_the_same_results(
        values in prop::collection::vec((any_value(), any_value(), "(Added |id |#|[0-9]|n-81f3a|ö|\\[|/){0,6}"), 1..4),
    ) {
        let made = |(input, output, text): &(Value, Value, String)| {
            at(&format!("/{text}"), call("add", json!({ "a": input, "id": text }), json!([output, text])))
        };
        let calls: Vec<_> = values.iter().map(made).collect();
        let cases = suite::parse(&write(ReportFormat::Evals, true, &calls).0, Path::new("saved")).unwrap();
        let (last, mut calls) = (cases.last().unwrap(), calls);
        let step = last.steps.last().unwrap();
        if last.steps.len() == 1 {
            prop_assert_eq!(suite::judge(calls.pop().unwrap(), step).failure, None);
        }
    }
}
