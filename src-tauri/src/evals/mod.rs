//! The Evals section: `eval`, `improve` and `generate`, with the same code as the CLI.

pub mod generate;
pub mod improve;
mod job;
pub mod reports;
pub mod run;
pub mod tools;
