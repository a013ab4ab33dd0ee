//! `log`, `show` and `forget`.

use std::io::IsTerminal;

use clap::Args;
use serde_json::json;

use super::connect::connect;
use super::filter::FilterArgs;
use super::follow::follow;
use super::terminal::{Output, Text, print, print_json, prompt};
use super::view::{self, count};
use super::{Exit, hint, warn};
use crate::api::{Call, CallId, CallRow, Context, Count, Error, Forget, Log, LogQuery, PlanForget, Result, Rows, Show};
use crate::client::Client;

/// How many calls are asked for at a time.
pub const BATCH: u32 = 500;
const DEFAULT_LIMIT: usize = 100;

/// List the newest calls, oldest first
#[derive(Args)]
#[command(after_help = "Examples:
  webmcp log --follow
  webmcp log tool:add_* status:error since:1h -\"out of stock\" --limit 20
  webmcp log caller:agent --count")]
pub struct LogArgs {
    #[command(flatten)]
    filter: FilterArgs,
    /// How many calls to list [default: 100]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Go on to print each new call when it settles
    #[arg(long, short)]
    follow: bool,
    /// Print only the number of calls that match
    #[arg(long, conflicts_with = "follow")]
    count: bool,
}

impl LogArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let (client, filter, limit) = (connect().await?, self.filter.text(), self.limit.unwrap_or(DEFAULT_LIMIT));
        if self.count {
            print_json(&client.send(Count { filter, at_most: None }).await?);
        } else if self.follow && out.json {
            follow(client, &filter, limit, |calls: Vec<Call>| calls.iter().for_each(super::terminal::print_json_line))
                .await?;
        } else if self.follow {
            let mut table = view::row_table();
            follow(client, &filter, limit, |rows: Vec<CallRow>| print(table.draw(rows.iter().map(view::row)))).await?;
        } else if out.json {
            print_json(&newest::<Call>(&client, &filter, None, limit).await?);
        } else {
            let rows = newest::<CallRow>(&client, &filter, None, limit).await?;
            print(view::row_table().draw(rows.iter().map(view::row)));
            match (rows.len(), self.limit) {
                (0, _) if filter.is_empty() => hint("No calls yet. Run a tool with `webmcp call TOOL`."),
                (0, _) => hint("No call matches the filter."),
                (DEFAULT_LIMIT, None) => hint(format!("These are the newest {DEFAULT_LIMIT}; --limit N lists more.")),
                _ => {}
            }
        }
        Ok(Exit::Done)
    }
}

/// A call as the log lists it: whole, or as a preview.
pub trait Entry: Sized {
    fn id(&self) -> CallId;
    async fn fetch(client: &Client, query: LogQuery) -> Result<Vec<Self>>;
}

impl Entry for Call {
    fn id(&self) -> CallId {
        self.id
    }

    async fn fetch(client: &Client, query: LogQuery) -> Result<Vec<Self>> {
        client.send(Log { query }).await
    }
}

impl Entry for CallRow {
    fn id(&self) -> CallId {
        self.id
    }

    async fn fetch(client: &Client, query: LogQuery) -> Result<Vec<Self>> {
        client.send(Rows { query }).await
    }
}

/// Oldest first. A reply holds fewer calls than were asked for when they are large, so only an empty one is the end.
pub async fn newest<E: Entry>(client: &Client, filter: &str, before: Option<CallId>, limit: usize) -> Result<Vec<E>> {
    let mut entries: Vec<E> = Vec::new();
    while entries.len() < limit {
        let before = entries.last().map(E::id).or(before);
        let limit = (limit - entries.len()).min(BATCH as usize) as u32;
        let batch = E::fetch(client, LogQuery { filter: filter.into(), before, after: None, limit }).await?;
        if batch.is_empty() {
            break;
        }
        entries.extend(batch.into_iter().rev());
    }
    entries.reverse();
    Ok(entries)
}

/// Show one call in full
#[derive(Args)]
#[command(after_help = "Example:\n  webmcp show 42")]
pub struct ShowArgs {
    /// The call's id, from `webmcp log`
    id: CallId,
}

impl ShowArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        out.show(&connect().await?.send(Show { id: self.id }).await?, view::details);
        Ok(Exit::Done)
    }
}

/// Delete calls from the log, and the conversations that hold them
#[derive(Args)]
#[command(after_help = "Examples:\n  webmcp forget origin:localhost:3000\n  webmcp forget --all --yes")]
pub struct ForgetArgs {
    #[command(flatten)]
    filter: FilterArgs,
    /// Delete every call
    #[arg(long, conflicts_with = "words")]
    all: bool,
    /// Do not ask first. Without a terminal, a filter of negations alone needs this
    #[arg(long, short)]
    yes: bool,
}

impl ForgetArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let filter = if self.all { "*".into() } else { self.filter.text() };
        if filter.is_empty() {
            return Err(Error::bad_input("Give a filter to choose the calls, or --all to delete every one."));
        }
        let client = connect().await?;
        let plan = client.send(PlanForget { filter: filter.clone() }).await?;
        let (calls, on_terminal) = (count(plan.calls, "call"), std::io::stdin().is_terminal());
        let held_by = match plan.conversations {
            0 => String::new(),
            holding => format!(" and {}", count(holding, "conversation")),
        };
        // A mistyped option, such as `-help`, reads as a negated word.
        if plan.only_excludes && !self.yes {
            let notice = format!("The filter `{filter}` only excludes, so it matches every other call");
            if !on_terminal {
                return Err(Error::bad_input(format!(
                    "{notice}. Nothing was deleted. Add --yes to delete {calls}{held_by}, or see `webmcp forget --help`."
                )));
            }
            warn(format!("{notice}."));
        }
        if !self.yes && on_terminal && plan.calls > 0 && !confirm(&format!("Delete {calls}{held_by} for good?"))? {
            return Err(Error::failed("Nothing was deleted."));
        }
        let deleted = client.send(Forget { plan: plan.id }).await?;
        let mut record = json!({ "deleted": deleted });
        if plan.conversations > 0 {
            record["conversations"] = plan.conversations.into();
        }
        out.show(&record, |_| view::done(format!("Deleted {}{held_by}", count(deleted, "call"))));
        Ok(Exit::Done)
    }
}

fn confirm(question: &str) -> Result<bool> {
    prompt(Text::new().bold(question).plain(" [y/N] "));
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).context("Cannot read the answer")?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
