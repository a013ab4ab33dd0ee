//! `log --follow`: prints each call once, when it settles.

use std::ops::RangeInclusive;

use rangemap::RangeInclusiveSet;
use tokio::sync::mpsc;

use super::connect::reconnect;
use super::log::{BATCH, Entry, newest};
use super::terminal::stdout_is_open;
use crate::api::{CallId, ClientKind, ErrorCode, FollowSettled, LogQuery, Result};
use crate::client::Client;

type Ids = RangeInclusiveSet<CallId>;

struct Follower<'a, P> {
    filter: &'a str,
    /// How many of the earlier calls to print first.
    limit: usize,
    print: P,
    /// The calls that have been printed or passed over; none before the first update. A new service names all settled
    /// calls again, and the difference is what settled while we were not connected.
    done: Option<Ids>,
}

pub async fn follow<E: Entry>(mut client: Client, filter: &str, limit: usize, print: impl FnMut(Vec<E>)) -> Result<()> {
    let mut follower = Follower { filter, limit, print, done: None };
    loop {
        let (sender, mut updates) = mpsc::unbounded_channel();
        let print_updates = async {
            while stdout_is_open()
                && let Some(settled) = updates.recv().await
            {
                follower.print_new(&client, Ids::from_iter(settled)).await?;
            }
            Ok(())
        };
        let ended = tokio::select! {
            ended = client.stream(FollowSettled {}, |settled| _ = sender.send(settled)) => ended,
            ended = print_updates => ended,
        };
        match ended {
            Err(error) if error.code == ErrorCode::Disconnected => client = reconnect(ClientKind::Cli).await?,
            ended => return ended,
        }
    }
}

impl<P> Follower<'_, P> {
    async fn print_new<E: Entry>(&mut self, client: &Client, settled: Ids) -> Result<()>
    where
        P: FnMut(Vec<E>),
    {
        let Some(done) = &mut self.done else {
            let before = settled.last().map(|ids| ids.end() + 1);
            let mut earlier = newest::<E>(client, self.filter, before, self.limit).await?;
            earlier.retain(|entry| settled.contains(&entry.id()));
            (self.print)(earlier);
            self.done = Some(settled);
            return Ok(());
        };
        let new: Vec<_> = settled.iter().flat_map(|ids| done.gaps(ids)).collect();
        for (mut first, last) in new.into_iter().map(RangeInclusive::into_inner) {
            while first <= last {
                let (filter, after, before) = (self.filter.into(), Some(first - 1), Some(last + 1));
                let batch = E::fetch(client, LogQuery { filter, after, before, limit: BATCH }).await?;
                let reached = batch.last().map_or(last, E::id);
                (self.print)(batch);
                done.insert(first..=reached);
                first = reached + 1;
            }
        }
        Ok(())
    }
}
