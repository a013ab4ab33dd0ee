//! Splits values into the words that may be ids or times, and guesses what each names.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::recorded::Leaf;
use crate::text::words;

/// A longer text is not split.
pub const MAX_TEXT_BYTES: usize = 10_000;
const ID_WORDS: [&str; 9] = ["id", "ids", "uuid", "guid", "uid", "ref", "reference", "token", "cursor"];

/// A whole value, or a word with a digit inside a text.
#[derive(Clone)]
pub struct Word {
    pub text: String,
    /// None for a whole value.
    pub span: Option<Range<usize>>,
    /// Its key, or the text before it, calls it an id.
    pub is_id: bool,
    /// What it would be the id of: `note` for `noteId`, `notes/0/id`, the `id` of `add_note`, and "Added note 7".
    pub kind: String,
}

impl Word {
    /// The value as a whole, and then the words inside it.
    pub fn all_of(leaf: &Leaf, tool: &str) -> Vec<Self> {
        let mut names: Vec<_> = [tool].iter().chain(&leaf.keys).flat_map(|name| words(name)).collect();
        let is_id = names.pop_if(|last| !leaf.keys.is_empty() && is_id_word(last)).is_some();
        let whole = Self { text: leaf.text.clone(), span: None, is_id, kind: singular(names.last()) };
        let inner = if leaf.is_secret || leaf.is_number || is_id { Vec::new() } else { Self::inside(&leaf.text) };
        [whole].into_iter().chain(inner.into_iter().filter(|word| word.text != leaf.text)).collect()
    }

    pub fn inside(text: &str) -> Vec<Self> {
        static WORD: LazyLock<Regex> = LazyLock::new(|| {
            let clock = r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?(?:Z|[+-][0-9]{2}:?[0-9]{2})?";
            let date = "[0-9]{4}-[0-9]{2}-[0-9]{2}";
            Regex::new(&format!(r"(?:{date}[T ])?{clock}|[0-9]+(?:\.[0-9]+)+|[A-Za-z0-9_-]+")).expect("it is valid")
        });
        let text = if text.len() > MAX_TEXT_BYTES { "" } else { text };
        let found = WORD.find_iter(text).filter(|word| word.as_str().contains(|c: char| c.is_ascii_digit()));
        let words = found.map(|word| {
            let before = &text[text.floor_char_boundary(word.start().saturating_sub(40))..word.start()];
            let mut names = words(before);
            let is_id = names.pop_if(|last| is_id_word(last)).is_some() || before.ends_with('#');
            Self { text: word.as_str().into(), span: Some(word.range()), is_id, kind: singular(names.last()) }
        });
        words.collect()
    }

    /// It is long and odd enough not to occur twice by chance.
    pub fn is_distinct(&self) -> bool {
        self.text.len() >= 6
            && self.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
            && self.text.bytes().any(|byte| byte.is_ascii_digit())
            && !self.is_date()
    }

    pub fn is_uuid(&self) -> bool {
        uuid::Uuid::try_parse(&self.text).is_ok()
    }

    pub fn is_digits(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_digit())
    }

    pub fn is_date(&self) -> bool {
        self.text.len() == 10 && self.text.parse::<chrono::NaiveDate>().is_ok()
    }

    /// Equal for two words that mean the same thing. Note 1 is not project 1.
    pub fn identity(&self) -> (String, String) {
        let kind = if self.is_digits() && !self.is_distinct() { self.kind.clone() } else { String::new() };
        (self.text.clone(), kind)
    }
}

fn is_id_word(word: &str) -> bool {
    ID_WORDS.contains(&word)
}

pub fn singular(word: Option<&String>) -> String {
    let word = word.map_or("", String::as_str);
    word.strip_suffix("ies").map_or_else(|| word.trim_end_matches('s').into(), |stem| format!("{stem}y"))
}
