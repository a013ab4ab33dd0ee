//! Line differences between JSON values.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use similar::{Algorithm, DiffTag};

use crate::api::{Call, Comparison, DiffLine, DiffSide};
use crate::text::clip;

const CONTEXT_LINES: usize = 3;
const MAX_LINES: usize = 2_000;
const MAX_LINE_CHARS: usize = 2_000;
/// After this long the difference is still right, but may not be the shortest.
const TIME_LIMIT: Duration = Duration::from_millis(200);

/// Empty if the values are equal; the order of an object's members does not count.
pub fn lines(old: &Value, new: &Value) -> Vec<DiffLine> {
    if jsonschema::json::cmp::equal(old, new) {
        return Vec::new();
    }
    let [old, new] = match (old, new) {
        (Value::String(old), Value::String(new)) => [old.clone(), new.clone()],
        _ => [layout(old), layout(&ordered_like(new, old))],
    };
    let [old, new] = [&old, &new].map(|text| text.split('\n').collect::<Vec<_>>());
    let operations =
        similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(Instant::now() + TIME_LIMIT));

    let gap = |text: String| DiffLine { side: DiffSide::Gap, text };
    let unchanged = |count: usize| (count > 0).then(|| gap(format!("{count} unchanged line{}", plural(count))));
    let (mut lines, mut shown) = (Vec::new(), 0);
    for operation in similar::group_diff_ops(operations, CONTEXT_LINES).into_iter().flatten() {
        if lines.len() > MAX_LINES {
            lines.push(gap("more differences".into()));
            return lines;
        }
        lines.extend(unchanged(operation.old_range().start.saturating_sub(shown)));
        shown = shown.max(operation.old_range().end);
        let (tag, old_range, new_range) = operation.as_tag_tuple();
        let (old, new) = (&old[old_range], &new[new_range]);
        // A long line is shown from near its first difference.
        let start = old.first().zip(new.first()).map_or(0, |(old, new)| common_chars(old, new));
        let runs = match tag {
            DiffTag::Equal => vec![(DiffSide::Both, old)],
            _ => vec![(DiffSide::Old, old), (DiffSide::New, new)],
        };
        for (side, run) in runs {
            let start = |index| if index == 0 && side != DiffSide::Both { start } else { 0 };
            let shown = run.iter().take(MAX_LINES / 2).enumerate();
            lines.extend(shown.map(|(index, line)| DiffLine { side, text: excerpt(line, start(index)) }));
            let left = run.len().saturating_sub(MAX_LINES / 2);
            lines.extend((left > 0).then(|| gap(format!("{left} more changed line{}", plural(left)))));
        }
    }
    lines.extend(unchanged(old.len() - shown));
    lines
}

pub fn calls(old: &Call, new: &Call) -> Comparison {
    let outcome = |call: &Call| {
        let error = call.error.as_ref().map(|error| &error.message);
        json!({ "status": call.status, "error": error, "output": call.output })
    };
    let both_ok = old.status == new.status && old.error.is_none() && new.error.is_none();
    Comparison {
        input: lines(&old.input, &new.input),
        result: if both_ok { lines(&old.output, &new.output) } else { lines(&outcome(old), &outcome(new)) },
        definition: match (&old.definition, &new.definition) {
            (Some(old), Some(new)) => lines(&json!(old), &json!(new)),
            _ => Vec::new(),
        },
    }
}

/// Indents a value, unless its depth would make the text many times larger than the value.
fn layout(value: &Value) -> String {
    fn indentation(value: &Value, depth: usize) -> usize {
        match value {
            Value::Array(items) => items.iter().map(|item| indentation(item, depth + 2)).sum::<usize>() + depth,
            Value::Object(members) => members.values().map(|item| indentation(item, depth + 2)).sum::<usize>() + depth,
            _ => depth,
        }
    }
    if indentation(value, 0) > 64 << 20 { value.to_string() } else { format!("{value:#}") }
}

fn ordered_like(value: &Value, model: &Value) -> Value {
    match (value, model) {
        (Value::Object(members), Value::Object(model)) => {
            let shared = model.iter().filter_map(|(name, model)| Some((name, ordered_like(members.get(name)?, model))));
            let added = members.iter().filter(|(name, _)| !model.contains_key(*name));
            shared.chain(added.map(|(name, value)| (name, value.clone()))).map(|(k, v)| (k.clone(), v)).collect()
        }
        (Value::Array(items), _) => items.iter().enumerate().map(|(at, item)| ordered_like(item, &model[at])).collect(),
        _ => value.clone(),
    }
}

fn common_chars(old: &str, new: &str) -> usize {
    old.chars().zip(new.chars()).take_while(|(old, new)| old == new).count()
}

fn excerpt(line: &str, difference: usize) -> String {
    match line.char_indices().nth(difference.saturating_sub(40)) {
        Some((at, _)) if difference > MAX_LINE_CHARS / 2 => format!("…{}", clip(&line[at..], MAX_LINE_CHARS)),
        _ => clip(line, MAX_LINE_CHARS).into(),
    }
}

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::{CallError, CallStatus};

    fn shown(lines: &[DiffLine]) -> Vec<String> {
        lines.iter().map(|line| format!("{:?} {}", line.side, line.text.trim())).collect()
    }

    #[test]
    fn the_order_of_members_is_no_difference() {
        assert_eq!(lines(&json!({"a": 1, "b": 2.0}), &json!({"b": 2, "a": 1})), []);
        let changed = lines(&json!({"a": 1, "b": 2}), &json!({"b": 3, "a": 1}));
        assert_eq!(shown(&changed), ["Both {", r#"Both "a": 1,"#, r#"Old "b": 2"#, r#"New "b": 3"#, "Both }"]);
    }

    #[test]
    fn text_is_compared_by_line_and_far_lines_are_left_out() {
        let changed = lines(&json!("1\n2\n3\n4\n5\nsix"), &json!("1\n2\n3\n4\n5\n6"));
        assert_eq!(shown(&changed), ["Gap 2 unchanged lines", "Both 3", "Both 4", "Both 5", "Old six", "New 6"]);
        assert_eq!(shown(&lines(&json!("1"), &json!(1))), [r#"Old "1""#, "New 1"]);
    }

    #[test]
    fn a_huge_difference_is_cut_and_still_shows_both_sides() {
        let changed = lines(&(0..100_000).collect(), &(100_000..200_000).collect());
        assert!(changed.len() < 2 * MAX_LINES);
        assert!(shown(&changed).contains(&"Old 0,".into()) && shown(&changed).contains(&"New 100000,".into()));
        let long = |end: &str| json!("x".repeat(1 << 20) + end);
        let changed = lines(&long("old"), &long("new"));
        assert!(changed[0].text.ends_with("xold") && changed[1].text.ends_with("xnew"));
    }

    #[test]
    fn a_call_that_now_fails_shows_its_status_and_error() {
        let old = Call { status: CallStatus::Ok, ..Default::default() };
        let error = Some(CallError { message: "Boom".into(), stack: None });
        let comparison = calls(&old, &Call { status: CallStatus::Error, error, ..old.clone() });
        assert!(shown(&comparison.result).contains(&r#"New "error": "Boom","#.into()));
        assert_eq!(comparison.input, []);
    }
}
