//! Compares two schemas by the values that they allow, so that a mere rewrite is no change.

use std::collections::HashMap;

use indexmap::IndexSet;
use jsonschema::json::cmp::equal;
use serde_json::{Value, json};

use super::variants::{Variant, variants};
use crate::json;
use crate::schema::{Bound, Shape, within};
use crate::text::clip;

const MAX_CHANGES: usize = 200;

/// Callers break when input gets narrower, and when output gets wider.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Input,
    Output,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Change {
    pub breaking: bool,
    pub place: String,
    pub message: String,
}

impl Change {
    pub fn new(breaking: bool, message: impl Into<String>) -> Self {
        Self { breaking, place: String::new(), message: message.into() }
    }

    fn under(self, parent: &str) -> Self {
        Self { place: format!("{parent}{}", self.place), ..self }
    }
}

/// A sort key for lists of changes: the fewest breaking changes first, then the fewest changes.
pub fn severity(changes: &[Change]) -> (usize, usize) {
    (changes.iter().filter(|change| change.breaking).count(), changes.len())
}

pub fn compare(old: &Value, new: &Value, side: Side) -> Vec<Change> {
    if equal(old, new) {
        return Vec::new();
    }
    // Input is an object, whether or not its schema says so.
    let given = if side == Side::Input { json!({"type": "object"}) } else { json!({}) };
    let mut comparer = Comparer { side, known: HashMap::new() };
    let work = || comparer.values(&Shape::of(old).and(&given), &Shape::of(new).and(&given));
    let changes = within(json::size(old) + json::size(new), work);
    let changes = changes.unwrap_or_else(|_| vec![Change::new(true, "changed, and is too intricate to compare")]);
    changes.into_iter().map(|change| change.under(if side == Side::Input { "input" } else { "output" })).collect()
}

struct Comparer {
    side: Side,
    /// The changes for each pair of shapes. A pair's list is empty while it is being compared, which ends a recursion.
    known: HashMap<(Vec<usize>, Vec<usize>), Vec<Change>>,
}

impl Comparer {
    fn change(&self, narrowed: bool, message: impl Into<String>) -> Change {
        Change::new(narrowed == (self.side == Side::Input), message)
    }

    fn values(&mut self, old: &Shape, new: &Shape) -> Vec<Change> {
        let pair = (old.identity(), new.identity());
        if let Some(known) = self.known.get(&pair) {
            return known.clone();
        }
        self.known.insert(pair.clone(), Vec::new());

        let (olds, news) = (variants(old), variants(new));
        let mut changes = IndexSet::new();
        for (from, to, narrowed, verb) in
            [(&olds, &news, true, "can no longer be"), (&news, &olds, false, "can now be")]
        {
            changes.extend(from.missing_from(to).map(|missing| self.change(narrowed, format!("{verb} {missing}"))));
        }
        // Each old variant is compared with the most similar new one. A new variant that is never chosen was added.
        let mut matched = vec![false; news.open.len()];
        for old in &olds.open {
            let successors = news.open.iter().enumerate().filter(|(_, new)| new.kind == old.kind);
            let compared = successors.map(|(at, new)| (at, self.constraints(old, &new.shape)));
            if let Some((at, found)) = compared.min_by_key(|(_, found)| severity(found)) {
                matched[at] = true;
                changes.extend(found);
            }
        }
        for (Variant { kind, .. }, _) in
            news.open.iter().zip(matched).filter(|(new, matched)| !matched && olds.has(new.kind))
        {
            changes.insert(self.change(false, format!("can now be another kind of {kind}")));
        }
        let differs = |note: &&str| match (old.get(note), new.get(note)) {
            (Some(before), Some(after)) => !equal(before, after),
            (before, after) => before != after,
        };
        for note in ["description", "default"].into_iter().filter(differs) {
            changes.insert(Change::new(false, format!("has a different {note}")));
        }

        let mut changes = Vec::from_iter(changes);
        changes.sort_by_key(|change| !change.breaking);
        changes.truncate(MAX_CHANGES);
        self.known.insert(pair, changes.clone());
        changes
    }

