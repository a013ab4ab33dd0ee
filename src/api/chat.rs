//! Conversations with a model, and the operations that keep them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{ModelChoice, Page, Time, Transcript};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Conversation {
    #[serde(flatten)]
    pub summary: ConversationSummary,
    /// A stored one never reads as running: in mid-turn it is stored as if it had been stopped there.
    pub transcript: Transcript,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConversationSummary {
    pub id: String,
    /// How many times it has been saved.
    pub revision: u32,
    /// The start of its first prompt.
    pub title: String,
    /// The page of its last turn, as it was when it was chosen.
    pub page: ConversationPage,
    /// The model of its last turn.
    pub model: ModelChoice,
    pub updated_at: Time,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConversationPage {
    pub id: String,
    pub url: String,
    pub title: String,
    pub origin: String,
}

impl From<Page> for ConversationPage {
    fn from(Page { id, url, title, origin, .. }: Page) -> Self {
        Self { id, url, title, origin }
    }
}

/// The stored conversations, latest first. The `calls` revision grows when they change.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
pub struct Conversations {}

#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct GetConversation {
    /// An id or its first characters.
    pub id: String,
}

/// Stores the next revision of a conversation. It fails if the stored one has been deleted or changed since.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct SaveConversation {
    pub conversation: Box<Conversation>,
}

/// Removes a conversation from the disk. Its calls stay in the log.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct DeleteConversation {
    /// An id or its first characters.
    pub id: String,
}

/// Adds a conversation to a suite, which is made if there is none. Secrets are left out.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct ExportConversation {
    /// An id or its first characters.
    pub id: String,
    /// An absolute path.
    pub path: PathBuf,
    /// By default the prompt.
    pub name: Option<String>,
}
