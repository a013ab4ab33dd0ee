//! The calls of an export, in one snapshot of the log, whatever is recorded or forgotten meanwhile.

use sqlx::SqliteConnection;
use tokio::sync::RwLockReadGuard;

use super::Store;
use super::database::Fault;
use super::filter::{self, Ids, Term, Test};
use super::read::{self, Record};
use super::selection::{Order, Selection};
use crate::api::{Call, CallId, Result};

const CALLS_PER_STEP: usize = 500;

pub struct ExportedCalls<'a> {
    pub(super) store: &'a Store,
    pub(super) connection: SqliteConnection,
    pub(super) selection: Selection,
    _export: RwLockReadGuard<'a, ()>,
}

impl Store {
    /// The calls that match the filter, and are among `only` if that is given.
    pub async fn export(&self, filter: &str, only: Option<Vec<CallId>>) -> Result<ExportedCalls<'_>> {
        let mut terms = filter::parse(filter, chrono::Utc::now())?;
        let only = only.map(|ids| ids.into_iter().map(|id| Ids::Range(id..=id)).collect());
        terms.extend(only.map(|ids| Term { negated: false, test: Test::Id(ids) }));
        self.catch_up().await;
        let _export = self.0.exports.read().await;
        let begin = async {
            let mut connection = self.database()?.readers.acquire().await?.detach();
            sqlx::query("BEGIN").execute(&mut connection).await?;
            let selection = Selection::new(&mut connection, terms).await?;
            Ok(ExportedCalls { store: self, connection, selection, _export })
        };
        begin.await.map_err(|fault| self.report(fault))
    }
}

impl ExportedCalls<'_> {
    /// Visits the calls, oldest first, with the share of them that is done.
    /// Returns the ids of the damaged ones, which it passes over.
    pub async fn each(mut self, mut visit: impl FnMut(Call, f64) -> Result<()>) -> Result<Vec<CallId>> {
        let store = self.store;
        let walk = async {
            let total = self.selection.count(&mut self.connection, u64::MAX).await?;
            let (mut next, mut done, mut damaged) = (0, 0.0, Vec::new());
            loop {
                let ids = self.ids_from(next, CALLS_PER_STEP).await?;
                let calls = read::calls(&mut self.connection, &ids, Order::OldestFirst).await?;
                let Some(newest) = calls.last() else { return Ok(damaged) };
                next = newest.call.id + 1;
                for Record { call, is_damaged } in calls {
                    done += 1.0;
                    if is_damaged { damaged.push(call.id) } else { visit(call, done / total as f64)? }
                }
            }
        };
        walk.await.map_err(|fault| store.report(fault))
    }

    pub(super) async fn ids_from(&mut self, first: CallId, limit: usize) -> Result<Vec<CallId>, Fault> {
        self.store.still_open()?;
        self.selection.ids(&mut self.connection, first..=CallId::MAX, Order::OldestFirst, limit).await
    }
}
