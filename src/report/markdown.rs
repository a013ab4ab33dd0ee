//! A report that fits a GitHub issue, which holds 65,536 characters.

use std::collections::VecDeque;
use std::io::{self, Write};

use super::text::{self, clip, duration};
use super::{Format, Summary};
use crate::api::{Call, CallId, CallStatus};
use crate::hidden::visible;
use crate::notes;

const MAX_CALLS: usize = 25;
const CALLS_BYTES: usize = 40_000;
const SECTION_CHARS: usize = 1200;
const TABLE_ROWS: usize = 20;

#[derive(Default)]
pub struct Markdown {
    /// The newest calls that failed, and the newest others.
    newest: [VecDeque<(CallId, String)>; 2],
}

impl Format for Markdown {
    fn add(&mut self, _out: &mut dyn Write, call: &Call, _redactions: u64) -> io::Result<()> {
        let newest = &mut self.newest[usize::from(call.status == CallStatus::Ok)];
        newest.truncate(MAX_CALLS - 1);
        newest.push_front((call.id, details(call)));
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        writeln!(out, "# WebMCP calls\n\n{} {}", summary.overview(), summary.redaction_note())?;
        if !summary.filter.is_empty() {
            writeln!(out, "\nFilter: {}", code(&summary.filter))?;
        }
        let tools = summary.tools();
        if !tools.is_empty() {
            writeln!(out, "\n| Tool | Origin | Calls | Errors | Median | p95 |\n|---|---|--:|--:|--:|--:|")?;
        }
        for (origin, tool, figures) in tools.iter().take(TABLE_ROWS) {
            let [tool, origin] = [tool, origin].map(|text| code(text).replace('|', "\\|"));
            let [median, p95] = [figures.timings.median(), figures.timings.p95()].map(duration);
            writeln!(out, "| {tool} | {origin} | {} | {} | {median} | {p95} |", figures.calls, figures.errors)?;
        }
        if tools.len() > TABLE_ROWS {
            writeln!(out, "\nThese are the {TABLE_ROWS} busiest tools.")?;
        }

        let mut bytes = 0;
        let fits = |(_, details): &&(CallId, String)| {
            bytes += details.len();
            bytes <= CALLS_BYTES
        };
        let mut shown: Vec<_> = self.newest.iter().flatten().take(MAX_CALLS).take_while(fits).collect();
        shown.sort();
        if (shown.len() as u64) < summary.all.calls {
            let (shown, all) = (shown.len(), summary.all.calls);
            writeln!(out, "\nShowing {shown} of {all} calls: the newest failures, then the newest others.")?;
        }
        shown.iter().try_for_each(|(_, details)| out.write_all(details.as_bytes()))
    }
}

fn details(call: &Call) -> String {
    let mut details =
        format!("\n## Call {}: {}, {}\n\n", call.id, code(&call.tool), notes::status(call.status, call.inferred));
    let started = text::time(call.started_at);
    let took = call.duration_ms.map(|took| format!(", for {}", duration(took))).unwrap_or_default();
    details += &format!("- {started}{took}, by {}\n", code(&text::caller(&call.caller)));
    details += &format!("- On {}\n", code(if call.url.is_empty() { &call.origin } else { &call.url }));
    for note in text::notes(call) {
        // This is the only note that can contain text from the page.
        details += &format!("- {}\n", if call.conversion.as_ref() == Some(&note) { code(&note) } else { note });
    }
    for (heading, text) in text::sections(call) {
        let text = visible(&clip(&text, SECTION_CHARS)).into_owned();
        let (text, fence) = (clip(&text, SECTION_CHARS + 1), fence(&text, 3));
        details += &format!("\n{heading}:\n\n{fence}\n{text}\n{fence}\n");
    }
    details
}

/// Text from a page is always formatted as code, where no markup, link or mention takes effect.
fn code(text: &str) -> String {
    let text = visible(&clip(text, 200)).replace(['\r', '\n', '\t'], " ");
    let (text, fence) = (clip(&text, 120), fence(&text, 1));
    let space = if text.contains('`') || text.is_empty() { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}
