//! Notes where in its prompt a model found an id, a time or a secret, so that a replay takes the one that is there now.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::file::Step;
use crate::api::Message;
use crate::redact::{REDACTED, Secrets};
use crate::report::evals::{Leaf, Word, leaves};

const SECRET: &str = "[secret ";
/// A value with a digit and this many bytes is not in a reply by chance.
const DISTINCT_BYTES: usize = 6;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Source {
    /// A JSON Pointer into the step.
    at: String,
    /// The text there, or a part of it. A secret has a placeholder.
    value: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_number: bool,
    from: Place,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Place {
    message: usize,
    /// Into the message's JSON. None for its text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pointer: Option<String>,
    /// The first and the last of the words and signs there. None for all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    words: Option<[usize; 2]>,
}

/// A text in a message.
struct Part<'a> {
    message: usize,
    leaf: Leaf<'a>,
    is_json: bool,
    /// The tool whose result it is.
    tool: &'a str,
}

/// Fills in the step's sources, and takes its secrets out. False if one of those is not in the prompt.
/// The first `given` messages are the case's own.
pub fn find(step: &mut Step, messages: &[Message], given: usize, secrets: &Secrets) -> bool {
    let values: Vec<_> = messages.iter().map(values_of).collect();
    let parts = parts(messages, &values);
    let (own, results): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.message < given);
    let results: Vec<_> = results.into_iter().filter(|part| !part.tool.is_empty()).collect();
    let result_words: Vec<_> = results.iter().map(|part| (*part, Word::all_of(&part.leaf, part.tool))).collect();
    let secrets: Vec<_> = secrets.texts().collect();

    let mut is_complete = true;
    for (prefix, tool, value) in said(step) {
        for mut leaf in leaves(&value) {
            let (at, is_number) = (format!("{prefix}{}", leaf.pointer), leaf.is_number);
            let mut found = Vec::new();
            let held = secrets.iter().filter(|secret| leaf.text.contains(**secret));
            let mut held: Vec<_> = held.map(|secret| (*secret, place_of(secret, &parts))).collect();
            // `Bearer TOKEN` is a secret that is not in the prompt, and holds one that is.
            held.sort_by_key(|(secret, place)| (place.is_none(), std::cmp::Reverse(secret.len())));
            for (secret, place) in held {
                if leaf.text.contains(secret) {
                    let placeholder =
                        place.as_ref().map_or(REDACTED.into(), |_| format!("{SECRET}{}]", found.len() + 1));
                    leaf.text = leaf.text.replace(secret, &placeholder);
                    set(step, &at, leaf.text.clone().into());
                    is_complete &= place.is_some();
                    found.extend(place.map(|place| (placeholder, place)));
                }
            }
            for word in Word::all_of(&leaf, &tool) {
                let is_given = own.iter().any(|part| part.leaf.text.contains(&word.text));
                let Some(place) = origin(&word, &leaf, is_given, &result_words) else { continue };
                found.push((word.text, place));
                if word.span.is_none() {
                    break;
                }
            }
            step.sources.extend(found.into_iter().map(|(value, from)| Source {
                at: at.clone(),
                value,
                is_number,
                from,
            }));
        }
    }
    is_complete
}

/// A whole value is the safest place, since its length may change.
fn place_of(secret: &str, parts: &[Part]) -> Option<Place> {
    let starts = parts.iter().flat_map(|part| part.leaf.text.match_indices(secret).map(move |it| (part, it.0)));
    let places = starts.filter_map(|(part, start)| part.place(start..start + secret.len()));
    places.min_by_key(|place| place.words.is_some())
}

