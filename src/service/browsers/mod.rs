//! The browsers that the service holds, from their coming to their release.

mod attach;
mod open;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures::future::join_all;
use parking_lot::Mutex;
use tokio::sync::watch;

use super::calls::Calls;
use super::cdp::transport::Transport;
use super::cdp::transport::launch::Process;
use super::cdp::{Browser, Notice, Probe};
use super::clients::Client;
use super::rules::Rules;
use crate::api::{self, BrowserState, ClientKind, Detach, Error, Result, Revisions};
use crate::home::Home;

/// How long a browser gets to answer its first command. One that we launch has to start first.
const ATTACH_TIMEOUT: Duration = Duration::from_secs(10);
const LAUNCH_TIMEOUT: Duration = Duration::from_secs(25);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Browsers {
    home: Home,
    rules: Arc<Rules>,
    calls: &'static Calls,
    revisions: watch::Sender<Revisions>,
    slots: Mutex<Vec<Slot>>,
    last_id: AtomicU64,
    /// Held while our own browser starts or closes, as only one process can have its profile.
    own_profile: tokio::sync::Mutex<()>,
}

pub struct Slot {
    record: api::Browser,
    /// Equal for two ways to one browser, whose calls would otherwise be logged twice.
    identity: Option<String>,
    /// None before it has connected, and once it is lost.
    browser: Option<Arc<Browser>>,
    /// Only for the browser that we launched.
    process: Option<Process>,
    /// Only the window has asked for it, so it goes when the window quits.
    for_window: bool,
    /// It serves one run of a command.
    for_run: bool,
    /// An attempt to attach is not listed for its first moment, in which most of them end.
    listed: bool,
}

impl Browsers {
    pub fn new(home: Home, rules: Arc<Rules>, calls: &'static Calls, revisions: watch::Sender<Revisions>) -> Self {
        let (slots, last_id, own_profile) = Default::default();
        Self { home, rules, calls, revisions, slots, last_id, own_profile }
    }

    pub fn list(&self) -> Vec<api::Browser> {
        self.slots.lock().iter().filter(|slot| slot.listed).map(|slot| slot.record.clone()).collect()
    }

    pub fn connected(&self) -> Vec<Arc<Browser>> {
        self.slots.lock().iter().filter_map(|slot| slot.browser.clone()).collect()
    }

    pub fn any_live(&self) -> bool {
        self.slots.lock().iter().any(|slot| slot.record.state != BrowserState::Lost)
    }

    pub fn is_ours(&self, id: &str) -> bool {
        self.edit(id, |slot| slot.process.is_some()) == Some(true)
    }

    /// Whether it was attached for the window alone, and so stays open without us when the window quits.
    pub fn outlives_window(&self, id: &str) -> bool {
        self.edit(id, |slot| slot.for_window && slot.process.is_none()) == Some(true)
    }

    /// Sends the rules to every page at once. The future resolves when the pages that respond have them.
    pub fn apply_rules(&self) -> impl Future + use<> {
        // In tasks of their own, so that a client which leaves cannot cut them short.
        join_all(self.connected().iter().map(|browser| tokio::spawn(browser.apply_rules())).collect::<Vec<_>>())
    }

    fn pages_changed(&self) {
        self.revisions.send_modify(|revisions| revisions.pages += 1);
    }

    fn add(&self, client: &Client, endpoint: Option<String>, headless: bool, identity: Option<String>) -> String {
        let id = format!("b{}", self.last_id.fetch_add(1, Ordering::Relaxed) + 1);
        let record = api::Browser {
            id: id.clone(),
            name: String::new(),
            endpoint,
            headless,
            state: BrowserState::AwaitingConsent,
        };
        let for_window = client.kind() == ClientKind::Window;
        let for_run = client.kind() == ClientKind::Scratch;
        self.slots.lock().push(Slot {
            record,
            identity,
            browser: None,
            process: None,
            for_window,
            for_run,
            listed: false,
        });
        id
    }

    fn edit<T>(&self, id: &str, edit: impl FnOnce(&mut Slot) -> T) -> Option<T> {
        self.slots.lock().iter_mut().find(|slot| slot.record.id == id).map(edit)
    }

    fn take(&self, chosen: impl Fn(&Slot) -> bool) -> Vec<Slot> {
        self.slots.lock().extract_if(.., |slot| chosen(slot)).collect()
    }
}

/// Removes a slot whose browser never came, also when the client that asked for it leaves.
struct Attempt {
    browsers: &'static Browsers,
    id: String,
}

