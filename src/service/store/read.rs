//! Reading calls.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use sqlx::pool::PoolConnection;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, Sqlite, SqliteConnection};

use super::database::Fault;
use super::entry::Mark;
use super::selection::{ALL_IDS, Order, Selection};
use super::{Store, known};
use crate::api::*;
use crate::json;

const MAX_ROWS: u32 = 10_000;
/// A reply of whole calls ends with the one that takes it past this size.
const REPLY_BYTES: u64 = 4 << 20;

impl Store {
    pub async fn call(&self, id: CallId) -> Result<Call> {
        self.catch_up().await;
        // It is still there if the database is taking no calls.
        let queued = self.0.queue.lock().get(id);
        if let Some(call) = queued {
            return Ok(Arc::unwrap_or_clone(call));
        }
        let found = self.run(async move |store| calls(&mut *store.reader().await?, &[id], Order::OldestFirst).await);
        found.await?.pop().ok_or_else(|| {
            Error::not_found(format!(
                "The log has no call {id}. Choose one that it lists (in a terminal: `webmcp log`)."
            ))
        })
    }

    /// May return fewer calls than there are, but never none.
    pub async fn log(&self, query: LogQuery) -> Result<Vec<Call>> {
        self.run(async move |store| {
            let mut connection = store.reader().await?;
            let (ids, order) = page(&mut connection, &query).await?;
            calls(&mut connection, &ids, order).await
        })
        .await
    }

    pub async fn rows(&self, query: LogQuery) -> Result<Vec<CallRow>> {
        const ROWS: &str = "SELECT calls.id, started, duration, origin, name, caller_kind, caller_name, status, marks,
                input_preview, result_preview
            FROM json_each(?) AS ids CROSS JOIN calls ON calls.id = ids.value
            CROSS JOIN series ON series.id = calls.series CROSS JOIN tools ON tools.id = tool";
        self.run(async move |store| {
            let mut connection = store.reader().await?;
            let (ids, _) = page(&mut connection, &query).await?;
            let rows = sqlx::query(ROWS).bind(serde_json::to_string(&ids)?).fetch_all(&mut *connection).await?;
            rows.iter().map(call_row).collect()
        })
        .await
    }

    pub async fn count(&self, op: Count) -> Result<u64> {
        self.run(async move |store| {
            let mut connection = store.reader().await?;
            let selection = Selection::parse(&mut connection, &op.filter).await?;
            selection.count(&mut connection, op.at_most.unwrap_or(u64::MAX)).await
        })
        .await
    }

    /// The latest calls made here to an origin's tool under exactly this definition, newest first.
    pub async fn traffic(&self, origin: &str, definition: &Definition, limit: u32) -> Result<Vec<Sample>> {
        const TRAFFIC: &str = "SELECT latest.id, started, status, duration, marks, output_chars FROM (
                SELECT id FROM calls INDEXED BY calls_by_series WHERE series IN (
                    SELECT id FROM series WHERE tool = (SELECT id FROM tools WHERE origin = ? AND name = ?)
                        AND definition = (SELECT id FROM definitions WHERE digest = ?) AND NOT marks & ?
                ) ORDER BY id DESC LIMIT ?
            ) AS latest CROSS JOIN calls USING (id) CROSS JOIN series ON series.id = calls.series ORDER BY 1 DESC";
        let query = sqlx::query(TRAFFIC).bind(origin).bind(&definition.name).bind(known::digest(definition));
        let query = query.bind(Mark::Imported as i64).bind(limit);
        self.run(async move |store| query.fetch_all(&mut *store.reader().await?).await?.iter().map(sample).collect())
            .await
    }

    /// Visits the calls that match, oldest first, with the share of them that is done. Later calls are left out.
    pub async fn each(
        &self,
        filter: &str,
        only: Option<Vec<CallId>>,
        mut visit: impl FnMut(Call, f64) -> Result<()>,
    ) -> Result<()> {
        self.catch_up().await;
        let walk = async {
            let mut connection = self.database()?.readers.acquire().await?.detach();
            // One snapshot, whatever is recorded or forgotten meanwhile.
            sqlx::query("BEGIN").execute(&mut connection).await?;
            let selection = Selection::parse(&mut connection, filter).await?;
            let mut ranges = only.map_or(vec![ALL_IDS], |ids| ids.into_iter().map(|id| id..=id).collect());
            ranges.sort_by_key(|range| *range.start());
            ranges.dedup();
            let total = if ranges == [ALL_IDS] {
                selection.count(&mut connection, u64::MAX).await?
            } else {
                ranges.len() as u64
            };
            let mut done = 0.0;
            for range in ranges {
                let (mut next, last) = range.into_inner();
                loop {
                    self.still_open()?;
                    let ids = selection.ids(&mut connection, next..=last, Order::OldestFirst, 500).await?;
                    let calls = calls(&mut connection, &ids, Order::OldestFirst).await?;
                    let Some(newest) = calls.last() else { break };
                    next = newest.id + 1;
                    for call in calls {
                        done += 1.0;
                        visit(call, done / total as f64)?;
                    }
                }
            }
            Ok(())
        };
        walk.await.map_err(|fault| self.report(fault))
    }

    pub(super) async fn reader(&self) -> Result<PoolConnection<Sqlite>, Fault> {
        Ok(self.database()?.readers.acquire().await?)
    }

    pub(super) fn still_open(&self) -> Result<(), Fault> {
        if self.0.closing.is_cancelled() { Err(Fault::Closed) } else { Ok(()) }
    }
}

