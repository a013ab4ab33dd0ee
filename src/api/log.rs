use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{CallId, CallStatus, Caller, Time};

/// The calls that match a filter, oldest first: the `limit` just above `after` if that is given, else the newest.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct LogQuery {
    pub filter: String,
    pub before: Option<CallId>,
    pub after: Option<CallId>,
    pub limit: u32,
}

/// Whole calls.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Log {
    #[serde(flatten)]
    pub query: LogQuery,
}

/// Previews of calls, for lists.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Rows {
    #[serde(flatten)]
    pub query: LogQuery,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CallRow {
    pub id: CallId,
    pub started_at: Time,
    pub duration_ms: Option<f64>,
    pub origin: String,
    pub tool: String,
    pub caller: Caller,
    pub status: CallStatus,
    pub input_preview: String,
    /// The start of the output, or of the error's message.
    pub result_preview: String,
    pub broke_schema: bool,
    pub navigated: bool,
    pub awaits_person: bool,
    pub imported: bool,
    pub edited: bool,
    pub made_up: bool,
    pub inferred: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Show {
    pub id: CallId,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Count {
    pub filter: String,
    /// Stops counting here, which keeps the cost flat on a large log.
    pub at_most: Option<u64>,
}

/// Finds the settled calls that match, and deletes nothing yet.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct PlanForget {
    pub filter: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ForgetPlan {
    pub id: String,
    pub calls: u64,
    /// The conversations that hold one of the calls. They go too, as a model may have repeated the result anywhere.
    pub conversations: u64,
    /// Every term of the filter is negated, so it matches nearly the whole log.
    pub only_excludes: bool,
}

/// Deletes exactly the calls that a plan counted, and replies with their number.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Forget {
    pub plan: String,
}

/// Figures for each tool in the log, busiest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Stats {
    pub origin: Option<String>,
    pub tool: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolStats {
    pub origin: String,
    pub tool: String,
    pub calls: u64,
    pub errors: u64,
    pub median_ms: Option<f64>,
    pub p95_ms: Option<f64>,
    /// Equal spans of time, oldest first.
    pub plot: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    pub start: Time,
    pub calls: u64,
    pub errors: u64,
    /// The filter that selects this span's calls.
    pub filter: String,
}

/// Completes the last term of a filter.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Complete {
    pub filter: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Completion {
    pub label: String,
    pub hint: String,
    /// The whole filter, once this completion is taken.
    pub filter: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct SavedInputs {
    pub origin: String,
    pub tool: String,
}

/// Saves an input under a name, or with no input deletes it.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct SaveInput {
    pub origin: String,
    pub tool: String,
    pub name: String,
    pub input: Option<Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct SavedInput {
    pub name: String,
    pub input: Value,
}

/// What lint needs to know of a call.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub id: CallId,
    pub started_at: Time,
    pub status: CallStatus,
    pub duration_ms: Option<f64>,
    pub broke_schema: bool,
    pub output_chars: usize,
    /// Null, `undefined`, an empty string or an empty object.
    pub returned_nothing: bool,
    pub navigated: bool,
}
