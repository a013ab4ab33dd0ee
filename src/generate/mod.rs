//! Has a model draft cases from the tools' definitions, and adds those that pass the checks to a suite.

mod draft;
mod task;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use self::draft::Draft;
use self::task::Task;
use crate::api::*;
use crate::app::Route;
use crate::eval::{self, Subject};
use crate::file::{AtomicFile, short_path};
use crate::model::Model;
use crate::redact::{Redactor, Secrets};
use crate::report::text::count;
use crate::text::{clip, intended_word, words};
use crate::{json, suite};

/// After one of these, the prompts for other tools may still be answered.
const ABOUT_ONE_PROMPT: [ModelErrorKind; 3] =
    [ModelErrorKind::Context, ModelErrorKind::TooLong, ModelErrorKind::Blocked];

// The command takes these options by flattening this type.
#[derive(Clone, Debug, clap::Args)]
#[group(id = "drafting")]
pub struct Options {
    /// Ask for this many cases for each tool, and half as many near misses
    #[arg(long, value_name = "N", default_value_t = Self::default().count, value_parser = clap::value_parser!(u8).range(1..=20))]
    pub count: u8,
    /// Draft cases for this tool alone. May be repeated
    #[arg(long = "tool", value_name = "TOOL")]
    pub only: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self { count: 4, only: Vec::new() }
    }
}

/// The tools that a case finds where it starts.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct RouteTools {
    /// Empty for the app's own address, and for a tools file.
    pub url: String,
    pub tools: Vec<Definition>,
}

/// The tools of these routes, or with none of the app's own address. The model could copy a secret into the suite,
/// so they hold none.
pub async fn tools(subject: &Subject<'_>, routes: &[Route], secrets: &[String]) -> Result<Vec<RouteTools>> {
    let mut found = Vec::new();
    match subject {
        Subject::App(app) if !routes.is_empty() => {
            for route in routes {
                found.push(RouteTools { url: route.path.clone(), tools: eval::tools_at(app, route).await? });
            }
        }
        _ => found.push(RouteTools { url: String::new(), tools: subject.tools(&[]).await? }),
    }
    let secrets = [secrets, subject.app().map(|app| app.secrets()).unwrap_or_default()].concat();
    let redactor = Redactor::new(Secrets::of_texts(&secrets));
    for RouteTools { url, tools } in &mut found {
        redactor.text(url);
        tools.iter_mut().for_each(|tool| _ = redactor.definition(tool));
    }
    Ok(found)
}

/// Also fails if the file could not take the cases.
pub fn plan(tools: &[RouteTools], path: &Path, options: &Options) -> Result<RequestPlan> {
    Known::read(path)?;
    let tasks = tasks(tools, options)?;
    let cases: usize = tasks.iter().map(|task| task.share(options.count.into())).sum();
    Ok(crate::model::plan(tasks.len(), &format!("They ask for {}.", count(cases, "case"))))
}

/// Adds to the file after each answer, so neither an error nor a stop loses a draft. [`tools`] gives the tools.
pub async fn run(
    model: &Model,
    tools: &[RouteTools],
    path: &Path,
    options: &Options,
    stop: &CancellationToken,
    mut on_event: impl FnMut(GenerateEvent),
) -> Result<GenerateReport> {
    let (mut known, tasks, mut report) = (Known::read(path)?, tasks(tools, options)?, GenerateReport::default());
    on_event(GenerateEvent { done: 0, total: tasks.len(), added: 0 });
    for (done, &task) in (1..).zip(&tasks) {
        let tool = task.tool_name();
        let prompt = task.prompt(options.count.into(), known.by_tool.entry(tool.clone()).or_default());
        match stop.run_until_cancelled(model.reply(&prompt, |_| {})).await {
            Some(Ok(reply)) => {
                report.usage += reply.usage;
                let drafts = known.sift(&reply.text, task, options, &mut report.dropped);
                let cases: Vec<_> = drafts.iter().map(|draft| draft.case(task, &model.name())).collect();
                if !cases.is_empty() {
                    suite::extend(path, &cases)?;
                }
                let drafted = |draft: &Draft| DraftedCase { name: draft.name(), kind: task.kind(), tool: tool.clone() };
                report.cases.extend(drafts.iter().map(drafted));
            }
            Some(Err(error)) if ABOUT_ONE_PROMPT.contains(&error.kind) => {
                report.dropped.push(format!("{task}: {error}"))
            }
            ending => {
                report.error = Some(ending.and_then(Result::err).map_or(eval::STOPPED.into(), |error| error.message));
                break;
            }
        }
        on_event(GenerateEvent { done, total: tasks.len(), added: report.cases.len() });
    }
    Ok(GenerateReport { summary: summary(&report, path), ..report })
}

