use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Scope;

/// Writes the tools in scope to a `tools.json`, and replies with their number.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Snapshot {
    pub scope: Scope,
    /// Absolute.
    pub path: PathBuf,
}

/// Compares a `tools.json` with the tools in scope. Breaking changes come first.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct DiffSnapshot {
    pub scope: Scope,
    /// Absolute.
    pub path: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ContractChange {
    pub tool: String,
    /// A call that worked before may fail now.
    pub breaking: bool,
    /// Such as `input.address.zip` or `output.items[]`; empty for the whole tool.
    pub place: String,
    pub message: String,
}
