//! Verdicts, rates and reports, on a tools file.

use std::sync::atomic::{AtomicUsize, Ordering};

use webmcp::api::Message;

use super::*;

#[test]
fn each_failure_has_its_cause() {
    let find = |keys: Value| {
        let mut call = json!({ "functionName": "find" });
        call.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
        call
    };
    let mug =
        json!({ "expectedCall": [find(json!({ "arguments": { "filter": { "word": { "$pattern": "(?i)mug" } } } }))] });
    let chain = json!({ "expectedCall": [
        find(json!({ "mockOutput": { "id": 7 }, "saveAs": "found", "result": { "id": 7 } })),
        { "functionName": "buy", "arguments": { "id": { "$from": "found/id" } } },
    ] });
    let loose = json!({ "expectedCall": [
        { "unordered": [find(json!({})), { "functionName": "refund", "optional": true }] },
        { "functionName": "buy" },
    ] });
    let rows = [
        (case(json!([["find", { "filter": { "word": "Mugs" }, "page": 1 }]]), mug.clone()), "", ""),
        (case(json!(["find", ["buy", { "id": "LAST" }]]), chain.clone()), "", ""),
        (case(json!(["find", "buy"]), loose), "", ""),
        (expecting(&[], json!([])), "", ""),
        (expecting(&["find"; 6], json!(vec!["find"; 9])), "", ""),
        (case(json!(["find", "buy"]), json!({ "forbidden": ["refund"] })), "", ""),
        (expecting(&["find"], json!(["buy"])), "wrongTool", "It called buy, but should call find."),
        (expecting(&["find"], json!(["search"])), "wrongTool", "search (no such tool)"),
        (
            case(json!([["find", { "filter": { "word": "cup" } }]]), mug.clone()),
            "wrongArgument",
            r#"filter/word is "cup""#,
        ),
        (case(json!(["find"]), mug), "wrongArgument", "filter is missing"),
        (case(json!(["find", ["buy", { "id": 8 }]]), chain), "wrongArgument", "id is 8, but should be 7"),
        (expecting(&["find"], json!([["find", "{\"word\": "]])), "wrongArgument", "no JSON object"),
        (expecting(&["find"], json!(["find", "invented"])), "extraCall", "invented (no such tool) after find"),
        (expecting(&["find"], json!(["buy", "find"])), "extraCall", "It called buy before find."),
        (case(json!(["buy"]), json!({ "expectedCall": null })), "extraCall", "no call was expected"),
        (expecting(&["find", "buy"], json!(["find"])), "noCall", "no call after find, but should call buy"),
        (expecting(&["ship"], json!(["ship"])), "toolAbsent", "It had find, buy, refund."),
        (case(json!(["find"]), json!({ "expectedCall": [find(json!({ "result": 1 }))] })), "toolFailed", "mockOutput"),
        (case(json!(["find", "refund"]), json!({ "forbidden": ["refund"] })), "forbiddenTool", "refund"),
        (expecting(&["find"; 7], json!(vec!["find"; 7])), "stepLimit", "in step 6"),
        (case(json!(vec!["find"; 7]), json!({ "forbidden": ["refund"] })), "stepLimit", "in step 6"),
    ];
    let report = expect_causes(&rows, "--tools tools.json", &obedient());
    let run = &report["cases"][1]["runs"][0];
    assert_eq!((column(&run["calls"], "output"), &run["text"]), (json!([{ "id": 7 }, {}]), &json!(SAID)));
    assert_eq!(
        report["confusion"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["called"] == "buy" && it["expected"] == "find")
            .unwrap()["runs"],
        2
    );
}

