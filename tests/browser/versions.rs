use serde_json::{Value, json};

use crate::peer::{Peer, event};
use crate::support::*;

fn attached(script: fn(&str, &Value) -> Vec<Value>) -> (Inspector, Peer) {
    let (inspector, peer) = (Inspector::new(), Peer::start(script));
    peer.consent.send(true).unwrap();
    inspector.json(&["attach", &peer.port]);
    (inspector, peer)
}

#[test]
fn chrome_150_has_schemas_as_text_and_tools_by_name() {
    let (inspector, peer) = attached(|method, _| match method {
        "WebMCP.enable" => {
            let tool = json!({"frameId": "P", "name": "t", "description": "d", "inputSchema": r#"{"required":["n"]}"#});
            vec![event("WebMCP.toolsAdded", json!({ "tools": [tool] })), json!({"result": {}})]
        }
        "WebMCP.invokeTool" => vec![json!({"error": {"code": -32602, "message": "Invalid parameters"}})],
        _ => vec![],
    });
    assert_eq!(inspector.json(&["tools"])[0]["inputSchema"], json!({"required": ["n"]}));
    assert_eq!(inspector.run(&["call", "t", "{}"]).code, 2);
    assert_eq!(inspector.run(&["call", "t", r#"{"n":1}"#]).code, 1);
    // Refused, and not tried again in another encoding.
    assert_eq!(peer.params_of("WebMCP.invokeTool"), [json!({"frameId": "P", "toolName": "t", "input": {"n": 1}})]);
}

#[test]
fn the_newest_protocol_has_tool_ids_and_things_we_do_not_know() {
    let (inspector, peer) = attached(|method, _| match method {
        "WebMCP.enable" => {
            let tool = json!({
                "frameId": "P", "toolId": "7", "name": "t", "title": "T", "description": "d", "inputSchema": null,
                "outputSchema": {"type": "string"}, "annotations": {"novel": true}, "unheardOf": [1],
            });
            let rejection = json!({"reason": "Security", "toolNames": ["shady"], "frameId": "P"});
            vec![
                event("WebMCP.somethingNew", json!({"a": 1})),
                event("WebMCP.toolsAdded", json!({ "tools": [tool] })),
                event("WebMCP.toolsRemoved", json!({"tools": [{"frameId": "P", "toolId": "6", "name": "t"}]})),
                event(
                    "Audits.issueAdded",
                    json!({"issue": {"details": {"webMCPToolRejectionIssueDetails": rejection}}}),
                ),
                json!({"result": {}}),
            ]
        }
        "WebMCP.invokeTool" => vec![
            json!({"result": {"invocationId": "ours"}}),
            event("WebMCP.toolInvoked", json!({"frameId": "P", "invocationId": "ours", "toolId": "7", "input": "{}"})),
            event(
                "WebMCP.toolInvoked",
                json!({"frameId": "P", "invocationId": "other", "toolId": "7", "input": {"n": 1}}),
            ),
            event("WebMCP.toolResponded", json!({"invocationId": "other", "status": "Postponed"})),
            event("WebMCP.toolResponded", json!({"invocationId": "ours", "status": "Completed", "output": 5})),
        ],
        _ => vec![],
    });
    let tool = &inspector.json(&["tools"])[0];
    assert_eq!((&tool["title"], &tool["annotations"]), (&json!("T"), &json!({"novelHint": true})));
    let call = inspector.json(&["call", "t"]);
    assert_eq!((&call["output"], call["outputProblems"].as_array().unwrap().len()), (&json!(5), 1));
    assert_eq!(peer.params_of("WebMCP.invokeTool"), [json!({"frameId": "P", "toolId": "7", "input": {}})]);
    let other = &inspector.json(&["log"])[1];
    assert_eq!((&other["tool"], &other["input"], &other["status"]), (&json!("t"), &json!({"n": 1}), &json!("error")));
    assert!(inspector.run(&["doctor"]).stdout.contains("shady"));
}

#[test]
fn an_apps_own_scheme_is_ruled_as_the_browser_reports_it() {
    let (inspector, _peer) = attached(|method, _| match method {
        "WebMCP.enable" => {
            let context = json!({"id": 2, "origin": "hyper://abc", "auxData": {"isDefault": true, "frameId": "P"}});
            vec![
                event("Runtime.executionContextCreated", json!({ "context": context })),
                event("WebMCP.toolsAdded", json!({"tools": [{"frameId": "P", "name": "t"}]})),
                json!({"result": {}}),
            ]
        }
        _ => vec![],
    });
    inspector.json(&["rule", "set", "hyper://ABC/some/page", "deny"]);
    let tool = &inspector.json(&["tools"])[0];
    assert_eq!((&tool["origin"], &tool["rule"]), (&json!("hyper://abc"), &json!("deny")));
}

#[test]
fn a_browser_without_the_domain_is_called_too_old() {
    let (inspector, _peer) = attached(|method, _| match method {
        "WebMCP.enable" => vec![json!({"error": {"code": -32601, "message": "'WebMCP.enable' wasn't found"}})],
        _ => vec![],
    });
    assert_eq!(inspector.run(&["doctor", "--json"]).json()[0]["causes"][0]["kind"], "browserTooOld");
}
