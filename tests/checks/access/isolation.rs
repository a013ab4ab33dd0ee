use std::collections::HashSet;
use std::sync::{Arc, Condvar, Mutex};

use serde_json::{Value, json};

use super::server::{Reply, Server};
use super::{run, runner};
use crate::support::Inspector;

const GUEST: &str = "<script type=module>import * as traces from '/traces.js';
    (opener ?? parent).postMessage(await traces[location.search.slice(1)]() ?? [], '*')</script>";

/// `/late` sets a cookie, but only once a later case has started to look for traces.
fn server() -> Server {
    let looks = Arc::new((Mutex::new(0), Condvar::new()));
    Server::new(move |request| {
        let other_site = format!("http://{}", request.header("host").replace("localhost", "127.0.0.1"));
        match request.path.as_str() {
            "/hop" => Reply::redirect(&request.query).with("Set-Cookie", "hop=1; Max-Age=1000"),
            "/" => Reply::page(format!(
                "<script src=/kept.js></script><script src={other_site}/kept.js></script>{}",
                runner()
            )),
            "/kept.js" | "/cached" => Reply::script("").with("Cache-Control", "max-age=1000"),
            "/traces.js" => Reply::script(include_str!("traces.js")),
            "/guest" => Reply::page(GUEST),
            "/cookie" => Reply::page("").with("Set-Cookie", "server=1; HttpOnly"),
            "/late" => {
                let count = looks.0.lock().unwrap();
                let before = *count;
                drop(looks.1.wait_while(count, |count| *count == before));
                Reply::page("").with("Set-Cookie", "late=1")
            }
            "/sent/password" if request.header("authorization").is_empty() => Reply::challenge(),
            "/sent/again" => {
                *looks.0.lock().unwrap() += 1;
                looks.1.notify_all();
                Reply::page(request.header("cookie").replace("hop=1", "") + request.header("authorization"))
            }
            "/worker.js" => Reply::script(
                "setInterval(() => caches.open('worker'), 5); onconnect = (it) => it.ports[0].postMessage(1)",
            ),
            _ => Reply::page(""),
        }
    })
}

fn call(code: &str, expected: Value) -> Value {
    run(&format!("const traces = await import('/traces.js'); {code}"), expected)
}

/// Each case first looks for what the one before it left. Every load passes through another site, which sets a cookie.
/// Two tabs may take turns, so two cases at the end only look. Returns how many tabs were used.
fn run_cases(server: &Server, cases: &[Vec<Value>]) -> usize {
    let look = call("return traces.find()", json!([]));
    let cases = cases.iter().cloned().chain([Vec::new(), Vec::new()]).map(|calls| [vec![look.clone()], calls].concat());
    let cases: Vec<_> = cases.map(|calls| json!({ "expectedCall": calls })).collect();
    let inspector = Inspector::new();
    crate::write(&inspector, "evals.json", json!(cases));
    let url = server.other_url(&format!("/hop?{}", server.url("/")));
    let report = inspector.json(&["test", "evals.json", "--url", &url]);
    assert_eq!(report["passed"], cases.len());

    let requests = server.requests();
    let hops: Vec<_> = requests.iter().filter(|it| it.path == "/hop").map(|it| it.header("cookie")).collect();
    assert_eq!(hops, vec![""; cases.len()]);
    assert_eq!(requests.iter().filter(|it| it.path == "/kept.js").count(), 2 * cases.len());
    let tabs =
        report["cases"].as_array().unwrap().iter().map(|case| case["steps"][0]["call"]["page"].as_str().unwrap());
    tabs.collect::<HashSet<_>>().len()
}

fn leave(code: &str) -> Vec<Value> {
    vec![call(&format!("{code}; return true"), json!(true))]
}

#[test]
fn a_tab_that_is_used_again_keeps_nothing() {
    let all = ["sent", "cookie", "local", "session", "name", "history", "databases", "caches", "files", "buckets"];
    let all = [&all[..], &["locks", "cached", "tool"]].concat();
    let cases = [
        leave("onpagehide = onbeforeunload = () => { localStorage.last = name = 1; navigator.sendBeacon('/late') }"),
        vec![call("await traces.leave(); return traces.find()", json!(all))],
        leave("setInterval(() => { localStorage.again = document.cookie = 'again=1'; caches.open('again') })"),
        leave("navigation.onnavigate = (event) => event.preventDefault(); await traces.leave()"),
        leave("fetchLater('/cookie')"),
    ];
    assert!(run_cases(&server(), &cases) < cases.len() + 2, "no tab was used again");
}

#[test]
fn what_outlives_its_page_reaches_no_later_case() {
    let cases = [
        leave("fetch('/late', { keepalive: true })"),
        leave("fetchLater('/late')"),
        leave("await navigator.serviceWorker.register('/worker.js'); await navigator.serviceWorker.ready"),
        leave(
            "await new Promise((go) => new SharedWorker('/worker.js', { extendedLifetime: true }).port.onmessage = go)",
        ),
        leave("new Worker('/worker.js')"),
        leave("const it = new XMLHttpRequest(); it.open('GET', '/sent/password', false, 'ann', 'x'); it.send()"),
    ];
    run_cases(&server(), &cases);
}

#[test]
fn frames_and_popups_keep_nothing_either() {
    let (server, neighbour) = (server(), server());
    // The first case costs its tab, so no second tab is opened to take turns with.
    let frames = [neighbour.url(""), neighbour.other_url(""), server.url("")].map(|origin| ("frame", origin));
    let cases = frames.into_iter().chain([("popup", neighbour.url(""))]).flat_map(|(place, origin)| {
        ["leave", "find"].map(|job| {
            let url = format!("/#return (await import('/traces.js')).elsewhere('{place}', '{origin}', '{job}')");
            json!({ "url": url, "expectedCall": [run("return first", json!([]))] })
        })
    });
    let (inspector, cases) = (Inspector::new(), Vec::from_iter(cases));
    crate::write(&inspector, "evals.json", json!(cases));
    let options = ["--wait-for", "run", "--browser-arg", "--disable-popup-blocking"];
    let report = inspector.json(&[&["test", "evals.json", "--url", &server.url("/")], &options[..]].concat());
    assert_eq!(report["passed"], cases.len());
}