impl Drop for Attempt {
    fn drop(&mut self) {
        let unfinished = |slot: &Slot| slot.record.id == self.id && slot.record.name.is_empty();
        for slot in self.browsers.take(unfinished) {
            slot.browser.inspect(|browser| browser.disconnect());
        }
        self.browsers.pages_changed();
    }
}

impl Browsers {
    /// Starts to read a browser, and returns it once its pages are listed; none if it hangs up first.
    /// The error is the time for which it said nothing.
    async fn connect(&'static self, id: &str, transport: Transport) -> Result<Option<Arc<Browser>>, Duration> {
        let Some(is_ours) = self.edit(id, |slot| slot.record.endpoint.is_none()) else { return Ok(None) };
        let (browser, mut reader) =
            Browser::new(id, is_ours, transport, Probe::new(&self.home.fingerprint()), self.rules.clone());
        browser.model().own_contexts_only = !is_ours && self.edit(id, |slot| slot.for_run) == Some(true);
        self.edit(id, |slot| slot.browser = Some(browser.clone()));
        let watched = browser.clone();
        let read = async move {
            while let Some(notices) = reader.next().await {
                if notices.iter().any(|notice| matches!(notice, Notice::Changed)) {
                    self.pages_changed();
                }
                self.calls.observe(&watched.id, notices).await;
                // A flood from one browser must leave time for the others, and for the clients.
                tokio::task::consume_budget().await;
            }
        };
        self.supervise(browser.clone(), read);
        let limit = if is_ours { LAUNCH_TIMEOUT } else { ATTACH_TIMEOUT };
        let Ok(name) = tokio::time::timeout(limit, browser.begin()).await.map_err(|_| limit)? else { return Ok(None) };
        tracing::info!(id, name, "connected");
        let listed = self.edit(id, |slot| {
            slot.record.name = if name.is_empty() { "A browser".into() } else { name };
            (slot.record.state, slot.listed) = (BrowserState::Connected, true);
        });
        self.pages_changed();
        browser.until_listed().await;
        Ok(listed.map(|()| browser))
    }

    /// Loses the browser when its reader ends, also by a panic. Otherwise it would stay listed and never answer.
    fn supervise(&'static self, browser: Arc<Browser>, read: impl Future<Output = ()> + Send + 'static) {
        self.calls.add_browser(browser.clone());
        tokio::spawn(async move {
            if tokio::spawn(read).await.is_err() {
                tracing::error!(id = browser.id, "the browser's reader panicked");
            }
            browser.disconnect();
            self.calls.remove_browser(&browser.id);
            self.lose(&browser.id);
        });
    }

    /// Our own browser just goes. One that was attached stays listed, so that the user sees what happened.
    fn lose(&self, id: &str) {
        tracing::info!(id, "disconnected");
        self.edit(id, |slot| (slot.record.state, slot.browser) = (BrowserState::Lost, None));
        let is_own = |slot: &Slot| slot.record.id == id && slot.listed && slot.record.endpoint.is_none();
        for process in self.take(is_own).into_iter().filter_map(|slot| slot.process) {
            tokio::spawn(until_exit(process));
        }
        self.pages_changed();
    }

    pub async fn detach(&'static self, Detach { browser: id }: Detach) -> Result<Vec<api::Browser>> {
        let chosen = id.clone();
        // In a task of its own, so that a client which leaves cannot cut it short.
        let release = tokio::spawn(self.release(move |slot| chosen.as_ref().is_none_or(|id| *id == slot.record.id)));
        match (release.await.unwrap_or_default(), id) {
            (released, Some(id)) if released.is_empty() => {
                Err(Error::not_found(format!("There is no browser \"{id}\". `webmcp status` lists them.")))
            }
            (released, _) => Ok(released),
        }
    }

    pub async fn release_for_window(&'static self) {
        let _ = tokio::spawn(self.release(|slot| slot.for_window)).await;
    }

    pub async fn release(&'static self, chosen: impl Fn(&Slot) -> bool) -> Vec<api::Browser> {
        let _profile = self.own_profile.lock().await;
        let slots = self.take(chosen);
        self.pages_changed();
        join_all(slots.into_iter().map(async |Slot { record, browser, process, .. }| {
            let Some(browser) = browser else { return record };
            self.calls.end_calls_in(&browser.id);
            match process {
                Some(process) => {
                    browser.close();
                    until_exit(process).await;
                }
                None => {
                    browser.close_own_contexts().await;
                    browser.lift_gates().await;
                }
            }
            browser.disconnect();
            self.calls.end_calls_in(&browser.id);
            record
        }))
        .await
    }
}

/// Gives a browser the time to save its profile; dropping it kills what is left.
async fn until_exit(mut process: Process) {
    let _ = tokio::time::timeout(CLOSE_TIMEOUT, process.child.wait()).await;
}
