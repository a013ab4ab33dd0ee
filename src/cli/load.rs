//! How commands that take a URL open their page.

use std::path::PathBuf;
use std::time::Duration;

use super::connect::{ScopeArgs, connect, endpoint, interrupt, milliseconds, page_address, unless, watching};
use super::{hint, warn};
use crate::api::{BasicAuth, Error, Page, Result, Scope};
use crate::app::{App, Route, Target};
use crate::client::Client;
use crate::file::short_path;
use crate::project::Project;

/// A wait that takes longer than this is explained.
pub const SILENCE: Duration = Duration::from_secs(3);

const HEADING: &str = "Reaching the app";

#[derive(clap::Args, Clone, Default, PartialEq)]
pub struct LoadArgs {
    /// Wait until the page has this tool, and fail if it never does. May be repeated
    #[arg(help_heading = HEADING, long, value_name = "TOOL")]
    wait_for: Vec<String>,
    /// How long the page may take to load and settle [default: 30, and at most 8 once its HTML is parsed]
    #[arg(help_heading = HEADING, long, value_name = "SECONDS", value_parser = milliseconds)]
    timeout: Option<u64>,
    /// Start signed in, from a file that `webmcp session save` or Playwright wrote
    #[arg(help_heading = HEADING, long, value_name = "FILE")]
    storage_state: Option<PathBuf>,
    /// Send a header to the URL's own origin, and to no other. May be repeated
    #[arg(help_heading = HEADING, long, value_name = "'NAME: VALUE'")]
    header: Vec<String>,
    /// Give this password to the URL's own origin when it asks, and to no other
    #[arg(help_heading = HEADING, long, value_name = "USER:PASSWORD")]
    basic_auth: Option<String>,
    /// Accept a bad certificate, such as a self-signed one
    #[arg(help_heading = HEADING, long)]
    insecure: bool,
    /// Use a running browser, apart from its own tabs and cookies: a port, an address or a profile folder
    #[arg(help_heading = HEADING, long, value_name = "ENDPOINT")]
    attach: Option<String>,
    /// Pass a flag to the browser. May be repeated
    #[arg(help_heading = HEADING, long, value_name = "ARG", allow_hyphen_values = true)]
    browser_arg: Vec<String>,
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
    /// With what the nearest project says, if the URL is of its origin.
    pub fn target(self, url: &str) -> Result<Target> {
        self.over(Project::target_for(&page_address(url)?)?)
    }

    /// As `target`, for a page that a person will use.
    pub fn target_to_open(self, url: &str) -> Result<Target> {
        let mut project = Project::target_for(&page_address(url)?)?;
        if let Some(file) = project.drop_unusable_session() {
            warn(format!("{} holds no session, so the page opens without one.", short_path(&file).display()));
        }
        self.over(project)
    }

    /// The options outrank what a project says. A header replaces the project's of that name.
    pub fn over(self, project: Target) -> Result<Target> {
        // Not in clap's parsers, whose errors repeat the value.
        let headers = self.header.iter().map(|header| {
            let (name, value) = split(header, "--header takes a name and a value. Write it like 'X-Key: value'.")?;
            Ok((name.trim().to_owned(), value.trim().to_owned()))
        });
        let mut headers = headers.collect::<Result<Vec<_>>>()?;
        for (name, value) in project.headers {
            if !headers.iter().any(|(given, _)| given.eq_ignore_ascii_case(&name)) {
                headers.push((name, value));
            }
        }
        let advice = "--basic-auth takes a user and a password. Write it like ann:secret.";
        let basic_auth = self.basic_auth.as_deref().map(|both| split(both, advice)).transpose()?;
        let basic_auth =
            basic_auth.map(|(user, password)| BasicAuth { username: user.into(), password: password.into() });
        // A project's arguments are for the browser that it would have launched.
        let browser_args = if self.attach.is_some() { Vec::new() } else { project.browser_args };
        let or = |given: Vec<String>, others| if given.is_empty() { others } else { given };
        Ok(Target {
            storage_state: self.storage_state.or(project.storage_state),
            headers,
            basic_auth: basic_auth.or(project.basic_auth),
            insecure: self.insecure || project.insecure && self.attach.is_none(),
            attach: self.attach.as_deref().map(endpoint).transpose()?.or(project.attach),
            browser_args: or(self.browser_arg, browser_args),
            wait_for: or(self.wait_for, project.wait_for),
            timeout_ms: self.timeout.or(project.timeout_ms),
            ..project
        })
    }

    /// For a command that was given no URL, where they would have no effect.
    pub fn refuse_any(&self) -> Result<()> {
        let message =
            "--wait-for, --timeout, --storage-state and the like are for a page that is being loaded. Give its URL.";
        if *self == Self::default() { Ok(()) } else { Err(Error::bad_input(message)) }
    }
}

fn split<'a>(pair: &'a str, advice: &str) -> Result<(&'a str, &'a str)> {
    pair.split_once(':').ok_or_else(|| Error::bad_input(advice))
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
            self.load.refuse_any()?;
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
