//! Completing a filter as it is typed.

use super::Store;
use super::filter::{self, FIELDS, MARKS, STATUSES, Token, quote};
use crate::api::{Complete, Completion, Result};

const MAX_COMPLETIONS: usize = 30;
const CALLERS: [(&str, &str); 3] =
    [("user", "You, by hand"), ("agent", "Through webmcp mcp or --as-agent"), ("other", "Any other caller")];
const AGES: [(&str, &str); 4] =
    [("5m", "Five minutes ago"), ("1h", "An hour ago"), ("1d", "A day ago"), ("7d", "A week ago")];
const DURATIONS: [(&str, &str); 4] = [("100ms", ""), ("500ms", ""), ("1s", ""), ("5s", "")];

impl Store {
    pub async fn complete(&self, op: Complete) -> Result<Vec<Completion>> {
        let is_being_typed = |token: &Token| token.unclosed || !token.text.ends_with(char::is_whitespace);
        let token = filter::tokens(&op.filter).last().filter(is_being_typed).unwrap_or_default();
        let before = &op.filter[..op.filter.len() - token.text.len()];
        let before = format!("{before}{}", if token.negated { "-" } else { "" });
        let Some(field) = token.field.map(str::to_lowercase) else {
            let typed = token.value.to_lowercase();
            let fields = FIELDS.iter().filter(|(field, _)| !token.quoted && field.starts_with(&typed));
            let offer = |(field, hint): &(&str, &str)| Completion {
                label: format!("{field}:"),
                hint: (*hint).into(),
                filter: format!("{before}{field}:"),
            };
            return Ok(fields.map(offer).collect());
        };
        let listed = if token.quoted { 0 } else { token.value.rfind(',').map_or(0, |comma| comma + 1) };
        let (earlier, typed) = token.value.split_at(listed);
        let typed = typed.to_lowercase();

        let mut values = self.values_of(&field).await?;
        values.retain(|(value, _)| value.to_lowercase().contains(&typed) && (listed == 0 || quote(value) == **value));
        values.sort_by_key(|(value, _)| !value.to_lowercase().starts_with(&typed));
        let offer = |(value, hint): (String, String)| Completion {
            label: format!("{field}:{value}"),
            hint,
            filter: format!("{before}{field}:{earlier}{} ", quote(&value)),
        };
        Ok(values.into_iter().take(MAX_COMPLETIONS).map(offer).collect())
    }

    /// The values that a field can take, each with a hint.
    async fn values_of(&self, field: &str) -> Result<Vec<(String, String)>> {
        let (fixed, column): (&[_], _) = match field {
            "origin" => (&[], Some("origin")),
            "tool" => (&[], Some("name")),
            "caller" => (&CALLERS, Some("caller_name")),
            "status" => (&STATUSES, None),
            "is" => (&MARKS.map(|(name, (_, hint))| (name, hint)), None),
            "since" | "until" => (&AGES, None),
            "slower" => (&DURATIONS, None),
            _ => (&[], None),
        };
        let mut values: Vec<_> = fixed.iter().map(|&(value, hint)| (value.to_owned(), hint.to_owned())).collect();
        if let Some(column) = column {
            let logged = sqlx::query_as(sqlx::AssertSqlSafe(format!(
                "SELECT {column}, format('%,d call%s', sum(calls), iif(sum(calls) = 1, '', 's'))
                FROM series JOIN tools ON tools.id = tool WHERE calls > 0 AND {column} IS NOT NULL
                GROUP BY 1 ORDER BY sum(calls) DESC"
            )));
            values
                .extend(self.run(async move |store| Ok(logged.fetch_all(&mut *store.snapshot().await?).await?)).await?);
        }
        Ok(values)
    }
}
