use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::api::{Call, CaseReport, CaseStatus, Context, DiffSide, Result, StepReport, SuiteReport};
use crate::redact::{Redactor, Secrets};

/// The report as JUnit XML, under the suite's name and without secrets.
pub fn junit(name: &str, report: &SuiteReport) -> Result<String> {
    let mut secrets = Secrets::default();
    let steps = report.cases.iter().flat_map(|case| &case.steps);
    steps.for_each(|step| secrets.learn(call(step, &report.url)));
    let mut redactor = Redactor::new(secrets);
    let mut url = report.url.clone();
    redactor.text(&mut url);

    let mut suite = TestSuite::new(name);
    suite.set_time(report.cases.iter().map(duration).sum()).add_property(("url", url.as_str()));
    for case in &report.cases {
        let mut status = match case.status {
            CaseStatus::Passed => TestCaseStatus::success(),
            CaseStatus::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            CaseStatus::Skipped => TestCaseStatus::skipped(),
        };
        let mut title = case.name.clone();
        redactor.text(&mut title);
        if let Some(step @ StepReport { failure: Some(failure), .. }) = case.steps.last() {
            let (mut call, mut failure, mut diff) = (call(step, &report.url), failure.clone(), diff(step));
            redactor.call(&mut call, &mut [&mut title, &mut failure, &mut diff]);
            let details = format!("{} {}{diff}", step.tool, call.input);
            status.set_message(format!("{}: {failure}", step.tool)).set_description(details);
        }
        let mut entry = TestCase::new(title, status);
        entry.set_classname(name).set_time(duration(case));
        suite.add_test_case(entry);
    }
    Report::new("webmcp").add_test_suite(suite).to_string().context("Cannot write JUnit XML")
}

fn duration(case: &CaseReport) -> Duration {
    Duration::from_secs_f64(case.duration_ms / 1000.0)
}

fn call(step: &StepReport, url: &str) -> Call {
    let StepReport { tool, input, output, definition, .. } = step.clone();
    Call { tool, input, output, definition, url: url.into(), ..Call::default() }
}

fn diff(step: &StepReport) -> String {
    let lines = step.diff.iter().map(|line| match line.side {
        DiffSide::Old => format!("\n- {}", line.text),
        DiffSide::New => format!("\n+ {}", line.text),
        DiffSide::Both | DiffSide::Gap => format!("\n  {}", line.text),
    });
    lines.collect()
}
