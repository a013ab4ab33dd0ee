//! `--record` and `--replay`.

use super::*;
use crate::support::model::Fault;

fn verdicts(outcome: &Outcome) -> Vec<Value> {
    let cases = outcome.json()["cases"].take();
    let runs = cases.as_array().unwrap().iter().flat_map(|case| case["runs"].as_array().unwrap());
    runs.map(|run| json!([run["cause"], run["calls"], run["text"]])).collect()
}

#[test]
fn a_replay_gives_the_same_runs_with_no_model_until_something_changes() {
    let cases = [
        expecting(&["find", "buy"], json!([["find", { "word": "Öl" }], "buy"])),
        expecting(&["buy"], json!(["refund"])),
    ];
    let folder = Folder::with(&cases);
    let replay =
        |options: &str| folder.run(&format!("eval evals.json --tools tools.json --replay r.json {options}"), None);
    for provider in Provider::ALL {
        let recorded = folder.on_file("--runs 2 --record r.json --json", &ScriptedModel::start(provider, obey));
        let replayed = replay("--json");
        assert_eq!((recorded.code, replayed.code, verdicts(&replayed).len()), (1, 1, 4), "{provider}: {replayed:?}");
        assert_eq!((verdicts(&replayed), &replayed.json()["model"]), (verdicts(&recorded), &recorded.json()["model"]));
    }
    assert_eq!(replay("--shard 1/2").code, 0);

    let tools = folder.read("tools.json");
    folder.write("tools.json", tools.replace("Does a refund.", "Pays back."));
    let stale = replay("--min-pass 0");
    assert!(
        stale.code == 1 && stale.stderr.contains("refund") && !stale.stdout.contains("provider error"),
        "{stale:?}"
    );

    folder.write("tools.json", tools);
    folder.write("evals.json", json!([cases[0], case(json!([]), json!({ "name": "Newcomer", "expectedCall": null }))]));
    let stale = replay("--min-pass 0");
    assert!(stale.code == 1 && stale.stderr.contains("Newcomer"), "{stale:?}");
}

#[test]
fn a_replay_on_a_page_follows_new_ids_and_finds_a_broken_tool() {
    let calls = json!([["add_note", { "title": "Milk" }], ["get_note", { "id": "LAST" }]]);
    let folder = Folder::with(&[expecting(&["add_note", "get_note"], calls)]);
    assert_eq!(folder.run("eval evals.json --url SITE --runs 1 --record r.json", Some(&obedient())).code, 0);
    let replay = || folder.run("eval evals.json --url SITE --replay r.json", None);
    let outcome = replay();
    assert_eq!(outcome.code, 0, "{outcome:?}");

    folder.site.serve("/", &NOTES.replace("it.id === id", "false"));
    let outcome = replay();
    assert!(outcome.code == 1 && outcome.stdout.contains("tool failed"), "{outcome:?}");
}

#[test]
fn a_recording_holds_no_secret_and_replays_with_the_secrets_of_the_day() {
    let said = |content| json!([{ "role": "user", "type": "message", "content": content }]);
    let sign_in = |password| json!({ "functionName": "find", "arguments": { "password": password } });
    let with_token = json!({ "functionName": "find", "mockOutput": { "accessToken": "tok-91xQ4z" } });
    let then_buy = json!({ "functionName": "buy", "arguments": { "auth": "Bearer tok-91xQ4z" } });
    let folder = Folder::with(&[
        json!({ "name": "A", "messages": said(json!({ "$env": "PIN" })), "expectedCall": [sign_in(json!({ "$env": "PIN" }))] }),
        json!({ "messages": said(json!("Sign in with Tr0ub4dor&3")), "expectedCall": [sign_in(json!("Tr0ub4dor&3"))] }),
        json!({ "messages": said(json!("Pay")), "expectedCall": [with_token, then_buy] }),
    ]);
    let model = ScriptedModel::start(Provider::OpenAi, |request| {
        match (request.prompt().rsplit(' ').next().unwrap(), request.results().len()) {
            ("Pay", 0) => Answer::call("find", json!({})),
            ("Pay", 1) => Answer::call("buy", json!({ "auth": "Bearer tok-91xQ4z" })),
            (password, 0) => Answer::call("find", json!({ "password": password })),
            (word, _) => Answer::text(format!("I used {word}.")),
        }
    });
    let run = |option: &str, model, pin| {
        let mut command = folder.command(&format!("eval evals.json --tools tools.json --runs 1 {option}"), model);
        let outcome = Outcome::of(command.env("PIN", pin).spawn().unwrap());
        assert_eq!(outcome.code, 0, "{outcome:?}");
    };
    run("--record r.json", Some(&model), "first-Grüße");
    let written = folder.read("r.json");
    assert!(!["first-Gr", "Tr0ub4dor", "91xQ4z"].iter().any(|secret| written.contains(secret)), "{written}");
    run("--replay r.json", None, "the.second");
}

#[test]
fn a_recording_is_stable_and_only_a_whole_one_replaces_it() {
    let mocked = |stock: u8| json!({ "expectedCall": [{ "functionName": "find", "mockOutput": { "stock": stock } }] });
    let cases = |stock| [case(json!(["find"]), mocked(stock)), expecting(&["buy"], json!(["buy"]))];
    let folder = Folder::with(&cases(1));
    assert_eq!(folder.on_file("--record r.json", &obedient()).code, 0);
    let written = folder.read("r.json");

    assert_eq!(folder.on_file("--record r.json --grep buy --workers 1", &obedient()).code, 0);
    assert_eq!(folder.read("r.json"), written);
    let failing = ScriptedModel::start(Provider::OpenAi, |request| match request.number {
        2 => Answer::fault(Fault::Context),
        _ => Answer::text("No."),
    });
    assert_eq!((folder.on_file("--record r.json", &failing).code, folder.read("r.json")), (1, written.clone()));
    assert!(folder.on_file("--record evals.json", &obedient()).stderr.contains("is not a recording"));

    let replay = |text: String| {
        folder.write("r.json", text);
        folder.run("eval evals.json --tools tools.json --replay r.json", None)
    };
    assert_eq!(replay(format!("\u{feff}{}", written.replace('\n', "\r\n"))).code, 0);
    assert!(replay(written.replace("\"version\": 1", "\"version\": 2")).stderr.contains("has version 2"));
    assert!(replay(written[..written.len() / 2].into()).stderr.contains("is not a recording"));
    folder.write("evals.json", json!(cases(0)));
    let stale = replay(written);
    assert!(stale.code == 1 && stale.stderr.contains("the case \"[\"find\"]\" changed"), "{stale:?}");
}
