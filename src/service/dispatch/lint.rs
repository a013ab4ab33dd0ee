//! Lints the tools that are open now.

use super::{Service, run_blocking};
use crate::api::{Finding, Lint, Result};
use crate::lint::{self, Subject};

/// How many of a tool's latest calls are linted.
const SAMPLES: u32 = 50;

impl Service {
    pub(super) async fn lint(&self, Lint { scope, skip }: Lint) -> Result<Vec<Finding>> {
        let mut subjects = Vec::new();
        for tool in self.catalog.tools(&scope)? {
            // A faulty log is reported with the status, and need not hide the findings about definitions.
            let samples = self.store.traffic(&tool.origin, &tool.definition, SAMPLES).await.unwrap_or_default();
            subjects.push(Subject { tool, samples });
        }
        let diagnoses: Vec<_> =
            self.catalog.diagnoses(&scope).await?.into_iter().map(|(_, diagnosis)| diagnosis).collect();
        run_blocking(move || lint::run(&subjects, &diagnoses, &skip)).await?
    }
}
