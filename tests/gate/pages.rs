//! Pages with one tool, `act`, that counts its runs in `localStorage`, where a navigation cannot lose them.

use serde_json::{Value, json};

use crate::support::*;

pub const COUNT: &str = "localStorage.runs = Number(localStorage.runs ?? 0) + 1";

pub fn script() -> String {
    format!("<script>{}</script>", register("act", &format!("{COUNT}; return input")))
}

pub fn form(attributes: &str, field_attributes: &str) -> String {
    format!(
        "<form toolname=act tooldescription=d {attributes}><input name=q value=before {field_attributes}><button>Go</button></form>"
    )
}

/// The attribute of a form that answers its caller without navigating.
pub fn answering() -> String {
    format!(
        "onsubmit='{COUNT}; event.preventDefault(); event.agentInvoked && event.respondWith(Promise.resolve(this.q.value))'"
    )
}

pub fn runs(tab: &mut Tab) -> Value {
    wait_for("the page's counter", || tab.try_eval("Number(localStorage.runs ?? 0)").ok())
}

pub fn input() -> Value {
    json!({"q": "asked"})
}

/// A script tool's page under a rule.
pub fn ruled(policy: &str) -> (Stage, Tab) {
    let stage = Stage::attached();
    let tab = stage.open("/", &script());
    stage.tool("act");
    stage.rule(&stage.site.origin(), policy);
    (stage, tab)
}