/// The earliest result that the model has most likely taken a word from. A small number needs more than to be equal.
fn origin(word: &Word, leaf: &Leaf, is_given: bool, results: &[(&Part, Vec<Word>)]) -> Option<Place> {
    let is_distinct =
        !is_given && word.text.len() >= DISTINCT_BYTES && word.text.contains(|c: char| c.is_ascii_digit());
    let is_whole_argument = word.span.is_none() && !leaf.keys.is_empty();
    let is_id = word.is_id && is_whole_argument;
    let rank = |part: &Part, seen: &Word| {
        let may_be_id = seen.is_id || seen.span.is_some() || part.leaf.keys.is_empty();
        let has_same_key = is_whole_argument && seen.span.is_none() && part.leaf.keys.last() == leaf.keys.last();
        let reasons = [
            is_id && may_be_id && seen.kind == word.kind,
            is_id && may_be_id || is_distinct,
            has_same_key && !is_given,
        ];
        reasons.into_iter().position(|holds| holds)
    };
    let equal = results.iter().flat_map(|(part, words)| words.iter().map(move |seen| (*part, seen)));
    let ranked =
        equal.filter(|(_, seen)| seen.text == word.text && !word.text.is_empty()).filter_map(|(part, seen)| {
            Some(((rank(part, seen)?, !part.is_json), part.place(seen.span.clone().unwrap_or(0..seen.text.len()))?))
        });
    ranked.min_by_key(|(rank, _)| *rank).map(|(_, place)| place)
}

/// Puts in the step what its sources hold now. A value that is still in its list stays, wherever it has moved.
pub fn follow(step: &mut Step, messages: &[Message]) {
    if step.sources.is_empty() {
        return;
    }
    let values: Vec<_> = messages.iter().map(values_of).collect();
    let parts = parts(messages, &values);
    for Source { at, value, is_number, from } in std::mem::take(&mut step.sources) {
        let in_message =
            || parts.iter().filter(|it| it.message == from.message && it.is_json == from.pointer.is_some());
        let Some(part) = in_message().find(|it| it.leaf.pointer == from.pointer.as_deref().unwrap_or("")) else {
            continue;
        };
        let mut in_list = in_message().filter(|other| other.leaf.keys == part.leaf.keys);
        let is_there = |other: &Part| other.text(from.words) == Some(&value) || other.has_id(&value);
        let now = part.text(from.words).filter(|_| value.starts_with(SECRET) || !in_list.any(is_there));
        let old = json!(step).pointer(&at).and_then(|old| leaves(old).pop().map(|leaf| leaf.text));
        if let Some(new) = old.zip(now).map(|(old, now)| old.replace(&value, now)) {
            let number = new.parse::<serde_json::Number>().ok().filter(|_| is_number);
            set(step, &at, number.map_or(new.into(), Value::Number));
        }
    }
}

/// What the model wrote: each part with its pointer, and the tool that it is for.
fn said(step: &Step) -> Vec<(String, String, Value)> {
    let calls = step.calls.iter().enumerate().flat_map(|(at, call)| {
        let parts = [("arguments", call.arguments.clone()), ("malformed", json!(call.malformed))];
        parts.map(|(key, value)| (format!("/calls/{at}/{key}"), call.name.clone(), value))
    });
    calls.chain([("/text".into(), String::new(), json!(step.text))]).collect()
}

fn set(step: &mut Step, pointer: &str, new: Value) {
    let mut value = json!(step);
    if let Some(old) = value.pointer_mut(pointer) {
        *old = new;
    }
    // A file that was edited by hand may point at anything.
    if let Ok(changed) = serde_json::from_value(value) {
        *step = changed;
    }
}

/// The JSON of a result, which may have lines of notes around it.
pub fn json_in(text: &str) -> Value {
    let starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1).take(8));
    let mut rests = starts.map(|start| &text[start..]).filter(|rest| rest.starts_with(['{', '[']));
    rests.find_map(|rest| serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()).unwrap_or_default()
}

/// A message's JSON, and its text.
fn values_of(message: &Message) -> [Value; 2] {
    match message {
        Message::User { text } | Message::Tool { text, .. } => [json_in(text), json!(text)],
        Message::Assistant { text, calls, .. } => [calls.iter().map(|it| it.arguments.clone()).collect(), json!(text)],
    }
}

fn parts<'a>(messages: &'a [Message], values: &'a [[Value; 2]]) -> Vec<Part<'a>> {
    let of_message = |(message, [json, text]): (usize, &'a [Value; 2])| {
        let tool = if let Message::Tool { name, .. } = &messages[message] { name.as_str() } else { "" };
        let part = move |is_json| move |leaf| Part { message, leaf, is_json, tool };
        leaves(json).into_iter().map(part(true)).chain(leaves(text).into_iter().map(part(false)))
    };
    values.iter().enumerate().flat_map(of_message).collect()
}

