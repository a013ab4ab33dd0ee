//! Figures for each tool, from the summary tables alone.

use std::collections::BTreeMap;

use chrono::SecondsFormat;
use sqlx::{QueryBuilder, Sqlite};

use super::Store;
use super::database::Fault;
use super::filter::quote;
use crate::api::{Result, Span, Stats, Time, ToolStats};
use crate::report::Timings;
use crate::{json, origin};

const SPANS: i64 = 24;
const MINUTE: i64 = 60_000;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

impl Store {
    pub async fn stats(&self, op: Stats) -> Result<Vec<ToolStats>> {
        let origins = op.origin.map(|typed| origin::candidates(&typed).unwrap_or(vec![typed]));
        self.run(async move |store| {
            let mut snapshot = store.snapshot().await?;
            let origins = origins.as_ref().map(serde_json::to_string).transpose()?;
            let in_scope = |mut sql: QueryBuilder<Sqlite>| {
                sql.push(" FROM tools WHERE true");
                if let Some(origins) = &origins {
                    sql.push(" AND origin IN (SELECT value FROM json_each(").push_bind(origins).push("))");
                }
                if let Some(tool) = &op.tool {
                    sql.push(" AND name = ").push_bind(tool);
                }
                sql
            };

            let minutes = format!("SELECT start FROM periods WHERE tool = id AND length = {MINUTE} AND calls > 0");
            let extent = format!("SELECT min(({minutes} ORDER BY 1)), max(({minutes} ORDER BY 1 DESC))");
            let extent = in_scope(QueryBuilder::new(extent)).build_query_as().fetch_one(&mut *snapshot).await?;
            let (Some(first), Some(last)) = extent else { return Ok(Vec::new()) };
            let axis = Axis::over(first, last);

            let mut figures = QueryBuilder::new(
                "SELECT origin, name,
                    (SELECT json_group_array(json_array(bin, calls, total)) FROM timings WHERE tool = id AND calls > 0),
                    (SELECT json_group_array(json_array(start, calls, errors)) FROM periods
                        WHERE tool = id AND calls > 0 AND length = ",
            );
            figures.push_bind(axis.period).push(")");
            let rows = in_scope(figures).build_query_as().fetch_all(&mut *snapshot).await?;
            snapshot.commit().await?;
            let mut all = rows.into_iter().map(|row| tool_stats(row, &axis)).collect::<Result<Vec<_>, _>>()?;
            all.retain(|tool| tool.calls > 0);
            all.sort_by(|a, b| (b.calls, &a.origin, &a.tool).cmp(&(a.calls, &b.origin, &b.tool)));
            Ok(all)
        })
        .await
    }
}

/// The time axis, which all plots of a reply share so that tools can be compared.
struct Axis {
    start: i64,
    span: i64,
    /// The longest stored period that divides a span.
    period: i64,
}

impl Axis {
    fn over(first: i64, last: i64) -> Self {
        let minutes = [1, 2, 5, 10, 15, 30].map(|minutes| (minutes * MINUTE, MINUTE));
        let hours = [1, 2, 3, 6, 12].map(|hours| (hours * HOUR, HOUR));
        let mut choices = minutes.into_iter().chain(hours).chain((1..).map(|days| (days * DAY, DAY)));
        let fits = |(span, _): &(i64, i64)| last.div_euclid(*span) - first.div_euclid(*span) < SPANS;
        let (span, period) = choices.find(fits).expect("the choices are endless");
        Self { start: (last.div_euclid(span) + 1 - SPANS) * span, span, period }
    }

    fn time(&self, index: i64) -> Time {
        Time::from_timestamp_millis(self.start + index * self.span).unwrap_or_default()
    }
}

fn tool_stats(
    (origin, tool, bins, periods): (String, String, String, String),
    axis: &Axis,
) -> Result<ToolStats, Fault> {
    let bins: Vec<(i64, u64, f64)> = json::parse_bounded(&bins)?;
    let timings =
        Timings(bins.into_iter().map(|(bin, calls, total)| (bin, (calls, total))).collect::<BTreeMap<_, _>>());
    let stamp = |index| axis.time(index).to_rfc3339_opts(SecondsFormat::Secs, true);
    let span = |index| {
        let filter = format!(
            "origin:{} tool:{} since:{} until:{} -is:edited,made-up",
            quote(&origin),
            quote(&tool),
            stamp(index),
            stamp(index + 1)
        );
        Span { start: axis.time(index), calls: 0, errors: 0, filter }
    };
    let mut plot: Vec<_> = (0..SPANS).map(span).collect();
    for (start, calls, errors) in json::parse_bounded::<Vec<(i64, u64, u64)>>(&periods)? {
        let span = &mut plot[((start - axis.start) / axis.span).clamp(0, SPANS - 1) as usize];
        span.calls += calls;
        span.errors += errors;
    }
    Ok(ToolStats {
        calls: plot.iter().map(|span| span.calls).sum(),
        errors: plot.iter().map(|span| span.errors).sum(),
        median_ms: timings.median(),
        p95_ms: timings.p95(),
        origin,
        tool,
        plot,
    })
}
