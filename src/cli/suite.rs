//! `test`.

use std::path::PathBuf;

use clap::Args;

use super::Exit;
use super::connect::{page_address, with_scratch};
use super::terminal::{DIM, GREEN, Output, RED, Text, print};
use super::view;
use crate::api::{CaseReport, CaseStatus, Result, StepReport, SuiteReport};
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
}

impl TestArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let (cases, url) = (suite::read(&self.file)?, page_address(&self.url)?);
        let show = |report: &CaseReport| {
            if !out.json {
                print(case(report));
            }
        };
        let report = with_scratch(async |client| suite::run_cases(client, &cases, &url, show).await).await?;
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
