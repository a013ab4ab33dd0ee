//! Calls in, files out; and back.

mod csv;
mod evals;
mod html;
mod json;
mod markdown;
mod read;
mod redact;
mod secrets;
mod snippets;
mod summary;
#[cfg(test)]
mod tests;
pub mod text;
mod timings;

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

pub use read::read;
pub use redact::redacted_paths;
pub use snippets::snippets;

pub use timings::Timings;

use self::redact::Redactor;
use self::summary::Summary;
use crate::api::{Call, Definition, Exported, ReportFormat};

/// One kind of file. It holds no more memory for a million calls than for a thousand.
trait Format {
    fn takes(&self, _call: &Call) -> bool {
        true
    }
    fn add(&mut self, out: &mut dyn Write, call: &Call, redactions: u64) -> io::Result<()>;
    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()>;
}

/// A report that is being written.
pub struct Report<W> {
    out: W,
    format: Box<dyn Format>,
    summary: Summary,
    redactor: Option<Redactor>,
    /// Redacted definitions, by the address of their original, which is kept so that the address stays its own.
    definitions: HashMap<*const Definition, [Arc<Definition>; 2]>,
}

impl<W: Write> Report<W> {
    /// Parts that come before their turn wait in nameless files in the folder `scratch`.
    pub fn new(mut out: W, format: ReportFormat, filter: &str, keep_secrets: bool, scratch: &Path) -> io::Result<Self> {
        let format: Box<dyn Format> = match format {
            ReportFormat::Html => Box::new(html::Html::new(scratch)?),
            ReportFormat::Md => Box::<markdown::Markdown>::default(),
            ReportFormat::Json => Box::new(json::Document::new(&mut out)?),
            ReportFormat::Jsonl => Box::new(json::Lines),
            ReportFormat::Csv => Box::new(csv::Csv::new(&mut out)?),
            ReportFormat::Evals => Box::<evals::Evals>::default(),
        };
        let mut summary =
            Summary { filter: filter.trim().to_owned(), keeps_secrets: keep_secrets, ..Summary::default() };
        let mut redactor = (!keep_secrets).then(Redactor::default);
        if let Some(redactor) = &mut redactor {
            redactor.text(&mut summary.filter);
            summary.redactions = redactor.count;
        }
        Ok(Self { out, format, summary, redactor, definitions: HashMap::new() })
    }

    pub fn add(&mut self, mut call: Call) -> io::Result<()> {
        // A call that is left out may still name a secret that the next one repeats.
        let redactions = self.redact(&mut call);
        if !self.format.takes(&call) {
            return Ok(());
        }
        self.summary.add(&call, redactions);
        self.format.add(&mut self.out, &call, redactions)
    }

    pub fn finish(mut self) -> io::Result<Exported> {
        self.format.finish(&mut self.out, &self.summary)?;
        self.out.flush()?;
        Ok(Exported { calls: self.summary.all.calls, redactions: self.summary.redactions, damaged: Vec::new() })
    }

    fn redact(&mut self, call: &mut Call) -> u64 {
        let Some(redactor) = &mut self.redactor else { return 0 };
        let before = redactor.count;
        if let Some(definition) = &mut call.definition {
            if self.definitions.len() > 256 {
                self.definitions.clear();
            }
            let [_, redacted] = self.definitions.entry(Arc::as_ptr(definition)).or_insert_with(|| {
                let mut redacted = Definition::clone(definition);
                redactor.definition(&mut redacted);
                [definition.clone(), Arc::new(redacted)]
            });
            *definition = redacted.clone();
        }
        redactor.call(call, &mut self.summary.filter);
        redactor.count - before
    }
}
