//! Calls that wait for a person, and the answers and rules that end the wait.

use std::time::Duration;

use serde_json::Value;

use super::activity::milliseconds;
use super::state::{Entry, State};
use super::{Command, Model, Part, World};
use crate::api::*;
use crate::origin;
use crate::service::cdp::{Place, Readiness, Release};

const MAX_ASKS: usize = 100;
const MAX_ASKS_PER_ORIGIN: usize = 20;

impl Model {
    /// Oldest first.
    pub fn asks(&self) -> impl Iterator<Item = &Call> {
        self.asking.iter().map(|id| &*self.calls[id].call)
    }

    pub fn find_ask(&self, id: CallId) -> Result<&Call> {
        let found = self.asks().find(|call| call.id == id);
        found.ok_or_else(|| Error::not_found(format!("Call {id} is no longer waiting for an answer.")))
    }

    /// Refuses an answer that cannot be carried out, and returns the rule that the answer asks for.
    pub fn check_answer(&self, id: CallId, answer: &Answer) -> Result<Option<Rule>> {
        let call = self.find_ask(id)?;
        let (policy, remember, replaces) = match answer {
            Answer::Allow { remember, input } => {
                input.as_ref().map(check_sendable).transpose()?;
                (Policy::Allow, *remember, input.as_ref().is_some_and(|input| *input != call.input))
            }
            Answer::Deny { remember } => (Policy::Deny, *remember, false),
            Answer::Result { .. } | Answer::Error { .. } => (Policy::Ask, None, true),
        };
        if replaces && self.calls[&id].is_form() {
            return Err(Error::bad_input("A form's call can only be allowed or denied as it is."));
        }
        if remember.is_some() && call.origin == origin::OPAQUE {
            return Err(Error::bad_input(
                "This frame has no origin of its own, so it can have no rule. Answer for this call alone.",
            ));
        }
        let tool = |remember| (remember == Remember::Tool).then(|| ToolPattern::exact(&call.tool));
        Ok(remember.map(|remember| Rule { origin: call.origin.clone(), tool: tool(remember), policy }))
    }

    /// The asks that these rules would answer.
    pub fn asks_answered_by(&self, policy: impl Fn(&Place, &str) -> Option<Policy>) -> Vec<(CallId, Verdict)> {
        let verdict = |entry: &Entry| match policy(&entry.at.place, &entry.call.tool) {
            Some(Policy::Deny) => Some(Verdict::DeniedByRule),
            Some(Policy::Allow) => Some(Verdict::AllowedByRule),
            None if !entry.is_ours() => Some(Verdict::AllowedByRule),
            None | Some(Policy::Ask) => None,
        };
        self.asking.iter().filter_map(|id| Some((*id, verdict(&self.calls[id])?))).collect()
    }

    pub(super) fn ask(&mut self, world: &dyn World, id: CallId, hold: Option<u64>) -> Option<()> {
        let call = self.call(id)?;
        let origin = &call.origin;
        let of_origin = self.asks().filter(|other| other.origin == *origin).count();
        if self.asking.len() >= MAX_ASKS || of_origin >= MAX_ASKS_PER_ORIGIN {
            return self
                .deny_unanswered(id, "too many calls are already waiting for the user's answer. Try again later");
        }
        if call.input_cut.is_some() {
            let limit = MAX_INPUT_BYTES >> 20;
            return self.deny_unanswered(id, &format!("an input of over {limit} MiB cannot be shown for approval"));
        }
        if !world.can_ask() {
            let way = match origin.as_str() {
                origin::OPAQUE => String::new(),
                origin => format!(", or allow the origin with `webmcp rule set {origin} allow`"),
            };
            let why = "it needs the user's approval, and nobody is there to ask";
            return self.deny_unanswered(
                id,
                &format!("{why}. The user can open the inspector's window or run `webmcp approve`{way}"),
            );
        }
        self.changed.push(id);
        self.wait_for_answer(id, hold)
    }

    pub(super) fn extend_ask(&mut self, id: CallId) -> Option<()> {
        let State::Asking { hold } = self.calls.get(&id)?.state else { return None };
        self.wait_for_answer(id, hold)
    }

