//! Finds known secrets again, however they have been encoded or cut.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use indexmap::IndexMap;
use regex::bytes::Regex;
use serde_json::Value;

/// The search looks for this many bytes of each secret. A text that was cut after as many still gives it away.
const START_BYTES: usize = 16;
/// A shorter secret also occurs by chance, inside longer words and numbers.
const DISTINCT_BYTES: usize = 8;
/// The Base64 of a shorter secret occurs by chance in pictures.
const MIN_BASE64_BYTES: usize = 6;
/// An address in a parameter of an address is encoded twice.
const MAX_ENCODINGS: usize = 3;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Secret {
    pub text: String,
    /// It is looked for only in the calls of this page.
    pub page: Option<String>,
}

struct Spelling {
    text: String,
    page: Option<String>,
    is_base64: bool,
}

#[derive(Default)]
pub struct Repeats {
    /// Finds the starts of spellings. Each start has the index of its group.
    starts: Option<AhoCorasick>,
    groups: Vec<Vec<Spelling>>,
}

impl Repeats {
    pub fn of<'a>(secrets: impl IntoIterator<Item = &'a Secret>) -> Self {
        let mut groups = IndexMap::<_, Vec<_>>::new();
        for spelling in secrets.into_iter().flat_map(spellings) {
            let start = spelling.text.bytes().take(START_BYTES).collect::<Vec<_>>();
            groups.entry(start).or_default().push(spelling);
        }
        // The other kinds of automaton take longer to build than a call takes to search.
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(aho_corasick::AhoCorasickKind::NoncontiguousNFA));
        let starts = (!groups.is_empty()).then(|| builder.build(groups.keys()).expect("the secrets are bounded"));
        Self { starts, groups: groups.into_values().collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.starts.is_none()
    }

    /// Where a text of this page repeats a secret. The spans may overlap.
    pub fn find(&self, text: &str, page: &str) -> Vec<Range<usize>> {
        self.find_encoded(text.as_bytes(), page, MAX_ENCODINGS)
    }

    fn find_encoded(&self, text: &[u8], page: &str, encodings: usize) -> Vec<Range<usize>> {
        static ESCAPE: LazyLock<Regex> = LazyLock::new(|| Regex::new("%[[:xdigit:]]{2}").expect("it is valid"));
        let Some(starts) = &self.starts else { return Vec::new() };
        let mut spans = Vec::new();
        for start in starts.find_overlapping_iter(text) {
            let group = self.groups[start.pattern()].iter();
            let in_scope = group.filter(|spelling| spelling.page.as_ref().is_none_or(|its| its == page));
            spans.extend(in_scope.filter_map(|spelling| spelling.span_at(text, start.start())));
        }
        if encodings > 0 && ESCAPE.is_match(text) {
            // Encoders differ in which characters they escape, so the text is decoded instead of the secret encoded.
            let decoded: Vec<u8> = percent_encoding::percent_decode(text).collect();
            let escapes: Vec<_> = ESCAPE.find_iter(text).enumerate().map(|(nth, it)| it.start() - 2 * nth).collect();
            let original = |at: usize| at + 2 * escapes.partition_point(|escape| *escape < at);
            let found = self.find_encoded(&decoded, page, encodings - 1);
            spans.extend(found.into_iter().map(|span| original(span.start)..original(span.end)));
        }
        spans
    }
}

impl Spelling {
    fn span_at(&self, text: &[u8], start: usize) -> Option<Range<usize>> {
        let end = start + self.text.bytes().zip(&text[start..]).take_while(|(own, other)| own == *other).count();
        let is_cut = end == text.len() || text[end..].starts_with("…".as_bytes());
        if end - start < self.text.len() && !is_cut {
            return None;
        }
        let word_before = text[..start].last().is_some_and(u8::is_ascii_alphanumeric);
        let word_after = text.get(end).is_some_and(u8::is_ascii_alphanumeric);
        if self.is_base64 {
            // The characters on either side hold a few bits of the secret.
            return Some(start - usize::from(word_before)..end + usize::from(word_after));
        }
        (self.text.len() >= DISTINCT_BYTES || !word_before && !word_after).then_some(start..end)
    }
}

/// As it is, and as a form, JSON, HTML and Base64 write it.
fn spellings(Secret { text, page }: &Secret) -> Vec<Spelling> {
    let quoted = Value::from(text.as_str()).to_string();
    let html = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let plain = [text.clone(), text.replace(' ', "+"), quoted[1..quoted.len() - 1].to_owned(), html];
    let base64 = base64_spellings(text).filter(|_| text.len() >= MIN_BASE64_BYTES);
    let mut all: Vec<_> = plain.into_iter().map(|text| (text, false)).chain(base64.map(|text| (text, true))).collect();
    all.sort();
    all.dedup();
    all.into_iter().map(|(text, is_base64)| Spelling { text, page: page.clone(), is_base64 }).collect()
}

/// Base64 encodes three bytes at a time, so the result depends on how many come first, as the user does in Basic
/// authentication. Each spelling has the characters that the secret alone decides.
fn base64_spellings(secret: &str) -> impl Iterator<Item = String> {
    (0..3).flat_map(move |before| {
        let bytes = [&[0; 2][..before], secret.as_bytes()].concat();
        let own = (before * 8).div_ceil(6)..bytes.len() * 8 / 6;
        [STANDARD_NO_PAD, URL_SAFE_NO_PAD].map(|alphabet| alphabet.encode(&bytes)[own.clone()].to_owned())
    })
}
