//! A suite with no project, in the terms of a check.

use std::path::Path;
use std::time::Instant;

use tokio_util::sync::CancellationToken;
use webmcp::api::*;
use webmcp::app::{App, Target};
use webmcp::check::case_outline;
use webmcp::redact::SuiteSecrets;
use webmcp::suite::{self, Selection};

fn id(path: &Path, index: usize) -> CaseId {
    CaseId { suite: path.file_name().unwrap_or_default().to_string_lossy().into(), index }
}

pub fn outline(path: &Path) -> Result<ProjectOutline> {
    let cases = suite::read(path)?.into_iter().enumerate().map(|(index, case)| case_outline(id(path, index), case));
    Ok(ProjectOutline { file: path.display().to_string(), cases: cases.collect(), ..ProjectOutline::default() })
}

/// None if it was stopped. Its browser is gone when it returns.
pub async fn run(
    path: &Path,
    url: &str,
    only: Option<CaseId>,
    stop: &CancellationToken,
    tell: impl Fn(CheckEvent),
) -> Result<Option<CheckReport>> {
    let (started, all) = (Instant::now(), suite::read(path)?);
    let mut secrets = SuiteSecrets::new(&all, url);
    let all = all.into_iter().enumerate().map(|(index, case)| (id(path, index), case));
    let (ids, cases): (Vec<_>, Vec<_>) = all.filter(|(id, _)| only.as_ref().is_none_or(|only| only == id)).unzip();
    let place = |case: CaseReport| CheckCase { id: ids[case.index].clone(), case, location: None };
    let on_event = |mut event| {
        secrets.redact_event(&mut event);
        tell(match event {
            SuiteEvent::CaseStarted { index } => CheckEvent::CaseStarted { id: ids[index].clone() },
            SuiteEvent::StepSettled { index, step } => CheckEvent::StepSettled { id: ids[index].clone(), step },
            SuiteEvent::CaseEnded { case } => CheckEvent::CaseEnded { case: place(case).into() },
        });
    };

    let app = App::start(Target::at(url)).await?;
    let outcome = stop.run_until_cancelled(suite::run_cases(&app, &cases, &Selection::default(), on_event)).await;
    app.close().await;
    let Some(mut outcome) = outcome else { return Ok(None) };
    secrets.redact(&mut outcome);
    let SuiteReport { url, passed, failed, cases, .. } = outcome?;
    Ok(Some(CheckReport {
        passed: passed > 0 && failed == 0,
        url,
        duration_ms: started.elapsed().as_secs_f64() * 1000.0,
        cases: cases.into_iter().map(place).collect(),
        ..CheckReport::default()
    }))
}
