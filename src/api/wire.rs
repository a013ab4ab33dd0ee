//! What crosses the socket: one JSON message a line.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Result;
use super::call::is_false;

/// Room for the largest input, even if every character of it is escaped.
pub const MAX_REQUEST_BYTES: usize = 32 << 20;

/// With no request, it withdraws the earlier request of this id.
#[derive(Serialize, Deserialize)]
pub struct ToService<R> {
    pub id: u64,
    pub request: Option<R>,
    /// The agent that it is made for. It is then bound by the rules, and may only list tools and run them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub wants_updates: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ToClient {
    pub id: u64,
    pub reply: Result<Box<RawValue>>,
    /// It is not the reply yet, but an update on the way to it.
    #[serde(default, skip_serializing_if = "is_false")]
    pub is_update: bool,
}

impl ToClient {
    pub fn reply(id: u64, reply: Result<Box<RawValue>>) -> Self {
        Self { id, reply, is_update: false }
    }
}
