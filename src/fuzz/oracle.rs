//! Says whether a tool's schema allows an input.

use serde_json::Value;

use crate::api::Problem;
use crate::schema::{Fault, Validator};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Validity {
    Valid,
    Invalid,
    /// A tool may take it or refuse it: it misses only a `format`, or has null for what may be left out.
    Doubtful,
}

pub struct Oracle {
    plain: Validator,
    with_formats: Validator,
}

impl Oracle {
    pub fn new(schema: &Value) -> Result<Self, Fault> {
        Ok(Self { plain: Validator::new(schema)?, with_formats: Validator::enforcing_formats(schema)? })
    }

    /// None if it is too costly to check.
    pub fn validity(&self, input: &Value) -> Option<Validity> {
        Some(match () {
            () if self.with_formats.check(input).ok()?.is_empty() => Validity::Valid,
            () if self.plain.check(input).ok()?.is_empty() => Validity::Doubtful,
            () if self.plain.check(&without_nulls(input)).ok()?.is_empty() => Validity::Doubtful,
            () => Validity::Invalid,
        })
    }

    pub fn problems(&self, input: &Value) -> Vec<Problem> {
        self.with_formats.check(input).unwrap_or_default()
    }
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            members.iter().filter(|(_, it)| !it.is_null()).map(|(name, it)| (name, without_nulls(it))).collect()
        }
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        other => other.clone(),
    }
}
