use std::time::Duration;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Time;

/// How long after its end a call is held to have caused a write. Many tools do not wait for their own.
pub const WRITE_DELAY: Duration = Duration::from_secs(1);

/// Lists what a page's read-only tools have changed, oldest first.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct Writes {
    pub page: String,
    /// If there is any, first watches the page for a moment, to see whether it makes the same writes with no call.
    pub confirm: bool,
}

/// A write to storage, or a changing request, by a tool that has `readOnlyHint`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Write {
    pub tool: String,
    pub frame: String,
    /// When its call started in the page.
    pub called_at: Time,
    pub at: Time,
    /// Such as `changed "cart" in localStorage`. It holds no value, query or body.
    pub action: String,
}

impl Write {
    /// The same for writes that differ only in an id or a time.
    pub fn target(&self) -> String {
        Self::target_of(&self.action)
    }

    pub fn target_of(action: &str) -> String {
        let parts = action.split(|letter: char| !letter.is_alphanumeric() && letter != '-');
        let is_id = |part: &str| part.len() >= 8 && part.contains(|letter: char| letter.is_ascii_digit());
        let kept = parts.filter(|part| !is_id(part)).map(|part| part.replace(|it: char| it.is_ascii_digit(), ""));
        kept.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }
}
