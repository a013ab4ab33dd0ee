//! Lints the tools that are open now.

use std::collections::BTreeSet;

use futures::future::join_all;

use super::{Service, run_blocking};
use crate::api::{Finding, Lint, Result};
use crate::lint::{self, Subject};

/// How many of a tool's latest calls are linted.
const SAMPLES: u32 = 50;

impl Service {
    pub(super) async fn lint(&self, Lint { scope, skip }: Lint) -> Result<Vec<Finding>> {
        let tools = self.catalog.tools(&scope)?;
        let pages: BTreeSet<_> = tools.iter().map(|tool| &tool.page).collect();
        let writes = join_all(pages.into_iter().map(|page| self.catalog.writes(page, true))).await.concat();
        let mut subjects = Vec::new();
        for tool in tools {
            // A faulty log is reported with the status, and need not hide the findings about definitions.
            let samples = self.store.traffic(&tool.origin, &tool.definition, SAMPLES).await.unwrap_or_default();
            let own = writes.iter().filter(|write| write.frame == tool.frame && write.tool == tool.definition.name);
            subjects.push(Subject { writes: own.cloned().collect(), tool, samples });
        }
        let diagnoses: Vec<_> =
            self.catalog.diagnoses(&scope).await?.into_iter().map(|(_, diagnosis)| diagnosis).collect();
        run_blocking(move || lint::run(&subjects, &diagnoses, &skip)).await?
    }
}
