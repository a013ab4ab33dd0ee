//! The words by which a call is found. The same function splits what is stored and what is searched for.

use serde_json::Value;

use super::entry::SeriesKey;
use crate::api::{Call, PageEvent};
use crate::json::name_of;

/// A private-use character, which the index treats as a word and [`split`] never produces. It separates values, so that
/// no phrase spans two of them. Searching for it finds every call, and with a series' id behind it, that series' calls.
pub const MARKER: &str = "\u{e000}";

/// Lower-case words, each after a space. Scripts that write no spaces get a word for each character.
pub fn split(text: &str) -> String {
    let mut words = String::new();
    push(&mut words, text);
    words
}

fn push(words: &mut String, text: &str) {
    let mut in_word = false;
    for letter in text.chars() {
        let stands_alone =
            matches!(letter, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}');
        let is_accent = matches!(letter, '\u{300}'..='\u{36f}');
        if letter.is_alphanumeric() {
            if !in_word || stands_alone {
                words.push(' ');
            }
            if letter.is_ascii() {
                words.push(letter.to_ascii_lowercase())
            } else {
                words.extend(letter.to_lowercase())
            }
        }
        in_word = (letter.is_alphanumeric() && !stands_alone) || (is_accent && in_word);
    }
}

fn push_separated(words: &mut String, text: &str) {
    push(words, text);
    words.extend([" ", MARKER]);
}

fn push_value(words: &mut String, value: &Value) {
    match value {
        Value::Null => {}
        Value::String(text) if is_encoded_file(text) => {}
        Value::String(text) => push_separated(words, text),
        Value::Array(items) => items.iter().for_each(|item| push_value(words, item)),
        Value::Object(fields) => {
            for (name, field) in fields {
                push(words, name);
                push_value(words, field);
            }
        }
        other => push_separated(words, &other.to_string()),
    }
}

fn is_encoded_file(text: &str) -> bool {
    text.len() > 4096 && text.bytes().skip(128).all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
}

/// The first values and single words, each between spaces: candidates for what a whole series has in common.
pub fn common_candidates(words: &str) -> impl Iterator<Item = String> {
    let values = words.split(MARKER).map(str::trim).filter(|value| value.contains(' '));
    let single = words.split(' ').filter(|word| !word.is_empty() && *word != MARKER);
    values.take(12).chain(single.take(24)).filter(|piece| piece.len() < 100).map(|piece| format!(" {piece} "))
}

pub fn of_series(key: &SeriesKey) -> String {
    let mut words = String::new();
    let mut split_at_capitals = String::new();
    for letter in key.tool.chars() {
        split_at_capitals.extend(letter.is_uppercase().then_some(' ').into_iter().chain([letter]));
    }
    let split_at_capitals = if split_at_capitals == key.tool { "" } else { &split_at_capitals };
    let caller = key.caller_name.as_deref().unwrap_or_default();
    for text in [&key.tool, split_at_capitals, &key.origin, caller, &name_of(key.status)] {
        if !text.is_empty() {
            push_separated(&mut words, text);
        }
    }
    words
}

pub fn of_call(call: &Call) -> String {
    let mut words = String::new();
    push_value(&mut words, &call.input);
    push_value(&mut words, &call.output);
    if let Some(error) = &call.error {
        push_separated(&mut words, &error.message);
    }
    for activity in &call.activity {
        if let PageEvent::Console { text, .. } | PageEvent::Request { url: text, .. } = &activity.event {
            push_separated(&mut words, text);
        }
    }
    words
}
