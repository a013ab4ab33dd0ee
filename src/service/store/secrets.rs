//! Gathers the secrets for an export. An exported call may repeat one that another call names, so other calls are read
//! too, but only a bounded number for each exported one: the cost follows the export and not the log.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use futures::TryStreamExt;
use sqlx::Row;

use super::database::Fault;
use super::export::ExportedCalls;
use super::selection::merge;
use crate::api::{Call, CallId, Definition, Result};
use crate::json;
use crate::redact::Secrets;

/// So many ids on either side of an exported call are read, whatever their origin.
const NEARBY_IDS: CallId = 250;
/// Beyond those, so many of each tool's calls are read on either side. A rare sign-in is found however old it is.
const CALLS_PER_TOOL: i64 = 25;
const IDS_PER_STEP: usize = 10_000;

type Ranges = Vec<RangeInclusive<CallId>>;

/// The calls in `?1`, a JSON array of ranges.
macro_rules! calls_in_ranges {
    () => {
        "json_each(?1) AS ranges
        CROSS JOIN calls NOT INDEXED ON calls.id BETWEEN ranges.value ->> 'start' AND ranges.value ->> 'end'
        CROSS JOIN series ON series.id = calls.series"
    };
}

impl ExportedCalls<'_> {
    /// Tells `progress`, for each call that it reads, the share that is done.
    pub async fn secrets(&mut self, progress: impl FnMut(f64) -> Result<()>) -> Result<Secrets> {
        let store = self.store;
        let gather = async {
            let nearby = self.nearby_ranges().await?;
            let farther = self.farther_calls(&nearby).await?.into_iter().map(|id| id..=id);
            self.learn(&merge(farther.chain(nearby).collect()), progress).await
        };
        gather.await.map_err(|fault| store.report(fault))
    }

    /// The exported calls and those around them, in ascending order.
    async fn nearby_ranges(&mut self) -> Result<Ranges, Fault> {
        let mut ranges = Ranges::new();
        let mut next = 0;
        loop {
            let ids = self.ids_from(next, IDS_PER_STEP).await?;
            let Some(last) = ids.last() else { return Ok(merge(ranges)) };
            next = last + 1;
            ranges.extend(merge(ids.iter().map(|id| (id - NEARBY_IDS).max(1)..=id + NEARBY_IDS).collect()));
        }
    }

    /// For each tool of the ranges' origins, its first and last calls in each gap that the ranges leave in the log.
    async fn farther_calls(&mut self, ranges: &Ranges) -> Result<Vec<CallId>, Fault> {
        macro_rules! end_of_gaps {
            ($order:literal) => {
                concat!(
                    "SELECT found.id FROM json_each(?2) AS gaps CROSS JOIN related CROSS JOIN calls AS found
                    ON found.id IN (
                        SELECT id FROM calls INDEXED BY calls_by_series
                        WHERE series IN (SELECT id FROM series WHERE tool = related.id)
                            AND id BETWEEN gaps.value ->> 'start' AND gaps.value ->> 'end'
                        ORDER BY id ",
                    $order,
                    " LIMIT ?3)"
                )
            };
        }
        const FARTHER: &str = concat!(
            "WITH related AS MATERIALIZED (SELECT id FROM tools WHERE origin IN (
                SELECT origin FROM tools WHERE id IN (SELECT tool FROM ",
            calls_in_ranges!(),
            "))) ",
            end_of_gaps!("ASC"),
            " UNION ",
            end_of_gaps!("DESC"),
        );
        let newest = sqlx::query_scalar("SELECT ifnull(max(id), 0) FROM calls").fetch_one(&mut self.connection).await?;
        let starts = [1].into_iter().chain(ranges.iter().map(|range| range.end() + 1));
        let ends = ranges.iter().map(|range| range.start() - 1).chain([newest]);
        let gaps: Ranges = starts.zip(ends).map(|(start, end)| start..=end).filter(|gap| !gap.is_empty()).collect();
        let query =
            sqlx::query_scalar(FARTHER).bind(serde_json::to_string(ranges)?).bind(serde_json::to_string(&gaps)?);
        Ok(query.bind(CALLS_PER_TOOL).fetch_all(&mut self.connection).await?)
    }

    /// A damaged row is passed over here. It is reported if the export includes it.
    async fn learn(&mut self, ranges: &Ranges, mut progress: impl FnMut(f64) -> Result<()>) -> Result<Secrets, Fault> {
        const DEFINITIONS: &str = concat!(
            "SELECT definitions.id, origin, json FROM (SELECT DISTINCT tool, definition FROM ",
            calls_in_ranges!(),
            ") CROSS JOIN tools ON tools.id = tool CROSS JOIN definitions ON definitions.id = definition"
        );
        const CALLS: &str = "SELECT definition, body FROM calls CROSS JOIN series ON series.id = calls.series
            WHERE calls.id BETWEEN ? AND ? ORDER BY calls.id DESC";
        let (mut secrets, mut declaring) = (Secrets::default(), HashMap::<i64, Arc<Definition>>::new());
        let mut rows = sqlx::query(DEFINITIONS).bind(serde_json::to_string(ranges)?).fetch(&mut self.connection);
        while let Some(row) = rows.try_next().await? {
            if let Ok(definition) = json::parse_bounded(row.try_get("json").unwrap_or_default())
                && secrets.learn_tool(row.try_get("origin")?, &definition)
            {
                declaring.insert(row.try_get("id")?, Arc::new(definition));
            }
        }
        drop(rows);

        let (total, mut done) = (ranges.iter().map(|range| range.end() - range.start() + 1).sum::<CallId>(), 0.0);
        // The newest come first, in case there are more secrets than room for them.
        for range in ranges.iter().rev() {
            let mut rows = sqlx::query(CALLS).bind(range.start()).bind(range.end()).fetch(&mut self.connection);
            while let Some(row) = rows.try_next().await? {
                self.store.still_open()?;
                done += 1.0;
                progress(done / total as f64)?;
                let body: &str = row.try_get("body").unwrap_or_default();
                let definition = row.try_get::<Option<i64>, _>("definition")?.and_then(|id| declaring.get(&id));
                if (definition.is_some() || Secrets::may_be_in(body))
                    && let Ok(call) = json::parse_bounded(body)
                {
                    secrets.learn(Call { definition: definition.cloned(), ..call });
                }
            }
        }
        Ok(secrets)
    }
}
