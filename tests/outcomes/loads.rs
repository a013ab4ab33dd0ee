//! Pages that are slow to check, or send too much.

use serde_json::json;

use crate::open;
use crate::support::*;

#[test]
fn a_slow_schema_delays_no_other_page() {
    let stage = Stage::attached();
    let mut calm = open(&stage, &[("calm", "return 'done'")]);
    stage.rule(&stage.site.origin(), "ask");
    let person = Person::at(&stage.inspector);

    let mut schema = json!({"$ref": "#/$defs/0", "$defs": {"60": {"required": ["absent"]}}});
    for level in 0..60 {
        let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
        schema["$defs"][level.to_string()] = json!({"anyOf": [next, next]});
    }
    let tool = format!("{{ name: 'slow', description: 'd', inputSchema: {schema}, execute: () => 1 }}");
    stage.site.serve("/slow", &format!("<script>document.modelContext.registerTool({tool})</script>"));
    let mut slow = stage.chromium.open(&format!("{}/slow", stage.site.other_origin()));
    stage.tool("slow");
    slow.eval(&format!("Promise.all(Array.from({{ length: 500 }}, () => {}))", execute_in_page("slow", &json!({}))));

    let invocation = calm.invoke("calm", json!({}));
    person.allow();
    assert_eq!(calm.response(&invocation)["output"], "done");
    assert_eq!(stage.call("calm", json!({}), &[])["status"], "ok");
    assert_eq!(stage.call("slow", json!({}), &[])["status"], "invalid");
    let count = |status: &str| stage.inspector.json(&["log", "tool:slow", status, "--count"]);
    assert_ne!(count("status:running"), 0, "all of this came before the checks had ended");
    stage.inspector.json(&["detach"]);
    assert_eq!(count("status:ok"), 500);
}

#[test]
fn another_callers_huge_values_are_cut_and_marked_and_the_report_imports() {
    let stage = Stage::attached();
    // In JSON, each of these characters takes six bytes.
    let mut tab = open(&stage, &[("take", "return input.text ? input.text.length : '\\x01'.repeat(12e6)")]);
    let call = |input: &str| {
        let call = execute_in_page("take", &json!("INPUT")).replace("\"INPUT\"", input);
        format!("{call}.then((result) => result.length)")
    };
    tab.eval(&call("{ text: 'x'.repeat(70e6) }"));
    eventually(|| stage.inspector.json(&["log", "status:ok", "--count"]), 1);
    let logged = stage.last_call();
    assert_eq!([&logged["inputCut"], &logged["output"]], [70_000_011, 70_000_000]);
    assert!(logged["input"].as_str().unwrap().len() <= 4 << 20);
    let replayed = stage.inspector.run(&["replay", &logged["id"].to_string()]);
    assert!(replayed.code == 2 && replayed.stderr.contains("only a preview"), "{}", replayed.stderr);

    tab.eval(&call("{}"));
    eventually(|| stage.inspector.json(&["log", "status:ok", "is:cut", "--count"]), 2);
    let report = stage.inspector.folder().join("report.json").display().to_string();
    stage.inspector.json(&["export", "--format", "json", "-o", &report]);
    assert_eq!(Inspector::new().json(&["import", &report])["added"], 2);

    stage.rule(&stage.site.origin(), "ask");
    let _person = Person::at(&stage.inspector);
    assert!(tab.try_eval(&call("{ text: 'x'.repeat(5e6) }")).is_err());
    assert!(stage.last_call()["error"]["message"].as_str().unwrap().contains("cannot be shown"));
}
