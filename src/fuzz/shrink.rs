//! Looks for a smaller input that still shows a fault.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;

use super::inputs::changed;
use super::oracle::Oracle;
use super::values::number;
use crate::api::Result;
use crate::schema::pointer;

/// Asking the oracle costs no call, but is not free for a large input.
const MAX_CANDIDATES: usize = 2_000;
const MAX_PIECES: usize = 32;

/// Asks `shows_fault` at most `tries` times, and only of inputs that are valid or not in the same way.
pub async fn shrink(
    mut input: Value,
    oracle: &Oracle,
    mut tries: usize,
    mut shows_fault: impl AsyncFnMut(&Value) -> Result<bool>,
) -> Value {
    let kind = |input: &Value| {
        let places: Vec<_> = oracle.problems(input).into_iter().map(|problem| problem.path).collect();
        (oracle.validity(input), places)
    };
    let ((validity, places), mut seen) = (kind(&input), HashSet::new());
    'smaller: loop {
        for (path, value) in simplifications(&input, "") {
            let candidate = changed(input.clone(), &path, value);
            if tries == 0 || seen.len() == MAX_CANDIDATES {
                break;
            }
            let is_alike = |(its, at): (_, Vec<String>)| its == validity && at.iter().all(|it| places.contains(it));
            if seen.insert(candidate.to_string()) && is_alike(kind(&candidate)) {
                tries -= 1;
                match shows_fault(&candidate).await {
                    Ok(true) => {
                        input = candidate;
                        continue 'smaller;
                    }
                    Ok(false) => {}
                    // What has been found is worth more than a smaller input.
                    Err(_) => break,
                }
            }
        }
        return input;
    }
}

/// Places and what to put there, the boldest first. Each makes the input shorter, or a number nearer to zero.
fn simplifications(value: &Value, path: &str) -> Vec<(String, Option<Value>)> {
    let here = |value: Value| (path.to_owned(), Some(value));
    match value {
        Value::Object(members) => {
            let fewer = pieces(members.len()).map(|piece| here(without(members.clone(), piece).collect()));
            fewer.chain(members.iter().flat_map(|(name, it)| simplifications(it, &pointer(path, name)))).collect()
        }
        Value::Array(items) => {
            let fewer = pieces(items.len()).map(|piece| here(without(items.clone(), piece).collect()));
            let items = items.iter().enumerate().take(MAX_PIECES);
            fewer.chain(items.flat_map(|(at, item)| simplifications(item, &format!("{path}/{at}")))).collect()
        }
        Value::String(text) => {
            pieces(text.chars().count()).map(|it| here(without(text.chars(), it).collect::<String>().into())).collect()
        }
        Value::Number(given) => {
            let given = given.as_f64().unwrap_or_default();
            let steps = std::iter::successors(Some(given.trunc()), |step| Some((step / 2.0).trunc()));
            let nearer = steps.take_while(|step| *step != 0.0).take(53).map(|step| given.trunc() - step);
            nearer.chain([given.trunc()]).filter(|it| it.abs() < given.abs()).map(|it| here(number(it))).collect()
        }
        _ => Vec::new(),
    }
}

/// The whole, its halves, its quarters and so on.
fn pieces(length: usize) -> impl Iterator<Item = Range<usize>> {
    let sizes = std::iter::successors(Some(length).filter(|it| *it > 0), |size| (*size > 1).then(|| size.div_ceil(2)));
    let sizes = sizes.take_while(move |size| length / size <= MAX_PIECES);
    sizes.flat_map(move |size| (0..length).step_by(size).rev().map(move |start| start..start + size))
}

fn without<T>(all: impl IntoIterator<Item = T>, piece: Range<usize>) -> impl Iterator<Item = T> {
    all.into_iter().enumerate().filter(move |(at, _)| !piece.contains(at)).map(|(_, item)| item)
}
