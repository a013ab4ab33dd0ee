//! `lint`.

use std::path::Path;

use clap::Args;

use super::Exit;
use super::connect::page_address;
use super::contract::tools_file;
use super::load::TargetArgs;
use super::terminal::{CYAN, Output, PLAIN, Text};
use super::view::{self, count};
use crate::api::{Error, Finding, Lint, Result, Severity, Tool, Tools};
use crate::contract;
use crate::lint::{self, Subject};
use crate::project::Project;

/// Find mistakes in tools; exit with 1 if any is an error
#[derive(Args)]
#[command(after_help = "Examples:
  webmcp lint
  webmcp lint http://localhost:3000 --strict
  webmcp lint tools.json --skip long-description,similar-tools:mark_all_read")]
pub struct LintArgs {
    /// A tools.json, or a page to load in a headless browser [default: the open pages and their logged calls]
    #[arg(value_name = "URL | FILE")]
    target: Option<String>,
    #[command(flatten)]
    pages: TargetArgs,
    /// Switch these lint rules off, for all tools or for one
    #[arg(long, value_name = "RULE[:TOOL]", value_delimiter = ',')]
    skip: Vec<String>,
    /// Exit with 1 on warnings too
    #[arg(long)]
    strict: bool,
}

impl LintArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let skip = skips(self.skip, self.target.as_deref().filter(|target| tools_file(target).is_none()))?;
        let (findings, tools) = match self.target.as_deref().and_then(tools_file) {
            Some(path) => of_file(path, &skip)?,
            None => of_pages(self.target.as_deref(), self.pages, skip).await?,
        };
        if tools == 0 && findings.is_empty() {
            return Err(Error::not_found("There are no tools to lint. For a page, `webmcp doctor` says why."));
        }
        out.show(&findings, |findings| {
            let groups = findings.chunk_by(|a, b| (&a.tool, &a.frame) == (&b.tool, &b.frame));
            Text::blocks(groups.map(group).chain([summary(findings, tools)]))
        });
        let threshold = if self.strict { Severity::Warning } else { Severity::Error };
        Ok(if findings.iter().any(|finding| finding.severity <= threshold) { Exit::Failed } else { Exit::Done })
    }
}

/// Those that were given, and the project's, unless `url` is of another origin than the project.
pub fn skips(given: Vec<String>, url: Option<&str>) -> Result<Vec<String>> {
    given.iter().try_for_each(|skip| lint::check_skip(skip))?;
    let project = url.map_or_else(Project::find, |url| Project::find_for(&page_address(url)?))?;
    let of_project = project.map(|project| project.lint()).transpose()?;
    Ok(given.into_iter().chain(of_project.into_iter().flat_map(|lint| lint.skip)).collect())
}

fn of_file(path: &Path, skip: &[String]) -> Result<(Vec<Finding>, usize)> {
    let tools =
        contract::read(path)?.into_iter().map(|definition| Tool { definition: definition.into(), ..Tool::default() });
    let subjects: Vec<_> = tools.map(Subject::from).collect();
    Ok((lint::run(&subjects, &[], skip)?, subjects.len()))
}

async fn of_pages(url: Option<&str>, pages: TargetArgs, skip: Vec<String>) -> Result<(Vec<Finding>, usize)> {
    pages
        .with(url, async |client, scope| {
            let findings = client.send(Lint { scope: scope.clone(), skip }).await?;
            Ok((findings, client.send(Tools { scope }).await?.len()))
        })
        .await
}

fn group(findings: &[Finding]) -> Text {
    findings.iter().map(describe).fold(heading(&findings[0]), Text::then)
}

pub fn heading(Finding { tool, origin, .. }: &Finding) -> Text {
    let origin = origin.as_ref().map(|origin| format!("  {origin}")).unwrap_or_default();
    Text::new().bold(tool.as_deref().unwrap_or("The page")).dim(origin).line()
}

pub fn describe(finding: &Finding) -> Text {
    let place = if finding.place.is_empty() { String::new() } else { format!("  {}", finding.place) };
    let text =
        Text::new().plain("  ").then(view::severity(finding.severity)).plain(" ").plain(&finding.rule).dim(place);
    text.line().paragraph(4, PLAIN, &finding.message).paragraph(4, CYAN, &format!("Fix: {}", finding.fix))
}

fn summary(findings: &[Finding], tools: usize) -> Text {
    let tools = count(tools, "tool");
    if findings.is_empty() {
        return view::done(format!("No findings in {tools}"));
    }
    let [errors, warnings, notes] =
        [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Info, "note")].map(
            |(severity, noun)| count(findings.iter().filter(|finding| finding.severity == severity).count(), noun),
        );
    Text::new().bold(format!("{errors}, {warnings} and {notes} in {tools}"))
}
