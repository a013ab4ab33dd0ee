//! `test`.

use std::path::PathBuf;

use clap::Args;

use super::connect::with_scratch;
use super::load::LoadArgs;
use super::terminal::{DIM, GREEN, Output, RED, Text, print};
use super::view;
use super::{Exit, warn};
use crate::api::{CaseReport, CaseStatus, Result, StepReport, SuiteReport};
use crate::redact::SuiteSecrets;
use crate::suite;
use crate::text::clip;

/// Run an evals.json suite against a page, with no model; exit with 1 if a case fails
#[derive(Args)]
#[command(after_help = "Example:\n  webmcp test evals.json --url http://localhost:3000 --junit junit.xml")]
pub struct TestArgs {
    /// A suite in the format of webmcp-evals, such as `webmcp export --format evals` writes
    file: PathBuf,
    /// The page that each case starts on, in a headless browser
    #[arg(long)]
    url: String,
    /// Also write the outcome as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Keep passwords, tokens and card numbers in what it prints and writes
    #[arg(long)]
    no_redact: bool,
    #[command(flatten)]
    load: LoadArgs,
}

impl TestArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let (cases, open) = (suite::read(&self.file)?, self.load.open(&self.url)?);
        let mut secrets = (!self.no_redact).then(|| SuiteSecrets::new(&cases, &open.url));
        let show = |report: &CaseReport| {
            let mut report = report.clone();
            if let Some(secrets) = &mut secrets {
                secrets.learn(&report);
                secrets.redactor().case(&mut report);
            }
            report.gave_up.iter().for_each(warn);
            if !out.json {
                print(case(&report));
            }
        };
        let mut outcome = with_scratch(async |client| suite::run_cases(client, &cases, &open, show).await).await;
        if let Some(secrets) = secrets {
            secrets.redact(&mut outcome);
        }
        let report = outcome?;
        out.show(&report, summary);
        if let Some(path) = &self.junit {
            let name = self.file.file_name().unwrap_or_default().to_string_lossy();
            crate::file::write(path, &suite::junit(&name, &report)?)?;
        }
        Ok(if report.failed > 0 { Exit::Failed } else { Exit::Done })
    }
}

fn case(case: &CaseReport) -> Text {
    let (style, mark, note) = match case.status {
        CaseStatus::Passed => (GREEN, "✓ ", view::duration(case.duration_ms)),
        CaseStatus::Failed => (RED, "✗ ", view::duration(case.duration_ms)),
        CaseStatus::Skipped => (DIM, "- ", "skipped: it expects no call".into()),
    };
    let heading = Text::new().styled(style, mark).plain(&case.name).dim(format!("  {note}")).line();
    let Some(StepReport { tool, input, failure: Some(failure), diff, .. }) = case.steps.last() else { return heading };
    let call = Text::new().dim(format!("call {}: ", case.steps.len())).bold(tool).plain(" ");
    let legend = if diff.is_empty() { Text::new() } else { Text::new().dim("- expected, + returned").line() };
    let details = call.plain(clip(&input.to_string(), 500)).line().lines(RED, failure).then(legend);
    heading.then(details.then(view::diff(diff)).indent(4))
}

fn summary(SuiteReport { passed, failed, skipped, .. }: &SuiteReport) -> Text {
    let style = if *failed > 0 { RED } else { GREEN };
    Text::new().line().styled(style.bold(), format!("{passed} passed, {failed} failed, {skipped} skipped"))
}
