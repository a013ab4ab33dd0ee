//! Every tool of every page, and every call, as real Chromium has them.

#[path = "../support/mod.rs"]
mod support;

mod attaching;
mod calls;
mod dead_ends;
mod doctor;
mod faults;
mod frames;
mod guest;
mod languages;
mod limits;
mod odd_values;
mod peer;
mod polyfills;
mod settling;
mod systems;
mod thrown;
mod versions;
mod walk;
