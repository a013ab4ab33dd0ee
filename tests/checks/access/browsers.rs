use serde_json::json;

use super::server::{Reply, Server};
use super::{fail, pass, run, runner};
use crate::support::{Chromium, Inspector, SelfSigned};
use crate::write;

#[test]
fn a_bad_certificate_is_accepted_only_on_request() {
    let (server, inspector) = (SelfSigned::start(), Inspector::new());
    let url = format!("https://localhost:{}/", server.port);
    let frames = inspector.run(&["doctor", &url, "--insecure", "--json"]).json();
    assert_eq!((&frames[0]["url"], &frames[0]["support"]), (&json!(url), &json!("native")));

    assert_eq!(inspector.json(&["open", &url, "--insecure"])["url"], url);
    fail(&inspector, &["open", &url], 4, &["certificate", "--insecure"]);
    fail(&inspector, &["open", &url, "--browser-arg", "--lang=de"], 2, &["already running", "webmcp detach"]);
}

#[test]
fn a_browser_argument_does_not_switch_webmcp_off() {
    let (server, inspector) = (Server::new(|_| Reply::page(runner())), Inspector::new());
    let options = ["--browser-arg", "--user-agent=Probe", "--browser-arg=--enable-features=Another"];
    pass(&inspector, &server.url("/"), &options, &[run("return navigator.userAgent", json!("Probe"))]);
}

#[test]
fn an_attached_browser_keeps_its_tabs_and_cookies_to_itself() {
    let (server, browser, inspector) = (Server::new(|_| Reply::page(runner())), Chromium::start(), Inspector::new());
    let mut tab = browser.open(&server.url("/users"));
    let state = "JSON.stringify([document.cookie, localStorage, Reflect.ownKeys(window).length, document.modelContext.registerTool.toString()])";
    let before = tab.eval(&format!("document.cookie = 'who=user'; localStorage.who = 'user'; {state}"));

    write(&inspector, "auth.json", json!({ "cookies": [{ "name": "who", "value": "run", "url": server.url("/") }] }));
    let options = ["--attach", &browser.port, "--storage-state", "auth.json", "--header", "X-Key: 1"];
    let code = "const seen = [document.cookie, localStorage.length]; localStorage.who = document.cookie = 'who=x'; return seen";
    pass(&inspector, &server.url("/"), &options, &[run(code, json!(["who=run", 0]))]);
    let snapshot = inspector.json(&["snapshot", &server.url("/"), "--attach", &browser.port]);
    assert_eq!(snapshot["tools"].as_array().unwrap().len(), 1);
    assert_eq!(tab.eval(state), before);

    inspector.json(&[&["open", &server.url("/")], &options[..]].concat());
    tab.eval("fetch('/users/later').then(() => 1)");
    assert!(
        server
            .requests()
            .iter()
            .all(|it| it.path.starts_with("/users") == it.header("x-key").is_empty() || it.path == "/")
    );
    inspector.json(&["detach"]);
    assert_eq!(browser.cdp().send(None, "Target.getBrowserContexts", json!({}))["browserContextIds"], json!([]));
    assert_eq!(tab.eval("document.cookie"), "who=user");
}
