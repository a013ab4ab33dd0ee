//! JavaScript's regular expressions: matched under the meter, and used to make strings.

use std::borrow::Cow;
use std::sync::LazyLock;

use parking_lot::Mutex;
use rand::Rng;
use rand::seq::IndexedRandom;
use regex::{Captures, Regex};
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::{clip, meter};

const MAX_PATTERN_BYTES: usize = 16 << 10;
const MAX_COMPILED_BYTES: usize = 8 << 20;
/// A backtracking match cannot be interrupted, so its size is limited beforehand.
pub const MAX_BACKTRACKS: usize = 50_000;
pub const MAX_BACKTRACKED_BYTES: usize = 8 << 10;
pub const MAX_BACKTRACKER_BYTES: usize = 1 << 20;
const LOOKAROUNDS: [&str; 4] = ["(?=", "(?!", "(?<=", "(?<!"];

pub struct Pattern {
    /// In Rust's syntax.
    source: String,
    engine: Engine,
}

enum Engine {
    Linear(Box<(DFA, Mutex<Cache>)>),
    /// For lookarounds and backreferences.
    Backtracking(fancy_regex::Regex),
}

impl Pattern {
    /// The pattern may start with `(?i)`. An error is a clause that quotes it.
    pub fn new(pattern: &str) -> Result<Self, String> {
        let refusal = |reason: &str| format!("the pattern /{}/ {reason}", clip(pattern, 80));
        if pattern.len() > MAX_PATTERN_BYTES {
            return Err(refusal("is too long"));
        }
        let (flags, body) = pattern.split_at(if pattern.starts_with("(?i)") { 4 } else { 0 });
        let body = &modernize(body);
        if let Ok(source) = jsonschema_regex::to_standard_regex(body).map(|body| format!("{flags}{body}"))
            && let Ok(automaton) = DFA::builder()
                .configure(DFA::config().cache_capacity(256 << 10).skip_cache_capacity_check(true))
                .thompson(thompson::Config::new().nfa_size_limit(Some(MAX_COMPILED_BYTES)))
                .build(&source)
        {
            let cache = Mutex::new(automaton.create_cache());
            return Ok(Self { source, engine: Engine::Linear(Box::new((automaton, cache))) });
        }
        let body = jsonschema_regex::to_rust_regex(body).map_err(|()| refusal("is not a regular expression"))?;
        let source = format!("{flags}{body}");
        let mut builder = fancy_regex::RegexBuilder::new(&source);
        match builder.backtrack_limit(MAX_BACKTRACKS).delegate_size_limit(MAX_BACKTRACKER_BYTES).build() {
            Ok(regex) => Ok(Self { source, engine: Engine::Backtracking(regex) }),
            Err(fancy_regex::Error::ParseError(..)) => Err(refusal("is not a regular expression")),
            Err(_) => Err(refusal("is too large, or cannot be compiled")),
        }
    }

    /// None if the match is too costly to finish.
    pub fn matches(&self, text: &str) -> Option<bool> {
        match &self.engine {
            Engine::Linear(linear) => scan(&linear.0, &mut linear.1.lock(), text),
            Engine::Backtracking(_) if text.len() > MAX_BACKTRACKED_BYTES => None,
            Engine::Backtracking(regex) => {
                meter::spend(512 + text.len() * 16);
                regex.is_match(text).ok()
            }
        }
    }

    /// A string that matches and is `wanted`, if some tries find one. `length` says how far to stretch repetitions.
    pub fn sample(&self, random: &mut impl Rng, length: usize, wanted: impl Fn(&str) -> bool) -> Option<String> {
        // Lookarounds become groups that `write` leaves out; the match afterwards enforces them.
        let mut source = Cow::Borrowed(self.source.as_str());
        for (kind, opening) in LOOKAROUNDS.iter().enumerate() {
            while let Some(at) = source.rfind(opening) {
                source.to_mut().replace_range(at..at + opening.len(), &format!("(?P<_look{kind}_{at}>"));
            }
        }
        let syntax = regex_syntax::parse(&source).ok()?;
        let tries = (0..300).map(|attempt| {
            let mut text = String::new();
            write(&syntax, random, attempt * (length + 12) / 100, &mut text);
            text
        });
        tries.into_iter().find(|text| wanted(text) && self.matches(text) == Some(true))
    }
}

