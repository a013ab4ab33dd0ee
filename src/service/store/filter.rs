//! The filter language: words and `field:value` terms, all of which must hold.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::time::Duration;

use chrono::{DateTime, Local, NaiveDate, NaiveDateTime, NaiveTime};

use super::entry::Mark;
use super::words;
use crate::api::{CallId, Error, Result, Time};
use crate::origin;

const MAX_BYTES: usize = 4096;
const MAX_VALUES: usize = 200;

pub const FIELDS: [(&str, &str); 9] = [
    ("origin", "The tool's origin"),
    ("tool", "The tool's name; * stands for anything"),
    ("status", "How the call settled"),
    ("caller", "user, agent, other or an agent's name"),
    ("is", "A mark on the call"),
    ("since", "Started at or after: 1h, 2027-01-31, 14:30"),
    ("until", "Started before: 1h, 2027-01-31, 14:30"),
    ("slower", "Took longer than: 500ms, 2s"),
    ("id", "One call or a range: 12, 12..20"),
];

pub const STATUSES: [(&str, &str); 8] = [
    ("ok", "Succeeded"),
    ("error", "Threw, or returned isError"),
    ("invalid", "Refused by the schema"),
    ("denied", "Refused by a rule or by you"),
    ("canceled", "Canceled or timed out"),
    ("lost", "Its page, browser or service went away"),
    ("running", "Under way"),
    ("asking", "Waits for your answer"),
];

pub const MARKS: [(&str, (Mark, &str)); 9] = [
    ("broke-schema", (Mark::BrokeSchema, "The input broke the schema")),
    ("navigated", (Mark::Navigated, "The page navigated")),
    ("waiting", (Mark::AwaitsPerson, "A form waits for a person")),
    ("imported", (Mark::Imported, "Came from a report")),
    ("replay", (Mark::Replay, "Repeats another call")),
    ("cut", (Mark::Cut, "Stored only in part")),
    ("edited", (Mark::Edited, "You changed its input in an ask")),
    ("made-up", (Mark::MadeUp, "You answered in the tool's place")),
    ("inferred", (Mark::Inferred, "Never answered; its page navigated")),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub negated: bool,
    pub test: Test,
}

/// A list holds if any of its items does.
#[derive(Clone, Debug, PartialEq)]
pub enum Test {
    /// Patterns for SQLite's `GLOB`, as are the names of tools and callers.
    Origin(Vec<String>),
    Tool(Vec<String>),
    Caller(Vec<String>),
    Status(Vec<&'static str>),
    Is(Vec<Mark>),
    /// Unix milliseconds. `until:` is its negation.
    Since(i64),
    Slower(f64),
    Id(Vec<Ids>),
    /// Words in a row. The last may be the start of a word, unless it is quoted or a number.
    Words {
        words: String,
        whole: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ids {
    Range(RangeInclusive<CallId>),
    Uid(String),
}

/// A term as it was typed.
#[derive(Debug, Default)]
pub struct Token<'a> {
    pub text: &'a str,
    pub negated: bool,
    pub field: Option<&'a str>,
    /// Without its quotes.
    pub value: String,
    /// In quotes, `*` and `,` are literal.
    pub quoted: bool,
    pub unclosed: bool,
}

pub fn tokens(mut filter: &str) -> impl Iterator<Item = Token<'_>> {
    std::iter::from_fn(move || {
        let text = Some(filter.trim_start()).filter(|text| !text.is_empty())?;
        let rest = text.strip_prefix('-');
        let mut token = Token { negated: rest.is_some(), ..Token::default() };
        let mut rest = rest.unwrap_or(text);
        if let Some((field, value)) = rest.split_once(':')
            && !field.is_empty()
            && field.chars().all(|letter| letter.is_ascii_alphabetic())
            && !value.starts_with("//")
        {
            (token.field, rest) = (Some(field), value);
        }
        let mut letters = rest.chars();
        while let Some(letter) = letters.next() {
            match letter {
                '"' | '“' | '”' => (token.quoted, token.unclosed) = (true, !token.unclosed),
                '\\' if token.unclosed => token.value.extend(letters.next()),
                _ if letter.is_whitespace() && !token.unclosed => break,
                _ => token.value.push(letter),
            }
        }
        filter = letters.as_str();
        token.text = &text[..text.len() - filter.len()];
        Some(token)
    })
}

/// Quotes a value, if a filter would otherwise not take it literally.
pub fn quote(value: &str) -> Cow<'_, str> {
    let special = |letter| matches!(letter, '"' | '“' | '”' | '\\');
    if !value.is_empty()
        && !value.contains(|letter: char| special(letter) || letter.is_whitespace() || "*,".contains(letter))
    {
        return value.into();
    }
    let escaped: String =
        value.chars().flat_map(|letter| special(letter).then_some('\\').into_iter().chain([letter])).collect();
    format!("\"{escaped}\"").into()
}

/// Whether the filter has terms, and a `-` before each of them.
pub fn only_excludes(filter: &str) -> bool {
    terms_of(filter).next().is_some() && terms_of(filter).all(|token| token.negated)
}

/// A lone `*` matches everything, so it is no term.
fn terms_of(filter: &str) -> impl Iterator<Item = Token<'_>> {
    tokens(filter).filter(|token| token.text.trim_end() != "*")
}

pub fn parse(filter: &str, now: Time) -> Result<Vec<Term>> {
    if filter.len() > MAX_BYTES || tokens(filter).count() + filter.matches(',').count() > MAX_VALUES {
        let limits = format!("{MAX_BYTES} bytes or {MAX_VALUES} values");
        return Err(Error::bad_input(format!("The filter is over the limit of {limits}. Shorten it.")));
    }
    let terms = terms_of(filter).map(|token| {
        term(&token, now)
            .map_err(|fix| Error::bad_input(format!("Cannot filter by `{}`: {fix}.", token.text.trim_end())))
    });
    terms.collect()
}

