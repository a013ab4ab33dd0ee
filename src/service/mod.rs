//! The service: the one owner of the browsers, the rules and the log.

pub mod store;
pub mod transfers;
