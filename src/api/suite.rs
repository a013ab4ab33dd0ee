use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{Call, Definition, DiffLine, SourceLine};

/// The outcome of running an `evals.json` suite against a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SuiteReport {
    pub url: String,
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    /// In the order written.
    pub cases: Vec<CaseReport>,
}

impl SuiteReport {
    pub fn new(url: String, cases: Vec<CaseReport>) -> Self {
        let [passed, failed, skipped] = [CaseStatus::Passed, CaseStatus::Failed, CaseStatus::Skipped]
            .map(|status| cases.iter().filter(|case| case.status == status).count());
        Self { url, passed, failed, skipped, cases }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CaseReport {
    /// Its place among all the cases, selected or not, from 0.
    pub index: usize,
    pub name: String,
    /// Where it starts.
    pub url: String,
    pub status: CaseStatus,
    pub duration_ms: f64,
    /// The calls that were tried, in order. A failure ends its case.
    pub steps: Vec<StepReport>,
    /// What failed it apart from its calls: a page that did not open, or the page's uncaught errors.
    pub failure: Option<String>,
    /// What we stopped waiting for while its page loaded.
    pub gave_up: Option<String>,
}

impl CaseReport {
    pub fn failed_step(&self) -> Option<&StepReport> {
        self.steps.last().filter(|step| step.failure.is_some())
    }

    /// All that failed it; none unless it failed.
    pub fn reason(&self) -> Option<String> {
        let of_step = self.steps.last().and_then(|step| Some(format!("{}: {}", step.tool, step.failure.as_ref()?)));
        of_step.into_iter().chain(self.failure.clone()).reduce(|first, second| format!("{first}\n{second}"))
    }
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
    /// None if no call could be made, or it never settled. It is in no log, so its id leads nowhere.
    pub call: Option<Call>,
    /// Tells the redactor which values the page declares secret.
    #[serde(skip)]
    pub definition: Option<Arc<Definition>>,
}

/// The progress of a run. `index` is that of [`CaseReport`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum SuiteEvent {
    CaseStarted {
        index: usize,
    },
    StepSettled {
        index: usize,
        step: Box<StepReport>,
    },
    /// These come in the order of the cases, whichever ends first.
    CaseEnded {
        case: CaseReport,
    },
}

/// Lists a page's first uncaught errors and unhandled rejections, in all its loads, once it has run the tasks that are due.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GetPageErrors {
    pub page: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PageError {
    pub message: String,
    pub source: Option<SourceLine>,
}
