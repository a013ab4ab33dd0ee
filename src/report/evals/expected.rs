//! What a saved call expects: its logged result, with a matcher for each part that differs between runs.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde_json::{Value, json};

use super::ids::{Ids, Mention};
use super::recorded::{Leaf, Recorded};
use super::words::{MAX_TEXT_BYTES, Word, singular};
use crate::redact::REDACTED;
use crate::schema::pointer;
use crate::text::words;

const DURATION_WORDS: [&str; 5] = ["ms", "elapsed", "took", "latency", "uptime"];
/// A longer text is expected to be a text, and no more: its pattern would be too long to read.
const MAX_PATTERN_TEXT: usize = 2000;

pub struct Expected<'a> {
    call: &'a Recorded,
    /// By pointer: the parts of a string or number that vary. None is all of it.
    varying: HashMap<String, Vec<Option<Range<usize>>>>,
    /// By pointer: the references that stand for whole values.
    references: HashMap<String, Value>,
    /// The pointers to the ids of what the recorded calls have added to a server, which each run adds again.
    added: Vec<&'a str>,
    /// The kinds of those things.
    growing: &'a HashSet<String>,
}

impl<'a> Expected<'a> {
    pub fn new(
        calls: &'a [Recorded],
        index: usize,
        ids: &'a Ids,
        growing: &'a HashSet<String>,
        reference: impl Fn(&Mention) -> Option<Value>,
    ) -> Self {
        let (call, mentions) = (&calls[index], &ids.mentions[index].in_result);
        let mut varying = HashMap::<_, Vec<_>>::new();
        for mention in mentions {
            varying.entry(mention.pointer.clone()).or_default().push(mention.span.clone());
        }
        for leaf in call.result.leaves() {
            let words = Word::all_of(&leaf, &call.tool).into_iter();
            let times = words.filter(|word| is_time(word, &leaf, call) && !ids.is_constant(word)).map(|word| word.span);
            varying.entry(leaf.pointer.clone()).or_default().extend(times.chain(redacted_spans(&leaf.text).map(Some)));
        }
        let whole = mentions.iter().filter(|mention| mention.span.is_none());
        let references = whole.filter_map(|mention| Some((mention.pointer.clone(), reference(mention)?))).collect();
        let added = mentions.iter().filter(|mention| calls[ids.sources[mention.source].maker].changed_server);
        Self { call, varying, references, added: added.map(|mention| mention.pointer.as_str()).collect(), growing }
    }

    pub fn result(&self) -> Option<Value> {
        let result = Some(&self.call.result.value).filter(|result| !result.is_null())?;
        let expected = self.loosen(result, "", &self.call.tool);
        // Google's runner compares a text block as text, even if it holds JSON.
        let text = self.call.text.as_ref().filter(|_| !result.is_string() && !self.call.is_refusal);
        Some(text.and_then(|text| self.as_text(text, &expected)).unwrap_or(expected))
    }

    pub fn varies(&self, at: &str) -> bool {
        self.varying.get(at).is_some_and(|spans| !spans.is_empty())
    }

    fn loosen(&self, value: &Value, at: &str, key: &str) -> Value {
        let spans = self.varying.get(at).map_or(&[][..], Vec::as_slice);
        match value {
            _ if self.references.contains_key(at) => self.references[at].clone(),
            // A redacted value may have been a number.
            Value::String(text) if text == REDACTED => json!({ "$any": true }),
            Value::String(text) if spans.contains(&None) || text.len() > MAX_TEXT_BYTES => json!({ "$type": "string" }),
            Value::String(text) => pattern(text, spans.iter().flatten().cloned().collect()),
            Value::Number(_) if !spans.is_empty() || self.counts_added(key) => json!({ "$type": "number" }),
            Value::Array(items) if self.grows(at, key) => {
                let own = items.iter().enumerate().rfind(|(n, _)| self.has_added(&format!("{at}/{n}")));
                let own = own.map(|(n, item)| json!({ "$contains": self.loosen(item, &format!("{at}/{n}"), key) }));
                own.unwrap_or(json!({ "$type": "array" }))
            }
            Value::Array(items) => {
                items.iter().zip(0..).map(|(item, n)| self.loosen(item, &format!("{at}/{n}"), key)).collect()
            }
            Value::Object(members) => {
                // A suite would take a key with a dollar sign for an operator or a variable.
                let plain = members.iter().filter(|(name, _)| !name.starts_with('$') && !self.is_varying_key(name));
                let loosened = plain.map(|(name, member)| {
                    let is_length = |list: (&String, &Value)| {
                        self.grows(&pointer(at, list.0), list.0)
                            && list.1.as_array().is_some_and(|it| member == it.len())
                    };
                    let counts = member.is_u64() && is_count_name(name) && members.iter().any(is_length);
                    (
                        name,
                        if counts {
                            json!({ "$type": "number" })
                        } else {
                            self.loosen(member, &pointer(at, name), name)
                        },
                    )
                });
                loosened.collect()
            }
            _ => value.clone(),
        }
    }

