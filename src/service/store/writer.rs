//! The one connection that writes.

use std::sync::Arc;
use std::time::Instant;

use sqlx::{Connection, QueryBuilder, SqliteConnection};

use super::cache::RowCache;
use super::database::Fault;
use super::entry::{self, Entry, Mark};
use super::rate_limit::{RateLimits, previews_of};
use super::read;
use crate::api::{Call, CallId};
use crate::report::Timings;

/// SQLite takes 32,766 values in a statement.
const ROWS_PER_STATEMENT: usize = 2000;

pub struct Writer {
    connection: Option<SqliteConnection>,
    cache: RowCache,
    pub rate_limits: RateLimits,
}

impl Writer {
    pub fn new(connection: SqliteConnection) -> Self {
        Self { connection: Some(connection), cache: RowCache::default(), rate_limits: RateLimits::default() }
    }

    pub fn connection(&mut self) -> Result<&mut SqliteConnection, Fault> {
        self.connection.as_mut().ok_or(Fault::Closed)
    }

    pub async fn close(&mut self) {
        if let Some(connection) = self.connection.take() {
            _ = connection.close().await;
        }
    }

    pub async fn transaction<T>(
        &mut self,
        work: impl AsyncFnOnce(&mut SqliteConnection, &mut RowCache) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let connection = self.connection.as_mut().ok_or(Fault::Closed)?;
        // By hand, as sqlx loses count of its transactions when a full disk makes SQLite roll one back.
        sqlx::query("BEGIN IMMEDIATE").execute(&mut *connection).await?;
        let done = async {
            let done = work(connection, &mut self.cache).await?;
            sqlx::query("COMMIT").execute(&mut *connection).await?;
            Ok(done)
        };
        let done = done.await;
        if done.is_err() {
            _ = sqlx::query("ROLLBACK").execute(connection).await;
        }
        if done.is_err() || self.cache.is_full() {
            self.cache = RowCache::default();
        }
        done
    }

    /// Finishes a migration, by storing the calls that it listed again.
    pub async fn update_outdated(&mut self) -> Result<(), Fault> {
        let ids: Vec<CallId> =
            sqlx::query_scalar("SELECT id FROM outdated_calls").fetch_all(self.connection()?).await?;
        if ids.is_empty() {
            return Ok(());
        }
        self.transaction(async |connection, cache| {
            for id in ids {
                let Some(call) = read::intact_call(connection, id).await? else { continue };
                remove(connection, &[id]).await?;
                insert(connection, cache, vec![Entry::new(&call, entry::body(&call))]).await?;
            }
            sqlx::query("DELETE FROM outdated_calls").execute(connection).await?;
            Ok(())
        })
        .await
    }

    /// Stores calls, replacing their earlier states.
    pub async fn record(&mut self, calls: &[Arc<Call>]) -> Result<(), Fault> {
        let (mut rate_limits, now) = (self.rate_limits.clone(), Instant::now());
        self.transaction(async |connection, cache| {
            remove(connection, &calls.iter().map(|call| call.id).collect::<Vec<_>>()).await?;
            let mut entries = Vec::with_capacity(calls.len());
            for call in calls {
                let body = entry::body(call);
                let mut bytes = body.len();
                if let Some(definition) = &call.definition
                    && cache.find_definition(connection, definition).await?.is_none()
                {
                    bytes += serde_json::to_string(definition)?.len();
                }
                entries.push(if rate_limits.spend(&call.origin, bytes, now) {
                    Entry::new(call, body)
                } else {
                    let short = previews_of(call);
                    Entry::new(&short, entry::body(&short))
                });
            }
            insert(connection, cache, entries).await
        })
        .await?;
        self.rate_limits = rate_limits;
        Ok(())
    }
}

pub async fn insert(
    connection: &mut SqliteConnection,
    cache: &mut RowCache,
    mut entries: Vec<Entry>,
) -> Result<(), Fault> {
    for entries in entries.chunks_mut(ROWS_PER_STATEMENT) {
        let mut series = Vec::with_capacity(entries.len());
        for entry in entries.iter_mut() {
            series.push(cache.assign_series(connection, entry).await?);
        }
        let mut calls = QueryBuilder::new("INSERT INTO calls ");
        calls.push_values(entries.iter_mut().zip(series), |mut row, (entry, series)| {
            row.push_bind(entry.id).push_bind(series).push_bind(entry.started);
            row.push_bind(entry.duration).push_bind(entry.duration.map(Timings::bin));
            row.push_bind(std::mem::take(&mut entry.uid)).push_bind(entry.output_chars as i64);
            for text in [&mut entry.input_preview, &mut entry.result_preview, &mut entry.body] {
                row.push_bind(std::mem::take(text));
            }
        });
        calls.build().persistent(false).execute(&mut *connection).await?;
        tally(connection, &serde_json::to_string(&entries.iter().map(|entry| entry.id).collect::<Vec<_>>())?, 1)
            .await?;

        let mut search = QueryBuilder::new("INSERT INTO search (rowid, words) ");
        search.push_values(entries, |mut row, entry| {
            row.push_bind(entry.id).push_bind(std::mem::take(&mut entry.words));
        });
        search.build().persistent(false).execute(&mut *connection).await?;
    }
    Ok(())
}

/// Removes those of these calls that exist, and returns their number.
pub async fn remove(connection: &mut SqliteConnection, ids: &[CallId]) -> Result<u64, Fault> {
    let present = "SELECT json_group_array(id) FROM calls WHERE id IN (SELECT value FROM json_each(?))";
    let ids: String = sqlx::query_scalar(present).bind(serde_json::to_string(ids)?).fetch_one(&mut *connection).await?;
    if ids == "[]" {
        return Ok(0);
    }
    tally(connection, &ids, -1).await?;
    let unindex = "DELETE FROM search WHERE rowid IN (SELECT value FROM json_each(?))";
    sqlx::query(unindex).bind(&ids).execute(&mut *connection).await?;
    let delete = "DELETE FROM calls WHERE id IN (SELECT value FROM json_each(?))";
    Ok(sqlx::query(delete).bind(&ids).execute(connection).await?.rows_affected())
}

async fn tally(connection: &mut SqliteConnection, ids: &str, sign: i64) -> Result<(), Fault> {
    sqlx::query(include_str!("tally.sql")).bind(ids).bind(sign).bind(Mark::ALTERED_BY_USER).execute(connection).await?;
    Ok(())
}
