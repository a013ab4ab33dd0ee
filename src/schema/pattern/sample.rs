//! Writes text from a pattern. Lookarounds and backreferences are left out, so the text has to be checked.

use rand::Rng;
use rand::seq::IndexedRandom;
use regex_syntax::hir::{Class, Hir, HirKind};

use super::syntax::Group;
use crate::schema::meter;

const MAX_BYTES: usize = 8 << 10;

/// With a `stretch` of 0 it writes the shortest text. A larger one gives longer and more varied text.
pub fn text(syntax: &Hir, random: &mut impl Rng, stretch: usize) -> String {
    let mut text = String::new();
    write(syntax, random, stretch, &mut text);
    text
}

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
                if text.len() > MAX_BYTES {
                    break;
                }
                write(&repetition.sub, random, stretch, text);
            }
        }
        HirKind::Capture(group) if matches!(Group::of(group), Group::Lookaround { .. }) => {}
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
