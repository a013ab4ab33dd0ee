use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::CallId;

/// An ask that nobody answers in this time is denied.
pub const ASK_SECONDS: u64 = 45;

/// Ordered from the loosest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS, clap::ValueEnum)]
#[serde(rename_all = "camelCase")]
pub enum Policy {
    Allow,
    Ask,
    Deny,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rule {
    pub origin: String,
    /// Makes it an exception for the tools that match: a name, or names with `*` and commas.
    pub tool: Option<String>,
    pub policy: Policy,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Rules {}

/// Sets a rule, or with no policy clears it. Replies with all rules once it has reached the pages that respond.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct SetRule {
    /// As a person types it.
    pub origin: String,
    pub tool: Option<String>,
    pub policy: Option<Policy>,
}

/// The calls that wait for an answer, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Asks {}

/// Gives an ask its full time again, as someone is working on the answer.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct ExtendAsk {
    pub id: CallId,
}

/// Says what an answer would do besides answering its ask, and changes nothing.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct PreviewAnswer {
    pub id: CallId,
    pub answer: Answer,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AnswerEffect {
    /// How many other waiting calls its rule would allow or deny.
    pub others: usize,
    /// The tool rules that would still differ from its rule for the whole origin.
    pub exceptions: Vec<Rule>,
}

/// Replies with the number of other waiting calls that the answer's rule allowed or denied. Allowed calls of one page
/// start in the order in which they were made.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct AnswerAsk {
    pub id: CallId,
    pub answer: Answer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Answer {
    /// `input` replaces the caller's, for script tools only.
    Allow {
        remember: Option<Remember>,
        input: Option<Value>,
    },
    Deny {
        remember: Option<Remember>,
    },
    /// Answers in a script tool's place; it does not run.
    Result {
        output: Value,
    },
    Error {
        message: String,
    },
}

/// What an answer becomes a rule for. An opaque origin (`null`) can have none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Remember {
    Tool,
    Origin,
}

/// Denies every waiting ask, and replies with their number.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct DenyAll {}
