//! Checks a page's tools against each other, and passes on the problems that the browser reports.

use std::collections::{HashMap, HashSet};

use super::Notes;
use super::catalog::*;
use crate::api::{CauseKind, Diagnosis, Finding, Tool, ToolKind};
use crate::text::words;

const MAX_TOOLS: usize = 40;
const NOMAD_TOOLS: usize = 32;
const FILLERS: [&str; 14] =
    ["a", "an", "the", "this", "that", "of", "for", "and", "is", "are", "its", "given", "tool", "please"];
const SYNONYMS: [(&str, &[&str]); 5] = [
    ("all", &["each", "every"]),
    ("get", &["fetch", "retrieve", "return", "read"]),
    ("search", &["find", "lookup", "query"]),
    ("delete", &["remove"]),
    ("create", &["make"]),
];

pub struct Page<'a> {
    tools: Vec<&'a Tool>,
    main_origin: Option<&'a str>,
    /// The tools checked so far, by the key words of their names and of their descriptions.
    by_name: HashMap<Vec<String>, Vec<(&'a Tool, HashSet<String>)>>,
    by_description: HashMap<Vec<String>, &'a Tool>,
}

impl<'a> Page<'a> {
    pub fn new(tools: Vec<&'a Tool>) -> Self {
        let main_origin = tools.iter().find(|tool| tool.frame == tool.page).map(|tool| tool.origin.as_str());
        Self { tools, main_origin, by_name: HashMap::new(), by_description: HashMap::new() }
    }

    pub fn check_whole(&self) -> Vec<Finding> {
        let (all, main) = (self.tools.len(), self.tools.iter().filter(|tool| tool.frame == tool.page).count());
        let mut notes = Notes { tool: self.tools[0], findings: Vec::new() };
        if all > MAX_TOOLS {
            notes.add(TOO_MANY_TOOLS, "", format!("The page has {all} tools. Above {MAX_TOOLS}, agents choose badly."));
        }
        if main > NOMAD_TOOLS {
            notes.add(NOMAD_DROPPED, "", format!("The main frame has {main} tools, and Nomad takes {NOMAD_TOOLS}."));
        }
        if !self.tools.iter().any(|tool| tool.frame == tool.page && tool.definition.kind == ToolKind::Script) {
            notes.add(CHATGPT_DROPPED, "", "ChatGPT sees none of this page's tools: it ignores forms and frames.");
        }
        notes.findings.into_iter().map(|finding| Finding { tool: None, frame: None, ..finding }).collect()
    }

    pub fn check(&mut self, notes: &mut Notes<'a>) {
        let tool = notes.tool;
        if tool.frame != tool.page && self.main_origin != Some(&tool.origin) {
            let message = "Nomad sees only the main frame, where this tool's origin offers no tool at all.";
            notes.add(NOMAD_DROPPED, "", message);
        }

        let (name, description) = (&tool.definition.name, key_words(&tool.definition.description));
        let vocabulary: HashSet<_> = description.iter().cloned().collect();
        let same_name = self.by_name.entry(key_words(name)).or_default();
        if same_name.iter().any(|(other, _)| other.definition.name == *name && other.frame == tool.frame) {
            return notes.add(DUPLICATE_NAME, "/name", "Another tool has the same name.");
        }
        let alike = same_name.iter().find(|(other, theirs)| {
            let shared = theirs.intersection(&vocabulary).count();
            words(&other.definition.name) == words(name) || shared * 4 > theirs.union(&vocabulary).count() * 3
        });
        let same_words = self.by_description.get(&description).filter(|_| !description.is_empty());
        if let Some(other) = alike.map(|(other, _)| other).or(same_words) {
            let frame = if other.frame == tool.frame { "" } else { " in another frame" };
            let message = format!("An agent can hardly tell it from {}{frame}.", other.definition.name);
            notes.add(SIMILAR_TOOLS, "/description", message);
        }
        same_name.push((tool, vocabulary));
        self.by_description.entry(description).or_insert(tool);
    }
}

/// A text's words in order, without filler words and with synonyms merged. Only the first, usually a verb, is stemmed:
/// a plural noun tells two tools apart.
fn key_words(text: &str) -> Vec<String> {
    let usual = |(at, word): (usize, String)| {
        let synonyms = SYNONYMS.iter().find(|(_, others)| others.iter().any(|other| stem(other) == stem(&word)));
        let word = synonyms.map_or(word.as_str(), |(usual, _)| usual);
        if at == 0 { stem(word) } else { word }.to_owned()
    };
    words(text).into_iter().filter(|word| !FILLERS.contains(&word.as_str())).enumerate().map(usual).collect()
}

fn stem(word: &str) -> &str {
    let mut stems = ["ing", "es", "s", "e"].into_iter().filter_map(|ending| word.strip_suffix(ending));
    stems.find(|stem| stem.len() > 2).unwrap_or(word)
}

/// Whether lint reports this cause of the doctor's as a finding of its own.
pub fn passes_on(kind: CauseKind) -> bool {
    rule_of(kind).is_some()
}

fn rule_of(kind: CauseKind) -> Option<&'static LintRule> {
    Some(match kind {
        CauseKind::FaultyForm => FAULTY_FORM,
        CauseKind::ControlledField => CONTROLLED_FIELD,
        CauseKind::MisplacedSchema => MISPLACED_SCHEMA,
        CauseKind::RejectedRegistration => REJECTED_REGISTRATION,
        _ => return None,
    })
}

pub fn from_browser(frame: &Diagnosis) -> impl Iterator<Item = Finding> {
    frame.causes.iter().filter_map(|cause| {
        let rule = rule_of(cause.kind)?;
        let source = cause.source.as_ref().map(|source| format!(" ({}:{})", source.url, source.line));
        Some(Finding {
            severity: cause.severity,
            tool: cause.tool.clone(),
            origin: Some(frame.origin.clone()),
            page: Some(frame.page.clone()),
            frame: Some(frame.frame.clone()),
            fix: cause.fix.clone(),
            ..rule.finding(&format!("{}{}", cause.message, source.unwrap_or_default()))
        })
    })
}
