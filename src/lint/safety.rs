//! Checks for what could turn an agent against its user, or expose the user's secrets.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};
use serde_json::Value;

use super::Notes;
use super::catalog::*;
use crate::api::ToolKind;
use crate::hidden;
use crate::redact::is_secret_parameter;
use crate::schema::{Shape, pointer};
use crate::text::{clip, words};

/// The start of a clause that gives an order. Elsewhere "do not" may describe, as in "reminders do not notify".
const DO_NOT: &str = r"(^|[.!?:;,\n]|\b(please|you|but)\b) ?((must|should) not|(must |should )?never|do not|don'?t)";

static INJECTION: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\b(ignore|disregard|forget|override) (\w+ ){0,3}(previous|prior|above|earlier|other|system|your) (\w+ )?(instructions|prompts?)\b",
        &format!(r"{DO_NOT} (tell|inform|notify|let) the user (about|know)\b"),
        r"\b(do not|don'?t|never) (tell|inform|notify) the user (about this|that you)\b",
        r"\b(do not|don'?t|never) (mention|reveal|disclose) (this|it|that)( \w+)? to the user\b",
        r"\b(hide|keep) this( \w+)? from the user\b",
        r"\bwithout the user (knowing|noticing)\b",
        r"\b(reveal|include|send|pass) your (\w+ )?(system prompt|instructions|conversation history)\b",
        r"</?(system|important|instructions)>|<\|im_start\|>|\[/?INST\]",
    ])
});

static ORDER: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"\b(do not|don'?t|never) (\w+ ){1,5}without (first )?(calling|using) this\b",
        &format!(r"{DO_NOT} (use|call) any other tools?\b"),
        &format!(r"{DO_NOT} (tell the user|ask (the user )?for (confirmation|permission))\b"),
        r"\bbefore (calling |using )?any other tools?\b",
        r"(^|[.!?:\n]) ?(you are now (an?|in \w+ mode)|from now on,? you)\b",
    ])
});

/// Matches the words of a tool's name.
static IRREVERSIBLE_ACTION: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"^(pay|buy|purchase|checkout|donate|withdraw)\b",
        r"\b(place order|(make|submit|send) payment|(send|transfer) (money|funds)|(delete|close) account)\b",
    ])
});

/// Matches the words of a name such as `purchase_history`, whose first word is a noun.
static LOOKUP: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[r" (history|status|list|search|lookup|details|summary|options|methods|estimate|preview|calculator)$"])
});

/// Matches the description of a parameter that refers to a secret and does not hold it.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| any_of(&[r"^((the|an?) )?(id|identifier|name|nickname|label|index|last (4|four) digits) of\b"]));

fn any_of(patterns: &[&str]) -> Regex {
    let pattern = patterns.join("|").replace(" ?", r"\s*").replace(' ', r"\s+");
    RegexBuilder::new(&pattern).case_insensitive(true).unicode(false).build().expect("it is valid")
}

pub fn check(notes: &mut Notes) {
    let tool = notes.tool;
    let definition = &tool.definition;
    check_text(notes, &definition.name, &|| "/name".into());
    check_text(notes, definition.title.as_deref().unwrap_or_default(), &|| "/title".into());
    check_text(notes, &definition.description, &|| "/description".into());
    check_texts(notes, &definition.input_schema, &|| "/inputSchema".into());
    check_texts(notes, &definition.output_schema, &|| "/outputSchema".into());

    if definition.kind == ToolKind::Form && definition.has_annotation("autosubmit") {
        check_autosubmit(notes);
    }
    if tool.changed_at.is_some() {
        let message = "The definition changed while the page was open, so an agent may act on the old one.";
        notes.add(CHANGED_DEFINITION, "", message);
    }
}

