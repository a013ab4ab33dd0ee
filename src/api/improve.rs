//! Comparing evals, drafting cases and improving definitions.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Overrides, Usage};

/// Two evals side by side, on the cases that both have scored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EvalComparison {
    pub old: PassRate,
    pub new: PassRate,
    pub verdict: EvalVerdict,
    /// The p-value for "these cases pass equally often on both sides".
    pub p_runs: f64,
    /// The p-value for "another case is as likely to favour either side".
    pub p_cases: f64,
    /// The verdict in words.
    pub summary: String,
    /// In the order of the new eval.
    pub cases: Vec<ComparedCase>,
    /// The names of the cases that only one side has scored, or that were changed in between.
    pub unmatched: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ComparedCase {
    pub name: String,
    pub old: PassRate,
    pub new: PassRate,
    /// `better`, `worse` or `noise`, for this case alone.
    pub verdict: EvalVerdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PassRate {
    pub passed: usize,
    /// Without those that a provider's error ended.
    pub runs: usize,
    /// From 0 to 1. For several cases, the mean of their rates.
    pub pass_rate: f64,
    pub interval: [f64; 2],
}

/// How the new side does against the old.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum EvalVerdict {
    Better,
    Worse,
    /// Some cases really differ, but too few of them agree to rank the sides.
    Mixed,
    Noise,
}

/// What `improve` or `generate` will cost, known before the first request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RequestPlan {
    /// The most that it makes, apart from retries after a provider's error.
    pub requests: usize,
    /// The most that it makes if every request uses all its retries.
    pub requests_with_retries: usize,
    /// The plan in words.
    pub summary: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ImproveEvent {
    pub stage: ImproveStage,
    /// Of this stage's runs, as is `total`.
    pub done: usize,
    pub total: usize,
}

/// In their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ImproveStage {
    FindingFailures,
    Proposing,
    MeasuringOld,
    MeasuringNew,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ImproveReport {
    pub outcome: ImproveOutcome,
    /// The outcome in words, with what to do next.
    pub summary: String,
    /// The names of the cases whose failures the proposal saw.
    pub shown: Vec<String>,
    /// The names of the cases that it never saw, on which it is measured.
    pub held_out: Vec<String>,
    /// Old against new, on the held-out cases.
    pub comparison: Option<EvalComparison>,
    /// Empty unless the outcome is `better`.
    pub changes: Vec<WordChange>,
    /// The changes as a diff to paste. None unless the outcome is `better`, as is `overrides`.
    pub diff: Option<String>,
    pub overrides: Option<Overrides>,
    /// What was wrong with the model's proposals.
    pub notes: Vec<String>,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ImproveOutcome {
    Better,
    NotBetter,
    /// No run failed in a way that a definition could repair.
    NothingToImprove,
    /// So few cases fail that no change could be told from noise.
    TooFewFailures,
    /// The model proposed nothing that can be used.
    NoProposal,
    /// A provider's error ended it, or it was stopped.
    #[default]
    Failed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct WordChange {
    /// As the page names it.
    pub tool: String,
    /// The parameter whose description it is; none for the tool's own name or description.
    pub parameter: Option<String>,
    /// `name` or `description`.
    pub field: String,
    pub old: String,
    pub new: String,
}

/// Comes before the first request, and after each.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GenerateEvent {
    /// Of the requests, as is `total`.
    pub done: usize,
    pub total: usize,
    /// The cases that are in the file by now.
    pub added: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct GenerateReport {
    /// The cases that were added to the file.
    pub cases: Vec<DraftedCase>,
    /// A sentence for each draft or answer that was dropped, with the reason.
    pub dropped: Vec<String>,
    /// The provider's error that ended it early. What was drafted before it is in the file.
    pub error: Option<String>,
    /// The outcome in words.
    pub summary: String,
    pub usage: Usage,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DraftedCase {
    pub name: String,
    pub kind: DraftKind,
    /// The tool that it expects.
    pub tool: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum DraftKind {
    Direct,
    /// It needs one tool, and sounds like another.
    NearMiss,
    NoTool,
}
