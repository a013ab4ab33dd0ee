//! How commands that take a URL open their page.

use std::time::Duration;

use super::connect::{ScopeArgs, connect, interrupt, milliseconds, page_address, unless, watching};
use super::{hint, warn};
use crate::api::{Error, Open, Page, Result, Scope};
use crate::app::{App, Route, Target};
use crate::client::Client;

/// A wait that takes longer than this is explained.
pub const SILENCE: Duration = Duration::from_secs(3);

#[derive(clap::Args, Clone)]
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
    pub scope: ScopeArgs,
    #[command(flatten)]
    pub load: LoadArgs,
}

impl LoadArgs {
    pub fn target(self, url: &str) -> Result<Target> {
        Ok(self.over(Target::at(page_address(url)?)))
    }

    /// The options outrank what a project says.
    pub fn over(self, project: Target) -> Target {
        let wait_for = if self.wait_for.is_empty() { project.wait_for } else { self.wait_for };
        Target { wait_for, timeout_ms: self.timeout.or(project.timeout_ms), ..project }
    }

    pub fn open(self, url: &str) -> Result<Open> {
        Ok(Open { url: page_address(url)?, wait_for: Some(self.wait_for), timeout_ms: self.timeout, ..Open::default() })
    }
}

impl TargetArgs {
    /// For a command whose answer would be wrong on a page that did not load, or that lacks a tool it was to wait for.
    pub async fn with<T>(self, url: Option<&str>, work: impl AsyncFnOnce(&Client, Scope) -> Result<T>) -> Result<T> {
        let open = async |app: &App| {
            let page = app.open(&Route::default()).await?;
            check_settled(&page).map(|()| page)
        };
        self.with_page(url, open, async |client, scope, _| work(client, scope).await).await
    }

    /// `work` also gets the page that was opened, in whatever state it is.
    pub async fn with_any<T>(
        self,
        url: Option<&str>,
        work: impl AsyncFnOnce(&Client, Scope, Option<Page>) -> Result<T>,
    ) -> Result<T> {
        self.with_page(url, async |app| app.visit(&Route::default()).await, work).await
    }

    async fn with_page<T>(
        self,
        url: Option<&str>,
        open: impl AsyncFnOnce(&App) -> Result<Page>,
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
        with_app(self.load.target(url)?, async |app| {
            let page = explain_wait(app.client(), open(app)).await?;
            work(app.client(), self.scope.into(), Some(page)).await
        })
        .await
    }
}

/// Works with an app, and leaves nothing behind, even on Ctrl-C.
pub async fn with_app<T>(target: Target, work: impl AsyncFnOnce(&App) -> Result<T>) -> Result<T> {
    let interrupt = interrupt()?;
    let app = App::start(target).await?;
    let result = unless(interrupt, work(&app)).await;
    app.close().await;
    result
}

/// Says what it is waiting for, if that takes long.
pub async fn explain_wait(client: &Client, opening: impl Future<Output = Result<Page>>) -> Result<Page> {
    let (started, mut said) = (std::time::Instant::now(), None);
    watching(client, opening, |status| {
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
