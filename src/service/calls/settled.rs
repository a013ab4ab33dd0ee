//! The stream of calls that settle. It carries ranges of ids, so a slow reader builds no backlog.

use std::ops::RangeInclusive;

use rangemap::RangeInclusiveSet;
use tokio::sync::watch;

use super::Calls;
use crate::api::{CallId, LogQuery, Result};

type Ids = watch::Sender<RangeInclusiveSet<CallId>>;

#[derive(Default)]
pub struct Subscribers(Vec<Ids>);

pub struct Subscription {
    unread: Ids,
    changes: watch::Receiver<RangeInclusiveSet<CallId>>,
}

impl Subscribers {
    pub fn publish(&mut self, id: CallId) {
        self.0.retain(|unread| !unread.is_closed());
        self.0.iter().for_each(|unread| unread.send_modify(|ids| ids.insert(id..=id)));
    }
}

impl Calls {
    /// The subscription starts with every call that has settled so far.
    pub async fn subscribe(&self) -> Result<Subscription> {
        let (unread, changes) = watch::channel(RangeInclusiveSet::new());
        self.inner.lock().subscribers.0.push(unread.clone());
        let newest = self.store.rows(LogQuery { limit: 1, ..LogQuery::default() }).await?;
        unread.send_modify(|ids| {
            ids.insert(0..=newest.first().map_or(0, |row| row.id));
            self.inner.lock().model.unfinished().for_each(|id| ids.remove(id..=id));
        });
        Ok(Subscription { unread, changes })
    }
}

impl Subscription {
    /// Waits for calls that it has not returned yet.
    pub async fn next(&mut self) -> Vec<RangeInclusive<CallId>> {
        let _ = self.changes.wait_for(|ids| !ids.is_empty()).await;
        self.unread.send_replace(RangeInclusiveSet::new()).into_iter().collect()
    }
}
