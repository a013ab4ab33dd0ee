use serde_json::json;

use crate::desktop::{Desktop, html};
use crate::window::*;

#[test]
fn a_link_scopes_the_one_window_cold_or_running_and_does_nothing_else() {
    let desktop = Desktop::new();
    let mut page = desktop.page("tool('near')");
    let (origin, other) = (page.site.origin(), page.site.other_origin());
    page.site.serve("/far", &html("tool('far')"));
    let mut far = page.browser.open(&format!("{other}/far"));
    page.tab.call("near", json!({ "n": 1 }));
    far.call("far", json!({}));

    let window = Window::open(&desktop, &[&format!("webmcp://inspect?origin={origin}/&tool=near")]);
    window.sees("main h1", "near");
    for place in [SIDEBAR, LOG] {
        window.sees(place, "near");
        window.sees_no(place, "far");
    }
    window.press("Show all");
    window.sees(SIDEBAR, "far");
    window.sees(LOG, "far");

    window.click("#call-1");
    window.sees("main", "Call #1");
    window.press("Copy link");
    let link = window.copied("the link");
    far.close();
    desktop.start_again(&["--origin", &format!("{other}/any/page?x=1")]);
    window.sees("main", "No page of this origin is open");
    window.sees(LOG, "far");
    window.sees_no(LOG, "near");

    desktop.start_again(&[&link]);
    window.sees("main", "Call #1");
    desktop.start_again(&["webmcp://inspect?tool=near"]);
    window.sees(".toasts", "is not a link to an origin");

    assert_eq!(page.tab.eval("runs"), 1);
    assert_eq!(desktop.inspector.list(&["tools"]).len(), 1);
    let status = desktop.inspector.json(&["status"]);
    assert_eq!(status["clients"].as_array().unwrap().iter().filter(|kind| *kind == "window").count(), 1);
}
