//! Keeps each frame's gate in step with the rules.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::page::AddScriptToEvaluateOnNewDocumentParams;
use futures::FutureExt;

use super::commands::evaluate;
use super::model::Purpose;
use super::probe::{Probe, ProbeCommand, Release};
use super::waiting::Asked;
use super::{Browser, Place};
use crate::service::gate::GateRules;

pub struct RuleSync {
    rules: Arc<dyn GateRules>,
    /// The probe for new documents, which knows the origins whose calls must wait from the very start.
    source: String,
    lifted: bool,
}

impl RuleSync {
    pub fn new(rules: Arc<dyn GateRules>, probe: &Probe) -> Self {
        Self { source: probe.source(&rules.ruled_origins()), rules, lifted: false }
    }
}

impl Browser {
    /// Sends the rules at once. The future resolves when they have reached the frames that respond.
    pub fn apply_rules(self: &Arc<Self>) -> impl Future<Output = ()> + use<> {
        let source = self.probe.source(&self.rule_sync.lock().rules.ruled_origins());
        let mut asked = self.replace_probe(source);
        asked.extend(self.sync_gates(None));
        let browser = self.clone();
        async move { browser.hear_from(asked).await }
    }

    /// Opens every frame's gate, and settles the calls that it holds.
    pub async fn lift_gates(self: &Arc<Self>) {
        self.rule_sync.lock().lifted = true;
        let mut asked = self.replace_probe(self.probe.source(&[]));
        let places: Vec<_> = {
            let model = self.model();
            model.frames.values().filter(|it| it.context.is_some()).map(|it| model.place(it)).collect()
        };
        asked.extend(places.iter().map(|place| self.ask(place, &ProbeCommand::Detach(()))));
        self.hear_from(asked).await;
    }

    pub fn acknowledge(&self, place: &Place, hold: u64) {
        self.tell(place, &ProbeCommand::Acknowledge(hold));
    }

    pub fn release(&self, place: &Place, hold: u64, verdict: &Release) {
        self.tell(place, &ProbeCommand::Release { hold, verdict });
    }

    pub(super) fn tell(&self, place: &Place, command: &ProbeCommand) {
        self.connection.post(&place.session, evaluate(&place.context, self.probe.expression(command)));
    }

    pub(super) fn ask(&self, place: &Place, command: &ProbeCommand) -> Asked {
        let mut question = evaluate(&place.context, self.probe.expression(command));
        question.await_promise = Some(true);
        let reply = self.connection.request(&place.session, question);
        Asked { session: place.session.clone(), reply: reply.boxed() }
    }

    pub(super) fn probe_source(&self) -> String {
        self.rule_sync.lock().source.clone()
    }

    pub(super) fn add_probe(&self, session: &str, to_present_documents: bool) {
        let mut script = AddScriptToEvaluateOnNewDocumentParams::new(self.probe_source());
        script.run_immediately = Some(to_present_documents);
        self.connection.post_for(Purpose::Script, session, script);
    }

    fn replace_probe(&self, source: String) -> Vec<Asked> {
        if std::mem::replace(&mut self.rule_sync.lock().source, source.clone()) == source {
            return Vec::new();
        }
        let sessions: Vec<_> = self.model().sessions.keys().cloned().collect();
        sessions.iter().for_each(|session| self.add_probe(session, false));
        sessions.iter().map(|session| self.echo(session)).collect()
    }

    /// Sends a new gate to each frame, of one page or of all, that needs one.
    pub(super) fn sync_gates(&self, page: Option<&str>) -> Vec<Asked> {
        let gates = self.rule_sync.lock();
        let mut model = self.model();
        let mut outdated = Vec::new();
        for frame in model.frames.values().filter(|frame| page.is_none_or(|page| page == frame.page)) {
            let Some(context) = frame.context.as_ref().filter(|context| context.facts.is_some()) else { continue };
            let tools: Vec<_> = frame.document.tools.keys().map(String::as_str).collect();
            let gate = if gates.lifted { Default::default() } else { gates.rules.gate(&model.origins(frame), &tools) };
            if context.gate.as_ref() != Some(&gate) {
                outdated.push((model.place(frame), gate));
            }
        }
        let send = |(place, gate): (Place, _)| {
            let asked = self.ask(&place, &ProbeCommand::Gate(&gate));
            if let Some(context) = &mut model.frames[&place.frame].context {
                context.gate = Some(gate);
            }
            asked
        };
        outdated.into_iter().map(send).collect()
    }
}
