//! Takes the turns of a conversation: one, or one for each line of the input.

use std::convert::Infallible;
use std::future::pending;
use std::io::IsTerminal;
use std::path::Path;

use serde_json::json;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::stored;
use super::view::{self, Live};
use crate::agent::{self, Options};
use crate::api::{AgentEvent, ClientKind, Conversation, Ending, Error, ErrorCode, Result, Transcript, Usage};
use crate::chat;
use crate::cli::connect::interrupt;
use crate::cli::terminal::{DIM, Output, Text, print_json, prompt, say};
use crate::cli::view::{error, short_id};
use crate::cli::{Exit, approve, hint, warn};
use crate::client::Client;
use crate::home::Home;
use crate::model::Model;

pub const COMMANDS: &str = "\
/continue    Go on after Ctrl-C, an error or the step limit
/sent        Show all that the model was last sent
/save FILE   Add the conversation to a suite, as a case
/exit        End, as Ctrl-D does";

pub struct Session {
    pub client: Client,
    pub model: Model,
    pub conversation: Conversation,
    pub options: Options,
    pub out: Output,
    pub show_sent: bool,
}

impl Session {
    pub async fn run(mut self, only_prompt: Option<String>) -> Result<Exit> {
        let is_typed = std::io::stdin().is_terminal();
        let mut live = Live::new(self.conversation.transcript.clone(), !self.out.json, self.show_sent, is_typed);
        if only_prompt.is_some() {
            return self.turn(only_prompt, &mut live, is_typed.then(approve::lines).as_mut()).await;
        }
        if is_typed {
            say(Text::new().lines(DIM, COMMANDS).indent(2));
        }
        let mut lines = approve::lines();
        loop {
            let interrupted = interrupt()?;
            if is_typed {
                prompt(Text::new().bold("> "));
            }
            let line = tokio::select! {
                line = lines.recv() => line,
                () = interrupted => return Err(Error::failed("Interrupted.")),
            };
            let Some(line) = line.filter(|line| line.trim() != "/exit") else { return Ok(Exit::Done) };
            // From a pipe, the next line is the next prompt. It must not be taken for the answer to an ask.
            match self.obey(line.trim(), &mut live, is_typed.then_some(&mut lines)).await {
                Ok(Exit::Done) => {}
                Ok(Exit::Failed) if is_typed && !self.client.is_closed() => {}
                Err(mistake) if is_typed && mistake.code == ErrorCode::BadInput => say(error(&mistake.message)),
                end => return end,
            }
        }
    }

    async fn obey(&mut self, line: &str, live: &mut Live, typed: Option<&mut mpsc::Receiver<String>>) -> Result<Exit> {
        let Conversation { summary, transcript } = &self.conversation;
        let nothing_yet = || Error::bad_input("Nothing has been sent yet.");
        match line.split_once(' ').unwrap_or((line, "")) {
            ("/continue", "") => return self.turn(None, live, typed).await,
            ("/sent", "") => {
                let step = transcript.steps.len().saturating_sub(1);
                self.out.show(&transcript.prompt(step).ok_or_else(nothing_yet)?, |prompt| view::sent(step, prompt));
            }
            ("/save", _) if transcript.messages.is_empty() => return Err(nothing_yet()),
            ("/save", file) if !file.is_empty() => {
                let saved = stored::export(&self.client, self.out, &summary.id, Path::new(file.trim()), None).await;
                saved.map_err(|error| Error::bad_input(error.message))?;
            }
            // A longer line that starts with a slash may be about a path.
            (word, "") if word.starts_with('/') => {
                return Err(Error::bad_input(format!("The commands are:\n{COMMANDS}")));
            }
            _ => return self.turn(Some(line.into()), live, typed).await,
        }
        Ok(Exit::Done)
    }

    /// Ctrl-C stops it. With `typed` lines, asks are answered here.
    async fn turn(
        &mut self,
        prompt: Option<String>,
        live: &mut Live,
        typed: Option<&mut mpsc::Receiver<String>>,
    ) -> Result<Exit> {
        let (interrupted, stop) = (interrupt()?, CancellationToken::new());
        let stop_on_interrupt = async {
            interrupted.await;
            stop.cancel();
            pending::<Infallible>().await
        };
        // It connects before the first call, which would otherwise find nobody to ask.
        let approver = match typed {
            Some(lines) => Some((Client::connect(&Home::from_env()?, ClientKind::Approver).await?, lines)),
            None => None,
        };
        let answer_asks = async {
            if let Some((approver, lines)) = approver {
                _ = approve::answer_asks(&approver, lines).await;
            }
            pending::<Infallible>().await
        };
        // A session may outlast the day.
        self.options.system = agent::system_prompt(chrono::Local::now().date_naive());
        let Self { client, model, conversation, options, .. } = self;
        let (page, first_step) = (conversation.summary.page.id.clone(), conversation.transcript.steps.len());
        let show = |event: &AgentEvent| live.show(event);
        let ending = tokio::select! {
            ending = chat::turn(client, model, conversation, prompt, options, &stop, show) => ending,
            never = stop_on_interrupt => match never {},
            never = answer_asks => match never {},
            never = explain_dialogs(client, &page) => match never {},
        };
        let Transcript { steps, ending: last_ending, .. } = &self.conversation.transcript;
        let ending = match (ending, last_ending) {
            // The answer is worth having even if the log cannot store it.
            (Err(unsaved), Some(ending)) if unsaved.code == ErrorCode::Failed && steps.len() > first_step => {
                warn(unsaved.message);
                ending.clone()
            }
            (ending, _) => ending?,
        };
        self.report(first_step, &ending);
        Ok(match ending {
            Ending::Answered => Exit::Done,
            Ending::Failed { error } => error.code.into(),
            Ending::StepLimit | Ending::Stopped | Ending::ModelFailed { .. } => Exit::Failed,
        })
    }

    fn report(&self, first_step: usize, ending: &Ending) {
        let Conversation { summary, transcript } = &self.conversation;
        let steps = &transcript.steps[first_step..];
        let usage: Usage = steps.iter().map(|step| step.usage).sum();
        match (view::failure(ending), ending) {
            (Some(stopped), Ending::Stopped) => hint(stopped),
            (failure, _) => failure.into_iter().for_each(|failure| say(error(failure))),
        }
        if !self.out.json {
            return hint(format!("{}; conversation {}", view::tokens(usage, steps.len()), short_id(&summary.id)));
        }
        let calls = transcript.calls.iter().filter(|asked| asked.step >= first_step).map(|asked| {
            let told = asked.result.map(|result| transcript.text_at(result));
            json!({ "tool": asked.tool, "input": asked.input, "state": asked.state, "result": told, "call": asked.call })
        });
        let left_out = steps.last().map_or(&[][..], |step| &transcript.offers[step.offer].left_out);
        let mut record = json!({
            "conversation": summary.id,
            "model": self.model.name(),
            "text": transcript.text(first_step),
            "calls": calls.collect::<Vec<_>>(),
            "ending": ending,
            "steps": steps.len(),
            "usage": usage,
            "leftOut": left_out,
        });
        if self.show_sent {
            record["sent"] = json!(view::prompts(transcript, first_step));
        }
        print_json(&record);
    }
}

/// A dialog keeps a call from ending, which would look like a hang.
async fn explain_dialogs(client: &Client, page: &str) -> Infallible {
    let mut told = None;
    while let Ok(dialog) = client.until_dialog(page).await {
        if told.replace(dialog.clone()).as_ref() != Some(&dialog) {
            hint(dialog.explain());
        }
    }
    pending().await
}
