//! Every tool of every page, and every call, as real Chromium has them.

#[path = "../support/mod.rs"]
mod support;

mod attaching;
mod calls;
mod doctor;
mod faults;
mod frames;
mod guest;
mod limits;
mod odd_values;
mod peer;
mod polyfills;
mod systems;
mod versions;
mod walk;
