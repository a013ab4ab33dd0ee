//! Reading calls.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use sqlx::sqlite::SqliteRow;
use sqlx::{Row, Sqlite, SqliteConnection, Transaction};

use super::database::Fault;
use super::entry::Mark;
use super::selection::{Order, Selection};
use super::{Store, cache};
use crate::api::*;
use crate::{hidden, json};

const MAX_ROWS: u32 = 10_000;
/// A reply of whole calls ends with the one that takes it past this size.
const REPLY_BYTES: u64 = 4 << 20;

const ROWS: &str = "SELECT calls.id, uid, started, duration, origin, name, caller_kind, caller_name, status, marks,
        input_preview, result_preview
    FROM json_each(?) AS ids CROSS JOIN calls ON calls.id = ids.value
    CROSS JOIN series ON series.id = calls.series CROSS JOIN tools ON tools.id = tool";

pub struct Record {
    pub call: Call,
    /// Its JSON cannot be read, so `call` has only what the other columns say.
    pub is_damaged: bool,
}

impl Store {
    pub async fn call(&self, id: CallId) -> Result<Call> {
        self.catch_up().await;
        // It is still there if the database is taking no calls.
        let queued = self.0.queue.lock().get(id);
        if let Some(call) = queued {
            return Ok(Arc::unwrap_or_clone(call));
        }
        let found = self.run(async move |store| calls(&mut *store.snapshot().await?, &[id], Order::OldestFirst).await);
        match found.await?.pop() {
            Some(Record { is_damaged: true, .. }) => Err(Error::failed(damage_notice(id))),
            Some(record) => Ok(record.call),
            None => Err(Error::not_found(format!(
                "The log has no call {id}. Choose one that it lists (in a terminal: `webmcp log`)."
            ))),
        }
    }

    /// May return fewer calls than there are, but never none.
    pub async fn log(&self, query: LogQuery) -> Result<Vec<Call>> {
        self.run(async move |store| {
            let mut connection = store.snapshot().await?;
            let (ids, order) = page(&mut connection, &query).await?;
            Ok(calls(&mut connection, &ids, order).await?.into_iter().map(|record| record.call).collect())
        })
        .await
    }

    pub async fn rows(&self, query: LogQuery) -> Result<Vec<CallRow>> {
        self.run(async move |store| {
            let mut connection = store.snapshot().await?;
            let (ids, _) = page(&mut connection, &query).await?;
            let rows = sqlx::query(ROWS).bind(serde_json::to_string(&ids)?).fetch_all(&mut *connection).await?;
            rows.iter().map(|row| call_row(row).map(reveal_hidden)).collect()
        })
        .await
    }

    pub async fn count(&self, op: Count) -> Result<u64> {
        self.run(async move |store| {
            let mut connection = store.snapshot().await?;
            let selection = Selection::parse(&mut connection, &op.filter).await?;
            selection.count(&mut connection, op.at_most.unwrap_or(u64::MAX)).await
        })
        .await
    }

    /// The latest calls made here to an origin's tool under exactly this definition, newest first.
    /// Those that the user altered, or whose outcome is inferred, are left out.
    pub async fn traffic(&self, origin: &str, definition: &Definition, limit: u32) -> Result<Vec<Sample>> {
        const TRAFFIC: &str = "SELECT latest.id, started, status, duration, marks, output_chars FROM (
                SELECT id FROM calls INDEXED BY calls_by_series WHERE series IN (
                    SELECT id FROM series WHERE tool = (SELECT id FROM tools WHERE origin = ? AND name = ?)
                        AND definition = (SELECT id FROM definitions WHERE digest = ?) AND NOT marks & ?
                ) ORDER BY id DESC LIMIT ?
            ) AS latest CROSS JOIN calls USING (id) CROSS JOIN series ON series.id = calls.series ORDER BY 1 DESC";
        let query = sqlx::query(TRAFFIC).bind(origin).bind(&definition.name).bind(cache::digest(definition));
        let query = query.bind(Mark::Imported as i64 | Mark::Inferred as i64 | Mark::ALTERED_BY_USER).bind(limit);
        self.run(async move |store| query.fetch_all(&mut *store.snapshot().await?).await?.iter().map(sample).collect())
            .await
    }

    /// All queries on it see one state of the log. Without that, a call could settle between being matched and read.
    pub(super) async fn snapshot(&self) -> Result<Transaction<'static, Sqlite>, Fault> {
        Ok(self.database()?.readers.begin().await?)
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

