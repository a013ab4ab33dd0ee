//! Runs a suite's messages through a model, several times each, and says where and why it went wrong.

mod compare;
mod fit;
mod history;
mod junit;
mod plan;
mod progress;
mod run;
mod source;
pub mod stats;
#[cfg(test)]
mod stats_tests;
mod subject;
mod summary;
pub mod trajectory;
#[cfg(test)]
mod trajectory_tests;
mod verdict;
pub mod words;

use chrono::NaiveDate;
use futures::StreamExt;
use tokio_util::sync::CancellationToken;

pub(crate) use self::compare::compare_for;
pub use self::compare::{compare, read_report};
pub use self::junit::{junit, junit_suite};
pub use self::plan::{check, has_messages, prompt, read, select};
use self::progress::Progress;
use self::run::Tools;
pub use self::source::Source;
pub use self::subject::{Subject, default_max_steps, read_tools, tools_at};
use crate::agent::FileTools;
use crate::api::{EvalEvent, EvalReport, Overrides, Result};
use crate::model::{Model, tokens};
use crate::project::Project;
use crate::suite::{Case, Selection};

pub const DEFAULT_RUNS: usize = 3;
pub const MAX_RUNS: usize = 1000;
pub const MAX_STEPS: usize = 100;

#[derive(Clone)]
pub struct Options {
    /// Of each case.
    pub runs: usize,
    pub selection: Selection,
    /// The requests of one run; by default as many as Google's runner allows.
    pub max_steps: Option<usize>,
    /// The pass rate that the report needs in order to pass.
    pub min_pass: f64,
    pub overrides: Overrides,
    /// The date that the model is told; by default the real one.
    pub today: Option<NaiveDate>,
    /// Beyond those of the cases and the app, such as the values of a project's variables.
    pub secrets: Vec<String>,
    /// Ends it early, with a report of the runs that have finished.
    pub stop: CancellationToken,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            runs: DEFAULT_RUNS,
            selection: Selection::default(),
            max_steps: None,
            min_pass: 1.0,
            overrides: Overrides::default(),
            today: None,
            secrets: Vec::new(),
            stop: CancellationToken::new(),
        }
    }
}

impl Options {
    /// What a project file says under `evals`, with its secrets.
    pub fn of(project: &Project) -> Result<Self> {
        let (config, default) = (project.evals()?.unwrap_or_default(), Self::default());
        Ok(Self {
            runs: config.runs.map_or(default.runs, |runs| runs as usize),
            max_steps: config.max_steps.map(|steps| steps as usize),
            min_pass: config.min_pass.unwrap_or(default.min_pass),
            secrets: project.secrets(),
            ..default
        })
    }
}

/// Bad input is an error, before any request. Whatever else goes wrong is in the report, with the finished runs.
/// Events and the report are redacted.
pub async fn run(
    model: &Model,
    subject: &Subject<'_>,
    cases: &[Case],
    options: &Options,
    on_event: impl FnMut(EvalEvent),
) -> Result<EvalReport> {
    let plans = plan::of(cases, subject, options)?;
    tokens::prepare();
    let mut progress = Progress::start(model, subject, cases, &plans, options, on_event);

    let places = plans.iter().enumerate().filter(|(_, plan)| plan.skipped.is_none());
    let places: Vec<_> = places.flat_map(|(case, _)| (0..options.runs).map(move |index| (case, index))).collect();
    let tools = match subject {
        Subject::App(app) => Tools::App(app),
        Subject::Tools(definitions) => Tools::File(FileTools::new(definitions, Vec::new())),
    };
    let one = |(case, index): (usize, usize)| {
        let run = run::run(model, &tools, &plans[case], index);
        async move { (case, run.await) }
    };
    let mut runs = futures::stream::iter(places).map(one).buffer_unordered(subject.workers(&options.selection));
    let ending = loop {
        match options.stop.run_until_cancelled(runs.next()).await {
            None => break Some(STOPPED.into()),
            Some(None) => break None,
            Some(Some((_, Err(error)))) => break Some(error.message),
            Some(Some((case, Ok(run)))) => {
                if let Some(fatal) = progress.add(case, run) {
                    break Some(fatal);
                }
            }
        }
    };
    drop(runs);
    Ok(progress.finish(ending).await)
}

pub const STOPPED: &str = "Interrupted.";
