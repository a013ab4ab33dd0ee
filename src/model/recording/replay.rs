//! Answers from a file, or says why the file is stale.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::file::{File, Step};
use super::fingerprint::{self, Fingerprints, hash};
use super::{Run, sources};
use crate::api::{Error, ModelChoice, ModelError, ModelErrorKind, Prompt, Reply, Result, ToolCall};
use crate::model::{Model, Source};
use crate::report::text::count;

const MAX_NAMED_CHANGES: usize = 20;

pub struct Recording {
    pub(in crate::model) choice: ModelChoice,
    pub(in crate::model) path: PathBuf,
    file: File,
    fingerprints: Fingerprints,
}

impl Recording {
    /// `variables` are the values of the suite's variables, which may differ from those that it was recorded with.
    pub fn read(path: &Path, variables: &[String]) -> Result<Arc<Self>> {
        let file = File::read(path)?;
        let choice = file.model.parse().map_err(|error| Error::bad_input(format!("In {}, {error}", path.display())))?;
        Ok(Arc::new(Self { choice, path: path.into(), file, fingerprints: Fingerprints::new(variables) }))
    }

    /// How many runs every case has.
    pub fn runs(&self) -> usize {
        self.file.cases.values().map(|case| case.runs.len()).min().unwrap_or(0).max(1)
    }

    pub fn model(self: &Arc<Self>) -> Model {
        Model::of(Source::Recording(self.clone()))
    }

    pub(in crate::model) fn reply(&self, run: &Run, prompt: &Prompt) -> Result<Reply, ModelError> {
        let number = run.replayed.fetch_add(1, Ordering::Relaxed);
        let mut step = self.step(run, number, prompt).map_err(|why| {
            let message = format!("{} is stale: {why}. Record it again with --record.", self.path.display());
            ModelError::new(ModelErrorKind::Stale, message)
        })?;
        sources::follow(&mut step, &prompt.messages);
        let calls = step.calls.into_iter().enumerate().map(|(at, call)| ToolCall {
            malformed: call.malformed,
            ..ToolCall::new(format!("replayed_{number}_{at}"), call.name, call.arguments)
        });
        Ok(Reply { text: step.text, calls: calls.collect(), usage: step.usage, ..Reply::default() })
    }

    fn step(&self, run: &Run, number: usize, prompt: &Prompt) -> Result<Step, String> {
        let name = &run.case;
        let case = self.file.cases.get(&hash(name)).ok_or_else(|| format!("it has no case \"{name}\""))?;
        let steps = case.runs.get(run.number);
        let steps = steps.ok_or_else(|| format!("it has only {} of \"{name}\"", count(case.runs.len(), "run")))?;
        let step = steps.get(number).ok_or_else(|| format!("\"{name}\" now goes on after its last recorded step"))?;

        let recorded = self.file.tools.get(&step.tools).ok_or("a list of tools is missing from it")?;
        let mut changes = fingerprint::changes(recorded, &self.fingerprints.tools(prompt));
        if changes.len() > MAX_NAMED_CHANGES {
            let more = changes.drain(MAX_NAMED_CHANGES..).count();
            changes.push(format!("and {more} more"));
        }
        match number {
            0 if !changes.is_empty() => Err(changes.join(", ")),
            0 if case.fingerprint != self.fingerprints.case(run, prompt) => Err(format!("the case \"{name}\" changed")),
            _ if !changes.is_empty() => Err(format!("after step {number} of \"{name}\", {}", changes.join(", "))),
            _ => Ok(step.clone()),
        }
    }
}
