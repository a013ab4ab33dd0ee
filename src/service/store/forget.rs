//! Deleting calls, in steps that leave room for live ones.

use std::sync::atomic::Ordering;

use super::database::Fault;
use super::filter::{self, Term, Test};
use super::known::Known;
use super::selection::{Order, Selection};
use super::{Store, writer};
use crate::api::{Error, Forget, Result};

const CALLS_PER_STEP: usize = 1000;

impl Store {
    pub async fn forget(&self, op: Forget) -> Result<u64> {
        if op.filter.trim().is_empty() {
            return Err(Error::bad_input("An empty filter deletes nothing. To delete every call, use the filter `*`."));
        }
        let mut terms = filter::parse(&op.filter, chrono::Utc::now())?;
        terms.push(Term { negated: true, test: Test::Status(vec!["asking", "running"]) });
        self.run(async move |store| store.delete(terms).await).await
    }

    pub(super) async fn delete(&self, terms: Vec<Term>) -> Result<u64, Fault> {
        let (mut next, last) = (0, self.0.next_id.load(Ordering::Relaxed) - 1);
        let mut deleted = 0;
        loop {
            self.still_open()?;
            // Selected anew in each step's own snapshot, as calls settle and series come and go meanwhile.
            let mut connection = self.reader().await?;
            let mut snapshot = sqlx::Connection::begin(&mut *connection).await?;
            let selection = Selection::new(&mut snapshot, terms.clone()).await?;
            let ids = selection.ids(&mut snapshot, next..=last, Order::OldestFirst, CALLS_PER_STEP).await?;
            snapshot.commit().await?;
            let Some(newest) = ids.last() else { break };
            next = newest + 1;
            let mut writer = self.database()?.writer.lock().await;
            deleted += writer.transaction(async |connection, _| writer::remove(connection, &ids).await).await?;
            (self.0.changed)();
        }
        if deleted > 0 {
            self.scrub().await?;
        }
        Ok(deleted)
    }

    /// Removes every trace of deleted calls from the files, and gives the space back.
    async fn scrub(&self) -> Result<(), Fault> {
        const UNUSED: &str = "DELETE FROM series WHERE calls = 0;
            DELETE FROM timings WHERE calls = 0;
            DELETE FROM periods WHERE calls = 0;
            DELETE FROM tools WHERE id NOT IN (SELECT tool FROM series);
            DELETE FROM definitions WHERE id NOT IN (SELECT definition FROM series WHERE definition IS NOT NULL);
            INSERT INTO search (search, rank) VALUES ('merge', -100)";
        // Each of these does a little, and says whether there is more to do.
        const STEPS: [&str; 2] = [
            "SELECT -total_changes(); INSERT INTO search (search, rank) VALUES ('merge', 100); SELECT total_changes() - 1",
            "PRAGMA incremental_vacuum(500); SELECT freelist_count FROM pragma_freelist_count",
        ];
        let writer = &self.database()?.writer;
        let clear = async |connection: &mut sqlx::SqliteConnection, known: &mut Known| {
            *known = Default::default();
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
        sqlx::raw_sql("PRAGMA wal_checkpoint(truncate)").execute(writer.lock().await.connection()?).await?;
        Ok(())
    }
}
