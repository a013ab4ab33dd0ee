use serde_json::{Value, json};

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
        ("/unkeyed", if stage.chromium.is_150() { &["nothingRegistered"] } else { &["notOriginKeyed"] }),
        ("/forbidden", &["permissionsPolicy"]),
        ("/dropped", if stage.chromium.is_150() { &["scriptError", "droppedApi"] } else { &["droppedApi"] }),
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
    assert!(causes(&stage, "/dropped").iter().all(|cause| cause["source"]["line"] == 2));
}

#[test]
fn a_browser_with_the_feature_off_says_so() {
    let stage = Stage::unattached(Chromium::start_with(&[]));
    let _tab = stage.open("/page", &tool_script("t"));
    stage.attach();
    assert_eq!(kinds(&stage, "/page"), ["featureOff"]);
}

fn messages(stage: &Stage, path: &str) -> String {
    causes(stage, path).iter().map(|cause| format!("{} {}\n", cause["severity"], cause["message"])).collect()
}

/// A port on which nothing listens.
fn closed_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

#[test]
fn a_page_that_did_not_load_has_the_true_cause() {
    let stage = Stage::attached();
    let (site, tls) = (&stage.site, SelfSigned::start());
    site.serve_slowly("/slow", TIMEOUT, "");
    for (url, kind, words) in [
        (format!("http://localhost:{}/down", closed_port()), "unreachable", "No server is running"),
        (format!("{}/missing", site.origin()), "httpError", "HTTP 404"),
        (site.serve_with("/empty", 404, &[], ""), "httpError", "HTTP 404"),
        (
            site.serve_with("/login", 401, &[("WWW-Authenticate", "Basic realm=staging")], "Sign in"),
            "httpError",
            "HTTP 401",
        ),
        (site.serve_with("/broken", 500, &[], "Stack trace"), "httpError", "HTTP 500"),
        (format!("https://localhost:{}/signed", tls.port), "badCertificate", "certificate"),
        (format!("{}/slow", site.origin()), "awaitingResponse", "response"),
    ] {
        let mut tab = stage.open("/before", "");
        tab.cdp.post(Some(&tab.session), "Page.navigate", json!({ "url": url }));
        let path = if kind == "awaitingResponse" { "/before" } else { &url };
        eventually(|| kinds(&stage, path), [kind]);
        assert!(kind == "awaitingResponse" || messages(&stage, path).contains(words), "{}", messages(&stage, path));
        tab.close();

        // An empty snapshot of it must not pass for the app's.
        let refused = stage.inspector.run(&["snapshot", &url, "--timeout", "5"]);
        assert!(refused.code != 0 && refused.stdout.is_empty() && refused.stderr.contains(words), "{url}: {refused:?}");
    }
}

#[test]
fn misnamed_forms_are_named() {
    let stage = Stage::attached();
    let forms = ["'book table'", "search", "twin", "twin", "fine"]
        .map(|name| format!("<form toolname={name} tooldescription=d></form>"));
    let url = stage.site.serve("/forms", &(tool_script("search") + &forms.concat()));
    let mut tab = stage.open("/", "");
    tab.cdp.post(Some(&tab.session), "Page.navigate", json!({ "url": url }));
    // That version crashes on such forms, with or without us.
    if stage.chromium.is_150() {
        return wait_until("the crash", || stage.inspector.run(&["doctor"]).stdout.contains("toolname"));
    }
    eventually(
        || causes(&stage, "/forms").iter().map(|cause| cause["tool"].clone()).collect::<Vec<_>>(),
        ["book table", "search", "twin"],
    );
    let findings = stage.inspector.run(&["lint", "--json"]).json();
    assert_eq!(findings.as_array().unwrap().iter().filter(|finding| finding["rule"] == "faulty-form").count(), 3);
}

