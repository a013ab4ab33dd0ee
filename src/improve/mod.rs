//! Has a model propose better words for the tools from some failures, and measures them on the other cases.

mod changes;
mod proposal;
mod split;

use std::collections::HashSet;

use self::split::{Failure, fewest_failures};
use crate::api::*;
use crate::eval::stats::Direction;
use crate::eval::{self, Options, Subject};
use crate::model::Model;
use crate::report::text::count;
use crate::suite::{Case, Selection};
use crate::text::words;

/// A model whose first answer is of no use is told why, and asked once more.
const PROPOSAL_REQUESTS: usize = 2;
const MORE_CASES: &str = "Write more, or have `webmcp generate` add them";

/// It needs no model and no browser, and refuses a suite that is too small ever to show a gain.
pub fn plan(cases: &[Case], is_on_page: bool, options: &Options) -> Result<RequestPlan> {
    let cases = usable(cases, is_on_page, options)?.len();
    let steps = options.max_steps.unwrap_or(eval::default_max_steps(is_on_page));
    // Every case runs to find the failures, and all but the shown ones, at least one, on both sides.
    let runs = (cases + 2 * (cases - 1)) * options.runs;
    let detail = format!(
        "That is up to {runs} runs of {cases} cases with up to {} each, and {PROPOSAL_REQUESTS} for the proposal.",
        count(steps, "request")
    );
    Ok(crate::model::plan(runs * steps + PROPOSAL_REQUESTS, &detail))
}

/// Bad input is an error, before any request. It starts from the page's own words, whatever `options.overrides` holds.
pub async fn run(
    model: &Model,
    subject: &Subject<'_>,
    cases: &[Case],
    options: &Options,
    on_event: impl FnMut(ImproveEvent),
) -> Result<ImproveReport> {
    let usable = usable(cases, subject.app().is_some(), options)?;
    // An eval of some of the cases must still know the secrets of all.
    let secrets = cases.iter().flat_map(|case| &case.variables.values).chain(&options.secrets).cloned().collect();
    let selection = Selection { workers: options.selection.workers, ..Selection::default() };
    let options = Options { secrets, selection, ..options.clone() };
    let mut attempt = Attempt { model, subject, options, on_event, report: ImproveReport::default() };
    let ending = attempt.run(&usable).await;
    let (outcome, summary) = ending.unwrap_or_else(|error| (ImproveOutcome::Failed, error.message));
    Ok(ImproveReport { outcome, summary, ..attempt.report })
}

/// Cases with the same words count once, since a copy of a shown case is not held out.
fn usable(cases: &[Case], is_on_page: bool, options: &Options) -> Result<Vec<Case>> {
    let mut seen = HashSet::new();
    let selected = eval::select(cases, &options.selection)?.into_iter().map(|index| &cases[index]);
    let can_run = |case: &&Case| eval::has_messages(case) && (is_on_page || case.then.is_empty());
    let usable: Vec<_> = selected.filter(can_run).filter(|case| seen.insert(wording(case))).cloned().collect();
    if usable.len() < fewest_failures() {
        let has = format!("There are too few different cases for a model to run: {}", usable.len());
        return Err(Error::bad_input(too_few(&has, "")));
    }
    Ok(usable)
}

fn wording(case: &Case) -> Vec<Vec<String>> {
    let messages = case.messages.as_array().into_iter().flatten();
    messages.map(|message| words(&message.get("content").unwrap_or(message).to_string())).collect()
}

fn too_few(finding: &str, option: &str) -> String {
    let (all, held_out) = (fewest_failures(), fewest_failures() - 1);
    format!(
        "{finding}. To tell a gain from noise, it takes {all} that fail: one to learn from, and {held_out} to measure on. \
         {MORE_CASES}{option}. To try words of your own, use `webmcp eval --override`."
    )
}

struct Attempt<'a, F> {
    model: &'a Model,
    subject: &'a Subject<'a>,
    options: Options,
    on_event: F,
    report: ImproveReport,
}

