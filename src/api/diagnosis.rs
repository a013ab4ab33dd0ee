use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Scope, Severity, SourceLine, Support};

/// Asks each frame why tools may be missing.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Doctor {
    pub scope: Scope,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    pub page: String,
    pub frame: String,
    pub url: String,
    pub origin: String,
    pub support: Support,
    pub tool_count: usize,
    /// Empty for a healthy frame.
    pub causes: Vec<Cause>,
    /// None for a frame that has no tools.
    pub stock_chrome: Option<StockChrome>,
}

/// What a visitor gets, whose browser has no flag set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StockChrome {
    pub sees_tools: bool,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Cause {
    pub kind: CauseKind,
    pub severity: Severity,
    /// The tool concerned, where there is one.
    pub tool: Option<String>,
    pub message: String,
    pub fix: String,
    pub source: Option<SourceLine>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CauseKind {
    NotResponding,
    OpenDialog,
    /// The browser shows its own error page, as when the server is down.
    Unreachable,
    BadCertificate,
    HttpError,
    AwaitingResponse,
    /// A script threw, or could not be fetched.
    ScriptError,
    OriginTrial,
    FeatureOff,
    BrowserTooOld,
    InsecureContext,
    PermissionsPolicy,
    NotOriginKeyed,
    DroppedApi,
    RejectedRegistration,
    FaultyForm,
    /// React holds the state of a checkbox or radio button, which the browser's fill does not reach.
    ControlledField,
    /// A tool's schema is under another key than `inputSchema`.
    MisplacedSchema,
    /// The frame has more tools than are listed.
    OverLimit,
    /// The page loaded before we attached, so its failed registrations were not seen.
    AttachedLate,
    NothingRegistered,
}