async fn page(connection: &mut SqliteConnection, query: &LogQuery) -> Result<(Vec<CallId>, Order), Fault> {
    let order = if query.after.is_some() { Order::OldestFirst } else { Order::NewestFirst };
    let within = query.after.unwrap_or(0).saturating_add(1)..=query.before.unwrap_or(CallId::MAX).saturating_sub(1);
    let selection = Selection::parse(connection, &query.filter).await?;
    Ok((selection.ids(connection, within, order, query.limit.min(MAX_ROWS) as usize).await?, order))
}

pub async fn unsettled(connection: &mut SqliteConnection) -> Result<Vec<Call>, Fault> {
    let selection = Selection::parse(connection, "status:asking,running").await?;
    let mut all: Vec<Call> = Vec::new();
    loop {
        let after = all.last().map_or(0, |call| call.id);
        let ids = selection.ids(connection, after + 1..=CallId::MAX, Order::OldestFirst, MAX_ROWS as usize).await?;
        if ids.is_empty() {
            return Ok(all);
        }
        all.extend(calls(connection, &ids, Order::OldestFirst).await?);
    }
}

/// As many of these calls as fit a reply, taken in the given order and returned oldest first.
async fn calls(connection: &mut SqliteConnection, ids: &[CallId], order: Order) -> Result<Vec<Call>, Fault> {
    const CALLS: &str = "SELECT body, definition FROM (
            SELECT calls.id, definition, sum(octet_length(body) + ifnull(octet_length(definitions.json), 0))
                OVER (ORDER BY calls.id * ?2 ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
            FROM json_each(?1) AS ids CROSS JOIN calls ON calls.id = ids.value
            CROSS JOIN series ON series.id = calls.series LEFT JOIN definitions ON definitions.id = definition
        ) CROSS JOIN calls USING (id) WHERE ifnull(bytes_before, 0) < ?3";
    let query =
        sqlx::query(CALLS).bind(serde_json::to_string(ids)?).bind(if order == Order::OldestFirst { 1 } else { -1 });
    let mut definitions: HashMap<i64, Option<Arc<Definition>>> = HashMap::new();
    let mut calls = Vec::new();
    for row in query.bind(REPLY_BYTES as i64).fetch_all(&mut *connection).await? {
        let mut call: Call = json::parse_bounded(row.try_get("body")?)?;
        if let Some(id) = row.try_get("definition")? {
            if let Entry::Vacant(place) = definitions.entry(id) {
                let text = sqlx::query_scalar("SELECT json FROM definitions WHERE id = ?").bind(id);
                let text: Option<String> = text.fetch_optional(&mut *connection).await?;
                place.insert(text.as_deref().map(json::parse_bounded).transpose()?);
            }
            call.definition = definitions[&id].clone();
        }
        calls.push(call);
    }
    calls.sort_by_key(|call| call.id);
    Ok(calls)
}

fn call_row(row: &SqliteRow) -> Result<CallRow, Fault> {
    let marks = row.try_get("marks")?;
    Ok(CallRow {
        id: row.try_get("id")?,
        started_at: Time::from_timestamp_millis(row.try_get("started")?).unwrap_or_default(),
        duration_ms: row.try_get("duration")?,
        origin: row.try_get("origin")?,
        tool: row.try_get("name")?,
        caller: Caller { kind: named(row, "caller_kind")?, name: row.try_get("caller_name")? },
        status: named(row, "status")?,
        input_preview: row.try_get("input_preview")?,
        result_preview: row.try_get("result_preview")?,
        broke_schema: Mark::BrokeSchema.is_in(marks),
        navigated: Mark::Navigated.is_in(marks),
        awaits_person: Mark::AwaitsPerson.is_in(marks),
        imported: Mark::Imported.is_in(marks),
    })
}

fn sample(row: &SqliteRow) -> Result<Sample, Fault> {
    let (marks, output_chars) = (row.try_get("marks")?, row.try_get::<u64, _>("output_chars")? as usize);
    Ok(Sample {
        id: row.try_get("id")?,
        started_at: Time::from_timestamp_millis(row.try_get("started")?).unwrap_or_default(),
        status: named(row, "status")?,
        duration_ms: row.try_get("duration")?,
        broke_schema: Mark::BrokeSchema.is_in(marks),
        output_chars,
        returned_nothing: output_chars == 0,
        navigated: Mark::Navigated.is_in(marks),
    })
}

fn named<T: DeserializeOwned>(row: &SqliteRow, column: &str) -> Result<T, Fault> {
    Ok(serde_json::from_value(row.try_get::<String, _>(column)?.into())?)
}
