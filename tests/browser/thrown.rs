use serde_json::json;

use crate::support::*;

const THROWS: [(&str, &str); 9] = [
    ("({ code: 404, message: 'No such order' })", r#"{"code":404,"message":"No such order"}"#),
    ("['a', 1]", r#"["a",1]"#),
    (
        "new Error('outer', { cause: new TypeError('inner', { cause: { errno: 2 } }) })",
        "Error: outer\nCaused by: TypeError: inner\nCaused by: {\"errno\":2}",
    ),
    ("new AggregateError([new Error('one')], 'all')", "AggregateError: all\nCaused by: Error: one"),
    ("new DOMException('Too late', 'AbortError')", "AbortError: Too late"),
    ("new Response('', { status: 422 })", "Response: 422"),
    ("((loop) => (loop.self = loop))({ message: 'round' })", "Object: round"),
    ("null", "null"),
    ("42", "42"),
];

#[test]
fn any_thrown_value_is_shown_with_its_causes() {
    let tools: String = THROWS
        .iter()
        .enumerate()
        .map(|(at, (thrown, _))| register(&format!("t{at}"), &format!("throw {thrown}")))
        .collect();
    for (chromium, prelude) in
        [(Chromium::start(), ""), (Chromium::start_with(&[]), "<script src=/global.js></script>")]
    {
        let stage = Stage::unattached(chromium);
        stage.attach();
        let _tab = stage.open("/", &format!("{prelude}<script>{tools}</script>"));
        stage.tool("t8");
        let shown: Vec<_> = (0..THROWS.len())
            .map(|at| stage.call(&format!("t{at}"), json!({}), &[])["error"]["message"].take())
            .collect();
        assert_eq!(shown, THROWS.map(|(_, shown)| shown), "{prelude}");
    }
}

#[test]
fn so_is_what_a_form_rejects_its_answer_with() {
    let stage = Stage::attached();
    let refuse = "event.preventDefault(); event.respondWith(Promise.reject({ code: 409 }))";
    let _tab =
        stage.open("/", &format!("<form toolname=f tooldescription=d toolautosubmit onsubmit='{refuse}'></form>"));
    stage.tool("f");
    assert_eq!(stage.call("f", json!({}), &[])["error"]["message"], r#"{"code":409}"#);
}

#[test]
fn we_keep_no_thrown_value_alive() {
    let stage = Stage::attached();
    let page = format!(
        "<script>thrown = []; function fault() {{ const error = new Error('no'); thrown.push(new WeakRef(error)); return error }} {}</script>",
        register("fail", "throw fault()")
    );
    let mut tab = stage.open("/", &page);
    stage.tool("fail");
    // This client would keep them alive itself.
    tab.send("WebMCP.disable", json!({}));
    let mut alive = |script: &str, at_most: u64| {
        tab.eval(script);
        wait_until("the errors to be collected", || {
            tab.send("HeapProfiler.collectGarbage", json!({}));
            tab.eval("thrown.filter((error) => error.deref()).length").as_u64().unwrap() <= at_most
        });
    };
    // The browser's console keeps its latest thousand messages, with or without us.
    alive(
        &format!(
            "(async () => {{ for (let n = 0; n < 2000; n++) await {}.catch(() => {{}}) }})()",
            execute_in_page("fail", &json!({}))
        ),
        1_100,
    );
    alive(
        "(async () => { for (let n = 0; n < 2000; n++) { Promise.reject(fault()); if (n % 50 === 0) await new Promise((next) => setTimeout(next)) } })()",
        1_100,
    );
}
