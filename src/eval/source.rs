//! Where an eval's replies come from.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::{Options, Subject, plan};
use crate::api::{EvalEvent, EvalReport, Result};
use crate::model::Model;
use crate::model::recording::{Recorder, Recording};
use crate::redact::{Redactor, Secrets};
use crate::suite::Case;

pub enum Source {
    Model(Model),
    Record(Recorder),
    Replay(Arc<Recording>),
}

impl Source {
    pub fn record(model: Model, path: &Path) -> Result<Self> {
        Recorder::new(model, path).map(Self::Record)
    }

    pub fn replay(path: &Path, cases: &[Case], options: &Options) -> Result<Self> {
        Recording::read(path, &plan::variables(cases, options)).map(Self::Replay)
    }

    pub fn recorded_runs(&self) -> Option<usize> {
        if let Self::Replay(recording) = self { Some(recording.runs()) } else { None }
    }

    /// A sentence that says where the prompts go.
    pub fn describe(&self) -> String {
        let (name, address) = (self.model().name(), self.model().address());
        match self {
            Self::Replay(_) => format!("Replaying {name} from {address}"),
            _ => format!("Asking {name} at {address}"),
        }
    }

    /// As [`super::run`]. A recording that cannot be written is the report's error.
    pub async fn run(
        &self,
        subject: &Subject<'_>,
        cases: &[Case],
        options: &Options,
        on_event: impl FnMut(EvalEvent),
    ) -> Result<EvalReport> {
        let mut report = super::run(&self.model(), subject, cases, options, on_event).await?;
        let Self::Record(recorder) = self else { return Ok(report) };
        if report.error.is_some() || report.score.scored_runs == 0 {
            report.warnings.push("No recording was written.".into());
            return Ok(report);
        }
        let selected: HashSet<_> = report.cases.iter().map(|case| case.index).collect();
        let keys = plan::keys(cases).into_iter().enumerate();
        let unselected: Vec<_> = keys.filter(|(index, _)| !selected.contains(index)).map(|(_, key)| key).collect();
        let variables = plan::variables(cases, options);
        match recorder.save(&variables, &unselected) {
            Ok(warnings) => report.warnings.extend(warnings),
            Err(mut error) => {
                Redactor::new(Secrets::of_texts(&variables)).text(&mut error.message);
                (report.error, report.passed) = (Some(error.message), false);
            }
        }
        Ok(report)
    }

    fn model(&self) -> Model {
        match self {
            Self::Model(model) => model.clone(),
            Self::Record(recorder) => recorder.model(),
            Self::Replay(recording) => recording.model(),
        }
    }
}
