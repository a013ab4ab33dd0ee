//! `webmcp mcp`, driven by the official MCP TypeScript client.

#[path = "../support/mod.rs"]
mod support;

mod faults;
mod offers;
mod outcomes;
mod results;

use support::{Chromium, Inspector, McpClient, Site, Tab, eventually};

/// An agent, and a browser with one page of an allowed origin.
struct Rig {
    agent: McpClient,
    inspector: Inspector,
    tab: Tab,
    chromium: Chromium,
    site: Site,
}

impl Rig {
    fn new() -> Self {
        let (inspector, chromium, site) = (Inspector::new(), Chromium::start(), Site::new());
        let mut agent = McpClient::connect_with(&inspector, &["--attach", &chromium.port], None);
        assert!(agent.page_tools().is_empty());
        inspector.json(&["rule", "set", &site.origin(), "allow"]);
        let tab = chromium.open(&site.serve("/", include_str!("tools.html")));
        eventually(|| agent.page_tools().len(), 8);
        Self { agent, inspector, tab, chromium, site }
    }
}
