//! One self-contained page, with no script. The template escapes all that it is given.

use askama::Template;
use serde_json::Value;

use super::matrix::Matrix;
use super::parts;
use crate::api::{
    CaseStatus, CheckCase, CheckReport, Context, DiffSide, EvalCause, EvalRun, Result, Severity, VERSION,
};
use crate::eval::words;
use crate::hidden::visible;
use crate::json::name_of;
use crate::report::text::{self, clip, duration};

/// A suite may have thousands of calls, so the values of a case that passed are cut sooner.
const FAILED_CHARS: usize = 20_000;
const PASSED_CHARS: usize = 1_000;

#[derive(Template)]
#[template(path = "check.html")]
struct Page<'a> {
    report: &'a CheckReport,
    time: String,
    /// The failed ones first.
    cases: Vec<&'a CheckCase>,
}

pub fn html(report: &CheckReport) -> Result<String> {
    let mut cases: Vec<_> = report.cases.iter().collect();
    cases.sort_by_key(|it| it.case.status != CaseStatus::Failed);
    Page { report, time: text::time(chrono::Utc::now()), cases }.render().context("Cannot write the HTML page")
}

fn value(value: &Value, status: &CaseStatus) -> String {
    let text = value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
    visible(&clip(&text, if *status == CaseStatus::Failed { FAILED_CHARS } else { PASSED_CHARS })).into_owned()
}

/// These are the classes of the shared style sheet.
fn status_class(status: &CaseStatus) -> &'static str {
    match status {
        CaseStatus::Passed => "ok",
        CaseStatus::Failed => "error",
        CaseStatus::Skipped => "neutral",
    }
}

fn run_class(run: &EvalRun) -> &'static str {
    match run.cause {
        None => "ok",
        Some(EvalCause::ProviderError) => "invalid",
        Some(_) => "error",
    }
}

/// A line for each.
fn calls(run: &EvalRun) -> String {
    let lines = run.calls.iter().map(|call| format!("{} {}", call.tool, clip(&call.input.to_string(), PASSED_CHARS)));
    visible(&clip(&lines.collect::<Vec<_>>().join("\n"), FAILED_CHARS)).into_owned()
}

fn severity_class(severity: &Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "invalid",
        Severity::Info => "neutral",
    }
}
