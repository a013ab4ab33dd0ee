//! The record of a model at work with tools, in a chat or in a run of an eval.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::call::is_false;
use super::{Call, CallId, Error, Message, ModelError, Prompt, ToolSpec, Usage};

/// All that a model was sent, and all that it did. It changes only by [`AgentEvent`]s.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Transcript {
    /// With the names that the model knows the tools by.
    pub messages: Vec<Message>,
    /// Each distinct one once.
    pub offers: Vec<Arc<Offer>>,
    pub steps: Vec<AgentStep>,
    /// The calls of all steps, in order. Those in the messages that it started with are not among them.
    pub calls: Vec<AgentCall>,
    /// How the last turn ended; none while it runs.
    pub ending: Option<Ending>,
}

/// What a request holds besides the messages.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Offer {
    /// `PROVIDER:NAME`.
    pub model: String,
    pub system: String,
    pub tools: Vec<OfferedTool>,
    /// The tools that the provider would refuse. Those that a rule denies are in neither list.
    pub left_out: Vec<LeftOutTool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct OfferedTool {
    /// The page's name for it.
    pub tool: String,
    pub spec: ToolSpec,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LeftOutTool {
    pub tool: String,
    /// A sentence.
    pub reason: String,
}

/// One request to the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentStep {
    /// Its place in `offers`.
    pub offer: usize,
    /// It was sent this many of the `messages`, from the first.
    pub sent: usize,
    /// The place of its reply in `messages`; none until that is whole.
    pub reply: Option<usize>,
    /// The text so far of a reply that is not whole. It is never sent back.
    pub partial: String,
    pub usage: Usage,
    pub retries: u32,
}

/// A call that the model asked for, and what came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentCall {
    /// Its place in `steps`.
    pub step: usize,
    /// That of the `ToolCall` in the step's reply.
    pub id: String,
    /// The page's name for the tool. For an unknown tool, the name that the model wrote.
    pub tool: String,
    /// The model's arguments; empty if they were malformed.
    pub input: Value,
    pub state: AgentCallState,
    /// The row of the log, in its latest state. A call that a tools file answered has one with the id 0.
    pub call: Option<Box<Call>>,
    /// The place in `messages` of what the model was told; none while it is `pending`.
    pub result: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum AgentCallState {
    /// It waits for its turn, asks or runs.
    Pending,
    /// It settled, with the status in `call`.
    Settled,
    /// No tool was offered under that name.
    UnknownTool,
    /// Its arguments were no JSON object.
    Malformed,
    /// It could not be made, as when its tool had gone.
    Unmade,
    /// The turn ended before it settled.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Ending {
    /// The model replied without a call.
    Answered,
    /// The model was still calling tools in the last step that it was allowed.
    StepLimit,
    Stopped,
    ModelFailed {
        error: ModelError,
    },
    /// The tools could not be listed or called. The code is `notFound` if the page had closed before the turn.
    Failed {
        error: Error,
    },
}

/// A change of a transcript. An `index` is that of an item to replace, or one past the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum AgentEvent {
    /// Clears `ending`.
    Started,
    /// Adds to `messages`.
    Message {
        message: Message,
    },
    /// Adds to `offers`.
    Offer {
        offer: Arc<Offer>,
    },
    Step {
        index: usize,
        step: AgentStep,
    },
    /// Adds to the last step's `partial`.
    Text {
        text: String,
    },
    /// Clears the last step's `partial`. The request is made again after the wait.
    Retry {
        error: ModelError,
        seconds: f64,
    },
    Call {
        index: usize,
        call: AgentCall,
    },
    Ended {
        ending: Ending,
    },
}

impl Transcript {
    pub fn new(messages: Vec<Message>) -> Self {
        Self { messages, ..Self::default() }
    }

    pub fn apply(&mut self, event: AgentEvent) {
        fn put<T>(items: &mut Vec<T>, index: usize, item: T) {
            match items.get_mut(index) {
                Some(old) => *old = item,
                None => items.push(item),
            }
        }
        match (event, self.steps.last_mut()) {
            (AgentEvent::Started, _) => self.ending = None,
            (AgentEvent::Message { message }, _) => self.messages.push(message),
            (AgentEvent::Offer { offer }, _) => self.offers.push(offer),
            (AgentEvent::Step { index, step }, _) => put(&mut self.steps, index, step),
            (AgentEvent::Text { text }, Some(step)) => step.partial.push_str(&text),
            (AgentEvent::Retry { .. }, Some(step)) => step.partial.clear(),
            (AgentEvent::Text { .. } | AgentEvent::Retry { .. }, None) => {}
            (AgentEvent::Call { index, call }, _) => put(&mut self.calls, index, call),
            (AgentEvent::Ended { ending }, _) => self.ending = Some(ending),
        }
    }

    /// Exactly what the model was sent in a step.
    pub fn prompt(&self, step: usize) -> Option<Prompt> {
        let step = self.steps.get(step)?;
        let offer = self.offers.get(step.offer)?;
        Some(Prompt {
            system: offer.system.clone(),
            messages: self.messages.get(..step.sent)?.to_vec(),
            tools: offer.tools.iter().map(|tool| tool.spec.clone()).collect(),
        })
    }

    /// The ids of its calls in the log.
    pub fn call_ids(&self) -> Vec<CallId> {
        self.calls.iter().filter_map(|asked| Some(asked.call.as_ref()?.id)).collect()
    }

    pub fn usage(&self) -> Usage {
        self.steps.iter().map(|step| step.usage).sum()
    }

    /// What the model said from this step on, a paragraph for each step.
    pub fn text(&self, first_step: usize) -> String {
        let steps = self.steps.iter().skip(first_step);
        let texts = steps.map(|step| step.reply.map_or(step.partial.as_str(), |reply| self.text_at(reply)).trim());
        texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
    }

    /// The text of a message, such as a step's `reply` or a call's `result`.
    pub fn text_at(&self, message: usize) -> &str {
        match self.messages.get(message) {
            Some(Message::User { text } | Message::Assistant { text, .. } | Message::Tool { text, .. }) => text,
            None => "",
        }
    }
}

/// What a model is shown in place of the page's words, by the page's name for each tool.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Overrides(pub BTreeMap<String, ToolOverride>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolOverride {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub description: Option<String>,
    /// Descriptions, by the parameter's name. A nested one is `address/city`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[ts(as = "Option<BTreeMap<String, String>>", optional)]
    pub parameters: BTreeMap<String, String>,
    /// The page need not have the tool at the start.
    #[serde(default, skip_serializing_if = "is_false")]
    #[ts(as = "Option<bool>", optional)]
    pub optional: bool,
}
