//! Opens a route, and asks the doctor and lint about it.

use std::time::Instant;

use indexmap::IndexMap;
use indexmap::map::Entry;

use super::sources::Sources;
use crate::api::*;
use crate::app::{App, Route};
use crate::json::name_of;
use crate::project::LintConfig;
use crate::text::words;

#[derive(Default)]
pub struct Visit {
    pub report: RouteReport,
    pub tools: Vec<Tool>,
    findings: Vec<Finding>,
}

impl Visit {
    pub fn has_loaded(&self) -> bool {
        self.report.failure.is_none()
    }
}

/// Fails only on what would fail for every route, such as a session file that cannot be read.
pub async fn visit(app: &App, route: &Route, report: RouteReport, lint: &LintConfig) -> Result<Visit> {
    let (started, mut visit) = (Instant::now(), Visit { report, ..Visit::default() });
    let outcome = match app.visit(route).await {
        Ok(page) => {
            let outcome = examine(app, &page, lint, &mut visit).await;
            app.release(page).await;
            outcome
        }
        Err(error) if error.code == ErrorCode::BadInput => return Err(error),
        Err(error) => Err(error),
    };
    visit.report.failure = outcome.err().map(|error| error.message);
    visit.report.duration_ms = started.elapsed().as_secs_f64() * 1000.0;
    Ok(visit)
}

/// Goes on if the page did not load, since the doctor may know why a tool that was waited for never came.
async fn examine(app: &App, page: &Page, lint: &LintConfig, visit: &mut Visit) -> Result<()> {
    let loaded = app.check_loaded(page).await;
    let (client, scope) = (app.client(), Scope { page: Some(page.id.clone()), ..Scope::default() });
    visit.tools = client.send(Tools { scope: scope.clone() }).await?;
    visit.report.tools = crate::contract::of(&visit.tools).into_iter().map(|tool| tool.name).collect();
    visit.report.tools.dedup();

    let mut frames = client.send(Doctor { scope: scope.clone() }).await?;
    let loaded = loaded.and_then(|()| check_listed(&frames));
    match &loaded {
        Ok(()) => visit.report.gave_up = page.gave_up.clone().map(|gave_up| gave_up.message),
        Err(error) => {
            let is_new = |it: &Cause| it.kind != CauseKind::NothingRegistered && !error.message.contains(&it.message);
            frames.iter_mut().for_each(|frame| frame.causes.retain(is_new));
        }
    }
    visit.findings = frames.iter().flat_map(|frame| causes(frame, &frames)).collect();
    visit.findings.extend(client.send(Lint { scope, skip: lint.skip.clone() }).await?);
    loaded
}

/// Fails if the page may have tools that we could not list, which must not pass for their having been removed.
fn check_listed(frames: &[Diagnosis]) -> Result<()> {
    let main = frames.iter().find(|frame| frame.frame == frame.page);
    let main = main.ok_or_else(|| Error::failed("The page closed before it could be checked."))?;
    if main.causes.is_empty() && main.tool_count == 0 && matches!(main.url.as_str(), "" | "about:blank") {
        return Err(Error::failed("The page stayed blank. Check its address, or allow longer with --timeout."));
    }
    let hides_tools = |cause: &&Cause| match cause.kind {
        CauseKind::NotResponding | CauseKind::AwaitingResponse | CauseKind::OpenDialog | CauseKind::OverLimit => true,
        kind if crate::lint::passes_on(kind) => false,
        _ => cause.severity == Severity::Error && frames.iter().all(|frame| frame.tool_count == 0),
    };
    main.causes.iter().find(hides_tools).map_or(Ok(()), |it| Err(Error::failed(format!("{}\n{}", it.message, it.fix))))
}

/// The doctor's causes as findings, without those that lint passes on itself.
fn causes<'a>(frame: &'a Diagnosis, frames: &[Diagnosis]) -> impl Iterator<Item = Finding> + use<'a> {
    let is_main = frame.frame == frame.page;
    let is_the_apps = frames.iter().any(|main| main.frame == main.page && main.origin == frame.origin);
    let has_tools = frames.iter().any(|frame| frame.tool_count > 0);
    let is_ours = move |cause: &&Cause| match cause.kind {
        kind if crate::lint::passes_on(kind) => false,
        CauseKind::NothingRegistered => is_main && !has_tools,
        _ => true,
    };
    frame.causes.iter().filter(is_ours).map(move |cause| {
        // An embedded video or payment form has no tools, and is not meant to.
        let gravest = if is_the_apps || frame.tool_count > 0 { Severity::Error } else { Severity::Info };
        let subject =
            if is_main { String::new() } else { format!("In the frame {}: ", crate::redact::address(&frame.url)) };
        let source = cause.source.as_ref().map(|source| format!(" ({}:{})", source.url, source.line));
        Finding {
            rule: words(&name_of(cause.kind)).join("-"),
            // A route with no tools may be showing a login.
            severity: if cause.kind == CauseKind::NothingRegistered {
                Severity::Warning
            } else {
                cause.severity.max(gravest)
            },
            tool: cause.tool.clone(),
            origin: Some(frame.origin.clone()),
            page: None,
            frame: None,
            place: String::new(),
            message: format!("{subject}{}{}", cause.message, source.unwrap_or_default()),
            fix: cause.fix.clone(),
        }
    })
}

/// Each finding once, with the routes that have it.
pub fn findings(visits: &[Visit], lint: &LintConfig, sources: &Sources) -> Vec<CheckFinding> {
    let threshold = if lint.strict { Severity::Warning } else { Severity::Error };
    let mut merged = IndexMap::new();
    for (route, finding) in visits.iter().flat_map(|visit| visit.findings.iter().map(|it| (&visit.report, it))) {
        let Finding { rule, severity, tool, origin, place, message, .. } = finding;
        let merged: &mut CheckFinding = match merged.entry((rule, *severity as u8, tool, origin, place, message)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(CheckFinding {
                // These pages are gone.
                finding: Finding { page: None, frame: None, ..finding.clone() },
                fails: *severity <= threshold,
                routes: Vec::new(),
                location: tool.as_ref().map_or(route.location.clone(), |tool| sources.of_tool(tool)),
            }),
        };
        if !merged.routes.contains(&route.name) {
            merged.routes.push(route.name.clone());
        }
    }
    let mut findings: Vec<_> = merged.into_values().collect();
    findings.sort_by_key(|merged| merged.finding.severity);
    findings
}
