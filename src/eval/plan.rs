//! What each case needs in order to run, checked before any request.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use serde_json::{Value, json};

use super::history::History;
use super::{MAX_RUNS, Options, Subject, trajectory};
use crate::api::{Error, Result};
use crate::redact::{Redactor, Secrets};
use crate::suite::{self, Case, Selection};
use crate::{agent, json};

pub struct Plan<'a> {
    /// Its place among all the cases.
    pub index: usize,
    pub case: &'a Case,
    /// A recording knows it by this.
    pub key: String,
    /// What it tells the model besides its messages. A recording is stale once that changes.
    pub setting: String,
    /// The results of a tools file, each with its tool.
    pub mocks: Vec<(String, Value)>,
    pub history: History,
    pub skipped: Option<&'static str>,
    pub options: agent::Options,
    /// Knows the secrets that its model must not be sent.
    pub withheld: Redactor,
}

/// Reads a suite for a model. It refuses one that no model could be given.
pub fn read(path: &Path) -> Result<Vec<Case>> {
    let cases = suite::read_any(path)?;
    check(&cases, path)?;
    if !cases.iter().any(has_messages) {
        let advice = r#"Give each case "messages": [{"role": "user", "type": "message", "content": "…"}]"#;
        return Err(Error::bad_input(format!("{} has nothing to ask a model. {advice}.", path.display())));
    }
    Ok(cases)
}

/// Finds the faults of a suite that only matter to a model.
pub fn check(cases: &[Case], path: &Path) -> Result<()> {
    let Some((index, reason)) = cases.iter().enumerate().find_map(|(at, case)| Some((at, history(case).err()?))) else {
        return Ok(());
    };
    let line = json::line_of(&json::read_text(path, suite::MAX_BYTES)?, &format!("/{index}"));
    let (path, number) = (path.display(), index + 1);
    Err(Error::bad_input(format!("{path} is not a suite: in case {number}, {reason}. The case starts on line {line}.")))
}

pub fn has_messages(case: &Case) -> bool {
    History::read(&case.messages).is_ok_and(|history| !history.messages.is_empty())
}

/// The user's last message; empty if there is none.
pub fn prompt(case: &Case) -> String {
    History::read(&case.messages).unwrap_or_default().prompt().unwrap_or_default().into()
}

/// The cases that a selection leaves. It fails if none has messages, or if one lacks a variable.
pub fn select(cases: &[Case], selection: &Selection) -> Result<Vec<usize>> {
    selection.indices_for(cases, "has messages", has_messages)
}

pub fn of<'a>(cases: &'a [Case], subject: &Subject, options: &Options) -> Result<Vec<Plan<'a>>> {
    if !(1..=MAX_RUNS).contains(&options.runs) {
        return Err(Error::bad_input(format!("A case can run from 1 to {MAX_RUNS} times. Change the number of runs.")));
    }
    let (keys, mut secrets) = (keys(cases), variables(cases, options));
    secrets.extend_from_slice(subject.app().map(|app| app.secrets()).unwrap_or_default());

    let system = agent::system_prompt(options.today.unwrap_or_else(|| chrono::Local::now().date_naive()));
    let cache = agent::OfferCache::default();
    let plan = |index: usize| {
        let case = &cases[index];
        let refusal = |reason| Error::bad_input(format!("In case {}, {reason}.", index + 1));
        let mut history = history(case).map_err(refusal)?;
        history.rename(|tool| agent::offered_name(tool, &options.overrides));
        let skipped = match subject {
            _ if history.messages.is_empty() => Some("It has no messages."),
            Subject::Tools(_) if !case.then.is_empty() => Some("Its \"then\" needs a page."),
            _ => None,
        };
        // A case's own messages are its author's way to give the model a secret.
        let said = case.messages.to_string();
        let is_unsaid = |secret: &&String| !said.contains(json!(secret).to_string().trim_matches('"'));
        let unsaid: Vec<_> = secrets.iter().filter(is_unsaid).cloned().collect();
        let steps = case.expected.iter().flat_map(|expected| &expected.calls).filter(|_| subject.app().is_none());
        let mocks: Vec<_> =
            steps.map(|step| (step.tool.clone(), step.mock_output.clone().unwrap_or(json!({})))).collect();
        Ok(Plan {
            index,
            case,
            key: keys[index].clone(),
            setting: json!([history.instructions, case.url, mocks]).to_string(),
            mocks,
            options: agent::Options {
                system: [std::slice::from_ref(&system), &history.instructions[..]].concat().join("\n\n"),
                max_steps: options.max_steps.unwrap_or(super::default_max_steps(subject.app().is_some())),
                overrides: options.overrides.clone(),
                cache: cache.clone(),
            },
            withheld: Redactor::new(Secrets::of_texts(&unsaid)),
            history,
            skipped,
        })
    };
    select(cases, &options.selection)?.into_iter().map(plan).collect()
}

/// Each case's name, with a number if an earlier case has that too.
pub fn keys(cases: &[Case]) -> Vec<String> {
    let mut uses = HashMap::new();
    let key = |case: &Case| match *uses.entry(case.name.clone()).and_modify(|count| *count += 1).or_insert(1) {
        1 => case.name.clone(),
        count => format!("{} (repeat {count})", case.name),
    };
    cases.iter().map(key).collect()
}

/// The values of the suite's variables and of the project's, each once.
pub fn variables(cases: &[Case], options: &Options) -> Vec<String> {
    let all = cases.iter().flat_map(|case| &case.variables.values).chain(&options.secrets);
    BTreeSet::from_iter(all).into_iter().cloned().collect()
}

fn history(case: &Case) -> Result<History, String> {
    if case.expected.as_ref().is_some_and(|expected| trajectory::is_too_large(&expected.order)) {
        let limit = trajectory::MAX_NESTED_MEMBERS;
        return Err(format!("an unordered group that holds groups has more than {limit} members. Split it"));
    }
    History::read(&case.messages).map_err(|mut reason| {
        Redactor::new(Secrets::of_texts(&case.variables.values)).text(&mut reason);
        reason
    })
}
