//! Events that the Rust shell sends to the webview.

use parking_lot::Mutex;
use serde::Serialize;
use tauri::State;
use tauri::ipc::Channel;
use webmcp::link::Link;

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Signal {
    Link(Link),
    BadLink { message: String },
    ConfirmQuit { origins: Vec<String> },
}

#[derive(Default)]
pub struct Signals(Mutex<Subscription>);

#[derive(Default)]
struct Subscription {
    channel: Option<Channel<Signal>>,
    /// On a cold start, a link arrives before the webview has loaded.
    pending: Option<Signal>,
}

impl Signals {
    pub fn send(&self, signal: Signal) {
        let mut subscription = self.0.lock();
        match &subscription.channel {
            Some(channel) => drop(channel.send(signal)),
            None => subscription.pending = Some(signal),
        }
    }
}

#[tauri::command]
pub fn subscribe(signals: State<'_, Signals>, channel: Channel<Signal>) -> tauri::Result<()> {
    let mut subscription = signals.0.lock();
    if let Some(signal) = subscription.pending.take() {
        channel.send(signal)?;
    }
    subscription.channel = Some(channel);
    Ok(())
}