#[test]
fn failed_scripts_are_named() {
    let stage = Stage::unattached(Chromium::start());
    let throws = format!("<script>\nconst settings = undefined;\nsettings.theme;\n{}</script>", register("never", ""));
    let _early = stage.open("/early", &throws);
    stage.attach();
    let _tabs = [
        stage.open("/throws", &throws),
        stage.open("/partly", &(tool_script("one") + &throws)),
        stage.open("/unbuilt", "<script type=module src=/absent.js></script>"),
        stage.open("/unhandled", &format!("<script>{}</script>", register("bad name", ""))),
    ];
    for (path, severity) in [("/early", "error"), ("/throws", "error"), ("/partly", "warning")] {
        let [cause] = &causes(&stage, path)[..] else { panic!("{path}: {}", messages(&stage, path)) };
        assert_eq!(
            (&cause["kind"], &cause["severity"], &cause["source"]["line"]),
            (&json!("scriptError"), &json!(severity), &json!(3))
        );
        assert!(
            cause["message"].as_str().unwrap().contains("TypeError: Cannot read properties of undefined"),
            "{cause}"
        );
    }
    assert!(messages(&stage, "/unbuilt").contains("/absent.js"));
    eventually(|| kinds(&stage, "/unhandled"), ["rejectedRegistration"]);
}

#[test]
fn the_doctor_is_quiet_about_what_is_no_fault() {
    let stage = Stage::attached();
    let fallback = "<script>const context =\n  document.modelContext ??\n  navigator.modelContext;
        context.registerTool({ name: 't', description: 'd', execute() {} })</script><iframe></iframe>";
    let _tab = stage.open("/", fallback);
    stage.tool("t");
    let frames = stage.inspector.list(&["doctor"]);
    assert!(frames.len() == 3 && frames.iter().all(|frame| frame["causes"] == json!([])), "{frames:#?}");
}

#[test]
fn origin_trial_tokens_decide_what_a_stock_chrome_sees() {
    let site = Site::new();
    let (origin, days) = (site.origin(), |days: i64| chrono::Utc::now().timestamp() + days * 86_400);
    let payloads = [
        (&*origin, "WebMCP", 90),
        (&origin, "WebMCP", 3),
        (&origin, "WebMCP", -3),
        ("https://shop.test:443", "WebMCP", 90),
        (&origin, "Other", -3),
    ]
    .map(|(origin, feature, left)| json!({"origin": origin, "feature": feature, "expiry": days(left)}));
    let (key, tokens) = sign_trial_tokens(&payloads);
    let forged = sign_trial_tokens(&payloads[..1]).1.remove(0);
    let trusting = format!("--origin-trial-public-key={key}");
    let stage = Stage { site, ..Stage::unattached(Chromium::start_with(&["--enable-features=WebMCP", &trusting])) };
    stage.attach();
    for (token, sees_tools, said) in [
        (&tokens[0], true, ""),
        (&tokens[1], true, "\"warning\" \"The page's origin-trial token expires on"),
        (&tokens[2], false, "\"error\" \"The page's origin-trial token expired on"),
        (&tokens[3], false, "\"info\" \"The page's origin-trial token is for https://shop.test"),
        (&tokens[4], false, ""),
        (&forged, false, "\"error\" \"The page's origin-trial token has a bad signature"),
    ] {
        let tab =
            stage.open("/trial", &format!("<meta http-equiv=origin-trial content='{token}'>{}", tool_script("t")));
        stage.tool("t");
        let (found, frame) = (
            messages(&stage, "/trial"),
            stage.inspector.run(&["doctor", "--page", &tab.id, "--json"]).json()[0].take(),
        );
        assert!(
            found.starts_with(said)
                && found.is_empty() == said.is_empty()
                && frame["stockChrome"]["seesTools"] == sees_tools,
            "{frame:#}"
        );
        tab.close();
        stage.expect_tools(&[]);
    }

    // This polyfill stands back where the browser has WebMCP, so only its text shows it.
    stage.site.serve("/polyfill.js", &library("@mcp-b/webmcp-polyfill/dist/index.iife.js"));
    let tab = stage.open("/", &format!("<script src=/polyfill.js></script>{}", tool_script("t")));
    stage.tool("t");
    assert!(stage.inspector.run(&["doctor", "--page", &tab.id]).stdout.contains("polyfill see"));
}
