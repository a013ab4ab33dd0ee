use proptest::prelude::*;
use serde_json::json;

use super::*;

fn route() -> RouteTools {
    let tool = |name: &str, description: &str, input_schema| Definition {
        name: name.into(),
        description: description.into(),
        input_schema,
        ..Definition::default()
    };
    let parameters = json!({
        "title": { "type": "string" },
        "due": { "type": "string", "format": "date" },
        "list": { "$ref": "#/$defs/list" },
        "copies": { "type": "integer", "default": 1 },
        "tags": { "type": "array", "items": { "type": "string" } },
        "extra": { "type": "object" },
    });
    let lists = json!({ "list": { "enum": ["home", "work"] } });
    let tools = vec![
        tool(
            "add_task",
            "Adds a task to a list.",
            json!({ "properties": parameters, "required": ["title"], "$defs": lists }),
        ),
        tool("weather", "Gives the forecast.", Value::Null),
        tool("remove_task", "Removes a task from a list.", Value::Null),
    ];
    RouteTools { url: String::new(), tools }
}

fn drafted(written: Value) -> Result<Value, String> {
    let route = route();
    let task = Task::all(&route, |_| true)[0];
    Draft::read(&written, task).map(|draft| draft.case(task, "openai:m"))
}

#[test]
fn a_case_expects_what_the_request_states_and_no_more() {
    let arguments =
        json!({ "title": "Pay $5 (cash)", "due": "2031-01-02", "list": "work", "copies": 1, "tags": ["BILLS"] });
    let case =
        drafted(json!({ "request": "Note: pay $5 (cash) tomorrow, under bills", "arguments": arguments })).unwrap();
    let expected = json!({
        "title": { "$pattern": r"(?i)Pay \$5 \(cash\)" },
        "due": { "$type": "string" },
        "list": "work",
        "tags": [{ "$pattern": "(?i)BILLS" }],
    });
    assert_eq!(case["expectedCall"], json!([{ "functionName": "add_task", "arguments": expected }]));
}

#[test]
fn a_bad_draft_is_dropped_with_its_reason() {
    let with = |arguments| json!({ "request": "Note milk", "arguments": arguments });
    for (written, reason) in [
        (json!({ "request": { "$env": "HOME" } }), "it has no request"),
        (json!({ "request": "..." }), "it has no request"),
        (json!({ "request": "milk ".repeat(300) }), "longer than"),
        (json!({ "request": "Note\u{202e} milk" }), "hidden characters"),
        (json!({ "request": "Call add_task for milk" }), "gives away the name add_task"),
        (json!({ "request": "Note milk", "tool": "note" }), "there is no tool note"),
        (json!({ "request": "Note milk", "tool": "weather" }), "it calls weather, and was to call add_task"),
        (with(json!([])), "not an object"),
        (with(json!({})), "do not fit the schema"),
        (with(json!({ "title": "milk", "list": "shop" })), "do not fit the schema: /list"),
        (with(json!({ "title": "milk", "colour": "red" })), "there is no parameter colour"),
        (with(json!({ "title": "milk", "extra": { "a": [{ "$env": "HOME" }] } })), "directive"),
    ] {
        let outcome = drafted(written);
        assert!(outcome.as_ref().is_err_and(|said| said.contains(reason)), "{outcome:?} lacks {reason}");
    }
}

#[test]
fn a_near_miss_is_with_the_tool_that_shares_most_words() {
    let route = route();
    let prompt = Task::all(&route, |tool| tool.name == "add_task")[1].prompt(4, &[]);
    assert!(json!(prompt).to_string().contains("2 different requests that need add_task and not remove_task"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn whatever_is_kept_is_a_case_with_no_variable(
        title in r"[a-zé日 $^.*+?(){}\[\]|\\/#&~-]{1,12}",
        key in r"\$?(env|from|pattern|a)",
    ) {
        let arguments = json!({ "title": title, "extra": { &key: "HOME" } });
        let outcome = drafted(json!({ "request": format!("Note {title}!"), "arguments": arguments, "url": "/a", "then": 1 }));
        prop_assert_eq!(outcome.is_ok(), !key.starts_with('$'));
        for case in outcome.into_iter() {
            let cases = suite::parse(&json!([case]).to_string(), Path::new("a.json")).unwrap();
            prop_assert!(cases[0].variables.values.is_empty() && cases[0].url.is_none());
            prop_assert!(suite::matches(&cases[0].steps[0].arguments, &arguments));
        }
    }
}
