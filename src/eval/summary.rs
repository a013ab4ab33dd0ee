//! The figures of a report, from its runs.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::plan::Plan;
use super::stats;
use crate::api::{Confusion, EvalCause, EvalReport, EvalRun, Offer, Score};

/// A mean of rates may fall short of a minimum that it equals, by rounding.
const ROUNDING: f64 = 1e-9;

pub fn case_score(runs: &[EvalRun]) -> Score {
    let passed_runs = runs.iter().filter(|run| run.passed).count();
    let scored_runs = runs.iter().filter(|run| run.cause != Some(EvalCause::ProviderError)).count();
    let pass_rate = (scored_runs > 0).then(|| passed_runs as f64 / scored_runs as f64);
    Score {
        passed_runs,
        scored_runs,
        pass_rate,
        interval: pass_rate.map(|_| stats::interval(passed_runs, scored_runs)),
    }
}

pub fn complete(report: &mut EvalReport) {
    let runs = || report.cases.iter().flat_map(|case| &case.runs);
    let rates: Vec<_> = report.cases.iter().filter_map(|case| case.score.pass_rate).collect();
    let pass_rate = (!rates.is_empty()).then(|| rates.iter().sum::<f64>() / rates.len() as f64);
    report.score = Score {
        passed_runs: report.cases.iter().map(|case| case.score.passed_runs).sum(),
        scored_runs: report.cases.iter().map(|case| case.score.scored_runs).sum(),
        pass_rate,
        interval: pass_rate.map(|_| stats::suite_interval(&rates)),
    };
    report.provider_errors = runs().count() - report.score.scored_runs;
    report.retries = runs().flat_map(|run| &run.transcript.steps).map(|step| step.retries).sum();
    report.usage = runs().map(|run| run.transcript.usage()).sum();

    let mut counts = IndexMap::<_, usize>::new();
    runs().flat_map(|run| IndexSet::<_>::from_iter(&run.choices)).for_each(|it| *counts.entry(it).or_default() += 1);
    counts.sort_by(|_, a, _, b| b.cmp(a));
    report.confusion = counts.into_iter().map(|(choice, runs)| Confusion { choice: choice.clone(), runs }).collect();

    let is_whole =
        report.error.is_none() && rates.len() == report.cases.iter().filter(|it| it.skipped.is_none()).count();
    report.passed = is_whole && pass_rate.is_some_and(|rate| rate + ROUNDING >= report.min_pass);
}

/// What the model was never offered: it cannot have been misled by it, nor have called it.
pub fn warnings(plans: &[Plan], offers: &[[Arc<Offer>; 2]], report: &EvalReport) -> IndexSet<String> {
    let offers = || offers.iter().map(|[offer, _]| offer);
    let left_out = offers().flat_map(|offer| &offer.left_out);
    let mut warnings: IndexSet<_> = left_out.map(|it| format!("{} was not offered. {}", it.tool, it.reason)).collect();
    if report.error.is_none() {
        let offered: HashSet<_> = offers().flat_map(|offer| &offer.tools).map(|it| &it.tool).collect();
        let plans = || plans.iter().filter(|plan| plan.skipped.is_none());
        let forbidden = plans().flat_map(|plan| &plan.case.forbidden).map(|tool| (tool, "is forbidden"));
        let overridden = plans().take(1).flat_map(|plan| plan.options.overrides.0.keys());
        let named = forbidden.chain(overridden.map(|tool| (tool, "has an override")));
        let unknown = named.filter(|(tool, _)| !offered.contains(tool));
        warnings
            .extend(unknown.map(|(tool, what)| format!("{tool} {what}, but no run was offered it. Check its name.")));
    }
    warnings
}
