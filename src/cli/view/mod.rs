//! How records look, where more than one command shows them.

mod call;
mod schema;
mod value;

use anstyle::Style;

pub use self::call::{details, outcome, result, row, row_table};
pub use self::schema::parameters;
pub use self::value::{diff, value};
use super::terminal::{BLUE, DIM, GREEN, PLAIN, RED, Text, YELLOW};
use crate::api::{Caller, Definition, Policy, Severity, SourceLine, ToolKind};
use crate::json::name_of;
pub use crate::report::text::{count, duration};

pub fn error(message: &str) -> Text {
    Text::new().styled(RED.bold(), "error: ").lines(PLAIN, message)
}

pub fn warning(message: &str) -> Text {
    Text::new().styled(YELLOW.bold(), "warning: ").plain(message)
}

pub fn done(message: impl AsRef<str>) -> Text {
    Text::new().styled(GREEN, "✓ ").plain(message)
}

/// Enough of a page's or frame's id for `--page` and `--frame`.
pub fn short_id(id: &str) -> &str {
    id.get(..8).unwrap_or(id)
}

/// An enum's value in words: `notResponding` is "not responding".
pub fn words(value: impl serde::Serialize) -> String {
    let spaced = |letter: char| letter.is_uppercase().then_some(' ').into_iter().chain(letter.to_lowercase());
    name_of(value).chars().flat_map(spaced).collect()
}

pub fn size(bytes: u64) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KiB", bytes.div_ceil(1024)),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(0x10_0000)),
    }
}

pub fn policy(policy: Policy) -> Text {
    let style = match policy {
        Policy::Allow => GREEN,
        Policy::Ask => YELLOW,
        Policy::Deny => RED,
    };
    Text::new().styled(style, name_of(policy))
}

pub fn severity(severity: Severity) -> Text {
    let style = match severity {
        Severity::Error => RED,
        Severity::Warning => YELLOW,
        Severity::Info => BLUE,
    };
    Text::new().styled(style.bold(), name_of(severity))
}

pub fn caller(caller: &Caller) -> Text {
    let name = caller.name.as_ref().map(|name| format!(" {name}"));
    Text::new().plain(name_of(caller.kind)).dim(name.unwrap_or_default())
}

pub fn source(source: &SourceLine) -> String {
    format!("{}:{}:{}", source.url, source.line, source.column)
}

/// What a tool claims about itself, such as `form` and `readOnlyHint`.
pub fn hints(definition: &Definition) -> Vec<&str> {
    let claimed = definition.annotations.keys().map(String::as_str).filter(|name| definition.has_annotation(name));
    (definition.kind == ToolKind::Form).then_some("form").into_iter().chain(claimed).collect()
}

/// A labelled line of a record.
pub fn field(label: &str, value: impl Into<Text>) -> Text {
    Text::new().styled(DIM, format!("{label:<12}")).then(value.into()).line()
}

/// A heading over indented lines, or nothing if there are none.
pub fn section(style: Style, heading: &str, body: Text) -> Text {
    if body.is_empty() { body } else { Text::new().styled(style, heading).line().then(body.indent(2)) }
}
