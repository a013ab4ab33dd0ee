//! A check's outcome in words, and as files for people and for CI.

mod github;
mod html;
mod junit;
mod matrix;

pub use self::github::annotations;
pub use self::html::html;
pub use self::junit::junit;
use crate::api::*;
use crate::report::text::count;

/// One of a check's parts, in a line.
#[derive(serde::Serialize)]
pub struct Part {
    pub name: &'static str,
    /// It is skipped if it had nothing to check.
    pub status: CaseStatus,
    pub summary: String,
}

/// The check passes if none of them has failed, and there was no error.
pub fn parts(report: &CheckReport) -> Vec<Part> {
    let parts = [
        ("Routes", routes(report)),
        ("Findings", findings(report)),
        ("Contract", contract(report)),
        ("Cases", cases(report)),
    ];
    let evals = report.evals.as_ref().map(|evals| ("Evals", Ok((!evals.passed, crate::eval::words::summary(evals)))));
    let parts = parts.into_iter().chain(evals).map(|(name, outcome)| match outcome {
        Ok((true, summary)) => Part { name, status: CaseStatus::Failed, summary },
        Ok((false, summary)) => Part { name, status: CaseStatus::Passed, summary },
        Err(reason) => Part { name, status: CaseStatus::Skipped, summary: reason.into() },
    });
    parts.collect()
}

/// Whether a part failed, and its summary; or why it did not run.
type Outcome = Result<(bool, String), &'static str>;

const NOT_RUN: &str = "not run";

fn routes(report: &CheckReport) -> Outcome {
    let (all, tools) = (report.routes.len(), tool_names(report).len());
    match all - loaded(report) {
        _ if all == 0 => Err(NOT_RUN),
        0 => Ok((tools == 0, format!("{} on {}", count(tools, "tool"), count(all, "route")))),
        failed => Ok((true, format!("{failed} of {} failed", count(all, "route")))),
    }
}

fn findings(report: &CheckReport) -> Outcome {
    let nouns = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Info, "note")];
    let number = |severity| report.findings.iter().filter(|it| it.finding.severity == severity).count();
    let counts = nouns.into_iter().filter(|it| number(it.0) > 0).map(|it| count(number(it.0), it.1));
    match counts.collect::<Vec<_>>().join(", ") {
        counts if counts.is_empty() && loaded(report) == 0 => Err(NOT_RUN),
        counts if counts.is_empty() => Ok((false, "none".into())),
        counts => Ok((report.findings.iter().any(|finding| finding.fails), counts)),
    }
}

fn contract(report: &CheckReport) -> Outcome {
    let changes = match report.changes.iter().filter(|it| it.change.breaking).count() {
        _ if report.changes.is_empty() => "no changes".into(),
        0 => format!("{}, none breaking", count(report.changes.len(), "change")),
        breaking => format!("{}, {breaking} breaking", count(report.changes.len(), "change")),
    };
    match &report.snapshot {
        Some(SnapshotReport { failure: Some(_), file, .. }) => Ok((true, format!("{file} has not been written"))),
        Some(_) if report.changes.iter().any(|change| change.fails) => Ok((true, changes)),
        _ if loaded(report) == 0 => Err(NOT_RUN),
        None => Err("the project names no snapshot"),
        Some(SnapshotReport { updated: true, file, .. }) if report.changes.is_empty() => {
            Ok((false, format!("saved in {file}")))
        }
        Some(SnapshotReport { updated: true, file, .. }) => Ok((false, format!("{changes}, saved in {file}"))),
        Some(_) if loaded(report) < report.routes.len() => Err("not compared in full"),
        Some(_) => Ok((false, changes)),
    }
}

fn cases(report: &CheckReport) -> Outcome {
    let [passed, failed, skipped] = [CaseStatus::Passed, CaseStatus::Failed, CaseStatus::Skipped]
        .map(|status| report.cases.iter().filter(|it| it.case.status == status).count());
    let counts = [(passed, "passed"), (failed, "failed"), (skipped, "skipped")].into_iter().filter(|it| it.0 > 0);
    let counts: Vec<_> = counts.map(|(number, what)| format!("{number} {what}")).collect();
    if passed + failed == 0 { Err("none ran") } else { Ok((failed > 0, counts.join(", "))) }
}

fn loaded(report: &CheckReport) -> usize {
    report.routes.iter().filter(|route| route.failure.is_none()).count()
}

pub fn tool_names(report: &CheckReport) -> std::collections::BTreeSet<&String> {
    report.routes.iter().flat_map(|route| &route.tools).collect()
}

/// Something to tell a CI system about.
struct Issue {
    /// The name of its part.
    part: &'static str,
    /// It is an error if it fails the check.
    severity: Severity,
    title: String,
    message: String,
    location: Option<Location>,
}

/// Those that are about neither a route nor a case.
fn issues(report: &CheckReport) -> Vec<Issue> {
    let failure = |part, title: &str, message: &String| Issue {
        part,
        severity: Severity::Error,
        title: title.into(),
        message: message.clone(),
        location: None,
    };
    let mut issues =
        Vec::from_iter(report.error.iter().map(|error| failure("Routes", "The check could not finish", error)));
    issues.extend(report.findings.iter().map(|CheckFinding { finding, fails, routes, location }| Issue {
        part: "Findings",
        severity: if *fails { Severity::Error } else { finding.severity },
        title: format!("{} {}{}", finding.rule, finding.tool.as_deref().unwrap_or(&routes[0]), finding.place),
        message: format!("{}\nFix: {}\nOn {}", finding.message, finding.fix, routes.join(", ")),
        location: location.clone(),
    }));
    issues.extend(report.snapshot.iter().filter_map(|it| Some(failure("Contract", &it.file, it.failure.as_ref()?))));
    issues.extend(report.changes.iter().map(|CheckChange { change, fails, location }| {
        Issue {
            part: "Contract",
            severity: if *fails { Severity::Error } else { Severity::Info },
            title: format!("Change to {} {}", change.tool, change.place).trim().into(),
            message: format!("{} {}.\n{}", change.tool, change.sentence(), if *fails { ACCEPT_CHANGES } else { "" })
                .trim()
                .into(),
            location: location.clone(),
        }
    }));
    issues
}

pub const ACCEPT_CHANGES: &str = "If that is meant, run `webmcp check --update` and commit the snapshot.";

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
