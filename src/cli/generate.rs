//! `generate`.

use std::path::PathBuf;

use clap::Args;

use super::connect::unless;
use super::eval::SubjectArgs;
use super::model::ModelArgs;
use super::terminal::{self, BOLD, Output, PLAIN, Table, Text, YELLOW, say};
use super::{Exit, hint, view};
use crate::api::{GenerateEvent, GenerateReport, Result};
use crate::generate;
use crate::project::Project;
use crate::report::text::count;

/// Have a model draft cases for `eval` from the tools, with near misses and some that need no tool
#[derive(Args)]
#[command(after_help = "Examples:
  webmcp generate --url http://localhost:3000 --model ollama:qwen3 -o evals.json
  webmcp generate --tools tools.json --model ollama:qwen3 --tool add_to_cart --count 8 -o evals.json")]
pub struct GenerateArgs {
    /// The suite. If it exists, the cases are added to its end
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    options: generate::Options,
    /// Say how many requests it would make, and make none
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    subject: SubjectArgs,
}

impl GenerateArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let project = Project::find()?;
        let model = (!self.dry_run).then(|| self.model.open(project.as_ref())).transpose()?;
        let secrets = project.as_ref().map(Project::secrets).unwrap_or_default();
        let routes = project.as_ref().filter(|_| self.subject.is_the_projects()).map(Project::routes).transpose()?;
        let (tools, stop) = self
            .subject
            .with(project.as_ref(), async |subject, stop| {
                Ok((
                    unless(stop.cancelled(), generate::tools(subject, &routes.unwrap_or_default(), &secrets)).await?,
                    stop.clone(),
                ))
            })
            .await?;
        let plan = generate::plan(&tools, &self.output, &self.options)?;
        let Some(model) = model else {
            out.show(&plan, |plan| Text::new().paragraph(0, PLAIN, &plan.summary));
            return Ok(Exit::Done);
        };
        hint(format!("Asking {} at {}. {}", model.name(), model.address(), plan.summary));
        let progress = |GenerateEvent { done, total, added }| {
            terminal::progress(&format!("{done} of {total} requests, {}", count(added, "case")));
        };
        let report = generate::run(&model, &tools, &self.output, &self.options, &stop, progress).await;
        terminal::progress("");
        let report = report?;
        out.show(&report, outcome);
        report.error.iter().for_each(|error| say(view::error(error)));
        Ok(if report.error.is_some() || report.cases.is_empty() { Exit::Failed } else { Exit::Done })
    }
}

fn outcome(GenerateReport { cases, dropped, summary, .. }: &GenerateReport) -> Text {
    let rows = cases.iter().map(|case| {
        let kind = crate::json::name_of(case.kind).replace('-', " ");
        [Text::from(case.tool.as_deref().unwrap_or_default()), Text::new().dim(kind), case.name.as_str().into()]
    });
    let dropped = dropped.iter().fold(Text::new(), |text, reason| text.paragraph(0, YELLOW, reason));
    let table = Table::new(&["TOOL", "KIND", "REQUEST"]).draw(rows);
    Text::blocks([table, view::section(BOLD, "Dropped", dropped), Text::new().paragraph(0, PLAIN, summary)])
}
