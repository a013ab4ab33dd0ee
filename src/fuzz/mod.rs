//! Runs tools on valid, boundary and invalid inputs made from their schemas, as a client of a service.

mod case;
mod inputs;
mod oracle;
mod runner;
mod search;
mod shrink;
#[cfg(test)]
mod tests;
mod values;
mod verdict;
mod wording;
mod writes;

use std::time::Duration;

use futures::{Stream, StreamExt, stream};
use serde_json::Value;

pub use self::case::{breach, case};
use self::oracle::Oracle;
use self::runner::Runner;
use self::search::Search;
use crate::api::{Call, Error, Finding, Policy, Problem, Result, Scope, Tool, Tools};
use crate::app::{App, Route};
use crate::client::Client;
use crate::text::intended_word;

/// Most of a read-only tool's time is spent waiting for late writes, so several share the processor well.
const TOOLS_AT_ONCE: usize = 4;

pub struct Options {
    /// With none, all that are read-only.
    pub tools: Vec<String>,
    pub seed: u64,
    /// In place of inputs made from the schema.
    pub input: Option<Value>,
    /// A call that takes longer hangs.
    pub timeout: Duration,
    /// As for lint.
    pub skip: Vec<String>,
}

pub enum Pages<'a> {
    Open(&'a Client),
    /// Each tool gets fresh pages of the first route that has it.
    App(&'a App, &'a [Route]),
}

pub struct Subject {
    pub tool: Tool,
    pub route: Route,
}

#[derive(Default)]
pub struct Plan {
    pub subjects: Vec<Subject>,
    /// Names, each with its reason.
    pub left_out: Vec<(String, &'static str)>,
    /// What we stopped waiting for while a page loaded.
    pub warnings: Vec<String>,
}

pub struct ToolReport<'a> {
    pub subject: &'a Subject,
    pub calls: usize,
    pub successes: usize,
    pub timeouts: usize,
    pub found: Vec<Found>,
    /// Why it did not get all its inputs.
    pub failure: Option<String>,
}

pub struct Found {
    pub finding: Finding,
    /// The one with the smallest input.
    pub call: Call,
    /// Where that input breaks the schema, or a format.
    pub problems: Vec<Problem>,
}

impl Pages<'_> {
    fn client(&self) -> &Client {
        match self {
            Self::Open(client) => client,
            Self::App(app, _) => app.client(),
        }
    }

    /// Chooses the tools, and calls none.
    pub async fn plan(&self, scope: &Scope, options: &Options) -> Result<Plan> {
        let (mut plan, mut offered) = (Plan::default(), Vec::<Subject>::new());
        let mut offer = |tools: Vec<Tool>, route: &Route| {
            for tool in tools {
                if !offered.iter().any(|it| (&it.tool.origin, &it.tool.definition) == (&tool.origin, &tool.definition))
                {
                    offered.push(Subject { tool, route: route.clone() });
                }
            }
        };
        match self {
            Self::Open(client) => offer(client.send(Tools { scope: scope.clone() }).await?, &Route::default()),
            Self::App(app, routes) => {
                for route in *routes {
                    let page = app.open(route).await?;
                    let scope = Scope { page: Some(page.id.clone()), ..scope.clone() };
                    offer(app.client().send(Tools { scope }).await?, route);
                    plan.warnings.extend(page.gave_up.as_ref().map(|it| it.message.clone()));
                    app.release(page).await;
                }
            }
        }

        let names: Vec<_> = offered.iter().map(|it| it.tool.definition.name.as_str()).collect();
        if names.is_empty() {
            return Err(Error::not_found("There are no tools to fuzz. For a page, `webmcp doctor` says why."));
        }
        if let Some(unknown) = options.tools.iter().find(|name| !names.contains(&name.as_str())) {
            let advice = intended_word(unknown, &names).map(|name| format!("Did you mean \"{name}\"?"));
            let advice = advice.unwrap_or("If it comes late, wait for it with --wait-for.".into());
            return Err(Error::not_found(format!("There is no tool named \"{unknown}\". {advice}")));
        }
        for subject in offered {
            let definition = &subject.tool.definition;
            let reason = match options.tools.contains(&definition.name) {
                false if !options.tools.is_empty() => continue,
                _ if definition.waits_for_person() => "forms that wait for a person",
                _ if subject.tool.rule == Some(Policy::Deny) => "denied by a rule",
                false if !is_harmless(&subject.tool) => "not read-only, and not named with --tool",
                _ => {
                    plan.subjects.push(subject);
                    continue;
                }
            };
            plan.left_out.push((definition.name.clone(), reason));
        }
        Ok(plan)
    }

    /// Tools that change things come last, and one at a time.
    pub fn run<'a>(&'a self, plan: &'a Plan, options: &'a Options) -> impl Stream<Item = ToolReport<'a>> {
        let (harmless, others): (Vec<_>, Vec<_>) = plan.subjects.iter().partition(|it| is_harmless(&it.tool));
        let run = |subjects, at_once| stream::iter(subjects).map(|it| self.run_tool(it, options)).buffered(at_once);
        run(harmless, if matches!(self, Self::App(..)) { TOOLS_AT_ONCE } else { 1 }).chain(run(others, 1))
    }

    async fn run_tool<'a>(&'a self, subject: &'a Subject, options: &'a Options) -> ToolReport<'a> {
        let mut report = ToolReport { subject, calls: 0, successes: 0, timeouts: 0, found: Vec::new(), failure: None };
        let mut search = match Oracle::new(&subject.tool.definition.input_schema) {
            Ok(oracle) => Search::new(Runner::new(self, subject), oracle, options),
            Err(fault) => return ToolReport { failure: Some(fault.to_string()), ..report },
        };
        report.failure = search.run().await.err().map(|error| error.message);
        search.runner.release().await;
        (report.calls, report.timeouts) = (search.runner.calls, search.timeouts.values().sum());
        ToolReport { successes: search.successes, found: search.findings(), ..report }
    }
}

fn is_harmless(tool: &Tool) -> bool {
    let warns = ["consequentialHint", "destructiveHint"].iter().any(|hint| tool.definition.has_annotation(hint));
    tool.definition.is_read_only() && !warns
}
