//! How calls are worded for people.

use serde_json::Value;

use crate::api::{Activity, Call, Caller, PageEvent, Time};
use crate::json::name_of;
use crate::link::Link;
pub use crate::text::clip;

pub const PREVIEW_CHARS: usize = 160;

/// The start of a string, or of any other value's JSON text.
pub fn preview(value: &Value) -> String {
    if let Value::String(text) = value {
        return clip(text, PREVIEW_CHARS).into_owned();
    }
    let mut start = std::io::Cursor::new([0; 4 * (PREVIEW_CHARS + 2)]);
    // Writing fails, and so stops, once the buffer is full.
    _ = serde_json::to_writer(&mut start, value);
    clip(&String::from_utf8_lossy(&start.get_ref()[..start.position() as usize]), PREVIEW_CHARS).into_owned()
}

/// "1 tool", "2 tools".
pub fn count(number: impl std::fmt::Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

pub fn duration(milliseconds: impl Into<Option<f64>>) -> String {
    match milliseconds.into() {
        None => "–".into(),
        Some(ms) if ms < 9.95 => format!("{ms:.1} ms"),
        Some(ms) if ms < 999.5 => format!("{ms:.0} ms"),
        Some(ms) => format!("{:.1} s", ms / 1000.0),
    }
}

pub fn time(time: Time) -> String {
    time.format("%Y-%m-%d %H:%M:%S UTC").to_string()
}

pub fn caller(caller: &Caller) -> String {
    let name = caller.name.as_ref().map(|name| format!(" ({name})"));
    name_of(caller.kind) + &name.unwrap_or_default()
}

pub fn link(origin: &str, tool: Option<&str>, call: Option<&str>) -> String {
    Link { origin: origin.into(), tool: tool.map(Into::into), call: call.map(Into::into) }.to_string()
}

/// One sentence for each thing that is special about a call.
pub fn notes(call: &Call) -> Vec<String> {
    let background = [
        call.replay_of.map(|original| format!("A replay of call {original}.")),
        call.untrusted.then(|| "The tool marks its results as untrusted content.".into()),
        call.imported.then(|| "Imported from another report.".into()),
    ];
    crate::notes::on_outcome(call).into_iter().map(|note| note.text).chain(background.into_iter().flatten()).collect()
}

/// A call's values, each under its heading.
pub fn sections(call: &Call) -> Vec<(&'static str, String)> {
    let pretty = |value: &Value| value.as_str().map_or_else(|| format!("{value:#}"), str::to_owned);
    let lines = |lines: Vec<String>| (!lines.is_empty()).then(|| lines.join("\n"));
    let error = call.error.as_ref().map(|error| match &error.stack {
        Some(stack) if stack.contains(&error.message) => stack.clone(),
        Some(stack) => format!("{}\n{stack}", error.message),
        None => error.message.clone(),
    });
    let sections = [
        ("Input", Some(pretty(&call.input))),
        (crate::notes::result_heading(call), (!call.output.is_null()).then(|| pretty(&call.output))),
        ("Error", error),
        (
            "Input before the user's edit",
            call.decision.as_ref().and_then(|decision| decision.original_input.as_ref()).map(pretty),
        ),
        ("Against the schema", lines(problems(call).collect())),
        ("Meanwhile in the page", lines(call.activity.iter().map(activity).collect())),
    ];
    sections.into_iter().filter_map(|(heading, text)| Some((heading, text?))).collect()
}

/// Where the input or the result breaks its schema.
pub fn problems(call: &Call) -> impl Iterator<Item = String> {
    [("input", &call.input_problems), ("result", &call.output_problems)].into_iter().flat_map(|(of, problems)| {
        problems.iter().map(move |problem| format!("{of}{} {}", problem.path, problem.message))
    })
}

pub fn activity(activity: &Activity) -> String {
    let event = match &activity.event {
        PageEvent::Console { level, text } => format!("console.{level}: {text}"),
        PageEvent::Request { method, url, status, failure, duration_ms } => {
            let outcome = failure.clone().or(status.map(|status| status.to_string())).unwrap_or("pending".into());
            let took = duration_ms.map(|took| format!(" in {}", duration(took)));
            format!("{method} {url} → {outcome}{}", took.unwrap_or_default())
        }
        PageEvent::Navigation { url } => format!("navigated to {url}"),
        PageEvent::ToolCame { tool } => format!("tool registered: {tool}"),
        PageEvent::ToolWent { tool } => format!("tool removed: {tool}"),
        PageEvent::Dropped { count } => format!("and {count} more"),
    };
    format!("{:>8}  {event}", format!("+{}", duration(activity.at_ms)))
}
