//! A conversation with a model that has one page's tools. It is saved as it goes.

mod case;

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

pub(crate) use self::case::to_case;
use crate::agent::{self, Options, PageTools, Toolbox};
use crate::api::{
    AgentEvent, Conversation, ConversationSummary, Definition, Ending, Error, ErrorCode, Message, ModelChoice, Page,
    Result, SaveConversation, Transcript,
};
use crate::client::Client;
use crate::model::Model;
use crate::text::clip;

const TITLE_CHARS: usize = 80;
const MAX_PROMPT_BYTES: usize = 4 << 20;

/// It is stored with its first turn.
pub fn start(page: Page, model: ModelChoice) -> Conversation {
    let (id, updated_at) = (uuid::Uuid::new_v4().simple().to_string(), chrono::Utc::now());
    let summary = ConversationSummary { id, revision: 0, title: String::new(), page: page.into(), model, updated_at };
    Conversation { summary, transcript: Transcript::default() }
}

/// The tools of a page that a model may be shown, for [`agent::offer`] and [`agent::overrides::check`].
pub async fn definitions(client: &Client, page: &str) -> Result<Vec<Definition>> {
    let tools = PageTools::new(client, page).list().await?;
    Ok(tools.iter().map(|tool| Definition::clone(&tool.definition)).collect())
}

/// Has the model answer a prompt or, with none, go on where the last turn broke off.
///
/// An error means that the turn could not start, or that the conversation is not saved. It can be dropped in place of
/// `stop`, but the conversation must then be read again.
pub async fn turn(
    client: &Client,
    model: &Model,
    conversation: &mut Conversation,
    prompt: Option<String>,
    options: &Options,
    stop: &CancellationToken,
    mut on_event: impl FnMut(&AgentEvent) + Send,
) -> Result<Ending> {
    check_prompt(prompt.as_deref(), &conversation.transcript)?;
    conversation.summary.model = model.choice().clone();
    if let Some(prompt) = prompt {
        if conversation.summary.title.is_empty() {
            conversation.summary.title = title(&prompt);
        }
        let event = AgentEvent::Message { message: Message::user(prompt) };
        on_event(&event);
        conversation.transcript.apply(event);
    }

    // The loop writes a copy, so that the conversation can be saved meanwhile.
    let (mut copy, mut tools) =
        (conversation.transcript.clone(), PageTools::new(client, &conversation.summary.page.id));
    let ((sender, mut events), stop) = (mpsc::unbounded_channel(), stop.child_token());
    let on_event = move |event: &AgentEvent| {
        on_event(event);
        _ = sender.send(event.clone());
    };
    // Saving first keeps a conversation that has been deleted from being sent to a model.
    conversation.transcript.apply(AgentEvent::Started);
    let mut saved = save(client, conversation).await;
    if let Some(error) = saved.clone().err().filter(is_conflict) {
        agent::stop(&mut conversation.transcript);
        return Err(error);
    }
    let mut run = Box::pin(agent::run(model, &mut tools, &mut copy, options, on_event));
    let run = async {
        // The first poll starts the turn, so that even one that is stopped at once has an ending.
        let ending = tokio::select! {
            biased;
            ending = &mut run => ending,
            () = stop.cancelled() => Ending::Stopped,
        };
        drop(run);
        ending
    };
    let keep_saving = async {
        let mut batch = Vec::new();
        while events.recv_many(&mut batch, usize::MAX).await > 0 {
            let is_worth_saving = batch.iter().any(|event| !matches!(event, AgentEvent::Text { .. }));
            batch.drain(..).for_each(|event| conversation.transcript.apply(event));
            if is_worth_saving {
                saved = save(client, conversation).await;
            }
            if saved.as_ref().is_err_and(is_conflict) {
                stop.cancel();
            }
        }
    };
    let (ending, ()) = tokio::join!(run, keep_saving);
    match ending {
        Ending::Failed { .. } => Ok(ending),
        _ => saved.map(|()| ending),
    }
}

fn title(prompt: &str) -> String {
    clip(&prompt.split_whitespace().take(TITLE_CHARS).collect::<Vec<_>>().join(" "), TITLE_CHARS).into()
}

fn check_prompt(prompt: Option<&str>, transcript: &Transcript) -> Result<()> {
    let awaits_reply = matches!(transcript.messages.last(), Some(Message::User { .. } | Message::Tool { .. }));
    Err(Error::bad_input(match prompt {
        Some(prompt) if prompt.trim().is_empty() => "The prompt is empty. Say what the model should do.".into(),
        Some(prompt) if prompt.len() > MAX_PROMPT_BYTES => {
            format!("The prompt is over the limit of {} MiB. Make it shorter.", MAX_PROMPT_BYTES >> 20)
        }
        None if !awaits_reply => "The model has nothing to go on with. Give it a prompt.".into(),
        _ => return Ok(()),
    }))
}

/// It was deleted, or continued elsewhere. A log that cannot be written stops no turn, as it stops no call.
fn is_conflict(error: &Error) -> bool {
    matches!(error.code, ErrorCode::NotFound | ErrorCode::Refused)
}

async fn save(client: &Client, conversation: &mut Conversation) -> Result<()> {
    let mut stored = Box::new(conversation.clone());
    (stored.summary.revision, stored.summary.updated_at) = (stored.summary.revision + 1, chrono::Utc::now());
    // If we crash, this is how it ends.
    agent::stop(&mut stored.transcript);
    let summary = stored.summary.clone();
    client.send(SaveConversation { conversation: stored }).await.map_err(|error| match error.code {
        ErrorCode::BadInput => Error::failed("The conversation has grown too large to be saved. Start a new one."),
        ErrorCode::Failed => Error::failed(format!("The conversation is not saved. {error}")),
        _ => error,
    })?;
    conversation.summary = summary;
    Ok(())
}
