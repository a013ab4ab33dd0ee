//! One self-contained page, with no script. The templates escape all that they are given.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use askama::Template;
use sha2::{Digest, Sha256};

use super::text::{self, clip, count, duration};
use super::{Format, Summary, Timings};
use crate::api::{Call, Definition, VERSION};
use crate::hidden::visible;
use crate::json::name_of;

/// Values are cut at this length, as a browser takes too long to lay out a longer one.
const VALUE_CHARS: usize = 100_000;
/// The plot's axis runs from 0.1 ms to 100 s, in equal steps of the logarithm.
const FIRST_DECADE: f64 = -1.0;
const BARS_PER_DECADE: f64 = 6.0;
const BARS: usize = 36;

/// The page starts with a summary of all calls, so calls and definitions go to temporary files until that is known.
pub struct Html {
    calls: BufWriter<File>,
    definitions: BufWriter<File>,
    /// The anchor number of each definition that has been written, by its digest.
    numbers: HashMap<[u8; 32], usize>,
}

#[derive(Template)]
#[template(path = "head.html")]
struct Head<'a> {
    summary: &'a Summary,
}

#[derive(Template)]
#[template(path = "call.html")]
struct CallView<'a> {
    call: &'a Call,
    definition: Option<usize>,
}

#[derive(Template)]
#[template(path = "definition.html")]
struct DefinitionView<'a> {
    number: usize,
    call: &'a Call,
    definition: &'a Definition,
}

impl Html {
    pub fn new(scratch: &Path) -> io::Result<Self> {
        let spool = || tempfile::tempfile_in(scratch).map(BufWriter::new);
        Ok(Self { calls: spool()?, definitions: spool()?, numbers: HashMap::new() })
    }

    fn number_of(&mut self, call: &Call, definition: &Definition) -> io::Result<usize> {
        let digest = Sha256::digest(serde_json::to_vec(&(&call.origin, definition))?);
        let next = self.numbers.len() + 1;
        let number = *self.numbers.entry(digest.into()).or_insert(next);
        if number == next {
            DefinitionView { number, call, definition }.write_into(&mut self.definitions)?;
        }
        Ok(number)
    }
}

impl Format for Html {
    fn add(&mut self, _out: &mut dyn Write, call: &Call, _redactions: u64) -> io::Result<()> {
        let definition = call.definition.as_ref().map(|definition| self.number_of(call, definition)).transpose()?;
        CallView { call, definition }.write_into(&mut self.calls)
    }

    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        Head { summary }.write_into(out)?;
        for (heading, part) in [("Calls", &mut self.calls), ("Definitions", &mut self.definitions)] {
            if part.stream_position()? > 0 {
                part.rewind()?;
                write!(out, "<h2 id=\"{}\">{heading}</h2>\n<div class=\"card\">", heading.to_lowercase())?;
                io::copy(part.get_mut(), out)?;
                writeln!(out, "</div>")?;
            }
        }
        writeln!(out, "<footer>Written by WebMCP Inspector {VERSION}</footer>\n</body>\n</html>")
    }
}

fn shown(text: &str) -> String {
    match clip(text, VALUE_CHARS) {
        start if start == text => visible(text).into_owned(),
        start => format!("{}\n\nThe whole is {} bytes, and is in a JSON report.", visible(&start), text.len()),
    }
}

fn schemas(definition: &Definition) -> impl Iterator<Item = (&'static str, String)> {
    let schemas = [("Input schema", &definition.input_schema), ("Output schema", &definition.output_schema)];
    schemas
        .into_iter()
        .filter(|(_, schema)| !schema.is_null())
        .map(|(heading, schema)| (heading, format!("{schema:#}")))
}

/// The height of each bar of a tool's plot, in percent of the highest.
fn bars(timings: &Timings) -> [u64; BARS] {
    let mut bars = [0; BARS];
    for (duration, calls) in timings.spread() {
        bars[(((duration.log10() - FIRST_DECADE) * BARS_PER_DECADE) as usize).min(BARS - 1)] += calls;
    }
    let highest = bars.into_iter().max().unwrap_or(0).max(1);
    bars.map(|calls| if calls == 0 { 0 } else { (calls * 100 / highest).max(10) })
}
