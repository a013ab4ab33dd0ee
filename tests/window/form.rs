use fantoccini::key::Key;
use serde_json::{Value, json};

use crate::desktop::Desktop;
use crate::window::*;

fn text(pointer: &str) -> String {
    format!("[data-pointer='{pointer}'] > .field-control textarea")
}

fn list(pointer: &str) -> String {
    format!("[data-pointer='{pointer}'] > .field-control select")
}

/// Runs the tool, and returns what the page was given.
#[track_caller]
fn sent(window: &Window, desktop: &Desktop) -> Value {
    window.run("Run", "ok");
    desktop.inspector.list(&["log", "--limit", "1"])[0]["output"]["got"].clone()
}

#[test]
fn what_is_on_screen_is_what_is_sent() {
    let desktop = Desktop::new();
    let _page = desktop.page(
        "tool('echo', { inputSchema: { type: 'object', properties: {
            note: { type: ['string', 'null'] }, code: { type: 'string' }, amount: { type: 'number', default: 5 },
            gift: { type: 'boolean' }, size: { enum: [1, '1'] },
        } } })",
    );
    let window = Window::open(&desktop, &[]);
    window.select_tool("echo");
    assert_eq!(sent(&window, &desktop), json!({}));

    window.fill(&text("/amount"), "-0.05");
    window.fill(&text("/code"), "123");
    window.fill(&text("/note"), "soon gone");
    window.fill(&text("/note"), "");
    window.pick(&list("/size"), "\"1\"");
    assert_eq!(sent(&window, &desktop), json!({ "amount": -0.05, "code": "123", "size": "1" }));

    window.fill(&text("/amount"), "0");
    window.pick(&list("/gift"), "false");
    window.pick(&list("/size"), "1");
    window.press("Options for code");
    window.press_item("Send \"\"");
    window.press("Options for note");
    window.press_item("Send null");
    assert_eq!(sent(&window, &desktop), json!({ "amount": 0, "code": "", "size": 1, "gift": false, "note": null }));

    window.fill(&text("/amount"), "9007199254740993");
    window.sees("[data-pointer='/amount'] .warning", "9007199254740992");
    window.press("JSON");
    window.sees(EDITOR, "9007199254740993");
}

#[test]
fn the_form_and_the_editor_share_a_draft_that_belongs_to_its_tool() {
    let desktop = Desktop::new();
    let mut page = desktop.page(
        "tool('first', { inputSchema: { type: 'object', properties: { count: { type: 'integer', maximum: 3 } } } });
         tool('second', { inputSchema: { type: 'object', properties: { count: { type: 'integer' } } } });
         tool('odd', { inputSchema: { type: 7, properties: 'none' } });",
    );
    let window = Window::open(&desktop, &[]);
    window.select_tool("first");
    window.press("JSON");
    window.paste(EDITOR, r#"{"count": 1,, }"#);
    window.sees(".draft-state", "Line 1");
    window.has("[data-command=run]:disabled", 1);

    window.fill(EDITOR, "{\"c");
    window.sees(".cm-tooltip-autocomplete", "count");
    window.keys(&Key::Escape);
    window.paste(EDITOR, r#"{"count": 9, "unknown": {"kept": [true]}}"#);
    window.sees(".cm-lintRange-error", "9");
    window.run("Run", "invalid");
    assert_eq!(page.tab.eval("runs"), 0);
    window.run("Run anyway", "ok");
    window.press("Form");
    window.fill(&text("/count"), "2");

    window.select_tool("odd");
    window.has(EDITOR, 1);
    window.select_tool("second");
    assert_eq!(window.text(&text("/count")), "");
    window.select_tool("first");
    window.chord(Key::Control, 'r');
    page.tab.wait("runs === 0");
    // Once the window shows this, it knows the new document.
    page.tab.eval("tool('reloaded', {})");
    window.sees(SIDEBAR, "reloaded");
    let expected = json!({ "count": 2, "unknown": { "kept": [true] } });
    assert_eq!(sent(&window, &desktop), expected);

    window.press("Saved inputs");
    window.press_item("Save this input…");
    window.fill("[aria-label=Name]", &("two".to_owned() + &Key::Enter));
    window.sees_no("body", "Save this input");
    window.press("Clear the input");
    window.press("Saved inputs");
    window.press_item("two");
    assert_eq!(sent(&window, &desktop), expected);
}

#[test]
fn unions_arrays_and_recursive_references_have_controls() {
    let desktop = Desktop::new();
    let _page = desktop.page(
        "tool('plant', { inputSchema: {
            type: 'object',
            $defs: { node: { type: 'object', properties: {
                id: { anyOf: [{ type: 'number' }, { type: 'string' }] },
                children: { type: 'array', items: { $ref: '#/$defs/node' } },
            } } },
            oneOf: [
                { properties: { kind: { const: 'seed' }, day: { type: 'string', format: 'date' } }, required: ['kind', 'day'] },
                { properties: { kind: { const: 'tree' }, top: { $ref: '#/$defs/node' } }, required: ['kind'] },
            ],
        } })",
    );
    let window = Window::open(&desktop, &[]);
    window.select_tool("plant");
    window.pick("[aria-label='Kind of input']", "tree");
    window.press("Add top");
    window.fill(&text("/top/id"), "-1.5");
    window.press("Add top/children");
    window.press("Add item");
    window.pick("[data-pointer='/top/children/0/id'] .variant", "string");
    window.fill(&text("/top/children/0/id"), "7");
    let expected = json!({ "kind": "tree", "top": { "id": -1.5, "children": [{ "id": "7" }] } });
    assert_eq!(sent(&window, &desktop), expected);

    window.press("Clear the input");
    window.sees(".draft-state", "It");
    window.press("Fill with an example");
    window.sees_no(".draft-state", "It");
    assert!(sent(&window, &desktop)["kind"].is_string());
    window.press("Schema");
    window.sees(INPUT, "day required string · date");
}
