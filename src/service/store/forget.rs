//! Deleting calls: first a plan that fixes which ones, then the deletion, in steps so that live calls go on.

use std::time::Duration;

use sqlx::SqliteConnection;

use super::cache::RowCache;
use super::database::Fault;
use super::filter::{self, Term, Test};
use super::selection::{ALL_IDS, Order, Selection};
use super::writer::{self, Writer};
use super::{Store, conversations};
use crate::api::{CallId, Error, Forget, ForgetPlan, PlanForget, Result};

const CALLS_PER_STEP: usize = 1000;
const CALLS_PER_STEP_ON_FULL_DISK: usize = 100;
/// Older plans are dropped. Each stands for one open dialog or prompt.
const PLANS_KEPT: usize = 8;
/// Each try waits a quarter of a second for readers.
const CHECKPOINT_TRIES: usize = 20;

impl Store {
    pub async fn plan_forget(&self, op: PlanForget) -> Result<ForgetPlan> {
        if op.filter.trim().is_empty() {
            return Err(Error::bad_input("An empty filter deletes nothing. To delete every call, use the filter `*`."));
        }
        let mut terms = filter::parse(&op.filter, chrono::Utc::now())?;
        terms.push(Term { negated: true, test: Test::Status(vec!["asking", "running"]) });
        let find = async move |store: Self| {
            let ids = store.matching_ids(terms).await?;
            Ok((conversations::count_holding(&mut *store.snapshot().await?, &ids).await?, ids))
        };
        let (conversations, ids) = self.run(find).await?;
        let plan = ForgetPlan {
            id: Self::new_uid(),
            calls: ids.len() as u64,
            conversations,
            only_excludes: filter::only_excludes(&op.filter),
        };
        let mut plans = self.0.forget_plans.lock();
        plans.push_front((plan.id.clone(), ids));
        plans.truncate(PLANS_KEPT);
        Ok(plan)
    }

    pub async fn forget(&self, op: Forget) -> Result<u64> {
        let ids = self.0.forget_plans.lock().iter().find(|(id, _)| *id == op.plan).map(|(_, ids)| ids.clone());
        let ids = ids.ok_or_else(|| Error::failed("Nothing was deleted, as the count is out of date. Start again."))?;
        self.run(async move |store| store.delete(&ids).await).await
    }

    pub(super) async fn matching_ids(&self, terms: Vec<Term>) -> Result<Vec<CallId>, Fault> {
        let mut snapshot = self.snapshot().await?;
        let selection = Selection::new(&mut snapshot, terms).await?;
        selection.ids(&mut snapshot, ALL_IDS, Order::OldestFirst, u32::MAX as usize).await
    }

    pub(super) async fn delete(&self, ids: &[CallId]) -> Result<u64, Fault> {
        let mut deleted = 0;
        match self.delete_in_steps(ids, CALLS_PER_STEP, &mut deleted).await {
            Err(Fault::Full) => self.delete_on_full_disk(ids, &mut deleted).await?,
            done => done?,
        }
        if deleted > 0 {
            self.empty_wal("The calls are deleted, but their text").await?;
        }
        Ok(deleted)
    }

    /// Deleting needs space before it frees any. This uses the spare space, and as little of it as possible.
    async fn delete_on_full_disk(&self, ids: &[CallId], deleted: &mut u64) -> Result<(), Fault> {
        // Freed pages need no overwriting, as the purge cuts them off the file.
        const FRUGAL: &str =
            "PRAGMA secure_delete = fast; PRAGMA wal_autocheckpoint = 1; PRAGMA wal_checkpoint(truncate)";
        const USUAL: &str = "PRAGMA secure_delete = on; PRAGMA wal_autocheckpoint = 1000";
        let _no_commits = self.0.commit_turn.lock().await;
        let writer = &self.database()?.writer;
        self.0.spare.release();
        _ = sqlx::raw_sql(FRUGAL).execute(writer.lock().await.connection()?).await;
        let done = self.delete_in_steps(ids, CALLS_PER_STEP_ON_FULL_DISK, deleted).await;
        _ = writer.lock().await.checkpoint().await;
        _ = self.0.spare.claim();
        sqlx::raw_sql(USUAL).execute(writer.lock().await.connection()?).await?;
        done
    }

