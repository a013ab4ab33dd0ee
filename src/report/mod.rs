//! Writes calls as a report in one of several formats, and reads the JSON formats back.

mod csv;
pub(crate) mod evals;
mod html;
mod json;
mod markdown;
mod read;
pub(crate) mod snippets;
mod summary;
#[cfg(test)]
mod tests;
pub mod text;
mod timings;

use std::io::{self, Write};
use std::path::Path;

pub use read::read;
pub use snippets::snippets;

pub use timings::Timings;

use self::summary::Summary;
use crate::api::{Call, Exported, ReportFormat, SuiteOptions};
use crate::redact::Redactor;
pub use crate::redact::redacted_paths;

/// One format of report. Its memory must not grow with the number of calls.
trait Format {
    /// Sees each call before it is redacted.
    fn takes(&mut self, _call: &Call) -> bool {
        true
    }
    fn add(&mut self, out: &mut dyn Write, call: &Call, redactions: u64) -> io::Result<()>;
    fn finish(&mut self, out: &mut dyn Write, summary: &Summary) -> io::Result<()>;
    /// Adds what only this format has to tell.
    fn describe(&self, _exported: &mut Exported) {}
}

/// A report that is being written.
pub struct Report<W> {
    out: W,
    format: Box<dyn Format>,
    summary: Summary,
    redactor: Option<Redactor>,
}

impl<W: Write> Report<W> {
    /// With no redactor it keeps the secrets. A format that opens with a summary keeps its calls in unnamed
    /// temporary files in the folder `scratch` until the summary is known.
    pub fn new(
        mut out: W,
        format: ReportFormat,
        filter: &str,
        redactor: Option<Redactor>,
        scratch: &Path,
    ) -> io::Result<Self> {
        let format: Box<dyn Format> = match format {
            ReportFormat::Html => Box::new(html::Html::new(scratch)?),
            ReportFormat::Md => Box::<markdown::Markdown>::default(),
            ReportFormat::Json => Box::new(json::Document::new(&mut out)?),
            ReportFormat::Jsonl => Box::new(json::Lines),
            ReportFormat::Csv => Box::new(csv::Csv::new(&mut out)?),
            ReportFormat::Evals => Box::<evals::Evals>::default(),
        };
        let mut filter = filter.trim().to_owned();
        let redactions = redactor.as_ref().map_or(0, |redactor| redactor.text(&mut filter));
        let summary = Summary { filter, redactions, keeps_secrets: redactor.is_none(), ..Summary::default() };
        Ok(Self { out, format, summary, redactor })
    }

    /// Makes it a suite with these options. It must have no call yet.
    pub fn into_suite(self, options: SuiteOptions) -> Self {
        Self { format: Box::new(evals::Evals::new(options)), ..self }
    }

    /// Makes it a suite of one case, which a model can run on a tools file too. It must have no call yet.
    pub fn into_case(self) -> Self {
        Self { format: Box::new(evals::Evals::one_case()), ..self }
    }

    pub fn add(&mut self, mut call: Call) -> io::Result<()> {
        if !self.format.takes(&call) {
            return Ok(());
        }
        // The filter may search for one of this call's secrets.
        let filter = &mut [&mut self.summary.filter];
        let redactions = self.redactor.as_mut().map_or(0, |redactor| redactor.call(&mut call, filter));
        // An older log holds larger values than an import accepts, and redaction can make a value longer.
        call.cut_to_limits();
        self.summary.add(&call, redactions);
        self.format.add(&mut self.out, &call, redactions)
    }

    pub fn finish(mut self) -> io::Result<Exported> {
        self.format.finish(&mut self.out, &self.summary)?;
        self.out.flush()?;
        let (calls, redactions) = (self.summary.all.calls, self.summary.redactions);
        let mut exported = Exported { calls, redactions, ..Exported::default() };
        self.format.describe(&mut exported);
        Ok(exported)
    }
}
