//! A tool's schemas, compiled when they are first needed.

use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::{Fault, Validator};
use crate::api::{Definition, Problem};

pub struct CompiledTool {
    pub definition: Arc<Definition>,
    input: OnceLock<Result<Validator, Fault>>,
    output: OnceLock<Result<Validator, Fault>>,
}

/// One of a tool's schemas.
pub struct LazyValidator<'a> {
    schema: &'a Value,
    compiled: &'a OnceLock<Result<Validator, Fault>>,
}

impl CompiledTool {
    pub fn new(definition: Definition) -> Arc<Self> {
        Arc::new(Self { definition: Arc::new(definition), input: OnceLock::new(), output: OnceLock::new() })
    }

    pub fn input(&self) -> LazyValidator<'_> {
        LazyValidator { schema: &self.definition.input_schema, compiled: &self.input }
    }

    pub fn output(&self) -> LazyValidator<'_> {
        LazyValidator { schema: &self.definition.output_schema, compiled: &self.output }
    }
}

impl LazyValidator<'_> {
    pub fn check(&self, value: &Value) -> Result<Vec<Problem>, Fault> {
        self.compiled.get_or_init(|| Validator::new(self.schema)).as_ref().map_err(Fault::clone)?.check(value)
    }

    /// None if the schema has yet to be compiled, or the check would take more than a moment.
    pub fn check_briefly(&self, value: &Value) -> Option<Result<Vec<Problem>, Fault>> {
        match self.compiled.get()? {
            Ok(validator) => validator.check_briefly(value),
            Err(fault) => Some(Err(fault.clone())),
        }
    }
}