    async fn delete_in_steps(&self, ids: &[CallId], calls_per_step: usize, deleted: &mut u64) -> Result<(), Fault> {
        for ids in ids.chunks(calls_per_step) {
            self.still_open()?;
            let mut writer = self.database()?.writer.lock().await;
            *deleted += writer.transaction(async |connection, _| remove_without_merging(connection, ids).await).await?;
            (self.0.changed)();
        }
        if *deleted > 0 { self.purge().await } else { Ok(()) }
    }

    /// Removes what deleted calls left in the other tables and the search index, and shrinks the file.
    async fn purge(&self) -> Result<(), Fault> {
        const UNUSED: &str = "DELETE FROM series WHERE calls = 0;
            DELETE FROM timings WHERE calls = 0;
            DELETE FROM periods WHERE calls = 0;
            DELETE FROM tools WHERE id NOT IN (SELECT tool FROM series);
            DELETE FROM definitions WHERE id NOT IN (SELECT definition FROM series WHERE definition IS NOT NULL);
            INSERT INTO search (search, rank) VALUES ('merge', -100)";
        // Each of these does a part of its work. The numbers that it returns add up to more than 0 until it is done.
        const STEPS: [&str; 2] = [
            "SELECT -total_changes(); INSERT INTO search (search, rank) VALUES ('merge', 100); SELECT total_changes() - 1",
            "PRAGMA incremental_vacuum(500); SELECT freelist_count FROM pragma_freelist_count",
        ];
        let writer = &self.database()?.writer;
        let clear = async |connection: &mut SqliteConnection, cache: &mut RowCache| {
            *cache = Default::default();
            Ok(sqlx::raw_sql(UNUSED).execute(connection).await?)
        };
        writer.lock().await.transaction(clear).await?;
        for step in STEPS {
            loop {
                self.still_open()?;
                let rows = sqlx::raw_sql(step).fetch_all(writer.lock().await.connection()?).await?;
                if rows.iter().filter_map(|row| sqlx::Row::try_get::<i64, _>(row, 0).ok()).sum::<i64>() <= 0 {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Deleted text stays in the files for as long as any reader has a snapshot from before the deletion.
    pub(super) async fn empty_wal(&self, what: &str) -> Result<(), Fault> {
        let _no_exports = self.0.exports.write().await;
        for _ in 0..CHECKPOINT_TRIES {
            if self.database()?.writer.lock().await.checkpoint().await? {
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Err(Error::failed(format!(
            "{what} stays in {} and its -wal file while another program reads the log. \
             Close that program, then run `webmcp stop`.",
            self.path().display()
        ))
        .into())
    }
}

/// Deletions make the search index merge itself, megabytes at a time. The purge does that in smaller steps.
async fn remove_without_merging(connection: &mut SqliteConnection, ids: &[CallId]) -> Result<u64, Fault> {
    const DEFAULT_AUTOMERGE: i64 = 4;
    let automerge = |value| sqlx::query("INSERT INTO search (search, rank) VALUES ('automerge', ?)").bind(value);
    automerge(0).execute(&mut *connection).await?;
    conversations::remove_holding(connection, ids).await?;
    let removed = writer::remove(connection, ids).await?;
    automerge(DEFAULT_AUTOMERGE).execute(connection).await?;
    Ok(removed)
}

impl Writer {
    /// Moves all of the `-wal` file into the database. False if a reader is in the way.
    async fn checkpoint(&mut self) -> Result<bool, Fault> {
        let is_busy: bool = sqlx::query_scalar("PRAGMA wal_checkpoint(truncate)").fetch_one(self.connection()?).await?;
        Ok(!is_busy)
    }
}
