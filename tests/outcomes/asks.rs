use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;
use webmcp::api::*;
use webmcp::client::Client;
use webmcp::home::Home;

use crate::open;
use crate::support::{Outcome, Person, Stage, Tab, eventually};

fn asking() -> (Stage, Tab, Person) {
    let stage = Stage::attached();
    let tab = open(&stage, &[("act", "runs.push(input.n); return input"), ("pay", "runs.push('pay')")]);
    stage.rule(&stage.site.origin(), "ask");
    let person = Person::at(&stage.inspector);
    (stage, tab, person)
}

fn run(tool: &str) -> Run {
    Run { tool: tool.into(), input: json!({}), ..Run::default() }
}

fn with_client<T>(stage: &Stage, kind: ClientKind, work: impl AsyncFnOnce(Client) -> T) -> T {
    let home = Home::at(&stage.inspector.home()).unwrap();
    tokio::runtime::Runtime::new().unwrap().block_on(async { work(Client::connect(&home, kind).await.unwrap()).await })
}

#[test]
fn always_allow_says_how_many_calls_it_releases_and_runs_them_in_order() {
    let (stage, mut tab, person) = asking();
    let mut agents = Vec::new();
    for n in 0..8 {
        let input = json!({ "n": n });
        match n % 3 {
            0 | 2 => agents.push(stage.inspector.spawn(&["call", "act", &input.to_string(), "--as-agent", "a"])),
            _ => _ = tab.invoke("act", input),
        }
        eventually(|| person.asks().len(), n + 1);
    }
    tab.invoke("pay", json!({}));
    eventually(|| person.asks().len(), 9);

    let id = person.asks()[5].id;
    let always = |remember| Answer::Allow { remember: Some(remember), input: None };
    let effect = |remember| person.send(PreviewAnswer { id, answer: always(remember) }).unwrap();
    assert_eq!([effect(Remember::Tool).others, effect(Remember::Origin).others], [7, 8]);
    stage.inspector.json(&["rule", "set", &stage.site.origin(), "ask", "--tool", "pay"]);
    let AnswerEffect { others, exceptions } = effect(Remember::Origin);
    assert_eq!((others, exceptions.len(), exceptions[0].tool.as_deref()), (7, 1, Some("pay")));

    assert_eq!(person.send(AnswerAsk { id, answer: always(Remember::Origin) }).unwrap(), 7);
    assert!(agents.into_iter().all(|agent| Outcome::of(agent).code == 0));
    eventually(|| tab.eval("runs"), json!([0, 1, 2, 3, 4, 5, 6, 7]));
    assert_eq!(person.asks().len(), 1);
}

