//! Rules bind every caller, as a counter inside the page shows.

#[path = "../support/mod.rs"]
mod support;

mod asks;
mod every_caller;
mod forms;
mod lifetime;
mod pages;
mod rules;
mod rules_file;
