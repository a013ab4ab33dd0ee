//! What `webmcp test` prints ends up in the public log of a CI job.

use serde_json::json;

use crate::support::{Inspector, Site};

const PAGE: &str = r#"<script>
  const tool = (name, properties, execute) =>
    document.modelContext.registerTool({ name, description: "A tool.", inputSchema: { type: "object", properties }, execute });
  tool("note", {}, ({ text }) => { throw new Error(`Invalid token: expired, for ${text}`); });
  tool("unlock", { a: { format: "password" } }, ({ a }) => `Tried\n${a}`);
</script>"#;

#[test]
fn a_suite_prints_no_secret_unless_it_is_told_to() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let key = "first-line-of-the-key\nsecond-line-of-the-key";
    let suite = json!([
        { "name": "Early", "expectedCall": [{ "functionName": "note", "arguments": { "text": "named-later" } }] },
        { "name": "Unlock", "expectedCall": [
            { "functionName": "unlock", "arguments": { "a": "in-a-passing-step", "password": "named-later" } },
            { "functionName": "unlock", "arguments": { "a": key, "hint": "teapot" }, "result": "Open" },
        ] },
    ]);
    std::fs::write(inspector.folder().join("evals.json"), suite.to_string()).unwrap();
    let url = site.serve("/", PAGE).replace("://", "://ann:url-word@");
    let printed = |options: &[&str]| {
        let outcome = inspector.run(&[&["test", "evals.json", "--url", &url], options].concat());
        assert_eq!(outcome.code, 1, "{outcome:?}");
        outcome.stdout + &outcome.stderr
    };
    let secrets = ["named-later", "in-a-passing-step", "line-of-the-key", "url-word"];
    for text in [printed(&[]), printed(&["--json"])] {
        assert!(secrets.iter().all(|secret| !text.contains(secret)), "{text}");
        assert!(["teapot", "Tried", "expired, for [redacted]"].iter().all(|kept| text.contains(kept)), "{text}");
    }
    let text = printed(&["--json", "--no-redact"]);
    // The URL's password becomes basic authentication, and so is in no address.
    assert!(secrets[..3].iter().all(|secret| text.contains(secret)), "{text}");
}
