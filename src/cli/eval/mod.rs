//! `eval`.

mod subject;
pub mod view;

use std::path::PathBuf;

use chrono::NaiveDate;
use clap::Args;
use clap::builder::RangedU64ValueParser;

pub use self::subject::SubjectArgs;
use super::check::{Commands, prepare_outputs};
use super::compare::{self, ModelsArgs};
use super::connect::unless;
use super::terminal::{Output, print, say};
use super::{Exit, hint};
use crate::agent::overrides;
use crate::api::{Error, EvalReport, Result};
use crate::eval::{self, Options, Source, Subject};
use crate::file;
use crate::project::Project;
use crate::suite::{Case, Selection};

/// Run a suite's messages through a model, and say where it goes wrong; exit with 1 if it does
#[derive(Args)]
#[command(after_help = "Examples:
  webmcp eval evals.json --url http://localhost:3000 --model ollama:qwen3
  webmcp eval evals.json --tools tools.json --model ollama:qwen3 --runs 10 --min-pass 0.9
  webmcp eval evals.json --tools tools.json --model ollama:qwen3 --model ollama:llama3.2
  webmcp eval evals.json --tools tools.json --model ollama:qwen3 --record recording.json
  webmcp eval evals.json --tools tools.json --replay recording.json")]
pub struct EvalArgs {
    /// A suite in the format of webmcp-evals
    file: PathBuf,
    #[command(flatten)]
    models: ModelsArgs,
    #[command(flatten)]
    run: RunArgs,
    /// The pass rate that counts as success, such as 0.9 or 90% [default: 1]
    #[arg(long, value_name = "RATE", value_parser = rate)]
    min_pass: Option<f64>,
    /// Show the model other names and descriptions, from a JSON file
    #[arg(long = "override", value_name = "FILE")]
    overrides: Option<PathBuf>,
    /// Compare with an earlier eval, saved with --json
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Also write the model's replies to a file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Take the replies from such a file, with no model and no key. By default it makes the recorded runs
    #[arg(long, value_name = "FILE", conflicts_with = "record")]
    replay: Option<PathBuf>,
    /// Also write the outcome as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    subject: SubjectArgs,
}

#[derive(Args)]
pub struct RunArgs {
    /// Run each case this many times [default: 3]
    #[arg(long, value_name = "N", value_parser = up_to(eval::MAX_RUNS))]
    runs: Option<usize>,
    /// The most requests in one run [default: 20 on a page, 6 with --tools]
    #[arg(long, value_name = "N", value_parser = up_to(eval::MAX_STEPS))]
    max_steps: Option<usize>,
    /// Tell the model that today is this date, for cases that say "tomorrow"
    #[arg(long, value_name = "YYYY-MM-DD")]
    today: Option<NaiveDate>,
    #[command(flatten)]
    selection: Selection,
}

impl RunArgs {
    /// The options outrank what a project says.
    pub fn options(&self, project: Option<&Project>, subject: &SubjectArgs) -> Result<Options> {
        let base = project.map(Options::of).transpose()?.unwrap_or_default();
        let selection = project.filter(|_| subject.is_the_projects()).map(Project::selection).transpose()?;
        Ok(Options {
            runs: self.runs.unwrap_or(base.runs),
            selection: self.selection.clone().over(selection.unwrap_or_default()),
            max_steps: self.max_steps.or(base.max_steps),
            today: self.today,
            ..base
        })
    }
}

impl EvalArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let (name, junit) =
            (self.file.file_name().unwrap_or_default().to_string_lossy().into_owned(), self.junit.clone());
        prepare_outputs(junit.iter())?;
        let commands = Commands::stop(out);
        let outcome = self.evaluate(out).await;
        commands.into_iter().for_each(|commands| commands.resume(""));
        if let Some(path) = junit {
            // An older, green file must not stand for this run.
            let unfinished = outcome.as_ref().err().map(|error| error.message.clone());
            let unfinished = EvalReport { error: unfinished, ..EvalReport::default() };
            file::write(&path, &eval::junit(&name, outcome.as_ref().unwrap_or(&unfinished))?)?;
        }
        outcome.map(|report| if report.passed { Exit::Done } else { Exit::Failed })
    }

    /// Prints the outcome. Of two models' reports it returns one that failed, if there is one.
    async fn evaluate(self, out: Output) -> Result<EvalReport> {
        let (cases, project) = (eval::read(&self.file)?, Project::find()?);
        let mut options = self.options(project.as_ref())?;
        eval::select(&cases, &options.selection)?;
        let baseline = self.baseline.as_deref().map(compare::read).transpose()?;
        let (model, second) = self.models.each()?;
        if second.is_some() && [&self.baseline, &self.record, &self.replay, &self.junit].iter().any(|it| it.is_some()) {
            return Err(Error::bad_input("--baseline, --record, --replay and --junit are for one model. Give one."));
        }
        let second = second.map(|model| model.open(project.as_ref()).map(Source::Model)).transpose()?;
        let source = match (&self.replay, &self.record) {
            (Some(path), _) => Source::replay(path, &cases, &options)?,
            (_, Some(path)) => Source::record(model.open(project.as_ref())?, path)?,
            _ => Source::Model(model.open(project.as_ref())?),
        };
        options.runs = self.run.runs.or(source.recorded_runs()).unwrap_or(options.runs);
        let work = async |subject: &Subject, stop: &tokio_util::sync::CancellationToken| {
            if !options.overrides.0.is_empty() {
                overrides::check(&options.overrides, &unless(stop.cancelled(), subject.tools(&cases)).await?)?;
            }
            let options = Options { stop: stop.clone(), ..options };
            let report = run(&source, subject, &cases, &options, out).await?;
            // Whatever ended the first model's runs early leaves nothing to compare with.
            let Some(second) = second.filter(|_| report.error.is_none()) else {
                match &baseline {
                    Some(baseline) => compare::show_against(out, baseline, &report),
                    None => out.show(&report, view::summary),
                }
                tell_notices(&report);
                return Ok(report);
            };
            if !out.json {
                print(view::summary(&report).line());
            }
            tell_notices(&report);
            let other = run(&second, subject, &cases, &options, out).await?;
            compare::show_both(out, [&report, &other]);
            tell_notices(&other);
            Ok(if report.passed { other } else { report })
        };
        self.subject.with(project.as_ref(), work).await
    }

    fn options(&self, project: Option<&Project>) -> Result<Options> {
        let base = self.run.options(project, &self.subject)?;
        Ok(Options {
            min_pass: self.min_pass.unwrap_or(base.min_pass),
            overrides: self.overrides.as_deref().map(overrides::read).transpose()?.unwrap_or_default(),
            ..base
        })
    }
}

fn tell_notices(report: &EvalReport) {
    Some(view::notices(report)).into_iter().filter(|text| !text.is_empty()).for_each(say);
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
