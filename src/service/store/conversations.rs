//! Conversations with a model.

use sqlx::SqliteConnection;

use super::Store;
use super::database::Fault;
use crate::api::{CallId, Conversation, ConversationSummary, Error, ErrorCode, Result};
use crate::json;
use crate::text::clip;

/// The ids of the conversations that hold one of the calls in `?`, a JSON array.
macro_rules! holding_calls {
    () => {
        "SELECT conversation FROM conversation_calls WHERE call IN (SELECT value FROM json_each(?))"
    };
}

impl Store {
    pub async fn conversations(&self) -> Result<Vec<ConversationSummary>> {
        self.run(async move |store| {
            let list = sqlx::query_scalar("SELECT summary FROM conversations ORDER BY updated DESC, rowid DESC");
            let rows: Vec<String> = list.fetch_all(&mut *store.snapshot().await?).await?;
            rows.iter().map(|summary| Ok(json::parse_bounded(summary)?)).collect()
        })
        .await
    }

    pub async fn conversation(&self, id: String) -> Result<Conversation> {
        self.run(async move |store| {
            let mut snapshot = store.snapshot().await?;
            let id = whole_id(&mut snapshot, &id).await?;
            let read = sqlx::query_as("SELECT summary, transcript FROM conversations WHERE id = ?").bind(id);
            let (summary, transcript): (String, String) = read.fetch_one(&mut *snapshot).await?;
            Ok(Conversation { summary: json::parse_bounded(&summary)?, transcript: json::parse_bounded(&transcript)? })
        })
        .await
    }

    pub async fn save_conversation(&self, conversation: Conversation) -> Result<()> {
        self.run(async move |store| {
            let mut writer = store.database()?.writer.lock().await;
            writer.transaction(async |connection, _| save(connection, &conversation).await).await
        })
        .await?;
        (self.0.changed)();
        Ok(())
    }

    pub async fn delete_conversation(&self, id: String) -> Result<()> {
        self.run(async move |store| {
            {
                let mut writer = store.database()?.writer.lock().await;
                let connection = writer.connection()?;
                let id = whole_id(connection, &id).await?;
                sqlx::query("DELETE FROM conversations WHERE id = ?").bind(id).execute(&mut *connection).await?;
                sqlx::raw_sql("PRAGMA incremental_vacuum").execute(connection).await?;
            }
            (store.0.changed)();
            store.empty_wal("The conversation is deleted, but its text").await
        })
        .await
    }
}

async fn save(connection: &mut SqliteConnection, conversation: &Conversation) -> Result<(), Fault> {
    let Conversation { summary, transcript } = conversation;
    let stored = sqlx::query_scalar("SELECT revision FROM conversations WHERE id = ?").bind(&summary.id);
    match stored.fetch_optional(&mut *connection).await? {
        None if summary.revision != 1 => Err(Error::not_found("The conversation has been deleted. Start a new one.")),
        Some::<i64>(stored) if stored + 1 != i64::from(summary.revision) => Err(Error::new(
            ErrorCode::Refused,
            "The conversation has been continued elsewhere. Open it again to go on from there.",
        )),
        _ => Ok(()),
    }?;
    let write = sqlx::query("REPLACE INTO conversations VALUES (?, ?, ?, ?, ?)").bind(&summary.id);
    let write = write.bind(summary.revision).bind(summary.updated_at.timestamp_millis());
    let write = write.bind(serde_json::to_string(summary)?).bind(serde_json::to_string(transcript)?);
    write.execute(&mut *connection).await?;

    let link = sqlx::query("INSERT OR IGNORE INTO conversation_calls SELECT ?, value FROM json_each(?)");
    link.bind(&summary.id).bind(serde_json::to_string(&transcript.call_ids())?).execute(connection).await?;
    Ok(())
}

async fn whole_id(connection: &mut SqliteConnection, start: &str) -> Result<String, Fault> {
    let find = "SELECT id FROM conversations WHERE ?1 != '' AND substr(id, 1, length(?1)) = lower(?1) LIMIT 2";
    let ids: Vec<String> = sqlx::query_scalar(find).bind(start).fetch_all(connection).await?;
    let start = clip(start, 64);
    match <[String; 1]>::try_from(ids) {
        Ok([id]) => Ok(id),
        Err(none) if none.is_empty() => {
            Err(Error::not_found(format!("There is no conversation \"{start}\". It may have been deleted.")).into())
        }
        Err(_) => {
            Err(Error::bad_input(format!("Several conversations' ids start with \"{start}\". Give more.")).into())
        }
    }
}

pub async fn count_holding(connection: &mut SqliteConnection, calls: &[CallId]) -> Result<u64, Fault> {
    let count = sqlx::query_scalar(concat!("SELECT count(DISTINCT conversation) FROM (", holding_calls!(), ")"));
    let count: i64 = count.bind(serde_json::to_string(calls)?).fetch_one(connection).await?;
    Ok(count as u64)
}

pub async fn remove_holding(connection: &mut SqliteConnection, calls: &[CallId]) -> Result<(), Fault> {
    let delete = sqlx::query(concat!("DELETE FROM conversations WHERE id IN (", holding_calls!(), ")"));
    delete.bind(serde_json::to_string(calls)?).execute(connection).await?;
    Ok(())
}
