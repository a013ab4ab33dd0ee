//! The real window under Xvfb, driven by WebDriver. Run with `cargo test --workspace --test window`.

#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod desktop;
mod window;

mod asks;
mod chat;
mod checks;
mod evals;
mod faults;
mod form;
mod links;
mod log;
pub mod models;
mod pages;
mod reports;
mod results;
mod rules;
mod start;
