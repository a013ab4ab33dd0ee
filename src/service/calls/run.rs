//! Our own calls: the user's, and those of agents.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::oneshot;

use super::{Desk, Live, Own};
use crate::api::*;
use crate::schema::Fault;
use crate::service::catalog::Target;
use crate::service::cdp::Readiness;
use crate::service::clients::Client;
use crate::service::{Service, Shared};
use crate::text::clip;
use crate::{json, origin, report};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

impl Service {
    pub(in crate::service) async fn run(self: Shared, client: &Arc<Client>, mut op: Run) -> Result<Arc<Call>> {
        check_sendable(&op.input)?;
        if client.kind() == ClientKind::Mcp {
            op.agent.get_or_insert_default();
        }
        let target = self.find_tool(&op.tool, &op.scope, op.agent.is_some()).await?;
        let reply_early = op.reply_early == Some(true);
        let (sender, mut settled) = oneshot::channel();
        let id = self.at_desk(|desk| desk.begin(client, target, op, sender));
        if reply_early {
            return match settled.try_recv() {
                Ok(call) => Ok(call),
                Err(_) => self.show(id).await,
            };
        }
        let _withdrawal = CancelOnDrop(self, id);
        settled.await.context("The call was dropped")
    }

    pub(in crate::service) async fn finish(self: Shared, id: CallId) -> Result<Arc<Call>> {
        let (sender, settled) = oneshot::channel();
        self.at_desk(|desk| desk.await_call(id, sender));
        match settled.await {
            Ok(call) => Ok(call),
            Err(_settled_before) => self.show(id).await,
        }
    }

    pub(in crate::service) fn cancel(self: Shared, id: CallId) {
        self.at_desk(|desk| desk.stop(id, CallStatus::Canceled, "The call was canceled."));
    }

    pub(in crate::service) fn cancel_calls_of(self: Shared, client: &Arc<Client>) {
        self.at_desk(|desk| {
            for id in desk.ids(|live| live.own.as_ref().is_some_and(|own| Arc::ptr_eq(&own.client, client))) {
                desk.stop(id, CallStatus::Canceled, "Its caller left.");
            }
            desk.table.unclaimed.retain(|_, (owner, _)| !Arc::ptr_eq(owner, client));
        });
    }

    pub(in crate::service) async fn replay(self: Shared, client: &Arc<Client>, op: Replay) -> Result<Arc<Call>> {
        let original = self.show(op.id).await?;
        if op.input.is_none() && original.cut.as_ref().is_some_and(|cut| cut.reason == CutReason::Rate) {
            return Err(Error::bad_input(
                "The log has only a preview of this call's input. Run it with the input written out.",
            ));
        }
        let input = op.input.unwrap_or_else(|| original.input.clone());
        if let redacted @ [_, ..] = report::redacted_paths(&input).as_slice() {
            let paths = redacted.join(", ");
            return Err(Error::bad_input(format!(
                "The input was redacted at {paths}. Put real values there, and run it again."
            )));
        }
        // Its own page if that is still open, and else whichever page of its origin has the tool.
        let anywhere = Scope { origin: Some(original.origin.clone()), ..Scope::default() };
        let is_there = |tool: &Tool| tool.page == original.page && tool.definition.name == original.tool;
        let own_page = self.tools(&anywhere)?.iter().any(is_there) || original.origin == origin::OPAQUE;
        let run = Run {
            tool: original.tool.clone(),
            scope: Scope { page: op.page.or(own_page.then(|| original.page.clone())), ..anywhere },
            input,
            agent: None,
            replay_of: Some(original.id),
            timeout_ms: op.timeout_ms,
            skip_validation: op.skip_validation,
            force: op.force,
            reply_early: op.reply_early,
        };
        self.run(client, run).await
    }
}

struct CancelOnDrop(Shared, CallId);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel(self.1);
    }
}

pub fn check_sendable(input: &Value) -> Result<()> {
    match json::size(input) {
        _ if !input.is_object() => {
            Err(Error::bad_input("The input must be a JSON object, such as {} or {\"name\": \"value\"}."))
        }
        size if size > MAX_INPUT_BYTES => Err(Error::bad_input(format!(
            "The input is {size} bytes, over the limit of {} MiB. Make it smaller.",
            MAX_INPUT_BYTES >> 20
        ))),
        _ => Ok(()),
    }
}

