use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::api::{CaseReport, CaseStatus, Context, DiffSide, Result, StepReport, SuiteReport};

/// The report as JUnit XML, under the suite's name.
pub fn junit(name: &str, report: &SuiteReport) -> Result<String> {
    let mut suite = TestSuite::new(name);
    suite.set_time(report.cases.iter().map(duration).sum()).add_property(("url", report.url.as_str()));
    for mut case in report.cases.iter().map(junit_case) {
        case.set_classname(name);
        suite.add_test_case(case);
    }
    Report::new("webmcp").add_test_suite(suite).to_string().context("Cannot write JUnit XML")
}

pub fn junit_case(case: &CaseReport) -> TestCase {
    let mut status = match case.status {
        CaseStatus::Passed => TestCaseStatus::success(),
        CaseStatus::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
        CaseStatus::Skipped => TestCaseStatus::skipped(),
    };
    if let Some(reason) = case.reason() {
        status.set_description(failure_details(case).unwrap_or(reason.clone())).set_message(reason);
    }
    let mut entry = TestCase::new(&case.name, status);
    entry.set_time(duration(case));
    entry
}

/// The call that failed, and how its output differs.
pub fn failure_details(case: &CaseReport) -> Option<String> {
    case.failed_step().map(|step| format!("{} {}{}", step.tool, step.input, diff(step)))
}

fn duration(case: &CaseReport) -> Duration {
    Duration::from_secs_f64(case.duration_ms / 1000.0)
}

fn diff(step: &StepReport) -> String {
    let lines = step.diff.iter().map(|line| match line.side {
        DiffSide::Old => format!("\n- {}", line.text),
        DiffSide::New => format!("\n+ {}", line.text),
        DiffSide::Both | DiffSide::Gap => format!("\n  {}", line.text),
    });
    lines.collect()
}
