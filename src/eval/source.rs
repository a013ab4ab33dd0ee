//! Where an eval's replies come from.

use std::path::Path;

use super::{Options, Subject};
use crate::api::{Error, EvalEvent, EvalReport, Result};
use crate::model::Model;
use crate::suite::Case;

pub enum Source {
    Model(Model),
}

impl Source {
    pub fn record(_model: Model, _path: &Path) -> Result<Self> {
        Err(Error::bad_input("This build cannot record."))
    }

    pub fn replay(_path: &Path, _cases: &[Case], _options: &Options) -> Result<Self> {
        Err(Error::bad_input("This build cannot replay."))
    }

    pub fn recorded_runs(&self) -> Option<usize> {
        None
    }

    /// A sentence that says where the prompts go.
    pub fn describe(&self) -> String {
        let Self::Model(model) = self;
        format!("Asking {} at {}", model.name(), model.address())
    }

    /// As [`super::run`].
    pub async fn run(
        &self,
        subject: &Subject<'_>,
        cases: &[Case],
        options: &Options,
        on_event: impl FnMut(EvalEvent),
    ) -> Result<EvalReport> {
        let Self::Model(model) = self;
        super::run(model, subject, cases, options, on_event).await
    }
}
