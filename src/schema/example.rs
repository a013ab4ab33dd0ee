//! Makes a value that a schema accepts: the most natural one first, then varied ones until one passes.

use chrono::{Days, Local};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use serde_json::{Map, Value, json};

use super::{Pattern, Shape, Validator, meter};
use crate::json;
use crate::text::words;

const ATTEMPTS: usize = 60;
/// Below this depth only what is required is written, which ends a recursive schema.
const FULL_DEPTH: usize = 4;
const MAX_DEPTH: usize = 24;
/// The most values, and the most characters, in one example.
const MAX_SIZE: usize = 100_000;

/// For a schema that nothing satisfies, or that cannot be used, it is a best effort.
pub fn example(schema: &Value) -> Value {
    let validator = Validator::enforcing_formats(schema);
    let mut best = (usize::MAX, json!({}));
    let _ = meter::within(json::size(schema), || {
        for attempt in 0..ATTEMPTS {
            let Some(value) = Generator::new(attempt).value(Shape::of(schema), 0, 0) else { continue };
            let problems = validator.as_ref().map_or(0, |v| v.check(&value).map_or(0, |problems| problems.len()));
            if problems < best.0 {
                best = (problems, value);
            }
            if problems == 0 {
                break;
            }
        }
    });
    best.1
}

/// The simplest example for a part of a schema. It is not validated.
pub fn plain_example(name: &str, shape: &Shape) -> Option<Value> {
    varied_example(name, shape, 0)
}

/// Attempt 1 has every optional part and no default, and from 3 on each attempt is the seed of a random one.
pub fn varied_example(name: &str, shape: &Shape, attempt: usize) -> Option<Value> {
    let mut generator = Generator { format: format_named(name), ..Generator::new(attempt) };
    meter::within(0, || generator.value(shape.clone(), 1, 0)).ok()?
}

struct Generator {
    random: StdRng,
    attempt: usize,
    room: usize,
    /// The format that the current property's name suggests, such as `email`.
    format: &'static str,
}

impl Generator {
    fn new(attempt: usize) -> Self {
        Self { random: StdRng::seed_from_u64(attempt as u64), attempt, room: MAX_SIZE, format: "" }
    }

    /// `nth` varies the value, for the items of one array.
    fn value(&mut self, mut shape: Shape, depth: usize, nth: usize) -> Option<Value> {
        meter::spend(16);
        self.room = self.room.checked_sub(1).filter(|_| depth < MAX_DEPTH && !shape.allows_nothing())?;
        let suggested =
            shape.get("examples").and_then(|all| all.get(nth)).or(shape.get("default").filter(|_| nth == 0));
        if let Some(suggested) = suggested.filter(|value| !value.is_null() && self.attempt == 0) {
            return self.copy(suggested);
        }
        let mut branches: Vec<_> = shape.branches().collect();
        if !branches.is_empty() {
            let first = self.index(branches.len(), 0);
            branches.rotate_left(first);
            // Null comes last as it shows the least, but first at depth, where it ends a recursion.
            branches.sort_by_key(|branch| (branch.types() == Some(vec!["null"])) == (depth < FULL_DEPTH));
            return branches.into_iter().find_map(|branch| self.value(branch, depth + 1, nth));
        }
        if let Some(choices) = shape.choices().filter(|choices| !choices.is_empty()) {
            let index = self.index(choices.len(), nth);
            return self.copy(&choices[index]);
        }
        for keyword in [&["if", "then"][..], &["else"]][self.index(2, 0)] {
            shape = shape.get(keyword).into_iter().fold(shape, Shape::and);
        }
        let mut types = shape.types().unwrap_or_else(|| vec![implied_type(&shape, depth)]);
        types.sort_by_key(|name| *name == "null");
        Some(match *types.first()? {
            "object" => self.object(&shape, depth, nth)?.into(),
            "array" => self.array(&shape, depth)?.into(),
            "integer" => self.number(&shape, true, nth),
            "number" => self.number(&shape, false, nth),
            "boolean" => (self.index(2, nth) == 0).into(),
            "null" => Value::Null,
            _ => {
                let text = self.string(&shape, nth).into();
                self.copy(&text)?
            }
        })
    }

