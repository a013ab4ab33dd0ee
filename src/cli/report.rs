//! `export` and `import`.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::connect::{absolute, connect, interrupt, unless, watching};
use super::filter::FilterArgs;
use super::terminal::{Output, Text, print_document, progress, say, stdout_is_open};
use super::view::{self, count};
use super::{Exit, warn};
use crate::api::{Context, Error, Export, Exported, Import, Operation, ReportFormat, Result, SuiteOptions};

/// Write calls as a report, with secrets redacted
#[derive(Args)]
#[command(after_help = "Examples:
  webmcp export since:1h -o report.html
  webmcp export status:error --format md
  webmcp export tool:checkout --format evals -o evals.json --name 'A mug can be bought'")]
pub struct ExportArgs {
    #[command(flatten)]
    filter: FilterArgs,
    /// The kind of report [default: by the file's extension]
    #[arg(long)]
    format: Option<ReportFormat>,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Keep passwords, tokens and card numbers
    #[arg(long)]
    no_redact: bool,
    /// With evals: add the cases to the suite in FILE, in place of replacing it
    #[arg(long, requires = "output")]
    append: bool,
    /// With evals: the name of the case. It implies --append
    #[arg(long)]
    name: Option<String>,
    /// With evals: take the calls that failed too, and expect their errors
    #[arg(long)]
    errors: bool,
}

impl ExportArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let file = self.output.as_deref().filter(|path| *path != "-" && *path != "/dev/stdout");
        let is_suite = self.append || self.errors || self.name.is_some();
        if is_suite && self.format.is_some_and(|format| format != ReportFormat::Evals) {
            return Err(Error::bad_input("--append, --name and --errors are for a suite. Use --format evals."));
        }
        let format = is_suite.then_some(ReportFormat::Evals).or(self.format);
        let format = format.or(file.and_then(format_of)).or(out.json.then_some(ReportFormat::Json));
        let format = format.ok_or_else(|| Error::bad_input("Choose --format html, md, json, jsonl, csv or evals."))?;
        match file {
            Some(file) => {
                let exported = self.write(format, absolute(file)?).await?;
                out.show(&exported, |exported| self.summary(exported, &file.to_string_lossy()));
            }
            None if out.json && !matches!(format, ReportFormat::Json | ReportFormat::Evals) => {
                return Err(Error::bad_input("This report is not one JSON value. Drop --json, or add -o FILE."));
            }
            None => say(self.summary(&unless(interrupt()?, self.print(format)).await?, "standard output")),
        }
        Ok(Exit::Done)
    }

    async fn write(&self, format: ReportFormat, path: PathBuf) -> Result<Exported> {
        let (filter, keep_secrets) = (self.filter.text(), Some(self.no_redact));
        let (name, append) = (self.name.clone(), Some(self.append || self.name.is_some()));
        let suite = Some(SuiteOptions { name, append, errors: Some(self.errors) });
        let export = Export { filter, ids: None, format, path: path.clone(), keep_secrets, suite };
        let exported = transfer("Exporting", &path, export).await?;
        for id in &exported.damaged {
            warn(format!(
                "Call {id} is left out, as its stored record is damaged. `webmcp forget id:{id}` removes it."
            ));
        }
        Ok(exported)
    }

    /// The service writes only files, so the report passes through one that no other user can read.
    async fn print(&self, format: ReportFormat) -> Result<Exported> {
        let folder = tempfile::TempDir::with_prefix("webmcp-").context("Cannot make a temporary folder")?;
        let path = absolute(folder.path().join("private/report"))?;
        crate::home::create_private_dir(&folder.path().join("private")).context("Cannot make a temporary folder")?;
        let exported = self.write(format, path.clone()).await?;
        let copied = tokio::task::spawn_blocking(move || copy_to_stdout(&path)).await;
        copied.context("Cannot print the report")?.context("Cannot read the report")?;
        Ok(exported)
    }

    fn summary(&self, exported: &Exported, place: &str) -> Text {
        let secrets = match exported.redactions {
            _ if self.no_redact => " (secrets kept)".into(),
            0 => " (no secrets found)".into(),
            redactions => format!(" ({} redacted; --no-redact keeps them)", count(redactions, "secret")),
        };
        let done = view::done(format!("Exported {} to ", count(exported.calls, "call"))).bold(place).dim(secrets);
        exported.notes.iter().fold(done, |text, note| text.line().plain("  ").plain(note))
    }
}

fn format_of(file: &Path) -> Option<ReportFormat> {
    let name = file.file_name()?.to_str()?;
    ReportFormat::from_str(if name.ends_with("evals.json") { "evals" } else { name.rsplit_once('.')?.1 }, true).ok()
}

fn copy_to_stdout(path: &Path) -> std::io::Result<()> {
    const CHUNK: usize = 64 << 10;
    let (mut report, mut lines) = (BufReader::new(File::open(path)?), String::new());
    while stdout_is_open() && report.read_line(&mut lines)? > 0 {
        if lines.len() > CHUNK {
            print_document(&std::mem::take(&mut lines));
        }
    }
    print_document(&lines);
    Ok(())
}

/// Add the calls of a JSON or JSON Lines report to the log
#[derive(Args)]
#[command(after_help = "Example:\n  webmcp import report.jsonl")]
pub struct ImportArgs {
    file: PathBuf,
}

impl ImportArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let path = absolute(&self.file)?;
        let imported = transfer("Importing", &path, Import { path: path.clone() }).await?;
        let known =
            (imported.already_present > 0).then(|| format!(" ({} already in the log)", imported.already_present));
        out.show(&imported, |imported| {
            view::done(format!("Imported {}", count(imported.added, "call"))).dim(known.unwrap_or_default())
        });
        Ok(Exit::Done)
    }
}

/// Shows the progress of a long transfer.
async fn transfer<O: Operation>(doing: &str, path: &Path, operation: O) -> Result<O::Reply> {
    let client = connect().await?;
    let mut shown = false;
    let result = watching(&client, client.send(operation), |status| {
        if let Some(transfer) = status.transfers.iter().find(|transfer| transfer.path == path) {
            progress(&format!("{doing}… {:.0}%", transfer.progress * 100.0));
            shown = true;
        }
    })
    .await;
    if shown {
        progress("");
    }
    result
}
