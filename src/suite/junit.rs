use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::api::{CaseReport, CaseStatus, Context, DiffSide, Result, StepReport, SuiteReport};

/// The report as JUnit XML, under the suite's name.
pub fn junit(name: &str, report: &SuiteReport) -> Result<String> {
    let mut suite = TestSuite::new(name);
    suite.set_time(report.cases.iter().map(duration).sum()).add_property(("url", report.url.as_str()));
    for case in &report.cases {
        let mut status = match case.status {
            CaseStatus::Passed => TestCaseStatus::success(),
            CaseStatus::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            CaseStatus::Skipped => TestCaseStatus::skipped(),
        };
        if let Some(reason) = case.reason() {
            let details = case.failed_step().map(|step| format!("{} {}{}", step.tool, step.input, diff(step)));
            status.set_description(details.unwrap_or(reason.clone())).set_message(reason);
        }
        let mut entry = TestCase::new(&case.name, status);
        entry.set_classname(name).set_time(duration(case));
        suite.add_test_case(entry);
    }
    Report::new("webmcp").add_test_suite(suite).to_string().context("Cannot write JUnit XML")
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
