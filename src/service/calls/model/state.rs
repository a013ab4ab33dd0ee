//! One unfinished call, and the states that it passes through.
//!
//! ```text
//! ours:    Checking ─ (Asking) ─ Queued ─ Sent ─ Running ─ (Navigating) ─ Finished
//!                                           └─ Withdrawing
//! others': Running ─ (Asking ─ Queued ─ Running) ─ (Navigating) ─ Finished
//! ```
//!
//! A call can settle in any state. Another caller's starts as `Running`, as the gate reports its hold only afterwards.

use std::sync::Arc;
use std::time::Instant;

use super::other_frames::OtherFrame;
use super::{Location, Options};
use crate::api::{Call, CallStatus, ToolKind};
use crate::service::cdp::{CompiledTool, Departure, Invocation};

pub enum State {
    /// Its input is being checked against the schema.
    Checking,
    /// It waits for a person's answer. For another caller's call, `hold` is its number in the page's gate.
    Asking {
        hold: Option<u64>,
    },
    /// It may run, once its frame and its form are free and the calls that were allowed before it have started.
    Queued {
        hold: Option<u64>,
    },
    /// The page has not reported its start.
    Sent(Run),
    /// It was canceled, with this message, while `Sent`. The page has a moment to say whether the tool had started.
    Withdrawing(Run, String),
    Running(Run),
    /// Its document has been replaced. The browser may still answer, once the next one has `loaded`.
    Navigating {
        run: Run,
        loaded: bool,
        caused_it: bool,
    },
    /// It has this outcome, and settles when its values have been checked.
    Finished(CallStatus),
}

/// What is known of a call that has been let run.
#[derive(Clone, Copy)]
pub struct Run {
    pub since: Instant,
    /// How its page began to navigate meanwhile.
    pub departure: Option<Departure>,
    pub other_frame: OtherFrame,
}

impl State {
    pub fn hold(&self) -> Option<u64> {
        match self {
            Self::Asking { hold } | Self::Queued { hold } => *hold,
            _ => None,
        }
    }

    /// Leaves the hold to the caller, so that the end of the call does not release it.
    pub fn take_hold(&mut self) -> Option<u64> {
        match self {
            Self::Asking { hold } | Self::Queued { hold } => hold.take(),
            _ => None,
        }
    }

    /// None if the tool cannot be running.
    pub fn run(&self) -> Option<Run> {
        match self {
            Self::Sent(run) | Self::Withdrawing(run, _) | Self::Running(run) | Self::Navigating { run, .. } => {
                Some(*run)
            }
            Self::Checking | Self::Asking { .. } | Self::Queued { .. } | Self::Finished(_) => None,
        }
    }
}

pub struct Entry {
    pub state: State,
    /// When its time in this state is up.
    pub deadline: Option<Instant>,
    pub call: Arc<Call>,
    pub created: Instant,
    pub at: Arc<Location>,
    /// None if another caller named a tool that we do not know.
    pub tool: Option<Arc<CompiledTool>>,
    /// None for another caller's call.
    pub options: Option<Options>,
    /// The browser's name for the call. A call of ours has none until the page accepts it.
    pub invocation: Option<Invocation>,
    pub pending_checks: u8,
}

impl Entry {
    pub fn new(now: Instant, mut call: Call, at: Location, tool: Option<Arc<CompiledTool>>) -> Self {
        call.origin.clone_from(&at.place.origins.origin);
        call.url.clone_from(&at.place.url);
        call.page.clone_from(&at.place.page);
        call.page_url.clone_from(&at.place.page_url);
        call.load.clone_from(&at.place.load);
        call.definition = tool.as_ref().map(|tool| tool.definition.clone());
        call.untrusted = call.definition.as_ref().is_some_and(|it| it.has_annotation("untrustedContentHint"));
        Self {
            state: State::Checking,
            deadline: None,
            call: Arc::new(call),
            created: now,
            at: Arc::new(at),
            tool,
            options: None,
            invocation: None,
            pending_checks: 0,
        }
    }

    pub fn edit(&mut self) -> &mut Call {
        Arc::make_mut(&mut self.call)
    }

    pub fn is_ours(&self) -> bool {
        self.options.is_some()
    }

    pub fn is_form(&self) -> bool {
        self.call.definition.as_ref().is_some_and(|definition| definition.kind == ToolKind::Form)
    }

    /// Whether it is a form that only a person submits.
    pub fn needs_person(&self) -> bool {
        self.is_form() && self.call.definition.as_ref().is_some_and(|it| !it.has_annotation("autosubmit"))
    }

    pub fn was_asked(&self) -> bool {
        self.call.decision.as_ref().is_some_and(|decision| decision.waited_ms.is_some())
    }

    /// Whether `advance_waiting` must look at it after each input.
    pub fn is_waiting(&self) -> bool {
        match self.state {
            State::Queued { .. } | State::Navigating { loaded: false, .. } => true,
            State::Sent(_) => self.was_asked(),
            _ => false,
        }
    }

    /// The caller's limit for starting the tool, while that still applies.
    pub fn start_by(&self) -> Option<Instant> {
        let not_started = match self.state {
            State::Checking | State::Asking { .. } | State::Queued { .. } => true,
            State::Sent(_) => self.invocation.is_none(),
            _ => false,
        };
        self.options?.start_by.filter(|_| not_started)
    }
}
