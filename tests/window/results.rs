use serde_json::json;
use webmcp::api::Answer;

use crate::desktop::Desktop;
use crate::support::{Person, eventually, execute_in_page};
use crate::window::*;

#[test]
fn each_kind_of_result_is_shown_for_what_it_is() {
    let desktop = Desktop::new();
    let _page = desktop.page(
        "const picture = Object.assign(document.createElement('canvas'), { width: 7 }).toDataURL().split(',')[1];
         tool('blocks', { annotations: { untrustedContentHint: true }, execute: () => ({ content: [
            { type: 'text', text: 'A caption' }, { type: 'image', mimeType: 'image/png', data: picture },
         ] }) });
         tool('nested', { execute: () => ({ outer: { inner: 'deep' } }) });
         tool('throws', { execute: function explode() { throw new RangeError('out of stock') } });
         tool('nothing', { execute: () => {} });
         tool('busy', { execute: async () => { console.warn('careful'); await fetch('/missing'); return 'done' } });
         tool('large', { execute: () => Array.from({ length: 20000 }, (_, id) => ({ id, text: 'x'.repeat(40) })) });",
    );
    let window = Window::open(&desktop, &[]);
    let run = |tool: &str, status: &str| {
        window.select_tool(tool);
        window.run("Run", status);
    };

    run("blocks", "ok");
    window.sees(".untrusted", "A caption");
    eventually(|| window.eval("return document.querySelector('.untrusted img').naturalWidth"), 7);

    run("nested", "ok");
    window.sees(RESULT, "deep");
    window.click(".branch");
    window.sees_no(RESULT, "deep");
    window.press("Raw");
    window.sees(RESULT, r#""inner": "deep""#);

    run("throws", "error");
    window.sees(RESULT, "out of stock");
    window.sees(".trace", "explode");

    run("nothing", "ok");
    window.sees(&format!("{RESULT} .notice"), "undefined");

    run("busy", "ok");
    window.press("Activity");
    for seen in ["not necessarily caused", "careful", "/missing → 404"] {
        window.sees(RESULT, seen);
    }

    run("large", "ok");
    window.sees(RESULT, "20,000 items");
    assert!(window.count(&format!("{RESULT} *")) < 5000);
}

#[test]
fn a_form_that_waits_for_a_person_says_so_until_it_is_submitted() {
    let desktop = Desktop::new();
    let mut page = desktop.page(
        "document.write('<form toolname=join tooldescription=Joins><input name=who><button>Join</button></form>');
         document.forms[0].onsubmit = (event) => (event.preventDefault(), event.respondWith(Promise.resolve('joined')));",
    );
    let window = Window::open(&desktop, &[]);
    window.select_tool("join");
    window.fill("[data-pointer='/who'] textarea", "me");
    window.run("Run", "waiting");
    window.press("Show the form");
    page.tab.wait("document.forms[0].who.value === 'me'");
    page.tab.eval("document.querySelector('button').click()");
    window.sees(RESULT, "joined");
    assert_eq!(window.text(".toasts"), "");
}

#[test]
fn markup_from_a_page_stays_text_and_nothing_loads_from_the_network() {
    let desktop = Desktop::new();
    let markup = "<img src=x class=planted><b class=planted>bold</b>";
    let mut page = desktop.page(&format!(
        "const markup = document.title = '{markup}';
         tool('marked', {{ title: markup, description: markup, execute: () => markup,
            inputSchema: {{ type: 'object', properties: {{ [markup]: {{ description: markup, enum: [markup] }} }} }} }});"
    ));
    let window = Window::open(&desktop, &[]);
    page.tab.call("marked", json!({ markup: markup }));
    window.select_tool("marked");
    window.run("Run", "ok");
    for place in [SIDEBAR, ".view-head .row", ".description", ".field label", ".field-help", RESULT, LOG] {
        window.sees(place, markup);
    }
    assert_eq!(window.count(".planted"), 0);

    window.eval(&format!(
        "addEventListener('securitypolicyviolation', (event) => (window.blocked = event.effectiveDirective));
         fetch('{}').catch(() => {{}})",
        page.site.origin()
    ));
    eventually(|| window.eval("return window.blocked"), "connect-src");
}

#[test]
fn an_outcome_is_worded_as_in_the_terminal() {
    let desktop = Desktop::new();
    let mut page = desktop.page(
        "tool('echo', { execute: (input) => input });
         tool('slow', { execute: () => new Promise((resolve) => (window.finish = resolve)) });
         tool('both', { execute: () => (location.search = 'next', 'mine') });",
    );
    let window = Window::open(&desktop, &[]);
    window.select_tool("slow");
    window.run("Run", "running");
    page.tab.wait("'finish' in window");
    window.press("Cancel");
    window.sees(RESULT, "may still be running");
    page.tab.eval("finish('order 7')");
    if !page.browser.is_150() {
        window.sees(RESULT, "Its caller never got this result. order 7");
    }

    window.select_tool("both");
    window.run("Run", "ok");
    window.sees(RESULT, "The page navigated. mine");

    page.tab.wait("location.search === '?next' && document.readyState === 'complete'");
    page.tab.eval(&format!("void {}", execute_in_page("slow", &json!({}))));
    page.tab.wait("'finish' in window");
    page.tab.eval("location.search = 'last'");
    window.sees(&format!("{LOG} #call-3"), "inferred");

    desktop.inspector.json(&["rule", "set", &page.site.origin(), "ask"]);
    let person = Person::at(&desktop.inspector);
    for answer in
        [Answer::Allow { remember: None, input: Some(json!({ "n": 2 })) }, Answer::Result { output: json!(3) }]
    {
        page.tab.invoke("echo", json!({ "n": 1 }));
        person.answer(answer);
    }
    window.sees("#call-4", r#"edited {"n":2}"#);
    window.sees("#call-5", "made up 3");
    window.click("#call-4");
    window.sees(RESULT, "with edited input");
    window.click("#call-3");
    window.sees(RESULT, "The outcome is inferred");
}

#[test]
fn a_request_of_the_window_can_be_an_agents_and_can_be_withdrawn() {
    let desktop = Desktop::new();
    let mut page = desktop.page("tool('pay', { execute: () => (window.paid = true) })");
    let window = Window::open(&desktop, &[]);
    window.select_tool("pay");
    window.eval(
        "const text = JSON.stringify({ Run: { tool: 'pay', scope: {}, input: {} } });
         __TAURI_INTERNALS__.invoke('request', { text, options: { start: false, agent: 'model', key: 'k' } })
            .catch((error) => (window.failure = error.message))",
    );
    let call = || desktop.inspector.list(&["log"]).pop().map(|call| json!([call["caller"]["name"], call["status"]]));
    eventually(call, Some(json!(["model", "asking"])));
    window.eval("__TAURI_INTERNALS__.invoke('cancel_request', { key: 'k' })");
    eventually(call, Some(json!(["model", "canceled"])));
    eventually(|| window.eval("return window.failure"), "The request was canceled.");
    assert_eq!(page.tab.eval("'paid' in window"), false);
}
