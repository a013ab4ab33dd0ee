use fantoccini::key::Key;
use serde_json::json;

use crate::desktop::{Desktop, html, window_binary};
use crate::support::{Cdp, Chromium, Site, eventually};
use crate::window::*;

#[test]
fn a_call_on_the_demo_changes_the_page_and_is_in_the_log_after_a_restart() {
    let desktop = Desktop::new();
    // The browser is given a debugging port beforehand, through which the test sees the page itself.
    let blank = Site::new();
    desktop.inspector.json(&["open", &blank.serve("/", "<title>Blank</title>"), "--headless", "--debug-port", "0"]);
    let window = Window::open(&desktop, &[]);
    window.sees("main", "No open page has tools");
    window.press("Add a page or a browser");
    window.press_item("Try the demo");
    window.select_tool("add_to_cart");
    window.press("Fill with an example");
    window.sees_no(".draft-state", "productId");
    window.fill("[data-pointer='/quantity'] textarea", "3");
    window.run("Run", "ok");
    window.sees(LOG, "add_to_cart user ok");
    window.sees(SIDEBAR, "checkout");

    let call = desktop.inspector.list(&["log"]).remove(0);
    let mut tab = Cdp::to_profile(&desktop.inspector.home().join("profile")).attach(call["page"].as_str().unwrap());
    assert_eq!(tab.call("view_cart", json!({}))["output"], call["output"]);
    tab.wait("document.querySelector('#cart').innerText.includes('3')");
    window.sees(LOG, "view_cart other ok");
    window.has("[aria-label=Calls] [role=option]", 2);

    assert!(desktop.has_window());
    drop(window);
    desktop.inspector.run(&["stop"]);
    let window = Window::open(&desktop, &[]);
    window.sees("main", "Inspect the tools of any page");
    window.click(&format!("#call-{}", call["id"]));
    window.sees(INPUT, "quantity3");
}

#[test]
fn the_first_screen_opens_the_demo_and_a_url_and_quitting_closes_that_browser() {
    let desktop = Desktop::new();
    let window = Window::open(&desktop, &[]);
    window.sees(LOG, "No calls yet");
    window.press("Try the demo");
    window.sees("main h1", "search_products");

    let site = Site::new();
    window.chord(Key::Control, 'o');
    window.fill("[aria-label=URL]", &(site.serve("/", &html("tool('bad name!').catch(() => {})")) + &Key::Enter));
    window.sees("main", "bad name!");

    window.chord(Key::Control, 'k');
    window.keys(&("track_or".to_owned() + &Key::Enter));
    window.sees("main h1", "track_order");
    window.chord(Key::Control, Key::Enter);
    window.sees(RESULT, "running");
    window.chord(Key::Control, '.');
    window.sees(RESULT, "canceled");

    window.fill("[aria-label='Search tools']", "keyword");
    window.sees_no(SIDEBAR, "add_to_cart");
    window.sees(SIDEBAR, "search_products");
    window.keys("zzz");
    window.sees(SIDEBAR, "No tools match");

    window.eval("setTimeout(() => dispatchEvent(new KeyboardEvent('keydown', { key: 'q', ctrlKey: true })))");
    eventually(|| desktop.inspector.json(&["status"])["browsers"].as_array().map_or(0, Vec::len), 0);
}

#[test]
fn attaching_says_why_there_are_no_tools_and_offers_a_way_back_from_a_lost_browser() {
    let desktop = Desktop::new();
    let (site, mut browser) = (Site::new(), Chromium::start_with(&[]));
    let _tab = browser.open(&site.serve("/", "<title>Plain</title>"));
    let window = Window::open(&desktop, &[]);
    window.press("Attach to a browser");
    window.sees("dialog", "chrome://inspect/#remote-debugging");
    std::fs::create_dir_all(desktop.file("config")).unwrap();
    std::os::unix::fs::symlink(browser.profile(), desktop.file("config/chromium")).unwrap();
    window.press("Attach to Chromium");
    window.sees("main", "WebMCP is off in these pages");
    window.press("Plain");
    window.sees("main", "WebMCP off");

    browser.kill();
    window.sees(".banners", "was lost");
    window.press("Attach again");

    window.sees(".toasts", "chromium");
}

#[test]
fn a_browser_that_has_not_consented_yet_is_waited_for_until_the_user_gives_up() {
    let desktop = Desktop::new();
    // Like Chrome with its consent dialog up, it leaves the handshake unanswered.
    let browser = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let window = Window::open(&desktop, &[]);
    window.press("Attach to a browser");
    let address = format!("ws://{}/devtools/browser/x", browser.local_addr().unwrap());
    window.fill("[aria-label='Port or address']", &(address + &Key::Enter));
    window.sees("dialog", "Waiting for you to allow this in Chrome");
    window.press("Stop waiting");
    window.sees_no("body", "Waiting for you");
}

#[test]
fn with_no_display_it_says_so_and_points_to_the_cli() {
    let desktop = Desktop::new();
    let missing = desktop.file("no-such-display").display().to_string();
    for (display, cause) in [("", "neither DISPLAY nor WAYLAND_DISPLAY is set"), (&missing, "cannot be reached")] {
        let mut window = desktop.command(window_binary());
        window.env_remove("DISPLAY").env("WAYLAND_DISPLAY", display).env("XDG_RUNTIME_DIR", desktop.file(""));
        let output = window.output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && said.contains(cause) && said.contains("webmcp --help"), "{said}");
    }
}

#[test]
fn a_divider_moves_by_keyboard_and_is_remembered() {
    let desktop = Desktop::new();
    let window = Window::open(&desktop, &[]);
    let width = || window.eval("return document.querySelector('nav').offsetWidth");
    let before = width();
    window.eval("document.querySelector('[aria-label=\"Resize the list of pages\"]').focus()");
    window.keys(&Key::Right);
    let after = crate::support::wait_for("a new width", || Some(width()).filter(|now| *now != before));
    window.fill(FILTER, "gone after a reload");
    window.eval("setTimeout(() => location.reload())");
    window.sees_no(FILTER, "gone");
    window.sees(SIDEBAR, "No pages");
    eventually(width, after);
}