    fn copy(&mut self, value: &Value) -> Option<Value> {
        self.room = self.room.checked_sub(json::size(value))?;
        Some(value.clone())
    }

    fn index(&mut self, count: usize, nth: usize) -> usize {
        if self.attempt < 3 { nth % count } else { self.random.random_range(0..count) }
    }

    fn wants_optional(&mut self, depth: usize) -> bool {
        depth < FULL_DEPTH && self.attempt != 2 && self.index(2, 0) == 0
    }

    fn object(&mut self, shape: &Shape, depth: usize, nth: usize) -> Option<Map<String, Value>> {
        let (required, fewest) = (shape.required(), shape.at_least("minProperties"));
        let mut properties = shape.properties();
        for name in &required {
            properties.entry(name).or_insert_with(|| shape.other_properties());
        }
        let mut object = Map::new();
        for (name, property) in properties {
            self.format = format_named(name);
            if required.contains(name) {
                object.insert(name.into(), self.value(property, depth + 1, nth)?);
            } else if (object.len() < fewest || self.wants_optional(depth))
                && let Some(value) = self.value(property, depth + 1, nth)
            {
                object.insert(name.into(), value);
            }
        }
        for nth in object.len()..fewest {
            let names = shape.inner(shape.all("propertyNames"));
            let name = self.value(names, depth + 1, nth)?.as_str()?.into();
            object.insert(name, self.value(shape.other_properties(), depth + 1, nth)?);
        }
        Some(object)
    }

    fn array(&mut self, shape: &Shape, depth: usize) -> Option<Vec<Value>> {
        let contained = shape.get("contains").map_or(0, |_| shape.at_least("minContains").max(1));
        let fewest = shape.at_least("minItems").max(shape.tuple_length()).max(contained);
        let count = fewest.max(self.wants_optional(depth).into()).min(shape.at_most("maxItems"));
        let items = (0..count).map(|index| {
            let contains = shape.get("contains").filter(|_| index < contained);
            self.value(contains.into_iter().fold(shape.item(index), Shape::and), depth + 1, index)
        });
        items.collect::<Option<_>>().or((fewest == 0).then(Vec::new))
    }

    fn number(&mut self, shape: &Shape, whole: bool, nth: usize) -> Value {
        let (minimum, maximum) = (shape.minimum(), shape.maximum());
        let fits = |number: &f64| {
            minimum.is_none_or(|min| *number > min.limit || *number == min.limit && !min.exclusive)
                && maximum.is_none_or(|max| *number < max.limit || *number == max.limit && !max.exclusive)
                && (!whole || number.fract() == 0.0)
        };
        let (low, high) = (minimum.map_or(f64::MIN, |min| min.limit), maximum.map_or(f64::MAX, |max| max.limit));
        let multiple = shape.get("multipleOf").and_then(Value::as_f64);
        let steps = multiple.map_or(vec![1.0, 0.1, 0.01, (high - low) / 4.0], |multiple| vec![multiple]);
        let skip = nth + self.index(8, 0);
        let near_one = steps.into_iter().find_map(|step| {
            let start = (1f64.max(low).min(high) / step).round();
            let offsets = (0..skip as i32 + 100).flat_map(|offset| [offset, -1 - offset]);
            let mut offsets: Vec<_> = offsets.collect();
            offsets.sort_by_key(|offset| *offset < 0);
            // Rounding to fifteen digits turns 0.30000000000000004 into 0.3.
            let multiples =
                offsets.iter().filter_map(|n| format!("{:.14e}", (start + f64::from(*n)) * step).parse().ok());
            multiples.filter(fits).take(skip + 1).last()
        });
        match near_one.unwrap_or(1f64.max(low).min(high)) {
            number if number.fract() == 0.0 && number.abs() < 9e15 => (number as i64).into(),
            number => number.into(),
        }
    }

