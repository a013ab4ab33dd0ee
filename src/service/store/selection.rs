//! Finds the calls that match a filter, at a cost that does not grow with the log.
//!
//! Most terms pick rows of `series`, times pick rows of `blocks`, and words go to the full-text index. All three
//! yield calls in order of id, so a page is found without visiting the calls that do not match.

use std::ops::RangeInclusive;

use sqlx::{QueryBuilder, Sqlite, SqliteConnection};

use super::database::Fault;
use super::filter::{self, Ids, Term, Test};
use super::words::MARKER;
use crate::api::CallId;

pub const ALL_IDS: RangeInclusive<CallId> = 0..=CallId::MAX;
/// As in `tally.sql`.
const BLOCK_BITS: u32 = 10;
/// With more alternatives than this, listing them in a full-text query costs more than it saves.
const MAX_ALTERNATIVES: usize = 128;

type Sql = QueryBuilder<Sqlite>;

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    OldestFirst,
    NewestFirst,
}

pub struct Selection {
    terms: Vec<Term>,
    /// None if every series matches.
    series: Option<Vec<i64>>,
    calls_in_series: u64,
    /// Ascending, and not overlapping.
    ranges: Vec<RangeInclusive<CallId>>,
    search: Option<String>,
}

impl Selection {
    pub async fn parse(connection: &mut SqliteConnection, filter: &str) -> Result<Self, Fault> {
        Self::new(connection, filter::parse(filter, chrono::Utc::now())?).await
    }

    pub async fn new(connection: &mut SqliteConnection, terms: Vec<Term>) -> Result<Self, Fault> {
        let (series, calls_in_series) = series(connection, &terms).await?;
        let ranges = if calls_in_series == 0 { Vec::new() } else { ranges(connection, &terms).await? };
        let search = if ranges.is_empty() { None } else { search(connection, &terms, series.as_deref()).await? };
        Ok(Self { terms, series, calls_in_series, ranges, search })
    }

    pub async fn ids(
        &self,
        connection: &mut SqliteConnection,
        within: RangeInclusive<CallId>,
        order: Order,
        limit: usize,
    ) -> Result<Vec<CallId>, Fault> {
        let mut ranges: Vec<_> = self.ranges.iter().filter_map(|range| overlap(range, &within)).collect();
        if order == Order::OldestFirst {
            ranges.reverse();
        }
        let mut ids = Vec::new();
        while let Some(range) = ranges.pop().filter(|_| ids.len() < limit) {
            let mut sql = Sql::new("SELECT json_group_array(id) FROM (");
            self.push_query(&mut sql, range)?;
            sql.push(if order == Order::OldestFirst { " ORDER BY 1" } else { " ORDER BY 1 DESC" });
            sql.push(" LIMIT ").push_bind((limit - ids.len()) as i64).push(")");
            ids.extend(numbers(&sql.build_query_scalar::<String>().fetch_one(&mut *connection).await?)?);
        }
        ids.sort_unstable();
        Ok(ids)
    }

    pub async fn count(&self, connection: &mut SqliteConnection, at_most: u64) -> Result<u64, Fault> {
        let needs_calls =
            |test: &Test| matches!(test, Test::Since(_) | Test::Slower(_) | Test::Id(_) | Test::Words { .. });
        if !self.terms.iter().any(|term| needs_calls(&term.test)) {
            return Ok(self.calls_in_series.min(at_most));
        }
        let mut count = 0;
        for range in &self.ranges {
            let mut sql = Sql::new("SELECT count(*) FROM (");
            self.push_query(&mut sql, range.clone())?;
            sql.push(" LIMIT ").push_bind(i64::try_from(at_most - count).unwrap_or(i64::MAX)).push(")");
            count += sql.build_query_scalar::<u64>().fetch_one(&mut *connection).await?;
        }
        Ok(count)
    }

