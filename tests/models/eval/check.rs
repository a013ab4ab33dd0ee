//! The evals of a project.

use super::*;

fn folder(evals: Option<Value>) -> Folder {
    let mut confused = expecting(&["list_notes"], json!(["who"]));
    confused["name"] = json!("<b>Lists</b> them");
    let quiet = case(json!([]), json!({ "name": "Needs no tool", "expectedCall": null }));
    let folder = Folder::with(&[]);
    folder.write("evals.json", format!("[\n{quiet},\n{confused}\n]"));
    let mut project = json!({ "url": folder.site.origin(), "suites": ["evals.json"], "model": "openai:scripted" });
    evals.into_iter().for_each(|evals| project["evals"] = evals);
    folder.write("webmcp.config.json", project);
    folder
}

/// The project's own model, at the scripted server's address.
fn check(folder: &Folder, options: &str, model: &ScriptedModel) -> Outcome {
    let mut command = folder.command(&format!("check {options}"), None);
    Outcome::of(command.env("OPENAI_BASE_URL", model.base_url()).env("GITHUB_ACTIONS", "true").spawn().unwrap())
}

#[test]
fn a_model_alone_is_sent_nothing() {
    let (folder, model) = (folder(None), obedient());
    let outcome = check(&folder, "--json", &model);
    assert_eq!((outcome.code, &outcome.json()["evals"], model.requests().len()), (0, &Value::Null, 0), "{outcome:?}");
    expect_text(&check(&folder, "--record", &model).stderr, &["names no recording"]);
}

#[test]
fn a_failed_eval_fails_the_check_in_each_report() {
    let folder = folder(Some(json!({ "runs": 2 })));
    let outcome = check(&folder, "--junit junit.xml --html check.html", &obedient());
    assert_eq!(outcome.code, 1, "{outcome:?}");
    let reason = "It called who, but should call list_notes.";
    let annotation = "::error file=evals.json,line=3,title=Eval <b>Lists</b> them::0 of 2 runs passed";
    expect_text(&outcome.stdout, &["✗ Evals     2 of 4 runs passed", "Confused tools", reason, annotation]);
    expect_text(&folder.read("junit.xml"), &[r#"<testsuite name="Evals" tests="2""#, r#"failures="1""#, reason]);
    let html = folder.read("check.html");
    expect_text(&html, &["Run 2: wrong tool", "Confused tools", reason, "Content-Security-Policy"]);
    assert!(!html.contains("<b>"));
}

#[test]
fn a_recording_stands_in_for_the_model() {
    let (folder, model) = (folder(Some(json!({ "runs": 1, "minPass": 0.5, "recording": "r.json" }))), obedient());
    let missing = check(&folder, "", &model);
    assert!(missing.code == 2 && missing.stderr.contains("webmcp check --record"), "{missing:?}");
    assert_eq!((check(&folder, "--record", &model).code, model.requests().len()), (0, 3));

    // No case that makes a call has this name.
    let outcome = check(&folder, "--json --grep needs", &model);
    assert_eq!((outcome.code, column(&outcome.json()["evals"]["cases"], "passRate")), (0, json!([1.0])), "{outcome:?}");

    folder.site.serve("/", &NOTES.replace("Say how", "Tell how"));
    let stale = check(&folder, "--json", &model);
    expect_text(stale.json()["evals"]["error"].as_str().unwrap(), &["who"]);
    assert_eq!((stale.code, model.requests().len()), (1, 3));
}
