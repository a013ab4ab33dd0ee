use super::*;
use crate::{read, write};

#[test]
fn bad_input_is_refused_before_the_server_starts_and_replaces_an_older_report() {
    let inspector = Inspector::new();
    let outcome = check(&inspector, &[]);
    assert!(outcome.code == 2 && outcome.stderr.contains("webmcp init URL"), "{outcome:?}");

    let call = |key: &str, value| json!([{ "expectedCall": [{ "functionName": "seats", key: value }] }]);
    write(&inspector, "sound.json", call("result", json!({})));
    write(&inspector, "misspelt.json", call("results", json!({})));
    write(&inspector, "secret.json", call("arguments", json!({ "pin": { "$env": "WEBMCP_NEVER_SET" } })));
    let mistakes: [(Value, &[&str], &[&str]); 9] = [
        (json!({ "rutes": ["/"] }), &[], &["webmcp.config.json:", "/rutes", "Write \"routes\""]),
        (
            json!({ "headers": { "A": { "$env": "WEBMCP_NEVER_SET" } } }),
            &[],
            &[CONFIG, "/headers/A", "WEBMCP_NEVER_SET"],
        ),
        (json!({ "suites": ["evals/*.json"] }), &[], &[CONFIG, "/suites/0", "matches no file"]),
        (json!({ "suites": ["misspelt.json"] }), &[], &["misspelt.json", "Write \"result\""]),
        (json!({ "suites": ["secret.json"] }), &[], &["secret.json", "WEBMCP_NEVER_SET"]),
        (json!({ "suites": ["sound.json"] }), &["--grep", "nothing"], &["--grep"]),
        (json!({ "storageState": "auth.json" }), &[], &["auth.json"]),
        (json!({ "snapshot": "sound.json" }), &["--update"], &["sound.json", "it is a suite"]),
        (json!({}), &["--update"], &[CONFIG, "Add \"snapshot\""]),
    ];
    for (mut project, args, expected) in mistakes {
        project["url"] = json!(format!("http://127.0.0.1:{}", free_port()));
        project["server"] = json!({ "command": "touch started" });
        write(&inspector, CONFIG, format!("{project:#}"));
        write(&inspector, "junit.xml", "green");
        let outcome = check(&inspector, &[args, &["--junit", "junit.xml"]].concat());
        assert!(outcome.code == 2 && expected.iter().all(|it| outcome.stderr.contains(it)), "{project}: {outcome:?}");
        assert!(read(&inspector, "junit.xml").contains("<failure"));
        assert!(!inspector.folder().join("started").exists());
    }

    let project = read(&inspector, CONFIG);
    assert_eq!([check(&inspector, &["--html", CONFIG]).code, inspector.run(&["init", "localhost:1"]).code], [2, 2]);
    assert_eq!(read(&inspector, CONFIG), project);
}
