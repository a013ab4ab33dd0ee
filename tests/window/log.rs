use fantoccini::key::Key;
use serde_json::json;

use crate::desktop::Desktop;
use crate::window::*;

const ROWS: &str = "[aria-label=Calls]";

#[test]
fn the_log_follows_its_tail_until_the_user_scrolls_away_and_reaches_every_row() {
    let desktop = Desktop::new();
    let mut page = desktop.page(
        "tool('step', { execute: ({ n }) => `row ${n}.` });
         window.steps = async (from, to) => {
            const [step] = await document.modelContext.getTools();
            for (let n = from; n <= to; n++) await document.modelContext.executeTool(step, { n });
         };",
    );
    let window = Window::open(&desktop, &[]);
    page.tab.eval("steps(1, 1000)");
    window.sees(ROWS, "row 1000.");
    assert!(window.count("[role=option]") < 40);

    let scroll = |pixels: i32| window.eval(&format!("document.querySelector('{ROWS}').scrollTop += {pixels}"));
    scroll(-26 * 30);
    window.sees(LOG, "Follow the latest");
    window.sees(ROWS, "row 968.");
    page.tab.eval("steps(1001, 1100)");
    window.sees(LOG, "1,100 calls");
    window.sees(ROWS, "row 968.");

    crate::support::wait_until("the first row", || {
        scroll(-26 * 40);
        window.text(ROWS).contains("row 1.")
    });
    window.press("Follow the latest");
    window.sees(ROWS, "row 1100.");

    window.eval("document.querySelector('.log > .bar').style.height = '100px'");
    let below = format!(
        "const it = document.querySelector('{ROWS}'); return it.scrollHeight - it.scrollTop - it.clientHeight < 2"
    );
    crate::support::eventually(|| window.eval(&below), true);

    window.chord(Key::Control, 'l');
    window.keys(&Key::Up);
    window.sees(RESULT, "row 1100.");
    window.keys(&Key::Home);
    window.sees(ROWS, "row 1.");
}

#[test]
fn calls_are_filtered_counted_replayed_copied_and_deleted() {
    let desktop = Desktop::new();
    let mut page = desktop.page(
        "tool('tally', { inputSchema: { type: 'object', properties: { by: { type: 'number' } } },
            execute: ({ by }) => ({ total: (runs += Number(by)) }) });
         tool('fail', { execute: () => { throw new Error('out of stock') } });",
    );
    let window = Window::open(&desktop, &[]);
    page.tab.call("tally", json!({ "by": "2" }));
    page.tab.call("fail", json!({}));
    window.sees(LOG, "2 calls");
    window.has("[aria-label='Broke the schema']", 1);

    window.fill(FILTER, "status:er");
    window.sees("#completions", "error");
    window.sees(LOG, "press Tab to complete");
    window.keys(&Key::Tab);
    window.sees(FILTER, "status:error");
    window.sees_no(ROWS, "tally");
    window.fill(FILTER, "nowhere");
    window.sees(LOG, "No calls match");
    window.fill(FILTER, "since:then");
    window.sees(&format!("{LOG} [role=alert]"), "then");
    window.press("Clear the filter");

    window.click("#call-1");
    window.run("Replay", "invalid");
    window.run("Run anyway", "ok");
    window.press("The result differs from #1");
    window.sees(".diff .old", "\"total\": 2");
    window.sees(".diff .new", "\"total\": 4");
    window.press("Edit and run");
    window.fill("[data-pointer='/by'] textarea", "");
    window.fill("[data-pointer='/by'] textarea", "10");
    window.run("Run", "ok");
    assert_eq!(page.tab.eval("runs"), 14);
    window.press("Copy or save this call");
    window.press_item("Copy as a CLI command");
    assert!(window.copied("the command").contains(r#"tally '{"by":10}'"#));

    window.press("Figures");
    window.sees("main tbody tr:last-child", "1 100%");
    window.click("main tbody tr:last-child .plot button:enabled");
    window.sees(FILTER, "tool:fail");
    window.press("Delete the listed calls");
    window.press("Cancel");
    assert_eq!(desktop.inspector.list(&["log", "tool:fail"]).len(), 1);
    window.press("Delete the listed calls");
    window.press("Delete 1 call");
    window.sees(LOG, "No calls match");
    assert_eq!(desktop.inspector.list(&["log"]).len(), 4);
}

#[test]
fn deleting_takes_the_calls_that_the_dialog_counted_and_no_later_one() {
    let desktop = Desktop::new();
    let mut page = desktop.page("tool('echo')");
    let window = Window::open(&desktop, &[]);
    page.tab.call("echo", json!({ "word": "counted" }));
    window.fill(FILTER, "until:0s ");
    window.sees(ROWS, "counted");
    window.press("Delete the listed calls");
    window.sees("dialog", "until:0s");
    window.sees("dialog", "Delete 1 call");
    page.tab.call("echo", json!({ "word": "later" }));
    window.sees(ROWS, "later");
    window.press("Delete 1 call");
    window.sees(".toasts", "Deleted 1 call");
    let left: Vec<_> = desktop.inspector.list(&["log"]).iter().map(|call| call["input"]["word"].clone()).collect();
    assert_eq!(left, ["later"]);
}