    /// The index to use is always named, as SQLite's own guess would scan the log for a filter that rarely matches.
    fn push_query(&self, sql: &mut Sql, range: RangeInclusive<CallId>) -> Result<(), Fault> {
        match (&self.search, &self.series) {
            (Some(search), _) => {
                sql.push("SELECT search.rowid AS id FROM search CROSS JOIN calls NOT INDEXED ON id = search.rowid");
                sql.push(" WHERE search MATCH ").push_bind(search).push(" AND search.rowid")
            }
            (None, Some(_)) => sql.push("SELECT id FROM calls INDEXED BY calls_by_series WHERE id"),
            (None, None) => sql.push("SELECT id FROM calls NOT INDEXED WHERE id"),
        };
        sql.push(" BETWEEN ").push_bind(*range.start()).push(" AND ").push_bind(*range.end());
        if let Some(series) = &self.series {
            sql.push(" AND series IN (SELECT value FROM json_each(")
                .push_bind(serde_json::to_string(series)?)
                .push("))");
        }
        for Term { negated, test } in &self.terms {
            match test {
                Test::Since(time) => sql.push(" AND (started >= ").push_bind(time),
                Test::Slower(duration) => sql.push(" AND (ifnull(duration, -1) > ").push_bind(duration),
                _ => continue,
            };
            sql.push(if *negated { ") IS false" } else { ")" });
        }
        Ok(())
    }
}

/// Appends `AND (a OR b …`. The caller closes the bracket.
fn any<'s, T>(sql: &'s mut Sql, items: &[T], push_item: impl Fn(&mut Sql, &T)) -> &'s mut Sql {
    sql.push(" AND (false");
    for item in items {
        push_item(sql.push(" OR "), item);
    }
    sql
}

async fn series(connection: &mut SqliteConnection, terms: &[Term]) -> Result<(Option<Vec<i64>>, u64), Fault> {
    if terms.is_empty() {
        return Ok((None, sqlx::query_scalar("SELECT ifnull(sum(calls), 0) FROM series").fetch_one(connection).await?));
    }
    let mut sql = Sql::new(
        "SELECT json_group_array(series.id), ifnull(sum(calls), 0), (SELECT sum(calls) FROM series)
        FROM tools CROSS JOIN series ON tool = tools.id WHERE calls > 0",
    );
    for Term { negated, test } in terms {
        match test {
            Test::Origin(globs) => any(&mut sql, globs, |sql, glob| _ = sql.push("origin GLOB ").push_bind(glob)),
            Test::Tool(globs) => any(&mut sql, globs, |sql, glob| _ = sql.push("name GLOB ").push_bind(glob)),
            Test::Status(names) => any(&mut sql, names, |sql, name| _ = sql.push("status = ").push_bind(*name)),
            Test::Is(marks) => any(&mut sql, marks, |sql, mark| _ = sql.push("marks & ").push_bind(*mark as i64)),
            Test::Caller(globs) => any(&mut sql, globs, |sql, glob| {
                // An agent that calls itself "user" is still an agent.
                let is_kind = matches!(glob.as_str(), "user" | "agent" | "other");
                sql.push(if is_kind { "caller_kind = " } else { "lower(ifnull(caller_name, '')) GLOB " })
                    .push_bind(glob);
            }),
            // These two rule out whole series; the calls of the others are tested one by one.
            Test::Slower(duration) => {
                let column = if *negated { "fastest" } else { "slowest" };
                sql.push(format_args!(" AND (ifnull({column}, -1) > ")).push_bind(duration)
            }
            Test::Words { words, whole } if *negated => sql
                .push(" AND (instr(common_words, ")
                .push_bind(format!("{words}{}", if *whole { " " } else { "" }))
                .push(") > 0"),
            _ => continue,
        };
        sql.push(if *negated { ") IS false" } else { ")" });
    }
    let (ids, calls, all_calls): (String, u64, Option<u64>) = sql.build_query_as().fetch_one(connection).await?;
    Ok((if Some(calls) == all_calls { None } else { Some(numbers(&ids)?) }, calls))
}

async fn ranges(connection: &mut SqliteConnection, terms: &[Term]) -> Result<Vec<RangeInclusive<CallId>>, Fault> {
    let (mut since, mut until, mut ranges) = (i64::MIN, i64::MAX, vec![ALL_IDS]);
    for Term { negated, test } in terms {
        match test {
            Test::Since(time) if *negated => until = until.min(*time),
            Test::Since(time) => since = since.max(*time),
            Test::Id(ids) if *negated => {
                for ids in resolve(connection, ids).await? {
                    ranges = intersect(&ranges, &[0..=ids.start() - 1, ids.end() + 1..=CallId::MAX]);
                }
            }
            Test::Id(ids) => ranges = intersect(&ranges, &merge(resolve(connection, ids).await?)),
            _ => {}
        }
    }
    if (since, until) != (i64::MIN, i64::MAX) {
        let blocks = sqlx::query_scalar("SELECT json_group_array(id) FROM blocks WHERE latest >= ? AND earliest < ?");
        let blocks: String = blocks.bind(since).bind(until).fetch_one(connection).await?;
        let blocks = numbers(&blocks)?.into_iter().map(|block| block << BLOCK_BITS..=((block + 1) << BLOCK_BITS) - 1);
        ranges = intersect(&ranges, &merge(blocks.collect()));
    }
    Ok(ranges)
}

