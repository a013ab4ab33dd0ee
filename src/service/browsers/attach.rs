//! Attaching to a browser that someone else started.

use std::pin::pin;
use std::time::Duration;

use super::{Attempt, Browsers};
use crate::api::{self, Attach, BrowserState, ClientKind, Error, ErrorCode, Result};
use crate::service::cdp::transport::{dial, discover};
use crate::service::clients::Client;

/// A handshake that takes longer than this is waiting for the browser's user.
const CONSENT_SIGN: Duration = Duration::from_millis(400);

impl Browsers {
    pub async fn attach(&'static self, client: &Client, op: Attach) -> Result<api::Browser> {
        let endpoint = match op.endpoint {
            Some(endpoint) => endpoint,
            None => discover::single_running().await?,
        };
        let address = dial::resolve(&endpoint).await?;
        let identity = Some(dial::identity(&address));
        let not_attached = format!("The browser at {} was not attached. Try again.", address.authority());
        let gone = || Error::new(ErrorCode::Refused, &not_attached);

        self.take(|slot| slot.identity == identity && slot.record.state == BrowserState::Lost);
        let known = self.slots.lock().iter().find(|slot| slot.identity == identity).map(|slot| slot.record.id.clone());
        let id = match known {
            // A second connection would stack a second consent dialog on the first.
            Some(id) => {
                self.until_slot(&id, |state| state != Some(BrowserState::AwaitingConsent)).await;
                let shared = |slot: &mut super::Slot| {
                    slot.for_window &= client.kind() == ClientKind::Window;
                    slot.browser.clone()
                };
                self.edit(&id, shared).flatten().ok_or_else(gone)?.until_listed().await;
                id
            }
            None => {
                let attempt = Attempt { browsers: self, id: self.add(client, Some(endpoint), false, identity) };
                let mut dialing = pin!(dial::connect(&address));
                let transport = match tokio::time::timeout(CONSENT_SIGN, &mut dialing).await {
                    Ok(dialed) => dialed?,
                    Err(_waiting) => {
                        self.edit(&attempt.id, |slot| slot.listed = true);
                        self.pages_changed();
                        tokio::select! {
                            dialed = dialing => dialed?,
                            () = self.until_slot(&attempt.id, |state| state.is_none()) => return Err(gone()),
                        }
                    }
                };
                let silent = |limit: Duration| {
                    Error::not_found(format!(
                        "The browser at {} took the connection, but did not answer within {} s. It may be hung: restart it.",
                        address.authority(),
                        limit.as_secs()
                    ))
                };
                self.connect(&attempt.id, transport)
                    .await
                    .map_err(silent)?
                    .ok_or_else(|| dial::not_a_browser(&address))?;
                attempt.id.clone()
            }
        };
        self.edit(&id, |slot| slot.record.clone()).ok_or_else(gone)
    }

    async fn until_slot(&self, id: &str, wanted: impl Fn(Option<BrowserState>) -> bool) {
        let mut revisions = self.revisions.subscribe();
        while !wanted(self.edit(id, |slot| slot.record.state)) && revisions.changed().await.is_ok() {}
    }
}
