use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::words;
use crate::api::{CaseStatus, Context, EvalCase, EvalReport, Result};

/// The report as JUnit XML, under the suite's name.
pub fn junit(name: &str, report: &EvalReport) -> Result<String> {
    Report::new("webmcp eval").add_test_suite(junit_suite(name, report)).to_string().context("Cannot write JUnit XML")
}

/// A test for each case. It has a failure or an error if, and only if, the eval has failed.
pub fn junit_suite(name: &str, report: &EvalReport) -> TestSuite {
    let mut tests: Vec<_> = report.cases.iter().map(|case| test(case, report.passed)).collect();
    let is_unscored = report.score.scored_runs == 0;
    if let Some(error) = report.error.clone().or_else(|| is_unscored.then(|| words::summary(report))) {
        tests.push(TestCase::new("The eval could not finish", failed(NonSuccessKind::Error, error)));
    }
    tests.iter_mut().for_each(|test| _ = test.set_classname(name));
    let mut suite = TestSuite::new(name);
    suite.set_time(duration(report.duration_ms)).add_property(("model", report.model.as_str())).add_test_cases(tests);
    suite
}

fn test(case: &EvalCase, reaches_minimum: bool) -> TestCase {
    let status = match case.status() {
        CaseStatus::Skipped => {
            let mut status = TestCaseStatus::skipped();
            status.set_message(case.skipped.clone().unwrap_or_default());
            status
        }
        CaseStatus::Failed if case.score.scored_runs == 0 => failed(NonSuccessKind::Error, words::details(case)),
        CaseStatus::Failed if !reaches_minimum => failed(NonSuccessKind::Failure, words::details(case)),
        _ => TestCaseStatus::success(),
    };
    let mut test = TestCase::new(&case.name, status);
    if !case.runs.is_empty() {
        test.set_time(duration(case.runs.iter().map(|run| run.duration_ms).sum())).set_system_out(words::details(case));
    }
    if let Some(location) = &case.location {
        test.extra
            .extend([("file".into(), (&location.file).into()), ("line".into(), location.line.to_string().into())]);
    }
    test
}

fn failed(kind: NonSuccessKind, details: String) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(details.lines().take(2).collect::<Vec<_>>().join(" ")).set_description(details);
    status
}

fn duration(milliseconds: f64) -> Duration {
    Duration::from_secs_f64(milliseconds / 1000.0)
}
