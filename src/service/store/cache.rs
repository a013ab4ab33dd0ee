//! Finds or adds the rows that many calls share, definitions and series, and caches their ids.

use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::sync::{Arc, Weak};

use sha2::{Digest, Sha256};
use sqlx::SqliteConnection;

use super::database::Fault;
use super::entry::{Entry, SeriesKey};
use super::words::{self, MARKER};
use crate::api::Definition;
use crate::json::name_of;

const MAX_ENTRIES: usize = 4096;

#[derive(Default)]
pub struct RowCache {
    /// Keyed by address. The weak pointer keeps the address from being reused.
    definitions: HashMap<usize, (Weak<Definition>, i64)>,
    series: HashMap<(SeriesKey, Option<i64>), Series>,
}

struct Series {
    id: i64,
    /// Its tool, origin, caller and status, which are indexed with each of its calls.
    own_words: String,
    common_words: Vec<String>,
}

pub fn digest(definition: &Definition) -> Vec<u8> {
    Sha256::digest(serde_json::to_vec(definition).expect("a definition is JSON")).to_vec()
}

impl RowCache {
    pub fn is_full(&self) -> bool {
        self.series.len() + self.definitions.len() > MAX_ENTRIES
    }

    pub async fn find_definition(
        &mut self,
        connection: &mut SqliteConnection,
        definition: &Arc<Definition>,
    ) -> Result<Option<i64>, Fault> {
        let address = Arc::as_ptr(definition) as usize;
        if let Some((_, id)) = self.definitions.get(&address) {
            return Ok(Some(*id));
        }
        let find = sqlx::query_scalar("SELECT id FROM definitions WHERE digest = ?").bind(digest(definition));
        let id = find.fetch_optional(connection).await?;
        self.definitions.extend(id.map(|id| (address, (Arc::downgrade(definition), id))));
        Ok(id)
    }

    async fn definition(
        &mut self,
        connection: &mut SqliteConnection,
        definition: &Arc<Definition>,
    ) -> Result<i64, Fault> {
        if let Some(id) = self.find_definition(connection, definition).await? {
            return Ok(id);
        }
        let add = sqlx::query("INSERT INTO definitions (digest, json) VALUES (?, ?)").bind(digest(definition));
        Ok(add.bind(serde_json::to_string(definition)?).execute(connection).await?.last_insert_rowid())
    }

    /// Puts an entry in its series, and returns the series' id.
    pub async fn assign_series(&mut self, connection: &mut SqliteConnection, entry: &mut Entry) -> Result<i64, Fault> {
        let definition = match &entry.definition {
            Some(definition) => Some(self.definition(connection, definition).await?),
            None => None,
        };
        let series = match self.series.entry((entry.key.clone(), definition)) {
            Occupied(cached) => cached.into_mut(),
            Vacant(place) => place.insert(Series::find_or_add(connection, entry, definition).await?),
        };
        entry.words.push_str(&series.own_words);
        let before = series.common_words.len();
        series.common_words.retain(|words| entry.words.contains(words));
        if series.common_words.len() < before {
            let update = sqlx::query("UPDATE series SET common_words = ? WHERE id = ?");
            update.bind(series.common_words.join(MARKER)).bind(series.id).execute(connection).await?;
        }
        Ok(series.id)
    }
}

impl Series {
    async fn find_or_add(
        connection: &mut SqliteConnection,
        entry: &Entry,
        definition: Option<i64>,
    ) -> Result<Self, Fault> {
        const FIND_OR_ADD: &str = "
            INSERT OR IGNORE INTO tools (origin, name) VALUES (?1, ?2);
            INSERT INTO series (id, tool, definition, caller_kind, caller_name, status, marks, pace, common_words)
            SELECT (
                SELECT id FROM series WHERE tool = tools.id AND definition IS ?3 AND caller_kind = ?4
                    AND caller_name IS ?5 AND status = ?6 AND marks = ?7 AND pace IS ?8
            ), id, ?3, ?4, ?5, ?6, ?7, ?8, ?9 FROM tools WHERE origin = ?1 AND name = ?2
            ON CONFLICT DO UPDATE SET calls = calls RETURNING id, common_words";
        let Entry { key, words, .. } = entry;
        let own_words = words::of_series(key);
        let rows: Vec<(i64, String)> = sqlx::query_as(FIND_OR_ADD)
            .bind(&key.origin)
            .bind(&key.tool)
            .bind(definition)
            .bind(name_of(key.caller_kind))
            .bind(&key.caller_name)
            .bind(name_of(key.status))
            .bind(key.marks)
            .bind(key.duration_ceiling.map(|ms| ms as f64))
            .bind(
                words::common_candidates(&own_words)
                    .chain(words::common_candidates(words))
                    .collect::<Vec<_>>()
                    .join(MARKER),
            )
            .fetch_all(connection)
            .await?;
        let (id, common_words) = rows.first().ok_or(sqlx::Error::RowNotFound)?;
        let common_words = common_words.split(MARKER).map(str::to_owned).collect();
        Ok(Self { id: *id, own_words: format!("{own_words} {MARKER}{id}"), common_words })
    }
}
