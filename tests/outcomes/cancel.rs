//! Time-outs: a tool that had not started never does, and one that had is followed to its end.

use std::io::Write;
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::open;
use crate::support::*;

/// Keeps a page's thread busy until it is dropped, with a synchronous request that we do not answer.
struct Busy(TcpStream);

impl Busy {
    /// A script that makes its page busy, and the means to wait until it has.
    fn prepare() -> (String, impl FnOnce() -> Self) {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = server.local_addr().unwrap();
        let script = format!("const r = new XMLHttpRequest(); r.open('GET', 'http://{address}', false); r.send()");
        (script, move || Self(server.accept().unwrap().0))
    }

    fn make(tab: &mut Tab) -> Self {
        let (script, wait) = Self::prepare();
        tab.eval(&format!("setTimeout(() => {{ {script} }})"));
        wait()
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        let _ = self.0.write_all(b"HTTP/1.1 204 No Content\r\nAccess-Control-Allow-Origin: *\r\n\r\n");
    }
}

const BUY: &str = "runs.push('buy')";

/// Times a call out in a busy page, and checks that only the call after it ever runs.
#[track_caller]
fn never_starts(stage: &Stage, tab: &mut Tab, input: Value) {
    stage.tool("buy");
    let busy = Busy::make(tab);
    let call = stage.call("buy", input.clone(), &["--timeout", "0.2"]);
    assert_eq!(
        [&call["status"], &call["afterCancel"], &call["durationMs"]],
        [&json!("canceled"), &json!("neverStarted"), &json!(null)]
    );
    drop(busy);
    eventually(|| stage.inspector.list(&["pages"]).iter().all(|page| page["state"] == "ready"), true);
    assert_eq!(stage.call("buy", input, &[])["status"], "ok");
    assert_eq!(
        (tab.eval("runs"), stage.log()),
        (json!(["buy"]), vec!["buy user canceled".into(), "buy user ok".into()])
    );
    assert_eq!(stage.inspector.json(&["show", &call["id"].to_string()]), call);
}

#[test]
fn a_script_tool_in_a_busy_page_never_starts() {
    let stage = Stage::attached();
    never_starts(&stage, &mut open(&stage, &[("buy", BUY)]), json!({}));
}

#[test]
fn nor_does_one_whose_input_goes_through_the_probe() {
    let stage = Stage::attached();
    never_starts(&stage, &mut open(&stage, &[("buy", BUY)]), json!({ "größe": 1 }));
}

#[test]
fn nor_does_one_that_was_registered_before_we_attached() {
    let stage = Stage::unattached(Chromium::start());
    let mut tab = stage.open("/", &format!("<script>window.runs = []; {}</script>", register("buy", BUY)));
    stage.attach();
    assert!(stage.tool("buy")["ungated"].is_object());
    never_starts(&stage, &mut tab, json!({}));
}

#[test]
fn nor_does_a_polyfilled_one() {
    let stage = Stage::unattached(Chromium::start_with(&[]));
    stage.attach();
    let page = format!("<script src=/polyfill.js></script><script>window.runs = []; {}</script>", register("buy", BUY));
    never_starts(&stage, &mut stage.open("/", &page), json!({}));
}

#[test]
fn nor_does_a_form() {
    let stage = Stage::attached();
    let submit = format!("{BUY}; event.preventDefault(); event.respondWith(Promise.resolve(1))");
    let form = format!(
        "<form toolname=buy tooldescription=d toolautosubmit onsubmit=\"{submit}\"><input name=q><button>Buy</button></form>
        <script>window.runs = []</script>"
    );
    never_starts(&stage, &mut stage.open("/", &form), json!({ "q": "mug" }));
}

#[test]
fn nor_does_it_once_the_inspector_has_gone() {
    let stage = Stage::attached();
    let mut tab = open(&stage, &[("buy", BUY)]);
    let busy = Busy::make(&mut tab);
    assert_eq!(stage.call("buy", json!({}), &["--timeout", "0.2"])["afterCancel"], "neverStarted");
    stage.inspector.json(&["stop"]);
    drop(busy);
    let ended = tab.cdp.take(|message| message["method"] == "WebMCP.toolResponded");
    assert_eq!((&ended["params"]["status"], tab.eval("runs")), (&json!("Error"), json!([])));
}

