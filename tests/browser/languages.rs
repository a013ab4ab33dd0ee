//! What CDP drops of text that is not English: Latin-1 schemas, and input with keys beyond ASCII.

use serde_json::{Value, json};

use crate::support::*;

const PAGE: &str = "<form toolname=anmelden tooldescription=d toolautosubmit
      onsubmit='event.preventDefault(); runs.push(`form`); event.respondWith(Promise.resolve(Object.fromEntries(new FormData(this))))'>
    <label>Prénom <input name=first required></label><input name=straße></form>
    <script>
    runs = [];
    const offer = (name, properties, execute) => document.modelContext.registerTool(
      { name, description: 'd', inputSchema: { type: 'object', properties }, execute: (input, options) => (runs.push(name), execute(input, options)) }, window.c);
    offer('heat', { degrees: { type: 'number', description: 'In °C' } }, (input) => input);
    offer('size', { größe: { type: 'string' } }, (input) => input);
    offer('fail', {}, () => { throw new Error('zu groß') });
    offer('leave', {}, () => new Promise(() => location = '/'));
    offer('hang', {}, (_, options) => new Promise(() => options?.signal.addEventListener('abort', () => window.aborted = true)));
    </script>";

fn schema(stage: &Stage, tool: &str) -> Value {
    stage.tool(tool)["inputSchema"]["properties"].take()
}

#[test]
fn latin_1_schemas_are_whole_whenever_we_attach() {
    let stage = Stage::unattached(Chromium::start());
    let mut tab = stage.open("/", PAGE);
    stage.attach();
    for _ in ["before attaching", "after"] {
        stage.expect_tools(&["anmelden", "fail", "hang", "heat", "leave", "size"]);
        assert_eq!(schema(&stage, "heat")["degrees"]["description"], "In °C");
        assert_eq!(schema(&stage, "anmelden")["first"]["description"], "Prénom");
        assert_eq!(stage.call("heat", json!({"degrees": "warm"}), &[])["status"], "invalid");
        assert_eq!(stage.call("anmelden", json!({}), &[])["status"], "invalid");
        assert!(stage.inspector.list(&["tools"]).iter().all(|tool| tool["changedAt"].is_null()));
        tab.go(&format!("{}/?again", stage.site.origin()));
    }
    let saved = stage.inspector.json(&["snapshot", &stage.site.origin()]);
    assert!(saved["tools"].as_array().unwrap().iter().all(|tool| tool["inputSchema"].is_object()), "{saved}");
}

#[test]
fn a_change_within_a_latin_1_schema_is_a_change() {
    let stage = Stage::attached();
    let mut tab = stage.open("/", PAGE);
    tab.eval("c = new AbortController(); offer('unit', { n: { description: '°C' } })");
    assert_eq!(stage.tool("unit")["changedAt"], json!(null));
    tab.eval("c.abort(); c = undefined; offer('unit', { n: { description: '°F' } })");
    eventually(|| schema(&stage, "unit")["n"]["description"].clone(), "°F");
    assert!(stage.tool("unit")["changedAt"].is_string());

    // A schema that only its own code can turn into JSON.
    tab.eval("offer('lazy', { n: { toJSON: () => ({ description: 'à la demande' }) } })");
    eventually(|| schema(&stage, "lazy")["n"]["description"].clone(), "à la demande");
}

#[test]
fn keys_beyond_ascii_are_sent_by_every_route_and_run_once() {
    let stage = Stage::attached();
    let mut tab = stage.open("/", PAGE);
    stage.tool("hang");
    let (size, form) =
        (json!({"größe": "M", "list": [{"名前": 1.5}]}), json!({"first": "Zoë", "straße": "Königsallee"}));
    assert_eq!(stage.call("size", size.clone(), &[])["output"], size);
    assert_eq!(stage.call("anmelden", form.clone(), &[])["output"], form);

    // Under Ask too, where the gate must know the call for ours.
    stage.rule(&stage.site.origin(), "ask");
    let (person, mut agent) = (Person::at(&stage.inspector), McpClient::connect(&stage.inspector));
    for (tool, input) in [("size", &size), ("anmelden", &form)] {
        let pending = agent.start_page_tool(tool, input.clone());
        person.allow();
        assert_eq!(McpClient::text(&agent.finish(pending)), input.to_string());
    }
    assert_eq!(stage.log(), ["size user ok", "anmelden user ok", "size agent ok", "anmelden agent ok"]);
    assert_eq!(tab.eval("runs"), json!(["size", "form", "size", "form"]));

    let calls = json!([{"functionName": "size", "arguments": size, "result": size}, {"functionName": "anmelden", "arguments": form, "result": form}]);
    std::fs::write(stage.inspector.folder().join("evals.json"), json!([{"expectedCall": calls}]).to_string()).unwrap();
    assert_eq!(stage.inspector.json(&["test", "evals.json", "--url", &stage.site.origin()])["passed"], 1);
}

#[test]
fn such_a_call_ends_like_any_other() {
    let stage = Stage::attached();
    let mut tab = stage.open("/", PAGE);
    stage.tool("hang");
    let input = || json!({"ü": 1});
    assert_eq!(stage.call("fail", input(), &[])["error"]["message"], "Error: zu groß");
    assert_eq!(stage.call("anmelden", input(), &["--no-validate"])["status"], "error");
    assert_eq!(stage.call("hang", input(), &["--timeout", "1"])["status"], "canceled");
    if !stage.chromium.is_150() {
        tab.wait("window.aborted");
    }
    assert_eq!(stage.call("leave", input(), &[])["navigated"], true);
    assert_eq!(stage.log(), ["fail user error", "anmelden user error", "hang user canceled", "leave user ok"]);
}