    fn wait_for_answer(&mut self, id: CallId, hold: Option<u64>) -> Option<()> {
        self.set_state(id, State::Asking { hold }, Some(Duration::from_secs(ASK_SECONDS)));
        self.send(id, Command::Acknowledge(hold?))
    }

    /// If the answer came with a rule, that rule is in force already and answers other asks too.
    pub(super) fn answer(&mut self, world: &dyn World, id: CallId, answer: Answer) -> Option<()> {
        self.asking.get(&id)?;
        match answer {
            Answer::Allow { input, .. } => {
                self.allow(world, id, Verdict::AllowedByUser);
                input.and_then(|input| self.replace_input(id, input))
            }
            Answer::Deny { .. } => self.deny_by_user(id),
            Answer::Result { output } => {
                self.decide(id, Verdict::AnsweredByUser);
                if let Some(hold) = self.calls.get_mut(&id)?.state.take_hold() {
                    self.send(id, Command::Release(hold, Release::Result { output: output.clone() }));
                }
                self.succeed(id, output)
            }
            Answer::Error { message } => {
                self.decide(id, Verdict::AnsweredByUser);
                self.fail(id, CallStatus::Error, &message)
            }
        };
        self.reconsider_asks(world)
    }

    fn replace_input(&mut self, id: CallId, input: Value) -> Option<()> {
        let call = self.edit(id).filter(|call| call.input != input)?;
        call.decision.as_mut()?.original_input = Some(std::mem::replace(&mut call.input, input));
        self.check(id, Part::Input).then_some(())
    }

    pub(super) fn reconsider_asks(&mut self, world: &dyn World) -> Option<()> {
        for (id, verdict) in self.asks_answered_by(|place, tool| world.policy(place, tool)) {
            if verdict == Verdict::DeniedByRule {
                self.deny_by_rule(id)
            } else {
                self.allow(world, id, verdict)
            };
        }
        Some(())
    }

    pub(super) fn allow(&mut self, world: &dyn World, id: CallId, verdict: Verdict) -> Option<()> {
        let Entry { at, call, .. } = self.calls.get(&id)?;
        if call.definition.as_ref().is_some_and(|tool| matches!(world.readiness(at, tool), Readiness::Gone)) {
            return self.deny_changed(id);
        }
        self.decide(id, verdict);
        self.enqueue(id)
    }

    pub(super) fn decide(&mut self, id: CallId, verdict: Verdict) -> Option<()> {
        let entry = self.calls.get_mut(&id)?;
        let waited_ms = matches!(entry.state, State::Asking { .. }).then(|| milliseconds(entry.created, self.now));
        entry.edit().decision = Some(Decision { verdict, waited_ms, original_input: None });
        Some(())
    }

    pub(super) fn deny_by_rule(&mut self, id: CallId) -> Option<()> {
        let call = self.call(id)?;
        let way = match call.caller.kind {
            CallerKind::User => "Change the rule, or run it anyway",
            _ => "Only the user can change that",
        };
        let message = format!("Denied by the user's rule for {} in WebMCP Inspector. {way}.", call.origin);
        self.deny(id, Verdict::DeniedByRule, &message)
    }

    pub(super) fn deny_by_user(&mut self, id: CallId) -> Option<()> {
        self.deny(id, Verdict::DeniedByUser, "The user denied this call in WebMCP Inspector.")
    }

    pub(super) fn deny_unanswered(&mut self, id: CallId, why: &str) -> Option<()> {
        self.deny(id, Verdict::Unanswered, &format!("Denied by WebMCP Inspector: {why}."))
    }

    /// An approval is for one definition of a tool, in one document.
    pub(super) fn deny_changed(&mut self, id: CallId) -> Option<()> {
        let message = "The page changed or removed the tool while the call was waiting, so it did not run.";
        self.deny(id, Verdict::Withdrawn, message)
    }

    fn deny(&mut self, id: CallId, verdict: Verdict, message: &str) -> Option<()> {
        self.decide(id, verdict);
        self.fail(id, CallStatus::Denied, message)
    }
}
