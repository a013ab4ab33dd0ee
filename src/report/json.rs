//! The two formats that can be imported again.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use super::{Format, Summary};
use crate::api::{Call, VERSION};

/// Raise it only when a reader of the previous version would misread a report. Adding a field does not raise it.
pub const REPORT_VERSION: u64 = 1;

/// One object, with a call on each line so that it can be searched and compared as text.
pub struct Document {
    separator: &'static str,
}

impl Document {
    pub fn new(out: &mut dyn Write) -> io::Result<Self> {
        write!(out, r#"{{"format":"webmcp-report","version":{REPORT_VERSION},"inspector":"{VERSION}","calls":["#)?;
        Ok(Self { separator: "\n" })
    }
}

impl Format for Document {
    fn add(&mut self, out: &mut dyn Write, call: &Call, _redactions: u64) -> io::Result<()> {
        out.write_all(std::mem::replace(&mut self.separator, ",\n").as_bytes())?;
        out.write_all(&serde_json::to_vec(call)?)
    }

    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()> {
        let (filter, redactions) = (Value::from(&*summary.filter), summary.redactions);
        let redacted = !summary.keeps_secrets;
        writeln!(out, "\n],\"filter\":{filter},\"redacted\":{redacted},\"redactions\":{redactions}}}")
    }
}

/// Each line stands alone, so that a report survives `grep`, `head` and `cat`.
pub struct Lines;

impl Format for Lines {
    fn add(&mut self, out: &mut dyn Write, call: &Call, redactions: u64) -> io::Result<()> {
        #[derive(Serialize)]
        struct Line<'a> {
            version: u64,
            #[serde(flatten)]
            call: &'a Call,
            redactions: u64,
        }
        writeln!(out, "{}", serde_json::to_string(&Line { version: REPORT_VERSION, call, redactions })?)
    }

    fn finish(&mut self, _out: &mut dyn Write, _summary: &Summary) -> io::Result<()> {
        Ok(())
    }
}
