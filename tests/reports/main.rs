//! The log on disk, and reports, through the real binary.

#[path = "../support/mod.rs"]
mod support;

mod export;
mod faults;
mod format;
mod import;
mod live;
mod secrets;
mod suite_output;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use support::Inspector;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reports/fixtures").join(name)
}

/// Five calls that between them use every field.
fn sample_calls() -> Vec<Value> {
    let lines = std::fs::read_to_string(fixture("calls.jsonl")).unwrap();
    lines.lines().map(|line| webmcp::json::parse(line).unwrap()).collect()
}

/// The sample calls as the log holds them once they have been imported.
fn imported_calls() -> Vec<Value> {
    let mut calls = sample_calls();
    for call in &mut calls {
        call.as_object_mut().unwrap().shift_remove("version");
        call["imported"] = true.into();
    }
    calls
}

/// Distinct calls with results of this size.
fn many_calls(count: usize, bytes: usize) -> Vec<Value> {
    let call = |index| {
        json!({
            "uid": format!("call-{index}"), "startedAt": "2027-01-02T10:00:00Z", "origin": "https://bulk.test",
            "tool": "echo", "status": "ok", "input": {}, "output": "x".repeat(bytes),
        })
    };
    (0..count).map(call).collect()
}

fn write_lines(inspector: &Inspector, name: &str, calls: &[Value]) {
    std::fs::write(inspector.folder().join(name), calls.iter().map(|call| format!("{call}\n")).collect::<String>())
        .unwrap();
}

fn with_calls(calls: &[Value]) -> Inspector {
    let inspector = Inspector::new();
    write_lines(&inspector, "calls.jsonl", calls);
    assert_eq!(inspector.json(&["import", "calls.jsonl"])["added"], calls.len());
    inspector
}

fn count(inspector: &Inspector, filter: &str) -> u64 {
    inspector.json(&["log", filter, "--count"]).as_u64().unwrap()
}

/// Stops the service and waits until it has closed the log.
fn stop(inspector: &Inspector) {
    inspector.run(&["stop"]);
    std::fs::File::open(inspector.home().join("service.lock")).unwrap().lock().unwrap();
}
