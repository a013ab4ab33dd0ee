//! Serves the clients on the local socket.

use std::collections::HashMap;
use std::io;

use futures::StreamExt;
use futures::future::{AbortHandle, abortable};
use futures::stream::FuturesUnordered;
use interprocess::local_socket::ListenerOptions;
use interprocess::local_socket::tokio::{Listener, Stream};
use interprocess::local_socket::traits::tokio::Listener as _;
use serde::de::IgnoredAny;
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;
use tokio_util::codec::{FramedRead, LinesCodec};

use super::Shared;
use super::clients::Client;
use super::dispatch::{Requester, Updates};
use crate::api::wire::{MAX_REQUEST_BYTES, ToClient, ToService};
use crate::api::{ClientKind, Context, Error, Request, Result};
use crate::home::Home;
use crate::json;

/// A client with this many requests unanswered is not read until some are.
const MAX_OPEN_REQUESTS: usize = 1_024;

pub fn listen(home: &Home) -> Result<Listener> {
    // We hold the lock, so a socket that is in the way was left by a crash.
    let options = ListenerOptions::new().name(home.socket()?).try_overwrite(true);
    #[cfg(windows)]
    let options = {
        use interprocess::os::windows::local_socket::ListenerOptionsExt;
        use interprocess::os::windows::security_descriptor::SecurityDescriptor;
        let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"));
        options.security_descriptor(owner_only.context("Cannot protect the service's pipe")?)
    };
    options.create_tokio().context("Cannot open the service's socket")
}

pub async fn accept(service: Shared, listener: Listener) {
    loop {
        match listener.accept().await {
            Ok(stream) => drop(tokio::spawn(async move {
                // A command that follows an edit of the file must not run under the old rules.
                service.rules.check_for_edit();
                let client = service.clients.join();
                let _ = serve(service, &client, stream).await;
                service.clients.leave(&client);
                if client.kind() == ClientKind::Scratch {
                    service.stopping.cancel();
                }
            })),
            Err(error) => {
                tracing::warn!(%error, "cannot accept a client");
                tokio::time::sleep(std::time::Duration::from_millis(100)).await;
            }
        }
    }
}

/// Messages are written one at a time, so a client that stops reading holds up only its own requests.
/// A request that is withdrawn, or whose client leaves, is dropped.
async fn serve(service: Shared, client: &Client, stream: Stream) -> io::Result<()> {
    let (reader, mut writer) = (&stream, &stream);
    let mut lines = FramedRead::new(reader, LinesCodec::new_with_max_length(MAX_REQUEST_BYTES));
    let mut open = FuturesUnordered::new();
    let mut withdrawals: HashMap<u64, AbortHandle> = HashMap::new();
    let (update_sender, mut updates) = mpsc::channel(1);
    loop {
        let message: ToClient = tokio::select! {
            biased;
            Some(update) = updates.recv() => update,
            Some(done) = open.next() => match done {
                Ok(reply) => reply,
                Err(_withdrawn) => continue,
            },
            line = lines.next(), if open.len() < MAX_OPEN_REQUESTS => {
                let Some(Ok(line)) = line else { return Ok(()) };
                match json::parse_bounded::<ToService<Request>>(&json::repair(&line)) {
                    Ok(ToService { id, request: Some(request), agent, wants_updates }) => {
                        let updates = wants_updates.then(|| Updates { id, sender: update_sender.clone() });
                        let from = Requester::new(client, agent, updates);
                        let work = async move { ToClient::reply(id, service.dispatch(&from, request).await) };
                        let (work, withdrawal) = abortable(work);
                        withdrawals.insert(id, withdrawal);
                        open.push(work);
                        continue;
                    }
                    Ok(ToService { id, request: None, .. }) => {
                        withdrawals.remove(&id).inspect(|withdrawal| withdrawal.abort());
                        continue;
                    }
                    Err(cause) => {
                        let ToService::<IgnoredAny> { id, .. } = json::parse_bounded(&line)?;
                        let advice = "If it is of another version, end it with `webmcp stop`";
                        let message = format!("The service cannot read the request: {cause}. {advice}.");
                        ToClient::reply(id, Err(Error::bad_input(message)))
                    }
                }
            }
        };
        if !message.is_update {
            withdrawals.remove(&message.id);
        }
        let mut line = serde_json::to_vec(&message)?;
        line.push(b'\n');
        writer.write_all(&line).await?;
    }
}
