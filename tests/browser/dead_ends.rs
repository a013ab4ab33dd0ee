//! States that a page could not be got out of.

use serde_json::json;
use webmcp::api::{ActOnPage, PageAction};

use crate::peer::Peer;
use crate::support::*;

fn script(name: &str, body: &str) -> String {
    format!("<script>{}</script>", register(name, body))
}

#[test]
fn a_dialog_is_shown_and_can_be_answered() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let url =
        site.serve("/", &script("ask", "return { sure: confirm('Empty the list?'), name: prompt('Name?', 'Anon') }"));
    inspector.json(&["open", &url]);
    let dialog = || inspector.list(&["dialog"]).first().map(|page| page["dialog"]["message"].clone());
    for (first, second, expected) in [
        ("accept", &["accept", "Zoë"][..], json!({"sure": true, "name": "Zoë"})),
        ("dismiss", &["accept"], json!({"sure": false, "name": "Anon"})),
    ] {
        let call = inspector.spawn(&["call", "ask", "--json"]);
        eventually(dialog, Some(json!("Empty the list?")));
        assert!(inspector.run(&["call", "ask"]).stderr.contains("webmcp dialog"));
        assert_eq!(inspector.run(&["doctor", "--json"]).json()[0]["causes"][0]["kind"], "openDialog");
        inspector.json(&["dialog", first]);
        eventually(dialog, Some(json!("Name?")));
        inspector.json(&[&["dialog"], second].concat());
        assert_eq!(Outcome::of(call).json()["output"], expected);
    }
    assert_eq!(inspector.run(&["dialog", "accept"]).code, 4);

    let timed_out = inspector.run(&["call", "ask", "--timeout", "2", "--json"]).json();
    assert!(timed_out["error"]["message"].as_str().unwrap().contains("Empty the list?"), "{timed_out}");
}

#[test]
fn a_dialog_does_not_hang_a_command_that_nobody_attends() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let url =
        site.serve("/", &format!("<script>alert('Welcome')</script>{}", script("ask", "return confirm('Sure?')")));
    assert_eq!(inspector.json(&["snapshot", &url])["tools"][0]["name"], "ask");
    std::fs::write(inspector.folder().join("evals.json"), r#"[{"expectedCall": [{"functionName": "ask"}]}]"#).unwrap();
    let report = inspector.run(&["test", "evals.json", "--url", &url, "--json"]).json();
    assert!(report["cases"][0]["steps"][0]["failure"].as_str().unwrap().contains(r#"confirm("Sure?")"#), "{report}");

    assert!(inspector.run(&["open", &url]).stderr.contains(r#"alert("Welcome")"#));
    inspector.json(&["dialog", "accept"]);
    eventually(|| inspector.tool_names(), ["ask"]);
}

const PAINT: &str = "await new Promise(requestAnimationFrame); return document.visibilityState";

#[test]
fn our_own_tabs_stay_visible_and_a_hidden_one_of_another_browser_is_named() {
    let stage = Stage::attached();
    let url = stage.site.serve("/", &script("paint", PAINT));
    let first = stage.inspector.json(&["open", &url]);
    stage.inspector.json(&["open", &url]);
    assert_eq!(stage.call("paint", json!({}), &["--page", first["id"].as_str().unwrap()])["output"], "visible");

    let mut hidden = stage.chromium.open(&url);
    let _in_front = stage.open("/other", "");
    hidden.wait("document.hidden");
    let call = stage.call("paint", json!({}), &["--page", &hidden.id, "--timeout", "1"]);
    assert!(call["error"]["message"].as_str().unwrap().contains("in the background"), "{call}");
}

#[test]
fn reloading_and_opening_fetch_an_edited_script_anew() {
    let stage = Stage::attached();
    let edit = |version: &str| {
        let cached = [("Cache-Control", "max-age=3600")];
        stage.site.serve_with(
            "/tools.js",
            200,
            &cached,
            &register(version, "return (await import('/lazy.js')).default"),
        );
        stage.site.serve_with("/lazy.js", 200, &cached, &format!("export default '{version}'"));
    };
    let assert_runs = |version: &str| {
        stage.expect_tools(&[version]);
        assert_eq!(stage.call(version, json!({}), &[])["output"], version);
    };
    edit("one");
    let tab = stage.open("/", "<script src=/tools.js></script>");
    assert_runs("one");
    edit("two");
    let person = Person::at(&stage.inspector);
    person.send(ActOnPage { page: tab.id.clone(), action: PageAction::Reload, tool: None }).unwrap();
    assert_runs("two");
    tab.close();

    for version in ["three", "four"] {
        edit(version);
        let page = stage.inspector.json(&["open", &stage.site.origin()])["id"].as_str().unwrap().to_owned();
        assert_runs(version);
        stage.inspector.json(&["open", "about:blank"]);
        person.send(ActOnPage { page, action: PageAction::Close, tool: None }).unwrap();
    }
}

#[test]
fn a_browser_that_never_answers_is_given_up_on_aloud() {
    let (inspector, peer) =
        (Inspector::new(), Peer::start(|_, _| vec![crate::peer::event("Unrelated.event", json!({}))]));
    peer.consent.send(true).unwrap();
    let outcome = inspector.run(&["attach", &peer.port]);
    assert!(
        outcome.code == 4
            && outcome.stderr.contains("Waiting for")
            && outcome.stderr.contains("did not answer within 10 s"),
        "{outcome:?}"
    );
}

#[test]
#[cfg(unix)]
fn a_launched_browser_that_never_answers_is_given_up_on_aloud() {
    let inspector = Inspector::new();
    let program = inspector.folder().join("hung-browser");
    // A shell makes the file: one that this process had open for writing could not be run while a test forks.
    let make = "printf '#!/bin/sh\\nexec cat <&3 >/dev/null\\n' > \"$0\" && chmod +x \"$0\"";
    assert!(std::process::Command::new("sh").args(["-c", make]).arg(&program).status().unwrap().success());
    let outcome =
        Outcome::of(inspector.command(&["open", "about:blank"]).env("WEBMCP_BROWSER", program).spawn().unwrap());
    assert!(
        outcome.stderr.contains("Waiting for the browser to start") && outcome.stderr.contains("did not answer within"),
        "{outcome:?}"
    );
}
