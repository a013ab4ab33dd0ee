use serde_json::json;

use crate::support::*;

#[test]
fn a_schema_built_to_be_slow_is_refused_and_a_remote_one_is_never_fetched() {
    let stage = Stage::attached();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut doubling = json!({"$ref": "#/$defs/0", "$defs": {"60": {"required": ["absent"]}}});
    for level in 0..60 {
        let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
        doubling["$defs"][level.to_string()] = json!({"anyOf": [next, next]});
    }
    let schemas = json!({
        "backtracking": {"properties": {"s": {"pattern": r"^(?=a)(a+)+\1$"}}},
        "cycle": {"$ref": "#/$defs/a", "$defs": {"a": {"$ref": "#"}}},
        "doubling": doubling,
        "remote": {"$ref": format!("http://{}/schema.json", server.local_addr().unwrap())},
    });
    let offer = "document.modelContext.registerTool({ name, description: 'd', inputSchema, execute: () => 1 })";
    let script = format!("<script>for (const [name, inputSchema] of Object.entries({schemas})) {offer}</script>");
    let _tab = stage.open("/", &script);
    stage.expect_tools(&["backtracking", "cycle", "doubling", "remote"]);

    let input = json!({"s": "a".repeat(60) + "!"});
    let statuses = ["backtracking", "doubling", "cycle", "remote"]
        .map(|tool| stage.call(tool, input.clone(), &[])["status"].take());
    assert_eq!(statuses, ["invalid", "invalid", "ok", "ok"]);
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn one_origin_cannot_fill_the_disk() {
    let stage = Stage::attached();
    let page = format!("<script>{}</script>", register("large", "return 'x'.repeat(input.bytes)"));
    let mut greedy = stage.open("/", &page);
    let mut modest = stage.chromium.open(&stage.site.other_origin());
    stage.expect_tools(&["large", "large"]);
    let cut = || stage.inspector.json(&["log", "is:cut", "--count"]);
    for calls in 1.. {
        greedy.eval(&format!("{}.then(() => 0)", execute_in_page("large", &json!({"bytes": 16_000_000}))));
        eventually(|| stage.inspector.json(&["log", "status:ok", "--count"]), calls);
        if cut() == 1 {
            break;
        }
        assert!(calls < 25, "400 MB were stored whole");
    }
    let call = stage.last_call();
    assert!(call["cut"]["reason"] == "rate" && call["output"].as_str().unwrap().len() < 1_000, "{}", call["cut"]);
    modest.call("large", json!({"bytes": 5_000}));
    eventually(|| stage.last_call()["output"].as_str().map(str::len), Some(5_000));
}
