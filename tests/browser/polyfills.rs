use serde_json::json;

use crate::support::*;

const INSTALLS: [&str; 2] = [
    "<script src=/polyfill.js></script><script>window.WebMCPPolyfill?.initializeWebMCPPolyfill()</script>",
    "<script src=/global.js></script>",
];

fn tools() -> String {
    let (echo, throws) = (
        register("echo", "window.runs = (window.runs ?? 0) + 1; return input"),
        register("throws", "throw new Error('own words')"),
    );
    format!(
        "<script>{echo}{throws} c = new AbortController(); document.modelContext.registerTool({{ name: 'brief', description: 'd', execute() {{}} }}, c)</script>"
    )
}

fn assert_listed_run_and_logged_once(stage: &Stage, tab: &mut Tab, polyfilled: bool) {
    stage.expect_tools(&["brief", "echo", "throws"]);
    assert_eq!(stage.tool("echo")["polyfilled"], polyfilled);
    let before = stage.log().len();
    assert_eq!(stage.call("echo", json!({"by": "hand"}), &[])["output"], json!({"by": "hand"}));
    tab.eval(&execute_in_page("echo", &json!({"by": "page"})));
    eventually(|| stage.log().split_off(before), ["echo user ok", "echo other ok"]);
    assert_eq!((&stage.last_call()["output"], tab.eval("runs")), (&json!({"by": "page"}), json!(2)));
    assert!(stage.call("throws", json!({}), &[])["error"]["message"].as_str().unwrap().contains("own words"));
    tab.eval("c.abort()");
    stage.expect_tools(&["echo", "throws"]);
}

#[test]
fn real_polyfills_work_like_the_browser_whenever_we_attach() {
    let stage = Stage::unattached(Chromium::start_with(&[]));
    for install in INSTALLS {
        for attach_first in [false, true] {
            if attach_first {
                stage.attach();
            }
            let mut tab = stage.open("/", &(install.to_owned() + &tools()));
            stage.attach();
            assert_listed_run_and_logged_once(&stage, &mut tab, true);
            assert_eq!(stage.tool("echo")["ungated"].is_null(), attach_first);
            tab.close();
            stage.expect_tools(&[]);
            stage.inspector.json(&["detach"]);
        }
    }
}

#[test]
fn a_tool_that_is_visible_both_ways_appears_once() {
    let stage = Stage::attached();
    let mut tab = stage.open("/", &(INSTALLS[1].to_owned() + &tools()));
    assert_listed_run_and_logged_once(&stage, &mut tab, false);
}

/// A polyfill as Chrome 150 or 160 would shape its tools, put in place by plain assignment.
fn fake(place: &str, describe: &str, decode: &str) -> String {
    format!(
        "<script>{{
        const tools = new Map();
        {place}.modelContext = Object.assign(new EventTarget(), {{
          async registerTool(tool) {{ tools.set(tool.name, tool); this.dispatchEvent(new Event('toolchange')) }},
          async getTools() {{ return [...tools.values()].map((tool) => {describe}) }},
          async executeTool(tool, input, options) {{ return JSON.stringify(await tools.get(tool.name).execute({decode}, options)) }},
        }});
        }}</script><script>
        {place}.modelContext.registerTool({{
          name: 'fake', title: 'Fake', description: 'd', annotations: {{ readOnlyHint: true }},
          inputSchema: {{ type: 'object', required: ['n'] }}, outputSchema: {{ type: 'number' }},
          execute({{ n }}, {{ signal }}) {{
            window.runs = (window.runs ?? 0) + 1;
            if (n === 'leave') location = '/';
            return n > 0 ? n : new Promise(() => signal.onabort = () => window.aborted = true);
          }},
        }})</script>"
    )
}

