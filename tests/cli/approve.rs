use std::process::Child;

use serde_json::json;

use crate::rig::{Rig, Running, on_terminal};
use crate::support::{Inspector, Outcome, eventually};

fn approver(inspector: &Inspector) -> Running {
    let approver = Running::start(inspector.command(&["approve", "--json"]));
    approver.stderr.skip_to("Waiting for asks");
    approver
}

fn ask(inspector: &Inspector, tool: &str) -> Child {
    inspector.spawn(&["call", tool, r#"{"n": 1}"#, "--as-agent", "helper", "--json"])
}

#[test]
fn every_answer_can_be_piped_in() {
    let mut rig = Rig::new();
    let inspector = &rig.inspector;
    let mut approver = approver(inspector);
    for (line, tool, code, output) in [
        ("allow", "echo", 0, json!({ "n": 1 })),
        ("deny", "echo", 3, json!(null)),
        (r#"edit {"n": 2}"#, "echo", 0, json!({ "n": 2 })),
        (r#"result {"mine": true}"#, "echo", 0, json!({ "mine": true })),
        ("error no luck", "echo", 1, json!(null)),
        ("deny-tool", "fail", 3, json!(null)),
        ("allow-tool", "echo", 0, json!({ "n": 1 })),
        ("allow-origin", "count", 0, json!({ "runs": 4 })),
    ] {
        approver.write(line);
        let outcome = Outcome::of(ask(inspector, tool));
        assert_eq!((outcome.code, &outcome.json()["output"]), (code, &output), "{line}: {outcome:?}");
    }
    assert_eq!(rig.tab.eval("runs"), json!(["echo", "echo", "echo", "count"]));
    let mut rules: Vec<_> =
        inspector.list(&["rule", "list"]).iter().map(|r| format!("{} {}", r["tool"], r["policy"])).collect();
    rules.sort();
    assert_eq!(rules, [r#""echo" "allow""#, r#""fail" "deny""#, r#"null "allow""#]);

    inspector.json(&["rule", "set", &rig.site.origin(), "ask"]);
    let flood: Vec<_> = (0..3).map(|_| ask(inspector, "count")).collect();
    eventually(|| inspector.list(&["log", "status:asking"]).len(), 3);
    approver.write("deny-all");
    assert!(flood.into_iter().all(|call| Outcome::of(call).code == 3));
    approver.write("deny-origin");
    assert_eq!(Outcome::of(ask(inspector, "count")).code, 3);
    assert_eq!((approver.code(), inspector.run(&["call", "count"]).code), (Some(0), 3));
}

#[test]
fn an_answer_to_a_withdrawn_ask_does_not_land_on_the_next() {
    let mut rig = Rig::new();
    let mut approver = approver(&rig.inspector);
    let mut withdrawn = ask(&rig.inspector, "echo");
    assert_eq!(approver.stdout.json()["tool"], "echo");
    let next = ask(&rig.inspector, "count");
    withdrawn.kill().unwrap();
    withdrawn.wait().unwrap();
    let id = approver.stdout.json()["id"].clone();

    approver.write("allow");
    approver.stderr.skip_to("still waits");
    approver.write(&format!("{id} deny"));
    assert_eq!(Outcome::of(next).code, 3);
    assert_eq!(rig.tab.eval("runs"), json!([]));
}

#[test]
fn a_terminal_shows_the_ask_and_forgives_a_typo() {
    let rig = Rig::new();
    let mut approver = Running::start(on_terminal(&rig.inspector, &["approve"]));
    approver.stdout.skip_to("Waiting for asks");
    approver.write("allow");
    approver.stdout.skip_to("No ask is waiting");

    let call = ask(&rig.inspector, "echo");
    for shown in [&rig.site.origin(), "helper", "echo", "\"n\"", "Allow once"] {
        approver.stdout.skip_to(shown);
    }
    approver.write("alow");
    approver.stdout.skip_to("is not an answer");
    approver.write("d");
    assert_eq!(Outcome::of(call).code, 3);
}
