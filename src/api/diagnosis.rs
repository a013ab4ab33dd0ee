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
    FeatureOff,
    BrowserTooOld,
    InsecureContext,
    PermissionsPolicy,
    NotOriginKeyed,
    DroppedApi,
    RejectedRegistration,
    FaultyForm,
    /// The frame has more tools than are listed.
    OverLimit,
    /// The page loaded before we attached, so its failed registrations were not seen.
    AttachedLate,
    NothingRegistered,
}
