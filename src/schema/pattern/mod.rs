//! JavaScript's regular expressions. They are matched here, within the time limit of [`super::meter`], because no
//! library's engine can be interrupted.

mod sample;
mod search;
mod syntax;

use parking_lot::Mutex;
use rand::Rng;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_syntax::hir::Hir;

use super::meter;
use crate::text::clip;

const MAX_PATTERN_BYTES: usize = 16 << 10;
const MAX_AUTOMATON_BYTES: usize = 4 << 20;
const SAMPLES: usize = 300;

pub struct Pattern {
    syntax: Hir,
    /// An automaton that matches in linear time; none if the pattern has lookarounds, backreferences or huge counts.
    automaton: Option<Box<(DFA, Mutex<Cache>)>>,
}

impl Pattern {
    /// The pattern may start with `(?i)`. An error is part of a sentence, and quotes the pattern.
    pub fn new(pattern: &str) -> Result<Self, String> {
        let refusal = |reason: &str| format!("the pattern /{}/ {reason}", clip(pattern, 80));
        // Folding the case of one class can take a millisecond.
        let folded_classes = if pattern.contains("(?i") { pattern.matches(['[', '\\']).count() } else { 0 };
        if pattern.len() > MAX_PATTERN_BYTES || folded_classes > 200 {
            return Err(refusal("is too long"));
        }
        let (syntax, is_regular) = syntax::parse(pattern).ok_or_else(|| refusal("is not a regular expression"))?;
        let automaton = is_regular.then(|| automaton(&syntax)).flatten().map(|automaton| {
            let cache = Mutex::new(automaton.create_cache());
            Box::new((automaton, cache))
        });
        Ok(Self { syntax, automaton })
    }

    /// None if the text is too long for this pattern.
    pub fn matches(&self, text: &str) -> Option<bool> {
        match self.automaton.as_deref() {
            Some((automaton, cache)) => scan(automaton, &mut cache.lock(), text),
            None => search::matches(&self.syntax, text),
        }
    }

    /// Tries to generate a string that matches and is `wanted`. Repetitions are lengthened to reach `length`.
    pub fn sample(&self, random: &mut impl Rng, length: usize, wanted: impl Fn(&str) -> bool) -> Option<String> {
        let mut tries = (0..SAMPLES).map(|attempt| sample::text(&self.syntax, random, attempt * (length + 12) / 100));
        tries.find(|text| wanted(text) && self.matches(text) == Some(true))
    }
}

fn automaton(syntax: &Hir) -> Option<DFA> {
    let config = thompson::Config::new().which_captures(thompson::WhichCaptures::None);
    let states =
        thompson::Compiler::new().configure(config.nfa_size_limit(Some(MAX_AUTOMATON_BYTES))).build_from_hir(syntax);
    let config = DFA::config().cache_capacity(256 << 10).skip_cache_capacity_check(true);
    DFA::builder().configure(config).build_from_nfa(states.ok()?).ok()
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
