//! The Chat section: takes a turn with the same code as the CLI, and passes on its events.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tauri::State;
use tauri::ipc::Channel;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use webmcp::agent::{self, Options};
use webmcp::api::*;
use webmcp::chat;
use webmcp::client::Client;

use crate::connection::Connection;
use crate::models;

/// Each update runs a script in the webview, and a model can send thousands of words a second.
const BETWEEN_UPDATES: Duration = Duration::from_millis(33);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    conversation: Option<String>,
    page: String,
    model: ModelChoice,
    prompt: Option<String>,
    max_steps: usize,
    overrides: Overrides,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Update {
    Opened { conversation: Box<Conversation> },
    Events { events: Vec<AgentEvent> },
    Closed { summary: Box<ConversationSummary>, error: Option<Error> },
}

/// `cancel_request` stops it. It fails only before its first update.
#[tauri::command]
pub async fn take_turn(
    connection: State<'_, Connection>,
    turn: Turn,
    key: String,
    updates: Channel<Update>,
) -> Result<()> {
    let connection = connection.inner();
    connection.stoppable(key, |stop| run(connection, turn, stop, updates)).await
}

async fn run(connection: &Connection, turn: Turn, stop: CancellationToken, updates: Channel<Update>) -> Result<()> {
    let Turn { conversation, page, model: choice, prompt, max_steps, overrides } = turn;
    let client = connection.client(true).await?;
    let page = client.send(Pages {}).await?.into_iter().find(|it| it.id == page);
    let page = page.ok_or_else(|| Error::not_found("The page has closed. Choose another."))?;
    if !overrides.0.is_empty() {
        checked_definitions(&client, &page.id, &overrides).await?;
    }
    let model = models::open(choice.clone()).await?;
    let mut conversation = match conversation {
        Some(id) => client.send(GetConversation { id }).await?,
        None => chat::start(page.clone(), choice),
    };
    conversation.summary.page = page.into();
    updates.send(Update::Opened { conversation: Box::new(conversation.clone()) }).context("The window has gone")?;

    let (options, (sender, events)) =
        (Options { max_steps, overrides, ..Options::default() }, mpsc::unbounded_channel());
    let on_event = move |event: &AgentEvent| drop(sender.send(event.clone()));
    let turn = chat::turn(&client, &model, &mut conversation, prompt, &options, &stop, on_event);
    let (outcome, ()) = tokio::join!(turn, pass_on(events, &updates));
    let _ = updates.send(Update::Closed { summary: Box::new(conversation.summary), error: outcome.err() });
    Ok(())
}

/// Sends the events in batches, with each run of text as one event.
async fn pass_on(mut events: mpsc::UnboundedReceiver<AgentEvent>, updates: &Channel<Update>) {
    let mut batch = Vec::new();
    while events.recv_many(&mut batch, usize::MAX).await > 0 {
        batch.dedup_by(|later, earlier| {
            let (AgentEvent::Text { text: more }, AgentEvent::Text { text }) = (later, earlier) else { return false };
            text.push_str(more);
            true
        });
        let _ = updates.send(Update::Events { events: std::mem::take(&mut batch) });
        tokio::time::sleep(BETWEEN_UPDATES).await;
    }
}

/// What a turn would offer now. It sends nothing to the model.
#[tauri::command]
pub async fn preview_offer(
    connection: State<'_, Connection>,
    page: String,
    model: Option<ModelChoice>,
    overrides: Overrides,
) -> Result<Offer> {
    let definitions = checked_definitions(&connection.client(false).await?, &page, &overrides).await?;
    let model = model.map(|model| model.to_string()).unwrap_or_default();
    Ok(agent::offer(&model, &definitions, &Options { overrides, ..Options::default() }))
}

async fn checked_definitions(client: &Client, page: &str, overrides: &Overrides) -> Result<Vec<Definition>> {
    let definitions = chat::definitions(client, page).await?;
    agent::overrides::check(overrides, &definitions)?;
    Ok(definitions)
}
