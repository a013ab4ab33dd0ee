//! Workflow commands, which GitHub Actions shows as annotations.

use std::path::{Component, Path, PathBuf};

use super::{Issue, issues};
use crate::api::{CaseStatus, CheckReport, EvalReport, Severity};
use crate::eval::words;
use crate::hidden::visible;
use crate::text::clip;

const MAX_CHARS: usize = 4_000;

/// One a line, the errors first. `folder` leads from the repository's root to the project.
pub fn annotations(report: &CheckReport, folder: &Path) -> String {
    let routes = report.routes.iter().filter_map(|route| {
        let (title, location) = (format!("Route {}", route.name), route.location.clone());
        Some(Issue { part: "Routes", severity: Severity::Error, title, message: route.failure.clone()?, location })
    });
    let cases = report.cases.iter().filter_map(|it| {
        let lines: Vec<_> = [it.case.reason()?].into_iter().chain(crate::suite::failure_details(&it.case)).collect();
        let (title, message) = (it.case.name.clone(), lines.join("\n"));
        Some(Issue { part: "Cases", severity: Severity::Error, title, message, location: it.location.clone() })
    });
    let mut all: Vec<_> =
        routes.chain(issues(report)).chain(cases).chain(report.evals.iter().flat_map(evals)).collect();
    all.sort_by_key(|issue| issue.severity);
    all.iter().map(|issue| annotation(issue, folder)).collect()
}

/// A case that failed is a warning if the pass rate is still enough.
fn evals(report: &EvalReport) -> Vec<Issue> {
    let issue = |severity, title: &str, message, location| Issue {
        part: "Evals",
        severity,
        title: title.into(),
        message,
        location,
    };
    let severity = if report.passed { Severity::Warning } else { Severity::Error };
    let failed = report.cases.iter().filter(|case| case.status() == CaseStatus::Failed && !case.runs.is_empty());
    let cases = failed.map(|it| issue(severity, &format!("Eval {}", it.name), words::details(it), it.location.clone()));
    let error =
        report.error.iter().map(|error| issue(Severity::Error, "The evals could not finish", error.clone(), None));
    let warnings = report.warnings.iter().map(|warning| issue(Severity::Warning, "Evals", warning.clone(), None));
    error.chain(cases).chain(warnings).collect()
}

fn annotation(issue: &Issue, folder: &Path) -> String {
    let command = match issue.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info => "notice",
    };
    let place = issue.location.as_ref().map(|location| {
        let file = without_dots(&folder.join(&location.file)).to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        format!("file={},line={},", property(&file), location.line)
    });
    format!("::{command} {}title={}::{}\n", place.unwrap_or_default(), property(&issue.title), data(&issue.message))
}

/// GitHub matches a file's path as text.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part != Component::ParentDir || plain.file_name().is_none() || !plain.pop() {
            plain.push(part);
        }
    }
    plain
}

fn data(text: &str) -> String {
    visible(&clip(text, MAX_CHARS)).replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::api::Location;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn words_stay_in_their_field(words in "(::error |%0A|[\r\n:,%=aé]){0,20}") {
            let location = Some(Location { file: words.clone(), line: 3 });
            let issue = Issue { part: "", severity: Severity::Info, title: words.clone(), message: words.clone(), location };
            let line = annotation(&issue, Path::new(""));
            let line = line.strip_prefix("::notice ").and_then(|line| line.strip_suffix('\n')).unwrap();
            prop_assert!(!line.contains(['\r', '\n']));

            let (properties, message) = line.split_once("::").unwrap();
            let decode = |text| percent_encoding::percent_decode_str(text).decode_utf8_lossy();
            let words = visible(&words);
            let expected = [format!("file={words}"), "line=3".into(), format!("title={words}")];
            prop_assert_eq!(properties.split(',').map(decode).collect::<Vec<_>>(), expected);
            prop_assert_eq!(decode(message), words);
        }
    }
}
