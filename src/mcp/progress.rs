//! Progress notifications, which keep a client from giving up on a call that waits for a person or a slow tool.

use std::convert::Infallible;
use std::time::Duration;

use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::{Peer, RoleServer};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::api::{Call, CallStatus};

const INTERVAL: Duration = Duration::from_secs(5);

pub struct Progress {
    token: ProgressToken,
    message: watch::Sender<&'static str>,
}

impl Progress {
    pub fn new(token: ProgressToken) -> Self {
        Self { token, message: watch::Sender::new("Waiting for the browser") }
    }

    pub fn update(&self, call: &Call) {
        self.message.send_replace(match call.status {
            CallStatus::Asking => "Waiting for the user's approval",
            _ if call.awaits_person => "The form is filled in, and waits for the user to submit it",
            _ => "The tool is running",
        });
    }

    /// Notifies at each update, and regularly in between, until the client has gone.
    pub async fn report(&self, client: &Peer<RoleServer>) -> Option<Infallible> {
        let (mut message, mut count) = (self.message.subscribe(), 0.0);
        loop {
            let _ = timeout(INTERVAL, message.changed()).await;
            count += 1.0;
            let notification = ProgressNotificationParam::new(self.token.clone(), count);
            let notification = notification.with_message(*message.borrow_and_update());
            client.notify_progress(notification).await.ok()?;
        }
    }
}
