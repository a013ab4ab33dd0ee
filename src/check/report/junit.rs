use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Issue, issues, parts};
use crate::api::{CaseStatus, CheckReport, Context, Location, Result, Severity};

/// A test suite each for the routes, the findings and the contract, one for each suite file, and one for the evals.
pub fn junit(report: &CheckReport) -> Result<String> {
    let mut xml = Report::new("webmcp check");
    xml.set_time(duration(report.duration_ms));
    let issues = issues(report);
    let mut route_tests = Some(report.routes.iter().map(|route| {
        let mut test = TestCase::new(&route.name, route.failure.as_deref().map_or(TestCaseStatus::success(), failure));
        test.set_time(duration(route.duration_ms));
        if !route.tools.is_empty() {
            test.set_system_out(format!("Tools: {}", route.tools.join(", ")));
        }
        located(test, &route.location)
    }));
    for part in parts(report).into_iter().take_while(|part| part.name != "Cases") {
        let (errors, others): (Vec<_>, Vec<_>) =
            issues.iter().filter(|issue| issue.part == part.name).partition(|issue| issue.severity == Severity::Error);
        let failed = |issue: &Issue| located(TestCase::new(&issue.title, failure(&issue.message)), &issue.location);
        let mut tests: Vec<_> =
            route_tests.take().into_iter().flatten().chain(errors.into_iter().map(failed)).collect();
        if tests.is_empty() {
            let ran = part.status != CaseStatus::Skipped;
            let mut status = if ran { TestCaseStatus::success() } else { TestCaseStatus::skipped() };
            status.set_message(part.summary);
            tests.push(TestCase::new(part.name, status));
        }
        let mut suite = suite(part.name, tests);
        if !others.is_empty() {
            suite.set_system_out(
                others.iter().map(|it| format!("{}\n{}\n\n", it.title, it.message)).collect::<String>(),
            );
        }
        xml.add_test_suite(suite);
    }
    for cases in report.cases.chunk_by(|a, b| a.id.suite == b.id.suite) {
        let tests = cases.iter().map(|it| located(crate::suite::junit_case(&it.case), &it.location));
        xml.add_test_suite(suite(&cases[0].id.suite, tests.collect()));
    }
    xml.add_test_suites(report.evals.iter().map(|evals| crate::eval::junit_suite("Evals", evals)));
    xml.to_string().context("Cannot write JUnit XML")
}

fn suite(name: &str, mut tests: Vec<TestCase>) -> TestSuite {
    tests.iter_mut().for_each(|test| _ = test.set_classname(name));
    let mut suite = TestSuite::new(name);
    suite.set_time(tests.iter().filter_map(|test| test.time).sum()).add_test_cases(tests);
    suite
}

fn failure(message: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Failure);
    status.set_message(message.lines().next().unwrap_or_default()).set_description(message);
    status
}

fn located(mut test: TestCase, location: &Option<Location>) -> TestCase {
    if let Some(Location { file, line }) = location {
        test.extra.extend([("file".into(), file.into()), ("line".into(), line.to_string().into())]);
    }
    test
}

fn duration(milliseconds: f64) -> Duration {
    Duration::from_secs_f64(milliseconds / 1000.0)
}
