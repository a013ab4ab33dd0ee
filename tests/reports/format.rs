//! What earlier versions stored. These fixtures never change.
//!
//! `format-N.sqlite` is `calls.jsonl`, imported into a log of that format; from 3 on it also has a conversation. The
//! folder `0.1.0` was written by that version, from calls on the demo; its `log.json` is what `webmcp log --json`
//! printed there.

use serde_json::{Value, json};
use webmcp::api::{ClientKind, SavedInputs, Stats};
use webmcp::home::create_private_dir;

use crate::support::{Inspector, Person};
use crate::{count, fixture, imported_calls, sample_calls, stop, write_lines};

/// Each pair is a fixture and its name in the data folder.
fn with_files(files: &[(&str, &str)]) -> Inspector {
    let inspector = Inspector::new();
    create_private_dir(&inspector.home()).unwrap();
    for (from, to) in files {
        std::fs::write(inspector.home().join(to), std::fs::read(fixture(from)).unwrap()).unwrap();
    }
    inspector
}

fn read_fixture(name: &str) -> Value {
    webmcp::json::parse(&std::fs::read_to_string(fixture(name)).unwrap()).unwrap()
}

#[test]
fn a_log_of_each_format_is_read_whole_and_can_be_written() {
    for log in ["format-1.sqlite", "format-2.sqlite", "format-3.sqlite"] {
        let inspector = with_files(&[(log, "calls.sqlite")]);
        assert_eq!(inspector.list(&["log"]), imported_calls());
        for (filter, expected) in [
            ("lamp", 2),
            ("-declined", 4),
            ("origin:localhost:3000 status:denied", 1),
            ("caller:assistant slower:600ms is:navigated", 1),
            ("is:broke-schema,cut", 2),
            ("is:edited", 1),
            ("since:2027-01-02T10:00:02Z until:2027-01-02T10:00:04Z", 2),
        ] {
            assert_eq!(count(&inspector, filter), expected, "{filter} in {log}");
        }

        assert_eq!(inspector.json(&["forget", "tool:pay"])["deleted"], 2);
        write_lines(&inspector, "again.jsonl", &sample_calls());
        assert_eq!(inspector.json(&["import", "again.jsonl"])["added"], 2);
        assert_eq!(count(&inspector, "id:6..7 tool:pay"), 2);
        assert_eq!(inspector.list(&["chat", "--list"]).len(), usize::from(log >= "format-3"));
    }
}

#[test]
fn a_stored_conversation_is_read_whole() {
    let inspector = with_files(&[("format-3.sqlite", "calls.sqlite")]);
    let transcript = inspector.json(&["chat", "--show", "last"])["transcript"].take();
    assert_eq!(transcript["calls"][0]["call"]["output"], json!({ "total": 27 }));
    let sent = inspector.list(&["chat", "--show", "last", "--show-sent"]);
    assert_eq!([&sent[1]["tools"][0]["name"], &sent[1]["messages"][2]["text"]], ["get_total", r#"{"total":27}"#]);
}

#[test]
fn a_data_folder_of_version_0_1_0_opens_whole() {
    let inspector = with_files(&[("0.1.0/calls.sqlite", "calls.sqlite"), ("0.1.0/rules.json", "rules.json")]);
    let (origin, tool) = ("http://localhost:37939".to_owned(), "search_products".to_owned());
    // The first round migrates the log.
    for _ in 0..2 {
        assert_eq!(inspector.json(&["log"]), read_fixture("0.1.0/log.json"));
        assert_eq!(inspector.json(&["rule", "list"]), read_fixture("0.1.0/rules.json")["rules"]);
        for (filter, expected) in
            [("theiere 急須", 1), ("is:edited teapot", 1), ("is:made-up", 2), ("kettle is:made-up", 2)]
        {
            assert_eq!(count(&inspector, filter), expected, "{filter}");
        }

        let mut keeps_the_service = inspector.spawn(&["log", "--follow"]);
        crate::support::wait_until("the service", || inspector.json(&["status"])["running"] == true);
        let person = Person::of_kind(&inspector, ClientKind::Cli);
        keeps_the_service.kill().and_then(|()| keeps_the_service.wait()).unwrap();
        let saved = person.send(SavedInputs { origin: origin.clone(), tool: tool.clone() }).unwrap();
        assert_eq!(json!(saved), json!([{ "name": "Mugs", "input": { "query": "mug" } }]));
        // Of its eight calls, one was edited and two were answered by the user, one of them with an error.
        let figures = person.send(Stats { origin: None, tool: Some(tool.clone()) }).unwrap().remove(0);
        assert_eq!((figures.calls, figures.errors), (5, 0));
        stop(&inspector);
    }
    assert_eq!(
        std::fs::read(inspector.home().join("rules.json")).unwrap(),
        std::fs::read(fixture("0.1.0/rules.json")).unwrap()
    );
}

#[test]
fn the_reports_of_version_0_1_0_import_whole() {
    let mut expected = read_fixture("0.1.0/log.json");
    expected.as_array_mut().unwrap().iter_mut().for_each(|call| call["imported"] = true.into());
    for report in ["0.1.0/report.json", "0.1.0/report.jsonl"] {
        let inspector = Inspector::new();
        assert_eq!(inspector.json(&["import", fixture(report).to_str().unwrap()])["added"], 11);
        assert_eq!(inspector.json(&["log"]), expected);
    }
}
