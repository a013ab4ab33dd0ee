//! `test`.

use std::path::PathBuf;

use clap::Args;

use super::load::{LoadArgs, with_app};
use super::terminal::{DIM, GREEN, Output, RED, Text, print};
use super::view;
use super::{Exit, warn};
use crate::api::{CaseReport, CaseStatus, Error, Result, StepReport, SuiteEvent, SuiteReport};
use crate::app::App;
use crate::project::Project;
use crate::redact::SuiteSecrets;
use crate::suite::{self, Selection};
use crate::text::clip;

/// Run an evals.json suite against a page, with no model; exit with 1 if a case fails
#[derive(Args)]
#[command(after_help = "Example:\n  webmcp test evals.json --url http://localhost:3000 --junit junit.xml")]
pub struct TestArgs {
    /// A suite in the format of webmcp-evals, such as `webmcp export --format evals` writes
    file: PathBuf,
    /// The page that a case starts on, or that its own URL is relative to [default: the project's]
    #[arg(long)]
    url: Option<String>,
    /// Also write the outcome as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Keep passwords, tokens and card numbers in what it prints and writes
    #[arg(long)]
    no_redact: bool,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    load: LoadArgs,
}

impl TestArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let cases = suite::read(&self.file)?;
        let (target, project) = match &self.url {
            Some(url) => (self.load.target(url)?, None),
            None => {
                let advice = "Give --url, or make a project file with `webmcp init URL`.";
                let project =
                    Project::find()?.ok_or_else(|| Error::bad_input(format!("There is no app to test. {advice}")))?;
                (self.load.over(project.target()?)?, Some(project))
            }
        };
        let selection = self.selection.over(project.as_ref().map(Project::selection).transpose()?.unwrap_or_default());
        selection.indices(&cases)?;
        let server = project.as_ref().map(Project::server).transpose()?.flatten();
        let mut secrets = (!self.no_redact).then(|| SuiteSecrets::new(&cases, &target.url));
        if let Some((secrets, project)) = secrets.as_mut().zip(Project::find()?) {
            secrets.learn_texts(&project.secrets());
        }
        let mut started = None;
        let run = async |app: &App| {
            secrets.iter_mut().for_each(|secrets| secrets.learn_texts(app.secrets()));
            if let Some(server) = server
                && !server.is_running().await
            {
                started.insert(server.start()?).wait_until_ready().await?;
            }
            let show = |mut event| {
                secrets.iter_mut().for_each(|secrets| secrets.redact_event(&mut event));
                let SuiteEvent::CaseEnded { case: report } = event else { return };
                report.gave_up.iter().for_each(warn);
                if !out.json {
                    print(case(&report));
                }
            };
            suite::run_cases(app, &cases, &selection, show).await
        };
        let mut outcome = with_app(target, run).await;
        if let Some(server) = started {
            server.stop().await;
        }
        secrets.iter_mut().for_each(|secrets| secrets.redact(&mut outcome));
        let report = outcome?;
        out.show(&report, summary);
        if let Some(path) = &self.junit {
            let name = self.file.file_name().unwrap_or_default().to_string_lossy();
            crate::file::write(path, &suite::junit(&name, &report)?)?;
        }
        Ok(if report.failed > 0 { Exit::Failed } else { Exit::Done })
    }
}

pub fn case(case: &CaseReport) -> Text {
    let note = match case.status {
        CaseStatus::Skipped => "skipped: it expects no call".into(),
        _ => view::duration(case.duration_ms),
    };
    let heading = mark(case.status).plain(&case.name).dim(format!("  {note}")).line();
    let of_step = case.failed_step().map(|step| failed_step(case.steps.len(), step));
    let of_page = case.failure.as_ref().map(|failure| Text::new().lines(RED, failure));
    of_step.into_iter().chain(of_page).fold(heading, |text, details| text.then(details.indent(4)))
}

pub fn mark(status: CaseStatus) -> Text {
    match status {
        CaseStatus::Passed => Text::new().styled(GREEN, "✓ "),
        CaseStatus::Failed => Text::new().styled(RED, "✗ "),
        CaseStatus::Skipped => Text::new().styled(DIM, "- "),
    }
}

fn failed_step(number: usize, StepReport { tool, input, failure, diff, .. }: &StepReport) -> Text {
    let call = Text::new().dim(format!("call {number}: ")).bold(tool).plain(" ").plain(clip(&input.to_string(), 500));
    let legend = if diff.is_empty() { Text::new() } else { Text::new().dim("- expected, + returned").line() };
    call.line().lines(RED, failure.as_deref().unwrap_or_default()).then(legend).then(view::diff(diff))
}

fn summary(SuiteReport { passed, failed, skipped, .. }: &SuiteReport) -> Text {
    let style = if *failed > 0 { RED } else { GREEN };
    Text::new().line().styled(style.bold(), format!("{passed} passed, {failed} failed, {skipped} skipped"))
}
