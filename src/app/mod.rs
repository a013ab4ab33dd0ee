//! An app under test: each page that it opens is isolated, signed in and loaded.

mod access;
mod loaded;
mod login;
pub mod session;
mod setup;
mod tabs;
mod target;

use std::time::Instant;

use tokio::sync::OnceCell;

use self::tabs::Tabs;
pub use self::target::{Route, SetupCall, Target};
pub use crate::api::BasicAuth;
use crate::api::{Access, ActOnPage, Attach, Error, Open, Page, PageAction, Result, Scope, Settle, Tools};
use crate::client::{Client, Scratch};
use crate::redact::{Redactor, Secrets};

/// Dropping it ends its temporary service and browser too, without waiting.
pub struct App {
    target: Target,
    access: Access,
    secrets: Vec<String>,
    client: Client,
    /// None in the user's own service, where a person is there to sign in, and pages stay open.
    scratch: Option<Scratch>,
    /// How a new tab is opened.
    new_tab: Open,
    /// A refusal is kept too, as each attempt would ask the browser's user again.
    attached: OnceCell<Result<String>>,
    tabs: Tabs,
}

impl App {
    /// In a temporary service. Bad input is refused here, and the browser comes with the first page.
    pub async fn start(target: Target) -> Result<Self> {
        let access = access::of(&target)?;
        let mut browser_args = target.browser_args.clone();
        // A tab's own exception does not reach its service workers.
        browser_args.extend(target.insecure.then(|| "--ignore-certificate-errors".into()));
        let (headless, isolated) = (Some(true), Some(true));
        let new_tab = Open { headless, isolated, browser_args: Some(browser_args), ..Open::default() };
        let scratch = Scratch::start().await?;
        Ok(Self::new(target, access, scratch.client.clone(), Some(scratch), new_tab))
    }

    /// In the user's own service. A page is isolated only if it gets a session, headers or the like.
    pub fn in_service(client: Client, target: Target, new_tab: Open) -> Result<Self> {
        let access = access::of(&target)?;
        // In the profile, the calls would find the session that they made last time.
        let isolated = Some(!target.setup.is_empty());
        let new_tab = Open { isolated, browser_args: Some(target.browser_args.clone()), ..new_tab };
        Ok(Self::new(target, access, client, None, new_tab))
    }

    fn new(target: Target, access: Access, client: Client, scratch: Option<Scratch>, new_tab: Open) -> Self {
        let secrets = access::secrets(&target, &access);
        Self { target, access, secrets, client, scratch, new_tab, attached: OnceCell::new(), tabs: Tabs::default() }
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The values of headers, cookies and the like, which nothing that we print or write may hold.
    pub fn secrets(&self) -> &[String] {
        &self.secrets
    }

    /// Several pages may be open at once, so give each request the scope of its page.
    pub fn client(&self) -> &Client {
        &self.client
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
        let (url, started, mut tab) = (self.target.url_of(route)?, Instant::now(), None);
        let visit = async {
            if self.target.setup.is_empty() {
                self.arrive(self.load(&mut tab, &url).await?, route, started).await
            } else {
                self.arrive(self.set_up(&mut tab, &url).await?, route, Instant::now()).await
            }
        };
        let page = visit.await.map_err(|error| self.redact(error));
        if let Some(page) = tab.filter(|_| page.is_err() && self.scratch.is_some()) {
            let _ = self.client.send(ActOnPage { page, action: PageAction::Close, tool: None }).await;
        }
        page
    }

    /// Takes a page to another route, with its cookies and storage. It fails as `open` does.
    pub async fn go(&self, page: &Page, route: &Route) -> Result<Page> {
        let (url, started) = (self.target.url_of(route)?, Instant::now());
        let go = async { self.arrive(self.load(&mut Some(page.id.clone()), &url).await?, route, started).await };
        let page = go.await.map_err(|error| self.redact(error))?;
        self.check_loaded(&page).await.map(|()| page)
    }

    /// Nothing that was done in the page reaches a later one, though that may have the same id.
    pub async fn release(&self, page: Page) {
        self.tabs.give_back(&self.client, page.id);
    }

    /// Waits until its browser has closed.
    pub async fn close(self) {
        if let Some(scratch) = self.scratch {
            scratch.close().await;
        }
    }

    /// Loads an address in `tab`, or in a fresh one. A tab whose load fails is closed.
    async fn load(&self, tab: &mut Option<String>, url: &str) -> Result<Page> {
        let open = match tab.take() {
            Some(page) => Open { page: Some(page), ..Open::default() },
            None => Open {
                browser: self.attached_browser().await?,
                page: self.tabs.take().await,
                access: access::is_needed(&self.access).then(|| self.access.clone()),
                ..self.new_tab.clone()
            },
        };
        let page = self.client.send(Open { url: url.into(), timeout_ms: self.target.timeout_ms, ..open }).await?;
        *tab = Some(page.id.clone());
        Ok(page)
    }

    async fn attached_browser(&self) -> Result<Option<String>> {
        let Some(endpoint) = &self.target.attach else { return Ok(None) };
        let attach = async || self.client.send(Attach { endpoint: Some(endpoint.clone()) }).await.map(|it| it.id);
        self.attached.get_or_init(attach).await.clone().map(Some)
    }

    /// Waits for the route's tools. It looks for a login first, where they would never come.
    async fn arrive(&self, page: Page, route: &Route, started: Instant) -> Result<Page> {
        let url = self.target.url_of(route)?;
        self.refuse_login(&url, &page).await?;
        let wanted = [&self.target.wait_for[..], &route.wait_for].concat();
        if wanted.is_empty() || self.tool_names(&page).await.map(|has| wanted.iter().all(|it| has.contains(it)))? {
            return Ok(page);
        }
        let (timeout_ms, waited_ms) = (self.target.timeout_ms, Some(started.elapsed().as_millis() as u64));
        let page = self.client.send(Settle { page: page.id, wait_for: Some(wanted), timeout_ms, waited_ms }).await?;
        self.refuse_login(&url, &page).await.map(|()| page)
    }

    async fn tool_names(&self, page: &Page) -> Result<Vec<String>> {
        let tools = self.client.send(Tools { scope: Scope { page: Some(page.id.clone()), ..Scope::default() } });
        Ok(tools.await?.iter().map(|tool| tool.definition.name.clone()).collect())
    }

    fn redact(&self, mut error: Error) -> Error {
        Redactor::new(Secrets::of_texts(&self.secrets)).text(&mut error.message);
        error
    }
}
