//! The values worth trying at one place of an input: at its limits, just past them, and of other types.

use rand::Rng;
use serde_json::{Value, json};

use crate::schema::{Bound, Shape, varied_example};

/// A longer text or list is not made, even to reach a limit.
const MAX_LENGTH: usize = 10_000;
const MAX_BRANCHES: usize = 4;
const MAX_CHOICES: usize = 20;
/// Texts that people do type, and that break code which makes a pattern, an address or a key of them.
const TEXTS: [&str; 6] = ["", "C++ (50%) [a\\b] \"x\" 'y' <&> #?/", "Größe 日本語 שלום 😀", " ", "constructor", "a\nb"];
const NUMBERS: [f64; 4] = [0.0, -1.0, 0.5, 4_294_967_296.0];

/// The most telling come first, as a large schema gets only the first few. The oracle says which are valid.
pub fn around(name: &str, shape: &Shape, usual: &Value, random: &mut impl Rng) -> Vec<Value> {
    let mut lists = Vec::new();
    for leaf in shape.leaves().take(MAX_BRANCHES) {
        let examples = (0..3).filter_map(|_| varied_example(name, &leaf, random.random_range(3..1 << 30)));
        let examples: Vec<_> = examples.collect();
        let like_usual = examples.first().filter(|it| std::mem::discriminant(*it) != std::mem::discriminant(usual));
        lists.push(limits(&leaf, like_usual.unwrap_or(usual)));
        lists.push(leaf.choices().unwrap_or_default().iter().take(MAX_CHOICES).cloned().collect());
        lists.push(examples);
    }
    let others = [json!(1), json!("a"), json!(null), json!([]), json!({}), json!(true)];
    let others = others.into_iter().filter(|it| std::mem::discriminant(it) != std::mem::discriminant(usual));
    lists.insert(1.min(lists.len()), others.collect());
    interleave(lists)
}

/// The first of each list, then the second of each, and so on.
pub fn interleave<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut ranked: Vec<_> = lists.into_iter().flat_map(|list| list.into_iter().enumerate()).collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, item)| item).collect()
}

fn limits(shape: &Shape, usual: &Value) -> Vec<Value> {
    match usual {
        Value::Null => Vec::new(),
        Value::Bool(flag) => vec![json!(!flag)],
        Value::Number(usual) => numbers(shape, usual.as_f64().unwrap_or_default()),
        Value::String(usual) => texts(shape, usual),
        Value::Array(usual) => lists(shape, usual),
        Value::Object(usual) => {
            let extra = usual.clone().into_iter().chain([("unexpected".into(), json!(1))]);
            vec![json!({}), extra.collect()]
        }
    }
}

fn numbers(shape: &Shape, usual: f64) -> Vec<Value> {
    let step = shape.get("multipleOf").and_then(Value::as_f64).unwrap_or(1.0);
    let near = |bound: Option<Bound>, inward: f64| {
        bound.into_iter().flat_map(move |Bound { limit, .. }| [limit, limit - inward, limit + inward])
    };
    let bounds = interleave(vec![near(shape.maximum(), -step).collect(), near(shape.minimum(), step).collect()]);
    let all = bounds.into_iter().chain([usual + step / 2.0]).chain(NUMBERS);
    // JavaScript would round a larger number, and the tool would not get what was judged.
    all.filter(|it| it.abs() < 9e15).map(number).collect()
}

pub fn number(number: f64) -> Value {
    if number.fract() == 0.0 && number.abs() < 9e15 { json!(number as i64) } else { json!(number) }
}

fn texts(shape: &Shape, usual: &str) -> Vec<Value> {
    if shape.choices().is_some() {
        return vec![json!("other"), json!(""), json!(usual.to_uppercase()), json!("constructor")];
    }
    let seed = if usual.is_empty() { "a" } else { usual };
    let sized =
        lengths(shape, "minLength", "maxLength", 1_000).map(|length| seed.chars().cycle().take(length).collect());
    let fixed = TEXTS.map(String::from).into_iter().chain([format!("{usual}!")]);
    interleave(vec![sized.collect(), fixed.collect()]).into_iter().map(Value::from).collect()
}

fn lists(shape: &Shape, usual: &[Value]) -> Vec<Value> {
    // An item differs from its neighbours where it can, as they may have to be unique.
    let item = |at: usize| {
        let other = || varied_example("", &shape.item(at), at + 3).filter(|_| shape.get("uniqueItems").is_some());
        usual.get(at).cloned().or_else(other).or_else(|| usual.last().cloned()).unwrap_or(json!(1))
    };
    let room = MAX_LENGTH / usual.last().map_or(1, crate::json::size);
    let sized = lengths(shape, "minItems", "maxItems", 50).filter(|length| *length <= room);
    sized.map(|length| (0..length).map(item).collect()).chain([json!([item(0), item(0)]), json!([])]).collect()
}

/// Those at each limit and just past it, and a long one if there is no upper limit.
fn lengths(shape: &Shape, least: &str, most: &str, long: usize) -> impl Iterator<Item = usize> {
    let (least, most) = (shape.at_least(least), shape.at_most(most));
    let upper = if most < MAX_LENGTH { [most, most + 1] } else { [long; 2] };
    [least, upper[0], upper[1], least.saturating_sub(1)].into_iter().filter(|length| *length <= MAX_LENGTH)
}
