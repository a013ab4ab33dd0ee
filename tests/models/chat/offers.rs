use serde_json::json;

use super::*;
use crate::support::model::Hold;
use crate::support::{Outcome, tool_script};

#[test]
fn the_model_sees_the_chosen_page_wherever_it_goes_and_no_other() {
    let ((stage, tab), model) = (shop(), obedient());
    let (origin, elsewhere) = (stage.site.origin(), stage.site.other_origin());
    let page = stage.tool("add")["page"].as_str().unwrap().to_owned();
    let mut other_tab = stage.open("/other", &(tool_script("private") + &tool_script("add")));
    other_tab.wait("document.readyState === 'complete'");
    stage.tool("private");
    stage.inspector.json(&["rule", "set", &origin, "deny", "--tool", "sign_in"]);
    let unsure = Outcome::of(command(&stage, &model, &["Hello"]).spawn().unwrap());
    assert!(unsure.code == 2 && unsure.stderr.contains(&page[..8]) && model.requests().is_empty(), "{unsure:?}");

    stage.site.serve("/frame", &(tool_script("pay") + &tool_script("add")));
    stage.site.serve("/next", &format!("<iframe src=/frame></iframe>{}", tool_script("add")));
    stage.rule(&elsewhere, "allow");
    let script =
        format!(r#"private {{}} & sign_in {{}} & reveal {{}}; go {{"url": "{elsewhere}/next"}} & add {{}}; add {{}}"#);
    let turn = chat(&stage, &model, &[&script, "--page", &page[..8]]);
    // The first `add` was meant for the origin that the page had left.
    assert_eq!(of_calls(&turn, "state"), ["unknownTool", "unknownTool", "settled", "settled", "unmade", "settled"]);
    let requests = model.requests();
    let has = |step: usize, name| requests[step].tool_names().contains(&name);
    assert!(has(0, "add") && !has(0, "private") && !has(0, "sign_in") && !has(0, "revealed") && has(1, "revealed"));
    assert!(has(2, "add") && has(2, "pay") && requests[2].tools.len() == 3, "{:?}", requests[2].tool_names());
    assert!(requests[2].results()[3].contains("The page navigated"));
    assert_eq!(stage.last_call()["url"], format!("{elsewhere}/next"));
    let stored = stage.inspector.json(&["chat", "--show", "last"]);
    assert_eq!(["steps", "offers"].map(|list| stored["transcript"][list].as_array().unwrap().len()), [4, 3]);

    let hold = Hold::new();
    let held = hold.clone();
    let slow = ScriptedModel::start(Provider::OpenAi, move |request| obey(request).held(&held));
    let child = command(&stage, &slow, &["add {}", "--continue", "last", "--json"]).spawn().unwrap();
    eventually(|| slow.requests().len(), 1);
    tab.close();
    stage.expect_tools(&["add", "private"]);
    hold.release();
    let closed = Outcome::of(child);
    assert_eq!(of_calls(&closed.json(), "state"), ["unmade"]);
    assert!(last_request(&slow).tools.is_empty() && closed.stderr.contains("gets no tools"), "{closed:?}");
}

#[test]
fn a_tool_with_a_broken_schema_is_left_out_and_named() {
    let ((stage, mut tab), model) = (shop(), obedient());
    tab.eval("tool('broken', () => 1, { size: { type: 'float' } })");
    stage.tool("broken");
    let outcome = Outcome::of(command(&stage, &model, &["add {}", "--json"]).spawn().unwrap());
    assert_eq!(outcome.stderr.matches("does not get the tool broken").count(), 1, "{outcome:?}");
    assert_eq!((outcome.code, &outcome.json()["leftOut"][0]["tool"]), (0, &json!("broken")));
    assert_eq!(last_request(&model).tools.len(), 10);
}

#[test]
fn an_override_changes_what_the_model_sees_and_calls_reach_the_real_tool() {
    let ((stage, _tab), model) = (shop(), obedient());
    let write =
        |overrides: Value| std::fs::write(stage.inspector.folder().join("o.json"), overrides.to_string()).unwrap();
    write(json!({ "add": { "name": "put", "description": "Legt etwas hinein", "parameters": { "item": "Was" } } }));
    let turn = chat(&stage, &model, &["put {} & add {}", "--override", "o.json"]);
    assert_eq!(
        (of_calls(&turn, "tool"), of_calls(&turn, "state")),
        (vec!["add", "add"], vec!["settled", "unknownTool"])
    );
    let tools = last_request(&model).tools;
    let put = tools.iter().find(|tool| tool.name == "put").unwrap();
    assert_eq!(
        (&*put.description, &put.input_schema["properties"]["item"]["description"]),
        ("Legt etwas hinein", &json!("Was"))
    );
    assert!(tools.iter().any(|tool| (&*tool.name, &*tool.description) == ("fail", "Does fail")));
    assert_eq!((stage.log(), &stage.tool("add")["description"]), (vec!["add agent ok".into()], &json!("Does add")));

    for (overrides, expected) in
        [(json!({ "ad": {} }), "Write \"add\""), (json!({ "add": { "title": "" } }), "unknown key")]
    {
        write(overrides);
        let refused = Outcome::of(command(&stage, &model, &["Hello", "--override", "o.json"]).spawn().unwrap());
        assert!(
            refused.code == 2 && refused.stderr.contains("o.json") && refused.stderr.contains(expected),
            "{refused:?}"
        );
    }
    assert_eq!(model.requests().len(), 2);
}