    fn constraints(&mut self, Variant { kind, shape: old }: &Variant, new: &Shape) -> Vec<Change> {
        let (mut changes, size, opaque): (_, _, &[_]) = match *kind {
            "object" => (
                self.members(old, new),
                "Properties",
                &[
                    "patternProperties",
                    "propertyNames",
                    "dependentRequired",
                    "dependentSchemas",
                    "dependencies",
                    "unevaluatedProperties",
                ],
            ),
            "array" => (
                self.items(old, new),
                "Items",
                &["uniqueItems", "contains", "minContains", "maxContains", "unevaluatedItems"],
            ),
            "string" => (Vec::new(), "Length", &["pattern", "format"]),
            "number" | "integer" => (self.bounds(old, new), "", &["multipleOf"]),
            _ => return Vec::new(),
        };
        if !size.is_empty() {
            let (min, max) = (format!("min{size}"), format!("max{size}"));
            for (keyword, before, after) in
                [(&min, old.at_least(&min), new.at_least(&min)), (&max, old.at_most(&max), new.at_most(&max))]
            {
                let shown = |limit: usize| if limit == usize::MAX { "none".into() } else { limit.to_string() };
                let message = || format!("has its {keyword} changed from {} to {}", shown(before), shown(after));
                changes
                    .extend((before != after).then(|| self.change((after > before) == (*keyword == min), message())));
            }
        }
        // We cannot tell whether a new value of these keywords allows all that the old did, so a change is breaking.
        for keyword in opaque.iter().chain(&["not", "if", "then", "else"]) {
            let [before, after] = [old, new].map(|shape| {
                shape.all(keyword).filter(|v| **v != false || *keyword != "uniqueItems").collect::<Vec<_>>()
            });
            let added = after.iter().find(|rule| !before.iter().any(|other| equal(rule, other)));
            let dropped = before.iter().find(|rule| !after.iter().any(|other| equal(rule, other)));
            let shown = |rule: &Value| clip(&rule.to_string(), 100).into_owned();
            changes.extend(match (dropped, added) {
                (Some(a), Some(b)) => {
                    Some(Change::new(true, format!("has its {keyword} changed from {} to {}", shown(a), shown(b))))
                }
                (None, Some(rule)) => Some(self.change(true, format!("now has {keyword} {}", shown(rule)))),
                (Some(rule), None) => Some(self.change(false, format!("no longer has {keyword} {}", shown(rule)))),
                (None, None) => None,
            });
        }
        changes
    }

    fn bounds(&self, old: &Shape, new: &Shape) -> Vec<Change> {
        let ends = [("minimum", old.minimum(), new.minimum(), 1.0), ("maximum", old.maximum(), new.maximum(), -1.0)];
        let changed =
            ends.into_iter().filter(|(_, before, after, _)| before != after).map(|(end, before, after, inward)| {
                let tightness = |bound: Option<Bound>| bound.map(|bound| (bound.limit * inward, bound.exclusive));
                let shown = |bound: Option<Bound>| match bound {
                    Some(Bound { limit, exclusive }) => {
                        format!("{limit}{}", if exclusive { " (exclusive)" } else { "" })
                    }
                    None => "none".into(),
                };
                let message = format!("has its {end} changed from {} to {}", shown(before), shown(after));
                self.change(tightness(after) > tightness(before), message)
            });
        changed.collect()
    }

    fn items(&mut self, old: &Shape, new: &Shape) -> Vec<Change> {
        let fixed = old.tuple_length().max(new.tuple_length());
        let positions = (0..=fixed).flat_map(|at| {
            let place = if at == fixed { "[]".into() } else { format!("[{at}]") };
            self.values(&old.item(at), &new.item(at)).into_iter().map(move |change| change.under(&place))
        });
        positions.collect()
    }

    fn members(&mut self, old: &Shape, new: &Shape) -> Vec<Change> {
        let (before, after, was_required, required) =
            (old.properties(), new.properties(), old.required(), new.required());
        let names: IndexSet<_> = before.keys().chain(after.keys()).chain(&was_required).chain(&required).collect();
        let mut changes = Vec::new();
        for name in names {
            let (was, is) = (was_required.contains(name), required.contains(name));
            let found = match (before.get(name), after.get(name)) {
                (Some(_), None) => vec![Change::new(true, "was removed")],
                (None, Some(_)) if is && !was && self.side == Side::Input => {
                    vec![Change::new(true, "was added, and is required")]
                }
                (None, Some(_)) => vec![Change::new(false, "was added")],
                (before, after) => {
                    let need = (was != is)
                        .then(|| self.change(is, if is { "is now required" } else { "is no longer required" }));
                    let inner = before.zip(after).map(|(before, after)| self.values(before, after));
                    need.into_iter().chain(inner.unwrap_or_default()).collect()
                }
            };
            changes.extend(found.into_iter().map(|change| change.under(&format!(".{}", clip(name, 100)))));
        }
        let (before, after) = (old.other_properties(), new.other_properties());
        match (before.allows_nothing(), after.allows_nothing()) {
            (false, true) => changes.push(self.change(true, "can no longer have unlisted properties")),
            (true, false) => changes.push(Change::new(false, "can now have unlisted properties")),
            _ => changes.extend(self.values(&before, &after).into_iter().map(|change| change.under(".*"))),
        }
        changes
    }
}
