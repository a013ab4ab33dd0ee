use rustix::process::Signal;
use serde_json::json;

use crate::desktop::{Desktop, Process, html, window_binary};
use crate::support::wait_until;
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

#[test]
fn a_window_from_no_package_makes_itself_the_handler_that_xdg_open_starts() {
    let desktop = Desktop::new();
    let as_new_user = |program: &str| {
        let mut command = desktop.command(program);
        command.env_remove("WEBMCP_HOME").env("XDG_CONFIG_HOME", desktop.inspector.folder());
        // With no desktop to help, and no browser to fall back on.
        command.env("XDG_CURRENT_DESKTOP", "X-Generic").env("BROWSER", "false");
        command
    };
    // The checkout's own path may be one that needs quotes.
    assert!(desktop.command("cp").arg(window_binary()).arg(".").status().unwrap().success());
    let _window = Process::start(&mut as_new_user(desktop.file("webmcp-inspector").to_str().unwrap()), Signal::KILL);

    wait_until("xdg-open to hand a link to the window", || {
        let mut open = as_new_user("xdg-open");
        open.env("XDG_DATA_DIRS", desktop.file("data")).arg("webmcp://inspect?origin=http://localhost");
        open.output().unwrap().status.success()
    });
}
