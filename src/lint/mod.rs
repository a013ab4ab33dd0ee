//! Finds mistakes in tools, from their definitions and recent calls. It uses no browser and no database.

pub(crate) mod catalog;
mod definition;
mod page;
mod parameters;
mod portability;
mod safety;
mod skip;
#[cfg(test)]
mod tests;
mod traffic;
mod walk;

use indexmap::IndexMap;

use self::catalog::{FAULTY_FORM, LintRule, UNDESCRIBED_PARAMETER};
pub use self::page::passes_on;
pub use self::portability::breaks_mcp_clients;
pub use self::skip::{check_skip, is_skipped};
pub(crate) use self::traffic::{describe_writes, warns_of_delay};
use crate::api::{Diagnosis, Finding, Result, Sample, Severity, Tool, Write};

/// More findings of one rule on one tool would only bury the others.
const MAX_PER_RULE: usize = 20;

/// A tool, with its latest calls under its present definition, newest first.
pub struct Subject {
    pub tool: Tool,
    pub samples: Vec<Sample>,
    /// What it has changed in spite of `readOnlyHint`.
    pub writes: Vec<Write>,
}

impl From<Tool> for Subject {
    fn from(tool: Tool) -> Self {
        Self { tool, samples: Vec::new(), writes: Vec::new() }
    }
}

/// Findings come tool by tool, the most severe first.
pub fn run(subjects: &[Subject], diagnoses: &[Diagnosis], skip: &[String]) -> Result<Vec<Finding>> {
    skip.iter().try_for_each(|skip| check_skip(skip))?;
    let mut pages = IndexMap::<&str, Vec<&Subject>>::new();
    for subject in subjects {
        pages.entry(&subject.tool.page).or_default().push(subject);
    }

    let mut findings: Vec<_> = diagnoses.iter().flat_map(page::from_browser).collect();
    for subjects in pages.values() {
        let mut page = page::Page::new(subjects.iter().map(|subject| &subject.tool).collect());
        findings.extend(page.check_whole());
        for Subject { tool, samples, writes } in subjects {
            let mut notes = Notes { tool, findings: Vec::new() };
            definition::check(&mut notes);
            parameters::check(&mut notes);
            safety::check(&mut notes);
            traffic::check(&mut notes, samples, writes);
            portability::check(&mut notes);
            page.check(&mut notes);
            findings.append(&mut notes.findings);
        }
    }
    findings.retain(|finding| !is_skipped(finding, skip));
    let mut tools = IndexMap::<_, Vec<Finding>>::new();
    for finding in findings {
        tools.entry((finding.page.clone(), finding.frame.clone(), finding.tool.clone())).or_default().push(finding);
    }
    Ok(tools.into_values().flat_map(tidy).collect())
}

fn tidy(mut findings: Vec<Finding>) -> Vec<Finding> {
    // The browser's warnings about a form name its undescribed fields already.
    if findings.iter().any(|finding| finding.rule == FAULTY_FORM.id && finding.severity == Severity::Warning) {
        findings.retain(|finding| finding.rule != UNDESCRIBED_PARAMETER.id);
    }
    findings.sort_by_key(|finding| finding.severity);
    findings
}

/// Collects the findings about one tool.
struct Notes<'a> {
    tool: &'a Tool,
    findings: Vec<Finding>,
}

impl Notes<'_> {
    fn add(&mut self, rule: &LintRule, place: &str, message: impl AsRef<str>) {
        if self.findings.iter().filter(|finding| finding.rule == rule.id).count() == MAX_PER_RULE {
            return;
        }
        self.findings.push(rule.finding_in(self.tool, place, message.as_ref()));
    }

    /// Adds a finding that rests on a guess from words, and so is never an error.
    fn guess(&mut self, rule: &LintRule, place: &str, message: impl AsRef<str>) {
        self.add(&LintRule { severity: rule.severity.max(Severity::Warning), ..*rule }, place, message);
    }

    /// Adds a finding if the text has more than `limit` characters.
    fn limit(&mut self, rule: &LintRule, place: &str, what: &str, text: &str, limit: usize) {
        let length = text.chars().count();
        if length > limit {
            self.add(rule, place, format!("{what} has {length} characters. Chrome advises at most {limit}."));
        }
    }
}
