//! Gathers the secrets of many calls before any is written, since a repeat can come before its original.

use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;

use super::names::Secrecy;
use super::repeats::Secret;
use super::walk::{Place, Walker};
use super::{REDACTED, declared, patterns};
use crate::api::{Call, CutReason, Definition, ToolKind};

/// Shorter ones are removed where they are named, and not looked for elsewhere.
const MIN_CHARS: usize = 3;
/// Shorter ones, such as a card's code, equal too many prices and ids to be looked for beyond their own page.
const MIN_CHARS_ACROSS_PAGES: usize = 6;
/// A diff shows the lines of a secret one by one. Shorter ones are too ordinary to be looked for.
const MIN_LINE_BYTES: usize = 16;
const MAX_BYTES: usize = 64 << 10;
/// Room for about 10,000 secrets of each secrecy, so that a flood of tokens pushes out no password.
const ROOM: usize = 4 << 20;
const BYTES_PER_ENTRY: usize = 380;

#[derive(Clone, Default)]
pub struct Secrets {
    pub(super) all: IndexSet<Secret>,
    /// How much room is used, by secrecy.
    used: [usize; 2],
    /// By origin and tool. Calls that an older version stored lack a form's secret fields, which newer ones supply.
    form_fields: HashMap<String, HashMap<String, Vec<String>>>,
    /// The origins and names of the tools whose schemas declare a secret.
    declaring_tools: HashSet<(String, String)>,
}

impl Secrets {
    /// Says whether the calls to this tool can hold secrets that [`Self::may_be_in`] does not notice.
    pub fn learn_tool(&mut self, origin: &str, definition: &Definition) -> bool {
        if !definition.secret_fields.is_empty() {
            let known = self.form_fields.entry(origin.into()).or_default().entry(definition.name.clone()).or_default();
            known.extend_from_slice(&definition.secret_fields);
            known.sort();
            known.dedup();
        }
        let schemas = [&definition.input_schema, &definition.output_schema];
        let declares = schemas.into_iter().any(declared::has_secret);
        if declares {
            self.declaring_tools.insert((origin.into(), definition.name.clone()));
        }
        declares || definition.kind == ToolKind::Form
    }

    /// A call that was cut to previews has no definition to say which of its parts the tool declares secret.
    pub(super) fn is_wholly_secret(&self, call: &Call) -> bool {
        call.cut.as_ref().is_some_and(|cut| cut.reason == CutReason::Rate)
            && self.declaring_tools.contains(&(call.origin.clone(), call.tool.clone()))
    }

    /// Whether a call, as JSON, is worth parsing and learning from.
    pub fn may_be_in(json: &str) -> bool {
        patterns::may_name_secret(json)
    }

    /// Remembers those of a call's secrets that can be recognised in other calls.
    pub fn learn(&mut self, mut call: Call) {
        for (text, secrecy) in self.found_in(&mut call) {
            let is_long = text.chars().count() >= MIN_CHARS_ACROSS_PAGES;
            match secrecy {
                Secrecy::Certain => self.add(text, (!is_long).then(|| call.page.clone()), secrecy),
                Secrecy::Likely if looks_random(&text) => self.add(text, None, secrecy),
                // It may be a PIN.
                Secrecy::Likely if text.bytes().all(|byte| byte.is_ascii_digit()) => {
                    self.add(text, Some(call.page.clone()), secrecy)
                }
                Secrecy::Likely => {}
            }
        }
    }

    pub fn of_texts(texts: &[String]) -> Self {
        let mut secrets = Self::default();
        secrets.learn_texts(texts);
        secrets
    }

    /// Remembers texts that are secret wherever they appear, such as the values of variables.
    pub fn learn_texts(&mut self, texts: &[String]) {
        for text in texts {
            let lines = text.lines().filter(|line| line.len() >= MIN_LINE_BYTES);
            lines.chain([text.as_str()]).for_each(|text| self.add(text.into(), None, Secrecy::Certain));
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|secret| secret.text.as_str())
    }

    pub(super) fn add(&mut self, text: String, page: Option<String>, secrecy: Secrecy) {
        let (bytes, used) = (text.len(), &mut self.used[secrecy as usize]);
        let is_searchable = bytes <= MAX_BYTES && text.chars().count() >= MIN_CHARS && !text.contains(REDACTED);
        if is_searchable && *used < ROOM && self.all.insert(Secret { text, page }) {
            *used += bytes + BYTES_PER_ENTRY;
        }
    }

    pub(super) fn secret_fields(&self, call: &Call) -> Vec<String> {
        let learnt = self.form_fields.get(&call.origin).and_then(|tools| tools.get(&call.tool));
        let own = call.definition.as_ref().map(|definition| &definition.secret_fields);
        learnt.into_iter().chain(own).flatten().cloned().collect()
    }

    /// The secrets that a call gives away by their place, name or look. It leaves the call as it is.
    pub(super) fn found_in(&self, call: &mut Call) -> Vec<(String, Secrecy)> {
        let (secret_fields, mut found) = (self.secret_fields(call), Vec::new());
        let collect = |text: &str, place: Place| {
            for (span, secrecy) in patterns::find(text, place) {
                let secret = &text[span];
                found.push((secret.to_owned(), secrecy));
                if secret.contains('\n') {
                    let lines = secret.lines().filter(|line| line.len() >= MIN_LINE_BYTES);
                    found.extend(lines.map(|line| (line.to_owned(), secrecy)));
                }
                // One that was found in an address may be repeated outside it.
                if place == Place::Text && secret.contains(['%', '+']) {
                    let spaced = secret.replace('+', " ");
                    found.push((percent_encoding::percent_decode_str(&spaced).decode_utf8_lossy().into(), secrecy));
                }
            }
            None
        };
        Walker::new(collect).call(call, &secret_fields);
        found
    }
}

/// Tells a token from the name of a currency or a method.
fn looks_random(text: &str) -> bool {
    text.len() >= 8
        && (text.contains(|letter: char| letter.is_ascii_digit()) || !patterns::is_prose(text) && text.len() >= 20)
}
