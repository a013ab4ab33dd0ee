//! All that has a model in the loop, against a scripted server for each provider's wire format.

#[path = "../support/mod.rs"]
mod support;

mod chat;
mod compare;
mod eval;
mod generate;
mod house;
mod improve;
mod keys;
mod providers;
