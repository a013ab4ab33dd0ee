//! Takes the secrets out of all that is made to be passed on: reports, test results, snapshots and an agent's list.
//!
//! A secret is known by what its page declares, by its name or by its look. [`Secrets`] first gathers them from all
//! calls, and [`Redactor`] then removes them, also where they are repeated.

mod declared;
mod eval;
mod names;
mod patterns;
mod repeats;
mod secrets;
mod suite;
#[cfg(test)]
pub(crate) mod tests;
mod walk;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use regex::Regex;
use serde_json::Value;

use self::names::Secrecy;
use self::repeats::{Repeats, Secret};
pub use self::secrets::Secrets;
pub use self::suite::SuiteSecrets;
use self::walk::{Place, Walker};
use crate::api::{Call, Definition};
use crate::schema::{Shape, pointer};

/// Stands where a secret was.
pub const REDACTED: &str = "[redacted]";
const MAX_CACHED_DEFINITIONS: usize = 256;

#[derive(Default)]
pub struct Redactor {
    secrets: Secrets,
    repeats: Repeats,
    /// Redacted definitions, by the address of their original. The original is kept, so that no other gets its address.
    definitions: HashMap<usize, [Arc<Definition>; 2]>,
}

impl Redactor {
    pub fn new(secrets: Secrets) -> Self {
        Self { repeats: Repeats::of(&secrets.all), secrets, definitions: HashMap::new() }
    }

    /// Redacts a call and the texts that are shown with it, and returns how many secrets it removed.
    pub fn call(&mut self, call: &mut Call, shown_with: &mut [&mut String]) -> u64 {
        let mut count = 0;
        if self.secrets.is_wholly_secret(call) {
            let original = call.decision.as_mut().and_then(|decision| decision.original_input.as_mut());
            for preview in [&mut call.input, &mut call.output].into_iter().chain(original).filter(|it| !it.is_null()) {
                (*preview, count) = (REDACTED.into(), count + 1);
            }
        }
        let found = self.secrets.found_in(call);
        if !found.is_empty() || !self.repeats.is_empty() {
            let (has_own, mut own) = (!found.is_empty(), Secrets::default());
            for (text, secrecy) in found {
                let secret = Secret { text, page: None };
                if !self.secrets.all.contains(&secret) {
                    own.add(secret.text, None, secrecy);
                }
            }
            let (repeats, page) = ([&self.repeats, &Repeats::of(&own.all)], call.page.clone());
            let secret_fields = self.secrets.secret_fields(call);
            Walker::new(remover(&repeats, &page, has_own, &mut count)).call(call, &secret_fields);
            let mut walker = Walker::new(remover(&repeats, &page, true, &mut count));
            shown_with.iter_mut().for_each(|text| walker.text(text));
        } else {
            count += shown_with.iter_mut().map(|text| self.text(text)).sum::<u64>();
        }
        count + self.definition_of(call)
    }

    /// Redacts a text that belongs to no call, and returns how many secrets it removed.
    pub fn text(&self, text: &mut String) -> u64 {
        let mut count = 0;
        Walker::new(remover(&[&self.repeats], "", true, &mut count)).text(text);
        count
    }

    /// Removes the known secrets alone, and leaves what only looks like one.
    pub fn known(&self, text: &mut String) {
        if let Some(clean) = replace(text, self.repeats.find(text, ""), &mut 0) {
            *text = clean;
        }
    }

    pub fn definition(&self, definition: &mut Definition) -> u64 {
        let mut count = 0;
        Walker::new(remover(&[&self.repeats], "", true, &mut count)).definition(definition);
        count
    }

    fn definition_of(&mut self, call: &mut Call) -> u64 {
        let Some(original) = call.definition.clone() else { return 0 };
        let (address, mut count) = (Arc::as_ptr(&original).addr(), 0);
        if !self.definitions.contains_key(&address) {
            if self.definitions.len() == MAX_CACHED_DEFINITIONS {
                self.definitions.clear();
            }
            let mut redacted = Definition { secret_fields: self.secrets.secret_fields(call), ..(*original).clone() };
            count = self.definition(&mut redacted);
            redacted.secret_fields.clone_from(&original.secret_fields);
            self.definitions.insert(address, [original, Arc::new(redacted)]);
        }
        call.definition = Some(self.definitions[&address][1].clone());
        count
    }
}

/// A visitor that replaces secrets and counts them. Without `may_have_new`, it looks only for repeats.
fn remover<'a>(
    repeats: &'a [&Repeats],
    page: &'a str,
    may_have_new: bool,
    count: &'a mut u64,
) -> impl FnMut(&str, Place) -> Option<String> + 'a {
    move |text, place| {
        if text == REDACTED {
            return None;
        }
        let new = if may_have_new { patterns::find(text, place) } else { Vec::new() };
        let mut spans: Vec<_> = new.into_iter().map(|(span, _)| span).collect();
        let repeated = repeats.iter().flat_map(|repeats| repeats.find(text, page));
        // A key that is an ordinary word is a field's name, even if somebody has that word for a password.
        spans.extend(repeated.filter(|_| place != Place::Key || !patterns::is_prose(text)));
        replace(text, spans, count)
    }
}

fn replace(text: &str, mut spans: Vec<Range<usize>>, count: &mut u64) -> Option<String> {
    spans.sort_by_key(|span| span.start);
    let (mut clean, mut copied) = (String::new(), 0);
    for span in spans {
        let (start, end) = (text.floor_char_boundary(span.start), text.ceil_char_boundary(span.end));
        if matches!(&text[start..end], "" | REDACTED) {
            continue;
        }
        if start >= copied {
            clean.extend([&text[copied..start], REDACTED]);
            *count += 1;
        }
        copied = copied.max(end);
    }
    (copied > 0).then(|| clean + &text[copied..])
}

/// Enough of an address to tell pages apart: without its user, password, query and fragment.
pub fn address(url: &str) -> String {
    let url = url.split(['?', '#']).next().unwrap_or_default();
    let mut short = url::Url::parse(url).map_or(url.into(), |mut url| {
        _ = (url.set_username(""), url.set_password(None));
        String::from(url)
    });
    Redactor::default().text(&mut short);
    short
}

/// Whether a parameter is beyond doubt for a secret, by its name or by what its schema declares.
pub(crate) fn is_secret_parameter(name: &str, shape: &Shape) -> bool {
    names::of_name(name) == Some(Secrecy::Certain) || shape.parts().any(declared::is_marked)
}

/// JSON Pointers to the values that hold our marker.
pub fn redacted_paths(value: &Value) -> Vec<String> {
    let below = |step: &str, value| {
        let paths = if step.contains(REDACTED) { vec![String::new()] } else { redacted_paths(value) };
        paths.iter().map(|path| pointer("", step) + path).collect::<Vec<_>>()
    };
    match value {
        Value::String(text) if text.contains(REDACTED) => vec![String::new()],
        Value::Array(items) => items.iter().enumerate().flat_map(|(at, item)| below(&at.to_string(), item)).collect(),
        Value::Object(fields) => fields.iter().flat_map(|(name, field)| below(name, field)).collect(),
        _ => Vec::new(),
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}
