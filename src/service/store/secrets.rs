//! Reads the whole log for its secrets: a call that an export leaves out may name one that an exported call repeats.

use std::collections::HashMap;
use std::sync::Arc;

use futures::TryStreamExt;
use sqlx::Row;

use super::Store;
use crate::api::{Call, CallId, Definition, Result};
use crate::json;
use crate::redact::Secrets;

impl Store {
    /// Also returns the newest id that it read. It tells `progress` the share that is done.
    pub async fn secrets(&self, progress: impl Fn(f64) -> Result<()>) -> Result<(Secrets, CallId)> {
        const TOOLS: &str = "SELECT definitions.id, origin, json FROM (SELECT DISTINCT tool, definition FROM series)
            CROSS JOIN tools ON tools.id = tool CROSS JOIN definitions ON definitions.id = definition";
        // The newest come first, in case there are more secrets than room for them.
        const CALLS: &str = "SELECT calls.id, definition, body FROM calls CROSS JOIN series ON series.id = calls.series
            ORDER BY calls.id DESC";
        self.catch_up().await;
        let _export = self.0.exports.read().await;
        let scan = async {
            let mut connection = self.database()?.readers.acquire().await?.detach();
            sqlx::query("BEGIN").execute(&mut connection).await?;
            let (mut secrets, mut newest) = (Secrets::default(), 0);

            // A damaged row is passed over here. It is reported if the export includes it.
            let mut declaring = HashMap::<i64, Arc<Definition>>::new();
            let mut rows = sqlx::query(TOOLS).fetch(&mut connection);
            while let Some(row) = rows.try_next().await? {
                if let Ok(definition) = json::parse_bounded(row.try_get("json").unwrap_or_default())
                    && secrets.learn_tool(row.try_get("origin")?, &definition)
                {
                    declaring.insert(row.try_get("id")?, Arc::new(definition));
                }
            }
            drop(rows);

            let mut rows = sqlx::query(CALLS).fetch(&mut connection);
            while let Some(row) = rows.try_next().await? {
                let (id, body): (CallId, &str) = (row.try_get(0)?, row.try_get(2).unwrap_or_default());
                newest = newest.max(id);
                self.still_open()?;
                progress(1.0 - id as f64 / newest as f64)?;
                let definition = row.try_get::<Option<i64>, _>(1)?.and_then(|id| declaring.get(&id));
                if (definition.is_some() || Secrets::may_be_in(body))
                    && let Ok(call) = json::parse_bounded(body)
                {
                    secrets.learn(Call { definition: definition.cloned(), ..call });
                }
            }
            Ok((secrets, newest))
        };
        scan.await.map_err(|fault| self.report(fault))
    }
}