    fn is_varying_key(&self, name: &str) -> bool {
        name.contains(REDACTED) || Word::inside(name).iter().any(Word::is_uuid)
    }

    fn has_added(&self, at: &str) -> bool {
        self.added
            .iter()
            .any(|pointer| pointer.strip_prefix(at).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')))
    }

    fn grows(&self, at: &str, key: &str) -> bool {
        let is_of_kind = |name: &str| self.growing.contains(&singular(words(name).last()));
        self.has_added(at)
            || is_of_kind(key)
            || self.call.is_read_only && at.matches('/').count() == 1 && is_of_kind(&self.call.tool)
    }

    fn counts_added(&self, key: &str) -> bool {
        let is_about_kind = || words(&self.call.tool).iter().any(|word| self.growing.contains(&singular(Some(word))));
        words(key).iter().any(|word| word == "count" || word == "remaining") && is_about_kind()
    }

    /// The expectation for JSON as one for its text; none if that cannot say as much.
    fn as_text(&self, text: &str, expected: &Value) -> Option<Value> {
        let mut spans = Vec::new();
        let mut next = 0;
        for leaf in self.call.result.leaves() {
            let (actual, expected) = (self.call.result.value.pointer(&leaf.pointer)?, expected.pointer(&leaf.pointer)?);
            let written = actual.to_string();
            let start = next + text[next..].find(&written)?;
            next = start + written.len();
            spans.extend((actual != expected).then_some(start..next));
        }
        let is_plain = self.references.is_empty() && self.growing.is_empty() && !text.contains("\"$");
        (is_plain && (spans.is_empty() || text.len() <= MAX_PATTERN_TEXT)).then(|| pattern(text, spans))
    }
}

/// A part of a call's error message, or a pattern if the message has parts that vary.
pub fn error(message: &str) -> Value {
    let line = message.lines().next().filter(|line| !line.is_empty());
    let Some(line) = line.filter(|line| line.len() <= MAX_PATTERN_TEXT) else { return json!({ "$any": true }) };
    let varying = Word::inside(line).into_iter().filter_map(|word| word.span).chain(redacted_spans(line));
    match pattern(line, varying.collect()) {
        Value::Object(matcher) if line != message => {
            json!({ "$pattern": matcher["$pattern"].as_str().unwrap_or_default().trim_end_matches('$') })
        }
        expected => expected,
    }
}

/// The text itself, or a matcher that allows anything in these spans.
fn pattern(text: &str, mut spans: Vec<Range<usize>>) -> Value {
    if spans.is_empty() {
        return text.into();
    }
    if text.len() > MAX_PATTERN_TEXT {
        return json!({ "$type": "string" });
    }
    spans.sort_by_key(|span| span.start);
    let (mut pattern, mut copied) = (String::from("^"), 0);
    for span in spans {
        if span.start >= copied {
            pattern.extend([&escape(&text[copied..span.start]), ".+"]);
        }
        copied = copied.max(span.end);
    }
    json!({ "$pattern": format!("{pattern}{}$", escape(&text[copied..])) })
}

/// For JavaScript, which refuses some of the escapes that the regex crate writes.
fn escape(text: &str) -> String {
    text.chars().flat_map(|c| r"\^$.*+?()[]{}|".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

fn redacted_spans(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices(REDACTED).map(|(start, found)| start..start + found.len())
}

fn is_count_name(name: &str) -> bool {
    words(name).iter().any(|word| ["count", "total", "size", "length"].contains(&word.as_str()))
}

fn is_time(word: &Word, leaf: &Leaf, call: &Recorded) -> bool {
    const DAY: f64 = 86_400.0;
    let is_near = |seconds: f64| (seconds - call.started_at.timestamp() as f64).abs() < DAY;
    let is_now = |number: f64| number > 1e9 && (is_near(number) || is_near(number / 1000.0));
    let is_today = |date: chrono::NaiveDate| (date - call.started_at.date_naive()).num_days().abs() <= 1;
    let is_duration =
        || leaf.keys.last().is_some_and(|key| words(key).iter().any(|it| DURATION_WORDS.contains(&it.as_str())));
    let is_clock = Word::inside(&word.text).first().is_some_and(|it| it.text == word.text && it.text.contains(':'));
    is_clock
        || word.text.parse().is_ok_and(is_now)
        || word.text.parse().is_ok_and(is_today)
        || leaf.is_number && is_duration()
}
