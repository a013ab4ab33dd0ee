//! Changes to the rules, which must reach the pages and the waiting calls, and the answers that make such changes.

use super::{Service, Shared};
use crate::api::*;
use crate::origin;

impl Service {
    pub(super) async fn set_rule(self: Shared, SetRule { origin, tool, policy }: SetRule) -> Result<Vec<Rule>> {
        self.rules.set(origin::parse(&origin)?, tool, policy)?;
        self.apply_rules().await;
        Ok(self.rules.list())
    }

    /// Returns once the pages that respond have the rules as they are now.
    pub(in crate::service) async fn apply_rules(self: Shared) {
        let applied = self.send_rules();
        self.calls.rules_changed();
        applied.await;
    }

    /// Comes before any waiting call is let go. An outdated gate would hold it again, and let later calls overtake it.
    fn send_rules(&self) -> impl Future + use<> {
        self.revisions.send_modify(|it| (it.rules, it.pages) = (it.rules + 1, it.pages + 1));
        self.browsers.apply_rules()
    }

    pub(super) async fn asks(&self) -> Vec<Call> {
        let asks = self.calls.asks();
        if !asks.is_empty() {
            self.store.catch_up().await;
        }
        asks
    }

    pub(super) fn preview_answer(&self, PreviewAnswer { id, answer }: PreviewAnswer) -> Result<AnswerEffect> {
        let Some(rule) = self.calls.check_answer(id, &answer)? else { return Ok(AnswerEffect::default()) };
        let rules = self.rules.with(rule.clone())?;
        let differs = |other: &Rule| rule.tool.is_none() && other.origin == rule.origin && other.policy != rule.policy;
        let exceptions = rules.list().into_iter().filter(differs).collect();
        Ok(AnswerEffect { others: self.calls.count_answered_by(&rules, id), exceptions })
    }

    pub(super) async fn answer(self: Shared, AnswerAsk { id, answer }: AnswerAsk) -> Result<usize> {
        let Some(rule) = self.calls.check_answer(id, &answer)? else {
            self.calls.answer(id, answer);
            return Ok(0);
        };
        let others = self.calls.count_answered_by(&self.rules.with(rule.clone())?, id);
        self.rules.set(rule.origin, rule.tool, Some(rule.policy))?;
        let applied = self.send_rules();
        self.calls.answer(id, answer);
        applied.await;
        Ok(others)
    }
}
