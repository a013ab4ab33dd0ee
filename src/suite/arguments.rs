//! Turns the matchers among a call's arguments into values that satisfy them.

use rand::SeedableRng;
use rand::rngs::StdRng;
use regex::Captures;
use serde_json::{Map, Value, json};

use super::matcher::{matches, operators};
use super::pattern::{self, TOKEN};
use crate::schema::{Pattern, Shape, plain_example, within};

/// Replaces each matcher with a value. Fails with the first matcher for which it finds none.
pub fn concrete<'a>(expected: &'a Value, name: &str, shape: &Shape) -> Result<Value, &'a Value> {
    match (operators(expected), expected) {
        (Some(operators), _) => {
            candidates(operators, name, shape).into_iter().find(|value| matches(expected, value)).ok_or(expected)
        }
        (_, Value::Object(members)) => members
            .iter()
            .map(|(name, member)| Ok((name.clone(), concrete(member, name, &shape.property(name))?)))
            .collect(),
        (_, Value::Array(items)) => {
            items.iter().enumerate().map(|(at, item)| concrete(item, name, &shape.item(at))).collect()
        }
        _ => Ok(expected.clone()),
    }
}

/// Values that may satisfy a matcher, the most natural first.
fn candidates(operators: &Map<String, Value>, name: &str, shape: &Shape) -> Vec<Value> {
    let mut candidates = Vec::from_iter(operators.get("$eq").cloned());
    if let Some(choices) = shape.choices() {
        candidates.extend_from_slice(choices);
    }
    let matching = operators
        .get("$pattern")
        .and_then(Value::as_str)
        .and_then(|pattern| within(0, || text_matching(pattern)).ok()?);
    candidates.extend(matching.clone().map(Value::from));
    if let Some(part) = operators.get("$contains") {
        let wants_list = shape.types() == Some(vec!["array"]);
        candidates.extend([json!([part]), part.clone()].into_iter().skip(usize::from(!wants_list)));
        candidates.extend(matching.zip(part.as_str()).map(|(matching, part)| format!("{matching} {part}").into()));
        candidates.push(json!([part]));
    }

    let limits: Vec<_> =
        ["$gte", "$lte", "$gt", "$lt"].iter().filter_map(|bound| operators.get(*bound)?.as_f64()).collect();
    let middle = limits.iter().sum::<f64>() / limits.len() as f64;
    let near = limits.iter().flat_map(|limit| [*limit, limit.floor() + 1.0, limit.ceil() - 1.0]);
    let numbers = near.chain(limits.first().map(|_| middle));
    candidates.extend(numbers.map(|n| if n.fract() == 0.0 && n.abs() < 9e15 { json!(n as i64) } else { json!(n) }));

    candidates.extend(plain_example(name, shape));
    candidates.extend([json!("example"), json!(1), json!(true), json!([]), json!({}), Value::Null]);
    candidates
}

/// Generates text that matches a pattern. `.*` becomes a space, as suites write `red.*dress` to mean "red dress".
fn text_matching(pattern: &str) -> Option<String> {
    let body = pattern::split(pattern).1;
    let spaced =
        TOKEN.replace_all(body, |token: &Captures| if token[0].starts_with(".*") { " " } else { &token[0] }.to_owned());
    let sample = |pattern: &str| Pattern::new(pattern).ok()?.sample(&mut StdRng::seed_from_u64(0), 0, |_| true);
    // A `.*` inside a lookahead cannot become a space.
    let whole = pattern::compile(pattern).ok()?;
    sample(&spaced).filter(|text| whole.matches(text) == Some(true)).or_else(|| sample(body))
}
