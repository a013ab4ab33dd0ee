//! `eval`.

mod subject;
pub mod view;

use std::path::PathBuf;

use chrono::NaiveDate;
use clap::Args;
use clap::builder::RangedU64ValueParser;

pub use self::subject::SubjectArgs;
use super::check::prepare_outputs;
use super::connect::unless;
use super::model::ModelArgs;
use super::terminal::{Output, print, say};
use super::{Exit, hint};
use crate::agent::overrides;
use crate::api::{EvalReport, Result};
use crate::eval::{self, Options, Source, Subject};
use crate::file;
use crate::project::Project;
use crate::suite::{Case, Selection};

/// Run a suite's messages through a model, and say where it goes wrong; exit with 1 if it does
#[derive(Args)]
#[command(after_help = "Examples:
  webmcp eval evals.json --url http://localhost:3000 --model ollama:qwen3
  webmcp eval evals.json --tools tools.json --model ollama:qwen3 --runs 10 --min-pass 0.9
  webmcp eval evals.json --tools tools.json --model ollama:qwen3 --record recording.json
  webmcp eval evals.json --tools tools.json --replay recording.json")]
pub struct EvalArgs {
    /// A suite in the format of webmcp-evals
    file: PathBuf,
    #[command(flatten)]
    model: ModelArgs,
    /// Run each case this many times [default: 3, or as often as it was recorded]
    #[arg(long, value_name = "N", value_parser = up_to(eval::MAX_RUNS))]
    runs: Option<usize>,
    /// The pass rate that counts as success, such as 0.9 or 90% [default: 1]
    #[arg(long, value_name = "RATE", value_parser = rate)]
    min_pass: Option<f64>,
    /// The most requests in one run [default: 20 on a page, 6 with --tools]
    #[arg(long, value_name = "N", value_parser = up_to(eval::MAX_STEPS))]
    max_steps: Option<usize>,
    /// Show the model other names and descriptions, from a JSON file
    #[arg(long = "override", value_name = "FILE")]
    overrides: Option<PathBuf>,
    /// Tell the model that today is this date, for cases that say "tomorrow"
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<NaiveDate>,
    /// Also write the model's replies to a file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Take the replies from such a file, with no model and no key
    #[arg(long, value_name = "FILE", conflicts_with = "record")]
    replay: Option<PathBuf>,
    /// Also write the outcome as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    subject: SubjectArgs,
}

impl EvalArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let (name, junit) =
            (self.file.file_name().unwrap_or_default().to_string_lossy().into_owned(), self.junit.clone());
        prepare_outputs(junit.iter())?;
        let outcome = self.evaluate(out).await;
        if let Ok(report) = &outcome {
            out.show(report, view::summary);
            Some(view::notices(report)).into_iter().filter(|text| !text.is_empty()).for_each(say);
        }
        if let Some(path) = junit {
            // An older, green file must not stand for this run.
            let unfinished = outcome.as_ref().err().map(|error| error.message.clone());
            let unfinished = EvalReport { error: unfinished, ..EvalReport::default() };
            file::write(&path, &eval::junit(&name, outcome.as_ref().unwrap_or(&unfinished))?)?;
        }
        outcome.map(|report| if report.passed { Exit::Done } else { Exit::Failed })
    }

    async fn evaluate(self, out: Output) -> Result<EvalReport> {
        let (cases, project) = (eval::read(&self.file)?, Project::find()?);
        let mut options = self.options(project.as_ref())?;
        eval::select(&cases, &options.selection)?;
        let source = match (&self.replay, &self.record) {
            (Some(path), _) => Source::replay(path, &cases, &options)?,
            (_, Some(path)) => Source::record(self.model.open(project.as_ref())?, path)?,
            _ => Source::Model(self.model.open(project.as_ref())?),
        };
        options.runs = self.runs.or(source.recorded_runs()).unwrap_or(options.runs);
        let work = async |subject: &Subject, stop: &tokio_util::sync::CancellationToken| {
            if !options.overrides.0.is_empty() {
                overrides::check(&options.overrides, &unless(stop.cancelled(), subject.tools(&cases)).await?)?;
            }
            run(&source, subject, &cases, &Options { stop: stop.clone(), ..options }, out).await
        };
        self.subject.with(project.as_ref(), work).await
    }

    /// The options outrank what a project says.
    fn options(&self, project: Option<&Project>) -> Result<Options> {
        let base = project.map(Options::of).transpose()?.unwrap_or_default();
        let selection = project.filter(|_| self.subject.is_the_projects()).map(Project::selection).transpose()?;
        Ok(Options {
            selection: self.selection.clone().over(selection.unwrap_or_default()),
            max_steps: self.max_steps.or(base.max_steps),
            min_pass: self.min_pass.unwrap_or(base.min_pass),
            overrides: self.overrides.as_deref().map(overrides::read).transpose()?.unwrap_or_default(),
            today: self.today,
            ..base
        })
    }
}

/// One eval, which prints its progress and its cases.
pub async fn run(
    source: &Source,
    subject: &Subject<'_>,
    cases: &[Case],
    options: &Options,
    out: Output,
) -> Result<EvalReport> {
    hint(source.describe());
    let show = |event| view::event(event).into_iter().filter(|_| !out.json).for_each(print);
    source.run(subject, cases, options, show).await
}

pub fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

fn rate(text: &str) -> Result<f64, &'static str> {
    let rate = text.strip_suffix('%').map_or_else(|| text.parse(), |percent| percent.parse().map(|it: f64| it / 100.0));
    rate.ok().filter(|rate| (0.0..=1.0).contains(rate)).ok_or("give a rate from 0 to 1, such as 0.9, or write 90%")
}
