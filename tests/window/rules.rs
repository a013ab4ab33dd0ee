use std::process::Stdio;

use fantoccini::key::Key;
use serde_json::json;

use crate::desktop::{Desktop, html};
use crate::support::{Chromium, Outcome, Site, eventually, wait_for};
use crate::window::*;

const ECHO: &str = "tool('echo', { inputSchema: { type: 'object', properties: { n: { type: 'number' } } } })";

#[test]
fn an_ask_is_answered_by_a_click_and_never_by_stray_keys() {
    let desktop = Desktop::new();
    let mut page = desktop.page(ECHO);
    let window = Window::open(&desktop, &[]);
    window.select_tool("echo");
    let ask = |n: u8| {
        let agent = desktop.inspector.spawn(&[
            "call",
            "echo",
            &json!({ "n": n }).to_string(),
            "--as-agent",
            "helper",
            "--json",
        ]);
        window.sees("dialog", &format!("\"n\": {n}"));
        agent
    };

    let agent = ask(1);
    window.sees("dialog", &page.site.origin());
    window.sees("dialog", "helper");
    assert_eq!(window.eval("return document.activeElement.tagName"), "DIALOG");
    // Keys that come in a run do not approve, even if one of them lands on the button.
    window.eval("addEventListener('keyup', () => document.querySelector('[data-guarded]').focus(), { once: true })");
    window.keys(&("x ".to_owned() + &Key::Enter));
    window.press("Deny");
    assert_eq!(Outcome::of(agent).code, 3);
    assert_eq!(page.tab.eval("runs"), 0);

    let agent = ask(2);
    window.paste(&format!("dialog {EDITOR}"), r#"{"n": 20}"#);
    window.press("Allow once");
    assert_eq!(Outcome::of(agent).json()["output"], json!({ "got": { "n": 20 } }));
    assert_eq!(page.tab.eval("runs"), 1);

    let agent = ask(3);
    window.press("Answer with a result");
    window.paste("[aria-label='Your result']", "[1]");
    window.press("Send this result");
    assert_eq!(Outcome::of(agent).json()["output"], json!([1]));

    let agents = [ask(4), ask(4)];
    window.press("Deny all 2");
    assert_eq!(agents.map(|agent| Outcome::of(agent).code), [3, 3]);

    let agent = ask(5);
    window.press("Always, this tool");
    window.press("Always allow this tool");
    assert_eq!(Outcome::of(agent).code, 0);
    assert_eq!(page.tab.eval("runs"), 2);
    window.press("Rules");
    window.sees("[aria-label='All rules']", "echo exception");
}

#[test]
fn an_ask_with_nobody_to_answer_it_starts_the_window() {
    let desktop = Desktop::new();
    let (site, browser) = (Site::new(), Chromium::start());
    let _tab = browser.open(&site.serve("/", &html(ECHO)));
    let webmcp = || desktop.command(env!("CARGO_BIN_EXE_webmcp"));
    assert!(webmcp().args(["attach", &browser.port]).output().unwrap().status.success());
    let mut agent = webmcp().args(["call", "echo", "--as-agent", "helper"]).stderr(Stdio::null()).spawn().unwrap();

    let window = desktop.find_window("^WebMCP Inspector$");
    let status = wait_for("Escape to deny the call", || {
        desktop.xdotool(&["windowfocus", &window, "key", "--delay", "200", "Escape"]);
        agent.try_wait().unwrap()
    });
    assert_eq!(status.code(), Some(3));
    assert_eq!(desktop.inspector.list(&["log"])[0]["decision"]["verdict"], "deniedByUser");
}

/// With the desktop's own pointer, as WebDriver's clicks are never counted as a double one.
fn double_click(desktop: &Desktop, window: &Window, selector: &str) {
    wait_for(selector, || (window.count(selector) > 0).then_some(()));
    let centre = window.eval(&format!(
        "window.clicks = []; window.counter ??= addEventListener('click', (event) => clicks.push(event.detail), true) ?? 1;
         const box = document.querySelector({}).getBoundingClientRect();
         return [box.x + box.width / 2, box.y + box.height / 2].map((it) => String(Math.round(it)))",
        json!(selector)
    ));
    let (x, y) = (centre[0].as_str().unwrap(), centre[1].as_str().unwrap());
    let id = desktop.find_window("^WebMCP Inspector$");
    desktop.xdotool(&["mousemove", "--window", &id, x, y, "click", "--repeat", "2", "--delay", "150", "1"]);
    eventually(|| window.eval("return clicks"), json!([1, 2]));
}

#[test]
fn a_double_click_acts_once_and_a_cleared_rule_can_be_restored() {
    let desktop = Desktop::new();
    let page = desktop.page("tool('echo'); tool('delete_all')");
    let (origin, window) = (page.site.origin(), Window::open(&desktop, &[]));
    let rules = || {
        let line = |rule: serde_json::Value| format!("{} {}", rule["tool"], rule["policy"]).replace('"', "");
        desktop.inspector.list(&["rule", "list"]).into_iter().map(line).collect::<Vec<_>>()
    };
    desktop.inspector.json(&["rule", "set", &origin, "ask", "--tool", "delete_*"]);
    desktop.inspector.json(&["rule", "set", &origin, "allow", "--tool", "echo"]);
    window.sees(SIDEBAR, "2 exceptions");

    double_click(&desktop, &window, "nav [data-value=deny]");
    window.click(".origin-line button.clip");
    window.sees("main", "except for delete_* (Ask) and echo (Allow).");
    window.select_tool("delete_all");
    window.press("Details");
    window.sees("main", "a pattern's Ask applies");
    let all = ["null deny", "delete_* ask", "echo allow"];
    assert_eq!(rules(), all);

    window.press("Rules");
    window.sees("[aria-label='All rules']", "all other tools");
    double_click(&desktop, &window, "[aria-label='Clear the rule for delete_*']");
    window.sees(".toasts", "Cleared the rule for delete_*");
    assert_eq!(rules(), ["null deny", "echo allow"]);
    window.press("Undo");
    eventually(rules, all);
    window.sees_no(".toasts", "Undo");

    std::fs::write(desktop.inspector.home().join("rules.json"), r#"{"version": 1, "rule": []}"#).unwrap();
    window.sees(".banners", "unknown field `rule`");
    window.sees("[aria-label='All rules']", "delete_*");
}

#[test]
fn the_toggle_binds_other_callers_and_says_where_it_cannot() {
    let desktop = Desktop::new();
    let (site, browser) = (Site::new(), Chromium::start());
    let mut tab = browser.open(&site.serve("/", &html(ECHO)));
    let window = Window::open(&desktop, &[]);
    window.press("Attach to a browser");
    window.fill("[aria-label='Port or address']", &(browser.port.clone() + &Key::Enter));
    window.sees(SIDEBAR, "No rule");
    window.press("Deny");
    window.select_tool("echo");
    window.sees("main", "Rules cannot stop other callers");
    window.press("Reload");
    window.sees_no("main", "Rules cannot stop other callers");
    window.sees(SIDEBAR, "echo");

    assert_eq!(tab.call("echo", json!({}))["status"], "Error");
    window.run("Run", "denied");
    assert_eq!(tab.eval("runs"), 0);
    window.run("Run anyway", "ok");

    window.chord(Key::Control, 'q');
    window.sees("dialog", &site.origin());
    window.press("Cancel");
    window.press("Clear the rule");
    window.sees(SIDEBAR, "No rule");
    assert_eq!(tab.call("echo", json!({}))["status"], "Completed");

    window.press("Rules");
    window.fill("[aria-label=Origin]", &("shop.example".to_owned() + &Key::Enter));
    window.sees("main [role=alert]", "no scheme");
    window.fill("[aria-label=Origin]", &("https://Shop.example/cart".to_owned() + &Key::Enter));
    let added = json!([{ "origin": "https://shop.example", "tool": null, "policy": "ask" }]);
    eventually(|| desktop.inspector.json(&["rule", "list"]), added);

    window.press("Agents");
    window.sees("main pre", env!("CARGO_BIN_EXE_webmcp"));
}
