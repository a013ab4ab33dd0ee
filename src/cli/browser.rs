//! `demo`, `open`, `attach`, `detach` and `pages`.

use clap::Args;

use super::connect::{connect, endpoint, watching};
use super::load::{LoadArgs, SILENCE, check_settled, explain_wait};
use super::terminal::{GREEN, Output, RED, Table, Text, YELLOW};
use super::view::{self, count, short_id};
use super::{Exit, hint};
use crate::api::{Attach, Browser, BrowserState, Demo, Detach, Open, Page, PageState, Pages, Result};
use crate::app::{App, Route};
use crate::client::NO_PAGES;

/// Open the built-in demo site
#[derive(Args)]
#[command(after_help = "Example:\n  webmcp demo --headless")]
pub struct DemoArgs {
    /// Launch the browser without a window
    #[arg(long)]
    headless: bool,
}

impl DemoArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let client = connect().await?;
        opened(out, &explain_wait(&client, client.send(Demo { headless: self.headless.then_some(true) })).await?)
    }
}

/// Open a page in the inspector's own browser, with WebMCP on
#[derive(Args)]
#[command(after_help = "Examples:\n  webmcp open localhost:3000\n  webmcp open ./index.html --headless")]
pub struct OpenArgs {
    /// A URL, a host or a file
    url: String,
    /// Launch the browser without a window
    #[arg(long)]
    headless: bool,
    /// Also open a debugging port, through which any local program can control the browser
    #[arg(long, value_name = "N")]
    debug_port: Option<u16>,
    #[command(flatten)]
    load: LoadArgs,
}

impl OpenArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let (headless, debug_port) = (self.headless.then_some(true), self.debug_port);
        let target = self.load.target_to_open(&self.url)?;
        let app = App::in_service(connect().await?, target, Open { headless, debug_port, ..Open::default() })?;
        opened(out, &explain_wait(app.client(), app.visit(&Route::default())).await?)
    }
}

fn opened(out: Output, page: &Page) -> Result<Exit> {
    let about = format!(" (page {}, {})", short_id(&page.id), count(page.tool_count, "tool"));
    out.show(page, |page| view::done("Opened ").bold(&page.url).dim(about));
    check_settled(page)?;
    if !out.json {
        hint(if page.tool_count == 0 { "`webmcp doctor` says why it has none." } else { "`webmcp tools` lists them." });
    }
    Ok(Exit::Done)
}

/// Attach to a running browser
#[derive(Args)]
#[command(after_help = "Examples:\n  webmcp attach\n  webmcp attach 9222")]
pub struct AttachArgs {
    /// A port, an http:// or ws:// address or a profile folder; with none, the usual profile folders are searched
    endpoint: Option<String>,
}

impl AttachArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let attach = Attach { endpoint: self.endpoint.as_deref().map(endpoint).transpose()? };
        let client = connect().await?;
        let (started, mut said) = (std::time::Instant::now(), false);
        let browser = watching(&client, client.send(attach), |status| {
            let asks = status.browsers.iter().any(|browser| browser.state == BrowserState::AwaitingConsent);
            if (asks || started.elapsed() > SILENCE) && !std::mem::replace(&mut said, true) {
                hint(match asks {
                    true => "The browser is asking for consent: waiting for you to allow this in Chrome.",
                    false => "Waiting for the browser to answer…",
                });
            }
        })
        .await?;
        let mut pages = client.send(Pages {}).await?;
        pages.retain(|page| page.browser == browser.id);
        let tools: usize = pages.iter().map(|page| page.tool_count).sum();
        let about = format!(" ({}, {})", count(pages.len(), "page"), count(tools, "tool"));
        out.show(&browser, |browser| view::done("Attached to ").bold(&browser.name).dim(about));
        Ok(Exit::Done)
    }
}

/// Let go of browsers; only the inspector's own is closed
#[derive(Args)]
#[command(after_help = "Example:\n  webmcp detach")]
pub struct DetachArgs {
    /// A browser's id from `webmcp status`; with none, every browser
    browser: Option<String>,
}

impl DetachArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let browsers = connect().await?.send(Detach { browser: self.browser }).await?;
        let released = |browser: &Browser| {
            view::done(if browser.endpoint.is_some() { "Detached from " } else { "Closed " }).bold(&browser.name).line()
        };
        out.show(&browsers, |browsers| browsers.iter().map(released).collect());
        if browsers.is_empty() {
            hint("No browser was attached.");
        }
        Ok(Exit::Done)
    }
}

/// List every open page
#[derive(Args)]
#[command(after_help = "Example:\n  webmcp pages --json")]
pub struct PagesArgs {}

impl PagesArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let pages = connect().await?.send(Pages {}).await?;
        out.show(&pages, |pages| Table::new(&["PAGE", "STATE", ">TOOLS", "TITLE", "URL"]).draw(pages.iter().map(row)));
        if pages.is_empty() && !out.json {
            hint(NO_PAGES);
        }
        Ok(Exit::Done)
    }
}

fn row(page: &Page) -> [Text; 5] {
    let style = match page.state {
        PageState::Ready => GREEN,
        PageState::Loading | PageState::NotResponding => YELLOW,
        PageState::Crashed => RED,
    };
    [
        Text::new().dim(short_id(&page.id)),
        Text::new()
            .styled(style, page.dialog.as_ref().map_or(view::words(page.state), |it| format!("{} dialog", it.kind))),
        Text::new().plain(page.tool_count.to_string()),
        Text::new().bold(&page.title),
        Text::new().plain(&page.url),
    ]
}
