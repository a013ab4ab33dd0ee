use serde_json::{Value, json};

use super::server::{Reply, Server};
use super::{fail, run, runner};
use crate::support::{Chromium, Inspector};
use crate::{read, write};

const SIGN_IN: &str = "(async () => {
    await fetch('/sign-in');
    localStorage.setItem('__proto__', 'Zoë');
    const request = indexedDB.open('auth', 3);
    request.onupgradeneeded = () => {
      const user = { id: 'a', since: new Date(7), key: Uint8Array.of(1, 2), roles: new Map([['r', new Set([1n])]]) };
      request.result.createObjectStore('users', { keyPath: 'id' }).put(Object.assign(user, { self: user })).source.createIndex('since', 'since');
      request.result.createObjectStore('plain').put({ a: [null] }, 'k');
    };
    await new Promise((resolve) => (request.onsuccess = resolve));
    const files = indexedDB.open('files');
    files.onupgradeneeded = () => files.result.createObjectStore('all').put(new Blob([]), 1);
    await new Promise((resolve) => (files.onsuccess = resolve));
})()";

/// It also signs out, which the next case must not notice.
const WHO: &str = "const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await result(indexedDB.open('auth'));
    const users = database.transaction('users', 'readwrite').objectStore('users');
    const user = await result(users.index('since').get(new Date(7)));
    await result(users.clear());
    const seen = [await (await fetch('/sign-out')).text(), localStorage.getItem('__proto__'), database.version, user.key[1]];
    localStorage.clear();
    return [...seen, user.self === user && user.roles.get('r').has(1n)]";

fn server() -> Server {
    Server::new(|request| match request.path.as_str() {
        "/sign-in" => Reply::page("").with("Set-Cookie", "sid=s1; HttpOnly; SameSite=Strict"),
        "/sign-out" => Reply::page(request.header("cookie")).with("Set-Cookie", "sid=; Max-Age=0"),
        _ => Reply::page(runner()),
    })
}

#[test]
fn a_saved_session_starts_every_case() {
    let (server, browser, inspector) = (server(), Chromium::start(), Inspector::new());
    browser.open(&server.url("/")).eval(SIGN_IN);
    browser.open(&server.other_url("/")).eval("localStorage.bank = document.cookie = 'bank=1'");
    inspector.json(&["attach", &browser.port]);
    fail(&inspector, &["session", "save", "-o", "auth.json"], 2, &["Several sites", "--origin"]);

    // A file that others could read does not stay so.
    write(&inspector, "auth.json", "");
    let host = server.url("").replace("http://", "");
    fail(&inspector, &["session", "save", "-o", "auth.json", "--origin", &host], 0, &["1 cookie", "holds a Blob"]);
    #[cfg(unix)]
    {
        let permissions = inspector.folder().join("auth.json").metadata().unwrap().permissions();
        assert_eq!(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o777, 0o600);
    }
    let text = read(&inspector, "auth.json");
    let saved: Value = serde_json::from_str(&text).unwrap();
    let cookie = json!({
        "name": "sid", "value": "s1", "domain": "localhost", "path": "/",
        "expires": -1.0, "httpOnly": true, "secure": false, "sameSite": "Strict",
    });
    assert_eq!(saved["cookies"], json!([cookie]));
    let plain = &saved["origins"][0]["indexedDB"][0]["stores"][0];
    assert_eq!(plain["records"], json!([{ "key": "k", "value": { "a": [null] } }]));
    assert!(!text.contains("bank"));

    let case = json!({ "expectedCall": [run(WHO, json!(["sid=s1", "Zoë", 3, 2, true]))] });
    write(&inspector, "evals.json", json!([case, case, case]));
    let report = inspector.json(&["test", "evals.json", "--url", &server.url("/"), "--storage-state", "auth.json"]);
    assert_eq!(report["passed"], 3);
    assert!(server.requests().iter().all(|request| !request.path.contains("webmcp")));
}

#[test]
fn a_project_without_its_session_can_be_opened_to_make_one() {
    let (server, inspector) = (server(), Inspector::new());
    let url = server.url("/");
    write(&inspector, "webmcp.config.json", json!({ "url": url, "storageState": "auth.json" }));
    fail(&inspector, &["lint", &url], 2, &["auth.json", "does not exist", "session save -o auth.json"]);
    inspector.json(&["open", &url]);
    fail(&inspector, &["session", "save", "-o", "auth.json"], 4, &["Sign in first"]);
    inspector.json(&["call", "run", &json!({ "code": "await fetch('/sign-in')" }).to_string()]);
    assert_eq!(inspector.json(&["session", "save", "-o", "auth.json"])["cookies"], 1);

    inspector.json(&["stop"]);
    inspector.json(&["open", &url]);
    let sent = inspector.json(&["call", "run", r#"{"code": "return (await fetch('/sign-out')).text()"}"#]);
    assert_eq!(sent["output"]["value"], "sid=s1");
}

#[test]
fn a_bad_session_is_refused() {
    let (server, inspector) = (server(), Inspector::new());
    for (file, words) in [
        (json!({ "name": "a package" }), ["auth.json", "neither"]),
        (json!({ "cookies": [{ "name": "a", "value": "b" }] }), ["auth.json", "/cookies/0"]),
        (json!({ "origins": [{ "origin": "localhost" }] }), ["auth.json", "/origins/0/origin"]),
        (
            json!({ "cookies": [{ "name": "a;", "value": "b", "url": server.url("/") }] }),
            ["\"a;\"", "save the session"],
        ),
    ] {
        write(&inspector, "auth.json", file);
        fail(&inspector, &["lint", &server.url("/"), "--storage-state", "auth.json"], 2, &words);
    }
}
