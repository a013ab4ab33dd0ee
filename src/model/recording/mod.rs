//! Keeps a model's replies in a file, and gives them again with no model.
//!
//! A reply is found by its case, run and step. The tools run again, so their results are neither kept nor compared.

mod file;
mod fingerprint;
mod recorder;
mod replay;
mod sources;

use std::sync::atomic::AtomicUsize;

pub use self::recorder::Recorder;
pub(super) use self::recorder::Runs;
pub use self::replay::Recording;

/// One run of a case.
#[derive(Default)]
pub(super) struct Run {
    pub case: String,
    pub number: usize,
    /// What the case decides for the model besides its messages.
    pub setting: String,
    /// How many of its replies have been replayed.
    pub replayed: AtomicUsize,
}