#[test]
fn rates_set_the_exit_status_and_the_report_says_what_to_change() {
    let asked = AtomicUsize::new(0);
    let model = ScriptedModel::start(Provider::OpenAi, move |request| match request.prompt() {
        "\"sometimes\"" if request.results().is_empty() => Answer::call(
            if asked.fetch_add(1, Ordering::SeqCst).is_multiple_of(4) { "refund" } else { "buy" },
            json!({}),
        ),
        _ => obey(request),
    });
    let state = case(json!([]), json!({ "name": "State", "then": [{ "functionName": "find" }] }));
    let typo = case(json!([]), json!({ "forbidden": ["refnud"] }));
    let folder = Folder::with(&[expecting(&["buy"], json!("sometimes")), typo, state, json!({ "expectedCall": null })]);

    let outcome = folder.on_file("--runs 4 --junit junit.xml", &model);
    assert_eq!(outcome.code, 1);
    let parts = ["3/4  75% (30–95%)", "wrong tool in 1 run", SAID, "Confused tools", "an estimate", "needs a page"];
    expect_text(&outcome.stdout, &parts);
    expect_text(&outcome.stdout, &["7 of 8 runs passed, 88%", "2 cases skipped", "1200 tokens in, 120 out"]);
    expect_text(&outcome.stderr, &[&model.base_url(), "refnud is forbidden, but no run was offered it"]);
    expect_text(
        &folder.read("junit.xml"),
        &[r#"tests="4""#, r#"failures="1""#, "It called refund, but should call buy"],
    );

    assert_eq!(folder.on_file("--runs 4 --min-pass 88%", &model).code, 1);
    let outcome = folder.on_file("--runs 4 --min-pass 0.875 --json --junit junit.xml", &model);
    let report = outcome.json();
    assert_eq!((outcome.code, column(&report["cases"], "passRate")), (0, json!([0.75, 1.0, null, null])));
    assert_eq!(column(&report["cases"][0]["runs"], "index"), json!([0, 1, 2, 3]));
    assert!(
        report["tools"].as_array().unwrap().iter().all(|tool| (15..40).contains(&tool["tokens"].as_u64().unwrap()))
    );
    assert!(!folder.read("junit.xml").contains("<failure"));

    // GitHub Actions would obey a command among the model's words.
    let mut command = folder.command("eval evals.json --tools tools.json --runs 4", Some(&model));
    let printed = Outcome::of(command.env("GITHUB_ACTIONS", "true").spawn().unwrap()).stdout;
    let token = printed.lines().next().and_then(|line| line.strip_prefix("::stop-commands::")).unwrap();
    assert!(printed.ends_with(&format!("::{token}::\n")), "{printed}");

    // Nothing is scored.
    assert_eq!(folder.on_file("--grep state --min-pass 0", &model).code, 1);
}

#[test]
fn history_and_overrides_reach_the_model_in_each_wire_format() {
    let mut case = expecting(&["find"], json!(["search"]));
    let earlier = [
        json!({ "role": "system", "type": "message", "content": "Sei knapp." }),
        json!({ "role": "user", "type": "message", "content": "Hallo" }),
        json!({ "role": "model", "type": "functioncall", "name": "find", "arguments": { "word": "Tee" } }),
        json!({ "role": "model", "type": "functioncall", "name": "buy", "arguments": {} }),
        json!({ "role": "user", "type": "functionresponse", "name": "find", "response": { "result": "Sencha" } }),
        json!({ "role": "user", "type": "functionresponse", "name": "buy", "response": { "paid": 4 } }),
        json!({ "role": "model", "type": "message", "content": "Gekauft." }),
    ];
    case["messages"].as_array_mut().unwrap().splice(..0, earlier);
    let folder = Folder::with(&[case]);
    folder.write("words.json", json!({ "find": { "name": "search", "description": "Sucht." } }));
    for provider in Provider::ALL {
        let model = ScriptedModel::start(provider, obey);
        let outcome = folder.on_file("--runs 1 --override words.json --today 2026-01-19 --json", &model);
        assert_eq!(outcome.code, 0, "{provider}: {outcome:?}");
        assert_eq!(column(&outcome.json()["cases"][0]["runs"][0]["calls"], "tool"), json!(["find"]));

        let first = model.requests().remove(0);
        expect_text(&first.system, &["Monday, 2026-01-19", "Sei knapp."]);
        assert_eq!((first.tool_names(), &*first.tools[0].description), (vec!["search", "buy", "refund"], "Sucht."));
        let Message::Assistant { calls, .. } = &first.messages[1] else { panic!("{:?}", first.messages) };
        assert_eq!(calls.iter().map(|call| &call.name).collect::<Vec<_>>(), ["search", "buy"]);
        assert!(matches!(&first.messages[2], Message::Tool { text, .. } if text.contains("Sencha")), "{provider}");
    }
}

#[test]
fn bad_input_is_refused_before_any_request() {
    let (model, sound) = (obedient(), expecting(&["find"], json!([])));
    let with_messages = |messages: Value| json!({ "expectedCall": null, "messages": messages });
    let rows = [
        (json!({ "expectedCall": null }), "", "has nothing to ask a model"),
        (with_messages(json!("Hi")), "", "in case 1, messages must be an array"),
        (with_messages(json!([{ "role": "human", "content": "Hi" }])), "", "message 1 has the role \"human\""),
        (with_messages(json!([{ "type": "functionresponse", "name": "find" }])), "", "answers no functioncall"),
        (with_messages(json!([{ "role": "user", "content": { "$env": "NOT_SET" } }])), "", "NOT_SET, which is not set"),
        (case(json!([]), json!({ "then": [] })), "", "nothing is expected"),
        (sound.clone(), "--grep other", "No case that has messages"),
        (sound.clone(), "--min-pass 90", "a rate from 0 to 1"),
        (sound.clone(), "--runs 0", "--runs"),
        (sound.clone(), "--override words.json", "Write \"find\""),
        (sound.clone(), "--junit words.json/junit.xml", "its folder does not exist"),
        (sound.clone(), "--junit evals.json", "may be a suite"),
        (sound.clone(), "--record evals.json", "evals.json"),
        (sound, "--replay tools.json", "tools.json"),
    ];
    let folder = Folder::with(&[]);
    folder.write("words.json", json!({ "fnid": { "description": "Finds." } }));
    for (case, options, message) in rows {
        folder.write("evals.json", json!([case]));
        let outcome = folder.on_file(options, &model);
        assert!(outcome.code == 2 && outcome.stderr.contains(message), "{case} {options}: {outcome:?}");
    }
    assert_eq!(model.requests().len(), 0);
}
