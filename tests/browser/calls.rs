use serde_json::json;

use crate::support::*;

fn page(tools: &[(&str, &str)]) -> String {
    format!("<script>{}</script>", tools.iter().map(|(name, body)| register(name, body)).collect::<String>())
}

#[test]
fn every_call_settles_with_its_true_status() {
    let stage = Stage::attached();
    let tools = page(&[
        ("throws", "throw new RangeError('too far')"),
        ("throws_text", "throw 'plain'"),
        ("is_error", "return { isError: true, content: [{ type: 'text', text: 'no stock' }] }"),
        ("slow", "await new Promise((end) => options?.signal.addEventListener('abort', end)); window.aborted = true"),
    ]);
    let form = "<form toolname=form tooldescription=d onsubmit='event.preventDefault(); event.respondWith(Promise.resolve(q.value))'>
        <input name=q><button>Go</button></form>";
    let mut tab = stage.open("/", &(tools + form));
    stage.tool("form");

    let thrown = stage.call("throws", json!({}), &[]);
    assert_eq!((&thrown["status"], &thrown["error"]["message"]), (&json!("error"), &json!("RangeError: too far")));
    let stack = thrown["error"]["stack"].as_str().unwrap();
    assert!(stack.contains(&stage.site.origin()) && !stack.contains("probe"), "{stack}");
    assert_eq!(stage.call("throws_text", json!({}), &[])["error"]["message"], "plain");
    let refused = stage.call("is_error", json!({}), &[]);
    assert_eq!((&refused["status"], &refused["error"]["message"]), (&json!("error"), &json!("no stock")));

    assert_eq!(stage.call("slow", json!({}), &["--timeout", "0.2"])["status"], "canceled");
    if !stage.chromium.is_150() {
        tab.wait("window.aborted");
    }

    let waiting = stage.inspector.spawn(&["call", "form", r#"{"q":"filled"}"#, "--json"]);
    eventually(|| stage.last_call()["awaitsPerson"].clone(), true);
    tab.wait("document.forms[0].q.value === 'filled'");
    tab.eval("document.querySelector('button').click()");
    assert_eq!(Outcome::of(waiting).json()["output"], "filled");
}

#[test]
fn navigation_is_success_when_the_call_caused_it() {
    let stage = Stage::attached();
    stage.site.serve("/done", r#"<script type="application/ld+json">{"paid":true}</script>"#);
    let away = format!("location = '{}/done'; await new Promise(() => {{}})", stage.site.other_origin());
    let tools = page(&[
        ("later", "await fetch('/done'); location = '/done'; await new Promise(() => {})"),
        ("away", &away),
        ("hang", "await new Promise(() => {})"),
    ]);
    let url =
        stage.site.serve("/", &(tools + "<form action=/done toolname=form tooldescription=d toolautosubmit></form>"));
    let mut tab = stage.chromium.open(&url);
    for (tool, output) in [("form", json!([{"paid": true}])), ("later", json!([{"paid": true}])), ("away", json!(null))]
    {
        stage.tool(tool);
        let call = stage.call(tool, json!({}), &[]);
        assert_eq!(
            (&call["status"], &call["navigated"], &call["output"]),
            (&json!("ok"), &json!(true), &output),
            "{call}"
        );
        tab.go(&url);
    }

    stage.tool("hang");
    let call = stage.inspector.spawn(&["call", "hang", "--json"]);
    eventually(|| stage.last_call()["tool"].clone(), "hang");
    tab.eval("location = '/done'");
    assert_eq!(Outcome::of(call).json()["status"], "lost");
}

#[test]
fn each_callers_call_is_one_row_with_the_definition_of_its_time() {
    let stage = Stage::attached();
    let schema = "{ type: 'object', properties: { n: { type: 'number' } } }";
    let tool = format!("{{ name: 'echo', description: 'first', inputSchema: {schema}, execute: (input) => input }}");
    let mut tab = stage.open(
        "/",
        &format!("<script>c = new AbortController(); document.modelContext.registerTool({tool}, c)</script>"),
    );
    stage.tool("echo");
    tab.call("echo", json!({"n": "not a number"}));
    tab.eval(&execute_in_page("echo", &json!({"n": 2})));
    tab.eval(&format!("c.abort(); {}", register("echo", "return input")));
    eventually(|| stage.tool("echo")["description"].clone(), "d");
    stage.call("echo", json!({"n": 3}), &[]);

    assert_eq!(stage.log(), ["echo other ok", "echo other ok", "echo user ok"]);
    let calls = stage.inspector.list(&["log"]);
    assert_eq!(calls[0]["inputProblems"][0]["path"], "/n");
    assert_eq!((&calls[1]["input"], &calls[1]["output"]), (&json!({"n": 2}), &json!({"n": 2})));
    assert_eq!(
        calls.iter().map(|call| &call["definition"]["description"]).collect::<Vec<_>>(),
        ["first", "first", "d"]
    );
}

#[test]
fn a_call_keeps_what_happened_meanwhile_and_what_the_browser_changed() {
    let stage = Stage::attached();
    let busy = format!(
        "console.warn('low', {{ left: 2 }}); await fetch('/missing', {{ method: 'POST', body: 'secret' }}); await {}",
        register("late", "")
    );
    let _tab = stage.open(
        "/",
        &page(&[
            ("busy", &busy),
            ("map", "return new Map([[1, 2]])"),
            ("digits", "return '12'"),
            ("text", "return '12 mugs'"),
        ]),
    );
    stage.tool("text");
    let call = stage.call("busy", json!({}), &[]);
    // The end of the page's load, such as the request for its icon, may fall within the call too.
    let is_the_tools =
        |it: &&serde_json::Value| it["level"] == "warning" || it["method"] == "POST" || it["tool"] == "late";
    let activity: Vec<_> = call["activity"].as_array().unwrap().iter().filter(is_the_tools).collect();
    assert_eq!(activity.len(), 3, "{call}");
    assert_eq!((&activity[0]["level"], &activity[0]["text"]), (&json!("warning"), &json!("low {left: 2}")));
    assert_eq!((&activity[1]["method"], &activity[1]["status"]), (&json!("POST"), &json!(404)));
    assert_eq!((&activity[2]["kind"], &activity[2]["tool"]), (&json!("toolCame"), &json!("late")));
    assert!(!call.to_string().contains("secret"));

    assert!(call["conversion"].as_str().unwrap().contains("undefined"));
    assert!(stage.call("map", json!({}), &[])["conversion"].as_str().unwrap().contains("a Map"));
    assert!(stage.call("digits", json!({}), &[])["conversion"].as_str().unwrap().contains("read as JSON"));
    assert_eq!(stage.call("text", json!({}), &[])["conversion"], json!(null));
}

#[test]
fn calls_of_one_form_each_get_their_own_answer() {
    let stage = Stage::attached();
    let answer = "event.preventDefault(); const sent = q.value; event.respondWith(fetch(location).then(() => sent))";
    let _tab = stage.open(
        "/",
        &format!("<form toolname=f tooldescription=d toolautosubmit onsubmit='{answer}'><input name=q></form>"),
    );
    stage.tool("f");
    let calls = ["a", "b", "c", "d"]
        .map(|q| (q, stage.inspector.spawn(&["call", "f", &json!({"q": q}).to_string(), "--json"])));
    for (q, call) in calls {
        assert_eq!(Outcome::of(call).json()["output"], q);
    }
}
