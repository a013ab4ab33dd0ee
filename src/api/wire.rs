//! What crosses the socket: one JSON message a line.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Result;

/// Room for the largest input, even if every character of it is escaped.
pub const MAX_REQUEST_BYTES: usize = 32 << 20;

/// With no request, it withdraws the earlier request of this id.
#[derive(Serialize, Deserialize)]
pub struct ToService<R> {
    pub id: u64,
    pub request: Option<R>,
}

#[derive(Serialize, Deserialize)]
pub struct ToClient {
    pub id: u64,
    pub reply: Result<Box<RawValue>>,
}
