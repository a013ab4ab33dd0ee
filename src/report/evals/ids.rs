//! Finds the values that a page generated, which differ in the next run, and the later calls that used them.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::recorded::{Leaf, Recorded};
use super::words::Word;

/// Only so many sources of one text are compared, as a small number may have thousands.
const MAX_SOURCES_OF_TEXT: usize = 50;

/// Where a value first appeared.
pub struct Source {
    /// An index into the calls.
    pub call: usize,
    /// The call that made the thing: an earlier one, if this call only listed it.
    pub maker: usize,
    pub pointer: String,
    pub word: Word,
    pub is_number: bool,
    /// Takes the word out of the text that it is in.
    pub capture: Option<String>,
    /// It looks generated, or a later call has used it.
    pub is_generated: bool,
    /// What its tool acts on, if the word is an id in a text. The text may be in another language than the keys.
    noun: Option<String>,
}

impl Source {
    fn is_named_by(&self, word: &Word) -> bool {
        self.word.identity() == word.identity() || self.noun.as_ref() == Some(&word.kind)
    }

    pub fn kind(&self) -> &str {
        self.noun.as_ref().unwrap_or(&self.word.kind)
    }
}

/// A place that holds the value of a source.
pub struct Mention {
    pub source: usize,
    pub pointer: String,
    /// None for a whole value.
    pub span: Option<Range<usize>>,
    pub is_number: bool,
}

pub struct Mentions {
    pub in_url: Vec<Mention>,
    pub in_input: Vec<Mention>,
    pub in_result: Vec<Mention>,
}

#[derive(Default)]
pub struct Ids {
    pub sources: Vec<Source>,
    /// For each call. Those in a result are only of generated values.
    pub mentions: Vec<Mentions>,
    by_text: HashMap<String, Vec<usize>>,
    /// The identities of what a caller chose, or a read-only tool listed.
    constants: HashSet<(String, String)>,
    /// For each text that may have been stored, the latest call that was given it.
    stored: HashMap<String, usize>,
    /// The generated values that the current call was given.
    given: HashSet<String>,
}

impl Ids {
    pub fn find(calls: &[Recorded]) -> Self {
        let mut ids = Self::default();
        for (index, call) in calls.iter().enumerate() {
            let (in_url, in_input) = (ids.read_url(call), ids.read_input(index, call));
            ids.given = in_input.iter().map(|mention| ids.sources[mention.source].word.text.clone()).collect();
            let in_result = ids.read_result(index, call);
            ids.mentions.push(Mentions { in_url, in_input, in_result });
        }
        for mentions in &mut ids.mentions {
            mentions.in_result.retain(|mention| ids.sources[mention.source].is_generated);
        }
        ids
    }

    pub fn is_constant(&self, word: &Word) -> bool {
        self.constants.contains(&word.identity())
    }

    /// The latest first.
    fn sources_of(&self, word: &Word) -> impl Iterator<Item = usize> {
        self.by_text.get(&word.text).into_iter().flatten().rev().take(MAX_SOURCES_OF_TEXT).copied()
    }

    fn read_url(&mut self, call: &Recorded) -> Vec<Mention> {
        let words = Word::inside(&call.url).into_iter();
        let in_path = words.filter(|word| word.span.as_ref().is_some_and(|span| span.start > call.origin.len()));
        let mention = |word: Word| {
            let source = self.use_source(&word)?;
            Some(Mention { source, pointer: String::new(), span: word.span, is_number: false })
        };
        in_path.filter_map(mention).collect()
    }

