//! A page counts as settled once it has done what it was doing, and no sooner.

use std::time::Duration;

use serde_json::Value;

use crate::support::*;

const SLOW: Duration = Duration::from_millis(1_200);

/// Has the tool `first`, and a function that adds `late`.
fn page(site: &Site, script: &str) -> String {
    let (first, late) = (register("first", ""), register("late", ""));
    site.serve("/", &format!("<body><script>{first} function late() {{ {late} }} {script}</script>"))
}

/// The tools that a snapshot saves, and what it warns of.
fn snapshot(url: &str, flags: &[&str]) -> (Vec<Value>, String) {
    let outcome = Inspector::new().run(&[&["snapshot", url], flags].concat());
    assert_eq!(outcome.code, 0, "{outcome:?}");
    let warnings = outcome.stderr.lines().filter(|line| line.starts_with("warning")).collect();
    (outcome.json()["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone()).collect(), warnings)
}

#[test]
fn a_tool_that_follows_the_pages_own_work_is_waited_for() {
    let site = Site::new();
    site.serve_slowly("/data", SLOW, "{}");
    site.serve_slowly("/chunk.js", SLOW, "late()");
    site.serve("/worker.js", "postMessage(1)");
    for script in [
        "fetch('/data').then(late)",
        "onload = () => setTimeout(() => fetch('/data?1').then((it) => it.json()).then(() => fetch('/data?2')).then(late), 100)",
        "onload = () => import('/chunk.js')",
        "setTimeout(late, 800)",
        "indexedDB.open('db').onsuccess = late",
        "new Worker('/worker.js').onmessage = late",
    ] {
        assert_eq!(
            snapshot(&page(&site, script), &[]),
            (vec!["first".into(), "late".into()], String::new()),
            "{script}"
        );
    }
}

#[test]
fn a_promise_of_more_tools_is_waited_for() {
    // Chrome has this method from version 160.
    let polyfill = "<script>{
        const tools = [];
        Object.defineProperty(document, 'modelContext', { value: {
          registerTool: (tool) => void tools.push(tool), getTools: () => tools, executeTool() {}, waitForToolsUntil() {},
        } });
        }</script>";
    let site = Site::new();
    let wait = format!(
        "document.modelContext.waitForToolsUntil(new Promise((go) => setTimeout(go, 3000)).then(() => {{ {} }}))",
        register("late", "")
    );
    let url = site.serve("/", &format!("{polyfill}{}<script>{wait}</script>", tool_script("first")));
    assert_eq!(snapshot(&url, &["--timeout", "50"]), (vec!["first".into(), "late".into()], String::new()));
}

#[test]
fn polling_and_streams_do_not_hold_us() {
    let site = Site::new();
    site.serve("/poll", "");
    site.serve_endlessly("/events", "text/event-stream");
    site.serve_endlessly("/lines", "application/x-ndjson");
    // With this limit, a wait for any of them would outlast the test.
    for script in [
        "setInterval(() => fetch('/poll?t=' + Date.now()), 10)",
        "(function poll() { fetch('/poll', { method: 'POST' }).then(poll) })()",
        "(function tick() { setTimeout(tick, 50) })()",
        "new EventSource('/events')",
    ] {
        assert_eq!(snapshot(&page(&site, script), &["--timeout", "3600"]).0, ["first"], "{script}");
    }
    let (_, warning) = snapshot(&page(&site, "fetch('/lines?key=secret')"), &["--timeout", "3600"]);
    assert!(
        warning.contains("Stopped waiting for GET") && warning.contains("/lines ") && !warning.contains("secret"),
        "{warning}"
    );
}

#[test]
fn giving_up_is_said_and_a_tool_can_be_waited_for_by_name() {
    let site = Site::new();
    site.serve_slowly("/never", TIMEOUT, "");
    let (tools, warning) = snapshot(&page(&site, "fetch('/never').then(late)"), &[]);
    assert!(tools == ["first"] && warning.contains("/never") && warning.contains("--timeout"), "{warning}");

    let (_, warning) = snapshot(&page(&site, "document.write('<img src=/never>')"), &[]);
    assert!(warning.contains("Stopped waiting for the page to load"), "{warning}");

    let url = page(&site, "setTimeout(late, 3000)");
    assert_eq!(snapshot(&url, &["--wait-for", "late"]).0, ["first", "late"]);
    let inspector = Inspector::new();
    std::fs::write(inspector.folder().join("evals.json"), r#"[{"expectedCall": [{"functionName": "first"}]}]"#)
        .unwrap();
    for command in [&["snapshot"][..], &["open"], &["lint"], &["doctor"], &["test", "evals.json", "--url"]] {
        let outcome = inspector.run(&[command, &[&url, "--wait-for", "absent", "--timeout", "4"]].concat());
        assert!(outcome.code == 4 && outcome.stderr.contains("no tool named absent"), "{command:?}: {outcome:?}");
    }
}

#[test]
fn a_settled_page_has_its_own_timers_back() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let looks =
        "return [Object.getOwnPropertyNames(window).filter((name) => name.endsWith('Timers')), setTimeout.toString()]";
    inspector.json(&["open", &site.serve("/", &format!("<script>{}</script>", register("look", looks)))]);
    assert_eq!(
        inspector.json(&["call", "look"])["output"],
        serde_json::json!([[], "function setTimeout() { [native code] }"])
    );
}
