//! What the rules and the browsers need to know of each other.

use serde::Serialize;

/// The origins whose rules reach a frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrameOrigins {
    pub origin: String,
    /// For an opaque frame: its address's and its parents' origins, whose Deny and Ask bind it but whose Allow does not.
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
    fn gate(&self, origins: &FrameOrigins) -> Gate;

    /// The origins that have a Deny or an Ask.
    fn ruled_origins(&self) -> Vec<String>;
}
