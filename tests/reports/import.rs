use serde_json::json;

use crate::support::{Inspector, eventually, wait_until};
use crate::{count, imported_calls, many_calls, sample_calls, with_calls, write_lines};

#[test]
fn an_unredacted_export_imports_as_the_same_calls_and_only_once() {
    let mine = with_calls(&sample_calls());
    for format in ["json", "jsonl"] {
        let theirs = Inspector::new();
        let report = theirs.folder().join("report").display().to_string();
        mine.json(&["export", "--format", format, "--no-redact", "-o", &report]);
        assert_eq!(theirs.json(&["import", &report]), json!({ "added": 5, "alreadyPresent": 0 }));
        assert_eq!(theirs.json(&["import", &report]), json!({ "added": 0, "alreadyPresent": 5 }));
        assert_eq!(theirs.list(&["log"]), imported_calls());
    }
}

#[test]
fn imported_calls_are_numbered_anew_and_replays_follow_their_originals() {
    let mut calls = sample_calls();
    let inspector = with_calls(&[many_calls(2, 1), calls[..1].to_vec()].concat());
    calls[3]["status"] = "running".into();
    calls[4]["replayOf"] = 99.into();
    write_lines(&inspector, "twice.jsonl", &[calls.clone(), calls].concat());
    assert_eq!(inspector.json(&["import", "twice.jsonl"]), json!({ "added": 4, "alreadyPresent": 6 }));

    let log = inspector.list(&["log", "--limit", "3"]);
    let seen: Vec<_> = log.iter().map(|call| json!([call["id"], call["replayOf"], call["status"]])).collect();
    assert_eq!(seen, [json!([5, 3, "ok"]), json!([6, null, "lost"]), json!([7, null, "denied"])]);
}

#[test]
fn a_bad_file_names_its_line_and_changes_nothing() {
    let inspector = Inspector::new();
    let good: String = many_calls(600, 1).iter().map(|call| format!("{call}\r\n")).collect();
    let changed = |from, to: &str| many_calls(1, 1)[0].to_string().replace(from, to);
    for (line, cause) in [
        ("{\"uid\": ".to_owned(), "ends in the middle"),
        ("id,tool".into(), "not JSON"),
        ("{\"tools\": []}".into(), "no `uid`"),
        (changed("\"ok\"", "\"fine\""), "`status` is wrong"),
        (changed("2027-01-02T", "yesterday "), "`startedAt` is wrong"),
        (changed("{\"uid", "{\"version\":2,\"uid"), "version 2"),
        (changed("{}", &format!("{}{}", "[".repeat(100_000), "]".repeat(100_000))), "nested more than"),
        ("[".repeat(100_000), "expected a call"),
    ] {
        std::fs::write(inspector.folder().join("bad.jsonl"), format!("\u{feff}{good}\r\n{line}\r\n")).unwrap();
        let outcome = inspector.run(&["import", "bad.jsonl"]);
        assert_eq!(outcome.code, 2, "{outcome:?}");
        assert!(outcome.stderr.contains("bad.jsonl, line 602:") && outcome.stderr.contains(cause), "{outcome:?}");
    }
    write_lines(&inspector, "empty.json", &[]);
    for file in ["missing.json", "empty.json", "."] {
        assert_eq!(inspector.run(&["import", file]).code, 2);
    }
    assert_eq!(count(&inspector, ""), 0);
}

#[test]
fn a_value_nested_to_the_limit_survives_every_format() {
    let mut calls = many_calls(1, 1);
    let deep = (0..319).fold(json!({ "password": "x" }), |inner, _| json!({ "a": inner }));
    (calls[0]["input"], calls[0]["output"]) = (deep.clone(), deep.clone());
    let inspector = with_calls(&calls);
    assert_eq!(inspector.json(&["show", "1"])["output"], deep);
    for format in ["html", "md", "json", "jsonl", "csv", "evals"] {
        let exported = inspector.json(&["export", "--format", format, "-o", "out"]);
        assert_eq!([&exported["calls"], &exported["redactions"]], [1, 2]);
    }
}

#[test]
fn a_long_import_shows_its_progress_and_is_undone_if_its_client_leaves() {
    let inspector = with_calls(&sample_calls());
    write_lines(&inspector, "long.jsonl", &many_calls(30_000, 1));
    let mut import = inspector.spawn(&["import", "long.jsonl"]);
    wait_until("some calls to arrive", || {
        let status = inspector.json(&["status"]);
        status["log"]["calls"].as_u64() > Some(5) && status["transfers"][0]["progress"].as_f64() > Some(0.0)
    });
    import.kill().unwrap();
    import.wait().unwrap();
    eventually(|| count(&inspector, ""), 5);
}