    fn string(&mut self, shape: &Shape, nth: usize) -> String {
        let (shortest, longest) = (shape.at_least("minLength").min(MAX_SIZE), shape.at_most("maxLength"));
        let fits = |text: &str| (shortest..=longest).contains(&text.chars().count());
        let format = shape.get("format").and_then(Value::as_str).unwrap_or(self.format);
        let nth = nth + self.index(4, 0);
        let natural = formatted(format, nth).filter(|text| fits(text)).unwrap_or_else(|| {
            let word = if nth == 0 { "example".into() } else { format!("{nth}example") };
            word.chars().cycle().take(word.len().max(shortest).min(longest)).collect()
        });
        // For a form's time or colour field, Chrome puts a pattern in `format`.
        let pattern = shape.get("pattern").and_then(Value::as_str).or(format.starts_with('^').then_some(format));
        let Some(Ok(pattern)) = pattern.map(Pattern::new) else { return natural };
        meter::spend_much();
        // A pattern often spells out a format, and a real date is a better example than 1111-11-11.
        let usual = ["date", "date-time", "clock", "local", "month", "email", "uri"]
            .into_iter()
            .filter_map(|name| formatted(name, nth));
        let mut candidates = std::iter::once(natural.clone()).chain(usual);
        let usual = candidates.find(|text| fits(text) && pattern.matches(text) == Some(true));
        let skipped = std::cell::Cell::new(0);
        let wanted = |text: &str| !text.is_empty() && fits(text) && skipped.replace(skipped.get() + 1) >= nth * 10;
        usual.or_else(|| pattern.sample(&mut self.random, shortest, wanted)).unwrap_or(natural)
    }
}

fn implied_type(shape: &Shape, depth: usize) -> &'static str {
    let has = |keywords: &[&str]| keywords.iter().any(|keyword| shape.get(keyword).is_some());
    match () {
        () if has(&["items", "prefixItems", "minItems"]) => "array",
        () if shape.minimum().or(shape.maximum()).is_some() => "number",
        () if depth == 0 || has(&["properties", "required"]) => "object",
        () => "string",
    }
}

fn format_named(name: &str) -> &'static str {
    let words = words(name);
    ["date", "email", "url"]
        .into_iter()
        .find(|format| words.iter().any(|word| word.trim_end_matches('s') == *format))
        .unwrap_or("")
}

fn formatted(format: &str, nth: usize) -> Option<String> {
    let day = Local::now().date_naive() + Days::new(nth as u64 + 1);
    let suffix = if nth == 0 { String::new() } else { nth.to_string() };
    Some(match format {
        "date" => day.to_string(),
        "date-time" => format!("{day}T12:00:00Z"),
        "time" => format!("12:{:02}:00Z", nth % 60),
        "clock" => format!("12:{:02}", nth % 60),
        "local" => format!("{day}T12:00"),
        "month" => day.format("%Y-%m").to_string(),
        "duration" => format!("PT{}H", nth + 1),
        "email" | "idn-email" => format!("user{suffix}@example.com"),
        "hostname" | "idn-hostname" => format!("www{suffix}.example.com"),
        "uri" | "url" | "iri" | "uri-reference" | "iri-reference" => format!("https://example.com/{suffix}"),
        "uuid" => format!("123e4567-e89b-42d3-a456-{:012}", 426614174000 + nth as u64),
        "ipv4" => format!("192.0.2.{}", nth % 254 + 1),
        "ipv6" => format!("2001:db8::{}", nth + 1),
        "json-pointer" => format!("/example{suffix}"),
        "relative-json-pointer" => format!("{nth}/example"),
        _ => return None,
    })
}
