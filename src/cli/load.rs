//! How commands that take a URL open their page.

use std::time::Duration;

use super::connect::{ScopeArgs, connect, milliseconds, page_address, watching, with_scratch};
use super::{hint, warn};
use crate::api::{CauseKind, Doctor, Error, Open, Operation, Page, Result, Scope, Severity};
use crate::client::Client;

/// A wait that takes longer than this is explained.
pub const SILENCE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct LoadArgs {
    /// With a URL: wait until the page has this tool, and fail if it never does. May be repeated
    #[arg(long, value_name = "TOOL")]
    wait_for: Vec<String>,
    /// With a URL: how long the page may take to load and settle [default: 30, and at most 8 once its HTML is parsed]
    #[arg(long, value_name = "SECONDS", value_parser = milliseconds)]
    timeout: Option<u64>,
}

/// The pages that a command works on: those that are open, or one URL in a headless browser that is gone afterwards.
#[derive(clap::Args)]
pub struct TargetArgs {
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    load: LoadArgs,
}

impl LoadArgs {
    pub fn open(self, url: &str) -> Result<Open> {
        Ok(Open { url: page_address(url)?, wait_for: Some(self.wait_for), timeout_ms: self.timeout, ..Open::default() })
    }
}

impl TargetArgs {
    /// For a command whose answer would be wrong on a page that did not load, or that lacks a tool it was to wait for.
    pub async fn with<T>(self, url: Option<&str>, work: impl AsyncFnOnce(&Client, Scope) -> Result<T>) -> Result<T> {
        self.with_any(url, async |client, scope, page| {
            if let Some(page) = page {
                check_loaded(client, &page).await?;
                check_settled(&page)?;
            }
            work(client, scope).await
        })
        .await
    }

    /// `work` also gets the page that was opened, in whatever state it is.
    pub async fn with_any<T>(
        self,
        url: Option<&str>,
        work: impl AsyncFnOnce(&Client, Scope, Option<Page>) -> Result<T>,
    ) -> Result<T> {
        let Some(url) = url else {
            if !self.load.wait_for.is_empty() || self.load.timeout.is_some() {
                return Err(Error::bad_input(
                    "--wait-for and --timeout are for a page that is being loaded. Give its URL.",
                ));
            }
            return work(&connect().await?, self.scope.into(), None).await;
        };
        let open = Open { headless: Some(true), ..self.load.open(url)? };
        with_scratch(async |client| work(client, self.scope.into(), Some(open_page(client, open).await?)).await).await
    }
}

/// Says what it is waiting for, if that takes long.
pub async fn open_page(client: &Client, open: impl Operation<Reply = Page>) -> Result<Page> {
    let (started, mut said) = (std::time::Instant::now(), None);
    watching(client, client.send(open), |status| {
        let message = match status.browsers.iter().any(|browser| browser.endpoint.is_none()) {
            true => "Waiting for the page to load and settle…",
            false => "Waiting for the browser to start…",
        };
        if started.elapsed() > SILENCE && said.replace(message) != Some(message) {
            hint(message);
        }
    })
    .await
}

/// Fails if a tool that was waited for never came, and warns if we stopped waiting for anything else.
pub fn check_settled(page: &Page) -> Result<()> {
    if let Some(gave_up) = page.gave_up.clone() {
        warn(gave_up.into_warning()?);
    }
    Ok(())
}

/// An error page has no tools, which must not pass for the app having none.
async fn check_loaded(client: &Client, page: &Page) -> Result<()> {
    if page.tool_count > 0 {
        return Ok(());
    }
    let frames = client.send(Doctor { scope: Scope { frame: Some(page.id.clone()), ..Scope::default() } }).await?;
    let is_fatal = |kind| {
        matches!(
            kind,
            CauseKind::HttpError
                | CauseKind::Unreachable
                | CauseKind::BadCertificate
                | CauseKind::ScriptError
                | CauseKind::OpenDialog
        )
    };
    match frames.iter().flat_map(|frame| &frame.causes).find(|it| it.severity == Severity::Error && is_fatal(it.kind)) {
        Some(cause) => Err(Error::failed(format!("{} has no tools. {}\n{}", page.url, cause.message, cause.fix))),
        None => Ok(()),
    }
}
