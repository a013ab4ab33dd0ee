use serde_json::json;

use crate::desktop::Desktop;
use crate::support::eventually;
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
