//! No secret leaves in a report, a JUnit file, a snapshot or an agent's list.

use serde_json::{Value, json};

use crate::support::{McpClient, Stage, eventually};

const PAGE: &str = r#"<!doctype html><meta charset=utf-8>
<form toolname=order tooldescription=Orders. toolautosubmit
  onsubmit="event.preventDefault(); event.respondWith(Promise.resolve('ordered'))">
  <input name=item><input name=a type=password><input name=b autocomplete=cc-csc><input name=c autocomplete=one-time-code>
  <button>Order</button>
</form>
<script>
  let remembered;
  const tool = (name, properties, execute) =>
    document.modelContext.registerTool({ name, description: "A tool.", inputSchema: { type: "object", properties }, execute });
  tool("restore", { a: { format: "password", default: "factory-setting" }, b: { writeOnly: true } }, ({ a }) => `Tried ${a}`);
  tool("log_in", {}, async ({ password }) => {
    remembered = password;
    await fetch(`${location.origin}/check?q=${encodeURIComponent(password)}`);
    console.log(`Basic ${btoa(`ann:${password}`)}`, btoa(password));
  });
  tool("note", {}, () => "Noted");
  tool("refresh", {}, () => { throw new Error(`Invalid token: expired, for ${remembered}`); });
</script>"#;

const PASSWORD: &str = "it's (my) sesame&co";

fn opened() -> Stage {
    let stage = Stage::attached();
    stage.open("/", PAGE);
    stage.expect_tools(&["log_in", "note", "order", "refresh", "restore"]);
    stage
}

fn read(stage: &Stage, name: &str) -> String {
    std::fs::read_to_string(stage.inspector.folder().join(name)).unwrap()
}

fn export(stage: &Stage, args: &[&str]) -> String {
    stage.inspector.json(&[&["export", "-o", "report"], args].concat());
    read(stage, "report")
}

#[test]
fn no_report_shows_a_declared_named_encoded_or_repeated_secret() {
    let stage = opened();
    let calls = [
        ("note", json!({ "text": format!("I will use {PASSWORD}"), "pageToken": "page-2-of-9" })),
        ("order", json!({ "item": "teapot", "a": "form-word", "b": "xqz", "c": "zzcode" })),
        ("restore", json!({ "a": "format-word", "b": "once-word", "seedPhrase": "plum acorn", "passwort": "geheim" })),
        ("log_in", json!({ "password": PASSWORD })),
        ("refresh", json!({})),
    ];
    calls.into_iter().for_each(|(tool, input)| drop(stage.call(tool, input, &[])));
    // The last two are from the middle of the password's Base64, alone and after "ann:".
    let secrets =
        ["form-word", "xqz", "zzcode", "format-word", "once-word", "acorn", "geheim", "sesame", "IHNlc2Ft", "ZXNhbWUm"];
    let kept = export(&stage, &["--format", "json", "--no-redact"]);
    assert!(secrets.iter().all(|secret| kept.contains(secret)), "{kept}");

    for format in ["html", "md", "json", "jsonl", "csv", "evals"] {
        let report = export(&stage, &["--format", format]);
        for secret in secrets.iter().chain(&["factory-setting"]) {
            assert!(!report.contains(secret), "{secret} is in {report}");
        }
        assert!(report.contains("teapot") && report.contains("page-2-of-9"), "{report}");
        assert!(format == "evals" || report.contains("Invalid token: expired, for [redacted]"), "{report}");
    }

    let findings = stage.inspector.run(&["lint", "--json"]).json();
    let is_about_field = |it: &&Value| it["rule"] == "sensitive-parameter" && it["tool"] == "order";
    assert_eq!(findings.as_array().unwrap().iter().filter(is_about_field).count(), 3, "{findings}");

    // These leave out the call that names the password.
    for filter in ["tool:note", "tool:refresh", "tool:note sesame&co"] {
        let report: Value = webmcp::json::parse(&export(&stage, &[filter, "--format", "json"])).unwrap();
        assert_eq!(report["calls"].as_array().unwrap().len(), 1, "{report}");
        assert!(!report["calls"].to_string().contains("sesame"), "{report}");
    }
}

#[test]
fn a_junit_file_and_a_snapshot_hold_no_secret() {
    let stage = opened();
    let step = |tool: &str, arguments: Value| json!({ "functionName": tool, "arguments": arguments });
    let mut wrong = step("restore", json!({ "a": "format-word", "hint": "teapot" }));
    wrong["result"] = "Restored".into();
    let suite = json!([
        { "name": "With format-word", "expectedCall": [wrong] },
        { "name": "Refresh", "expectedCall": [step("log_in", json!({ "password": PASSWORD })), step("refresh", json!({}))] },
    ]);
    std::fs::write(stage.inspector.folder().join("evals.json"), suite.to_string()).unwrap();
    let url = stage.site.origin().replace("://", "://ann:url-word@");
    let outcome = stage.inspector.run(&["test", "evals.json", "--url", &url, "--junit", "junit.xml"]);
    assert_eq!(outcome.code, 1, "{outcome:?}");
    let junit = read(&stage, "junit.xml");
    assert!(["url-word", "format-word", "sesame"].iter().all(|secret| !junit.contains(secret)), "{junit}");
    assert!(
        ["teapot", "Tried [redacted]", "Invalid token: expired"].iter().all(|kept| junit.contains(kept)),
        "{junit}"
    );

    stage.inspector.json(&["snapshot", "-o", "tools.json"]);
    let snapshot = read(&stage, "tools.json");
    assert!(!snapshot.contains("factory-setting") && snapshot.contains(r#""format": "password""#), "{snapshot}");
    assert_eq!(stage.inspector.json(&["diff", "tools.json"]), json!([]));
}

#[test]
fn an_agent_is_not_told_the_password_in_a_pages_address() {
    let stage = Stage::attached();
    let url = stage.site.serve("/shop", PAGE);
    let _tab = stage.chromium.open(&format!("{}?sid=query-word", url.replace("://", "://ann:url-word@")));
    let mut agent = McpClient::connect(&stage.inspector);
    eventually(|| agent.page_tools().len(), 5);
    assert!(agent.page_tools().iter().all(|tool| tool["url"] == url));
    assert!(stage.tool("note")["url"].as_str().unwrap().contains("url-word"));
}
