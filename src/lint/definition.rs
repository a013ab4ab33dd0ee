//! A tool's name, description and annotations.

use super::Notes;
use super::catalog::*;
use crate::schema::pointer;
use crate::text::intended_word;

pub const MAX_NAME_CHARS: usize = 30;
const MAX_DESCRIPTION_CHARS: usize = 500;
/// The annotations of WebMCP, and those of MCP, which ported tools often keep.
const HINTS: [&str; 7] = [
    "debugging",
    "readOnlyHint",
    "untrustedContentHint",
    "consequentialHint",
    "destructiveHint",
    "idempotentHint",
    "openWorldHint",
];

pub fn check(notes: &mut Notes) {
    let definition = &notes.tool.definition;
    if !is_valid_name(&definition.name) {
        notes.add(INVALID_NAME, "/name", "The browser rejects this name.");
    }
    notes.limit(LONG_NAME, "/name", "The name", &definition.name, MAX_NAME_CHARS);
    if definition.description.trim().is_empty() {
        notes.add(MISSING_DESCRIPTION, "/description", "The description is empty.");
    }
    notes.limit(LONG_DESCRIPTION, "/description", "The description", &definition.description, MAX_DESCRIPTION_CHARS);

    for (name, value) in &definition.annotations {
        let place = pointer("/annotations", name);
        if let Some(hint) = intended_word(name, &HINTS) {
            notes.add(MISSPELT_ANNOTATION, &place, format!("The browser drops {name}. Did you mean {hint}?"));
        } else if HINTS.contains(&name.as_str()) && !value.is_boolean() && !value.is_null() {
            notes.add(MISSPELT_ANNOTATION, &place, format!("{name} is {value}, which is not a boolean."));
        }
    }
}

pub fn is_valid_name(name: &str) -> bool {
    (1..=128).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}
