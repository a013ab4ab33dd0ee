//! An eval's outcome in words, for the terminal and for reports.

use indexmap::IndexMap;

use crate::api::{Confusion, EvalCase, EvalCause, EvalReport, EvalRun, Score, ToolChoice};
use crate::report::text::{clip, count};

const SAID_CHARS: usize = 500;
/// The runs of a case may each fail with other arguments.
const MAX_FAILURES: usize = 5;

impl std::fmt::Display for EvalCause {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&crate::text::words(&crate::json::name_of(self)).join(" "))
    }
}

/// It is 100% only if every run passed, and 0% only if none did.
pub fn percent(rate: f64) -> String {
    let whole = (rate * 100.0).round();
    format!("{}%", if rate > 0.0 && rate < 1.0 { whole.clamp(1.0, 99.0) } else { whole })
}

/// Such as `67% (21–94%)`.
pub fn rate(score: &Score) -> String {
    score.pass_rate.zip(score.interval).map_or("not scored".into(), |(rate, interval)| within(rate, interval))
}

pub fn within(rate: f64, [low, high]: [f64; 2]) -> String {
    format!("{} ({:.0}–{:.0}%)", percent(rate), low * 100.0, high * 100.0)
}

pub fn summary(report: &EvalReport) -> String {
    let Score { passed_runs, scored_runs, .. } = report.score;
    let mut parts = vec![match scored_runs {
        0 => "no run was scored".into(),
        _ => format!("{passed_runs} of {} passed, {}", count(scored_runs, "run"), rate(&report.score)),
    }];
    parts.extend((report.min_pass < 1.0).then(|| format!("{}% needed", (report.min_pass * 1e4).round() / 100.0)));
    let skipped = report.cases.iter().filter(|case| case.skipped.is_some()).count();
    let unscored = report.cases.iter().filter(|case| case.score.scored_runs == 0).count() - skipped;
    let numbers = [(unscored, "case", " not scored"), (skipped, "case", " skipped")].into_iter();
    let numbers = numbers.filter(|_| scored_runs > 0).chain([(report.provider_errors, "provider error", "")]);
    parts.extend(numbers.filter(|it| it.0 > 0).map(|(number, noun, state)| count(number, noun) + state));
    parts.join("; ")
}

/// The runs of a case that failed in one way.
pub struct Failure<'a> {
    pub cause: EvalCause,
    pub reason: &'a str,
    pub runs: usize,
    /// The first of them.
    pub example: &'a EvalRun,
}

impl Failure<'_> {
    pub fn heading(&self) -> String {
        format!("{} in {}", self.cause, count(self.runs, "run"))
    }

    pub fn said(&self) -> Option<String> {
        let text = self.example.text.split_whitespace().collect::<Vec<_>>().join(" ");
        (!text.is_empty()).then(|| format!("The model said: {}", clip(&text, SAID_CHARS)))
    }
}

/// The most frequent first. Past a few, those with one cause are counted together.
pub fn failures(case: &EvalCase) -> Vec<Failure<'_>> {
    let group = |by_reason: bool| {
        let mut groups = IndexMap::new();
        for (cause, run) in case.runs.iter().filter_map(|run| Some((run.cause?, run))) {
            let reason = run.reason.as_deref().unwrap_or_default();
            let blank = Failure { cause, reason, runs: 0, example: run };
            groups.entry((cause, by_reason.then_some(reason))).or_insert(blank).runs += 1;
        }
        groups.sorted_by(|_, a, _, b| b.runs.cmp(&a.runs)).map(|(_, failure)| failure).collect::<Vec<_>>()
    };
    Some(group(true)).filter(|groups| groups.len() <= MAX_FAILURES).unwrap_or_else(|| group(false))
}

/// A case's outcome as plain lines.
pub fn details(case: &EvalCase) -> String {
    let Score { passed_runs, scored_runs, .. } = case.score;
    let mut lines = vec![match scored_runs {
        0 => "No run was scored.".into(),
        _ => format!("{passed_runs} of {} passed, {}.", count(scored_runs, "run"), rate(&case.score)),
    }];
    for failure in failures(case) {
        lines.extend([format!("{}: {}", failure.heading(), failure.reason)].into_iter().chain(failure.said()));
    }
    lines.join("\n")
}

/// The choices that were not the expected one.
pub fn mistakes(report: &EvalReport) -> impl Iterator<Item = &Confusion> {
    report.confusion.iter().filter(|it| it.choice.expected != it.choice.called)
}

impl ToolChoice {
    /// The expected tool and the called one.
    pub fn names(&self) -> [&str; 2] {
        [&self.expected, &self.called].map(|tool| tool.as_deref().unwrap_or(NO_CALL))
    }
}

pub const NO_CALL: &str = "(no call)";