async fn resolve(connection: &mut SqliteConnection, all: &[Ids]) -> Result<Vec<RangeInclusive<CallId>>, Fault> {
    let mut ranges = Vec::new();
    for ids in all {
        match ids {
            Ids::Range(range) => ranges.push(range.clone()),
            Ids::Uid(uid) => {
                let id = sqlx::query_scalar("SELECT id FROM calls WHERE uid = ?").bind(uid);
                ranges.extend(id.fetch_optional(&mut *connection).await?.map(|id| id..=id));
            }
        }
    }
    Ok(ranges)
}

fn overlap(a: &RangeInclusive<CallId>, b: &RangeInclusive<CallId>) -> Option<RangeInclusive<CallId>> {
    Some(*a.start().max(b.start())..=*a.end().min(b.end())).filter(|range| !range.is_empty())
}

fn intersect(these: &[RangeInclusive<CallId>], those: &[RangeInclusive<CallId>]) -> Vec<RangeInclusive<CallId>> {
    these.iter().flat_map(|this| those.iter().filter_map(|that| overlap(this, that))).collect()
}

pub fn merge(mut ranges: Vec<RangeInclusive<CallId>>) -> Vec<RangeInclusive<CallId>> {
    ranges.sort_by_key(|range| *range.start());
    ranges.dedup_by(|next, kept| {
        let touches = *next.start() <= kept.end().saturating_add(1);
        if touches {
            *kept = *kept.start()..=*kept.end().max(next.end());
        }
        touches
    });
    ranges
}

/// The query for the full-text index, if the filter has words.
async fn search(
    connection: &mut SqliteConnection,
    terms: &[Term],
    series: Option<&[i64]>,
) -> Result<Option<String>, Fault> {
    let (mut wanted, mut unwanted) = (Vec::new(), String::new());
    for term in terms {
        let Test::Words { words, whole } = &term.test else { continue };
        let phrase = if *whole { format!("\"{words}\"") } else { phrases_that_start(connection, words).await? };
        if term.negated { unwanted += &format!(" NOT ({phrase})") } else { wanted.push(phrase) }
    }
    if wanted.is_empty() && unwanted.is_empty() {
        return Ok(None);
    }
    if let Some(series) = series.filter(|series| (1..=MAX_ALTERNATIVES).contains(&series.len())) {
        wanted.push(series.iter().map(|id| format!("{MARKER}{id}")).collect::<Vec<_>>().join(" OR "));
    }
    let wanted = if wanted.is_empty() { MARKER.to_string() } else { wanted.join(") AND (") };
    Ok(Some(format!("(({wanted})){unwanted}")))
}

/// Expands the last word to each indexed word that starts with it. The index's own prefix search reads every match first.
async fn phrases_that_start(connection: &mut SqliteConnection, words: &str) -> Result<String, Fault> {
    const ENDINGS: &str = "WITH RECURSIVE found (word) AS (
            SELECT (SELECT term FROM vocabulary WHERE term >= ?1 LIMIT 1)
            UNION ALL SELECT (SELECT term FROM vocabulary WHERE term >= word || ' ' LIMIT 1) FROM found
            WHERE substr(word, 1, length(?1)) = ?1 LIMIT ?2
        ) SELECT word FROM found WHERE substr(word, 1, length(?1)) = ?1";
    let (before, last) = words.rsplit_once(' ').unwrap_or_default();
    // The index drops accents, so only a plain word is sure to be spelt there as it is here.
    if last.is_ascii() {
        let endings = sqlx::query_scalar(ENDINGS).bind(last).bind(MAX_ALTERNATIVES as i64);
        let endings: Vec<String> = endings.fetch_all(connection).await?;
        if endings.len() < MAX_ALTERNATIVES {
            let others = endings.iter().filter(|ending| *ending != last);
            return Ok(others.fold(format!("\"{words}\""), |all, ending| format!("{all} OR \"{before} {ending}\"")));
        }
    }
    Ok(format!("\"{words}\" *"))
}

/// Lists of ids cross from SQLite as one JSON array, which is far quicker than a row for each.
fn numbers(array: &str) -> serde_json::Result<Vec<i64>> {
    crate::json::parse_bounded(array)
}
