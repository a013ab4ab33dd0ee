//! Opening and attaching, from the demo on.

use serde_json::json;

use crate::rig::Running;
use crate::support::{Chromium, Inspector, Outcome, Site, eventually};

#[test]
fn the_demo_is_opened_run_and_still_logged_after_a_restart() {
    let inspector = Inspector::new();
    let page = inspector.json(&["demo", "--headless"]);
    assert!(inspector.list(&["pages"]).iter().any(|listed| listed["id"] == page["id"]));
    let has_checkout = || inspector.tool_names().contains(&"checkout".into());
    assert!(!has_checkout());

    let tools = inspector.run(&["tools"]).stdout;
    assert!(tools.contains("search_products") && tools.contains("productId*"), "{tools}");
    let product = &inspector.list(&["tools", "add_to_cart"])[0]["inputSchema"]["properties"]["productId"]["enum"][0];
    let call = inspector.json(&["call", "add_to_cart", &json!({ "productId": product }).to_string()]);
    assert_eq!((&call["status"], &call["caller"]["kind"]), (&json!("ok"), &json!("user")));
    assert_eq!(inspector.list(&["log"])[0]["id"], call["id"]);
    eventually(has_checkout, true);

    assert_eq!(inspector.json(&["stop"])["stopped"], true);
    assert_eq!(inspector.json(&["status"])["running"], false);
    let shown = inspector.json(&["show", &call["id"].to_string()]);
    assert_eq!((&shown["input"], &shown["output"]), (&call["input"], &call["output"]));
    assert!(inspector.run(&["log"]).stdout.contains("add_to_cart"));
}

#[test]
fn a_relative_file_is_opened_and_detach_closes_our_own_browser() {
    let inspector = Inspector::new();
    std::fs::write(inspector.folder().join("my page.html"), include_str!("tools.html")).unwrap();
    let page = inspector.json(&["open", "my page.html", "--headless"]);
    assert!(page["url"].as_str().unwrap().ends_with("/my%20page.html"), "{page}");
    assert_eq!(inspector.json(&["call", "echo", r#"{"a": 1}"#])["output"], json!({ "a": 1 }));
    assert_eq!(inspector.list(&["detach"]).len(), 1);
    assert_eq!(inspector.json(&["pages"]), json!([]));
}

#[test]
fn attach_says_when_the_browser_waits_for_consent() {
    let inspector = Inspector::new();
    // Like a browser that is asking its user, it takes the connection and does not answer.
    let asking = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("ws://{}/devtools/browser/id", asking.local_addr().unwrap());
    Running::start(inspector.command(&["attach", &endpoint])).stderr.skip_to("waiting for you to allow this in Chrome");
}

#[test]
fn a_rule_warns_of_tools_that_it_cannot_bind() {
    let (inspector, chromium, site) = (Inspector::new(), Chromium::start(), Site::new());
    let mut tab = chromium.open(&site.serve("/", include_str!("tools.html")));
    inspector.json(&["attach", &chromium.port]);
    let warnings = |policy| inspector.run(&["rule", "set", &site.origin(), policy]).stderr;
    assert_eq!(warnings("allow"), "");
    assert!(warnings("deny").contains("does not bind other callers of echo"), "{}", warnings("deny"));
    tab.send("Page.reload", json!({}));
    eventually(|| (inspector.tool_names().len(), warnings("deny")), (6, String::new()));
}

#[test]
fn clients_that_start_at_once_share_one_service() {
    let inspector = Inspector::new();
    let mut approvers: Vec<_> =
        (0..3).map(|_| inspector.command(&["approve"]).stdin(std::process::Stdio::piped()).spawn().unwrap()).collect();
    let connected = || inspector.json(&["status"])["clients"].to_string().matches("approver").count();
    eventually(connected, 3);
    for approver in approvers.drain(..) {
        assert_eq!(Outcome::of(approver).code, 0);
    }
}
