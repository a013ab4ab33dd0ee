//! The contract between the service and its front ends, and the source of the window's TypeScript types.

mod access;
mod agent;
mod browser;
mod call;
mod chat;
mod check;
mod content;
mod contract;
mod diagnosis;
mod error;
mod eval;
mod finding;
mod limits;
mod log;
mod model;
mod operation;
mod report;
mod rule;
mod run;
mod schema;
mod status;
mod suite;
mod tool;
mod tool_pattern;
#[cfg(test)]
mod typescript;
pub mod wire;
mod write;

pub use access::*;
pub use agent::*;
pub use browser::*;
pub use call::*;
pub use chat::*;
pub use check::*;
pub use content::*;
pub use contract::*;
pub use diagnosis::*;
pub use error::*;
pub use eval::*;
pub use finding::*;
pub use limits::*;
pub use log::*;
pub use model::*;
pub use operation::*;
pub use report::*;
pub use rule::*;
pub use run::*;
pub use schema::*;
pub use status::*;
pub use suite::*;
pub use tool::*;
pub use tool_pattern::ToolPattern;
pub use write::*;

pub type Time = chrono::DateTime<chrono::Utc>;
