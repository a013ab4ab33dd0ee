use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Scope;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// A stable id, such as `undescribed-parameter`.
    pub rule: String,
    pub severity: Severity,
    /// None for a finding about a whole page.
    pub tool: Option<String>,
    pub origin: Option<String>,
    pub page: Option<String>,
    pub frame: Option<String>,
    /// Where in the definition, as a JSON Pointer.
    pub place: String,
    pub message: String,
    pub fix: String,
}

/// Ordered from the gravest to the mildest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

/// Lints the open pages' tools, and their traffic in the log.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Lint {
    pub scope: Scope,
    /// What to switch off: `rule`, or `rule:tool` for one tool.
    pub skip: Vec<String>,
}