#[test]
fn any_polyfill_with_the_standard_methods_works_in_either_encoding() {
    let strings =
        fake("navigator", "({ ...tool, inputSchema: JSON.stringify(tool.inputSchema), window })", "JSON.parse(input)");
    let getters =
        "Object.create(Object.defineProperties({}, Object.fromEntries(Object.entries({ ...tool, source: window })
        .map(([key, value]) => [key, { get: () => value, enumerable: true }]))))";
    let objects = fake("document", getters, "structuredClone(input)");
    let stage = Stage::unattached(Chromium::start_with(&[]));
    stage.attach();
    for page in [strings, objects] {
        let mut tab = stage.open("/", &page);
        let tool = stage.tool("fake");
        assert_eq!((&tool["title"], &tool["inputSchema"]["required"]), (&json!("Fake"), &json!(["n"])));
        assert_eq!(
            (&tool["outputSchema"], &tool["annotations"]),
            (&json!({"type": "number"}), &json!({"readOnlyHint": true}))
        );
        assert_eq!((&stage.call("fake", json!({"n": 5}), &[])["output"], tab.eval("runs")), (&json!(5), json!(1)));
        assert_eq!(stage.call("fake", json!({"n": 0}), &["--timeout", "0.2"])["status"], "canceled");
        tab.wait("window.aborted");
        let left = stage.call("fake", json!({"n": "leave"}), &[]);
        assert_eq!((&left["status"], &left["navigated"]), (&json!("ok"), &json!(true)));
        tab.close();
        stage.expect_tools(&[]);
    }
}

#[test]
fn a_polyfill_from_before_the_standard_runs_its_tools_once() {
    let page = "<script src=/old.js></script><script>runs = 0; navigator.modelContext.registerTool({
        name: 'hello', description: 'd', inputSchema: { type: 'object' },
        execute: async ({ to }) => (runs++, { content: [{ type: 'text', text: 'hello ' + to }] }),
      })</script>";
    for chromium in [Chromium::start_with(&[]), Chromium::start()] {
        let stage = Stage::unattached(chromium);
        stage.site.serve("/old.js", &library("mcp-b-global-2/dist/index.iife.js"));
        let mut tab = stage.open("/", page);
        stage.attach();
        for rows in 1..=2 {
            stage.expect_tools(&["hello"]);
            assert_eq!(stage.call("hello", json!({"to": "you"}), &[])["output"]["content"][0]["text"], "hello you");
            assert_eq!((tab.eval("runs"), stage.log().len()), (json!(1), rows));
            tab.go(&format!("{}/?attached", stage.site.origin()));
        }
        if stage.tool("hello")["polyfilled"] == true {
            assert!(stage.inspector.run(&["doctor"]).stdout.contains("Update the polyfill"));
        }
    }
}

#[test]
fn a_to_json_on_every_array_hides_no_tool() {
    let stage = Stage::unattached(Chromium::start_with(&[]));
    stage.attach();
    let _tab =
        stage.open("/", &format!("<script>Array.prototype.toJSON = () => 'a list'</script>{}{}", INSTALLS[0], tools()));
    stage.expect_tools(&["brief", "echo", "throws"]);
    assert_eq!(stage.call("echo", json!({"n": 1}), &[])["output"], json!({"n": 1}));
}

#[test]
fn a_lazy_thenable_is_started_once() {
    let lazy = "document.modelContext.registerTool({ name: 'query', description: 'd', execute: () => ({ then: (resolve) => resolve(++runs) }) })";
    for (chromium, install) in [(Chromium::start(), ""), (Chromium::start_with(&[]), INSTALLS[0])] {
        let stage = Stage::unattached(chromium);
        stage.attach();
        let mut tab = stage.open("/", &format!("{install}<script>runs = 0; {lazy}</script>"));
        stage.tool("query");
        assert_eq!((&stage.call("query", json!({}), &[])["output"], tab.eval("runs")), (&json!(1), json!(1)));
    }
}

#[test]
fn zone_js_hides_no_rejected_registration() {
    let stage = Stage::attached();
    stage.site.serve("/zone.js", &library("zone.js/bundles/zone.umd.js"));
    let offers = ["total", "total", "bad name"]
        .map(|name| format!("try {{ {}?.catch(() => {{}}) }} catch {{}}\n", register(name, "").trim_end_matches(';')))
        .concat();
    let _tab = stage.open("/", &format!("<script src=/zone.js></script><script>{offers}</script>"));
    let rejections = || stage.inspector.run(&["doctor"]).stdout.matches("registerTool rejected").count();
    eventually(rejections, 2);
    assert_eq!(stage.tool("total")["ungated"], json!(null));
}
