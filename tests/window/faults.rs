use crate::desktop::Desktop;
use crate::support::eventually;
use crate::window::*;

#[test]
fn every_call_settles_when_the_window_or_the_service_is_killed() {
    let desktop = Desktop::new();
    let _page = desktop.page("tool('hang', { execute: () => new Promise(() => {}) })");
    let start_a_call = || {
        let window = Window::open(&desktop, &[]);
        window.select_tool("hang");
        window.run("Run", "running");
        window.sees(LOG, "hang user running");
        window
    };

    drop(start_a_call());
    eventually(|| desktop.inspector.list(&["log"])[0]["status"].clone(), "canceled");

    let window = start_a_call();
    desktop.inspector.kill_service();
    window.sees(".banners", "The service has stopped");
    window.sees_no(SIDEBAR, "hang");
    window.press("Start it again");
    window.sees_no(".banners", "The service has stopped");
    window.sees(LOG, "hang user lost");
    window.sees(RESULT, "lost");
}

#[test]
fn a_log_that_cannot_be_written_is_shown_with_the_calls_it_missed() {
    let desktop = Desktop::new();
    std::fs::create_dir(desktop.inspector.home()).unwrap();
    std::fs::write(desktop.inspector.home().join("calls.sqlite"), "not a database, but somebody's notes").unwrap();
    let _page = desktop.page("tool('echo')");
    let window = Window::open(&desktop, &[]);
    window.sees(".banners", "calls.sqlite");
    window.select_tool("echo");
    window.run("Run", "ok");
    window.sees(".banners", "1 call could not be recorded");
}
