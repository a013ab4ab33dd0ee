//! Puts two evals side by side, and says whether their difference is more than noise.

use std::collections::{HashMap, VecDeque};
use std::path::Path;

use super::stats::{self, Direction, LEVEL, Tally};
use super::words::percent;
use crate::api::{ComparedCase, Error, EvalCase, EvalComparison, EvalReport, EvalVerdict, PassRate, Result};
use crate::json;
use crate::report::text::count;
use crate::text::clip;

const MAX_REPORT_BYTES: usize = 1 << 30;

/// Reads what `eval --json` printed.
pub fn read_report(path: &Path) -> Result<EvalReport> {
    json::parse(&json::read_text(path, MAX_REPORT_BYTES)?).map_err(|cause| {
        let (path, cause) = (path.display(), cause.to_string());
        let advice = "Save what `webmcp eval` prints with --json, for one model";
        Error::bad_input(format!("{path} is not the report of an eval: {}. {advice}.", clip(&cause, 200)))
    })
}

pub fn compare(old: &EvalReport, new: &EvalReport) -> Result<EvalComparison> {
    compare_for(Direction::Either, old, new)
}

/// Fails if the two have scored no case in common.
pub(crate) fn compare_for(direction: Direction, old: &EvalReport, new: &EvalReport) -> Result<EvalComparison> {
    let Matched { names, pairs, unmatched } = Matched::of(old, new);
    if pairs.is_empty() {
        return Err(Error::bad_input(
            "The two evals have scored no case in common, so they cannot be compared. Run both on the same suite.",
        ));
    }
    let found = stats::difference(&pairs, direction);
    let verdict = match found {
        _ if found.p_cases <= LEVEL => better_if(found.mean > 0.0),
        _ if found.p_runs <= LEVEL => EvalVerdict::Mixed,
        _ => EvalVerdict::Noise,
    };
    let cases = names.into_iter().zip(&pairs).zip(stats::changed(&pairs)).map(|((name, [old, new]), has_changed)| {
        let verdict = if has_changed { better_if(new.rate() > old.rate()) } else { EvalVerdict::Noise };
        ComparedCase { name, old: rate_of_case(*old), new: rate_of_case(*new), verdict }
    });
    let cases: Vec<_> = cases.collect();
    // Gains and losses can cancel out in the total.
    let has_changed = cases.iter().any(|case| case.verdict != EvalVerdict::Noise);
    let verdict = if verdict == EvalVerdict::Noise && has_changed { EvalVerdict::Mixed } else { verdict };
    let [old, new] = [0, 1].map(|side| rate_of_suite(pairs.iter().map(|pair| pair[side]).collect()));
    let (p_runs, p_cases) = (found.p_runs, found.p_cases);
    let comparison = EvalComparison { old, new, verdict, p_runs, p_cases, summary: String::new(), cases, unmatched };
    Ok(EvalComparison { summary: summary(&comparison, direction), ..comparison })
}

#[derive(Default)]
struct Matched {
    names: Vec<String>,
    pairs: Vec<[Tally; 2]>,
    unmatched: Vec<String>,
}

impl Matched {
    /// A case with another prompt or expectation is another case, whatever its name.
    fn of(old: &EvalReport, new: &EvalReport) -> Self {
        let mut waiting = HashMap::<_, VecDeque<_>>::new();
        for case in old.cases.iter().filter(|case| case.skipped.is_none()) {
            waiting.entry((&case.name, &case.prompt, &case.expected)).or_default().push_back(case);
        }
        let mut matched = Self::default();
        for case in new.cases.iter().filter(|case| case.skipped.is_none()) {
            let earlier = waiting.get_mut(&(&case.name, &case.prompt, &case.expected)).and_then(VecDeque::pop_front);
            match earlier.and_then(tally).zip(tally(case)) {
                Some(pair) => {
                    matched.names.push(case.name.clone());
                    matched.pairs.push(pair.into());
                }
                None => matched.unmatched.push(case.name.clone()),
            }
        }
        matched.unmatched.extend(waiting.into_values().flatten().map(|case| case.name.clone()));
        matched.unmatched.sort();
        matched.unmatched.dedup();
        matched
    }
}

/// It counts the runs themselves, since the totals of a saved report may have been edited.
fn tally(case: &EvalCase) -> Option<Tally> {
    let scored = || case.runs.iter().filter(|run| run.error.is_none());
    Some(Tally { passed: scored().filter(|run| run.passed).count(), runs: scored().count() }).filter(|it| it.runs > 0)
}

fn better_if(has_risen: bool) -> EvalVerdict {
    if has_risen { EvalVerdict::Better } else { EvalVerdict::Worse }
}

fn rate_of_case(tally @ Tally { passed, runs }: Tally) -> PassRate {
    PassRate { passed, runs, pass_rate: tally.rate(), interval: stats::interval(passed, runs) }
}

fn rate_of_suite(tallies: Vec<Tally>) -> PassRate {
    let rates: Vec<_> = tallies.iter().map(|tally| tally.rate()).collect();
    PassRate {
        passed: tallies.iter().map(|tally| tally.passed).sum(),
        runs: tallies.iter().map(|tally| tally.runs).sum(),
        pass_rate: rates.iter().sum::<f64>() / rates.len() as f64,
        interval: stats::suite_interval(&rates),
    }
}

fn summary(EvalComparison { old, new, verdict, p_runs, p_cases, cases, .. }: &EvalComparison, to: Direction) -> String {
    let rose = cases.iter().filter(|case| case.new.pass_rate > case.old.pass_rate).count();
    let fell = cases.iter().filter(|case| case.new.pass_rate < case.old.pass_rate).count();
    let ([from, until], all) = ([old, new].map(|side| percent(side.pass_rate)), count(cases.len(), "case"));
    let facts = format!("The pass rate goes from {from} to {until}, with {rose} up and {fell} down of {all}");
    let p = |p: f64| if p < 0.001 { "p < 0.001".into() } else { format!("p = {p:.3}") };
    let needed = format!("It takes at least {} cases that move the same way.", to.fewest_cases());
    match verdict {
        EvalVerdict::Better => format!("{facts}. That is really better ({}).", p(*p_cases)),
        EvalVerdict::Worse => format!("{facts}. That is really worse ({}).", p(*p_cases)),
        EvalVerdict::Mixed => format!(
            "{facts}. These cases really differ, but too few agree to say that others would ({}). {needed}",
            p(*p_cases)
        ),
        EvalVerdict::Noise if rose + fell == 0 => format!("{facts}. There is no difference beyond noise."),
        EvalVerdict::Noise if to == Direction::Gain && new.pass_rate <= old.pass_rate => {
            format!("{facts}. That is no gain.")
        }
        EvalVerdict::Noise => format!("{facts}. That may be only noise ({}). {needed}", p(*p_runs)),
    }
}
