//! What the service adds to a logged call, for a step's call, which is in no log.

use serde::Serialize;
use webmcp::api::{Call, ContentPart, Context, Note, Result};
use webmcp::{content, json, notes};

#[derive(Serialize)]
pub struct Description {
    notes: Vec<Note>,
    parts: Vec<ContentPart>,
}

/// The call comes as text, since Tauri's own parser gives up on values that nest deeply.
#[tauri::command(async)]
pub fn describe_call(text: String) -> Result<Description> {
    let call: Call = json::parse(&text).context("Cannot read the call")?;
    Ok(Description { notes: notes::on_outcome(&call), parts: content::parts(&call.output) })
}
