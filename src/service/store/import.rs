//! Adds a report's calls in several transactions, so that live calls are not held up. A failed import is rolled back.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

use sqlx::SqliteConnection;

use super::database::Fault;
use super::entry::{self, Entry};
use super::filter::{Ids, Term, Test};
use super::{Store, writer};
use crate::api::{Call, CallId, Definition, Error, Imported, Result};

pub struct Importer {
    store: Store,
    ids: RangeInclusive<CallId>,
    counts: Imported,
    /// For each call that another replays: its id in the report, and its id in this log once it has been read.
    originals: HashMap<CallId, Option<CallId>>,
}

impl Store {
    /// Reserves ids for a report of this many calls, some of which replay those with the ids in `replayed`.
    pub async fn begin_import(&self, calls: u64, replayed: HashSet<CallId>) -> Result<Importer> {
        // Calls left by a failed import would be skipped as already present, and later be rolled back.
        for ids in self.run(async |store| unfinished(&mut *store.snapshot().await?).await).await? {
            self.clone().roll_back_import(ids).await?;
        }
        let first = self.0.ids.lock().take(calls as i64);
        let ids = first..=first + calls as i64 - 1;
        self.execute(sqlx::query("REPLACE INTO imports VALUES (?, ?)").bind(first).bind(ids.end())).await?;
        _ = self.0.spare.claim();
        let originals = replayed.into_iter().map(|id| (id, None)).collect();
        Ok(Importer { store: self.clone(), ids, counts: Imported { added: 0, already_present: 0 }, originals })
    }

    /// If this fails too, the next import or service tries again.
    pub(super) async fn roll_back_import(self, ids: RangeInclusive<CallId>) -> Result<()> {
        let first = *ids.start();
        let terms = [Test::Id(vec![Ids::Range(ids)]), Test::Is(vec![entry::Mark::Imported])]
            .map(|test| Term { negated: false, test });
        self.run(async move |store| store.delete(&store.matching_ids(terms.into()).await?).await).await?;
        self.end_import(first).await
    }

    async fn end_import(&self, first: CallId) -> Result<()> {
        self.execute(sqlx::query("DELETE FROM imports WHERE first = ?").bind(first)).await
    }
}

impl Importer {
    pub async fn add(&mut self, calls: Vec<Call>) -> Result<()> {
        self.try_add(calls).await.map_err(|fault| self.store.report(fault))
    }

    /// Keeps the calls if the whole report was read, and otherwise removes them.
    pub async fn finish(self, read: Result<()>) -> Result<Imported> {
        let kept = match read {
            Ok(()) => self.store.end_import(*self.ids.start()).await,
            failed => failed,
        };
        if kept.is_err() {
            _ = self.store.roll_back_import(self.ids).await;
        }
        kept.map(|()| self.counts)
    }

    async fn try_add(&mut self, calls: Vec<Call>) -> Result<(), Fault> {
        self.store.still_open()?;
        let mut present = present(&mut *self.store.snapshot().await?, &calls).await?;
        let mut definitions: HashMap<String, Arc<Definition>> = HashMap::new();
        let mut entries = Vec::new();
        for mut call in calls {
            let next = self.ids.start() + self.counts.added as i64;
            let id = *present.entry(call.uid.clone()).or_insert(next);
            call.replay_of = call.replay_of.and_then(|original| *self.originals.get(&original)?);
            self.originals.entry(call.id).and_modify(|here| *here = Some(id));
            if id != next {
                self.counts.already_present += 1;
                continue;
            }
            if !self.ids.contains(&id) {
                return Err(Error::bad_input("The report changed while it was being read. Import it again.").into());
            }
            self.counts.added += 1;
            (call.id, call.imported) = (id, true);
            if !call.status.is_settled() {
                entry::mark_lost(&mut call, "This call had not settled when the report was written.");
            }
            // The writer caches definitions by address, so sharing one saves a digest for each call.
            if let Some(definition) = &mut call.definition {
                let shared = definitions.entry(call.tool.clone()).or_insert_with(|| definition.clone());
                if serde_json::to_vec(shared)? == serde_json::to_vec(definition)? {
                    *definition = shared.clone();
                }
                *shared = definition.clone();
            }
            entries.push(Entry::new(&call, entry::body(&call)));
        }
        if !entries.is_empty() {
            let mut writer = self.store.database()?.writer.lock().await;
            writer.transaction(async |connection, cache| writer::insert(connection, cache, entries).await).await?;
            (self.store.0.changed)();
        }
        Ok(())
    }
}

pub async fn unfinished(connection: &mut SqliteConnection) -> Result<Vec<RangeInclusive<CallId>>, Fault> {
    let imports = sqlx::query_as("SELECT first, last FROM imports").fetch_all(connection).await?;
    Ok(imports.into_iter().map(|(first, last)| first..=last).collect())
}

/// The ids of those calls that the log already has, by uid.
async fn present(connection: &mut SqliteConnection, calls: &[Call]) -> Result<HashMap<String, CallId>, Fault> {
    let uids = serde_json::to_string(&calls.iter().map(|call| &call.uid).collect::<Vec<_>>())?;
    let present = sqlx::query_as("SELECT uid, id FROM calls WHERE uid IN (SELECT value FROM json_each(?))");
    Ok(present.bind(uids).fetch_all(connection).await?.into_iter().collect())
}
