//! How a conversation looks: as it happens, and afterwards.

use std::collections::HashSet;

use serde_json::json;

use crate::api::{
    AgentCall, AgentCallState, AgentEvent, Call, CallStatus, Ending, Message, Offer, Prompt, Transcript, Usage, Verdict,
};
use crate::cli::call::explain_wait;
use crate::cli::terminal::{BOLD, CYAN, DIM, PLAIN, RED, Stream, Text, YELLOW, say};
use crate::cli::view::{self, count};
use crate::cli::{hint, warn};
use crate::text::clip;

const PREVIEW_CHARS: usize = 300;

/// Shows a turn as it happens. Only the model's words go to stdout.
pub struct Live {
    transcript: Transcript,
    /// None if stdout is for JSON.
    words: Option<Stream>,
    show_sent: bool,
    /// The terminal shows the asks, so they need no hint.
    answers_asks: bool,
    /// The place of the first call that has not been shown.
    next_call: usize,
    warned: HashSet<String>,
}

impl Live {
    pub fn new(transcript: Transcript, prints_words: bool, show_sent: bool, answers_asks: bool) -> Self {
        let (next_call, words) = (transcript.calls.len(), prints_words.then(Stream::default));
        Self { transcript, words, show_sent, answers_asks, next_call, warned: HashSet::new() }
    }

    pub fn show(&mut self, event: &AgentEvent) {
        let is_new_step = matches!(event, AgentEvent::Step { index, .. } if *index == self.transcript.steps.len());
        self.transcript.apply(event.clone());
        match (event, &mut self.words) {
            (AgentEvent::Text { text }, Some(words)) => words.add(text),
            (_, Some(words)) => words.end(),
            (_, None) => {}
        }
        match event {
            AgentEvent::Step { index, step } if is_new_step => {
                let warnings = warnings(&self.transcript.offers[step.offer]).into_iter();
                warnings.filter(|warning| self.warned.insert(warning.clone())).for_each(warn);
                if let Some(prompt) = self.show_sent.then(|| self.transcript.prompt(*index)).flatten() {
                    say(sent(*index, &prompt));
                }
            }
            AgentEvent::Retry { error, seconds } => warn(format!("{error} Trying again in {seconds:.1} s.")),
            AgentEvent::Call { index, call } => self.show_call(*index, call),
            _ => {}
        }
    }

    /// The calls of a step are recorded together, and shown as each gets its turn.
    fn show_call(&mut self, index: usize, asked: &AgentCall) {
        let is_current = index == 0 || self.transcript.calls[index - 1].state != AgentCallState::Pending;
        if is_current {
            self.announce(index);
        }
        match (&asked.call, asked.state) {
            (Some(call), AgentCallState::Pending) if !(self.answers_asks && call.status == CallStatus::Asking) => {
                explain_wait(call).into_iter().for_each(hint);
            }
            (_, AgentCallState::Pending) => {}
            _ => {
                say(outcome(&self.transcript, asked));
                self.announce(index + 1);
            }
        }
    }

    fn announce(&mut self, index: usize) {
        if let Some(asked) = self.transcript.calls.get(index).filter(|_| index == self.next_call) {
            say(request(asked));
            self.next_call += 1;
        }
    }
}

fn warnings(offer: &Offer) -> Vec<String> {
    let left_out =
        offer.left_out.iter().map(|it| format!("The model does not get the tool {}. {}", it.tool, it.reason));
    let none = "The model gets no tools: the page has none, has closed, or a rule denies them. See `webmcp doctor`.";
    left_out.chain((offer.tools.is_empty() && offer.left_out.is_empty()).then(|| none.into())).collect()
}

fn request(asked: &AgentCall) -> Text {
    let input = clip(&asked.input.to_string(), PREVIEW_CHARS).into_owned();
    Text::new().styled(CYAN, "→ ").bold(clip(&asked.tool, 128)).plain(" ").plain(input).line()
}

/// How a call ended, and the start of what the model was told.
fn outcome(transcript: &Transcript, asked: &AgentCall) -> Text {
    let told = clip(asked.result.map_or("", |result| transcript.text_at(result)), PREVIEW_CHARS);
    let told = Text::new().dim(told.replace('\n', " ")).line();
    let text = match (asked.call.as_deref(), asked.state) {
        (Some(call), AgentCallState::Settled) => {
            // It would be the same line under every call.
            let decision = call.decision.clone().filter(|decision| decision.verdict != Verdict::AllowedByRule);
            let outcome = view::outcome(&Call { decision, ..call.clone() });
            if call.output.is_null() { outcome } else { outcome.then(told.indent(2)) }
        }
        (_, state) => {
            let style = if state == AgentCallState::Stopped { YELLOW } else { RED };
            Text::new().styled(style, view::words(state)).line().then(told.indent(2))
        }
    };
    text.indent(2)
}

pub fn tokens(usage: Usage, steps: usize) -> String {
    let steps = count(steps, "step");
    match usage {
        Usage { input_tokens: 0, output_tokens: 0 } => format!("{steps}, no count of tokens"),
        Usage { input_tokens, output_tokens } => format!("{steps}, {input_tokens} tokens in, {output_tokens} out"),
    }
}

/// Why the model gave no answer.
pub fn failure(ending: &Ending) -> Option<&str> {
    match ending {
        Ending::Answered => None,
        Ending::StepLimit => Some("The model was still calling tools at the step limit. --max-steps raises it."),
        Ending::Stopped => Some("Stopped."),
        Ending::ModelFailed { error } => Some(&error.message),
        Ending::Failed { error } => Some(&error.message),
    }
}

pub fn prompts(transcript: &Transcript, first_step: usize) -> Vec<Prompt> {
    (first_step..).map_while(|step| transcript.prompt(step)).collect()
}

pub fn sent(step: usize, prompt: &Prompt) -> Text {
    view::section(BOLD, &format!("Sent in step {}", step + 1), view::value(&json!(prompt)))
}

pub fn transcript(transcript: &Transcript) -> Text {
    let mut text = Text::new();
    for (place, message) in transcript.messages.iter().enumerate() {
        let broken_off = transcript.steps.iter().filter(|step| step.sent == place + 1 && !step.partial.is_empty());
        text = match (message, transcript.calls.iter().find(|asked| asked.result == Some(place))) {
            (Message::User { text: words }, _) => text.styled(BOLD, "> ").lines(BOLD, words),
            (Message::Assistant { text: words, .. }, _) => text.lines(PLAIN, words.trim()),
            (Message::Tool { .. }, Some(asked)) => text.then(request(asked)).then(outcome(transcript, asked)),
            (Message::Tool { .. }, None) => text,
        };
        text = broken_off.fold(text, |text, step| text.lines(DIM, &format!("{}…", step.partial.trim())));
    }
    let failure = transcript.ending.as_ref().and_then(failure).unwrap_or_default();
    text.lines(YELLOW, failure).dim(tokens(transcript.usage(), transcript.steps.len()))
}
