//! The tools of a file, which answer with what they are told to.

use std::sync::Arc;

use serde_json::{Value, json};

use super::Toolbox;
use crate::api::{Call, CallStatus, Definition, Result, Tool};

#[derive(Clone)]
pub struct FileTools {
    definitions: Arc<[Arc<Definition>]>,
    mocks: Vec<(String, Value)>,
}

impl FileTools {
    /// A call gets the first unused output that `mocks` has for its tool, or else `{}`.
    pub fn new(definitions: &[Definition], mocks: Vec<(String, Value)>) -> Self {
        Self { definitions: definitions.iter().cloned().map(Arc::new).collect(), mocks }
    }

    /// The same tools for another run. Sharing the definitions saves checking them again.
    pub fn with_mocks(&self, mocks: Vec<(String, Value)>) -> Self {
        Self { definitions: self.definitions.clone(), mocks }
    }
}

impl Toolbox for FileTools {
    async fn list(&mut self) -> Result<Vec<Tool>> {
        let blank = Tool::default();
        Ok(self.definitions.iter().map(|definition| Tool { definition: definition.clone(), ..blank.clone() }).collect())
    }

    async fn call(&mut self, tool: &Tool, input: Value, _: &str, _: impl FnMut(Call) + Send) -> Result<Call> {
        let (definition, tool) = (Some(tool.definition.clone()), tool.definition.name.clone());
        let mock = self.mocks.iter().position(|(name, _)| *name == tool);
        let output = mock.map_or(json!({}), |at| self.mocks.remove(at).1);
        Ok(Call { tool, input, output, definition, status: CallStatus::Ok, ..Call::default() })
    }
}
