//! Numbers the commands to one browser, and matches replies to them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use chromiumoxide::types::Command;
use futures::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::{mpsc, oneshot};

use super::model::{Input, Purpose};
use super::protocol::{Envelope, Reply};
use super::transport::Outgoing;
use crate::json;

/// The browser's own session.
pub const ROOT: &str = "";

enum Listener {
    Task(oneshot::Sender<Reply>),
    /// The model reads the reply in its place among the events.
    Model(Purpose),
}

pub struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    last_id: AtomicU64,
    /// By command id, with the command's session; none once the connection has ended.
    listeners: Mutex<Option<HashMap<u64, (String, Listener)>>>,
}

impl Connection {
    pub fn new(mut sink: Outgoing) -> Self {
        let (outgoing, mut queue) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let messages = futures::stream::poll_fn(|context| queue.poll_recv(context));
            let _ = sink.send_all(&mut messages.map(Ok)).await;
            let _ = sink.close().await;
        });
        Self { outgoing, last_id: AtomicU64::new(0), listeners: Mutex::new(Some(HashMap::new())) }
    }

    /// Sends a command whose reply does not matter.
    pub fn post(&self, session: &str, command: impl Command) {
        self.send(session, command, None);
    }

    pub fn post_for(&self, purpose: Purpose, session: &str, command: impl Command) {
        self.send(session, command, Some(Listener::Model(purpose)));
    }

    /// Sends the command at once, whether or not the reply is awaited.
    pub fn request<C: Command>(&self, session: &str, command: C) -> impl Future<Output = Reply> + use<C> {
        let (sender, reply) = oneshot::channel();
        self.send(session, command, Some(Listener::Task(sender)));
        async { reply.await.unwrap_or_else(|_| Err("the page or its browser has closed".into())) }
    }

    fn send(&self, session: &str, params: impl Command, listener: Option<Listener>) {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Call<'a, P> {
            id: u64,
            method: &'a str,
            #[serde(skip_serializing_if = "str::is_empty")]
            session_id: &'a str,
            params: &'a P,
        }
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        if let (Some(listeners), Some(listener)) = (self.listeners.lock().as_mut(), listener) {
            listeners.insert(id, (session.to_owned(), listener));
        }
        let call = Call { id, method: &params.identifier(), session_id: session, params: &params };
        let _ = self.outgoing.send(serde_json::to_string(&call).expect("commands are plain data"));
    }

    /// Hands a reply to the task that waits for it; anything else is for the model, with its session.
    pub fn receive(&self, text: &str) -> Option<(String, Input)> {
        let text = json::repair(text);
        let unreadable = |_: &_| tracing::warn!(bytes = text.len(), "dropped a message that is not CDP");
        let envelope: Envelope = json::parse_bounded(&text).inspect_err(unreadable).ok()?;
        let Some(id) = envelope.id else {
            let event = envelope.event()?;
            return Some((envelope.session_id, Input::Event(event)));
        };
        let Some(listener) = self.listeners.lock().as_mut()?.remove(&id) else {
            envelope.failure().inspect(|error| tracing::debug!(id, error, "a command failed"));
            return None;
        };
        match listener {
            (session, Listener::Model(purpose)) => Some((session, Input::Reply(purpose, envelope.reply()))),
            (_, Listener::Task(sender)) => sender.send(envelope.reply()).ok().and(None),
        }
    }

    /// Fails the commands of a session that has ended, which the browser will never answer.
    pub fn forget(&self, session: &str) {
        if let Some(listeners) = self.listeners.lock().as_mut() {
            listeners.retain(|_, (of, _)| of != session);
        }
    }

    pub fn end(&self) {
        self.listeners.lock().take();
    }
}
