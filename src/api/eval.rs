//! The outcome of running a suite's messages through a model. Tools go by the page's own names.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{CaseStatus, Location, ModelError, StepReport, Transcript, Usage};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EvalReport {
    /// It ran to its end, each case that is not skipped has a scored run, and the pass rate reaches `minPass`.
    pub passed: bool,
    /// `PROVIDER:NAME`.
    pub model: String,
    /// The app's address; none for a tools file.
    pub url: Option<String>,
    pub runs_per_case: usize,
    /// From 0 to 1.
    pub min_pass: f64,
    /// The rate is the mean of the cases' rates.
    #[serde(flatten)]
    pub score: Score,
    /// The runs that ended in a provider's error. They are in no rate.
    pub provider_errors: usize,
    /// The requests that failed and were made again.
    pub retries: u32,
    pub usage: Usage,
    pub duration_ms: f64,
    /// What ended it early, such as a wrong key or Ctrl-C.
    pub error: Option<String>,
    /// What may make it misleading, such as a forbidden tool that no run was offered.
    pub warnings: Vec<String>,
    /// The selected ones, in the order written.
    pub cases: Vec<EvalCase>,
    /// The most frequent first, right choices included.
    pub confusion: Vec<Confusion>,
    /// Those that were offered in any run, the most costly first.
    pub tools: Vec<EvalTool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub passed_runs: usize,
    /// The runs that passed or failed: all but the providers' errors.
    pub scored_runs: usize,
    /// From 0 to 1; none with no scored run.
    pub pass_rate: Option<f64>,
    /// Wilson's, at 95%.
    pub interval: Option<[f64; 2]>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EvalCase {
    /// Its place among all the cases, selected or not, from 0.
    pub index: usize,
    pub name: String,
    /// The user's last message.
    pub prompt: String,
    /// Those of `expectedCall`, `forbidden` and `then` that it has, as they are written.
    pub expected: Value,
    /// Known in a check, for a case that failed.
    pub location: Option<Location>,
    /// Why it has no runs, as a sentence.
    pub skipped: Option<String>,
    #[serde(flatten)]
    pub score: Score,
    /// The finished ones, by their `index`.
    pub runs: Vec<EvalRun>,
}

impl EvalCase {
    /// It has failed if one of its runs has, or if none was scored.
    pub fn status(&self) -> CaseStatus {
        match self.score.pass_rate {
            _ if self.skipped.is_some() => CaseStatus::Skipped,
            Some(1.0) => CaseStatus::Passed,
            _ => CaseStatus::Failed,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EvalRun {
    /// Its place among the runs of its case, from 0.
    pub index: usize,
    pub passed: bool,
    /// None if it passed.
    pub cause: Option<EvalCause>,
    /// What was expected and what came, in a sentence or a few.
    pub reason: Option<String>,
    /// Set with the cause `providerError`.
    pub error: Option<ModelError>,
    pub calls: Vec<EvalCall>,
    /// All that the model said.
    pub text: String,
    /// The cells of the confusion that it is in. In a run that failed, the last is where it did.
    pub choices: Vec<ToolChoice>,
    /// The calls of `then` that were tried. A failure ends them.
    pub checks: Vec<StepReport>,
    pub duration_ms: f64,
    #[serde(default)]
    pub transcript: Transcript,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum EvalCause {
    /// It called another tool, or one that does not exist.
    WrongTool,
    /// It called the right tool with other arguments, or with malformed ones.
    WrongArgument,
    ExtraCall,
    /// It stopped before an expected call.
    NoCall,
    /// The expected tool was not there to be called.
    ToolAbsent,
    /// The call was right, and the tool threw, refused, or gave another result.
    ToolFailed,
    ForbiddenTool,
    /// A call of `then` failed.
    EndState,
    StepLimit,
    /// The run is not scored.
    ProviderError,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EvalCall {
    /// For a tool that does not exist, the name that the model wrote.
    pub tool: String,
    pub input: Value,
    pub output: Value,
    /// Why it gave no output.
    pub error: Option<String>,
}

/// Which tool a model called where a case expected one. None stands for no call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolChoice {
    pub expected: Option<String>,
    pub called: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Confusion {
    #[serde(flatten)]
    pub choice: ToolChoice,
    /// How many runs made that choice.
    pub runs: usize,
}

/// A tool as the page defines it, with no override.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EvalTool {
    pub name: String,
    pub description: String,
    pub input_schema: Value,
    /// An estimate of what it adds to each request, with its override.
    pub tokens: usize,
}

/// The progress of an eval. Runs end in any order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum EvalEvent {
    /// The report with no run in it yet.
    Started { report: Box<EvalReport> },
    /// `case` is a place in the report's `cases`, and `score` is that case's so far.
    RunEnded { case: usize, run: Box<EvalRun>, score: Score, done: usize, total: usize },
    /// These come in the order of the cases, also after an early end.
    CaseEnded { case: Box<EvalCase> },
}