/// Spells out the literals that JavaScript tolerates without the `u` flag, such as the hyphen in `[\w-.]`.
fn modernize(pattern: &str) -> String {
    const ESCAPE: &str = r"\\[pPu]\{[^}]*\}|\\.";
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"(?s){ESCAPE}|\[(?:\\.|[^\]\\])*\]|\{{[0-9]+,?[0-9]*\}}|[\]{{}}]")).expect("it is valid")
    });
    static IN_CLASS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(&format!(r"(?s)-?\\[dswDSW]-?|{ESCAPE}|\[")).expect("it is valid"));
    let literal = |token: &str| match token.as_bytes() {
        [b'\\', byte] | [byte] if byte.is_ascii_punctuation() || *byte == b' ' => format!(r"\x{byte:02x}"),
        _ => token.to_owned(),
    };
    let in_class = |found: &Captures| literal(&found[0]).replace('-', r"\x2d");
    let token = |found: &Captures| match found[0].strip_prefix('[') {
        Some(class) => format!("[{}", IN_CLASS.replace_all(class, in_class)),
        None => literal(&found[0]),
    };
    TOKEN.replace_all(pattern, token).into_owned()
}

fn scan(automaton: &DFA, cache: &mut Cache, text: &str) -> Option<bool> {
    let mut state = automaton.start_state_forward(cache, &text.into()).ok()?;
    for chunk in text.as_bytes().chunks(16) {
        meter::spend(1 + automaton.get_nfa().states().len() / 16);
        for &byte in chunk {
            state = automaton.next_state(cache, state, byte).ok()?;
            if state.is_match() || state.is_dead() {
                return Some(state.is_match());
            }
        }
    }
    Some(automaton.next_eoi_state(cache, state).ok()?.is_match())
}

/// With no `stretch` it writes the plainest text; with more, a longer and more varied one.
fn write(syntax: &Hir, random: &mut impl Rng, stretch: usize, text: &mut String) {
    meter::spend(1);
    match syntax.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(class) => {
            let ranges = match class {
                Class::Unicode(class) => class.iter().map(|range| range.start()..=range.end()).collect(),
                Class::Bytes(class) => class.iter().map(|range| range.start().into()..=range.end().into()).collect(),
            };
            text.extend(pick(ranges, random, stretch));
        }
        HirKind::Repetition(repetition) => {
            let count = repetition.min as usize + random.random_range(0..=stretch);
            for _ in 0..count.min(repetition.max.map_or(usize::MAX, |max| max as usize)) {
                if text.len() < MAX_BACKTRACKED_BYTES {
                    write(&repetition.sub, random, stretch, text);
                }
            }
        }
        HirKind::Capture(group) if group.name.as_ref().is_some_and(|name| name.starts_with("_look")) => {}
        HirKind::Capture(group) => write(&group.sub, random, stretch, text),
        HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, random, stretch, text)),
        HirKind::Alternation(options) => {
            write(&options[random.random_range(0..options.len().min(stretch + 1))], random, stretch, text);
        }
    }
}

fn pick(ranges: Vec<std::ops::RangeInclusive<char>>, random: &mut impl Rng, stretch: usize) -> Option<char> {
    let plain_first = ('A'..='Z').chain('a'..='z').chain('1'..='9').chain(' '..='~');
    let readable: Vec<char> = plain_first.filter(|c| ranges.iter().any(|range| range.contains(c))).collect();
    let choice = if stretch == 0 { readable.first() } else { readable.choose(random) };
    choice.or(ranges.first().map(|range| range.start())).copied()
}
