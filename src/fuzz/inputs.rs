//! Makes a tool's inputs from its schema: a few whole examples, each with one place changed, and random mixtures.

use std::collections::HashSet;

use indexmap::IndexMap;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use super::oracle::{Oracle, Validity};
use super::values::{around, interleave};
use crate::json;
use crate::schema::{Shape, example, pointer, varied_example, within};

pub const MAX_INPUTS: usize = 200;
pub const MAX_BYTES: usize = 256 << 10;
const VARIED_EXAMPLES: usize = 8;
const MIXTURES: usize = 20;
const MAX_PLACES: usize = 60;
const MAX_BRANCHES: usize = 8;
const MAX_DEPTH: usize = 6;

#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub value: Value,
    pub validity: Validity,
}

/// A value within an example.
struct Place<'a> {
    example: usize,
    path: String,
    name: String,
    shape: Shape<'a>,
}

/// Valid inputs come first, and the smaller before the larger. The same seed gives the same inputs on the same day.
pub fn inputs(schema: &Value, oracle: &Oracle, seed: u64) -> Vec<Input> {
    let (mut random, mut made) = (StdRng::seed_from_u64(seed), Inputs { oracle, all: IndexMap::new() });
    let examples = examples(schema, oracle, &mut random);
    let least: Vec<_> = examples.iter().map(|example| least(example, oracle)).collect();
    for value in least.iter().chain(&examples).cloned().chain([json!({})]) {
        made.add(value);
    }

    // A schema that is too costly to walk has given the places found by then.
    let mut places = IndexMap::new();
    let _ = within(json::size(schema), || {
        for (at, example) in examples.iter().enumerate() {
            let root = Place { example: at, path: String::new(), name: String::new(), shape: Shape::of(schema) };
            find_places(root, example, &mut places);
        }
    });
    let mut places: Vec<_> = places.into_values().collect();
    places.shuffle(&mut random);
    places.sort_by_key(|place| place.path.matches('/').count());
    places.truncate(MAX_PLACES);

    let mut changes = Vec::new();
    for place in &places {
        let usual = examples[place.example].pointer(&place.path).expect("it was found there");
        let values = within(0, || around(&place.name, &place.shape, usual, &mut random)).unwrap_or_default();
        let values = [None, Some(usual.clone())].into_iter().chain(values.into_iter().map(Some));
        changes.push(values.map(|value| (place, value)).collect());
    }
    let mut harmless = Vec::new();
    for (place, value) in interleave(changes) {
        if made.all.len() >= MAX_INPUTS - MIXTURES {
            break;
        }
        let mut input = least[place.example].clone();
        if let Some(member) = place.path.split('/').nth(1) {
            let name = unescape(member);
            input[&name] = examples[place.example][&name].clone();
        }
        if made.add(changed(input, &place.path, value.clone())) == Some(Validity::Valid) {
            harmless.push((place, value));
        }
    }
    for _ in 0..MIXTURES {
        let start = examples.choose(&mut random).cloned().unwrap_or_default();
        let chosen = harmless.choose_multiple(&mut random, 4);
        made.add(chosen.fold(start, |input, (place, value)| changed(input, &place.path, value.clone())));
    }

    let mut all: Vec<_> = made.all.into_values().collect();
    all.sort_by_cached_key(|input| (input.validity, json::size(&input.value)));
    all
}

struct Inputs<'a> {
    oracle: &'a Oracle,
    all: IndexMap<String, Input>,
}

impl Inputs<'_> {
    /// None if it is not new, or cannot be used.
    fn add(&mut self, value: Value) -> Option<Validity> {
        let text = value.to_string();
        (value.is_object() && text.len() <= MAX_BYTES && !self.all.contains_key(&text)).then_some(())?;
        let validity = self.oracle.validity(&value)?;
        self.all.insert(text, Input { value, validity });
        Some(validity)
    }
}

/// The most natural example, and valid ones that take other branches.
fn examples(schema: &Value, oracle: &Oracle, random: &mut impl Rng) -> Vec<Value> {
    let branches = within(0, || Vec::from_iter(Shape::of(schema).leaves().take(MAX_BRANCHES))).unwrap_or_default();
    let full = branches.iter().map(|branch| (branch, 1));
    let varied = branches.iter().cycle().take(VARIED_EXAMPLES).map(|it| (it, random.random_range(3..1 << 30)));
    let others = full.chain(varied).filter_map(|(branch, attempt)| varied_example("", branch, attempt));
    let others = others.filter(|value| oracle.validity(value) == Some(Validity::Valid));
    let mut seen = HashSet::new();
    let all = std::iter::once(example(schema)).chain(others);
    all.filter(|value| value.is_object() && seen.insert(value.to_string())).collect()
}

/// The example without the members that it can do without.
fn least(example: &Value, oracle: &Oracle) -> Value {
    let is_valid = |value: &Value| oracle.validity(value) == Some(Validity::Valid);
    let names: Vec<_> = example.as_object().into_iter().flatten().map(|(name, _)| pointer("", name)).collect();
    let (mut least, mut groups) = (example.clone(), vec![names.as_slice()]);
    for _ in 0..MAX_PLACES {
        let Some(group) = groups.pop() else { break };
        let smaller = group.iter().fold(least.clone(), |value, path| changed(value, path, None));
        if is_valid(&smaller) {
            least = smaller;
        } else if group.len() > 1 {
            groups.extend(<[_; 2]>::from(group.split_at(group.len() / 2)));
        }
    }
    least
}

/// A part of a schema counts once, however often a recursion or another example repeats it.
fn find_places<'a>(place: Place<'a>, value: &Value, places: &mut IndexMap<(String, Vec<usize>), Place<'a>>) {
    let Place { example, path, name, shape } = &place;
    let mut children = Vec::new();
    for leaf in shape.leaves().take(MAX_BRANCHES).filter(|_| path.matches('/').count() < MAX_DEPTH) {
        let members = value.as_object().into_iter().flatten();
        let members = members.map(|(name, member)| (name.clone(), name, leaf.property(name), member));
        let items = value.as_array().into_iter().flatten().enumerate().take(leaf.tuple_length() + 1);
        let items = items.map(|(at, item)| (at.to_string(), name, leaf.item(at), item));
        for (step, name, shape, child) in members.chain(items) {
            let shape = if shape.is_defined() { shape } else { leaf.other_properties() };
            if shape.is_defined() || leaf.required().contains(name.as_str()) {
                let path = pointer(path, &step);
                children.push((Place { example: *example, path, name: name.clone(), shape }, child));
            }
        }
    }
    places.entry((name.clone(), shape.identity())).or_insert(place);
    for (place, child) in children {
        find_places(place, child, places);
    }
}

/// The input with a value put at a JSON Pointer, or with none left there. Unchanged if it has no such place.
pub fn changed(mut input: Value, path: &str, value: Option<Value>) -> Value {
    let Some((parent, step)) = path.rsplit_once('/') else { return value.unwrap_or(input) };
    match (input.pointer_mut(parent), value, step.parse::<usize>()) {
        (Some(Value::Object(members)), Some(value), _) => drop(members.insert(unescape(step), value)),
        (Some(Value::Object(members)), None, _) => drop(members.shift_remove(&unescape(step))),
        (Some(Value::Array(items)), value, Ok(at)) if at < items.len() => drop(items.splice(at..=at, value)),
        _ => {}
    }
    input
}

pub fn unescape(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}
