//! The operations that make calls, and those that work on logged ones.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{CallId, Scope};

/// Runs a tool and replies when the call has settled. Withdrawing the request cancels the call.
/// Its updates are the states of a call that does not settle at once.
///
/// A call that was refused (`invalid`, `denied`) is a reply like any other. Errors are for calls that never became
/// a row: no such tool, an ambiguous name, input that is too large or not an object.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Run {
    pub tool: String,
    pub scope: Scope,
    pub input: Value,
    /// By default 30 s, and none for a form that waits for a person. Time spent asking does not count.
    pub timeout_ms: Option<u64>,
    pub skip_validation: Option<bool>,
    /// Runs by hand in spite of Deny.
    pub force: Option<bool>,
    /// The call is canceled if its tool has not started by then, time spent asking included.
    pub start_within_ms: Option<u64>,
    /// Keeps a call by hand out of the log. An agent's is always logged.
    pub unlogged: Option<bool>,
}

/// Never replies. Its updates are ranges of ids: first of all calls that have settled, then of each that settles.
/// They are in the log by then. An id may also belong to no call.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct FollowSettled {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Cancel {
    pub id: CallId,
}

/// Runs a logged call again by hand, on its origin's current page, as a new row. Replies as `run` does.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Replay {
    pub id: CallId,
    /// In place of the logged input.
    pub input: Option<Value>,
    pub page: Option<String>,
    pub timeout_ms: Option<u64>,
    pub skip_validation: Option<bool>,
    pub force: Option<bool>,
}

/// Compares two logged calls, such as a replay and its original.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Compare {
    pub old: CallId,
    pub new: CallId,
}

/// Line differences; a list is empty where nothing changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub input: Vec<DiffLine>,
    pub result: Vec<DiffLine>,
    pub definition: Vec<DiffLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct DiffLine {
    pub side: DiffSide,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum DiffSide {
    Both,
    Old,
    New,
    /// Unchanged lines are left out here.
    Gap,
}

/// Ways to repeat a logged call elsewhere.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct GetSnippets {
    pub id: CallId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Snippets {
    /// A `webmcp call` line for a POSIX shell.
    pub command: String,
    /// For the DevTools console of the tool's frame.
    pub console: String,
}
