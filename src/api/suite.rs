use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{Definition, DiffLine};

/// The outcome of running an `evals.json` suite against a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SuiteReport {
    pub url: String,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub cases: Vec<CaseReport>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CaseReport {
    pub name: String,
    pub status: CaseStatus,
    pub duration_ms: f64,
    /// The calls that were tried, in order. A failure ends its case.
    pub steps: Vec<StepReport>,
    /// What we stopped waiting for while its page loaded.
    pub gave_up: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CaseStatus {
    Passed,
    Failed,
    /// It expects no call, which only a model can get wrong.
    Skipped,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StepReport {
    pub tool: String,
    pub input: Value,
    pub output: Value,
    /// Why the call failed; none if it passed.
    pub failure: Option<String>,
    /// From the expected `result` (old) to the output (new), if they differ.
    pub diff: Vec<DiffLine>,
    /// Tells the redactor which values the page declares secret.
    #[serde(skip)]
    pub definition: Option<Arc<Definition>>,
}