impl<F: FnMut(ImproveEvent)> Attempt<'_, F> {
    async fn run(&mut self, cases: &[Case]) -> Result<(ImproveOutcome, String)> {
        let first = self.eval(ImproveStage::FindingFailures, cases, Overrides::default()).await?;
        let failures = split::failures(&first.cases);
        if failures.is_empty() {
            return Ok((ImproveOutcome::NothingToImprove, nothing_to_improve(&first)));
        }
        if failures.len() < fewest_failures() {
            return Ok((ImproveOutcome::TooFewFailures, too_few_failures(&failures, cases.len())));
        }
        let shown = split::shown(&failures);
        let is_held_out = |case: &&EvalCase| shown.iter().all(|failure| failure.case.index != case.index);
        self.report.shown = shown.iter().map(|failure| failure.case.name.clone()).collect();
        self.report.held_out = first.cases.iter().filter(is_held_out).map(|case| case.name.clone()).collect();
        let held_out: Vec<_> = first.cases.iter().filter(is_held_out).map(|case| cases[case.index].clone()).collect();

        let tools: Vec<_> = first.tools.iter().map(definition).collect();
        let Some(mut overrides) = self.propose(&shown, &tools).await? else {
            let summary = "The model proposed nothing that can be used. Run it again, or choose a larger model.";
            return Ok((ImproveOutcome::NoProposal, summary.into()));
        };
        overrides.0.iter_mut().for_each(|(tool, changes)| changes.optional = !is_offered_at_first(tool, &first));
        // The first runs chose these cases, so their bad luck would count as a gain. The old words run afresh.
        let old = self.eval(ImproveStage::MeasuringOld, &held_out, Overrides::default()).await?;
        let new = self.eval(ImproveStage::MeasuringNew, &held_out, overrides.clone()).await?;
        let comparison = self.report.comparison.insert(eval::compare_for(Direction::Gain, &old, &new)?);

        let measured = format!(
            "It was measured on the {} that it never saw. {}",
            count(held_out.len(), "case"),
            comparison.summary
        );
        if comparison.verdict != EvalVerdict::Better {
            let advice = format!(
                "Run it again for another proposal. More cases show a smaller gain: {}.",
                MORE_CASES.to_lowercase()
            );
            return Ok((
                ImproveOutcome::NotBetter,
                format!("The proposal is not shown to be better. {measured} {advice}"),
            ));
        }
        self.report.changes = changes::of(&overrides, &tools);
        self.report.diff = Some(changes::diff(&self.report.changes));
        self.report.overrides = Some(overrides);
        Ok((ImproveOutcome::Better, format!("The proposal is better. {measured}")))
    }

    /// Fails unless every case was scored, since the missing ones may be those that a proposal breaks.
    async fn eval(&mut self, stage: ImproveStage, cases: &[Case], overrides: Overrides) -> Result<EvalReport> {
        (self.on_event)(ImproveEvent { stage, done: 0, total: cases.len() * self.options.runs });
        let tell = |event| {
            if let EvalEvent::RunEnded { done, total, .. } = event {
                (self.on_event)(ImproveEvent { stage, done, total });
            }
        };
        let options = Options { overrides, ..self.options.clone() };
        let report = eval::run(self.model, self.subject, cases, &options, tell).await?;
        self.report.usage += report.usage;
        let unscored = report.cases.iter().find(|case| case.score.scored_runs == 0).map(|case| {
            let error = case.runs.iter().find_map(|run| run.error.as_ref()).map_or("", |error| &error.message);
            format!("No run of \"{}\" could be scored. {error}", case.name)
        });
        report.error.clone().or(unscored).map_or(Ok(report), |message| Err(Error::failed(message)))
    }

    async fn propose(&mut self, shown: &[Failure<'_>], tools: &[Definition]) -> Result<Option<Overrides>> {
        (self.on_event)(ImproveEvent { stage: ImproveStage::Proposing, done: 0, total: 1 });
        let mut prompt = proposal::prompt(shown, tools);
        for _ in 0..PROPOSAL_REQUESTS {
            let reply = self.options.stop.run_until_cancelled(self.model.reply(&prompt, |_| {})).await;
            let reply = reply.ok_or_else(|| Error::failed(eval::STOPPED))??;
            self.report.usage += reply.usage;
            let (overrides, notes) = proposal::read(&reply.text, tools);
            let correction = format!("{} Answer again, with a JSON array as before.", notes.join(" "));
            self.report.notes.extend(notes);
            if !overrides.0.is_empty() {
                return Ok(Some(overrides));
            }
            prompt.messages.extend([reply.message(), Message::user(correction)]);
        }
        Ok(None)
    }
}

fn definition(tool: &EvalTool) -> Definition {
    let EvalTool { name, description, input_schema, .. } = tool.clone();
    Definition { name, description, input_schema, ..Definition::default() }
}

/// A page may register a tool only after a call.
fn is_offered_at_first(tool: &str, report: &EvalReport) -> bool {
    let offers = report.cases.iter().flat_map(|case| &case.runs).filter_map(|run| run.transcript.offers.first());
    offers.flat_map(|offer| &offer.tools).any(|offered| offered.tool == tool)
}

fn nothing_to_improve(report: &EvalReport) -> String {
    match report.score.passed_runs == report.score.scored_runs {
        true => "Every run passes, so there is nothing to improve.".into(),
        false => "The runs that fail do so because a tool is absent or fails, which no wording repairs. `webmcp eval` shows them.".into(),
    }
}

fn too_few_failures(failures: &[Failure], cases: usize) -> String {
    let tools = failures.iter().filter_map(|failure| failure.run.choices.last()?.expected.as_deref());
    let tools = Vec::from_iter(tools.collect::<indexmap::IndexSet<_>>()).join(", ");
    let option = if tools.is_empty() { tools } else { format!(", with --tool for {tools}") };
    too_few(&format!("Too few cases fail: {} of {cases}", failures.len()), &option)
}
