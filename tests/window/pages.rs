use serde_json::json;

use crate::desktop::Desktop;
use crate::window::*;

#[test]
fn a_pages_dialog_is_answered_in_the_window() {
    let desktop = Desktop::new();
    let _page =
        desktop.page("tool('rename', { execute: () => [confirm('<b>Sure?</b>'), prompt('New name?', 'Anon')] })");
    let window = Window::open(&desktop, &[]);
    window.select_tool("rename");
    window.press("Run");
    window.sees(".banners", "<b>Sure?</b>");
    window.press("Dismiss");
    window.sees(".banners", "New name?");
    window.fill("[aria-label='Your answer']", "Kim");
    window.press("OK");
    window.sees(LOG, "rename user ok");
    window.sees_no(".banners", "New name?");
    assert_eq!(desktop.inspector.list(&["log"])[0]["output"], json!([false, "Kim"]));
}

#[test]
fn the_window_says_what_visitors_get_and_why_a_reload_failed() {
    let desktop = Desktop::new();
    let page = desktop.page("tool('t')");
    let window = Window::open(&desktop, &[]);
    window.select_tool("t");
    window.press("Why is my tool missing?");
    window.sees("main", "A stock Chrome sees no tools here");
    page.site.serve_with("/", 500, &[], "It broke");
    window.press("Reload");
    window.sees("main", "HTTP 500");
    page.site.serve("/", "<script>throw new RangeError('too early')</script>");
    window.press("Reload");
    window.sees("main", "RangeError: too early");
}
