use serde_json::json;
use webmcp::api::Message;

use super::*;
use crate::support::model::Hold;
use crate::support::{Chromium, Outcome, Running, tool_script, wait_until};

fn is_on_disk(stage: &Stage, words: &str) -> bool {
    let files = std::fs::read_dir(stage.inspector.home()).unwrap();
    let mut contents = files.filter_map(|file| std::fs::read(file.unwrap().path()).ok());
    contents.any(|bytes| bytes.windows(words.len()).any(|window| window == words.as_bytes()))
}

fn titles(stage: &Stage) -> Vec<Value> {
    stage.inspector.list(&["chat", "--list"]).iter().map(|summary| summary["title"].clone()).collect()
}

#[test]
fn a_conversation_outlives_a_crash_in_mid_call() {
    let ((stage, _tab), model) = (shop(), obedient());
    let mut running = Running::start(command(&stage, &model, &["add {}; hang {}"]));
    wait_until("the second call to be saved", || {
        stage.inspector.run(&["chat", "--show", "last"]).stdout.contains("→ hang")
    });
    running.child.kill().unwrap();
    stage.inspector.kill_service();
    stage.attach();
    stage.tool("add");
    assert_eq!(stage.inspector.json(&["chat", "--show", "last"])["transcript"]["ending"]["kind"], "stopped");

    // It remembers its model and its page.
    let id = stage.inspector.list(&["chat", "--list"])[0]["id"].as_str().unwrap().to_owned();
    assert_eq!(stage.inspector.json(&["chat", "Again", "--continue", &id[..8]])["text"], "You said: Again");
    let messages = last_request(&model).messages;
    assert!(matches!(&messages[4], Message::Tool { text, .. } if text.contains("may have run")), "{messages:?}");
}

#[test]
fn deleting_and_forgetting_leave_nothing_on_disk() {
    let ((stage, _tab), model) = (shop(), obedient());
    let prompts = ["Keep this", r#"add {"item": "zebrafish"}"#, "About my xylophone"];
    prompts.iter().for_each(|prompt| _ = chat(&stage, &model, &[prompt]));
    assert_eq!(titles(&stage), [prompts[2], prompts[1], prompts[0]]);
    assert!(is_on_disk(&stage, "zebrafish") && is_on_disk(&stage, "xylophone"));

    stage.inspector.json(&["chat", "--delete", "last"]);
    assert!(!is_on_disk(&stage, "xylophone"));
    assert_eq!(stage.inspector.json(&["forget", "tool:add"]), json!({ "deleted": 1, "conversations": 1 }));
    assert!(!is_on_disk(&stage, "zebrafish"));
    assert_eq!(titles(&stage), ["Keep this"]);

    // A turn that is under way must neither bring it back, nor be overwritten by another.
    let delete = || _ = stage.inspector.json(&["chat", "--delete", "last"]);
    let overtake = || _ = chat(&stage, &model, &["First", "--continue", "last"]);
    for (interfere, expected) in [(&overtake as &dyn Fn(), "continued elsewhere"), (&delete, "has been deleted")] {
        let (hold, steps) =
            (Hold::new(), || stage.inspector.json(&["chat", "--show", "last"])["transcript"]["steps"].clone());
        let (held, before) = (hold.clone(), steps());
        let slow = ScriptedModel::start(Provider::OpenAi, move |_| Answer::text("Late").held(&held));
        let child = command(&stage, &slow, &["Slow", "--continue", "last"]).spawn().unwrap();
        wait_until("the step to be saved", || steps() != before);
        interfere();
        hold.release();
        let outcome = Outcome::of(child);
        assert!(outcome.code != 0 && outcome.stderr.contains(expected), "{outcome:?}");
    }
    assert!(titles(&stage).is_empty() && !is_on_disk(&stage, "Keep this"));
    assert_eq!(stage.inspector.run(&["chat", "--show", "last"]).code, 4);
}

#[test]
fn a_conversation_becomes_a_case_that_passes_and_holds_no_secret() {
    let ((stage, _tab), model) = (shop(), obedient());
    let mut running = Running::start(command(&stage, &model, &["--json"]));
    let second = r#"sign_in {"password": "tr0ub4dor-3"}; fail {} & buy {}"#;
    for prompt in ["Hello", second, "notes_list {}"] {
        running.write(prompt);
        assert_eq!(running.stdout.json()["ending"]["kind"], "answered");
    }
    running.write("/save evals.json");
    let notes = running.stdout.json()["notes"].to_string();
    assert!(["Left out fail", "Left out buy", "SIGN_IN_PASSWORD"].iter().all(|it| notes.contains(it)), "{notes}");
    chat(&stage, &model, &["Thanks"]);
    stage.inspector.json(&["chat", "--export", "last", "-o", "evals.json", "--name", "No tool"]);

    let text = std::fs::read_to_string(stage.inspector.folder().join("evals.json")).unwrap();
    let [case, without_calls]: [Value; 2] = webmcp::json::parse(&text).unwrap();
    let said: Vec<_> = case["messages"].as_array().unwrap().iter().map(|message| &message["content"]).collect();
    assert_eq!(said, ["Hello", "You said: Hello", &second.replace("tr0ub4dor-3", "[redacted]"), "notes_list {}"]);
    let listing =
        json!({ "functionName": "notes.list", "arguments": {}, "result": ["größe"], "mockOutput": ["größe"] });
    assert_eq!((&case["name"], &case["expectedCall"][1]), (&json!("Hello"), &listing));
    assert_eq!((&without_calls["name"], &without_calls["expectedCall"]), (&json!("No tool"), &json!(null)));
    assert!(!text.contains("tr0ub4dor"));

    let mut test = stage.inspector.command(&["test", "evals.json", "--url", &stage.site.origin(), "--json"]);
    let report = Outcome::of(test.env("WEBMCP_TEST_SIGN_IN_PASSWORD", "another").spawn().unwrap()).json();
    assert_eq!([&report["passed"], &report["failed"], &report["skipped"]], [1, 0, 1]);
}

#[test]
fn a_log_that_cannot_be_written_costs_no_answer() {
    let (stage, model) = (Stage::unattached(Chromium::start()), obedient());
    std::fs::create_dir_all(stage.inspector.home()).unwrap();
    std::fs::write(stage.inspector.home().join("calls.sqlite"), "This is no database. ".repeat(100)).unwrap();
    stage.attach();
    let _tab = stage.open("/", &tool_script("add"));
    stage.tool("add");
    let outcome = Outcome::of(command(&stage, &model, &["Hello", "--json"]).spawn().unwrap());
    assert_eq!((outcome.code, &outcome.json()["text"]), (0, &json!("You said: Hello")));
    assert!(outcome.stderr.contains("not saved") && outcome.stderr.contains("is damaged"), "{outcome:?}");
}
