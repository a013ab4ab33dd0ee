//! `rules.json`, as people edit it.

use serde_json::{Value, json};

use crate::pages::*;
use crate::support::*;

fn write_rules(inspector: &Inspector, rules: Value) -> String {
    let text = json!({ "version": 1, "rules": rules }).to_string();
    std::fs::create_dir_all(inspector.home()).unwrap();
    std::fs::write(inspector.home().join("rules.json"), &text).unwrap();
    text
}

#[test]
fn a_slip_in_the_file_is_named_and_starts_no_service() {
    let inspector = Inspector::new();
    let rule = |origin: &str, policy: &str| json!({ "origin": origin, "policy": policy });
    for (rules, cause) in [
        (json!([{ "origin": "https://a.test", "tools": "search", "policy": "allow" }]), "unknown field `tools`"),
        (json!([{ "origin": "https://a.test", "tool": "", "policy": "deny" }]), "rule 1: The tool's name is empty"),
        (json!([rule("https://a.test", "deny"), rule("HTTPS://a.test:443/", "allow")]), "rule 2 is a second rule"),
        (json!([rule("https://a.test", "deny"), rule("b.test", "deny")]), "rule 2: \"b.test\" is not one origin"),
    ] {
        write_rules(&inspector, rules);
        let outcome = inspector.run(&["rule", "list"]);
        assert!(outcome.code == 1 && outcome.stderr.contains(cause), "{outcome:?}");
    }
    for (text, cause) in [
        (r#"{"version":1,"rules":[{"origin":"https://a.test","policy":"deny","policy":"allow"}]}"#, "duplicate field"),
        (r#"{"version":1,"rules":[],"rule":[]}"#, "unknown field `rule`"),
        (r#"{"version":2,"groups":[]}"#, "newer version"),
    ] {
        std::fs::write(inspector.home().join("rules.json"), text).unwrap();
        assert!(inspector.run(&["rule", "list"]).stderr.contains(cause), "{text}");
    }
}

#[test]
fn an_edit_by_hand_reaches_open_pages_and_is_never_overwritten() {
    let (stage, mut tab) = ruled("allow");
    let (inspector, origin, file) = (&stage.inspector, stage.site.origin(), stage.inspector.home().join("rules.json"));
    let by_hand = json!({ "origin": origin, "tool": "act", "policy": "deny" });
    // No client comes, so the service has to notice by itself.
    write_rules(inspector, json!([by_hand]));
    eventually(|| tab.call("act", input())["status"].clone(), "Error");
    // It also notices the edits after the first.
    write_rules(inspector, json!([]));
    eventually(|| tab.call("act", input())["status"].clone(), "Completed");

    let second = json!({ "origin": "https://b.test", "tool": null, "policy": "ask" });
    write_rules(inspector, json!([by_hand, second]));
    let third = json!({ "origin": "https://c.test", "tool": null, "policy": "deny" });
    assert_eq!(inspector.json(&["rule", "set", "https://c.test", "deny"]), json!([by_hand, second, third]));

    let slip = write_rules(inspector, json!([{ "origin": origin, "tools": "other", "policy": "allow" }]));
    for command in [&["rule", "set", "https://d.test", "deny"][..], &["rule", "list"], &["status"]] {
        assert!(inspector.run(command).stderr.contains("unknown field `tools`"), "{command:?}");
    }
    assert_eq!(std::fs::read_to_string(&file).unwrap(), slip);
    assert_eq!(tab.call("act", input())["status"], "Error");

    std::fs::remove_file(file).unwrap();
    eventually(|| tab.call("act", input())["status"].clone(), "Completed");
    assert_eq!(inspector.json(&["rule", "list"]), json!([]));
}
