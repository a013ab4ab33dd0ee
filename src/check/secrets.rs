//! Takes the secrets out of a check's events and its report.

use crate::api::*;
use crate::redact::{Redactor, Secrets};

/// Those of cases and evals have been redacted by the time that they come here.
pub fn redact_event(redactor: &Redactor, event: &mut CheckEvent) {
    match event {
        CheckEvent::ServerStarting { command: text }
        | CheckEvent::ServerReused { url: text }
        | CheckEvent::EvalsStarting { source: text }
        | CheckEvent::RouteStarted { name: text } => redact(redactor, [text]),
        CheckEvent::RouteEnded { route } => redact(redactor, route_texts(route)),
        CheckEvent::CaseStarted { .. } | CheckEvent::StepSettled { .. } | CheckEvent::CaseEnded { .. } => {}
        CheckEvent::Eval { .. } => {}
    }
}

pub fn redact_report(redactor: &mut Redactor, report: &mut CheckReport) {
    let CheckReport {
        url,
        error,
        routes,
        findings,
        snapshot,
        changes,
        cases,
        untested,
        evals: _,
        passed: _,
        duration_ms: _,
    } = report;
    redact(redactor, [url].into_iter().chain(error).chain(untested).chain(routes.iter_mut().flat_map(route_texts)));
    redact(redactor, snapshot.iter_mut().flat_map(|snapshot| &mut snapshot.failure));
    for CheckFinding { finding, routes, location: _, fails: _ } in findings {
        let Finding { tool, origin, place, message, fix, .. } = finding;
        redact(redactor, [place, message, fix].into_iter().chain(tool).chain(origin).chain(routes));
    }
    for CheckChange { change: ContractChange { tool, place, message, breaking: _ }, location: _, fails: _ } in changes {
        redact(redactor, [tool, place, message]);
    }
    // A later case may have shown that an earlier one's value is a secret.
    cases.iter_mut().for_each(|it| redactor.case(&mut it.case));
}

/// A page may repeat a secret in a tool's definition, and the snapshot is made to be committed. A value that is an
/// ordinary word stays: the contract must not depend on who has signed in.
pub fn redact_definitions<'a>(secrets: &[String], tools: impl Iterator<Item = &'a mut Tool>) {
    let is_distinctive = |text: &&String| text.len() >= 8 && !text.chars().all(char::is_alphabetic);
    let redactor =
        Redactor::new(Secrets::of_texts(&secrets.iter().filter(is_distinctive).cloned().collect::<Vec<_>>()));
    tools.for_each(|tool| _ = redactor.definition(std::sync::Arc::make_mut(&mut tool.definition)));
}

fn route_texts(route: &mut RouteReport) -> impl Iterator<Item = &mut String> {
    let RouteReport { name, url, tools, failure, gave_up, duration_ms: _, location: _ } = route;
    [name, url].into_iter().chain(tools).chain(failure).chain(gave_up)
}

fn redact<'a>(redactor: &Redactor, texts: impl IntoIterator<Item = &'a mut String>) {
    texts.into_iter().for_each(|text| _ = redactor.text(text));
}
