//! The `webmcp` binary, as a person or a script uses it.

#[path = "../support/mod.rs"]
mod support;

mod approve;
mod bad_input;
mod browsers;
mod calls;
mod follow;
mod log;
mod manners;
mod rig;
