//! `doctor`.

use clap::Args;

use super::Exit;
use super::load::{TargetArgs, check_settled};
use super::terminal::{CYAN, DIM, GREEN, Output, PLAIN, RED, Text, YELLOW};
use super::view::{self, count, short_id};
use crate::api::{Cause, Diagnosis, Doctor, Error, Result, Severity, Support};
use crate::client::Client;
use crate::client::NO_PAGES;

/// Find out why tools are missing, frame by frame
#[derive(Args)]
#[command(after_help = "Examples:\n  webmcp doctor\n  webmcp doctor http://localhost:3000")]
pub struct DoctorArgs {
    /// Check this page in a headless browser of its own, and not the open pages
    url: Option<String>,
    #[command(flatten)]
    pages: TargetArgs,
}

impl DoctorArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let examine = async |client: &Client, scope, page| Ok((client.send(Doctor { scope }).await?, page));
        let (frames, opened) = self.pages.with_any(self.url.as_deref(), examine).await?;
        if frames.is_empty() {
            return Err(Error::not_found(NO_PAGES));
        }
        out.show(&frames, |frames| Text::blocks(frames.iter().map(frame)));
        opened.as_ref().map(check_settled).transpose()?;
        Ok(if frames.iter().any(|frame| gravest(frame) == Some(Severity::Error)) { Exit::Failed } else { Exit::Done })
    }
}

fn gravest(frame: &Diagnosis) -> Option<Severity> {
    frame.causes.iter().map(|cause| cause.severity).min()
}

fn frame(frame: &Diagnosis) -> Text {
    let (style, mark) = match gravest(frame) {
        None => (GREEN, "✓ "),
        Some(Severity::Error) => (RED, "✗ "),
        Some(Severity::Warning) => (YELLOW, "! "),
        Some(Severity::Info) => (DIM, "· "),
    };
    let support = match frame.support {
        Support::Native => "native WebMCP",
        Support::Polyfill => "a polyfill",
        Support::Off => "WebMCP off",
        Support::Unknown => "no answer",
    };
    let kind = if frame.frame == frame.page { "page" } else { "frame" };
    let about = format!("  {kind} {}, {support}, {}", short_id(&frame.frame), count(frame.tool_count, "tool"));
    let text = Text::new()
        .styled(style, mark)
        .bold(&frame.url)
        .dim(about)
        .line()
        .then(frame.causes.iter().map(cause).collect());
    frame
        .stock_chrome
        .iter()
        .fold(text, |text, stock| text.paragraph(2, if stock.sees_tools { DIM } else { YELLOW }, &stock.message))
}

fn cause(cause: &Cause) -> Text {
    let tool = cause.tool.as_ref().map(|tool| format!("  {tool}")).unwrap_or_default();
    let heading = Text::from("  ").then(view::severity(cause.severity)).plain(" ").plain(view::words(cause.kind));
    let source = cause.source.as_ref().map(|source| Text::from("    ").dim(view::source(source)).line());
    let text = heading.bold(tool).line().paragraph(4, PLAIN, &cause.message).then(source.unwrap_or_default());
    text.paragraph(4, CYAN, &format!("Fix: {}", cause.fix))
}