    fn read_input(&mut self, index: usize, call: &Recorded) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for leaf in call.input.leaves() {
            let words = Word::all_of(&leaf, &call.tool);
            if !call.is_read_only && !words[0].is_id && !leaf.is_number {
                self.stored.insert(leaf.text.clone(), index);
            }
            match self.use_source(&words[0]) {
                Some(source) => {
                    mentions.push(Mention { source, pointer: leaf.pointer, span: None, is_number: leaf.is_number })
                }
                None => self.constants.extend(words.iter().map(Word::identity)),
            }
        }
        mentions
    }

    /// The latest source of a word that a caller used. A small number needs more than to be equal.
    fn use_source(&mut self, word: &Word) -> Option<usize> {
        let is_same = |source: &Source| source.is_named_by(word) && (word.is_id || word.span.is_some());
        let is_likely = |source: &Word| word.is_distinct() || word.is_id && source.is_id && !self.is_constant(word);
        let found = self.sources_of(word).find(|at| is_same(&self.sources[*at]));
        let found = found.or_else(|| self.sources_of(word).find(|at| is_likely(&self.sources[*at].word)))?;
        self.sources[found].is_generated = true;
        Some(found)
    }

    fn read_result(&mut self, index: usize, call: &Recorded) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for leaf in call.result.leaves() {
            let words = Word::all_of(&leaf, &call.tool);
            for (at, word) in words.iter().enumerate() {
                let echoed = self.sources_of(word).find(|at| self.sources[*at].is_named_by(word));
                let source = echoed.or_else(|| self.add_source(index, call, &leaf, &words, at));
                let (pointer, span) = (leaf.pointer.clone(), word.span.clone());
                mentions.extend(source.map(|source| Mention { source, pointer, span, is_number: leaf.is_number }));
            }
        }
        mentions
    }

    fn add_source(&mut self, index: usize, call: &Recorded, leaf: &Leaf, words: &[Word], at: usize) -> Option<usize> {
        let word = &words[at];
        let is_whole_result = leaf.keys.is_empty() && !word.text.contains(' ');
        // It may be a generated id under another name.
        let is_known = self.given.contains(&word.text)
            || word.is_id && self.sources_of(word).any(|at| self.sources[at].is_generated);
        let may_be_id = word.is_id || word.is_distinct() || word.span.is_some() || is_whole_result || is_known;
        if !may_be_id || word.text.is_empty() || self.is_constant(word) {
            return None;
        }
        let is_random = word.is_uuid() || leaf.is_secret || word.is_id && word.is_distinct() && !word.is_digits();
        let maker = (word.is_id && call.is_read_only).then(|| self.maker_of_item(call, leaf)).flatten();
        let is_made = maker.is_some() || !call.is_read_only && (word.is_id || word.is_distinct() && !word.is_digits());
        if call.is_read_only && word.is_id && !is_made && !is_random && !is_known && !word.is_distinct() {
            self.constants.insert(word.identity());
            return None;
        }
        self.by_text.entry(word.text.clone()).or_default().push(self.sources.len());
        self.sources.push(Source {
            call: index,
            maker: maker.unwrap_or(index),
            noun: (word.is_id && word.span.is_some()).then(|| words[0].kind.clone()),
            pointer: leaf.pointer.clone(),
            word: Word { is_id: word.is_id || is_whole_result, ..word.clone() },
            is_number: leaf.is_number,
            capture: capture(&leaf.text, words, at),
            is_generated: is_random || is_known || is_made,
        });
        Some(self.sources.len() - 1)
    }

    /// The call that was given a text which lies beside this id.
    fn maker_of_item(&self, call: &Recorded, id: &Leaf) -> Option<usize> {
        let item = call.result.value.pointer(id.pointer.rsplit_once('/')?.0)?.as_object()?;
        item.values().filter_map(|member| self.stored.get(member.as_str()?)).max().copied()
    }
}

/// A pattern that finds a word by what comes before it, back to the previous word that may vary.
fn capture(text: &str, words: &[Word], at: usize) -> Option<String> {
    let start = words[at].span.as_ref()?.start;
    let previous = words[at - 1].span.as_ref().map_or(0, |span| span.end);
    let from = text.ceil_char_boundary(start.saturating_sub(24)).max(previous);
    let from = text[from..start].rfind(']').map_or(from, |bracket| from + bracket + 1);
    let before = &text[from..start];
    let earlier = if before.is_empty() { 0 } else { text[..from].matches(before).count() };
    let skip = match earlier {
        _ if start == 0 => "^".into(),
        0 => String::new(),
        _ => format!("(?s:.*?{}){{{earlier}}}(?s:.*?)", regex::escape(before)),
    };
    Some(format!("{skip}{}([A-Za-z0-9_-]+)", regex::escape(before)))
}
