//! Calls that wait for a person, and the rules that spare them the wait.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::activity::milliseconds;
use super::run::check_sendable;
use super::{Calls, Desk};
use crate::api::*;
use crate::origin;
use crate::service::cdp::{Readiness, Release};
use crate::service::{Service, Shared};

const MAX_ASKS: usize = 100;
const MAX_ASKS_PER_ORIGIN: usize = 20;

impl Calls {
    pub fn asks(&self) -> Vec<Call> {
        let table = self.0.lock();
        table.asking.iter().map(|id| Call::clone(&table.live[id].call)).collect()
    }
}

impl Service {
    pub(in crate::service) async fn set_rule(
        self: Shared,
        SetRule { origin, tool, policy }: SetRule,
    ) -> Result<Vec<Rule>> {
        self.rules.set(origin::parse(&origin)?, tool, policy)?;
        self.spread_rules().await;
        Ok(self.rules.list())
    }

    pub(in crate::service) async fn spread_rules(self: Shared) {
        self.revisions.send_modify(|it| (it.rules, it.pages) = (it.rules + 1, it.pages + 1));
        self.at_desk(|desk| desk.table.asking.clone().into_iter().for_each(|id| _ = desk.reconsider(id)));
        // In tasks of their own, so that a client which leaves cannot keep a rule from a page.
        let spreading =
            self.browsers.connected().into_iter().map(|it| tokio::spawn(async move { it.apply_rules().await }));
        futures::future::join_all(spreading.collect::<Vec<_>>()).await;
    }

    pub(in crate::service) async fn answer(self: Shared, AnswerAsk { id, answer }: AnswerAsk) -> Result<()> {
        let remembered = self.at_desk(|desk| {
            let rule = desk.check_answer(id, &answer)?;
            if let Some(Rule { origin, tool, policy }) = rule.clone() {
                self.rules.set(origin, tool, Some(policy))?;
            }
            desk.answer(id, answer);
            Ok(rule.is_some())
        })?;
        if remembered {
            self.spread_rules().await;
        }
        Ok(())
    }

    pub(in crate::service) fn deny_all(self: Shared) -> usize {
        self.at_desk(|desk| desk.table.asking.clone().into_iter().filter_map(|id| desk.deny_by_user(id)).count())
    }
}

