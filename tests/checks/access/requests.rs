use serde_json::json;

use super::server::{Reply, Request, Server};
use super::{fail, pass, run, runner, tools};
use crate::support::{Inspector, tool_script};
use crate::write;

const KEY: &str = "staging-key-4711";
/// For `ann:pä:ss word`.
const BASIC: &str = "Basic YW5uOnDDpDpzcyB3b3Jk";

fn answer(request: &Request) -> Reply {
    match request.path.as_str() {
        "/redirect" => Reply::redirect(&request.query),
        "/worker.js" => Reply::script("fetch('/from-worker').then(() => postMessage(1))"),
        "/service.js" => Reply::script("oninstall = (event) => event.waitUntil(fetch('/from-service'))"),
        "/echo" => Reply::page(request.header("x-key")),
        _ => Reply::page(runner()),
    }
}

#[test]
fn a_header_goes_to_its_own_origin_alone() {
    let (own, other, inspector) = (Server::new(answer), Server::new(answer), Inspector::new());
    let (away, same_server) = (other.url(""), own.other_url(""));
    let code = format!(
        "const get = (url) => fetch(url, {{ mode: 'no-cors' }});
        const frame = (src) => new Promise((onload) =>
          document.documentElement.append(Object.assign(document.createElement('iframe'), {{ src, onload }})));
        for (const url of ['{away}/a', '{same_server}/b', '/redirect?{away}/c', '{away}/redirect?' + origin + '/back']) await get(url);
        await frame('/redirect?{away}/d');
        await frame('{same_server}/e');
        await new Promise((resolve) => new Worker('/worker.js').onmessage = resolve);
        await navigator.serviceWorker.register('/service.js');
        await navigator.serviceWorker.ready;
        return (await fetch('/echo', {{ headers: {{ 'x-key': 'its own' }} }})).text()"
    );
    let url = own.url(&format!("/redirect?/#{code}"));
    let options = ["--wait-for", "run", "--header", &format!("X-Key: {KEY}"), "--header", "Cookie: a=b"];
    let outcome = pass(&inspector, &url, &options, &[run("return first", json!({ "$contains": "4711" }))]);
    assert!(!outcome.stdout.contains(KEY), "{outcome:?}");

    let requests = [own.requests(), other.requests()].concat();
    for request in &requests {
        let is_own = own.url("").ends_with(request.header("host"));
        let expected = if is_own { [KEY, "a=b"] } else { ["", ""] };
        assert_eq!([request.header("x-key"), request.header("cookie")], expected, "{request:?}");
    }
    for path in ["/a", "/b", "/c", "/d", "/e", "/back", "/from-worker", "/from-service"] {
        assert!(requests.iter().any(|request| request.path == path), "{path}");
    }
}

#[test]
fn a_password_goes_to_its_own_origin_alone() {
    let guarded =
        |request: &Request| if request.header("authorization") == BASIC { answer(request) } else { Reply::challenge() };
    let (own, other, inspector) = (Server::new(guarded), Server::new(guarded), Inspector::new());
    let (url, away) = (own.url("/"), other.url("/"));
    let code = format!(
        "for (const url of ['{away}', '/redirect?{away}']) await fetch(url, {{ mode: 'no-cors', credentials: 'include' }}).catch(() => {{}});
        return (await fetch('/deep/page')).status"
    );
    pass(&inspector, &url, &["--basic-auth", "ann:pä:ss word"], &[run(&code, json!(200))]);
    let sent: Vec<_> = other.requests().iter().map(|request| request.header("authorization").to_owned()).collect();
    assert_eq!(sent, ["", ""]);

    assert_eq!(tools(&inspector, &[&url.replace("//", "//ann:p%C3%A4:ss%20word@")]), ["run"]);
    let said = fail(&inspector, &["lint", &url, "--basic-auth", "ann:wrong-one"], 1, &["401", "--basic-auth"]);
    assert!(!said.contains("wrong-one"));
}

#[test]
fn a_project_serves_its_own_origin_and_options_outrank_it() {
    let named =
        |request: &Request| Reply::page(tool_script(&format!("{}_{}", request.header("x-a"), request.header("x-b"))));
    let (server, inspector) = (Server::new(named), Inspector::new());
    let project = |b| json!({ "url": server.url("/"), "headers": { "X-A": "a", "X-B": b } });
    write(&inspector, "webmcp.config.json", project(json!("b")));
    assert_eq!(tools(&inspector, &[&server.url("/orders"), "--header", "x-b:given"]), ["a_given"]);
    inspector.json(&["open", &server.url("/")]);
    assert_eq!(inspector.tool_names(), ["a_b"]);

    write(&inspector, "webmcp.config.json", project(json!({ "$env": "WEBMCP_NOT_SET" })));
    assert_eq!(tools(&inspector, &[&server.other_url("/")]), ["_"]);
    fail(&inspector, &["lint", &server.url("/")], 2, &["WEBMCP_NOT_SET", "webmcp.config.json"]);
}

#[test]
fn bad_options_are_refused_without_their_secret() {
    let (server, inspector) = (Server::new(answer), Inspector::new());
    let url = server.url("/");
    for (options, word) in [
        (["--header", KEY], "X-Key: value"),
        (["--header", &format!("Bearer {KEY}: x")], "name"),
        (["--header", &format!("X-Key: {KEY}\nX-More: 1")], "line break"),
        (["--header", &format!("Host: {KEY}")], "the browser's to set"),
        (["--basic-auth", KEY], "a user and a password"),
        (["--browser-arg", "lang=de"], "no flag"),
        (["--insecure", &format!("--attach={url}")], "cannot go with --attach"),
    ] {
        assert!(!fail(&inspector, &[&["lint", &url], &options[..]].concat(), 2, &[word]).contains(KEY));
    }
    fail(&inspector, &["lint", "--insecure"], 2, &["Give its URL"]);
    assert!(server.requests().is_empty());
}
