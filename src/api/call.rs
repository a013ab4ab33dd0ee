use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{Definition, Problem, Scope, Time};

pub type CallId = i64;

/// A larger input is refused.
pub const MAX_INPUT_BYTES: usize = 4 << 20;
/// A larger result is cut.
pub const MAX_OUTPUT_BYTES: usize = 16 << 20;

/// One call by any caller: a row of the log. An ask is a call whose status is `asking`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Call {
    pub id: CallId,
    /// The same on every machine, so that importing a call twice adds nothing.
    pub uid: String,
    pub started_at: Time,
    /// How long the tool ran, without the time spent asking; none until it settles, or if it never started.
    pub duration_ms: Option<f64>,
    pub origin: String,
    pub url: String,
    pub page: String,
    pub tool: String,
    pub caller: Caller,
    pub status: CallStatus,
    /// What the tool was given: the edited input, if an ask edited it.
    pub input: Value,
    pub output: Value,
    pub error: Option<CallError>,
    pub navigated: bool,
    /// A form has been filled in and waits for a person to submit it.
    pub awaits_person: bool,
    /// Where the input breaks the schema.
    pub input_problems: Vec<Problem>,
    /// Where the output breaks `outputSchema`.
    pub output_problems: Vec<Problem>,
    /// How the browser changed what the tool returned, as a sentence.
    pub conversion: Option<String>,
    pub cut: Option<Cut>,
    pub decision: Option<Decision>,
    /// What happened in the page meanwhile: concurrent, not necessarily caused by the call.
    pub activity: Vec<Activity>,
    pub replay_of: Option<CallId>,
    pub imported: bool,
    /// The tool as it was defined then. Left out of replies to an MCP server.
    pub definition: Option<Arc<Definition>>,
    /// The tool marks its results as untrusted content.
    pub untrusted: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Caller {
    pub kind: CallerKind,
    pub name: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CallerKind {
    User,
    Agent,
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CallStatus {
    Asking,
    #[default]
    Running,
    Ok,
    /// It threw, or returned `isError`.
    Error,
    /// Refused by the schema.
    Invalid,
    Denied,
    /// Canceled or timed out.
    Canceled,
    /// Its page, browser or service went away, so the outcome is unknown.
    Lost,
}

impl CallStatus {
    pub fn is_settled(self) -> bool {
        !matches!(self, Self::Asking | Self::Running)
    }
}

/// Why a call settled as anything but `ok`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct CallError {
    pub message: String,
    pub stack: Option<String>,
}

/// The output (and, past the rate limit, the input) was replaced by the start of its JSON text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Cut {
    pub reason: CutReason,
    /// The true size of what was cut.
    pub bytes: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CutReason {
    /// The result was larger than the limit.
    Size,
    /// The origin was writing to the log faster than the limit.
    Rate,
}

/// How a rule or an ask dealt with a call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Decision {
    pub verdict: Verdict,
    pub waited_ms: Option<f64>,
    /// What the caller sent, if the user edited it.
    pub original_input: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    AllowedByRule,
    DeniedByRule,
    AllowedByUser,
    DeniedByUser,
    /// The user gave a result or an error in the tool's place.
    AnsweredByUser,
    /// The user ran it by hand in spite of Deny.
    Forced,
    /// Nobody answered in time, nobody was there to ask, or too many asks were waiting.
    Unanswered,
    /// The caller left, or the document or tool changed, before an answer.
    Withdrawn,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Activity {
    /// Since the call started.
    pub at_ms: f64,
    #[serde(flatten)]
    pub event: PageEvent,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum PageEvent {
    Console {
        level: String,
        text: String,
    },
    /// With neither `status` nor `failure`, it was still under way when the call settled.
    Request {
        method: String,
        url: String,
        status: Option<u16>,
        failure: Option<String>,
        duration_ms: Option<f64>,
    },
    Navigation {
        url: String,
    },
    ToolCame {
        tool: String,
    },
    ToolWent {
        tool: String,
    },
    /// Stands for the events past the limit.
    Dropped {
        count: usize,
    },
}

/// Runs a tool and replies when the call has settled. A client that leaves cancels its call.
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
    /// Calls as this agent, under the rules, instead of by hand.
    pub agent: Option<String>,
    /// By default 30 s, and none for a form that waits for a person. Time spent asking does not count.
    pub timeout_ms: Option<u64>,
    pub skip_validation: Option<bool>,
    /// Runs by hand in spite of Deny.
    pub force: Option<bool>,
    /// Set by the service for a replay.
    #[serde(skip)]
    pub replay_of: Option<CallId>,
    /// Replies at once with the call as it stands; `finish` then waits for it.
    pub reply_early: Option<bool>,
}

/// Replies when the call has settled.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Finish {
    pub id: CallId,
}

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
    pub reply_early: Option<bool>,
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
    /// Stands for unchanged lines that are left out.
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
