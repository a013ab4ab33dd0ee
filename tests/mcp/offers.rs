use serde_json::{Value, json};

use crate::Rig;
use crate::support::{McpClient, eventually, wait_until};

fn names(tools: Vec<Value>) -> Vec<String> {
    tools.iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
}

#[test]
fn the_rules_decide_what_an_agent_sees() {
    let Rig { agent, inspector, chromium, site, tab: _tab } = &mut Rig::new();
    let _private = chromium.open(&site.serve("/private", "<title>Private</title>"));
    let direct = ["page_fail", "page_give", "page_hang", "page_leave", "page_reviews", "page_user_age"];
    assert_eq!(names(agent.tools()), [&["list_page_tools", "call_page_tool"][..], &direct].concat());
    assert_eq!(McpClient::text(&agent.call_page_tool("either", json!({ "a": 1 }))), r#"{"a":1}"#);
    for (tool, arguments) in [("list_page_tools", json!({})), ("call_page_tool", json!({ "tool": "nothing" }))] {
        assert!(!agent.call(tool, arguments).to_string().to_lowercase().contains("private"));
    }

    inspector.json(&["rule", "clear", &site.origin()]);
    assert_eq!(names(agent.tools()), ["list_page_tools", "call_page_tool"]);
    assert!(agent.page_tools().iter().all(|tool| tool["needsApproval"] == true));

    inspector.json(&["rule", "set", &site.origin(), "deny"]);
    inspector.json(&["rule", "set", &site.origin(), "allow", "--tool", "give"]);
    assert_eq!(names(agent.page_tools()), ["give"]);
    assert_eq!(names(agent.tools())[2..], ["page_give"]);
    assert_eq!(agent.call("page_user_age", json!({ "age": 3 }))["isError"], true);
}

#[test]
fn a_name_stays_with_its_origin() {
    let Rig { agent, inspector, chromium, site, tab } = &mut Rig::new();
    let before = names(agent.tools());
    inspector.json(&["rule", "set", &site.other_origin(), "allow", "--tool", "give"]);
    let mut rival = chromium.open(&site.other_origin());
    eventually(|| agent.tools().len(), before.len() + 1);
    let newcomer = names(agent.tools()).into_iter().find(|name| !before.contains(name)).unwrap();

    agent.call("page_give", json!({ "value": "x" }));
    assert_eq!((tab.eval("runs"), rival.eval("runs")), (json!(["give"]), json!([])));
    tab.go(&site.serve("/empty", "<title>Empty</title>"));
    eventually(|| names(agent.tools())[2..].to_vec(), [newcomer.as_str()]);
    assert_eq!(agent.call("page_give", json!({ "value": "x" }))["isError"], true);
    agent.call(&newcomer, json!({ "value": "x" }));
    assert_eq!(rival.eval("runs"), json!(["give"]));

    let _twin = chromium.open(&site.other_origin());
    wait_until("two pages", || agent.page_tools().iter().filter(|tool| tool["name"] == "give").count() == 2);
    assert!(McpClient::text(&agent.call(&newcomer, json!({}))).contains("use call_page_tool"));
    let chosen = json!({ "tool": "give", "input": { "value": "x" }, "page": rival.id });
    assert_eq!(McpClient::text(&agent.call("call_page_tool", chosen)), "x");
}

#[test]
fn a_burst_of_changes_makes_few_notices_in_either_revision() {
    let mut rig = Rig::new();
    let mut agents = [rig.agent, McpClient::connect_with(&rig.inspector, &[], Some("2026-07-28"))];
    let notices = |agent: &mut McpClient| agent.about()["notices"].as_u64().unwrap();
    let before = agents.each_mut().map(|agent| (agent.tools().len(), notices(agent)));
    rig.tab.eval("for (let n = 0; n < 100; n++) tool(`tool_${n}`, () => n)");
    for (agent, (tools, earlier)) in agents.iter_mut().zip(before) {
        wait_until("a notice", || notices(agent) > earlier);
        eventually(|| agent.tools().len(), tools + 100);
        assert!(notices(agent) < earlier + 50);
        assert_eq!(McpClient::text(&agent.call("page_tool_7", json!({}))), "7");
    }
    assert!(rig.inspector.list(&["log"]).iter().all(|call| call["caller"]["name"] == McpClient::NAME));
}
