//! The interface between the rules and the browsers.

use serde::Serialize;

/// The origins whose rules reach a frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrameOrigins {
    pub origin: String,
    /// For an opaque frame: the origins of its address and its parents. Their Deny and Ask apply; their Allow does not.
    pub bound_by: Vec<String>,
}

/// Which of a frame's tools hold their calls for a verdict.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Gate {
    pub closed: bool,
    /// The tools for which the opposite holds.
    pub except: Vec<String>,
}

pub trait GateRules: Send + Sync {
    /// `tools` are the names that the frame has registered so far.
    fn gate(&self, origins: &FrameOrigins, tools: &[&str]) -> Gate;

    /// The origins that have a Deny or an Ask.
    fn ruled_origins(&self) -> Vec<String>;
}