#[test]
fn the_terminal_shows_all_that_is_being_approved() {
    let (stage, mut tab, person) = asking();
    let long = format!("{}THE END", "word ".repeat(20_000));
    tab.invoke("act", json!({ "to": "bob\u{200b}\u{202e}", "text": long, "list": (0..500).collect::<Vec<_>>() }));
    tab.invoke("act", json!({}));
    eventually(|| person.asks().len(), 2);

    let mut approver = stage.inspector.command(&["approve"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut shown = String::new();
    let mut lines = BufReader::new(approver.stdout.take().unwrap());
    while !shown.contains("allow-origin also runs 1 other waiting call") {
        assert_ne!(lines.read_line(&mut shown).unwrap(), 0, "{shown}");
    }
    for part in ["The shop", &tab.id[..8], &format!("{}/", stage.site.origin()), r"bob\u200b\u202e", &long, "499"] {
        assert!(shown.contains(part), "{part:.100}");
    }
    writeln!(approver.stdin.as_ref().unwrap(), "allow-tool").unwrap();
    assert!(Outcome::of(approver).stderr.contains("by the new rule 1 other waiting call"));
}

#[test]
fn an_agent_at_the_terminal_is_told_what_ran_instead() {
    let (stage, _tab, person) = asking();
    let agent = stage.inspector.spawn(&["call", "pay", r#"{"sum": 900}"#, "--as-agent", "a"]);
    person.answer(Answer::Allow { remember: None, input: Some(json!({ "sum": 9 })) });
    let told = Outcome::of(agent).stderr;
    assert!(told.contains("with edited input") && told.contains("\"sum\": 9\n"), "{told}");
}

#[test]
fn another_callers_ask_that_is_cut_short_did_not_run() {
    let (stage, mut tab, person) = asking();
    tab.invoke("pay", json!({}));
    let id = person.next_ask().id.to_string();
    tab.eval("location.reload()");
    eventually(|| stage.log(), ["pay other lost"]);
    let shown = stage.inspector.run(&["show", &id]).stdout;
    assert!(shown.contains("reloaded") && shown.contains("did not run") && !shown.contains("withdr"), "{shown}");
}

#[test]
fn one_connection_carries_the_requests_of_the_user_and_of_an_agent() {
    let (stage, mut tab, _person) = asking();
    stage.inspector.json(&["rule", "set", &stage.site.origin(), "deny", "--tool", "pay"]);
    with_client(&stage, ClientKind::Window, async |user| {
        let agent = user.as_agent("model");
        let forced = || Run { force: Some(true), ..run("pay") };
        assert_eq!(agent.send(forced()).await.unwrap().status, CallStatus::Denied);
        assert_eq!(agent.send(Tools::default()).await.unwrap().len(), 1);
        assert_eq!(user.send(Tools::default()).await.unwrap().len(), 2);

        let (sender, mut states) = tokio::sync::mpsc::unbounded_channel();
        let answer = async {
            let ask: Call = states.recv().await.unwrap();
            let allow = || AnswerAsk { id: ask.id, answer: Answer::Allow { remember: None, input: None } };
            assert_eq!(agent.send(allow()).await.unwrap_err().code, ErrorCode::Denied);
            user.send(allow()).await.unwrap();
        };
        let (call, ()) = tokio::join!(agent.stream(run("act"), |state| _ = sender.send(state)), answer);
        assert_eq!(call.unwrap().caller, Caller { kind: CallerKind::Agent, name: Some("model".into()) });
        assert_eq!(user.send(forced()).await.unwrap().status, CallStatus::Ok);
    });
    assert_eq!(tab.eval("runs"), json!([null, "pay"]));
}

#[test]
fn an_ask_ends_when_its_caller_will_have_given_up() {
    let (stage, mut tab, _person) = asking();
    let call = with_client(&stage, ClientKind::Mcp, async |agent| {
        agent.send(Run { start_within_ms: Some(200), ..run("pay") }).await.unwrap()
    });
    assert_eq!((call.status, call.after_cancel), (CallStatus::Canceled, Some(AfterCancel::NeverStarted)));
    assert_eq!(tab.eval("runs"), json!([]));
}

#[test]
fn a_revision_moves_when_a_client_comes_and_when_it_goes() {
    let stage = Stage::attached();
    let watcher = Person::at(&stage.inspector);
    // The command that attached may not have left yet.
    eventually(|| watcher.send(GetStatus {}).unwrap().clients.len(), 1);
    let clients = || watcher.send(Watch::default()).unwrap().clients;
    let alone = clients();
    let agent = Person::of_kind(&stage.inspector, ClientKind::Mcp);
    assert_eq!(clients(), alone + 1);
    drop(agent);
    eventually(clients, alone + 2);
}

#[test]
fn rows_mark_edits_and_made_up_answers() {
    let (stage, mut tab, person) = asking();
    for answer in
        [Answer::Allow { remember: None, input: Some(json!({ "n": 2 })) }, Answer::Result { output: json!(3) }]
    {
        let invocation = tab.invoke("act", json!({ "n": 1 }));
        person.answer(answer);
        tab.response(&invocation);
    }
    eventually(|| stage.log(), ["act other ok"; 2]);
    let rows = stage.inspector.run(&["log"]).stdout;
    assert!(rows.contains(r#"edited: {"n":2} → {"n":2}"#) && rows.contains(r#" {"n":1} → made up: 3"#), "{rows}");
}
