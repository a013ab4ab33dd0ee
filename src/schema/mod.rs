//! JSON Schema as pages write it: checking values, making examples and reading a schema's shape.

mod compiled;
mod complexity;
mod example;
mod explain;
mod input;
mod meter;
mod metered;
mod outline;
mod pattern;
mod shape;
#[cfg(test)]
mod tests;
mod validator;

use std::fmt;

use serde_json::Value;

pub use compiled::{CompiledTool, LazyValidator};
pub use example::example;
pub(crate) use example::{plain_example, varied_example};
pub use input::check_input;
pub(crate) use meter::within;
pub use outline::outline;
pub(crate) use pattern::Pattern;
pub(crate) use shape::{Bound, Shape};
pub use validator::Validator;

/// Why a schema cannot be used to check a value.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Invalid(String),
    TooCostly(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(reason) => write!(f, "The schema is not valid: {reason}."),
            Self::TooCostly(reason) => write!(f, "The schema is too costly to check: {reason}."),
        }
    }
}

impl std::error::Error for Fault {}

/// The JSON Pointer to a member of what `parent` points to.
pub(crate) fn pointer(parent: &str, name: &str) -> String {
    format!("{parent}/{}", name.replace('~', "~0").replace('/', "~1"))
}

/// The narrowest `type` that allows the value.
pub(crate) fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.as_f64().is_some_and(|number| number.fract() == 0.0) => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
