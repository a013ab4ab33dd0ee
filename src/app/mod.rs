//! An app under test, in a temporary service: each page that it opens is isolated, signed in and loaded.

mod loaded;
mod target;

pub use self::target::{BasicAuth, Route, SetupCall, Target};
use crate::api::{ActOnPage, Open, Page, PageAction, Result};
use crate::client::{Client, Scratch};

/// Dropping it ends its service and browser too, without waiting.
pub struct App {
    target: Target,
    scratch: Scratch,
}

impl App {
    /// The browser comes with the first page.
    pub async fn start(target: Target) -> Result<Self> {
        target.url_of(&Route::default())?;
        Ok(Self { target, scratch: Scratch::start().await? })
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Several pages may be open at once, so give each request the scope of its page.
    pub fn client(&self) -> &Client {
        &self.scratch.client
    }

    /// Fails on a login, on a page that did not load, and if a tool that was waited for never came.
    /// What else we stopped waiting for is in the page's `gave_up`, for a warning.
    pub async fn open(&self, route: &Route) -> Result<Page> {
        let page = self.visit(route).await?;
        match self.check_loaded(&page).await {
            Ok(()) => Ok(page),
            Err(error) => {
                self.release(page).await;
                Err(error)
            }
        }
    }

    /// As `open`, without [`Self::check_loaded`]: for the doctor, who explains a broken page.
    pub async fn visit(&self, route: &Route) -> Result<Page> {
        let open = Open {
            url: self.target.url_of(route)?,
            headless: Some(true),
            isolated: Some(true),
            wait_for: Some([&self.target.wait_for[..], &route.wait_for].concat()),
            timeout_ms: self.target.timeout_ms,
            ..Open::default()
        };
        self.client().send(open).await
    }

    /// Nothing that was done in the page reaches a later one.
    pub async fn release(&self, page: Page) {
        // A tool may have closed its own page.
        let _ = self.client().send(ActOnPage { page: page.id, action: PageAction::Close, tool: None }).await;
    }

    /// Waits until its browser has closed.
    pub async fn close(self) {
        self.scratch.close().await;
    }
}
