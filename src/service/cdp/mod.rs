//! One browser, over CDP: its pages and tools, and the calls that pass through them.

mod commands;
mod connection;
mod doctor;
mod fetch;
mod invoke;
mod load;
mod model;
mod notice;
mod pages;
mod probe;
mod protocol;
mod rule_sync;
mod script;
mod storage;
mod storage_state;
pub mod transport;
mod waiting;

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::browser::{CloseParams, GetVersionParams};
use futures::StreamExt;
use futures::stream::BoxStream;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{Notify, watch};
use tokio_util::sync::CancellationToken;

use self::connection::{Connection, ROOT};
pub use self::invoke::Readiness;
pub use self::load::{Load, Wait};
use self::model::Effect;
pub use self::model::{Frame, Model};
pub use self::notice::{CompiledTool, Departure, Invocation, Notice, Outcome, Place};
pub use self::probe::{Probe, Release, Returned};
use self::transport::Transport;
use super::gate::GateRules;

pub struct Browser {
    pub id: String,
    connection: Connection,
    model: Mutex<Model>,
    probe: Probe,
    rule_sync: Mutex<rule_sync::RuleSync>,
    /// Ticks whenever the model has changed.
    changes: watch::Sender<()>,
    /// Has the reader pass on a change that no message made.
    edited: Notify,
    ended: CancellationToken,
}

/// Reads one browser's replies and events, in order.
pub struct Reader {
    browser: Arc<Browser>,
    incoming: Option<BoxStream<'static, String>>,
}

impl Browser {
    /// Nothing happens until the reader is being read and `begin` is called.
    pub fn new(
        id: &str,
        is_ours: bool,
        transport: Transport,
        probe: Probe,
        rules: Arc<dyn GateRules>,
    ) -> (Arc<Self>, Reader) {
        let browser = Arc::new(Self {
            id: id.into(),
            connection: Connection::new(transport.outgoing),
            model: Mutex::new(Model::new(id, &probe.key, is_ours)),
            rule_sync: Mutex::new(rule_sync::RuleSync::new(rules, &probe)),
            probe,
            changes: watch::Sender::new(()),
            edited: Notify::new(),
            ended: CancellationToken::new(),
        });
        (browser.clone(), Reader { browser, incoming: Some(transport.incoming) })
    }

    /// Attaches to every tab, present and future, and returns the browser's name and version.
    pub async fn begin(&self) -> Result<String, String> {
        let version = self.connection.request(ROOT, GetVersionParams::default());
        // Attaching through tab targets would leave prerendering on, but would not hold a new tab for its gate.
        self.connection.request(ROOT, commands::auto_attach(Some("page"))).await?;
        Ok(version.await?["product"].as_str().unwrap_or_default().into())
    }

    pub fn model(&self) -> MutexGuard<'_, Model> {
        self.model.lock()
    }

    /// Asks the browser to quit.
    pub fn close(&self) {
        self.connection.post(ROOT, CloseParams::default());
    }

    pub fn disconnect(&self) {
        self.ended.cancel();
        self.connection.end();
    }

    /// Changes the model by hand. The commands that follow from that are sent before this returns.
    fn edit<T>(self: &Arc<Self>, edit: impl FnOnce(&mut Model) -> T) {
        let commands = {
            let mut model = self.model();
            edit(&mut model);
            model.take_commands()
        };
        self.perform(commands);
    }

    /// Sends the commands that the model wants, and returns its notices.
    fn perform(self: &Arc<Self>, effects: Vec<Effect>) -> Vec<Notice> {
        let (mut notices, mut wake) = (Vec::new(), false);
        for effect in effects {
            match effect {
                Effect::Send { session, command } => self.send_command(&session, command),
                Effect::SyncGates { page } => drop(self.sync_gates(Some(&page))),
                Effect::Notify(notice) => notices.push(notice),
                Effect::Wake => wake = true,
            }
        }
        if wake || notices.iter().any(|notice| matches!(notice, Notice::Changed)) {
            self.changes.send_replace(());
        }
        notices
    }
}

impl Reader {
    /// The notices that the next message gives rise to; none once the browser has gone.
    pub async fn next(&mut self) -> Option<Vec<Notice>> {
        let browser = &self.browser;
        let message = tokio::select! {
            message = self.incoming.as_mut()?.next() => message,
            () = browser.ended.cancelled() => None,
            () = browser.edited.notified() => {
                let effects = browser.model().take_effects();
                return Some(browser.perform(effects));
            }
        };
        let effects = match message {
            Some(text) => match browser.connection.receive(&text) {
                Some((session, input)) => browser.model().apply(&session, input),
                None => Vec::new(),
            },
            None => {
                self.incoming = None;
                browser.ended.cancel();
                browser.connection.end();
                browser.model().end()
            }
        };
        Some(browser.perform(effects))
    }
}
