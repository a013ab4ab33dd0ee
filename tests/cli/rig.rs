//! What these tests share.

use serde_json::Value;

use crate::support::{Chromium, Inspector, Site, Tab};
pub use crate::support::{Running, on_terminal};

/// An inspector that is attached to a browser with one page open.
pub struct Rig {
    pub inspector: Inspector,
    pub tab: Tab,
    pub chromium: Chromium,
    pub site: Site,
}

impl Rig {
    pub fn new() -> Self {
        Self::with(include_str!("tools.html"))
    }

    pub fn with(page: &str) -> Self {
        let (inspector, chromium, site) = (Inspector::new(), Chromium::start(), Site::new());
        inspector.json(&["attach", &chromium.port]);
        let mut tab = chromium.open(&site.serve("/", page));
        let count = tab.eval("document.modelContext.getTools().then((tools) => tools.length)");
        crate::support::eventually(|| inspector.tool_names().len(), count.as_u64().unwrap() as usize);
        Self { inspector, tab, chromium, site }
    }

    /// The statuses of the logged calls, oldest first.
    pub fn statuses(&self) -> Vec<Value> {
        self.inspector.list(&["log"]).iter().map(|call| call["status"].clone()).collect()
    }
}
