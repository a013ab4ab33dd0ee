use serde_json::{Value, json};

use crate::rig::{Rig, Running, on_terminal};
use crate::support::Inspector;

fn column(calls: Vec<Value>, field: &str) -> Vec<Value> {
    calls.iter().map(|call| call[field].clone()).collect()
}

#[test]
fn a_filter_may_be_several_words_with_flags_on_either_side() {
    let rig = Rig::new();
    let inspector = &rig.inspector;
    for args in [&["echo", r#"{"note": "stock is out of date"}"#][..], &["fail"], &["count"]] {
        inspector.run(&[&["call"], args].concat());
    }
    let tools = |args: &[&str]| column(inspector.list(&[&["log"], args].concat()), "tool");
    assert_eq!(tools(&["-out of stock"]), ["echo", "count"]);
    assert_eq!(tools(&["--limit", "9", "caller:user", "-out of stock", "-tool:count"]), ["echo"]);
    assert_eq!(tools(&["-status:error", "-origin:example.com", "--limit", "1"]), ["count"]);
    assert_eq!(tools(&["caller:user -\"out of stock\"", "-n", "5"]), ["echo", "count"]);
    assert_eq!(inspector.run(&["log", "-tool:fail", "--count"]).stdout, "2\n");

    let mut declined = Running::start(on_terminal(inspector, &["forget", "-tool:count"]));
    declined.write("n");
    declined.stdout.skip_to("Delete 2 calls");
    assert_eq!((declined.code(), tools(&[]).len()), (Some(1), 3));
    for slip in [&["-help"][..], &["-all"], &["*", "-yes"], &["-tool:count", "-status:lost"]] {
        let refused = inspector.run(&[&["forget"], slip].concat());
        assert!(refused.code == 2 && refused.stderr.contains("Add --yes"), "{refused:?}");
    }
    assert_eq!(inspector.json(&["forget", "until:1d"])["deleted"], 0);
    assert_eq!(inspector.json(&["forget", "-tool:count", "--yes"])["deleted"], 2);
    assert_eq!(inspector.json(&["forget", "--all"])["deleted"], 1);
}

#[test]
fn large_calls_are_all_listed_and_travel_through_a_report() {
    let rig = Rig::new();
    let inspector = &rig.inspector;
    let input = json!({ "password": "opensesame", "text": "word ".repeat(600_000) });
    std::fs::write(inspector.folder().join("input.json"), input.to_string()).unwrap();
    let ids: Vec<_> = (0..4).map(|_| inspector.json(&["call", "echo", "@input.json"])["id"].clone()).collect();
    assert_eq!(column(inspector.list(&["log"]), "id"), ids);

    let newest = format!("id:{}", ids[3]);
    let printed = inspector.run(&["export", &newest, "--format", "jsonl"]);
    assert!(printed.stdout.contains("word word") && !printed.stdout.contains("opensesame"), "{}", printed.stderr);
    assert!(printed.stderr.contains("2 secrets redacted"), "{}", printed.stderr);

    assert_eq!(inspector.json(&["export", &newest, "-o", "report.jsonl", "--no-redact"])["calls"], 1);
    let teammate = Inspector::new();
    std::fs::rename(inspector.folder().join("report.jsonl"), teammate.folder().join("theirs.jsonl")).unwrap();
    assert_eq!(teammate.json(&["import", "theirs.jsonl"])["added"], 1);
    assert!(teammate.list(&["log"])[0]["input"] == input);
}
