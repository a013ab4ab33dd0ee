use serde_json::json;

use crate::desktop::{Desktop, html};
use crate::window::*;

#[test]
fn a_report_is_exported_redacted_and_imported_once() {
    let desktop = Desktop::new();
    let mut page = desktop.page("tool('sign_in')");
    let window = Window::open(&desktop, &[]);
    page.tab.call("sign_in", json!({ "password": "open sesame" }));
    window.sees(LOG, "sign_in other ok");

    let report = desktop.file("report.jsonl");
    window.press("Export a report");
    window.click("[aria-label=Format] label:nth-child(4)");
    window.press("Save as…");
    desktop.choose_file("Save the calls", &report);
    window.sees(".toasts", "redacted");
    assert!(!std::fs::read_to_string(&report).unwrap().contains("sesame"));

    window.press("Delete the listed calls");
    window.press("Delete 1 call");
    window.sees(LOG, "No calls yet");
    for outcome in ["Imported 1 call", "1 already in the log"] {
        window.press("Import a report");
        desktop.choose_file("Import a report", &report);
        window.sees(".toasts", outcome);
    }
    window.sees(LOG, "sign_in");
    window.has("[aria-label=Imported]", 1);
}

#[test]
fn findings_suites_and_snapshots_notice_a_changed_tool() {
    let desktop = Desktop::new();
    let mut page =
        desktop.page("tool('greet', { inputSchema: { type: 'object', properties: { name: { type: 'string' } } } })");
    let window = Window::open(&desktop, &[]);
    window.sees(".tool-line .badge", "1");
    window.select_tool("greet");
    window.sees(".view-head", "name has no description");
    window.press("Show the fix");
    window.sees("main", "Add a description");
    window.press("Findings");
    window.sees("main header", "1 warning");
    window.press("Switch off undescribed-parameter");
    window.sees("main", "No findings");
    window.has(".tool-line .badge", 0);

    window.select_tool("greet");
    window.run("Run", "ok");
    window.press("Copy or save this call");
    window.press_item("Save as test…");
    window.press("New suite…");
    desktop.choose_file("Save a new suite", &desktop.file("evals.json"));
    window.press("Add to the suite");
    window.sees(".toasts", "Saved 1 call");
    window.press("Tests");
    window.press("Run all");
    window.sees("[aria-label=Verdict]", "1 passed");
    window.press("Contract");
    window.press("Save a snapshot…");
    desktop.choose_file("Save a snapshot", &desktop.file("tools.json"));
    window.sees(".toasts", "Saved 1 tool");

    let changed = "tool('greet', { inputSchema: { type: 'object', additionalProperties: false }, execute: () => 'hello' }); tool('wave')";
    page.tab.go(&page.site.serve("/", &html(changed)));
    window.sees(SIDEBAR, "wave");
    window.press("Cases");
    window.press("Run all");
    window.sees("[aria-label=Verdict]", "1 failed");
    window.press("Open the failed call");
    window.sees(".diff .new", "hello");
    window.press("Back to the cases");
    window.press("Contract");
    window.press("Compare with one…");
    desktop.choose_file("Choose a snapshot", &desktop.file("tools.json"));
    window.sees("[aria-label='Changes since tools.json']", "breaking");
}

#[test]
fn a_call_is_added_to_a_suite_as_a_named_case_without_its_secret() {
    let desktop = Desktop::new();
    let mut page = desktop.page("tool('sign_in')");
    let (window, suite) = (Window::open(&desktop, &[]), desktop.file("evals.json"));
    std::fs::write(&suite, r#"[{"name": "By hand", "expectedCall": null}]"#).unwrap();
    page.tab.call("sign_in", json!({ "password": "open sesame" }));
    window.sees(LOG, "sign_in other ok");

    window.press("Export a report");
    window.click("[aria-label=Format] label:nth-child(6)");
    window.press("Save as…");
    window.fill("[aria-label='Name of the case']", "Ann signs in");
    window.press("Choose a suite…");
    desktop.choose_file("Choose a suite", &suite);
    window.press("Add to the suite");
    window.sees("dialog", "set WEBMCP_TEST_SIGN_IN_PASSWORD");
    window.press("Done");
    let text = std::fs::read_to_string(&suite).unwrap();
    assert!(text.contains("By hand") && text.contains("Ann signs in") && !text.contains("sesame"), "{text}");
}
