//! Writes a turn into its transcript, and tells of each change.

use std::sync::Arc;

use crate::api::{
    AgentCall, AgentCallState, AgentEvent, AgentStep, Call, CallStatus, Ending, Message, Offer, Reply, Transcript,
};

const NOT_RUN: &str = "The tool did not run, as the turn ended first.";
const CANCELED: &str =
    "The call was canceled, as the turn ended. The tool may have run: check the page's state before you try again.";

/// Dropping it in mid-turn ends the turn as stopped.
pub struct Recorder<'a, F: FnMut(&AgentEvent)> {
    transcript: &'a mut Transcript,
    on_event: F,
}

impl<'a, F: FnMut(&AgentEvent)> Recorder<'a, F> {
    pub fn new(transcript: &'a mut Transcript, on_event: F) -> Self {
        Self { transcript, on_event }
    }

    pub fn transcript(&self) -> &Transcript {
        self.transcript
    }

    pub fn record(&mut self, event: AgentEvent) {
        (self.on_event)(&event);
        self.transcript.apply(event);
    }

    /// Returns the step's place.
    pub fn start_step(&mut self, offer: &Arc<Offer>) -> usize {
        let Transcript { offers, messages, steps, .. } = &*self.transcript;
        let known = offers.iter().position(|known| Arc::ptr_eq(known, offer) || known == offer);
        let step = AgentStep { offer: known.unwrap_or(offers.len()), sent: messages.len(), ..AgentStep::default() };
        let index = steps.len();
        if known.is_none() {
            self.record(AgentEvent::Offer { offer: offer.clone() });
        }
        self.record(AgentEvent::Step { index, step });
        index
    }

    pub fn finish_step(&mut self, index: usize, reply: &Reply) {
        let place = Some(self.add_message(reply.message()));
        let AgentStep { offer, sent, .. } = self.transcript.steps[index];
        let (usage, retries) = (reply.usage, reply.retries);
        let step = AgentStep { offer, sent, reply: place, partial: String::new(), usage, retries };
        self.record(AgentEvent::Step { index, step });
    }

    pub fn fail_step(&mut self, index: usize, retries: u32) {
        self.record(AgentEvent::Step { index, step: AgentStep { retries, ..self.transcript.steps[index].clone() } });
    }

    pub fn update_call(&mut self, index: usize, call: Call) {
        let call = AgentCall { call: Some(Box::new(call)), ..self.transcript.calls[index].clone() };
        self.record(AgentEvent::Call { index, call });
    }

    /// Gives the model its answer to a call.
    pub fn finish_call(&mut self, index: usize, state: AgentCallState, call: Option<Call>, text: String) {
        let pending = self.transcript.calls[index].clone();
        let reply = self.transcript.steps[pending.step].reply.map(|place| &self.transcript.messages[place]);
        let asked = match reply {
            Some(Message::Assistant { calls, .. }) => calls.iter().find(|asked| asked.id == pending.id),
            _ => None,
        };
        let name = asked.map_or(&pending.tool, |asked| &asked.name).clone();
        let result = Some(self.add_message(Message::Tool { call_id: pending.id.clone(), name, text }));
        self.record(AgentEvent::Call { index, call: AgentCall { state, call: call.map(Box::new), result, ..pending } });
    }

    /// Providers refuse a conversation in which a call has no result, so those that are left get one.
    pub fn end(&mut self, ending: Ending) {
        let mut may_have_run = true;
        while let Some(index) = self.transcript.calls.iter().position(|call| call.state == AgentCallState::Pending) {
            let call = self.transcript.calls[index].call.clone();
            may_have_run &= call.as_ref().is_none_or(|call| call.status != CallStatus::Asking);
            let call = call.map(|call| Call { status: CallStatus::Canceled, answer_by: None, ..*call });
            let text = if std::mem::take(&mut may_have_run) { CANCELED } else { NOT_RUN };
            self.finish_call(index, AgentCallState::Stopped, call, text.into());
        }
        self.record(AgentEvent::Ended { ending });
    }

    fn add_message(&mut self, message: Message) -> usize {
        self.record(AgentEvent::Message { message });
        self.transcript.messages.len() - 1
    }
}

impl<F: FnMut(&AgentEvent)> Drop for Recorder<'_, F> {
    fn drop(&mut self) {
        if self.transcript.ending.is_none() && !std::thread::panicking() {
            self.end(Ending::Stopped);
        }
    }
}
