use serde_json::{Value, json};

use crate::support::{Inspector, Site};
use crate::{change_demo, go_shopping, read, serve_demo, write};

#[test]
fn a_suite_saved_from_the_demo_passes_until_a_tool_is_changed() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let url = serve_demo(&site);
    inspector.json(&["open", &url, "--headless"]);
    go_shopping(&inspector);
    inspector.json(&["export", "--format", "evals", "-o", "evals.json"]);
    let logged = inspector.list(&["log"]).len();

    let report = inspector.json(&["test", "evals.json", "--url", &url]);
    assert_eq!(report["cases"][0]["steps"].as_array().unwrap().len(), logged);
    assert_eq!(inspector.list(&["log"]).len(), logged, "a suite's calls stay out of the log");

    change_demo(&site, "shipping.js", "cost: 16", "cost: 17");
    let outcome = inspector.run(&["test", "evals.json", "--url", &url, "--junit", "junit.xml"]);
    assert_eq!(outcome.code, 1);
    assert!(outcome.stdout.contains("-   \"cost\": 16,\n    +   \"cost\": 17,"), "{outcome:?}");
    let junit = read(&inspector, "junit.xml");
    assert!(junit.contains("failures=\"1\"") && junit.contains("estimate_shipping: The result is not"), "{junit}");
}

#[test]
fn the_manuals_suite_passes_on_the_demo() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let example = include_str!("../../docs/suites.md").split("```").find_map(|block| block.strip_prefix("json"));
    write(&inspector, "evals.json", example.unwrap());
    assert_eq!(inspector.json(&["test", "evals.json", "--url", &serve_demo(&site)])["passed"], 1);
}

#[test]
fn cases_get_fresh_pages_follow_navigation_and_fail_for_a_stated_reason() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let page = |script: &str| {
        let tool =
            "const tool = (name, execute) => document.modelContext.registerTool({name, description: name, execute})";
        format!("<script>{tool}; {script}</script>")
    };
    site.serve("/next", &page("setTimeout(() => tool('echo', (input) => input), 200)"));
    let tools = "tool('count', () => ({n: localStorage.n = Number(localStorage.n ?? 0) + 1}));
        tool('boom', () => { throw new Error('Bang <&\\x1b') });
        tool('refuse', () => ({success: false}));";
    let forms = "<form toolname=go tooldescription=Go toolautosubmit action=/next></form>
        <form toolname=confirm tooldescription=Confirm><button>OK</button></form>";
    let url = site.serve("/", &(page(tools) + forms));
    let call = |tool| json!({"functionName": tool});
    let count = json!({"functionName": "count", "result": {"n": 1}});
    let echo = json!({"functionName": "echo", "arguments": {"q": {"$pattern": "a.*b"}}, "result": {"q": "a b"}});
    let cases = [
        (json!([count, {"functionName": "boom", "optional": true}]), "passed", ""),
        (json!([{"unordered": [count, {"ordered": [call("go"), echo]}]}]), "passed", ""),
        (Value::Null, "skipped", ""),
        (json!([call("boom"), count]), "failed", "Bang"),
        (json!([call("refuse")]), "failed", "returned a failure"),
        (json!([call("absent")]), "failed", "no tool named absent"),
        (json!([call("confirm")]), "failed", "waits for a person"),
    ];
    write(&inspector, "evals.json", cases.iter().map(|case| json!({"expectedCall": case.0})).collect::<Value>());

    let outcome = inspector.run(&["test", "evals.json", "--url", &url, "--json", "--junit", "junit.xml"]);
    assert_eq!(outcome.code, 1, "{outcome:?}");
    for (at, (_, status, reason)) in cases.iter().enumerate() {
        let case = &outcome.json()["cases"][at];
        assert!(case["status"] == *status && case["steps"][0]["failure"].to_string().contains(reason), "{case}");
    }
    let junit = read(&inspector, "junit.xml");
    assert!(junit.contains("Bang &lt;&amp;") && !junit.contains('\x1b') && junit.contains("<skipped"), "{junit}");
}

#[test]
fn a_faulty_suite_is_refused_before_a_browser_starts() {
    let inspector = Inspector::new();
    let call = |mut call: Value| {
        call["functionName"] = "a".into();
        json!([{"id": 1, "_owner": "shop", "expectedCall": [call]}])
    };
    let files = [
        (json!({"tools": []}), "array of cases"),
        (json!([{"expectedCall": null}]), "tests nothing"),
        (json!([{"expectedCall": null}, {"expectedCalls": []}]), "case 2 has no expectedCall"),
        (json!([{"expectedCall": [{"name": "a"}]}]), "no functionName"),
        (json!([{"expectedCall": [{"functionName": "a", "result": [{"$pattern": "("}]}]}]), "not a regular expression"),
        (call(json!({"results": 1})), r#"in case 1, the call of a has the unknown key "results". Write "result""#),
        (call(json!({"args": {}, "optional": true})), r#"unknown key "args". It takes functionName, arguments"#),
        (call(json!({"optional": "false"})), "optional must be true or false"),
        (call(json!({"ordered": []})), r#"a group has the unknown key "functionName""#),
        (call(json!({"arguments": {"q": {"$patern": "a"}}})), "$patern is not an operator"),
        (call(json!({"arguments": {"n": {"$gt": 1, "$max": 2}}})), "$max is not an operator"),
        (call(json!({"result": {"$any": false}})), "$any cannot take false"),
        (json!([{"expectedCall": [{"functionName": "a"}], "result": 1}]), r#"the case has the unknown key "result""#),
    ];
    for (file, reason) in files {
        write(&inspector, "evals.json", file);
        let outcome = inspector.run(&["test", "evals.json", "--url", "about:blank"]);
        assert!(outcome.code == 2 && outcome.stderr.contains(reason), "{outcome:?}");
    }
}
