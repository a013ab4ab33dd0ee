//! What a browser tells the rest of the service.

use std::sync::Arc;

use serde_json::Value;

use super::probe::{self, Returned};
use crate::api::{CallError, CallId, PageEvent};
pub use crate::schema::CompiledTool;
use crate::service::gate::FrameOrigins;

pub enum Notice {
    /// The pages or their tools are different.
    Changed,
    /// The page has taken a call of ours, which may start at once. It comes before that call's `Invoked`.
    Accepted {
        call: CallId,
        invocation: Result<Invocation, String>,
    },
    Invoked {
        invocation: Invocation,
        place: Place,
        tool: String,
        compiled: Option<Arc<CompiledTool>>,
        input: Value,
    },
    /// The gate holds a call before its tool runs, and waits to be released.
    Held {
        place: Place,
        hold: u64,
        tool: String,
        invocation: Option<Invocation>,
    },
    Responded {
        invocation: Invocation,
        outcome: Outcome,
    },
    /// Comes just before the `Responded` of a tool whose result the browser converts. With no kind, it takes back
    /// the previous one.
    Returned {
        document: String,
        tool: String,
        kind: Option<Returned>,
    },
    /// Comes just before the `Responded` of a canceled call whose tool is still running. The probe numbers such runs.
    Aborted {
        document: String,
        run: u64,
        /// The name of a form, for which this comes just after.
        form: Option<String>,
    },
    /// The true end of such a run.
    EndedLate {
        document: String,
        run: u64,
        outcome: Outcome,
    },
    /// The page itself asked for a navigation of this frame.
    Leaving {
        page: String,
        frame: String,
        by: Departure,
    },
    /// The document has answered a ping.
    Awake {
        document: String,
    },
    DocumentGone {
        document: String,
    },
    ToolChanged {
        document: String,
        tool: String,
    },
    Happened {
        page: String,
        request: Option<String>,
        event: PageEvent,
    },
    RequestEnded {
        page: String,
        request: String,
        status: Result<u16, String>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum Departure {
    Form,
    Script,
    Other,
}

/// A document, and the way to reach it.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub page: String,
    pub frame: String,
    pub document: String,
    pub url: String,
    /// The address of the page, for a frame other than its main one.
    pub page_url: Option<String>,
    /// The page's main document.
    pub load: Option<String>,
    pub origins: FrameOrigins,
    pub(super) session: String,
    pub(super) context: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Invocation {
    Native {
        browser: String,
        id: String,
    },
    /// Named by the probe, and so only meaningful within its document.
    Polyfilled {
        document: String,
        id: String,
    },
}

pub enum Outcome {
    Output(Value),
    Failed(CallError),
    Canceled(String),
    /// The call led to another origin, whose page the browser keeps from the caller.
    LeftOrigin,
}

impl Outcome {
    /// From the text of a thrown value, which for an `Error` is its message and then its stack.
    pub fn thrown(text: &str) -> Self {
        let (message, frames) = text.split_once("\n    at ").map_or((text, false), |(message, _)| (message, true));
        Self::Failed(CallError { message: message.into(), stack: frames.then(|| probe::without_our_frames(text)) })
    }
}
