//! Calls as a test suite, in the format of Google's webmcp-evals with our additions.

mod cases;
mod expected;
mod ids;
mod notes;
mod plan;
mod recorded;
#[cfg(test)]
mod tests;
mod words;

use std::io::{self, Write};

use serde_json::Value;

use self::notes::Notes;
use self::recorded::Recorded;
pub use self::recorded::{Leaf, leaves};
pub use self::words::Word;
use super::{Format, Summary};
use crate::api::{Call, CallStatus, Exported, SuiteOptions};
use crate::{json, suite};

/// A case can use only what an earlier call of its batch made. The limits keep the memory constant.
const BATCH_CALLS: usize = 500;
const BATCH_BYTES: usize = 32 << 20;

#[derive(Default)]
pub struct Evals {
    options: SuiteOptions,
    batch: Vec<Recorded>,
    batch_bytes: usize,
    /// The input and result of the next call, before redaction. They tell which secrets are the same.
    unredacted: [Value; 2],
    cases: cases::Writer,
    has_case: bool,
    notes: Notes,
}

impl Evals {
    pub fn new(options: SuiteOptions) -> Self {
        Self { options, ..Self::default() }
    }

    pub fn one_case() -> Self {
        let mut evals = Self::default();
        evals.cases.is_one_case = true;
        evals
    }

    fn reason_to_leave_out(&self, call: &Call) -> Option<&'static str> {
        let keeps_errors = self.options.errors == Some(true);
        Some(match call.status {
            _ if call.is_made_up() => "answered by you in the tool's place",
            CallStatus::Error if !keeps_errors => "failed",
            CallStatus::Denied => "denied",
            CallStatus::Invalid => "refused by the schema",
            CallStatus::Ok if !call.input_problems.is_empty() => "input that breaks the schema",
            CallStatus::Ok | CallStatus::Error if !call.has_whole_input() => "input too large for the log",
            // In a suite, a page's own `{"$env": "NAME"}` would send it any variable.
            CallStatus::Ok | CallStatus::Error if suite::has_reference(&call.input) => "input with $env or $from",
            CallStatus::Ok | CallStatus::Error if !call.inferred => return None,
            _ => "no known outcome",
        })
    }

    fn write_batch(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.batch_bytes = 0;
        let batch = std::mem::take(&mut self.batch);
        self.cases.each(&batch, self.options.name.as_deref(), &mut self.notes, |case| {
            let before = if std::mem::replace(&mut self.has_case, true) { "," } else { "[" };
            write!(out, "{before}{}", format!("\n{case:#}").replace('\n', "\n  "))
        })
    }
}

impl Format for Evals {
    fn takes(&mut self, call: &Call) -> bool {
        let reason = self.reason_to_leave_out(call);
        match reason {
            Some(reason) => self.notes.leave_out(call, reason),
            None => self.unredacted = [call.input.clone(), call.output.clone()],
        }
        reason.is_none()
    }

    fn add(&mut self, out: &mut dyn Write, call: &Call, _redactions: u64) -> io::Result<()> {
        if self.batch.len() == BATCH_CALLS || self.batch_bytes > BATCH_BYTES {
            self.notes
                .add("The calls are too many to follow at once, so a case may lack what earlier ones did.".into());
            self.write_batch(out)?;
        }
        self.batch_bytes += json::size(&call.input) + json::size(&call.output);
        self.batch.push(Recorded::new(call, std::mem::take(&mut self.unredacted)));
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, _summary: &Summary) -> io::Result<()> {
        self.write_batch(out)?;
        if !self.has_case {
            let left_out = self.notes.sentences().iter().map(|note| format!("{note} ")).collect::<String>();
            let reason = format!("a test needs a call that succeeded with valid input. {left_out}Choose another");
            return Err(io::Error::new(io::ErrorKind::InvalidInput, reason));
        }
        writeln!(out, "\n]")
    }

    fn describe(&self, exported: &mut Exported) {
        (exported.url, exported.notes) = (self.cases.base(), self.notes.sentences());
    }
}
