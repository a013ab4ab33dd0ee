//! Results and errors in MCP's form.

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;

use super::fixed::{CALL, LIST};
use crate::agent::result::{self, Annotated, EXCERPT};
use crate::api::{Call, Error, ErrorCode};

/// The official client hangs up on a message of over 10 MiB.
const LARGEST_RESULT: usize = 9 << 20;
const NOTES_FIELD: &str = "webmcpInspectorNotes";

pub fn of_call(call: Call) -> CallToolResult {
    add_notes(result::of_call(call, Some(LIST), fit))
}

fn fit(result: &mut CallToolResult) -> Option<usize> {
    let sent = serde_json::to_string(&result).ok().filter(|sent| sent.len() > LARGEST_RESULT)?;
    result.content = vec![ContentBlock::text(&sent[..sent.floor_char_boundary(EXCERPT)])];
    result.structured_content = None;
    Some(sent.len())
}

/// Some clients show the model only `structuredContent` where there is one, so our notes go there as well.
fn add_notes(Annotated { before, mut result, after }: Annotated) -> CallToolResult {
    if let Some(Value::Object(fields)) = &mut result.structured_content {
        // A page could forge this field.
        fields.shift_remove(NOTES_FIELD);
        if !before.is_empty() || !after.is_empty() {
            fields.shift_insert(0, NOTES_FIELD.into(), [&before[..], &after[..]].concat().into());
        }
    }
    result.content.splice(..0, before.into_iter().map(ContentBlock::text));
    result.content.extend(after.into_iter().map(ContentBlock::text));
    result
}

/// For a request that never became a call, or whose end was not seen.
pub fn of_error(tool: &str, error: &Error) -> CallToolResult {
    let message = match error.code {
        ErrorCode::Disconnected => "The inspector's service stopped during the request. If it was a call, the tool \
            may have run: check the page's state before you try again."
            .to_owned(),
        ErrorCode::NotFound => format!("{} Call {LIST} to see what is there now.", error.message),
        ErrorCode::BadInput if ![LIST, CALL].contains(&tool) => {
            format!("{}\nTo choose a page or frame, use {CALL}.", error.message)
        }
        _ => error.message.clone(),
    };
    CallToolResult::error(vec![ContentBlock::text(message)])
}
