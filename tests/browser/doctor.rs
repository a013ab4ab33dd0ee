use serde_json::Value;

use crate::support::*;

/// The causes in the frame whose address ends so.
fn causes(stage: &Stage, path: &str) -> Vec<Value> {
    let frames = stage.inspector.run(&["doctor", "--json"]).json();
    let frame = frames.as_array().unwrap().iter().find(|frame| frame["url"].as_str().unwrap().ends_with(path));
    frame.map(|frame| frame["causes"].as_array().unwrap().clone()).unwrap_or_default()
}

fn kinds(stage: &Stage, path: &str) -> Vec<Value> {
    causes(stage, path).iter().map(|cause| cause["kind"].clone()).collect()
}

#[test]
fn each_missing_tool_has_its_cause() {
    let stage = Stage::unattached(Chromium::start_with(&[
        "--enable-features=WebMCP",
        "--host-resolver-rules=MAP plain.test 127.0.0.1",
    ]));
    let _early = stage.open("/early", "");
    stage.attach();
    let site = &stage.site;
    site.serve("/framed", "");
    site.serve_with("/unkeyed", 200, &[("Origin-Agent-Cluster", "?0")], "");
    let _tabs = [
        stage.open("/healthy", &format!("{}<iframe src={}/framed></iframe>", tool_script("t"), site.other_origin())),
        stage.chromium.open(&format!("http://plain.test:{}/framed?insecure", site.port())),
        stage.chromium.open(&format!("http://old.localhost:{}/unkeyed", site.port())),
        stage.chromium.open(&site.serve_with("/forbidden", 200, &[("Permissions-Policy", "tools=()")], "")),
        stage.open("/dropped", "<script>\nif ('modelContext' in navigator) navigator.modelContext.provideContext({})</script>"),
        stage.open("/caught", "<script>\n\ndocument.modelContext.registerTool({ name: 'a b', description: 'd', execute() {} }).catch(() => {})</script>"),
        stage.open("/form", "<form tooldescription=d id=signup></form>"),
        stage.open("/empty", ""),
    ];
    for (path, expected) in [
        ("/healthy", &[][..]),
        ("/framed", &["permissionsPolicy"]),
        ("?insecure", &["insecureContext"]),
        ("/unkeyed", &["notOriginKeyed"]),
        ("/forbidden", &["permissionsPolicy"]),
        ("/dropped", &["droppedApi"]),
        ("/caught", &["rejectedRegistration"]),
        ("/form", &["faultyForm"]),
        ("/empty", &["nothingRegistered"]),
        ("/early", &["nothingRegistered", "attachedLate"]),
    ] {
        eventually(|| (path, kinds(&stage, path)), (path, expected.iter().map(|kind| Value::from(*kind)).collect()));
    }
    let rejected = causes(&stage, "/caught").remove(0);
    assert!(
        rejected["source"]["line"] == 3 && rejected["message"].as_str().unwrap().contains("Invalid tool name"),
        "{rejected}"
    );
    assert_eq!(causes(&stage, "/dropped")[0]["source"]["line"], 2);
}

#[test]
fn a_browser_with_the_feature_off_says_so() {
    let stage = Stage::unattached(Chromium::start_with(&[]));
    let _tab = stage.open("/page", &tool_script("t"));
    stage.attach();
    assert_eq!(kinds(&stage, "/page"), ["featureOff"]);
}
