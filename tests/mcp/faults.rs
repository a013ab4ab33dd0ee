use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::Rig;
use crate::support::{Inspector, McpClient, eventually};

#[test]
fn cancelling_or_leaving_reaches_the_page() {
    let mut rig = Rig::new();
    let call = rig.agent.start("page_hang", json!({}));
    rig.tab.wait("runs.length === 1");
    rig.agent.cancel(call);
    rig.tab.wait("runs[1] === 'aborted'");

    rig.agent.start("page_hang", json!({}));
    rig.tab.wait("runs.length === 3");
    rig.agent.kill();
    rig.tab.wait("runs[3] === 'aborted'");
    eventually(|| rig.inspector.list(&["log", "status:canceled"]).len(), 2);
}

#[test]
fn a_killed_service_is_replaced_and_no_call_is_sent_twice() {
    let mut rig = Rig::new();
    let call = rig.agent.start("page_hang", json!({}));
    rig.tab.wait("runs.length === 1");
    rig.inspector.kill_service();
    let cut_off = rig.agent.finish(call);
    assert!(cut_off["isError"] == true && McpClient::text(&cut_off).contains("may have run"), "{cut_off}");

    assert_eq!(McpClient::text(&rig.agent.call("page_give", json!({ "value": "again" }))), "again");
    assert_eq!(rig.tab.eval("runs.filter((run) => run !== 'aborted')"), json!(["hang", "give"]));

    rig.inspector.json(&["stop"]);
    assert_eq!(rig.agent.tools().len(), 2);
    assert_eq!(rig.inspector.json(&["status"])["running"], false, "only a call may undo `stop`");
}

#[test]
fn odd_requests_are_answered() {
    let inspector = Inspector::new();
    let mut server = inspector.command(&["mcp"]).stdin(Stdio::piped()).spawn().unwrap();
    let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
    let mut request = |method: &str, params: &str| {
        let line = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"{method}","params":{params}}}"#);
        write!(server.stdin.as_ref().unwrap(), "not json\n\n{line}\r\n").unwrap();
        replies.next().unwrap().unwrap()
    };
    request(
        "initialize",
        r#"{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}"#,
    );
    let call = |input: &str| format!(r#"{{"name":"call_page_tool","arguments":{{"tool":"echo","input":{input}}}}}"#);
    assert!(request("tools/call", &call(r#"{"cut":"\ud83d"}"#)).contains(r#""isError":true"#));
    assert!(request("tools/call", &call(&("[".repeat(5000) + &"]".repeat(5000)))).contains("nested"));
    assert!(request("tools/call", &call(&json!({ "text": "x".repeat(5 << 20) }).to_string())).contains("4 MiB"));
    assert!(request("tools/call", "{}").contains("missing field `name`"));
    assert!(server.wait().unwrap().success());
}
