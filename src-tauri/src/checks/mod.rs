//! The Tests section: the checks that a client carries out itself, with the same code as the CLI.

pub mod commands;
pub mod page;
pub mod runner;
pub mod snapshot;
pub mod source;
pub mod step;
