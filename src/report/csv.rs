//! A row for each call, for spreadsheets.

use std::io::{self, Write};

use chrono::SecondsFormat;
use serde_json::Value;

use super::{Format, Summary};
use crate::api::Call;
use crate::hidden::visible;
use crate::json::name_of;
use crate::text::clip;

/// A spreadsheet's cell holds 32,767 UTF-16 units.
const CELL_UNITS: usize = 32_000;

type Column = (&'static str, fn(&Call) -> String);
const COLUMNS: [Column; 14] = [
    ("id", |call| call.id.to_string()),
    ("startedAt", |call| call.started_at.to_rfc3339_opts(SecondsFormat::Millis, true)),
    ("durationMs", |call| call.duration_ms.map(|duration| format!("{duration:.3}")).unwrap_or_default()),
    ("origin", |call| call.origin.clone()),
    ("url", |call| call.url.clone()),
    ("tool", |call| call.tool.clone()),
    ("caller", |call| name_of(call.caller.kind)),
    ("callerName", |call| call.caller.name.clone().unwrap_or_default()),
    ("status", |call| name_of(call.status)),
    ("decision", |call| call.decision.as_ref().map(|decision| name_of(decision.verdict)).unwrap_or_default()),
    ("navigated", |call| call.navigated.to_string()),
    ("input", |call| json(&call.input)),
    ("output", |call| json(&call.output)),
    ("error", |call| call.error.as_ref().map(|error| error.message.clone()).unwrap_or_default()),
];

pub struct Csv;

impl Csv {
    pub fn new(out: &mut dyn Write) -> io::Result<Self> {
        // Without a byte order mark, Excel does not read UTF-8.
        out.write_all("\u{feff}".as_bytes())?;
        row(out, COLUMNS.iter().map(|(name, _)| *name).chain(["redactions", "inferred"]).map(String::from))?;
        Ok(Self)
    }
}

impl Format for Csv {
    fn add(&mut self, out: &mut dyn Write, call: &Call, redactions: u64) -> io::Result<()> {
        let last = [redactions.to_string(), call.inferred.to_string()];
        row(out, COLUMNS.iter().map(|(_, text)| cell(&text(call))).chain(last))
    }

    fn finish(&mut self, _out: &mut dyn Write, _summary: &Summary) -> io::Result<()> {
        Ok(())
    }
}

fn row(out: &mut dyn Write, cells: impl Iterator<Item = String>) -> io::Result<()> {
    let mut line = Vec::new();
    csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(&mut line).write_record(cells)?;
    out.write_all(&line)
}

fn json(value: &Value) -> String {
    if value.is_null() { String::new() } else { value.to_string() }
}

/// Cuts text to fit a cell, and puts `'` before text that a spreadsheet would run as a formula.
fn cell(text: &str) -> String {
    let mut text = visible(&clip(text, CELL_UNITS)).into_owned();
    if text.encode_utf16().count() > CELL_UNITS + 1 {
        text = clip(&text, CELL_UNITS / 2).into_owned();
    }
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) || text.starts_with('\t');
    if is_formula && text.parse::<serde_json::Number>().is_err() { format!("'{text}") } else { text }
}
