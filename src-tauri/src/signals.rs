//! What the desktop has to tell the webview.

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
pub struct Signals(Mutex<Mailbox>);

#[derive(Default)]
struct Mailbox {
    channel: Option<Channel<Signal>>,
    /// On a cold start, a link arrives before the webview has loaded.
    early: Option<Signal>,
}

impl Signals {
    pub fn send(&self, signal: Signal) {
        let mut mailbox = self.0.lock();
        match &mailbox.channel {
            Some(channel) => drop(channel.send(signal)),
            None => mailbox.early = Some(signal),
        }
    }
}

#[tauri::command]
pub fn subscribe(signals: State<'_, Signals>, channel: Channel<Signal>) -> tauri::Result<()> {
    let mut mailbox = signals.0.lock();
    if let Some(signal) = mailbox.early.take() {
        channel.send(signal)?;
    }
    mailbox.channel = Some(channel);
    Ok(())
}
