use serde_json::Value;

use crate::api::{DiffLine, DiffSide};
use crate::cli::terminal::{CYAN, DIM, GREEN, MAGENTA, PLAIN, RED, Text, YELLOW};

/// Indented JSON, in colour.
pub fn value(value: &Value) -> Text {
    nested(Text::new(), value, 0).line()
}

fn nested(text: Text, value: &Value, depth: usize) -> Text {
    let (brackets, members): (_, Vec<_>) = match value {
        Value::Array(items) => (["[", "]"], items.iter().map(|item| (None, item)).collect()),
        Value::Object(fields) => (["{", "}"], fields.iter().map(|(key, item)| (Some(key), item)).collect()),
        Value::String(_) => return text.styled(GREEN, value.to_string()),
        Value::Number(_) => return text.styled(YELLOW, value.to_string()),
        Value::Bool(_) | Value::Null => return text.styled(MAGENTA, value.to_string()),
    };
    let mut text = text.plain(brackets[0]);
    for (index, (key, item)) in members.iter().enumerate() {
        text = text.plain(if index > 0 { "," } else { "" }).line().plain("  ".repeat(depth + 1));
        if let Some(key) = key {
            text = text.styled(CYAN, Value::from(key.as_str()).to_string()).plain(": ");
        }
        text = nested(text, item, depth + 1);
    }
    if !members.is_empty() {
        text = text.line().plain("  ".repeat(depth));
    }
    text.plain(brackets[1])
}

pub fn diff(lines: &[DiffLine]) -> Text {
    let draw = |line: &DiffLine| {
        let (style, mark) = match line.side {
            DiffSide::Both => (PLAIN, ' '),
            DiffSide::Old => (RED, '-'),
            DiffSide::New => (GREEN, '+'),
            DiffSide::Gap => (DIM, '…'),
        };
        Text::new().lines(style, &format!("{mark} {}", line.text))
    };
    lines.iter().map(draw).collect()
}
