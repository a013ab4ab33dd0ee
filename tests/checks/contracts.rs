use serde_json::json;
use webmcp::api::{ClientKind, Scope};
use webmcp::client::Client;
use webmcp::contract;
use webmcp::home::Home;

use crate::support::{Inspector, Site};
use crate::{change_demo, read, serve_demo};

#[test]
fn a_snapshot_is_stable_and_a_narrowed_page_breaks_it() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let url = serve_demo(&site);
    inspector.json(&["snapshot", &url, "-o", "tools.json"]);
    let saved = read(&inspector, "tools.json");
    assert!(saved.contains("estimate_shipping") && saved.contains("subscribe_newsletter"));
    assert_eq!(inspector.run(&["snapshot", &url.replace("localhost", "127.0.0.1")]).stdout, saved);
    assert_eq!(inspector.json(&["lint", "tools.json"]), json!([]));

    change_demo(&site, "tools.js", "maximum: 10,", "maximum: 5,");
    let narrowed = inspector.run(&["diff", "tools.json", &url, "--json"]);
    let message = "has its maximum changed from 10 to 5";
    let change = json!({"tool": "add_to_cart", "breaking": true, "place": "input.quantity", "message": message});
    assert_eq!((narrowed.json(), narrowed.code), (json!([change]), 1));

    inspector.json(&["snapshot", &url, "-o", "narrow.json"]);
    let widened = inspector.run(&["diff", "narrow.json", "tools.json"]);
    assert!(widened.code == 0 && widened.stdout.contains("1 change, none breaking"), "{widened:?}");
}

#[test]
fn a_page_that_lost_its_tools_fails_the_diff_and_leaves_the_snapshot_alone() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let url = site.serve("/", "<p>No tools.</p>");
    let saved = json!({"tools": [{"name": "find", "description": "Find it."}]}).to_string();
    crate::write(&inspector, "tools.json", &saved);

    assert_eq!(inspector.run(&["snapshot", &url, "-o", "tools.json"]).code, 4);
    assert_eq!(read(&inspector, "tools.json"), saved);
    let outcome = inspector.run(&["diff", "tools.json", &url]);
    assert!(outcome.code == 1 && outcome.stdout.contains("was removed"), "{outcome:?}");
}

#[tokio::test]
async fn the_windows_operations_agree_with_the_commands() {
    let inspector = Inspector::new();
    inspector.json(&["demo", "--headless"]);
    let client = Client::connect(&Home::at(&inspector.home()).unwrap(), ClientKind::Cli).await.unwrap();
    let tools = contract::live(&client, Scope::default()).await.unwrap();
    let path = inspector.folder().join("tools.json");

    let saved = contract::save(&tools, &path).unwrap();
    assert_eq!(saved, inspector.tool_names().len());
    assert_eq!(read(&inspector, "tools.json"), inspector.run(&["snapshot"]).stdout);

    crate::write(&inspector, "tools.json", read(&inspector, "tools.json").replace("view_cart", "show_cart"));
    let changes = contract::compare(&contract::read(&path).unwrap(), &tools);
    assert_eq!(
        changes.iter().map(|c| (c.tool.as_str(), c.breaking)).collect::<Vec<_>>(),
        [("show_cart", true), ("view_cart", false)]
    );
    assert_eq!(json!(changes), inspector.run(&["diff", "tools.json", "--json"]).json());
}
