//! Lists, shows, deletes and exports the stored conversations.

use std::path::Path;

use chrono::Local;
use serde_json::json;

use crate::api::{
    Conversation, ConversationSummary, Conversations, DeleteConversation, Error, ExportConversation, GetConversation,
    Result,
};
use crate::cli::connect::absolute;
use crate::cli::hint;
use crate::cli::terminal::{Output, Table, Text};
use crate::cli::view::{count, done, short_id};
use crate::client::Client;

const NONE: &str = "There is no conversation yet. Start one with `webmcp chat`.";

pub async fn get(client: &Client, id: &str) -> Result<Conversation> {
    client.send(GetConversation { id: resolve(client, id).await? }).await
}

async fn resolve(client: &Client, id: &str) -> Result<String> {
    if id != "last" {
        return Ok(id.into());
    }
    let latest = client.send(Conversations {}).await?.into_iter().next();
    latest.map(|summary| summary.id).ok_or_else(|| Error::not_found(NONE))
}

pub async fn list(client: &Client, out: Output) -> Result<()> {
    let row = |summary: &ConversationSummary| {
        [
            Text::new().dim(short_id(&summary.id)),
            Text::new().dim(summary.updated_at.with_timezone(&Local).format("%b %d %H:%M").to_string()),
            Text::new().plain(summary.model.to_string()),
            Text::new().dim(&summary.page.origin),
            Text::new().bold(&summary.title),
        ]
    };
    let all = client.send(Conversations {}).await?;
    if all.is_empty() && !out.json {
        hint(NONE);
    } else {
        out.show(&all, |all| Table::new(&["ID", "TIME", "MODEL", "ORIGIN", "PROMPT"]).draw(all.iter().map(row)));
    }
    Ok(())
}

pub async fn show(client: &Client, out: Output, id: &str, show_sent: bool) -> Result<()> {
    let conversation = get(client, id).await?;
    let transcript = &conversation.transcript;
    if show_sent {
        let prompts = super::view::prompts(transcript, 0);
        out.show(&prompts, |all| all.iter().enumerate().map(|(step, it)| super::view::sent(step, it)).collect());
    } else {
        out.show(&conversation, |_| super::view::transcript(transcript));
    }
    Ok(())
}

pub async fn delete(client: &Client, out: Output, id: &str) -> Result<()> {
    let id = resolve(client, id).await?;
    client.send(DeleteConversation { id: id.clone() }).await?;
    out.show(&json!({ "deleted": id }), |_| done(format!("Deleted conversation {}", short_id(&id))));
    Ok(())
}

pub async fn export(client: &Client, out: Output, id: &str, file: &Path, name: Option<String>) -> Result<()> {
    let exported =
        client.send(ExportConversation { id: resolve(client, id).await?, path: absolute(file)?, name }).await?;
    out.show(&exported, |exported| {
        let added = done(format!("Added a case with {} to {}", count(exported.calls, "call"), file.display()));
        exported.notes.iter().fold(added, |text, note| text.line().plain("  ").plain(note))
    });
    Ok(())
}
