//! Reading JSON that pages and people supply.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::api::{Error, Result};

/// Deeper than any result that Chromium delivers, and shallow enough to walk by recursion.
pub const MAX_DEPTH: usize = 320;
const TOO_DEEP: &str = "\"[nested too deeply]\"";

/// Parses a page's text. A lone surrogate becomes U+FFFD, and what lies below [`MAX_DEPTH`] a note.
pub fn parse_lossy(text: &str) -> serde_json::Result<Value> {
    parse_bounded(&repair(text))
}

/// Parses a person's text, refusing what is nested deeper than [`MAX_DEPTH`].
pub fn parse<T: for<'de> Deserialize<'de>>(text: &str) -> serde_json::Result<T> {
    if !too_deep(text).is_empty() {
        return Err(serde::de::Error::custom(format!("it is nested more than {MAX_DEPTH} deep")));
    }
    parse_bounded(&mend_surrogates(text))
}

/// Parses text whose depth is known to be bounded: our own, or what [`repair`] returned.
pub fn parse_bounded<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<T> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    deserializer.disable_recursion_limit();
    let value = T::deserialize(&mut deserializer)?;
    deserializer.end()?;
    Ok(value)
}

/// Rewrites the two things that JavaScript writes and serde_json cannot read.
pub fn repair(text: &str) -> Cow<'_, str> {
    let mut text = mend_surrogates(text);
    let spans = too_deep(&text);
    if !spans.is_empty() {
        let (mut shallow, mut copied) = (String::new(), 0);
        for span in spans {
            shallow.extend([&text[copied..span.start], TOO_DEEP]);
            copied = span.end;
        }
        text = Cow::Owned(shallow + &text[copied..]);
    }
    text
}

fn mend_surrogates(text: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut mended = Cow::Borrowed(text);
    let mut next = 0;
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if at < next {
            continue;
        }
        next = at + 2;
        match unit_at(at) {
            Some(0xD800..=0xDBFF) if matches!(unit_at(at + 6), Some(0xDC00..=0xDFFF)) => next = at + 12,
            Some(0xD800..=0xDFFF) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    mended
}

/// The outermost arrays and objects that lie below the limit.
fn too_deep(text: &str) -> Vec<std::ops::Range<usize>> {
    let bytes = text.as_bytes();
    let mut spans = Vec::new();
    if memchr::memchr2_iter(b'[', b'{', bytes).nth(MAX_DEPTH).is_none() {
        return spans;
    }
    let (mut depth, mut in_string, mut escaped) = (0, false, false);
    for (at, byte) in bytes.iter().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => {
                depth += 1;
                if depth == MAX_DEPTH + 1 {
                    spans.push(at..bytes.len());
                }
            }
            b']' | b'}' if !in_string && depth > 0 => {
                if let Some(span) = spans.last_mut().filter(|_| depth == MAX_DEPTH + 1) {
                    span.end = at + 1;
                }
                depth -= 1;
            }
            _ => {}
        }
    }
    spans
}

