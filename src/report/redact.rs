//! Takes the secrets out of a call.

use std::ops::Range;

use serde_json::{Map, Value};

use super::secrets::{self, is_secret_name};
use crate::api::{Call, Definition, PageEvent};
use crate::json;

/// Stands where a secret was.
pub const REDACTED: &str = "[redacted]";
/// How many of a call's secrets are also looked for in the rest of it.
const MAX_REMEMBERED: usize = 100;
const MAX_CARRIED: usize = 16;

/// JSON Pointers to the values that hold our marker.
pub fn redacted_paths(value: &Value) -> Vec<String> {
    let below = |step: &str, value| {
        let paths = if step.contains(REDACTED) { vec![String::new()] } else { redacted_paths(value) };
        paths.iter().map(|path| format!("/{}{path}", step.replace('~', "~0").replace('/', "~1"))).collect::<Vec<_>>()
    };
    match value {
        Value::String(text) if text.contains(REDACTED) => vec![String::new()],
        Value::Array(items) => items.iter().enumerate().flat_map(|(at, item)| below(&at.to_string(), item)).collect(),
        Value::Object(fields) => fields.iter().flat_map(|(name, field)| below(name, field)).collect(),
        _ => Vec::new(),
    }
}

/// As it is, inside JSON and inside a URL.
fn spellings(secret: &str) -> Vec<String> {
    let encoded: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
    let quoted = Value::from(secret).to_string();
    let mut all = vec![secret.to_owned(), quoted[1..quoted.len() - 1].to_owned(), encoded.replace('+', "%20"), encoded];
    all.dedup();
    all
}

#[derive(Default)]
pub struct Redactor {
    /// How many values it has replaced.
    pub count: u64,
    found: Vec<String>,
    /// With these, it looks for them instead of for new secrets.
    repeats: Option<Vec<String>>,
    in_string: bool,
}

impl Redactor {
    /// Redacts a call but for its definition, and the report's filter if that searches for one of its secrets.
    pub fn call(&mut self, call: &mut Call, filter: &mut String) {
        self.fields(call);
        if self.found.is_empty() {
            return;
        }
        // A tool often repeats its input, under another name or in a message.
        self.repeats = Some(self.found.iter().flat_map(|secret| spellings(secret)).collect());
        self.fields(call);
        self.text(filter);
        self.repeats = None;
        // What looks like a token may come back in later calls too.
        self.found.retain(|secret| (8..4096).contains(&secret.len()) && secret.contains(char::is_numeric));
        self.found.drain(..self.found.len().saturating_sub(MAX_CARRIED));
    }

    /// A schema names secrets without holding them, unless a secret parameter has a default or an example.
    pub fn definition(&mut self, definition: &mut Definition) {
        self.schema(&mut definition.input_schema, false);
        self.schema(&mut definition.output_schema, false);
        self.prose(&mut definition.description);
    }

    /// In a description, what follows "password:" explains the parameter.
    fn prose(&mut self, text: &mut String) {
        let spans = secrets::credentials(text).collect();
        self.replace(text, spans);
    }

    fn fields(&mut self, call: &mut Call) {
        let original = call.decision.as_mut().and_then(|decision| decision.original_input.as_mut());
        for value in [&mut call.input, &mut call.output].into_iter().chain(original) {
            self.value(value, false);
        }
        let mut texts = vec![&mut call.url];
        texts.extend(&mut call.conversion);
        if let Some(error) = &mut call.error {
            texts.extend([&mut error.message].into_iter().chain(&mut error.stack));
        }
        for problem in call.input_problems.iter_mut().chain(&mut call.output_problems) {
            texts.extend([&mut problem.path, &mut problem.message]);
        }
        for activity in &mut call.activity {
            match &mut activity.event {
                PageEvent::Console { text, .. } | PageEvent::Navigation { url: text } => texts.push(text),
                PageEvent::Request { url, failure, .. } => texts.extend([url].into_iter().chain(failure)),
                PageEvent::ToolCame { .. } | PageEvent::ToolWent { .. } | PageEvent::Dropped { .. } => {}
            }
        }
        texts.into_iter().for_each(|text| self.text(text));
    }

