use std::ops::RangeInclusive;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::*;

/// A request, with the type of its reply.
pub trait Operation: Into<Request> {
    type Reply: Serialize + DeserializeOwned;
}

/// An operation that sends updates before its reply, to a client that asks for them.
pub trait Streaming: Operation {
    type Update: Serialize + DeserializeOwned;
}

impl Streaming for Run {
    type Update = Call;
}

impl Streaming for Replay {
    type Update = Call;
}

impl Streaming for FollowSettled {
    type Update = Vec<RangeInclusive<CallId>>;
}

macro_rules! operations {
    ($($name:ident -> $reply:ty,)*) => {
        #[derive(Clone, Debug, Serialize, Deserialize, TS)]
        pub enum Request {
            $($name($name),)*
        }

        /// The reply to each request, for TypeScript.
        #[derive(TS)]
        #[allow(non_snake_case)]
        pub struct Replies {
            $(pub $name: $reply,)*
        }

        $(
            impl Operation for $name {
                type Reply = $reply;
            }

            impl From<$name> for Request {
                fn from(operation: $name) -> Self {
                    Self::$name(operation)
                }
            }
        )*
    };
}

operations! {
    Hello -> (),
    GetStatus -> Status,
    Watch -> Revisions,
    Stop -> Stopped,
    Quit -> Vec<String>,

    Open -> Page,
    Settle -> Page,
    ClearPage -> bool,
    FindLoginSigns -> LoginSigns,
    ReadSession -> Session,
    Demo -> Page,
    Attach -> Browser,
    Detach -> Vec<Browser>,
    Discover -> Vec<FoundBrowser>,
    Pages -> Vec<Page>,
    ActOnPage -> (),
    GetPageErrors -> Vec<PageError>,
    Tools -> Vec<Tool>,
    Doctor -> Vec<Diagnosis>,
    Lint -> Vec<Finding>,
    Writes -> Vec<Write>,

    CheckInput -> InputCheck,
    Example -> Value,
    ReadSchema -> Outline,
    Run -> Call,
    Cancel -> (),
    Replay -> Call,
    FollowSettled -> (),

    Rules -> Vec<Rule>,
    SetRule -> Vec<Rule>,
    Asks -> Vec<Call>,
    ExtendAsk -> (),
    PreviewAnswer -> AnswerEffect,
    AnswerAsk -> usize,
    DenyAll -> usize,

    Log -> Vec<Call>,
    Rows -> Vec<CallRow>,
    Show -> Call,
    Count -> u64,
    PlanForget -> ForgetPlan,
    Forget -> u64,
    Stats -> Vec<ToolStats>,
    Complete -> Vec<Completion>,
    Compare -> Comparison,
    ReadContent -> Vec<ContentPart>,
    GetSnippets -> Snippets,
    SavedInputs -> Vec<SavedInput>,
    SaveInput -> (),
    Export -> Exported,
    Import -> Imported,

    Conversations -> Vec<ConversationSummary>,
    GetConversation -> Conversation,
    SaveConversation -> (),
    DeleteConversation -> (),
    ExportConversation -> Exported,
}
