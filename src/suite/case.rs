//! Runs one case in a page of its own.

use std::time::Instant;

use super::saved::Saved;
use super::{Case, Step, step, verdict};
use crate::api::{CaseReport, CaseStatus, Error, ErrorCode, GetPageErrors, Page, Result, StepReport, SuiteEvent};
use crate::app::{App, Route};

pub async fn run(app: &App, index: usize, case: &Case, tell: &impl Fn(SuiteEvent)) -> Result<CaseReport> {
    tell(SuiteEvent::CaseStarted { index });
    let (started, route) = (Instant::now(), Route::at(case.url.as_deref().unwrap_or_default()));
    let mut report = CaseReport {
        index,
        name: case.name.clone(),
        url: app.target().url_of(&route)?,
        status: CaseStatus::Skipped,
        duration_ms: 0.0,
        steps: Vec::new(),
        failure: None,
        gave_up: None,
    };
    if case.steps.is_empty() {
        return Ok(report);
    }
    match app.open(&route).await {
        Ok(page) => {
            run_in(app, &page, case, &mut report, tell).await;
            app.release(page).await;
        }
        Err(error) if case.url.is_some() && error.code != ErrorCode::Disconnected => {
            report.failure = Some(error.message);
        }
        // The suite's own URL would fail the next case in the same way.
        Err(error) => return Err(error),
    }
    report.status = if report.reason().is_some() { CaseStatus::Failed } else { CaseStatus::Passed };
    report.duration_ms = started.elapsed().as_secs_f64() * 1000.0;
    Ok(report)
}

async fn run_in(app: &App, page: &Page, case: &Case, report: &mut CaseReport, tell: &impl Fn(SuiteEvent)) {
    report.gave_up = page.gave_up.as_ref().map(|gave_up| gave_up.message.clone());
    let index = report.index;
    let on_step = |step: &StepReport| tell(SuiteEvent::StepSettled { index, step: Box::new(step.clone()) });
    report.steps = make_calls(app, page, &case.steps, &mut Saved::default(), on_step).await;
    report.failure = match app.client().send(GetPageErrors { page: page.id.clone() }).await {
        Ok(errors) => verdict::of_page(&errors, &case.ignored_errors),
        // A tool may have closed its own page.
        Err(error) if error.code == ErrorCode::NotFound => None,
        Err(error) => Some(error.message),
    };
}

/// Makes the calls in order, until one fails.
pub async fn make_calls(
    app: &App,
    page: &Page,
    steps: &[Step],
    saved: &mut Saved,
    on_step: impl Fn(&StepReport),
) -> Vec<StepReport> {
    let mut reports = Vec::new();
    for step in steps {
        let outcome = match go(app, page, step, saved).await {
            Ok(()) => step::run(app.client(), &page.id, step, saved).await,
            Err(error) => step::unmade(step, error),
        };
        saved.keep(step, &outcome.output);
        on_step(&outcome);
        let has_failed = outcome.failure.is_some();
        reports.push(outcome);
        if has_failed {
            break;
        }
    }
    reports
}

async fn go(app: &App, page: &Page, step: &Step, saved: &Saved) -> Result<()> {
    if !step.url.is_empty() {
        app.go(page, &Route::at(saved.address(&step.url).map_err(Error::failed)?)).await?;
    }
    Ok(())
}
