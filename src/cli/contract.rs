//! `snapshot` and `diff`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::Exit;
use super::load::TargetArgs;
use super::terminal::{DIM, Output, RED, Table, Text, print_document};
use super::view::{self, count};
use crate::api::{ContractChange, Result};
use crate::contract;

/// Write a page's tools as a tools.json
#[derive(Args)]
#[command(after_help = "Examples:
  webmcp snapshot http://localhost:3000 -o tools.json
  webmcp snapshot --origin localhost:3000")]
pub struct SnapshotArgs {
    /// A page to load in a headless browser [default: the open pages]
    url: Option<String>,
    #[command(flatten)]
    pages: TargetArgs,
    /// The file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl SnapshotArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let definitions = self.pages.with(self.url.as_deref(), contract::live).await?;
        match self.output.filter(|path| path != "-" && path != "/dev/stdout") {
            Some(path) => {
                let tools = contract::save(&definitions, &path)?;
                let saved = view::done(format!("Saved {} to ", count(tools, "tool"))).bold(path.to_string_lossy());
                out.show(&serde_json::json!({ "tools": tools }), |_| saved);
            }
            None => print_document(&contract::text(&definitions)?),
        }
        Ok(Exit::Done)
    }
}

/// Show what changed since a snapshot; exit with 1 on a breaking change
#[derive(Args)]
#[command(after_help = "Examples:\n  webmcp diff tools.json http://localhost:3000\n  webmcp diff old.json new.json")]
pub struct DiffArgs {
    /// A tools.json
    old: PathBuf,
    /// Another, or a page to load in a headless browser [default: the open pages]
    #[arg(value_name = "NEW | URL")]
    new: Option<String>,
    #[command(flatten)]
    pages: TargetArgs,
}

impl DiffArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let old = contract::read(&self.old)?;
        let new = match self.new.as_deref().and_then(tools_file) {
            Some(path) => contract::read(path)?,
            None => self.pages.with(self.new.as_deref(), contract::live).await?,
        };
        let changes = contract::compare(&old, &new);
        let breaking = changes.iter().filter(|change| change.breaking).count();
        let summary = match (changes.len(), breaking) {
            (0, _) => view::done(format!("No changes in {}", count(new.len(), "tool"))),
            (all, 0) => view::done(format!("{}, none breaking", count(all, "change"))),
            (all, _) => Text::new().styled(RED, "✗ ").plain(format!("{}, {breaking} breaking", count(all, "change"))),
        };
        out.show(&changes, |changes| Text::blocks([Table::new(&["", "", ""]).draw(changes.iter().map(row)), summary]));
        Ok(if breaking > 0 { Exit::Failed } else { Exit::Done })
    }
}

pub fn row(change: &ContractChange) -> [Text; 3] {
    let (style, label) = if change.breaking { (RED.bold(), "breaking") } else { (DIM, "safe") };
    [Text::new().styled(style, label), Text::new().bold(&change.tool), change.sentence().as_str().into()]
}

/// The file that an argument names, unless it names a page. A mistyped `tools.json` is never taken for a host.
pub fn tools_file(typed: &str) -> Option<&Path> {
    let path = Path::new(typed);
    let has_extension =
        |names: &[&str]| names.iter().any(|name| path.extension().is_some_and(|e| e.eq_ignore_ascii_case(name)));
    let is_page = typed.contains("://") || has_extension(&["html", "htm", "xhtml"]);
    (!is_page && (has_extension(&["json"]) || path.exists())).then_some(path)
}
