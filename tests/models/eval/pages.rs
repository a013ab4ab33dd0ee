//! Runs on a live page.

use super::*;

#[test]
fn a_run_is_judged_by_its_real_results_and_the_state_that_it_leaves() {
    let add = |title| json!(["add_note", { "title": title }]);
    let has_milk = json!({ "then": [{ "functionName": "list_notes", "result": { "notes": [{ "title": "Milk" }] } }] });
    let saved = json!({
        "expectedCall": [{ "functionName": "add_note", "saveAs": "note" }],
        "then": [{ "functionName": "get_note", "arguments": { "id": { "$from": "note/id" } } }],
    });
    let one = |call: Value| json!({ "expectedCall": [call] });
    let rows = [
        (case(json!([add("Milk")]), has_milk.clone()), "", ""),
        // It would find two notes if runs shared their storage.
        (case(json!(["list_notes", add("Tea"), "erase_all", add("Milk")]), has_milk.clone()), "", ""),
        (case(json!([add("Milk")]), has_milk.clone()), "", ""),
        (case(json!([add("Milk")]), saved), "", ""),
        (expecting(&["open_editor", "bold"], json!(["open_editor", "bold"])), "", ""),
        (expecting(&["subscribe"], json!([["subscribe", { "email": "a@example.com" }]])), "", ""),
        (case(json!(["sync"]), one(json!({ "functionName": "sync", "error": "down" }))), "", ""),
        (
            case(
                json!(["sync"]),
                one(json!({ "functionName": "sync", "result": { "error": { "$contains": "down" } } })),
            ),
            "",
            "",
        ),
        (
            case(json!([add("Tea")]), has_milk),
            "endState",
            "It called add_note. Afterwards, list_notes failed its check. In its result, notes is",
        ),
        (expecting(&["sync"], json!(["sync"])), "toolFailed", "The cloud is down"),
        (expecting(&["get_note"], json!([["get_note", { "id": "7" }]])), "toolFailed", "No such note"),
        (
            case(json!([add("Tea")]), one(json!({ "functionName": "add_note", "result": { "title": "Milk" } }))),
            "toolFailed",
            "title is \"Tea\"",
        ),
        (expecting(&["bold"], json!([])), "toolAbsent", "was not offered"),
        (case(json!([]), json!({ "url": "/gone", "expectedCall": null })), "toolAbsent", "404"),
        (
            case(json!([add("Milk"), "erase_all", "list_notes"]), json!({ "forbidden": ["erase_all"] })),
            "forbiddenTool",
            "",
        ),
    ];
    let report = expect_causes(&rows, "--url SITE", &obedient());
    let after_forbidden = &report["cases"][rows.len() - 1]["runs"][0]["calls"][2]["output"];
    assert_eq!(column(&after_forbidden["notes"], "title"), json!(["Milk"]));
    assert!(column(&report["tools"], "name").as_array().unwrap().contains(&json!("bold")));
}

#[test]
fn the_project_signs_in_and_no_secret_reaches_a_report_or_the_model() {
    let mut guest = expecting(&["sign_in", "who"], json!([]));
    guest["messages"] = json!([{ "role": "user", "content": { "$env": "GUEST_PASSWORD" } }]);
    let owner =
        json!({ "expectedCall": [{ "functionName": "who", "result": { "$contains": { "$env": "QA_PASSWORD" } } }] });
    // Only the model's call shows that this one is a password.
    let mut plain = guest.clone();
    plain["messages"][0]["content"] = json!("sesam-1234");
    let folder = Folder::with(&[case(json!(["who"]), owner), plain, guest]);
    let setup = json!([{ "functionName": "sign_in", "arguments": { "password": { "$env": "QA_PASSWORD" } } }]);
    folder.write("webmcp.config.json", json!({ "url": folder.site.origin(), "setup": setup, "evals": { "runs": 2 } }));
    let model = ScriptedModel::start(Provider::Anthropic, |request| match (request.prompt(), &request.results()[..]) {
        (prompt, _) if prompt.starts_with('[') => obey(request),
        (password, []) => Answer::call("sign_in", json!({ "password": password })),
        (_, [_]) => Answer::call("who", json!({})),
        (_, results) => Answer::text(results[1]),
    });

    let outcome = folder.run("eval evals.json --json --junit junit.xml --record recording.json", Some(&model));
    assert_eq!((outcome.code, &outcome.json()["passedRuns"]), (0, &json!(6)), "{outcome:?}");
    let sent = format!("{:?}", model.requests());
    assert!(sent.contains("You came with guest-0815") && !sent.contains("zi-4711"));
    let replayed = folder.run("eval evals.json --json --replay recording.json", None);
    assert_eq!(replayed.code, 0, "{replayed:?}");
    for text in [format!("{outcome:?}{replayed:?}"), folder.read("junit.xml"), folder.read("recording.json")] {
        assert!(["zi-4711", "guest-0815", "sesam-1234"].iter().all(|secret| !text.contains(secret)), "{text}");
    }
}
