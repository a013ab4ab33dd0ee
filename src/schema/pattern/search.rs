//! Matches lookarounds and backreferences, by tracking the set of all states that a match can be in.

use std::collections::{BTreeMap, BTreeSet};

use regex_automata::util::look::{Look, LookMatcher};
use regex_syntax::hir::{Capture, Class, Hir, HirKind, Repetition};

use super::syntax::Group;
use crate::schema::meter;

/// The set of states grows with the text, so the text is limited.
const MAX_TEXT_BYTES: usize = 64 << 10;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct State<'a> {
    at: usize,
    captured: BTreeMap<&'a str, (usize, usize)>,
}

type States<'a> = BTreeSet<State<'a>>;

pub fn matches(syntax: &Hir, text: &str) -> Option<bool> {
    let mut starts = (0..=text.len()).filter(|at| text.is_char_boundary(*at));
    let matches_from = |at| !advance(syntax, text, [State { at, ..State::default() }].into()).is_empty();
    (text.len() <= MAX_TEXT_BYTES).then(|| starts.any(matches_from))
}

/// The states that these states lead to after matching this piece of the pattern.
fn advance<'a>(syntax: &'a Hir, text: &str, states: States<'a>) -> States<'a> {
    meter::spend(states.len());
    match syntax.kind() {
        _ if states.is_empty() => states,
        HirKind::Empty => states,
        HirKind::Literal(literal) => {
            consume(states, |state| text.as_bytes()[state.at..].starts_with(&literal.0).then_some(literal.0.len()))
        }
        HirKind::Class(class) => {
            consume(states, |state| text[state.at..].chars().next().filter(|c| contains(class, *c)).map(char::len_utf8))
        }
        HirKind::Look(look) => consume(states, |state| {
            LookMatcher::new().matches(Look::from_repr(look.as_repr())?, text.as_bytes(), state.at).then_some(0)
        }),
        HirKind::Concat(parts) => parts.iter().fold(states, |states, part| advance(part, text, states)),
        HirKind::Alternation(options) => {
            options.iter().flat_map(|option| advance(option, text, states.clone())).collect()
        }
        HirKind::Repetition(repetition) => repeat(repetition, text, states),
        HirKind::Capture(group) => states.into_iter().flat_map(|state| enter(group, text, state)).collect(),
    }
}

fn consume<'a>(states: States<'a>, length: impl Fn(&State) -> Option<usize>) -> States<'a> {
    states.into_iter().filter_map(|state| Some(State { at: state.at + length(&state)?, ..state })).collect()
}

fn contains(class: &Class, c: char) -> bool {
    match class {
        Class::Unicode(class) => {
            class.ranges().get(class.ranges().partition_point(|range| range.end() < c)).is_some_and(|r| r.start() <= c)
        }
        Class::Bytes(class) => class.iter().any(|range| (char::from(range.start())..=range.end().into()).contains(&c)),
    }
}

fn repeat<'a>(repetition: &'a Repetition, text: &str, mut states: States<'a>) -> States<'a> {
    let mut ends = States::new();
    for count in 0..=repetition.max.unwrap_or(u32::MAX) {
        if count > 0 {
            states = advance(&repetition.sub, text, states);
        }
        if count >= repetition.min {
            states.retain(|state| ends.insert(state.clone()));
        }
        if states.is_empty() {
            break;
        }
    }
    ends
}

fn enter<'a>(group: &'a Capture, text: &str, state: State<'a>) -> States<'a> {
    let from = |at| advance(&group.sub, text, [State { at, ..state.clone() }].into());
    match Group::of(group) {
        Group::Plain => from(state.at),
        Group::Captures(number) => {
            let note = |mut end: State<'a>| {
                end.captured.insert(number, (state.at, end.at));
                end
            };
            from(state.at).into_iter().map(note).collect()
        }
        Group::Backreference(number) => {
            let earlier = state.captured.get(number).map_or("", |&(start, end)| &text[start..end]);
            consume([state].into(), |state| text[state.at..].starts_with(earlier).then_some(earlier.len()))
        }
        Group::Lookaround { behind, negated } => {
            let holds = if behind {
                let earliest = state.at.saturating_sub(group.sub.properties().maximum_len().unwrap_or(usize::MAX));
                let mut starts = (earliest..=state.at).rev().filter(|at| text.is_char_boundary(*at));
                starts.any(|start| from(start).iter().any(|end| end.at == state.at))
            } else {
                !from(state.at).is_empty()
            };
            (holds != negated).then_some(state).into_iter().collect()
        }
    }
}