#[test]
fn a_tool_that_blocks_its_page_is_said_to_be_running_and_its_late_result_is_recorded() {
    let stage = Stage::attached();
    let (script, wait) = Busy::prepare();
    let _tab = open(&stage, &[("block", &format!("{script}; return 'bought'"))]);
    let call = stage.inspector.spawn(&["call", "block"]);
    let busy = wait();
    eventually(|| stage.log(), ["block user running"]);
    Person::at(&stage.inspector).send(webmcp::api::Cancel { id: stage.last_call()["id"].as_i64().unwrap() }).unwrap();
    let told = Outcome::of(call).stderr;
    assert!(told.contains("may still be running"), "{told}");
    drop(busy);
    eventually(|| stage.last_call()["afterCancel"].take(), "returned");
    assert_eq!((stage.log(), &stage.last_call()["output"]), (vec!["block user canceled".into()], &json!("bought")));
}

#[test]
fn each_late_outcome_lands_on_its_own_call() {
    let stage = Stage::attached();
    let mut tab = open(
        &stage,
        &[
            ("slow", "return new Promise((resolve, reject) => runs.push({ resolve, reject }))"),
            (
                "obedient",
                "await new Promise((_, reject) => options.signal.onabort = () => reject(new Error('stopped')))",
            ),
        ],
    );
    let person = Person::at(&stage.inspector);
    for started in 1..=3 {
        let call = stage.inspector.spawn(&["call", "slow", "--json"]);
        tab.wait(&format!("runs.length === {started}"));
        person.send(webmcp::api::Cancel { id: stage.last_call()["id"].as_i64().unwrap() }).unwrap();
        assert_eq!(Outcome::of(call).json()["afterCancel"], "mayBeRunning");
    }
    let next = stage.inspector.spawn(&["call", "slow", "--json"]);
    tab.wait("runs.length === 4");
    for end in
        ["[2].resolve({ order: 7 })", "[1].reject(new Error('no stock'))", "[0].resolve()", "[3].resolve('fine')"]
    {
        tab.eval(&format!("runs{end}"));
    }
    let next = Outcome::of(next).json();
    assert_eq!([&next["output"], &next["conversion"]], [&json!("fine"), &json!(null)]);

    let late = || {
        stage
            .inspector
            .list(&["log", "status:canceled"])
            .into_iter()
            .map(|call| json!([call["afterCancel"], call["output"]]))
            .collect()
    };
    eventually::<Value, _>(late, json!([["returned", "undefined"], ["failed", null], ["returned", { "order": 7 }]]));
    assert!(stage.inspector.list(&["log"])[1]["error"]["message"].as_str().unwrap().ends_with("Error: no stock"));

    // It gives tools no signal to obey.
    if stage.chromium.is_150() {
        return;
    }
    let invocation = tab.invoke("obedient", json!({}));
    eventually(|| stage.last_call()["tool"].take(), "obedient");
    tab.send("WebMCP.cancelInvocation", json!({ "invocationId": invocation }));
    eventually(|| stage.last_call()["afterCancel"].take(), "failed");
}

#[test]
fn a_forms_late_answer_is_recorded_whoever_called_it() {
    let stage = Stage::attached();
    let answer = "event.respondWith(new Promise((resolve, reject) => runs.push({ resolve, reject })))";
    let page = format!(
        "<form toolname=buy tooldescription=d toolautosubmit onsubmit='event.preventDefault(); {answer}'>
        <button>Buy</button></form><script>window.runs = []</script>"
    );
    let (mut tab, person) = (stage.open("/", &page), Person::at(&stage.inspector));
    stage.tool("buy");
    for started in 1..=2 {
        let call = stage.inspector.spawn(&["call", "buy", "--json"]);
        tab.wait(&format!("runs.length === {started}"));
        person.send(webmcp::api::Cancel { id: stage.last_call()["id"].as_i64().unwrap() }).unwrap();
        assert_eq!(Outcome::of(call).json()["afterCancel"], "mayBeRunning");
        // It cannot cancel a form that has been submitted, and drops that call when the next one comes.
        if stage.chromium.is_150() {
            tab.eval(&format!("runs.at(-1).resolve({started})"));
        }
    }
    tab.eval("runs.forEach((run, at) => run.resolve(at + 1))");
    let late = |call: Value| json!([call["afterCancel"], call["output"]]);
    let log = || stage.inspector.list(&["log"]).into_iter().map(late).collect();
    eventually::<Value, _>(log, json!([["returned", 1], ["returned", 2]]));

    if !stage.chromium.is_150() {
        let invocation = tab.invoke("buy", json!({}));
        tab.wait("runs.length === 3");
        tab.send("WebMCP.cancelInvocation", json!({ "invocationId": invocation }));
        tab.eval("runs[2].reject(new Error('no stock'))");
        eventually(|| stage.last_call()["afterCancel"].take(), "failed");
    }
}