/// A tool that several routes have gets its cases on the first.
fn tasks<'a>(routes: &'a [RouteTools], Options { only, .. }: &Options) -> Result<Vec<Task<'a>>> {
    let names: Vec<_> = routes.iter().flat_map(|route| &route.tools).map(|tool| tool.name.as_str()).collect();
    if names.is_empty() {
        return Err(Error::not_found("There are no tools to draft cases for. `webmcp doctor` says why."));
    }
    if let Some(unknown) = only.iter().find(|name| !names.contains(&name.as_str())) {
        let advice = intended_word(unknown, &names).map(|name| format!(" Did you mean {name}?"));
        return Err(Error::not_found(format!("There is no tool {unknown}.{}", advice.unwrap_or_default())));
    }
    let mut seen = HashSet::new();
    let mut is_chosen =
        |tool: &Definition| (only.is_empty() || only.contains(&tool.name)) && seen.insert(tool.name.clone());
    Ok(routes.iter().flat_map(|route| Task::all(route, &mut is_chosen)).collect())
}

/// The requests that the suite has.
#[derive(Default)]
struct Known {
    /// Requests with the same words are the same.
    wordings: HashSet<Vec<String>>,
    /// By the first tool that they expect.
    by_tool: HashMap<Option<String>, Vec<String>>,
}

impl Known {
    fn read(path: &Path) -> Result<Self> {
        AtomicFile::new(path, None)?;
        let (text, mut known) = (suite::text_of(path)?, Self::default());
        let advice =
            |error: Error| Error::bad_input(format!("{error} Cases are added to it, so name a suite or a new file."));
        for case in suite::parse(&text, path).map_err(advice)? {
            let mut request = eval::prompt(&case);
            Redactor::new(Secrets::of_texts(&case.variables.values)).text(&mut request);
            known.add(case.steps.first().map(|step| step.tool.clone()), &request);
        }
        Ok(known)
    }

    /// Returns whether it is new.
    fn add(&mut self, tool: Option<String>, request: &str) -> bool {
        let is_new = !request.is_empty() && self.wordings.insert(words(request));
        self.by_tool.entry(tool).or_default().extend(is_new.then(|| request.into()));
        is_new
    }

    /// The good drafts of an answer, up to the number that was asked for.
    fn sift(&mut self, answer: &str, task: Task, options: &Options, dropped: &mut Vec<String>) -> Vec<Draft> {
        let (written, wanted) = (json::objects_with("request", answer), task.share(options.count.into()));
        if written.is_empty() {
            dropped.push(format!("{task}: the answer holds no case: {}", quoted(&answer.trim().into())));
        }
        let mut drafts = Vec::new();
        // A small model may go on and on.
        for written in written.iter().take(2 * wanted + 10) {
            let mut leave = |reason: &str| dropped.push(format!("{}: {reason}.", quoted(&written["request"])));
            match Draft::read(written, task) {
                Err(reason) => leave(&reason),
                Ok(_) if drafts.len() == wanted => leave("it is more than was asked for"),
                Ok(draft) if self.add(task.tool_name(), &draft.request) => drafts.push(draft),
                Ok(_) => leave("it is a duplicate"),
            }
        }
        drafts
    }
}

fn quoted(value: &Value) -> String {
    clip(&value.to_string(), 100).into()
}

fn summary(GenerateReport { cases, .. }: &GenerateReport, path: &Path) -> String {
    let path = short_path(path).display();
    if cases.is_empty() {
        return format!("No case was added to {path}.");
    }
    let [direct, near, none] = [DraftKind::Direct, DraftKind::NearMiss, DraftKind::NoTool]
        .map(|kind| cases.iter().filter(|case| case.kind == kind).count());
    format!(
        "Added {} to {path} (direct: {direct}, near misses: {near}, no tool: {none}). A model wrote them, so read them \
         before you trust them.",
        count(cases.len(), "case")
    )
}
