use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{Definition, Problem, Severity, Time};

pub type CallId = i64;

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
    /// The address of the page, if the tool is in a frame of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page_url: Option<String>,
    /// Tells one load of the page from the next.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub load: Option<String>,
    pub tool: String,
    pub caller: Caller,
    pub status: CallStatus,
    /// What the tool was given: the edited input, if an ask edited it.
    pub input: Value,
    /// The true size of an input that was too large, and of which `input` is only the start, as text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input_cut: Option<usize>,
    /// For a canceled call, what the tool returned afterwards.
    pub output: Value,
    pub error: Option<CallError>,
    pub navigated: bool,
    /// `output` is the structured data of the page that the call led to, and not a value of the tool.
    #[serde(default, skip_serializing_if = "is_false")]
    pub next_page_data: bool,
    /// The call was never answered. It counts as `ok` only because it seems to have made its page navigate.
    #[serde(default, skip_serializing_if = "is_false")]
    pub inferred: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after_cancel: Option<AfterCancel>,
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
    /// While it is `asking`: when it will be denied. It is not stored.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answer_by: Option<Time>,
    /// Its outcome in words. Only the window is sent these, and they are not stored.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
}

impl Call {
    /// The user changed its input in an ask.
    pub fn is_edited(&self) -> bool {
        self.decision.as_ref().is_some_and(|decision| decision.original_input.is_some())
    }

    /// The user gave its result or error in an ask, and the tool did not run.
    pub fn is_made_up(&self) -> bool {
        self.decision.as_ref().is_some_and(|decision| decision.verdict == Verdict::AnsweredByUser)
    }

    /// Whether `input` is all of the input, and so can be sent again.
    pub fn has_whole_input(&self) -> bool {
        self.input_cut.is_none() && self.cut.as_ref().is_none_or(|cut| cut.reason != CutReason::Rate)
    }
}

pub(super) fn is_false(flag: &bool) -> bool {
    !flag
}

/// What is known of the tool of a canceled call. Canceling does not stop a tool that ignores its signal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum AfterCancel {
    NeverStarted,
    /// The page was too busy to start it, and the gate cannot hold this tool.
    MayStart,
    MayBeRunning,
    Returned,
    Failed,
}

/// A sentence about a call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    pub text: String,
    /// None for a plain fact that needs no attention.
    pub severity: Option<Severity>,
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
    /// Its page, browser or service went away. The outcome is unknown, unless the error says that it did not run.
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
    /// The ask ended before an answer, for the reason in the call's error.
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
    /// How many earlier events were left out.
    Dropped {
        count: usize,
    },
}
