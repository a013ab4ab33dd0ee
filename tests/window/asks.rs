//! What an ask shows, and what it takes to answer it.

use std::process::Child;

use serde_json::{Value, json};

use crate::desktop::{Desktop, Page, html};
use crate::support::{McpClient, Outcome, eventually, wait_for, wait_until};
use crate::window::*;

const TOOLS: &str = "window.order = [];
    for (const name of ['send', 'wipe']) tool(name, { execute: ({ n }) => (order.push(n), 'Done') });";

fn opened(script: &str) -> (Desktop, Page, Window) {
    let desktop = Desktop::new();
    let page = desktop.page(script);
    let window = Window::open(&desktop, &[]);
    window.sees(SIDEBAR, "send");
    (desktop, page, window)
}

fn waiting(desktop: &Desktop) -> Vec<Value> {
    desktop.inspector.list(&["log", "status:asking"])
}

/// Returns once the call is waiting, so that calls wait in the order in which the test makes them.
fn ask(desktop: &Desktop, tool: &str, input: Value, flags: &[&str]) -> Child {
    let before = waiting(desktop).len();
    let call = ["call", tool, &input.to_string(), "--as-agent", "assistant", "--json"];
    let agent = desktop.inspector.spawn(&[&call, flags].concat());
    eventually(|| waiting(desktop).len(), before + 1);
    agent
}

fn seconds_left(window: &Window) -> u32 {
    wait_for("the countdown", || window.text("[role=timer]").split(' ').find_map(|word| word.parse().ok()))
}

#[test]
fn an_ask_shows_its_tab_all_of_its_input_and_what_is_invisible() {
    let (desktop, page, window) = opened("tool('send', { description: 'Sends.\\u{e0048}\\u{e0069}' })");
    let url = page.site.serve("/second", &html("document.title = 'Savings'; tool('send')"));
    let second = page.browser.open(&url);
    eventually(|| desktop.inspector.tool_names().len(), 2);

    let input = json!({ "to": "ann\u{200b}\u{202e}\u{3164}", "note": "Thanks. ".repeat(2000), "amount": 5000 });
    let agent = ask(&desktop, "send", input, &["--page", &page.tab.id]);
    window.sees("dialog .tab", "Fixture");
    window.sees("dialog .description .hidden-character", "Hi");
    window.sees("dialog .cm-editor .hidden-character", "‹U+200B› ‹U+202E› ‹U+3164›");
    window.sees("dialog .notice", "3 invisible characters");
    window.sees(".more-below > *", "The input goes on below note, amount");
    wait_until("the end of the input", || {
        window.eval("const bar = document.querySelector('.more-below'); bar?.click(); return !bar") == true
    });
    let is_in_view = "const line = [...document.querySelectorAll('dialog .cm-line')].at(-2);
        const { left, top } = line.getBoundingClientRect();
        return line.contains(document.elementFromPoint(left + 30, top + 8)) && line.textContent";
    eventually(|| window.eval(is_in_view), json!("  \"amount\": 5000"));
    window.press("Deny");
    assert_eq!(Outcome::of(agent).code, 3);

    let agent = ask(&desktop, "send", json!({ "to": "ann" }), &["--page", &second.id]);
    window.sees("dialog .tab", &format!("Savings {url}"));
    window.has(".more-below, .hidden-character, dialog .notice", 0);
    window.press("Deny");
    assert_eq!(Outcome::of(agent).code, 3);
}

#[test]
fn always_allow_says_what_it_releases_and_runs_those_calls_in_order() {
    let (desktop, mut page, window) = opened(TOOLS);
    desktop.inspector.json(&["rule", "set", &page.site.origin(), "ask", "--tool", "wipe"]);
    let calls = [("send", 1), ("wipe", 2), ("send", 3), ("send", 4)];
    let [first, wipe, third, fourth] = calls.map(|(tool, n)| ask(&desktop, tool, json!({ "n": n }), &[]));

    window.press("Always, this tool");
    window.sees(".rule-effect", "Also runs 2 other waiting calls, in order. Every caller runs. Always deny");
    window.press("Always, this origin");
    window.sees(".rule-effect", "Also runs 2 other waiting calls, in order. Every caller runs, except for wipe (Ask).");
    window.sees(".rule-effect", "Also denies 2 other waiting calls.");
    window.press("Always allow this origin");
    assert_eq!([first, third, fourth].map(|agent| Outcome::of(agent).code), [0; 3]);
    assert_eq!(page.tab.eval("order"), json!([1, 3, 4]));

    window.sees("dialog", "\"n\": 2");
    window.press("Deny");
    assert_eq!(Outcome::of(wipe).code, 3);
}

#[test]
fn a_double_click_or_a_held_escape_denies_only_the_ask_that_was_seen() {
    let (desktop, _page, window) = opened(TOOLS);
    let agents = [1, 2, 3].map(|n| ask(&desktop, "send", json!({ "n": n }), &[]));
    window.sees("dialog", "Deny all 3");
    // The second half of the input comes at the worst moment: as soon as the next ask is there to take it.
    window.eval(
        "window.strays = 0;
        const again = (n, act) => new MutationObserver((_, observer) => {
            if (!document.querySelector('dialog')?.textContent.includes(`\"n\": ${n}`)) return;
            observer.disconnect();
            act();
            strays++;
        }).observe(document.body, { childList: true, subtree: true });
        again(2, () => document.querySelectorAll('dialog button').forEach((it) => /^Deny/.test(it.textContent) && it.click()));
        again(3, () => document.querySelector('dialog').dispatchEvent(new Event('cancel', { cancelable: true })));",
    );
    window.press("Deny");
    window.sees("dialog", "\"n\": 2");
    window.press("Allow once");
    window.sees("dialog", "\"n\": 3");
    window.press("Allow once");
    assert_eq!((agents.map(|agent| Outcome::of(agent).code), window.eval("return strays")), ([3, 0, 0], json!(2)));
}

#[test]
fn typing_gives_an_ask_more_time_and_the_text_outlasts_the_call() {
    let (desktop, mut page, window) = opened(TOOLS);
    let agent = ask(&desktop, "send", json!({ "n": 1 }), &[]);
    window.press("Answer with an error");
    window.click("[aria-label='Your error']");
    wait_until("some time to pass", || seconds_left(&window) <= 40);
    window.keys("Out of stock");
    wait_until("the time to start again", || seconds_left(&window) > 40);

    page.tab.go(&page.site.serve("/next", &html(TOOLS)));
    let reason = Outcome::of(agent).json()["error"]["message"].take();
    window.sees("dialog .notice", &format!("what you typed was not sent. {}", reason.as_str().unwrap()));
    assert_eq!(window.text("[aria-label='Your error']"), "Out of stock");

    let next = ask(&desktop, "send", json!({ "n": 2 }), &[]);
    window.press("Show the next call");
    window.press("Allow once");
    assert_eq!(Outcome::of(next).code, 0);
    window.sees_no("body", "to run a tool");
}

#[test]
fn the_agents_badge_follows_clients_as_they_come_and_go() {
    let (desktop, _page, window) = opened(TOOLS);
    window.press("Agents");
    let first = McpClient::connect(&desktop.inspector);
    window.sees("main .badge", "1 agent connected");
    let mut second = McpClient::connect(&desktop.inspector);
    window.sees("main .badge", "2 agents connected");
    second.kill();
    window.sees("main .badge", "1 agent connected");
    drop(first);
    window.sees_no("main", "connected");
}