/// Decodes what an editor or shell saved: UTF-8, or whatever its byte order mark says.
pub fn decode(bytes: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// Reads a file of at most `limit` bytes as text.
pub fn read_text(path: &Path, limit: usize) -> Result<String> {
    let name = path.display().to_string();
    let file = std::fs::File::open(path).map_err(|cause| Error::bad_input(format!("Cannot read {name}: {cause}.")))?;
    read_text_from(file, &name, limit)
}

pub fn read_text_from(source: impl Read, name: &str, limit: usize) -> Result<String> {
    let mut bytes = Vec::new();
    let read = decode(source).take(limit as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|cause| Error::bad_input(format!("Cannot read {name}: {cause}.")))?;
    if bytes.len() > limit {
        return Err(Error::bad_input(format!("{name} is over the limit of {} MiB. Make it smaller.", limit >> 20)));
    }
    String::from_utf8(bytes).map_err(|_| Error::bad_input(format!("{name} is not UTF-8 text. Save it as UTF-8.")))
}

/// The line, from 1, on which the text has the value that a JSON Pointer names, or else the nearest value around it.
pub fn line_of(text: &str, pointer: &str) -> usize {
    let mut value = text.trim_start();
    for step in pointer.split('/').skip(1) {
        let key = step.replace("~1", "/").replace("~0", "~");
        let field = || parse_bounded::<HashMap<String, &RawValue>>(value).ok()?.remove(&key);
        let item = || parse_bounded::<Vec<&RawValue>>(value).ok()?.get(step.parse::<usize>().ok()?).copied();
        let Some(inner) = field().or_else(item) else { break };
        value = inner.get();
    }
    line_at(text, value.as_ptr().addr() - text.as_ptr().addr())
}

/// The line on which each item of an array starts.
pub fn item_lines(text: &str) -> Vec<usize> {
    let (mut line, mut counted) = (1, 0);
    let lines = parse_bounded::<Vec<&RawValue>>(text).unwrap_or_default().into_iter().map(|item| {
        let start = item.get().as_ptr().addr() - text.as_ptr().addr();
        (line, counted) = (line + line_at(&text[counted..], start - counted) - 1, start);
        line
    });
    lines.collect()
}

/// The line, from 1, that has this byte.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + memchr::memchr_iter(b'\n', &text.as_bytes()[..offset]).count()
}

/// The objects with this key in a model's answer, which may put them in prose, in a code fence or in a broken list.
pub fn objects_with(key: &str, text: &str) -> Vec<Value> {
    let (mut objects, mut rest) = (Vec::new(), text);
    while let Some(start) = rest.find('{') {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let object = values.next().and_then(Result::ok).filter(|object| object.get(key).is_some());
        rest = &rest[start + if object.is_some() { values.byte_offset() } else { 1 }..];
        objects.extend(object);
    }
    objects
}

/// The length of a value's JSON text, without building the text.
pub fn size(value: &Value) -> usize {
    struct Counter(usize);
    impl std::io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }
        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).expect("counting cannot fail");
    counter.0
}

/// The name that a plain enum value has in JSON, such as `notResponding`.
pub fn name_of(value: impl serde::Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(Value::String(name)) => name,
        _ => String::new(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn deep_values_are_kept_up_to_the_limit() {
        let nested = |depth| format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
        assert_eq!(parse_lossy(&nested(MAX_DEPTH)).unwrap().to_string(), nested(MAX_DEPTH));
        assert_eq!(parse_lossy(&nested(100_000)).unwrap().to_string(), nested(MAX_DEPTH).replace('1', TOO_DEEP));
        assert!(parse::<Value>(&nested(MAX_DEPTH + 1)).unwrap_err().to_string().contains("nested"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_javascript_string_is_read(units in prop::collection::vec(prop_oneof![0xD7F0..0xE010u16, 0..128u16], 0..12)) {
            let escaped: String = units.iter().map(|unit| format!("\\u{unit:04x}")).collect();
            prop_assert_eq!(parse_lossy(&format!("\"{escaped}\"")).unwrap(), String::from_utf16_lossy(&units));
        }

        #[test]
        fn objects_are_found_among_any_words(before in r"[\[\]{}é`,: \n]{0,20}", after in ".{0,20}", text in ".{0,20}") {
            let object = serde_json::json!({ "key": text, "inner": { "key": 1 } });
            let answer = format!(r#"{before}{{"list": [{object}, {object},]}}{after}{{"key": "cut"#);
            prop_assert_eq!(objects_with("key", &answer), [object.clone(), object]);
        }

        #[test]
        fn sound_json_is_left_alone(text in r#"(\\ud83d|[\[{"\\é😀]){0,900}"#) {
            let json = serde_json::json!({ "text": [text] }).to_string();
            prop_assert_eq!(repair(&json), json.as_str());
        }
    }
}
