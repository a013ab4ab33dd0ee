//! Every outcome is true, in the log and for the caller.

#[path = "../support/mod.rs"]
mod support;

mod asks;
mod cancel;
mod loads;
mod navigation;

use support::{Stage, Tab, register};

/// Opens a page with these tools, each a name and a body, and with a list `runs` for them to use.
fn open(stage: &Stage, tools: &[(&str, &str)]) -> Tab {
    let script: String = tools.iter().map(|(name, body)| register(name, body)).collect();
    let tab = stage.open("/", &format!("<title>The shop</title><script>window.runs = []; {script}</script>"));
    tools.iter().for_each(|(name, _)| _ = stage.tool(name));
    tab
}
