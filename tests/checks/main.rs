//! `lint`, `snapshot`, `diff` and `test`, with the real binary against real Chromium.

#[path = "../support/mod.rs"]
mod support;

mod access;
mod contracts;
mod fuzz;
mod lint;
mod project;
mod saved_suites;
mod suite_additions;
mod suites;

use support::{Inspector, Site};

/// Serves the demo's files, and returns the shop's address.
fn serve_demo(site: &Site) -> String {
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/demo")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        site.serve(&format!("/{name}"), &demo_file(&name));
    }
    format!("{}/index.html", site.origin())
}

fn change_demo(site: &Site, name: &str, from: &str, to: &str) {
    assert!(demo_file(name).contains(from));
    site.serve(&format!("/{name}"), &demo_file(name).replace(from, to));
}

fn demo_file(name: &str) -> String {
    std::fs::read_to_string(format!("{}/demo/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Calls every tool of the open demo, as a shopper's agent would.
fn go_shopping(inspector: &Inspector) {
    let found = inspector.json(&["call", "search_products", "{}"]);
    let product = serde_json::json!({ "productId": found["output"]["products"][0]["id"] }).to_string();
    let calls = [
        ("add_to_cart", product.as_str()),
        ("remove_from_cart", &product),
        ("add_to_cart", &product),
        ("view_cart", "{}"),
        ("estimate_shipping", r#"{"country": "JP"}"#),
        ("checkout", "{}"),
        ("track_order", r#"{"seconds": 0}"#),
        ("subscribe_newsletter", r#"{"email": "a@example.com", "frequency": "monthly"}"#),
    ];
    for (tool, input) in calls {
        support::wait_until(tool, || inspector.tool_names().iter().any(|name| name == tool));
        inspector.json(&["call", tool, input]);
    }
}

fn write(inspector: &Inspector, name: &str, content: impl ToString) {
    std::fs::write(inspector.folder().join(name), content.to_string()).unwrap();
}

fn read(inspector: &Inspector, name: &str) -> String {
    std::fs::read_to_string(inspector.folder().join(name)).unwrap()
}