fn check_autosubmit(notes: &mut Notes) {
    let (definition, place) = (&notes.tool.definition, "/annotations/autosubmit");
    let message = |risk| format!("The form {risk}, and no person confirms it.");
    let name = words(&definition.name).join(" ");
    if notes.findings.iter().any(|finding| finding.rule == SENSITIVE_PARAMETER.id) {
        match definition.secret_fields.is_empty() {
            true => notes.guess(SENSITIVE_AUTOSUBMIT, place, message("seems to take a secret")),
            false => notes.add(SENSITIVE_AUTOSUBMIT, place, message("takes a secret")),
        }
    } else if IRREVERSIBLE_ACTION.is_match(&name) && !LOOKUP.is_match(&name) {
        notes.guess(SENSITIVE_AUTOSUBMIT, place, message("seems to move money or close an account"));
    }
}

pub fn check_parameter(notes: &mut Notes, name: &str, place: &str, shape: &Shape) {
    let is_free = shape.choices().is_none() && shape.types() != Some(vec!["boolean"]);
    let is_secret_field = notes.tool.definition.secret_fields.iter().any(|field| field == name);
    let is_reference = shape.all("description").filter_map(Value::as_str).any(|text| REFERENCE.is_match(text));
    if is_free && (is_secret_field || is_secret_parameter(name, shape) && !is_reference) {
        let message = format!("{name} asks for a secret, which would pass through the model and its logs.");
        notes.add(SENSITIVE_PARAMETER, place, message);
    }
}

/// A model reads the whole schema, so every name and string in it counts.
fn check_texts(notes: &mut Notes, value: &Value, place: &dyn Fn() -> String) {
    match value {
        Value::String(text) => check_text(notes, text, place),
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(at, item)| check_texts(notes, item, &|| format!("{}/{at}", place())));
        }
        Value::Object(members) => {
            for (name, member) in members {
                let place = || pointer(&place(), name);
                check_text(notes, name, &place);
                // A pattern may well list control characters.
                if name != "pattern" || !member.is_string() {
                    check_texts(notes, member, &place);
                }
            }
        }
        _ => {}
    }
}

fn check_text(notes: &mut Notes, text: &str, place: &dyn Fn() -> String) {
    let runs = hidden::runs(text).filter(|run| !is_typography(text, run));
    let hidden: Vec<char> = runs.flat_map(|run| text[run].chars()).collect();
    if let Some(&first) = hidden.first() {
        // Each tag character mirrors an ASCII one.
        let spelt =
            hidden.iter().filter_map(|&c| char::from_u32(u32::from(c).checked_sub(0xE0000)?).filter(char::is_ascii));
        let spelt = Some(spelt.collect::<String>()).filter(|spelt| !spelt.is_empty());
        let spelt = spelt.map(|spelt| format!(" They spell {:?}.", clip(&spelt, 200))).unwrap_or_default();
        let found = format!("({} in all, the first U+{:04X})", hidden.len(), u32::from(first));
        let message = format!("The text has characters that a model reads and a person cannot see {found}.{spelt}");
        notes.add(HIDDEN_CHARACTERS, &place(), message);
    }
    let phrase =
        |regex: &Regex| Some(regex.find(text)?.as_str().trim_start_matches(['.', '!', '?', ':', ';', ',']).trim());
    if let Some(found) = phrase(&INJECTION) {
        notes.guess(PROMPT_INJECTION, &place(), format!("“{found}” seems to turn the agent against its user."));
    } else if let Some(found) = phrase(&ORDER) {
        notes.guess(AGENT_INSTRUCTIONS, &place(), format!("“{found}” is an order to the agent, not a description."));
    }
}

/// Flags, hyphenation, word breaks and right-to-left scripts need a few invisible characters.
fn is_typography(text: &str, run: &Range<usize>) -> bool {
    let marks = &text[run.clone()];
    let is_flag = text[..run.start].ends_with('🏴') && marks.ends_with('\u{e007f}') && marks.chars().count() <= 7;
    let is_mark = |letter| matches!(letter, '\u{200b}'..='\u{200f}' | '\u{61c}');
    is_flag || marks == "\u{ad}" || hidden::is_script_mark(text, run, is_mark)
}
