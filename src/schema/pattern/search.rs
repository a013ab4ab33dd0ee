//! Matches lookarounds and backreferences, by following every way through a pattern at once.

use std::collections::{BTreeMap, BTreeSet};

use regex_automata::util::look::{Look, LookMatcher};
use regex_syntax::hir::{Capture, Class, Hir, HirKind, Repetition};

use super::syntax::Group;
use crate::schema::meter;

/// The ways take memory in proportion to the text.
const MAX_TEXT_BYTES: usize = 64 << 10;

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Way<'a> {
    at: usize,
    captured: BTreeMap<&'a str, (usize, usize)>,
}

type Ways<'a> = BTreeSet<Way<'a>>;

pub fn matches(syntax: &Hir, text: &str) -> Option<bool> {
    let mut starts = (0..=text.len()).filter(|at| text.is_char_boundary(*at));
    let matches_from = |at| !advance(syntax, text, [Way { at, ..Way::default() }].into()).is_empty();
    (text.len() <= MAX_TEXT_BYTES).then(|| starts.any(matches_from))
}

/// Where the ways end up after this piece of the pattern.
fn advance<'a>(syntax: &'a Hir, text: &str, ways: Ways<'a>) -> Ways<'a> {
    meter::spend(ways.len());
    match syntax.kind() {
        _ if ways.is_empty() => ways,
        HirKind::Empty => ways,
        HirKind::Literal(literal) => {
            consume(ways, |way| text.as_bytes()[way.at..].starts_with(&literal.0).then_some(literal.0.len()))
        }
        HirKind::Class(class) => {
            consume(ways, |way| text[way.at..].chars().next().filter(|c| contains(class, *c)).map(char::len_utf8))
        }
        HirKind::Look(look) => consume(ways, |way| {
            LookMatcher::new().matches(Look::from_repr(look.as_repr())?, text.as_bytes(), way.at).then_some(0)
        }),
        HirKind::Concat(parts) => parts.iter().fold(ways, |ways, part| advance(part, text, ways)),
        HirKind::Alternation(options) => {
            options.iter().flat_map(|option| advance(option, text, ways.clone())).collect()
        }
        HirKind::Repetition(repetition) => repeat(repetition, text, ways),
        HirKind::Capture(group) => ways.into_iter().flat_map(|way| enter(group, text, way)).collect(),
    }
}

fn consume<'a>(ways: Ways<'a>, length: impl Fn(&Way) -> Option<usize>) -> Ways<'a> {
    ways.into_iter().filter_map(|way| Some(Way { at: way.at + length(&way)?, ..way })).collect()
}

fn contains(class: &Class, c: char) -> bool {
    match class {
        Class::Unicode(class) => {
            class.ranges().get(class.ranges().partition_point(|range| range.end() < c)).is_some_and(|r| r.start() <= c)
        }
        Class::Bytes(class) => class.iter().any(|range| (char::from(range.start())..=range.end().into()).contains(&c)),
    }
}

fn repeat<'a>(repetition: &'a Repetition, text: &str, mut ways: Ways<'a>) -> Ways<'a> {
    let mut ends = Ways::new();
    for count in 0..=repetition.max.unwrap_or(u32::MAX) {
        if count > 0 {
            ways = advance(&repetition.sub, text, ways);
        }
        if count >= repetition.min {
            ways.retain(|way| ends.insert(way.clone()));
        }
        if ways.is_empty() {
            break;
        }
    }
    ends
}

fn enter<'a>(group: &'a Capture, text: &str, way: Way<'a>) -> Ways<'a> {
    let from = |at| advance(&group.sub, text, [Way { at, ..way.clone() }].into());
    match Group::of(group) {
        Group::Plain => from(way.at),
        Group::Captures(number) => {
            let note = |mut end: Way<'a>| {
                end.captured.insert(number, (way.at, end.at));
                end
            };
            from(way.at).into_iter().map(note).collect()
        }
        Group::Repeats(number) => {
            let earlier = way.captured.get(number).map_or("", |&(start, end)| &text[start..end]);
            consume([way].into(), |way| text[way.at..].starts_with(earlier).then_some(earlier.len()))
        }
        Group::Looks { behind, negated } => {
            let holds = if behind {
                let earliest = way.at.saturating_sub(group.sub.properties().maximum_len().unwrap_or(usize::MAX));
                let mut starts = (earliest..=way.at).rev().filter(|at| text.is_char_boundary(*at));
                starts.any(|start| from(start).iter().any(|end| end.at == way.at))
            } else {
                !from(way.at).is_empty()
            };
            (holds != negated).then_some(way).into_iter().collect()
        }
    }
}
