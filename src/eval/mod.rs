//! Runs a suite's messages through a model, and scores the calls that it makes.

pub mod stats;
