//! The core of WebMCP Inspector. Front ends use [`client`] to send the operations in [`api`] to the service.

pub mod agent;
pub mod api;
pub mod app;
pub mod chat;
pub mod check;
pub mod cli;
pub mod client;
pub mod content;
pub mod contract;
pub mod diff;
pub mod eval;
pub mod file;
pub mod fuzz;
pub mod generate;
mod hidden;
pub mod home;
pub mod http;
pub mod improve;
pub mod json;
pub mod link;
pub mod lint;
pub mod mcp;
pub mod model;
pub mod notes;
pub mod origin;
pub mod project;
pub mod redact;
pub mod report;
pub mod schema;
pub mod service;
pub mod suite;
mod text;
pub mod variables;

/// Property tests are quick, and the same on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
