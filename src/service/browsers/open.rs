//! Opening pages: in our own browser, or in a context of our own in another.

use std::sync::Arc;
use std::time::Duration;

use super::{Attempt, Browsers};
use crate::api::{Access, ClientKind, Error, GaveUp, Open, Result};
use crate::origin;
use crate::service::cdp::transport::launch::{self, Launch};
use crate::service::cdp::transport::{dial, discover};
use crate::service::cdp::{Browser, Load, Wait};
use crate::service::clients::Client;

/// After a crash of the service, its browser keeps the profile for a moment, and a new one quits in its favour.
const LAUNCH_TRIES: u32 = 10;

impl Browsers {
    /// Returns the page's id, and what we stopped waiting for.
    pub async fn open(&'static self, client: &Client, op: &Open) -> Result<(String, Option<GaveUp>)> {
        let url = origin::address(&op.url)?;
        let isolated = op.isolated == Some(true) || op.browser.is_some();
        let none = Access::default();
        let access = op.access.as_ref().or(isolated.then_some(&none));
        let unattended = client.kind() == ClientKind::Scratch;
        let (browser, is_new) = self.browser_for(client, op).await?;
        let first_tab = async { browser.until(|model| model.pages.keys().next().cloned()).await };
        let blank = if is_new && !unattended {
            tokio::time::timeout(Duration::from_secs(5), first_tab).await.ok().flatten()
        } else {
            None
        };
        // With a window, the first tab carries the browser's warning about our flags, so it is replaced.
        let is_headless = self.edit(&browser.id, |slot| slot.record.headless) == Some(true);
        let (blank, unwanted) = if is_headless && access.is_none() { (blank, None) } else { (None, blank) };
        let load = Load { url: url.as_str(), access, unattended, wait: Wait::new(&op.wait_for, op.timeout_ms) };
        let (id, gave_up) = match browser.open(&load, op.page.clone().or(blank)).await {
            Ok(opened) => opened,
            Err(error) => {
                // It would be left with nothing but an error page.
                if is_new && !unattended && browser.model().pages.len() <= 1 {
                    self.release(|slot| slot.record.id == browser.id).await;
                }
                return Err(error);
            }
        };
        if let Some(tab) = unwanted {
            browser.close_page(&tab).await;
        }
        browser.refresh_titles().await;
        Ok((id, gave_up))
    }

    /// Brings forward a page of our own browser, which this client then uses too.
    pub async fn reopen(&'static self, client: &Client, op: &Open, page: &str) -> Result<()> {
        self.own_browser(client, op).await.map(|(browser, _)| browser.reveal(page, None))
    }

    /// Also says whether it has just been launched.
    async fn browser_for(&'static self, client: &Client, op: &Open) -> Result<(Arc<Browser>, bool)> {
        let is_meant = |browser: &Arc<Browser>| match (&op.page, &op.browser) {
            (Some(page), _) => browser.is_own_page(page),
            (None, id) => id.as_ref() == Some(&browser.id),
        };
        if op.page.is_none() && op.browser.is_none() {
            return self.own_browser(client, op).await;
        }
        let gone = || Error::not_found(format!("Cannot open {}: the page or its browser has closed.", op.url));
        self.connected().into_iter().find(is_meant).map(|browser| (browser, false)).ok_or_else(gone)
    }

    async fn own_browser(&'static self, client: &Client, op: &Open) -> Result<(Arc<Browser>, bool)> {
        let _profile = self.own_profile.lock().await;
        let args = op.browser_args.as_deref().unwrap_or_default();
        if let Some(slot) = self.slots.lock().iter_mut().find(|slot| slot.process.is_some())
            && let Some(browser) = &slot.browser
        {
            let has_port =
                |port| slot.identity.as_ref().is_some_and(|it| port == 0 || it.ends_with(&format!(":{port}")));
            if op.debug_port.is_some_and(|port| !has_port(port)) {
                return Err(Error::bad_input(format!(
                    "The inspector's browser is already running without that debugging port. Close it with `webmcp detach {}` first.",
                    slot.record.id
                )));
            }
            if !args.iter().all(|arg| slot.process.as_ref().is_some_and(|process| process.args.contains(arg))) {
                return Err(Error::bad_input(format!(
                    "The inspector's browser is already running without those arguments. Close it with `webmcp detach {}` first.",
                    slot.record.id
                )));
            }
            slot.for_window &= client.kind() == ClientKind::Window;
            return Ok((browser.clone(), false));
        }
        if let Some(port) = op.debug_port.filter(|port| std::net::TcpListener::bind(("127.0.0.1", *port)).is_err()) {
            return Err(Error::bad_input(format!("Port {port} is in use. Choose another debugging port.")));
        }

        let environment = client.environment();
        let is_temporary = client.kind() == ClientKind::Scratch;
        let profile = launch::profile(&self.home, &environment, is_temporary)?;
        let headless = op.headless == Some(true) || !environment.has_desktop();
        let launch = Launch {
            profile: &profile,
            headless,
            is_temporary,
            debug_port: op.debug_port,
            args,
            environment: &environment,
        };
        let mut tries = 0;
        loop {
            let _ = std::fs::remove_file(profile.join("DevToolsActivePort"));
            let (mut process, transport) = launch.start()?;
            let attempt = Attempt { browsers: self, id: self.add(client, None, headless, None) };
            let silent = |limit: Duration| {
                Error::not_found(format!(
                    "The browser started, but did not answer within {} s. Set WEBMCP_BROWSER to Chrome, Chromium, Edge \
                     or Brave, or start one yourself and attach to it.",
                    limit.as_secs()
                ))
            };
            if let Some(browser) = self.connect(&attempt.id, transport).await.map_err(silent)? {
                let asked_for = op.debug_port.filter(|port| *port != 0).map(|port| format!("127.0.0.1:{port}"));
                let identity = asked_for.or_else(|| discover::read_address(&profile).ok().as_ref().map(dial::identity));
                self.edit(&attempt.id, |slot| (slot.process, slot.identity) = (Some(process), identity));
                return Ok((browser, true));
            }
            tries += 1;
            let _ = tokio::time::timeout(Duration::from_secs(1), process.child.wait()).await;
            if tries == LAUNCH_TRIES
                || profile.join("SingletonLock").symlink_metadata().is_err()
                || !process.found_profile_in_use()
            {
                return Err(process.failure());
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }
}