    fn schema(&mut self, schema: &mut Value, is_secret: bool) {
        match schema {
            Value::Object(fields) => {
                for (name, field) in fields {
                    match name.as_str() {
                        "default" | "const" | "enum" | "examples" => self.value(field, is_secret),
                        _ => self.schema(field, is_secret || is_secret_name(name)),
                    }
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.schema(item, is_secret)),
            Value::String(text) => self.prose(text),
            _ => {}
        }
    }

    fn value(&mut self, value: &mut Value, is_secret: bool) {
        match value {
            Value::String(text) if is_secret => {
                let whole = 0..text.len();
                self.replace(text, vec![whole]);
            }
            Value::String(text) => self.text(text),
            // A shorter number is no card number, and too likely to repeat a PIN by chance.
            Value::Number(number) if is_secret || number.as_u64().is_some_and(|number| number >= 100_000) => {
                let (mut text, before) = (Value::from(number.to_string()), self.count);
                self.value(&mut text, is_secret);
                if self.count > before {
                    *value = text;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(item, is_secret)),
            Value::Object(fields) => self.object(fields, is_secret),
            _ => {}
        }
    }

    fn object(&mut self, fields: &mut Map<String, Value>, is_secret: bool) {
        // A form field or a header, as in `{"name": "password", "value": "…"}`.
        let mut labels =
            ["name", "key", "field", "label", "type"].into_iter().filter_map(|key| fields.get(key)?.as_str());
        let is_labelled = fields.contains_key("value") && labels.any(is_secret_name);
        for (name, field) in fields.iter_mut() {
            self.value(field, is_secret || is_secret_name(name) || (is_labelled && name == "value"));
        }
        if fields.keys().any(|name| name.len() > 12 && !secrets::find(name).is_empty()) {
            for (mut name, field) in std::mem::take(fields) {
                let spans = secrets::find(&name);
                self.replace(&mut name, spans);
                let name = if fields.contains_key(&name) { format!("{name} {}", fields.len()) } else { name };
                fields.insert(name, field);
            }
        }
    }

    pub fn text(&mut self, text: &mut String) {
        // JSON in a string stays JSON. Deeper layers are searched as text, which bounds the recursion.
        if !self.in_string
            && text.trim_start().starts_with(['{', '['])
            && let Ok(mut carried) = json::parse::<Value>(text)
        {
            let before = self.count;
            self.in_string = true;
            self.value(&mut carried, false);
            self.in_string = false;
            if self.count > before {
                *text = carried.to_string();
            }
            return;
        }
        let spans = match &self.repeats {
            Some(repeats) => repeats.iter().flat_map(|secret| occurrences(text, secret)).collect(),
            None => secrets::find(text),
        };
        self.replace(text, spans);
    }

    fn replace(&mut self, text: &mut String, mut spans: Vec<Range<usize>>) {
        spans.retain(|span| !matches!(&text[span.clone()], "" | REDACTED));
        spans.sort_by_key(|span| (span.start, usize::MAX - span.end));
        let (mut clean, mut copied) = (String::new(), 0);
        for span in spans {
            if span.start >= copied {
                clean.extend([&text[copied..span.start], REDACTED]);
                self.count += 1;
            }
            copied = copied.max(span.end);
            let secret = &text[span];
            if secret.len() >= 3 && self.found.len() < MAX_REMEMBERED && !self.found.iter().any(|found| found == secret)
            {
                self.found.push(secret.to_owned());
            }
        }
        if copied > 0 {
            *text = clean + &text[copied..];
        }
    }
}

/// A short secret, such as a PIN, also occurs by chance inside longer words and numbers.
fn occurrences<'a>(text: &'a str, secret: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let stands_alone = |span: &Range<usize>| {
        !text[..span.start].ends_with(char::is_alphanumeric) && !text[span.end..].starts_with(char::is_alphanumeric)
    };
    let spans = text.match_indices(secret).map(|(at, _)| at..at + secret.len());
    // Our own messages quote only the start of a long value.
    let start = secret.get(..secret.floor_char_boundary(16)).filter(|_| text.contains('…'));
    let clipped = start.into_iter().flat_map(|start| text.match_indices(start)).filter_map(move |(at, _)| {
        let (length, _) = text[at..].char_indices().take(200).find(|(_, letter)| *letter == '…')?;
        secret.starts_with(&text[at..at + length]).then_some(at..at + length)
    });
    spans.chain(clipped).filter(move |span| secret.len() >= 8 || stands_alone(span))
}
