//! Gathers runs into a report as they end, redacts them, and tells the listener.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use indexmap::IndexMap;

use super::plan::Plan;
use super::run::Finished;
use super::{Options, Subject, summary};
use crate::api::*;
use crate::app::Route;
use crate::model::{Model, tokens};
use crate::redact::SuiteSecrets;
use crate::suite::Case;

/// A provider that fails this many runs in a row, of more than one case, is taken to be down.
const MAX_ERRORS_IN_A_ROW: usize = 5;

pub struct Progress<'a, F> {
    report: EvalReport,
    plans: &'a [Plan<'a>],
    on_event: F,
    started: Instant,
    secrets: SuiteSecrets,
    /// A run has shown a secret that was not known at the start.
    has_late_secret: bool,
    /// Each distinct offer, with its redacted copy.
    offers: Vec<[Arc<Offer>; 2]>,
    /// The page's own definitions, by name.
    definitions: IndexMap<String, Arc<Definition>>,
    done: usize,
    total: usize,
    ended_cases: usize,
    /// The case of each provider's error since the last scored run.
    errors_in_a_row: Vec<usize>,
}

impl<'a, F: FnMut(EvalEvent)> Progress<'a, F> {
    pub fn start(
        model: &Model,
        subject: &Subject,
        cases: &[Case],
        plans: &'a [Plan<'a>],
        options: &Options,
        mut on_event: F,
    ) -> Self {
        let mut url = subject.app().and_then(|app| app.target().url_of(&Route::default()).ok());
        let mut secrets = SuiteSecrets::new(cases, url.as_deref().unwrap_or_default());
        secrets.learn_texts(&options.secrets);
        secrets.learn_texts(subject.app().map(|app| app.secrets()).unwrap_or_default());
        let mut cases: Vec<_> = plans.iter().map(blank).collect();
        cases.iter_mut().for_each(|case| secrets.redactor().eval_case(case));
        url.iter_mut().for_each(|url| _ = secrets.redactor().text(url));

        let (runs_per_case, min_pass) = (options.runs, options.min_pass);
        let report = EvalReport { model: model.name(), url, runs_per_case, min_pass, cases, ..EvalReport::default() };
        on_event(EvalEvent::Started { report: report.clone().into() });
        Self {
            total: plans.iter().filter(|plan| plan.skipped.is_none()).count() * options.runs,
            report,
            plans,
            on_event,
            started: Instant::now(),
            secrets,
            has_late_secret: false,
            offers: Vec::new(),
            definitions: IndexMap::new(),
            done: 0,
            ended_cases: 0,
            errors_in_a_row: Vec::new(),
        }
    }

    /// Returns the reason to stop, if the runs that are left would fail in the same way.
    pub fn add(&mut self, case: usize, Finished { mut run, definitions, warning }: Finished) -> Option<String> {
        if self.secrets.learn_run(&run) {
            self.has_late_secret = true;
            self.secrets.redactor().eval_case(&mut self.report.cases[case]);
        }
        self.redact(&mut run);
        for definition in definitions {
            self.definitions.entry(definition.name.clone()).or_insert(definition);
        }
        self.report.warnings.extend(warning.filter(|warning| !self.report.warnings.contains(warning)));
        let fatal = self.fatal_error(case, &run);

        self.done += 1;
        let entry = &mut self.report.cases[case];
        entry.runs.insert(entry.runs.partition_point(|other| other.index < run.index), run.clone());
        entry.score = summary::case_score(&entry.runs);
        let (score, done, total) = (entry.score, self.done, self.total);
        (self.on_event)(EvalEvent::RunEnded { case, run: run.into(), score, done, total });
        let runs = self.report.runs_per_case;
        self.end_cases(|case| case.skipped.is_some() || case.runs.len() == runs);
        fatal
    }

    pub async fn finish(mut self, error: Option<String>) -> EvalReport {
        self.end_cases(|_| true);
        self.report.error = error;
        self.report.tools = self.tools().await;
        self.report.warnings.extend(summary::warnings(self.plans, &self.offers, &self.report));
        if self.has_late_secret {
            let mut cases = std::mem::take(&mut self.report.cases);
            self.offers.clear();
            for case in &mut cases {
                self.secrets.redactor().eval_case(case);
                case.runs.iter_mut().for_each(|run| self.redact(run));
            }
            self.report.cases = cases;
        }
        let (mut report, redactor) = (self.report, self.secrets.redactor());
        report.error.iter_mut().chain(&mut report.warnings).for_each(|text| _ = redactor.text(text));
        report.tools.iter_mut().for_each(|tool| redactor.described(&mut tool.description, &mut tool.input_schema));
        report.duration_ms = self.started.elapsed().as_secs_f64() * 1000.0;
        summary::complete(&mut report);
        report
    }

    fn redact(&mut self, run: &mut EvalRun) {
        let redactor = self.secrets.redactor();
        redactor.run(run);
        for offer in &mut run.transcript.offers {
            let is_same = |[original, _]: &[Arc<Offer>; 2]| Arc::ptr_eq(original, offer) || original == offer;
            let at = self.offers.iter().position(is_same).unwrap_or_else(|| {
                let mut clean = offer.clone();
                redactor.offer(&mut clean);
                self.offers.push([offer.clone(), clean]);
                self.offers.len() - 1
            });
            *offer = self.offers[at][1].clone();
        }
    }

    fn fatal_error(&mut self, case: usize, run: &EvalRun) -> Option<String> {
        let Some(error) = run.error.as_ref().filter(|error| error.kind != ModelErrorKind::Context) else {
            self.errors_in_a_row.clear();
            return None;
        };
        self.errors_in_a_row.push(case);
        let (errors, cases) = (self.errors_in_a_row.len(), HashSet::<_>::from_iter(&self.errors_in_a_row).len());
        let is_down = errors >= MAX_ERRORS_IN_A_ROW && cases > 1 && self.done + 1 < self.total;
        match error.kind.is_fatal() {
            true => Some(error.message.clone()),
            false => is_down.then(|| format!("The provider failed {errors} runs in a row. {error}")),
        }
    }

    fn end_cases(&mut self, has_ended: impl Fn(&EvalCase) -> bool) {
        for case in self.report.cases[self.ended_cases..].iter().take_while(|case| has_ended(case)) {
            (self.on_event)(EvalEvent::CaseEnded { case: case.clone().into() });
            self.ended_cases += 1;
        }
    }

    async fn tools(&mut self) -> Vec<EvalTool> {
        let offered = self.offers.iter().flat_map(|[offer, _]| &offer.tools);
        let specs: IndexMap<_, _> = offered.map(|it| (&it.tool, &it.spec)).collect();
        let known = |(name, spec): (&String, &ToolSpec)| Some((self.definitions.get(name)?.clone(), spec.clone()));
        let tools: Vec<_> = specs.into_iter().filter_map(known).collect();
        let measure = |(definition, spec): (Arc<Definition>, ToolSpec)| {
            let Definition { name, description, input_schema, .. } = Arc::unwrap_or_clone(definition);
            EvalTool { name, description, input_schema, tokens: tokens::estimate(&spec) }
        };
        let measured = tokio::task::spawn_blocking(move || tools.into_iter().map(measure).collect());
        let mut tools: Vec<_> = measured.await.unwrap_or_default();
        tools.sort_by_key(|tool| std::cmp::Reverse(tool.tokens));
        tools
    }
}

fn blank(plan: &Plan) -> EvalCase {
    EvalCase {
        index: plan.index,
        name: plan.case.name.clone(),
        prompt: plan.history.prompt().unwrap_or_default().into(),
        expected: plan.case.written.clone(),
        skipped: plan.skipped.map(Into::into),
        ..EvalCase::default()
    }
}
