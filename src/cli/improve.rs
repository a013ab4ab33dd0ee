//! `improve`.

use std::path::PathBuf;

use clap::Args;

use super::eval::{RunArgs, SubjectArgs};
use super::model::ModelArgs;
use super::terminal::{self, BOLD, CYAN, GREEN, Output, PLAIN, RED, Text, YELLOW, say};
use super::{Exit, compare, hint, view, warn};
use crate::api::{ImproveEvent, ImproveOutcome, ImproveReport, ImproveStage, Result};
use crate::eval::{self, Options};
use crate::file::{self, AtomicFile};
use crate::improve;
use crate::project::Project;

/// Have a model propose better names and descriptions from a suite's failures, and measure them
#[derive(Args)]
#[command(after_help = "Examples:
  webmcp improve evals.json --tools tools.json --dry-run
  webmcp improve evals.json --url http://localhost:3000 --model ollama:qwen3 -o overrides.json")]
pub struct ImproveArgs {
    /// A suite in the format of webmcp-evals
    file: PathBuf,
    #[command(flatten)]
    model: ModelArgs,
    /// If the proposal is better, also write it as a file for `eval --override`
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Say how many requests it would make, and make none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    subject: SubjectArgs,
}

impl ImproveArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let (cases, project) = (eval::read(&self.file)?, Project::find()?);
        let options = self.run.options(project.as_ref(), &self.subject)?;
        let plan = improve::plan(&cases, self.subject.is_a_page(), &options)?;
        self.output.as_deref().map_or(Ok(()), check_output)?;
        if self.dry_run {
            out.show(&plan, |plan| Text::new().paragraph(0, PLAIN, &plan.summary));
            return Ok(Exit::Done);
        }
        let model = self.model.open(project.as_ref())?;
        let report = self.subject.with(project.as_ref(), async |subject, stop| {
            hint(format!("Asking {} at {}. {}", model.name(), model.address(), plan.summary));
            improve::run(&model, subject, &cases, &Options { stop: stop.clone(), ..options }, progress).await
        });
        let report = report.await.inspect(|_| terminal::progress(""))?;
        report.notes.iter().for_each(warn);
        let has_failed = matches!(report.outcome, ImproveOutcome::Failed | ImproveOutcome::NoProposal);
        out.show(&report, |report| if has_failed { Text::new() } else { outcome(report) });
        if has_failed {
            say(view::error(&report.summary));
        }
        if let Some((path, overrides)) = self.output.zip(report.overrides) {
            file::write(&path, &format!("{:#}\n", serde_json::json!(overrides)))?;
            hint(format!("Wrote {}, which `webmcp eval --override` takes.", path.display()));
        }
        Ok(if has_failed { Exit::Failed } else { Exit::Done })
    }
}

/// A slip such as `-o evals.json` must not replace the suite.
fn check_output(path: &std::path::Path) -> Result<()> {
    AtomicFile::new(path, None)?;
    if path.metadata().is_ok_and(|old| old.len() > 0) && crate::agent::overrides::read(path).is_err() {
        let message = format!("{} is not a file of overrides, so it is not replaced. Name another.", path.display());
        return Err(crate::api::Error::bad_input(message));
    }
    Ok(())
}

fn progress(ImproveEvent { stage, done, total }: ImproveEvent) {
    if done > 0 {
        return terminal::progress(&format!("{done} of {total} runs"));
    }
    terminal::progress("");
    hint(match stage {
        ImproveStage::FindingFailures => format!("Finding the failures: {total} runs…"),
        ImproveStage::Proposing => "Asking for a proposal…".into(),
        ImproveStage::MeasuringOld => format!("Measuring the old words: {total} runs…"),
        ImproveStage::MeasuringNew => format!("Measuring the new words: {total} runs…"),
    });
}

fn outcome(report: &ImproveReport) -> Text {
    let style = match report.outcome {
        ImproveOutcome::Better | ImproveOutcome::NothingToImprove => GREEN,
        _ => YELLOW,
    };
    let line = |line: &str| match line.chars().next() {
        Some('-') => Text::new().lines(RED, line),
        Some('+') => Text::new().lines(GREEN, line),
        _ => Text::new().lines(CYAN, line),
    };
    let table = report.comparison.iter().map(|it| compare::table(it, ["OLD", "NEW"])).collect();
    let diff = report.diff.iter().flat_map(|diff| diff.lines()).map(line).collect();
    Text::blocks([view::section(BOLD, "Held-out cases", table), Text::new().paragraph(0, style, &report.summary), diff])
}