impl Desk<'_> {
    pub(super) fn ask(&mut self, id: CallId) -> Option<()> {
        let origin = self.table.live.get(&id)?.call.origin.clone();
        let asking = &self.table.asking;
        let of_origin = asking.iter().filter(|other| self.table.live[*other].call.origin == origin).count();
        if asking.len() >= MAX_ASKS || of_origin >= MAX_ASKS_PER_ORIGIN {
            return self
                .deny_unanswered(id, "too many calls are already waiting for the user's answer. Try again later");
        }
        if !self.service.clients.summon_person(&self.service.home) {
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
        let live = self.table.live.get_mut(&id)?;
        live.edit().status = CallStatus::Asking;
        live.hold.inspect(|hold| live.browser.acknowledge(&live.place, *hold));
        self.table.asking.push(id);
        self.service.revisions.send_modify(|revisions| revisions.asks += 1);
        self.set_timer(id, tokio::time::sleep(Duration::from_secs(ASK_SECONDS)), move |desk| {
            desk.deny_unanswered(id, &format!("the user did not answer within {ASK_SECONDS} s"));
        });
        self.record(id);
        Some(())
    }

    /// Notes a decision, which ends the ask if there is one.
    pub(super) fn decide(&mut self, id: CallId, verdict: Verdict) -> Option<()> {
        let live = self.table.live.get_mut(&id)?;
        let waited_ms = (live.call.status == CallStatus::Asking).then(|| milliseconds(live.began, Instant::now()));
        live.edit().decision = Some(Decision { verdict, waited_ms, original_input: None });
        if waited_ms.is_some() {
            (live.edit().status, live.timer) = (CallStatus::Running, None);
            self.table.asking.retain(|other| *other != id);
            self.service.revisions.send_modify(|revisions| revisions.asks += 1);
        }
        Some(())
    }

    pub(super) fn proceed(&mut self, id: CallId, verdict: Verdict) -> Option<()> {
        self.proceed_with(id, verdict, None)
    }

    fn proceed_with(&mut self, id: CallId, verdict: Verdict, edited: Option<Value>) -> Option<()> {
        let live = self.table.live.get(&id)?;
        if live
            .call
            .definition
            .as_ref()
            .is_some_and(|it| matches!(live.browser.readiness(&live.place, it), Readiness::Gone))
        {
            return self.withdraw_changed(id);
        }
        self.decide(id, verdict);
        let live = self.table.live.get_mut(&id)?;
        let edited = edited.filter(|edited| *edited != live.call.input);
        if let Some(edited) = edited.clone() {
            let problems =
                live.compiled.as_ref().and_then(|compiled| compiled.check_input(&edited).ok()).unwrap_or_default();
            let call = live.edit();
            call.input_problems = problems;
            call.decision.as_mut()?.original_input = Some(std::mem::replace(&mut call.input, edited));
        }
        // What happened while it waited is not part of the call.
        let (page, bytes, is_own) = (live.place.page.clone(), live.bytes, live.own.is_some());
        self.table.pages.get_mut(&page)?.begin(id, bytes);
        if is_own {
            return self.launch(id);
        }
        self.release(id, &Release::Run { input: edited })
    }

    /// Lets another caller's call go on in its page, which then reports its end.
    fn release(&mut self, id: CallId, verdict: &Release) -> Option<()> {
        let live = self.table.live.get_mut(&id)?;
        live.browser.release(&live.place, live.hold.take()?, verdict);
        live.mark_released();
        self.record(id);
        Some(())
    }

    pub(super) fn deny_by_rule(&mut self, id: CallId) -> Option<()> {
        let call = &self.table.live.get(&id)?.call;
        let way = match call.caller.kind {
            CallerKind::User => "Change the rule, or run it anyway",
            _ => "Only the user can change that",
        };
        let message = format!("Denied by the user's rule for {} in WebMCP Inspector. {way}.", call.origin);
        self.decide(id, Verdict::DeniedByRule);
        self.stop(id, CallStatus::Denied, &message)
    }

    fn deny_by_user(&mut self, id: CallId) -> Option<()> {
        self.decide(id, Verdict::DeniedByUser);
        self.stop(id, CallStatus::Denied, "The user denied this call in WebMCP Inspector.")
    }

    fn deny_unanswered(&mut self, id: CallId, why: &str) -> Option<()> {
        self.decide(id, Verdict::Unanswered);
        self.stop(id, CallStatus::Denied, &format!("Denied by WebMCP Inspector: {why}."))
    }

    /// The rules have changed, and may now answer this ask.
    fn reconsider(&mut self, id: CallId) -> Option<()> {
        let live = self.table.live.get(&id).filter(|live| live.call.status == CallStatus::Asking)?;
        match self.service.rules.policy(&live.place.origins, Some(&live.call.tool)) {
            Some(Policy::Deny) => self.deny_by_rule(id),
            Some(Policy::Allow) => self.proceed(id, Verdict::AllowedByRule),
            None if live.own.is_none() => self.proceed(id, Verdict::AllowedByRule),
            None | Some(Policy::Ask) => None,
        }
    }

    /// Refuses an answer that cannot be carried out, and returns the rule that a sound one asks for.
    fn check_answer(&self, id: CallId, answer: &Answer) -> Result<Option<Rule>> {
        let live = self.table.live.get(&id).filter(|live| live.call.status == CallStatus::Asking);
        let live = live.ok_or_else(|| Error::not_found(format!("Call {id} is no longer waiting for an answer.")))?;
        let (policy, remember, replaces) = match answer {
            Answer::Allow { remember, input } => {
                input.as_ref().map(check_sendable).transpose()?;
                (Policy::Allow, *remember, input.as_ref().is_some_and(|input| *input != live.call.input))
            }
            Answer::Deny { remember } => (Policy::Deny, *remember, false),
            Answer::Result { .. } | Answer::Error { .. } => (Policy::Ask, None, true),
        };
        if replaces && live.is_form() {
            return Err(Error::bad_input("A form's call can only be allowed or denied as it is."));
        }
        if remember.is_some() && live.call.origin == origin::OPAQUE {
            return Err(Error::bad_input(
                "This frame has no origin of its own, so it can have no rule. Answer for this call alone.",
            ));
        }
        let tool = |remember| (remember == Remember::Tool).then(|| crate::api::ToolPattern::exact(&live.call.tool));
        Ok(remember.map(|remember| Rule { origin: live.call.origin.clone(), tool: tool(remember), policy }))
    }

    fn answer(&mut self, id: CallId, answer: Answer) -> Option<()> {
        let stand_in = match answer {
            Answer::Allow { input, .. } => return self.proceed_with(id, Verdict::AllowedByUser, input),
            Answer::Deny { .. } => return self.deny_by_user(id),
            Answer::Result { output } => Ok(output),
            Answer::Error { message } => Err(message),
        };
        self.decide(id, Verdict::AnsweredByUser);
        let live = self.table.live.get_mut(&id)?;
        match stand_in {
            Ok(output) => {
                if let Some(hold) = live.hold.take() {
                    live.browser.release(&live.place, hold, &Release::Result { output: output.clone() });
                }
                self.succeed(id, output)
            }
            Err(message) => self.stop(id, CallStatus::Error, &message),
        }
    }
}
