use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::CallId;

/// A call's result as the parts to draw, if it is made of MCP content blocks. The list is empty otherwise.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable)]
pub struct ReadContent {
    pub id: CallId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum ContentPart {
    Text {
        text: String,
    },
    /// `url` is a `data:image/…` URL.
    Image {
        url: String,
    },
    /// Any other block, or the result's other fields.
    Json {
        value: Value,
    },
}
