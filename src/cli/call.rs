//! `call` and `replay`.

use std::path::Path;
use std::sync::OnceLock;

use clap::Args;
use serde_json::{Value, json};

use super::connect::{ScopeArgs, connect, interrupt, milliseconds, unless};
use super::terminal::{BOLD, Output, Text, print, say};
use super::view::{self, section};
use super::{Exit, hint};
use crate::api::{
    Call, CallId, CallStatus, Cancel, Compare, Comparison, Error, MAX_INPUT_BYTES, Replay, Result, Run, Streaming,
};
use crate::client::Client;
use crate::json;

/// Run a tool
#[derive(Args)]
#[command(after_help = "Examples:
  webmcp call search_products '{\"query\": \"mug\"}'
  webmcp call add_to_cart @item.json --origin localhost:3000
  webmcp call checkout --as-agent my-assistant")]
pub struct CallArgs {
    tool: String,
    /// A JSON object, a file that holds one, or - for standard input [default: {}]
    #[arg(value_name = "JSON | @FILE | -")]
    input: Option<String>,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    manner: Manner,
    /// Call as an agent of this name, under the rules
    #[arg(long, value_name = "NAME", conflicts_with_all = ["force", "no_validate"])]
    as_agent: Option<String>,
}

#[derive(Args)]
struct Manner {
    /// Cancel the call after this long [default: 30, and no limit for a form that waits for a person]
    #[arg(long, value_name = "SECONDS", value_parser = milliseconds)]
    timeout: Option<u64>,
    /// Send input that breaks the tool's schema
    #[arg(long)]
    no_validate: bool,
    /// Run it in spite of a Deny rule
    #[arg(long)]
    force: bool,
}

impl CallArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let run = Run {
            tool: self.tool,
            scope: self.scope.into(),
            input: self.input.as_deref().map_or(Ok(json!({})), read_input)?,
            timeout_ms: self.manner.timeout,
            skip_validation: Some(self.manner.no_validate),
            force: Some(self.manner.force),
            ..Run::default()
        };
        let call = settle(&connect().await?, self.as_agent, run).await?;
        report(out, &call);
        out.show(&call, view::result);
        Ok(exit(&call))
    }
}

/// Run a logged call again, and show the difference
#[derive(Args)]
#[command(after_help = "Examples:\n  webmcp replay 42\n  webmcp replay 42 '{\"query\": \"teapot\"}'")]
pub struct ReplayArgs {
    /// The call's id, from `webmcp log`
    id: CallId,
    /// Other input than the logged one
    #[arg(value_name = "JSON | @FILE | -")]
    input: Option<String>,
    /// The page to run it in, if several of the origin's have the tool
    #[arg(long, value_name = "ID")]
    page: Option<String>,
    #[command(flatten)]
    manner: Manner,
}

impl ReplayArgs {
    pub async fn run(self, out: Output) -> Result<Exit> {
        let replay = Replay {
            id: self.id,
            input: self.input.as_deref().map(read_input).transpose()?,
            page: self.page,
            timeout_ms: self.manner.timeout,
            skip_validation: Some(self.manner.no_validate),
            force: Some(self.manner.force),
        };
        let client = connect().await?;
        let call = settle(&client, None, replay).await?;
        report(out, &call);
        let comparison = client.send(Compare { old: self.id, new: call.id }).await?;
        let mut record = json!(call);
        record["comparison"] = json!(comparison);
        if out.json {
            out.show(&record, view::value)
        } else {
            print(difference(&call, self.id, &comparison))
        }
        Ok(exit(&call))
    }
}

fn difference(call: &Call, original: CallId, comparison: &Comparison) -> Text {
    let changed = |what, lines| section(BOLD, &format!("The {what} differs from call {original}'s"), view::diff(lines));
    let same = || {
        Text::new()
            .bold(format!("The result is the same as call {original}'s"))
            .line()
            .then(view::result(call).indent(2))
    };
    Text::blocks([
        changed("input", &comparison.input),
        if comparison.result.is_empty() { same() } else { changed("result", &comparison.result) },
        changed("tool's definition", &comparison.definition),
    ])
}

/// Starts a call and waits for its end. Ctrl-C cancels it.
async fn settle(
    client: &Client,
    agent: Option<String>,
    start: impl Streaming<Reply = Call, Update = Call>,
) -> Result<Call> {
    let (interrupted, id) = (interrupt()?, OnceLock::new());
    let cancel_on_interrupt = async {
        interrupted.await;
        // With no id yet, closing the connection cancels the call.
        let id = *id.get().ok_or_else(|| Error::failed("Interrupted."))?;
        client.send(Cancel { id }).await?;
        unless(interrupt()?, std::future::pending()).await
    };
    let (page, mut known_page) = tokio::sync::watch::channel(String::new());
    let explain_dialog = async {
        let _ = known_page.changed().await;
        let page = known_page.borrow().clone();
        hint(client.until_dialog(&page).await?.explain());
        std::future::pending().await
    };
    let mut explained = None;
    let on_update = |call: Call| {
        id.get_or_init(|| call.id);
        page.send_replace(call.page.clone());
        if let Some(reason) = explain_wait(&call).filter(|reason| explained.replace(*reason) != Some(*reason)) {
            hint(reason);
        }
    };
    let caller = agent.map_or_else(|| client.clone(), |name| client.as_agent(name));
    tokio::select! {
        biased;
        call = caller.stream(start, on_update) => call,
        result = cancel_on_interrupt => result,
        result = explain_dialog => result,
    }
}

pub fn explain_wait(call: &Call) -> Option<&'static str> {
    match call.status {
        CallStatus::Asking => Some("Waiting for the user to allow this call, in the window or in `webmcp approve`."),
        _ if call.awaits_person => Some("The form is filled in, and waits for a person to submit it. Ctrl-C cancels."),
        _ => None,
    }
}

/// Prints the outcome on stderr, so that stdout holds only the result.
fn report(out: Output, call: &Call) {
    if !out.json || call.status != CallStatus::Ok || call.is_edited() || call.is_made_up() || call.inferred {
        say(view::outcome(call));
    }
    if call.is_edited() {
        say(section(BOLD, "It ran with this input instead", view::value(&call.input)).indent(2));
    }
    if call.status == CallStatus::Invalid && call.caller.name.is_none() {
        hint(format!("`webmcp tools {}` shows the schema; --no-validate sends the input anyway.", call.tool));
    }
    if call.status == CallStatus::Denied && call.caller.name.is_none() {
        hint("--force runs it in spite of a Deny rule.");
    }
}

fn exit(call: &Call) -> Exit {
    match call.status {
        CallStatus::Ok => Exit::Done,
        CallStatus::Invalid => Exit::BadInput,
        CallStatus::Denied => Exit::Denied,
        _ => Exit::Failed,
    }
}

pub fn read_input(argument: &str) -> Result<Value> {
    // The limit is on the value, which indentation does not count towards.
    const ROOM: usize = 4 * MAX_INPUT_BYTES;
    let (text, name, way_out) = match argument.strip_prefix('@') {
        Some(file) => (json::read_text(Path::new(file), ROOM)?, file, ""),
        None if argument == "-" => (json::read_text_from(std::io::stdin(), "The input", ROOM)?, "The input", ""),
        None => (argument.to_owned(), "The input", " Quote it like '{\"name\": \"value\"}', or name a file as @FILE."),
    };
    json::parse(&text).map_err(|cause| Error::bad_input(format!("{name} is not valid JSON: {cause}.{way_out}")))
}
