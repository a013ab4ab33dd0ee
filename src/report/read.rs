//! Reads the calls of a report, one at a time.
//!
//! A file is a sequence of JSON values, each a call, a list of calls, or an object with that list under `calls`. That
//! covers both of our formats however they have been reformatted or joined, and what `webmcp log --json` prints.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufReader, Read};

use chrono::Datelike;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::json::REPORT_VERSION;
use crate::api::{Call, Error, Result};
use crate::json;

const MAX_CALL_BYTES: usize = 64 << 20;
const MAX_NAME_BYTES: usize = 4096;
const REQUIRED: [&str; 6] = ["uid", "startedAt", "origin", "tool", "status", "input"];

/// Visits each call in turn. An error names the file and the line.
pub fn read(source: impl Read, name: &str, mut visit: impl FnMut(Call) -> Result<()>) -> Result<()> {
    let place = Place { line: Cell::new(1), ..Place::default() };
    let mut reader = Reader { place: &place, visit: &mut visit, failure: None };
    let bytes = Counted { bytes: BufReader::new(json::decode(source)), place: &place };
    let mut stream = serde_json::Deserializer::from_reader(bytes);
    let mut read = Ok(());
    // `end` fails, and consumes nothing, while another value follows.
    while read.is_ok() && stream.end().is_err() {
        read = Calls { reader: &mut reader, level: Level::Top }.deserialize(&mut stream);
    }
    let (line, cause) = match (read, reader.failure) {
        (Ok(()), _) => return Ok(()),
        (_, Some(Failure::Visit(error))) => return Err(error),
        (_, Some(Failure::Call(line, cause))) => (line, cause),
        (Err(error), None) if error.is_eof() => {
            (place.last_text.get(), "the file ends in the middle of a value".into())
        }
        (Err(error), None) => {
            let cause = error.to_string();
            let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
            (
                place.last_text.get(),
                if error.is_syntax() { format!("this is not JSON ({cause})") } else { cause.into() },
            )
        }
    };
    let (line, cause) = (line.max(1), super::text::clip(&cause, 300));
    Err(Error::bad_input(format!(
        "{name}, line {line}: {cause}. Nothing was imported; a report comes from `webmcp export --format json` or `jsonl`."
    )))
}

#[derive(Default)]
struct Place {
    line: Cell<usize>,
    /// The last line that held more than white space.
    last_text: Cell<usize>,
    bytes_in_call: Cell<usize>,
}

struct Counted<'a, R> {
    bytes: R,
    place: &'a Place,
}

impl<R: Read> Read for Counted<'_, R> {
    /// serde_json asks for one byte at a time, so the counts are exact.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Place { line, last_text, bytes_in_call } = self.place;
        if bytes_in_call.get() > MAX_CALL_BYTES {
            return Err(io::Error::other(format!("a call is over the limit of {} MiB", MAX_CALL_BYTES >> 20)));
        }
        let count = self.bytes.read(buffer)?;
        bytes_in_call.update(|bytes| bytes + count);
        for byte in &buffer[..count] {
            match byte {
                b'\n' => line.update(|line| line + 1),
                b'\r' | b' ' | b'\t' => {}
                _ => last_text.set(line.get()),
            }
        }
        Ok(count)
    }
}

enum Failure {
    Call(usize, String),
    Visit(Error),
}

struct Reader<'a> {
    place: &'a Place,
    visit: &'a mut dyn FnMut(Call) -> Result<()>,
    /// Kept here, because an error that passes through serde is reduced to its text.
    failure: Option<Failure>,
}

/// A call or a list of them; at the top of the file, also a whole report.
struct Calls<'r, 'a> {
    reader: &'r mut Reader<'a>,
    level: Level,
}

#[derive(PartialEq)]
enum Level {
    Top,
    List,
    Item,
}

impl<'de> DeserializeSeed<'de> for Calls<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        self.reader.place.bytes_in_call.set(0);
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Calls<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a call")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if self.level == Level::Item {
            return Err(de::Error::invalid_type(de::Unexpected::Seq, &self));
        }
        while items.next_element_seed(Calls { reader: &mut *self.reader, level: Level::Item })?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let line = self.reader.place.line.get();
        let (mut fields, mut is_report) = (Map::new(), false);
        while let Some(name) = entries.next_key::<String>()? {
            if self.level == Level::Top && name == "calls" {
                is_report = true;
                entries.next_value_seed(Calls { reader: &mut *self.reader, level: Level::List })?;
                continue;
            }
            let value = field(&name, &entries.next_value::<Box<RawValue>>()?).map_err(de::Error::custom)?;
            fields.insert(name, value);
        }
        if !is_report {
            let call = call(fields).map_err(|cause| Failure::Call(line, cause));
            self.reader.failure = call.and_then(|call| (self.reader.visit)(call).map_err(Failure::Visit)).err();
        }
        if self.reader.failure.is_some() { Err(de::Error::custom("stopped")) } else { Ok(()) }
    }
}

fn field(name: &str, text: &RawValue) -> Result<Value, String> {
    // An imported input may be replayed, so one that is too deep is refused rather than changed.
    let value = if name == "input" { json::parse(text.get()) } else { json::parse_lossy(text.get()) };
    match value.map_err(|cause| format!("`{name}` cannot be read: {cause}"))? {
        version if name == "version" && !version.is_number() => Err("`version` is not a number".into()),
        version if name == "version" && version != REPORT_VERSION as f64 => Err(format!(
            "the report has version {version}, and this WebMCP Inspector reads {REPORT_VERSION}. Upgrade it"
        )),
        value => Ok(value),
    }
}

fn call(fields: Map<String, Value>) -> Result<Call, String> {
    if let Some(missing) = REQUIRED.iter().find(|name| !fields.contains_key(**name)) {
        return Err(format!("this is not a call, as it has no `{missing}`"));
    }
    let call = Call::deserialize(&fields).map_err(|cause| {
        let is_wrong =
            |(name, value): &(&String, &Value)| Call::deserialize(serde_json::json!({ *name: value })).is_err();
        format!("`{}` is wrong: {cause}", fields.iter().find(is_wrong).map_or("call", |(name, _)| name))
    })?;
    let names = [("uid", &call.uid), ("origin", &call.origin), ("tool", &call.tool)];
    match names.iter().find(|(field, text)| text.len() > MAX_NAME_BYTES || (text.is_empty() && *field == "uid")) {
        Some((field, _)) => Err(format!("`{field}` is empty or over {MAX_NAME_BYTES} bytes")),
        None if !(1970..=9999).contains(&call.started_at.year()) => Err("`startedAt` is not from 1970 to 9999".into()),
        None if call.duration_ms.is_some_and(|took| !(0.0..1e12).contains(&took)) => {
            Err("`durationMs` is out of range".into())
        }
        None => Ok(call),
    }
}