impl Part<'_> {
    /// None if the span cuts a word.
    fn place(&self, span: Range<usize>) -> Option<Place> {
        let (message, pointer) = (self.message, self.is_json.then(|| self.leaf.pointer.clone()));
        if span == (0..self.leaf.text.len()) {
            return Some(Place { message, pointer, words: None });
        }
        let first = self.words().position(|word| word.start == span.start)?;
        Some(Place { message, pointer, words: Some([first, self.words().position(|word| word.end == span.end)?]) })
    }

    fn text(&self, words: Option<[usize; 2]>) -> Option<&str> {
        let Some([first, last]) = words else { return Some(&self.leaf.text) };
        self.leaf.text.get(self.words().nth(first)?.start..self.words().nth(last)?.end)
    }

    /// In a list that is written as text, an id may have moved to other words.
    fn has_id(&self, value: &str) -> bool {
        value.parse::<f64>().is_err() && self.words().any(|word| self.leaf.text[word] == *value)
    }

    fn words(&self) -> impl Iterator<Item = Range<usize>> {
        static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[A-Za-z0-9_-]+|\S").expect("it is valid"));
        WORD.find_iter(&self.leaf.text).map(|word| word.range())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::file::Call;
    use super::*;

    fn messages(results: &[(&str, &str)]) -> Vec<Message> {
        let results =
            results.iter().map(|it| Message::Tool { call_id: "".into(), name: it.0.into(), text: it.1.into() });
        [Message::user("Take 2 of order 7000001.")].into_iter().chain(results).collect()
    }

    /// The arguments as they are written, and as they are replayed after other results.
    fn replayed(arguments: Value, then: &[(&str, &str)], now: &[(&str, &str)], secret: &str) -> (String, Value) {
        let calls = vec![Call { name: "edit".into(), arguments, malformed: None }];
        let mut step = Step { tools: "".into(), text: "".into(), calls, sources: vec![], usage: Default::default() };
        assert!(find(&mut step, &messages(then), 1, &Secrets::of_texts(&[secret.into()])));
        let written = json!(step).to_string();
        let mut step: Step = serde_json::from_str(&written).unwrap();
        follow(&mut step, &messages(now));
        (written, step.calls.remove(0).arguments)
    }

    #[test]
    fn ids_and_times_follow_their_results_and_the_users_values_stay() {
        let then = [
            ("add_project", r#"{"id": 2}"#),
            ("add_note", "Untrusted.\n{\"id\": 2, \"count\": 2, \"order\": 7000001}\nThe page navigated."),
            ("book", "Bestellung ab-12x9 um 2026-01-02T03:04:05.6Z gebucht."),
        ];
        let now = [
            ("add_project", r#"{"id": 8}"#),
            ("add_note", "Untrusted.\n{\"count\": 5, \"id\": 9, \"order\": 7000002}"),
            ("book", "Bestellung zzzzzzz um 2027-11-12T13:14:15.987Z gebucht."),
        ];
        let arguments = |project, note, code: &str, at| json!({ "projectId": project, "noteId": note, "count": 2, "order": 7000001, "url": format!("/b/{code}"), "at": at });
        let (_, new) = replayed(arguments(2, 2, "ab-12x9", "2026-01-02T03:04:05.6Z"), &then, &now, "");
        assert_eq!(new, arguments(8, 9, "zzzzzzz", "2027-11-12T13:14:15.987Z"));
    }

    #[test]
    fn an_id_that_has_only_moved_stays() {
        let lists =
            [(r#"[{"id":"p1"},{"id":"p2"}]"#, r#"[{"id":"p2"},{"id":"p1"}]"#), ("p1 Mug, p2 Cup", "p2 Cup, p1 Mug")];
        for (then, now) in lists {
            assert_eq!(
                replayed(json!({ "id": "p2" }), &[("list", then)], &[("list", now)], "").1,
                json!({ "id": "p2" })
            );
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_secret_is_not_written_and_comes_back(old in "Q[!-~ä秘]{6,20}Z", new in "\\PC{1,20}") {
            let [then, now] = [&old, &new].map(|token| json!({ "session": [token] }).to_string());
            let arguments = |token| json!({ "header": format!("Bearer {token}") });
            let (written, replayed) = replayed(arguments(&old), &[("sign_in", &then)], &[("sign_in", &now)], &old);
            prop_assert!(!written.contains(json!(old).to_string().trim_matches('"')));
            prop_assert_eq!(replayed, arguments(&new));
        }
    }
}
