//! Rules bind every caller, as a counter inside the page shows.

#[path = "../support/mod.rs"]
mod support;

mod approved_values;
mod asks;
mod every_caller;
mod forms;
mod lifetime;
mod page_globals;
mod pages;
mod rules;
mod rules_file;
