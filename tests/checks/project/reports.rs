//! What makes the verdict, and how it is reported.

use super::*;
use crate::support::Site;
use crate::{read, write};

#[test]
fn the_contract_covers_each_routes_version_of_a_tool_and_is_not_written_after_a_failed_route() {
    let (inspector, site) = (Inspector::new(), Site::new());
    site.serve("/a", &page(&[tool("seats", 9)]));
    site.serve("/b", &page(&[tool("seats", 9), tool("tables", 2)]));
    write(&inspector, CONFIG, json!({ "url": site.origin(), "routes": ["/a", "/b"], "snapshot": "tools.json" }));
    let first = check(&inspector, &[]);
    assert!(first.code == 1 && first.stdout.contains("There is no tools.json yet"), "{first:?}");
    assert_eq!(check(&inspector, &["--update"]).code, 0);

    // The other route still has the tool as it was.
    site.serve("/b", &page(&[tool("seats", 4), tool("tables", 2)]));
    let narrowed = check(&inspector, &["--json"]);
    let messages = json!(["has its maximum changed from 9 to 4 on /b"]);
    assert_eq!((narrowed.code, column(&narrowed.json()["changes"], "message")), (1, messages));

    write(&inspector, "tools.json", "<<<<<<< HEAD\n");
    assert_eq!(check(&inspector, &["--update"]).code, 0);
    let (both, snapshot) = (check(&inspector, &["--json"]), read(&inspector, "tools.json"));
    assert_eq!((both.code, &both.json()["changes"]), (0, &json!([])));

    site.serve_with("/b", 500, &[], "Down");
    let down = check(&inspector, &["--update", "--json"]);
    assert!(down.code == 1 && down.json()["routes"][1]["failure"].as_str().unwrap().contains("HTTP 500"), "{down:?}");
    assert_eq!((&down.json()["changes"], read(&inspector, "tools.json")), (&json!([]), snapshot));
}

#[test]
fn a_finding_is_given_once_and_fails_by_its_severity_unless_it_is_skipped() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let wordy = |name| json!({ "name": name, "description": format!("Reserves {name}. ").repeat(60) });
    let url = site.serve("/", &page(&[wordy("seats"), wordy("tables")]));
    for (strict, code) in [(false, 0), (true, 1)] {
        let lint = json!({ "skip": ["long-description:tables"], "strict": strict });
        write(&inspector, CONFIG, json!({ "url": url, "routes": ["/", "/?b"], "lint": lint }));
        let outcome = check(&inspector, &["--json"]);
        let mut findings = outcome.json()["findings"].as_array().unwrap().clone();
        findings.retain(|finding| finding["rule"] == "long-description");
        assert_eq!((outcome.code, findings.len()), (code, 1), "{outcome:?}");
        assert_eq!([&findings[0]["tool"], &findings[0]["routes"]], [&json!("seats"), &json!(["/", "/?b"])]);
    }

    site.serve("/", "<p>No tools.</p>");
    write(&inspector, CONFIG, json!({ "url": url }));
    let empty = check(&inspector, &[]);
    assert!(empty.code == 1 && empty.stdout.contains("nothing-registered"), "{empty:?}");
}

#[test]
fn a_route_that_never_answers_fails_and_a_secret_stays_out_of_the_snapshot() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let url = site.serve("/", &page(&[json!({ "name": "seats", "description": "Reserves seats for stage-4711." })]));
    let mut project = json!({ "url": url, "headers": { "A": { "$env": "STAGE" } }, "snapshot": "new/tools.json" });
    let update = |project: &Value| {
        write(&inspector, CONFIG, project);
        Outcome::of(check_command(&inspector, &["--update", "--json"]).env("STAGE", "stage-4711").spawn().unwrap())
    };
    assert_eq!(update(&project).code, 0);
    assert!(read(&inspector, "new/tools.json").contains("Reserves seats for [redacted]."));

    site.serve_slowly("/slow", 10 * crate::support::TIMEOUT, "");
    (project["routes"], project["timeout"]) = (json!(["/slow"]), json!(0.5));
    let outcome = update(&project);
    assert!(outcome.code == 1 && outcome.json()["routes"][0]["failure"].is_string(), "{outcome:?}");
}

#[test]
fn annotations_have_places_and_a_pages_words_stay_text_without_secrets() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let words = "<img src=x>]]>\n::error::forged 100%";
    let throws = format!("execute: (input) => {{ throw Error({} + input.note) }}", json!(words));
    let url = site.serve("/", &page(&[tool("seats", 9)]).replace("execute: (input) => input", &throws));
    std::fs::create_dir(inspector.folder().join("web")).unwrap();
    let call = json!({ "functionName": "seats", "arguments": { "note": { "$env": "NOTE" } } });
    write(&inspector, "web/evals.json", format!("[\n{}]", json!({ "name": "One, two: <b>", "expectedCall": [call] })));
    write(&inspector, "web/tools.json", format!("{:#}", json!({ "tools": [tool("seats", 9), tool("tables", 2)] })));
    let project = json!({ "url": url, "routes": ["/", "/gone"], "suites": ["evals.json"], "snapshot": "tools.json" });
    write(&inspector, "web/webmcp.config.json", format!("{project:#}"));

    let mut command = check_command(
        &inspector,
        &["--config", "web/webmcp.config.json", "--junit", "junit.xml", "--html", "check.html"],
    );
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_WORKSPACE", inspector.folder()).env("NOTE", "plain words");
    let outcome = Outcome::of(command.spawn().unwrap());
    assert_eq!(outcome.code, 1, "{outcome:?}");

    let token = outcome.stdout.lines().next().and_then(|line| line.strip_prefix("::stop-commands::")).unwrap();
    let obeyed: Vec<_> = outcome.stdout.split_once(&format!("\n::{token}::\n")).unwrap().1.lines().collect();
    assert_eq!(obeyed.len(), 2, "{obeyed:?}");
    assert!(obeyed[0].starts_with("::error file=web/webmcp.config.json,line=5,title=Route /gone::"), "{obeyed:?}");
    assert!(obeyed[1].starts_with("::error file=web/evals.json,line=2,title=One%2C two%3A <b>::"), "{obeyed:?}");
    assert!(obeyed[1].contains("%0A::error::forged 100%25[redacted]"), "{obeyed:?}");

    let (junit, html) = (read(&inspector, "junit.xml"), read(&inspector, "check.html"));
    assert!(junit.contains(r#"failures="2""#) && junit.contains(r#"file="evals.json" line="2""#), "{junit}");
    for file in [junit, html] {
        assert!(file.contains("forged") && !file.contains("<img") && !file.contains("<b>"), "{file}");
        assert!(!file.contains("plain words"), "{file}");
    }
    assert!(!format!("{outcome:?}").contains("plain words"));
}
