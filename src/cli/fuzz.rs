//! `fuzz`.

use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use clap::Args;
use futures::StreamExt;
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;

use super::call::read_input;
use super::connect::{interrupt, milliseconds, unless};
use super::lint::{describe, heading, skips};
use super::load::{LoadArgs, TargetArgs, with_app};
use super::terminal::{Output, Text, say};
use super::view::{self, count};
use super::{Exit, hint, warn};
use crate::api::{Error, Finding, Result, Scope, check_sendable};
use crate::app::{App, Route};
use crate::fuzz::{self, Found, Options, Pages, Plan, ToolReport};
use crate::project::Project;
use crate::redact::{REDACTED, Redactor, Secrets};
use crate::report::snippets::{literal, quote};
use crate::suite;
use crate::text::clip;

/// Run tools on inputs made from their schemas; exit with 1 on any finding
#[derive(Args)]
#[command(after_help = "Examples:
  webmcp fuzz
  webmcp fuzz http://localhost:3000 --seed 7
  webmcp fuzz http://localhost:3000 --tool add_to_cart --save evals/fuzz.json")]
pub struct FuzzArgs {
    /// A page to load in a headless browser [default: the project's routes, or else the open pages]
    url: Option<String>,
    #[command(flatten)]
    pages: TargetArgs,
    /// Call only this tool, even if it is not read-only. May be repeated [default: all read-only tools]
    #[arg(long = "tool", value_name = "TOOL")]
    tools: Vec<String>,
    /// Another seed gives other inputs
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Try only this input
    #[arg(long, value_name = "JSON | @FILE | -", requires = "tools", conflicts_with = "seed")]
    input: Option<String>,
    /// A call that takes longer counts as a hang
    #[arg(long, value_name = "SECONDS", value_parser = milliseconds, default_value = "10")]
    call_timeout: u64,
    /// Switch these rules off, for all tools or for one
    #[arg(long, value_name = "RULE[:TOOL]", value_delimiter = ',')]
    skip: Vec<String>,
    /// Add each finding to this suite, as a case that fails until it is fixed
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

#[derive(Serialize)]
struct Reported {
    #[serde(flatten)]
    finding: Finding,
    input: Value,
    command: String,
    #[serde(skip)]
    case: Option<Value>,
}

#[derive(Default)]
struct Outcome {
    findings: Vec<Reported>,
    tools: usize,
    calls: usize,
    is_unfinished: bool,
}

impl FuzzArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let skip = skips(self.skip, self.url.as_deref())?;
        let input = self.input.as_deref().map(read_input).transpose()?;
        input.iter().try_for_each(check_sendable)?;
        if let Some(path) = self.save.as_deref().filter(|path| path.metadata().is_ok_and(|it| it.len() > 0)) {
            suite::read(path)?;
        }
        let timeout = Duration::from_millis(self.call_timeout);
        let options = Options { tools: self.tools, seed: self.seed, input, timeout, skip };
        let outcome = reach(self.url.as_deref(), self.pages, &options).await?;

        out.show(&outcome.findings, |findings| {
            let groups =
                findings.chunk_by(|a, b| (&a.finding.tool, &a.finding.origin) == (&b.finding.tool, &b.finding.origin));
            Text::blocks(groups.map(group).chain((outcome.tools > 0).then(|| summary(&outcome))))
        });
        if let Some(path) = self.save.filter(|_| !outcome.findings.is_empty()) {
            save(&path, &outcome.findings)?;
        }
        if outcome.tools == 0 {
            return Err(Error::not_found(
                "No tool was called. With --tool, fuzz also calls one that is not read-only.",
            ));
        }
        Ok(if outcome.findings.is_empty() && !outcome.is_unfinished { Exit::Done } else { Exit::Failed })
    }
}

async fn reach(url: Option<&str>, pages: TargetArgs, options: &Options) -> Result<Outcome> {
    let scope = Scope::from(pages.scope.clone());
    if let Some(url) = url {
        let fuzz =
            async |app: &App| fuzz_pages(Pages::App(app, &[Route::default()]), &scope, options, app.secrets()).await;
        return with_app(pages.load.target(url)?, fuzz).await;
    }
    let names_open_pages = scope.origin.is_some() || scope.page.is_some() || scope.frame.is_some();
    if !names_open_pages && let Some(project) = Project::find()? {
        return in_project(&project, pages.load, options).await;
    }
    let fuzz = async |client: &_, _| unless(interrupt()?, fuzz_pages(Pages::Open(client), &scope, options, &[])).await;
    pages.with(None, fuzz).await
}

async fn in_project(project: &Project, load: LoadArgs, options: &Options) -> Result<Outcome> {
    let (routes, wanted, secrets) = (project.routes()?, project.server()?, project.secrets());
    hint(format!("Using {} of {}", count(routes.len(), "route"), project.file.display()));
    let mut server = None;
    let outcome = with_app(load.over(project.target()?)?, async |app| {
        if let Some(wanted) = wanted
            && !wanted.is_running().await
        {
            server.insert(wanted.start()?).wait_until_ready().await?;
        }
        fuzz_pages(Pages::App(app, &routes), &Scope::default(), options, app.secrets()).await
    })
    .await;
    if let Some(server) = server {
        server.stop().await;
    }
    let redactor = Redactor::new(Secrets::of_texts(&secrets));
    outcome.map_err(|error| Error { message: clean(&error.message, &redactor), ..error })
}