fn term(token: &Token, now: Time) -> Result<Term, String> {
    let (value, quoted) = (token.value.as_str(), token.quoted);
    if token.unclosed {
        return Err("its quote is never closed. Add a \" at the end".into());
    }
    let Some(field) = token.field else {
        let words = words::split(value);
        if words.is_empty() {
            return Err("it has no letter or digit to search for. Remove it".into());
        }
        let is_number = words.trim_end_matches(|letter: char| letter.is_ascii_digit()).ends_with(' ');
        // `c++` must not find every word that starts with c.
        let has_ended = value.ends_with(|letter: char| letter.is_ascii_punctuation() && !"*_-".contains(letter));
        let whole = quoted || is_number || has_ended;
        return Ok(Term { negated: token.negated, test: Test::Words { words, whole } });
    };
    let (field, hint) = choose(&FIELDS, field).map_err(|fix| format!("{fix}. To search for this text, quote it"))?;
    let values: Vec<_> = if quoted { vec![value] } else { value.split(',').collect() };
    if !quoted && values.contains(&"") {
        return Err(format!("a value is missing. Put it right after the colon ({hint})"));
    }
    let each = values.into_iter();
    let test = match field {
        "origin" => Test::Origin(each.map(|value| origins(value, quoted)).collect::<Result<Vec<_>, _>>()?.concat()),
        "tool" => Test::Tool(each.map(|value| glob(value, quoted)).collect()),
        "caller" => Test::Caller(each.map(|value| glob(&value.to_ascii_lowercase(), quoted)).collect()),
        "status" => Test::Status(each.map(|value| Ok(choose(&STATUSES, value)?.0)).collect::<Result<_, String>>()?),
        "is" => Test::Is(each.map(|value| Ok(choose(&MARKS, value)?.1.0)).collect::<Result<_, String>>()?),
        "id" => Test::Id(
            each.map(ids).collect::<Option<_>>().ok_or("write an id like 12, a range like 12..20, or a call's uid")?,
        ),
        "slower" => Test::Slower(duration(value).ok_or("write a duration like 500ms or 2s")?.as_nanos() as f64 / 1e6),
        _ => Test::Since(time(value, now).ok_or("write an age like 15m, 1h or 7d, or a time like 2027-01-31T14:30")?),
    };
    Ok(Term { negated: token.negated != (field == "until"), test })
}

fn choose<T: Copy>(choices: &[(&'static str, T)], typed: &str) -> Result<(&'static str, T), String> {
    let typed = typed.to_lowercase();
    choices.iter().copied().find(|(name, _)| *name == typed).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        match names.iter().find(|name| strsim::normalized_damerau_levenshtein(name, &typed) > 0.7) {
            Some(near) => format!("`{typed}` is unknown; the nearest is `{near}`"),
            None => format!("`{typed}` is not one of {}", names.join(", ")),
        }
    })
}

fn glob(value: &str, literal: bool) -> String {
    let pattern = value.replace('[', "[[]").replace('?', "[?]").replace('\0', "?");
    if literal { pattern.replace('*', "[*]") } else { pattern }
}

/// With a scheme it is one origin. Without, it is a host under any scheme, and under any port unless one is given.
fn origins(typed: &str, literal: bool) -> Result<Vec<String>, String> {
    if typed.contains('*') && !literal {
        let pattern = glob(&typed.to_lowercase(), false);
        return Ok(vec![if typed.contains("://") { String::new() } else { "*://".to_owned() } + &pattern]);
    }
    let mut exact = match origin::candidates(typed) {
        Ok(origins) => origins,
        Err(_) if literal => Vec::new(),
        Err(_) => return Err("write an origin like https://example.com or localhost:3000".into()),
    };
    let mut patterns = Vec::new();
    if !typed.rsplit(']').next().is_some_and(|rest| rest.contains(':')) {
        patterns.extend(exact.iter().map(|origin| glob(origin, true) + ":*"));
    }
    exact.push(typed.to_owned());
    patterns.extend(exact.iter().map(|origin| glob(origin, true)));
    Ok(patterns)
}

fn ids(typed: &str) -> Option<Ids> {
    if uuid::Uuid::try_parse(typed).is_ok() {
        return Some(Ids::Uid(typed.to_owned()));
    }
    let (first, last) = typed.split_once("..").unwrap_or((typed, typed));
    let id = |text: &str| text.trim_start_matches('#').parse::<u32>().ok().map(CallId::from);
    Some(id(first)?..=id(last)?).filter(|ids| !ids.is_empty()).map(Ids::Range)
}

fn duration(typed: &str) -> Option<Duration> {
    humantime::parse_duration(typed).ok()
}

/// An age, or a time that is local unless it has an offset.
fn time(typed: &str, now: Time) -> Option<i64> {
    if let Some(age) = duration(typed) {
        return now.timestamp_millis().checked_sub(age.as_millis().try_into().ok()?);
    }
    if let Ok(time) = DateTime::parse_from_rfc3339(typed) {
        return Some(time.timestamp_millis());
    }
    let local = match typed.split_once(['T', ' ']) {
        Some((date, time)) => NaiveDateTime::new(date.parse().ok()?, time.parse().ok()?),
        None if typed.contains(':') => now.with_timezone(&Local).date_naive().and_time(typed.parse().ok()?),
        None => typed.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN),
    };
    // A year of two digits would be read as the first century, and select everything.
    Some(local.and_local_timezone(Local).earliest()?.timestamp_millis()).filter(|time| *time > -86_400_000)
}
