use chrono::Local;
use serde_json::Value;

use super::{caller, duration, field, section, value};
use crate::api::{Call, CallRow, CallStatus};
use crate::cli::terminal::{BLUE, BOLD, DIM, GREEN, MAGENTA, PLAIN, RED, Table, Text, YELLOW};
use crate::content::Content;
use crate::notes;
use crate::report::text;

pub fn row_table() -> Table {
    Table::new(&[">ID", "TIME", "STATUS", "TOOL", "CALLER", ">TOOK", "ORIGIN", "INPUT → RESULT"])
}

pub fn row(row: &CallRow) -> [Text; 8] {
    let started = row.started_at.with_timezone(&Local);
    let clock = if started.date_naive() == Local::now().date_naive() { "%H:%M:%S" } else { "%b %d %H:%M" };
    let mark = |holds, words| Text::new().styled(YELLOW, if holds { words } else { "" });
    let flag = mark(row.broke_schema && row.status != CallStatus::Invalid, "breaks the schema: ");
    let result = if row.awaits_person && !row.status.is_settled() { "waits for a person" } else { &row.result_preview };
    [
        Text::new().dim(row.id.to_string()),
        Text::new().dim(started.format(clock).to_string()),
        status(row.status, row.inferred),
        Text::new().bold(&row.tool),
        caller(&row.caller).dim(if row.imported { " (imported)" } else { "" }),
        Text::new().plain(row.duration_ms.map(duration).unwrap_or_default()),
        Text::new().dim(row.origin.trim_start_matches("https://").trim_start_matches("http://")),
        mark(row.edited, "edited: ")
            .then(flag)
            .plain(&row.input_preview)
            .dim(" → ")
            .then(mark(row.made_up, "made up: "))
            .plain(result),
    ]
}

fn status(status: CallStatus, inferred: bool) -> Text {
    let style = match status {
        CallStatus::Ok if inferred => YELLOW,
        CallStatus::Ok => GREEN,
        CallStatus::Error | CallStatus::Lost => RED,
        CallStatus::Invalid | CallStatus::Canceled => YELLOW,
        CallStatus::Denied => MAGENTA,
        CallStatus::Asking | CallStatus::Running => BLUE,
    };
    Text::new().styled(style, notes::status(status, inferred))
}

/// How a call ended, with all that the user should know beside its result.
pub fn outcome(call: &Call) -> Text {
    let took = call.duration_ms.map(|ms| format!(" in {}", duration(ms))).unwrap_or_default();
    let headline =
        status(call.status, call.inferred).plain(" ").bold(&call.tool).dim(format!("{took}, call {}", call.id));
    headline.line().then(remarks(call))
}

fn remarks(call: &Call) -> Text {
    let mut text = Text::new();
    if call.status == CallStatus::Invalid && !call.input_problems.is_empty() {
        text = text.paragraph(2, RED, "The input does not match the tool's schema:");
    } else if let Some(error) = &call.error {
        // A stack starts by repeating the message.
        let frames = error.stack.as_deref().map(|stack| stack.find("\n    at ").map_or(stack, |at| &stack[at + 1..]));
        text = text.paragraph(2, RED, &error.message).lines(DIM, frames.unwrap_or_default());
    }
    text::problems(call).chain(text::notes(call)).fold(text, |text, note| text.paragraph(2, YELLOW, &note))
}

/// What the tool returned: text as text, and anything else as JSON.
pub fn result(call: &Call) -> Text {
    let only_text = Content::of(&call.output)
        .filter(|content| !content.blocks.is_empty() && content.is_all_text() && content.other_fields().count() == 0);
    match (&call.output, only_text) {
        (Value::Null, _) if call.status != CallStatus::Ok => Text::new(),
        (Value::String(text), _) => Text::new().lines(PLAIN, text),
        (_, Some(content)) => content.texts().map(|text| Text::new().lines(PLAIN, text)).collect(),
        (output, None) => value(output),
    }
}

/// One call in full.
pub fn details(call: &Call) -> Text {
    let started = call.started_at.with_timezone(&Local).format("%Y-%m-%d %H:%M:%S%.3f %:z").to_string();
    let facts = [
        field("Origin", &*call.origin),
        field("Page", &*call.url),
        field("Caller", caller(&call.caller)),
        field("Started", &*started),
    ];
    let events = call.activity.iter().map(|event| Text::new().plain(text::activity(event)).line());
    let original = call.decision.as_ref().and_then(|decision| decision.original_input.as_ref());
    let output = if call.output.is_object() { value(&call.output) } else { result(call) };
    Text::blocks([
        outcome(call),
        Text::from_iter(facts),
        section(BOLD, "Input before the edit", original.map(value).unwrap_or_default()),
        section(BOLD, "Input", value(&call.input)),
        section(BOLD, notes::result_heading(call), output),
        section(BOLD, "Meanwhile in the page (not necessarily caused by the call)", events.collect()),
    ])
}
