use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::CallId;

/// Writes the calls that match to a file, which is replaced only once the report is whole.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Export {
    pub filter: String,
    /// Only these calls.
    pub ids: Option<Vec<CallId>>,
    pub format: ReportFormat,
    /// An absolute path.
    pub path: PathBuf,
    pub keep_secrets: Option<bool>,
    /// Only for the format `evals`.
    pub suite: Option<SuiteOptions>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct SuiteOptions {
    /// Of the first case, and the start of the others'.
    pub name: Option<String>,
    /// Adds the cases to those that the file has.
    pub append: Option<bool>,
    /// Takes the calls that failed too, and expects their errors.
    pub errors: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS, clap::ValueEnum)]
#[serde(rename_all = "camelCase")]
pub enum ReportFormat {
    Html,
    Md,
    Json,
    Jsonl,
    Csv,
    Evals,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Exported {
    pub calls: u64,
    pub redactions: u64,
    /// The calls that were left out, as their stored records cannot be read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub damaged: Vec<CallId>,
    /// For a suite: the address that those of its cases are relative to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// For a suite: what it leaves out and what it needs, a sentence each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// Adds the calls of a JSON or JSON Lines report to the log: all of them, or none.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Import {
    /// An absolute path.
    pub path: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    pub added: u64,
    pub already_present: u64,
}

/// An export or import that is under way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Transfer {
    pub path: PathBuf,
    /// From 0 to 1.
    pub progress: f64,
}
