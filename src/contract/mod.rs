//! A page's tools as a `tools.json`, and what changed between two of them.

mod compare;
mod file;
mod live;
mod schemas;
#[cfg(test)]
mod tests;
mod variants;

pub use compare::compare;
pub use file::{MAX_BYTES, of, read, save, text};
pub use live::live;