pub async fn intact_call(connection: &mut SqliteConnection, id: CallId) -> Result<Option<Call>, Fault> {
    let record = calls(connection, &[id], Order::OldestFirst).await?.pop();
    Ok(record.filter(|record| !record.is_damaged).map(|record| record.call))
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
        all.extend(calls(connection, &ids, Order::OldestFirst).await?.into_iter().map(|record| record.call));
    }
}

/// As many of these calls as fit a reply, taken in the given order and returned oldest first.
pub async fn calls(connection: &mut SqliteConnection, ids: &[CallId], order: Order) -> Result<Vec<Record>, Fault> {
    const CALLS: &str = "SELECT id, body, definition FROM (
            SELECT calls.id, definition, sum(octet_length(body) + ifnull(octet_length(definitions.json), 0))
                OVER (ORDER BY calls.id * ?2 ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
            FROM json_each(?1) AS ids CROSS JOIN calls ON calls.id = ids.value
            CROSS JOIN series ON series.id = calls.series LEFT JOIN definitions ON definitions.id = definition
        ) CROSS JOIN calls USING (id) WHERE ifnull(bytes_before, 0) < ?3";
    let query =
        sqlx::query(CALLS).bind(serde_json::to_string(ids)?).bind(if order == Order::OldestFirst { 1 } else { -1 });
    let mut definitions: HashMap<i64, Option<Arc<Definition>>> = HashMap::new();
    let mut records = Vec::new();
    for row in query.bind(REPLY_BYTES as i64).fetch_all(&mut *connection).await? {
        let call_id: CallId = row.try_get("id")?;
        let mut call = parse_column::<Call>(&row, "body").filter(|call| call.id == call_id);
        if let Some(id) = row.try_get("definition")? {
            if let Entry::Vacant(place) = definitions.entry(id) {
                let find = sqlx::query("SELECT json FROM definitions WHERE id = ?").bind(id);
                place.insert(find.fetch_optional(&mut *connection).await?.and_then(|row| parse_column(&row, "json")));
            }
            call = call.zip(definitions[&id].clone()).map(|(call, it)| Call { definition: Some(it), ..call });
        }
        records.push(match call {
            Some(call) => Record { call, is_damaged: false },
            None => Record { call: from_columns(connection, call_id).await?, is_damaged: true },
        });
    }
    records.sort_by_key(|record| record.call.id);
    Ok(records)
}

fn parse_column<T: DeserializeOwned>(row: &SqliteRow, column: &str) -> Option<T> {
    json::parse_bounded(row.try_get(column).ok()?).ok()
}

async fn from_columns(connection: &mut SqliteConnection, id: CallId) -> Result<Call, Fault> {
    let row = sqlx::query(ROWS).bind(format!("[{id}]")).fetch_one(connection).await?;
    let CallRow { started_at, duration_ms, origin, tool, caller, status, .. } = call_row(&row)?;
    let uid = String::from_utf8_lossy(row.try_get("uid")?).into();
    let error = Some(CallError { message: damage_notice(id), stack: None });
    Ok(Call { id, uid, started_at, duration_ms, origin, tool, caller, status, error, ..Call::default() })
}

fn damage_notice(id: CallId) -> String {
    format!(
        "The stored record of call {id} is damaged, so its input and result are gone. `webmcp forget id:{id}` removes it."
    )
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
        input_preview: String::from_utf8_lossy(row.try_get("input_preview")?).into(),
        result_preview: String::from_utf8_lossy(row.try_get("result_preview")?).into(),
        broke_schema: Mark::BrokeSchema.is_in(marks),
        navigated: Mark::Navigated.is_in(marks),
        awaits_person: Mark::AwaitsPerson.is_in(marks),
        imported: Mark::Imported.is_in(marks),
        edited: Mark::Edited.is_in(marks),
        made_up: Mark::MadeUp.is_in(marks),
        inferred: Mark::Inferred.is_in(marks),
    })
}

/// A row is only ever shown, so its texts have their hidden characters escaped.
fn reveal_hidden(mut row: CallRow) -> CallRow {
    let texts = [&mut row.origin, &mut row.tool, &mut row.input_preview, &mut row.result_preview];
    for text in texts.into_iter().chain(&mut row.caller.name) {
        *text = hidden::visible(text).into_owned();
    }
    row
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