async fn fuzz_pages(pages: Pages<'_>, scope: &Scope, options: &Options, secrets: &[String]) -> Result<Outcome> {
    let plan = pages.plan(scope, options).await?;
    let (mut outcome, mut redactor) = (Outcome::default(), Redactor::new(Secrets::of_texts(secrets)));
    announce(&plan, &redactor);
    let needs_origin = plan.subjects.iter().any(|it| it.tool.origin != plan.subjects[0].tool.origin);
    let mut reports = pin!(pages.run(&plan, options));
    while let Some(report) = reports.next().await {
        tell(&report, &redactor);
        (outcome.tools, outcome.calls) = (outcome.tools + 1, outcome.calls + report.calls);
        outcome.is_unfinished |= report.failure.is_some();
        for found in report.found {
            let origin = (needs_origin && scope.origin.is_none()).then(|| format!("--origin={}", found.call.origin));
            outcome.findings.push(redacted(found, &report.subject.route, origin, &mut redactor));
        }
    }
    Ok(outcome)
}

fn announce(plan: &Plan, redactor: &Redactor) {
    plan.warnings.iter().for_each(|warning| warn(clean(warning, redactor)));
    let mut by_reason = IndexMap::<_, Vec<&str>>::new();
    plan.left_out.iter().for_each(|(name, reason)| by_reason.entry(reason).or_default().push(name));
    for (reason, names) in by_reason {
        hint(format!("Left out ({reason}): {}", clip(&names.join(", "), 1_000)));
    }
}

fn tell(ToolReport { subject, calls, successes, timeouts, found, failure }: &ToolReport, redactor: &Redactor) {
    let name = &subject.tool.definition.name;
    let slow = if *timeouts > 0 { format!(", {timeouts} canceled as too slow") } else { String::new() };
    hint(format!("{name}: {}{slow}, {}", count(*calls, "call"), count(found.len(), "finding")));
    if let Some(failure) = failure {
        warn(clean(&format!("{name} was not finished. {failure}"), redactor));
    } else if *successes == 0 && *timeouts == 0 && found.is_empty() {
        warn(format!("{name} refused every input, so little of it ran. Give its schema \"examples\" that it accepts."));
    }
}

fn clean(text: &str, redactor: &Redactor) -> String {
    let mut text = text.into();
    redactor.text(&mut text);
    text
}

fn redacted(mut found: Found, route: &Route, origin: Option<String>, redactor: &mut Redactor) -> Reported {
    let input = found.call.input.clone();
    redactor.call(&mut found.call, &mut [&mut found.finding.message]);
    let is_whole = found.call.input == input;
    // Without its whole input, only the same run leads to the finding again.
    let mut words = command_without(if is_whole { &["--seed", "--input"] } else { &[] });
    words.iter_mut().for_each(|word| _ = redactor.text(word));
    let name = found.call.tool.clone();
    let tool = if name.starts_with('-') { vec![format!("--tool={name}")] } else { vec!["--tool".into(), name] };
    words.extend(origin.into_iter().chain(tool));
    words.extend(is_whole.then(|| ["--input".into(), literal(&input)]).into_iter().flatten());
    let command = words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ");
    let case = fuzz::case(&found, &route.path).filter(|_| is_whole);
    Reported { finding: found.finding, input: found.call.input, command, case }
}

/// This run's own words, so that the page is reached in the same way, without the options that choose what to do
/// there. A header or a password is left out even if it is too short to be looked for elsewhere.
fn command_without(more: &[&str]) -> Vec<String> {
    let (mut words, mut given) = (vec!["webmcp".to_owned()], std::env::args_os().skip(1));
    while let Some(word) = given.next().map(|word| word.to_string_lossy().into_owned()) {
        let name = word.split('=').next().unwrap_or_default();
        match ["--tool", "--save"].iter().chain(more).any(|dropped| *dropped == name) {
            true if name == word => drop(given.next()),
            false if ["--header", "--basic-auth"].contains(&name) => {
                let value = word.split_once('=').map(|(_, value)| value.into()).or_else(|| given.next());
                let value = value.unwrap_or_default().to_string_lossy().into_owned();
                words.extend([name.into(), format!("{}:{REDACTED}", value.split(':').next().unwrap_or_default())]);
            }
            false if word != "--json" => words.push(word),
            _ => {}
        }
    }
    words
}

fn save(path: &std::path::Path, findings: &[Reported]) -> Result<()> {
    for Reported { finding, .. } in findings.iter().filter(|it| it.case.is_none()) {
        let tool = finding.tool.as_deref().unwrap_or_default();
        warn(format!(
            "The {} of {tool} was not saved, as its input may hold a secret or name a variable.",
            finding.rule
        ));
    }
    let names = suite::append(path, findings.iter().filter_map(|it| it.case.clone()).collect())?;
    say(view::done(format!("Added {} to {}", count(names.len(), "case"), path.display())));
    Ok(())
}

fn group(findings: &[Reported]) -> Text {
    findings.iter().fold(heading(&findings[0].finding), |text, Reported { finding, input, command, .. }| {
        let input = Text::new().dim("    Input:  ").plain(clip(&literal(input), 500)).line();
        text.then(describe(finding)).then(input).dim("    Repeat: ").plain(command).line()
    })
}

fn summary(Outcome { findings, tools, calls, is_unfinished }: &Outcome) -> Text {
    let work = format!("{} of {}", count(*calls, "call"), count(*tools, "tool"));
    match findings.len() {
        0 if *is_unfinished => Text::new().bold(format!("No findings in {work}, but not every tool was finished")),
        0 => view::done(format!("No findings in {work}")),
        found => Text::new().bold(format!("{} in {work}", count(found, "finding"))),
    }
}
