use serde_json::json;

use crate::support::*;

#[test]
fn odd_values_drop_neither_a_message_nor_the_connection() {
    let stage = Stage::attached();
    let _tab = stage.open(
        "/",
        r#"<script>
        const nest = (depth) => depth ? { a: nest(depth - 1) } : 'core';
        const offer = (name, execute, more) => document.modelContext.registerTool({ name, description: 'd', execute, ...more });
        offer('cut', () => 'cut \ud83d', { description: 'half \ud83d', title: '\udc00' });
        offer('deep', () => nest(250));
        offer('deep_schema', () => 1, { inputSchema: nest(200) });
        offer('large', ({ megabytes }) => 'x'.repeat(megabytes * 1e6));
        offer('list', () => 1, { inputSchema: ['not', 'a', 'schema'] });
        offer('nonsense', () => 1, { inputSchema: { type: 7, required: 'all' } });
        offer('size', (input) => JSON.stringify(input).length);
        </script>"#,
    );
    stage.expect_tools(&["cut", "deep", "deep_schema", "large", "list", "nonsense", "size"]);
    assert_eq!(stage.tool("cut")["description"], "half \u{fffd}");
    assert_eq!(stage.call("cut", json!({}), &[])["output"], "cut \u{fffd}");
    assert_eq!(stage.call("deep", json!({}), &[])["output"].pointer(&"/a".repeat(250)).unwrap(), "core");
    assert_eq!(
        (&stage.tool("list")["inputSchema"], &stage.tool("list")["rejectedSchema"][0]),
        (&json!(null), &json!("not"))
    );
    assert_eq!(stage.call("nonsense", json!({}), &[])["status"], "ok");

    let whole = stage.call("large", json!({"megabytes": 16}), &[]);
    assert_eq!((whole["output"].as_str().unwrap().len(), &whole["cut"]), (16_000_000, &json!(null)));
    let cut = stage.call("large", json!({"megabytes": 20}), &[]);
    assert_eq!((cut["output"].as_str().unwrap().len(), &cut["cut"]["bytes"]), (16 << 20, &json!(20_000_000)));

    let send = |bytes: usize| {
        std::fs::write(stage.inspector.folder().join("input.json"), json!({"s": "x".repeat(bytes - 8)}).to_string())
            .unwrap();
        stage.inspector.run(&["call", "size", "@input.json", "--json"])
    };
    assert_eq!(send(4 << 20).json()["output"], 4 << 20);
    let refused = send((4 << 20) + 1);
    assert!(refused.code == 2 && refused.stderr.contains("4 MiB"), "{refused:?}");
}
