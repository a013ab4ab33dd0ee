use serde_json::json;
use webmcp::api::{Message, Provider};

use super::*;
use crate::support::model::{Ending, Fault, Hold};
use crate::support::{Outcome, Person, Running, on_terminal};

#[test]
fn a_call_is_made_logged_and_answered_in_each_wire_format() {
    let (stage, _tab) = shop();
    let mut last = Vec::new();
    // Each provider also gets the calls and results of those before it.
    for provider in Provider::ALL {
        let model = ScriptedModel::start(provider, obey);
        let turn =
            chat(&stage, &model, &[&[r#"add {"item": "mug"} & notes_list {}"#, "--show-sent"], &last[..]].concat());
        assert_eq!(turn["text"], r#"Done: {"added":"mug"} | ["größe"]"#, "{provider}");
        assert_eq!(of_calls(&turn, "tool"), ["add", "notes.list"]);
        assert_eq!(turn["usage"], json!({ "inputTokens": 200, "outputTokens": 20 }));
        assert_eq!(stage.last_call()["caller"], json!({ "kind": "agent", "name": format!("{provider}:scripted") }));

        assert_eq!((turn["sent"].as_array().unwrap().len(), model.requests().len()), (2, 2));
        for (shown, request) in turn["sent"].as_array().unwrap().iter().zip(model.requests()) {
            assert_eq!((&shown["system"], &shown["tools"]), (&json!(request.system), &json!(request.tools)));
            assert_eq!(shown["messages"].as_array().unwrap().len(), request.messages.len());
        }
        last = vec!["--continue", "last"];
    }
    assert_eq!((stage.log().len(), stage.inspector.list(&["chat", "--list"]).len()), (8, 1));
}

#[test]
fn words_stream_to_stdout_and_never_steer_the_terminal() {
    let ((stage, _tab), hold) = (shop(), Hold::new());
    let held = hold.clone();
    let model = ScriptedModel::start(Provider::OpenAi, move |request| match request.results()[..] {
        [] => Answer::text("One moment\nplease").and_call("add", json!({ "item": "\u{1b}]0;title\u{7}" })).held(&held),
        _ => Answer::text("Red \u{1b} [31m and \u{9b}2J\r over"),
    });
    let mut running = Running::start(command(&stage, &model, &["Go"]));
    running.stderr.skip_to(&format!("go to openai:scripted at {}", model.base_url()));
    running.stdout.skip_to("One moment");
    hold.release();
    assert_eq!(running.code(), Some(0));

    let Outcome { stdout, stderr, .. } = Outcome::of(command(&stage, &model, &["Go"]).spawn().unwrap());
    assert_eq!(stdout, "One moment\nplease\nRed \\u001b [31m and \\u009b2J\\u000d over\n");
    let shown = stage.inspector.run(&["chat", "--show", "last"]).stdout;
    for text in [stderr, shown] {
        assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{text:?}");
        assert!(["→ add {", "ok add", "2 steps, 200 tokens in, 20 out"].iter().all(|it| text.contains(it)), "{text}");
    }
}

#[test]
fn each_mistake_and_odd_result_gets_a_useful_answer() {
    let ((stage, mut tab), model) = (shop(), obedient());
    let turn = chat(&stage, &model, &[r#"buy {} & add {"item": 1} & fail {} & huge {} & picture {}"#]);
    assert_eq!(of_calls(&turn, "state"), ["unknownTool", "settled", "settled", "settled", "settled"]);
    let request = last_request(&model);
    let [invented, invalid, failed, huge, picture] = request.results()[..] else { panic!("{request:?}") };
    assert!(invented.contains("no tool named \"buy\"") && invented.contains("notes_list"), "{invented}");
    assert!(invalid.contains("Correct the input") && failed.contains("Out of stock"), "{invalid} {failed}");
    assert!(huge.len() < 66_000 && huge.ends_with("1000000 bytes, so this is only its start."));
    assert_eq!(picture, "[image/png is left out]\n{\"width\":1}");
    assert_eq!(stage.log(), ["add agent invalid", "fail agent error", "huge agent ok", "picture agent ok"]);

    let garbling = ScriptedModel::start(Provider::OpenAi, |request| match request.results()[..] {
        [] => Answer::malformed("add", "{\"item\": mug"),
        _ => Answer::text("Sorry"),
    });
    let turn = chat(&stage, &garbling, &["Go"]);
    assert_eq!(of_calls(&turn, "state"), ["malformed"]);
    assert!(last_request(&garbling).results()[0].ends_with("You wrote: {\"item\": mug"));
    assert_eq!(tab.eval("runs"), json!(["fail", "huge", "picture"]));
}

#[test]
fn a_turn_that_breaks_off_can_be_continued() {
    let ((stage, mut tab), model) = (shop(), ScriptedModel::start(Provider::Anthropic, obey));
    let mut running = Running::start(command(&stage, &model, &["hang {} & add {}", "--json"]));
    tab.wait("runs.length === 1");
    running.interrupt();
    let turn = running.stdout.json();
    assert_eq!((running.code(), &turn["ending"]["kind"]), (Some(1), &json!("stopped")));
    assert_eq!(of_calls(&turn, "state"), ["stopped", "stopped"]);
    eventually(|| stage.log(), ["hang agent canceled"]);

    let mut running = Running::start(command(&stage, &model, &["--continue", "last"]));
    running.write("/continue");
    running.stdout.skip_to("The tool may have run");
    assert!(last_request(&model).results()[1].starts_with("The tool did not run"));

    let limited = Outcome::of(command(&stage, &model, &["add {}; add {}; add {}", "--max-steps=2"]).spawn().unwrap());
    assert!(limited.code == 1 && limited.stderr.contains("step limit"), "{limited:?}");
    assert_eq!(tab.eval("runs"), json!(["hang", "add", "add"]));

    let failing = ScriptedModel::start(Provider::OpenAi, |request| match request.number {
        0 => Answer::text("Half an").ending(Ending::Cut),
        _ => Answer::fault(Fault::WrongKey),
    });
    let failed = Outcome::of(command(&stage, &failing, &["Kept", "--json"]).spawn().unwrap());
    assert_eq!((failed.code, &failed.json()["ending"]["kind"]), (1, &json!("modelFailed")));
    assert_eq!(
        stage.inspector.json(&["chat", "--show", "last"])["transcript"]["messages"],
        json!([Message::user("Kept")])
    );
}

#[test]
fn a_form_says_that_it_waits_for_a_person() {
    let ((stage, mut tab), model) = (shop(), obedient());
    let mut running = Running::start(command(&stage, &model, &[r#"book {"guest": "Ada"}"#]));
    running.stderr.skip_to("waits for a person");
    tab.wait("document.forms[0].guest.value === 'Ada'");
    tab.eval("document.querySelector('button').click()");
    running.stdout.skip_to("Done: Booked for Ada");
    assert_eq!(running.code(), Some(0));
}

#[test]
fn an_ask_is_never_silent() {
    let ((stage, mut tab), model) = (shop(), obedient());
    stage.rule(&stage.site.origin(), "ask");
    let turn = chat(&stage, &model, &["add {}"]);
    assert!(of_calls(&turn, "result")[0].contains("nobody is there to ask"), "{turn}");

    let mut typed = Running::start(on_terminal(&stage.inspector, &[&["chat"][..], &model.args()].concat()));
    typed.stdout.skip_to("/exit");
    typed.write(r#"add {"item": "mug"}"#);
    typed.stdout.skip_to("Allow once");
    typed.write(r#"edit {"item": "cup"}"#);
    typed.stdout.skip_to("Done: The user edited your input");
    typed.stdout.skip_to("2 steps");
    typed.write("/exit");
    assert_eq!((typed.code(), &stage.last_call()["output"]), (Some(0), &json!({ "added": "cup" })));

    // From a pipe, a line is always a prompt.
    let person = Person::at(&stage.inspector);
    let mut piped = Running::start(command(&stage, &model, &[]));
    piped.write("add {}\nyes");
    piped.stderr.skip_to("Waiting for the user to allow");
    person.deny();
    piped.stdout.skip_to("You said: yes");
    assert_eq!(tab.eval("runs"), json!(["add"]));
}
