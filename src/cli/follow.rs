//! `log --follow`: prints each call once, when it settles.

use std::collections::BTreeSet;
use std::time::Duration;

use super::connect::reconnect;
use super::log::{BATCH, Entry, newest};
use super::terminal::stdout_is_open;
use crate::api::{CallId, CallRow, ClientKind, ErrorCode, LogQuery, Result, Watch};
use crate::client::Client;

/// Gathers a burst of calls into one round of queries.
const PAUSE: Duration = Duration::from_millis(20);

/// Every call up to `last` has settled, but for the `open` ones.
struct Position {
    last: CallId,
    open: BTreeSet<CallId>,
}

impl Position {
    async fn now(client: &Client) -> Result<Self> {
        let last = newest::<CallRow>(client, "", None, 1).await?.first().map_or(0, CallRow::id);
        let mut open = BTreeSet::new();
        // In the order that a call passes through them, so that none slips between the two.
        for filter in ["status:asking", "status:running"] {
            open.extend(newest::<CallRow>(client, filter, Some(last + 1), usize::MAX).await?.iter().map(CallRow::id));
        }
        Ok(Self { last, open })
    }
}

pub async fn follow<E: Entry>(
    mut client: Client,
    filter: &str,
    limit: usize,
    mut print: impl FnMut(Vec<E>),
) -> Result<()> {
    let mut printed = Position::now(&client).await?;
    let mut earlier = newest::<E>(&client, filter, Some(printed.last + 1), limit).await?;
    earlier.retain(|entry| !printed.open.contains(&entry.id()));
    print(earlier);
    let mut seen = None;
    while stdout_is_open() {
        let round = async {
            seen = Some(client.send(Watch { seen: seen.take(), ignore_calls: None }).await?);
            catch_up(&client, filter, &mut printed, &mut print).await
        };
        match round.await {
            Err(error) if error.code == ErrorCode::Disconnected => {
                (client, seen) = (reconnect(ClientKind::Cli).await?, None);
            }
            result => result?,
        }
        tokio::time::sleep(PAUSE).await;
    }
    Ok(())
}

/// `printed` moves with each call printed, so a round that is cut off repeats nothing.
async fn catch_up<E: Entry>(
    client: &Client,
    filter: &str,
    printed: &mut Position,
    print: &mut impl FnMut(Vec<E>),
) -> Result<()> {
    let now = Position::now(client).await?;
    let between = async |after: CallId, last: CallId| {
        let query = LogQuery { filter: filter.into(), after: Some(after), before: Some(last + 1), limit: BATCH };
        E::fetch(client, query).await
    };
    for id in &printed.open - &now.open {
        print(between(id - 1, id).await?);
        printed.open.remove(&id);
    }
    printed.open.clone_from(&now.open);
    loop {
        let mut batch = between(printed.last, now.last).await?;
        let Some(last) = batch.last().map(E::id) else { break };
        batch.retain(|entry| !now.open.contains(&entry.id()));
        print(batch);
        printed.last = last;
    }
    printed.last = now.last;
    Ok(())
}