impl Desk<'_> {
    /// The table of who may run what: every call of ours passes here.
    fn begin(&mut self, client: &Arc<Client>, target: Target, op: Run, waiter: oneshot::Sender<Arc<Call>>) -> CallId {
        let Target { browser, place, compiled } = target;
        let policy = self.service.rules.policy(&place.origins, Some(&op.tool));
        let by_hand = op.agent.is_none();
        let forced = by_hand && op.force == Some(true);
        let checked = compiled.check_input(&op.input);
        let refusal = refusal(&checked).filter(|_| op.skip_validation != Some(true));

        let name = op.agent.filter(|name| !name.is_empty()).map(|name| clip(&name, 200).into());
        let caller = Caller { kind: if by_hand { CallerKind::User } else { CallerKind::Agent }, name };
        let mut live = Live::new(browser, place, op.tool, Some(compiled), caller, op.input);
        live.own = Some(Own {
            client: client.clone(),
            timeout: op.timeout_ms.map(Duration::from_millis),
            claims_later: op.reply_early == Some(true),
        });
        live.waiters.push(waiter);
        live.edit().replay_of = op.replay_of;
        let denied = policy == Some(Policy::Deny) && !forced;
        if !denied {
            live.edit().input_problems = checked.unwrap_or_default();
        }
        let id = self.add(live);

        match (policy, refusal) {
            _ if denied => self.deny_by_rule(id),
            (_, Some(refusal)) => self.stop(id, CallStatus::Invalid, &refusal),
            (Some(Policy::Deny), None) => self.proceed(id, Verdict::Forced),
            _ if by_hand => self.launch(id),
            (Some(Policy::Allow), None) => self.proceed(id, Verdict::AllowedByRule),
            (None | Some(Policy::Ask), None) => self.ask(id),
        };
        id
    }

    /// Sends a call of ours to its page, as soon as it is sure to reach the chosen tool.
    pub(super) fn launch(&mut self, id: CallId) -> Option<()> {
        let live = self.table.live.get(&id)?;
        let readiness = live.browser.readiness(&live.place, live.call.definition.as_ref()?);
        if matches!(readiness, Readiness::Gone) {
            return self.stop(
                id,
                CallStatus::Lost,
                "The page navigated, or changed the tool, before the call was sent. It did not run.",
            );
        }
        let is_free = self.free_form(id);
        let live = self.table.live.get_mut(&id)?;
        let is_ready = is_free && matches!(readiness, Readiness::Ready);
        if is_ready {
            live.mark_released();
            live.invocation = live.browser.invoke(id, &live.place, &live.call.tool, &live.call.input);
        }
        let timeout = live.own.as_ref()?.timeout.or((!live.call.awaits_person).then_some(DEFAULT_TIMEOUT));
        let (invocation, is_timed) = (live.invocation.clone(), live.timer.is_some());
        self.table.by_invocation.extend(invocation.map(|invocation| (invocation, id)));
        self.table.deferred.extend((!is_ready).then_some(id));
        if !is_timed {
            self.record(id);
            let timeout = timeout?;
            self.set_timer(id, tokio::time::sleep(timeout), move |desk| desk.time_out(id, timeout));
        }
        Some(())
    }

    /// The browser keeps one call a form, and would give an older call's answer to a newer one.
    fn free_form(&mut self, id: CallId) -> bool {
        let mut is_free = true;
        for rival in self.form_rivals(id) {
            let call = &self.table.live[&rival].call;
            if call.status == CallStatus::Asking || call.awaits_person {
                self.stop(rival, CallStatus::Canceled, "A later call of the same form took its place.");
            } else {
                is_free = false;
            }
        }
        is_free
    }

    /// The other calls that have reached this call's form.
    pub(super) fn form_rivals(&self, id: CallId) -> Vec<CallId> {
        let Some(live) = self.table.live.get(&id).filter(|live| live.is_form()) else { return Vec::new() };
        self.ids(|other| {
            let has_reached = other.released.is_some() || other.hold.is_some();
            has_reached
                && other.call.id != id
                && other.place.document == live.place.document
                && other.call.tool == live.call.tool
        })
    }

    fn time_out(&mut self, id: CallId, after: Duration) {
        let Some(live) = self.table.live.get(&id) else { return };
        live.browser.check_pulse_later(Some(live.place.page.clone()));
        let why = if live.call.awaits_person {
            "the form was waiting for a person to submit it"
        } else {
            "the tool did not answer"
        };
        self.stop(id, CallStatus::Canceled, &format!("Timed out after {} s: {why}.", after.as_secs_f64()));
    }

    fn await_call(&mut self, id: CallId, waiter: oneshot::Sender<Arc<Call>>) {
        if let Some((_, call)) = self.table.unclaimed.remove(&id) {
            let _ = waiter.send(call);
        } else if let Some(live) = self.table.live.get_mut(&id) {
            live.own.iter_mut().for_each(|own| own.claims_later = false);
            live.waiters.push(waiter);
        }
    }
}

/// A schema that is no schema checks nothing, but one that is too costly to check lets nothing through.
fn refusal(checked: &Result<Vec<Problem>, Fault>) -> Option<String> {
    match checked {
        Ok(problems) if !problems.is_empty() => {
            let line = |Problem { path, message }: &Problem| {
                format!("{} {message}", if path.is_empty() { "input" } else { path })
            };
            Some(format!(
                "The input does not match the tool's schema: {}.",
                problems.iter().map(line).collect::<Vec<_>>().join("; ")
            ))
        }
        Err(fault @ Fault::TooCostly(_)) => {
            Some(format!("The input was not sent, as it could not be checked. {fault}"))
        }
        _ => None,
    }
}
