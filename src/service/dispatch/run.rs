//! Runs a tool for a client, and tells the client of calls.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::value::{RawValue, to_raw_value};

use super::{Requester, Service, Shared};
use crate::api::*;
use crate::redact::Redactor;
use crate::service::calls::Options;
use crate::service::catalog::Target;
use crate::service::store::Brief;
use crate::{notes, origin, report};

/// A call that settles within this time costs no update, and calls that settle this close together share one.
const UPDATE_DELAY: Duration = Duration::from_millis(20);

impl Service {
    pub(super) async fn run(
        self: Shared,
        from: &Requester<'_>,
        op: Run,
        replay_of: Option<CallId>,
    ) -> Result<Box<RawValue>> {
        let _open = self.open_runs.token();
        check_sendable(&op.input)?;
        let options = Options {
            timeout: op.timeout_ms.map(Duration::from_millis),
            start_by: op.start_within_ms.and_then(|limit| Instant::now().checked_add(Duration::from_millis(limit))),
            skip_validation: op.skip_validation == Some(true),
            force: op.force == Some(true),
            unlogged: op.unlogged == Some(true) && !from.is_agent(),
        };
        let Target { browser, place, compiled } = self.catalog.find_tool(&op.tool, &op.scope, from.is_agent()).await?;
        let describe = |call| Call { tool: op.tool, caller: from.caller.clone(), input: op.input, replay_of, ..call };
        let mut call = self.calls.run(&browser, place, compiled, options, describe);

        let Some(updates) = &from.updates else { return self.present(from, call.settled().await).await };
        let _ = tokio::time::timeout(UPDATE_DELAY, call.settled()).await;
        loop {
            let state = call.changed().await;
            if state.status.is_settled() {
                return self.present(from, state).await;
            }
            updates.send(self.present(from, state).await?).await;
        }
    }

    pub(super) async fn replay(self: Shared, from: &Requester<'_>, op: Replay) -> Result<Box<RawValue>> {
        let original = self.calls.get(op.id).await?;
        if op.input.is_none() && !original.has_whole_input() {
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
        let own_page = self.catalog.tools(&anywhere)?.iter().any(is_there) || original.origin == origin::OPAQUE;
        let run = Run {
            tool: original.tool.clone(),
            scope: Scope { page: op.page.or(own_page.then(|| original.page.clone())), ..anywhere },
            input,
            timeout_ms: op.timeout_ms,
            skip_validation: op.skip_validation,
            force: op.force,
            ..Run::default()
        };
        self.run(from, run, Some(original.id)).await
    }

    /// A call in the form that this client needs. One that a person will see is stored first, so no crash can lose it.
    pub(super) async fn present(&self, to: &Requester<'_>, mut call: Arc<Call>) -> Result<Box<RawValue>> {
        let kind = to.client.kind();
        if !matches!(kind, ClientKind::Mcp | ClientKind::Scratch) {
            self.store.persist(call.id).await;
        }
        if to.is_agent() && call.is_edited() {
            // The user may have put in a password precisely so that the agent need not have it.
            let mut redacted = Call::clone(&call);
            Redactor::default().call(&mut redacted, &mut []);
            Arc::make_mut(&mut call).input = redacted.input;
        }
        let written = match kind {
            ClientKind::Mcp => to_raw_value(&Brief(&call)),
            ClientKind::Window => to_raw_value(&Call { notes: notes::on_outcome(&call), ..Arc::unwrap_or_clone(call) }),
            _ => to_raw_value(&call),
        };
        written.context("Cannot write the reply")
    }

    pub(super) async fn follow_settled(&self, from: &Requester<'_>) -> Result<Box<RawValue>> {
        let updates = from.updates.as_ref().ok_or_else(|| Error::bad_input("This request has only updates."))?;
        let mut settled = self.calls.subscribe().await?;
        loop {
            let ids: <FollowSettled as Streaming>::Update = settled.next().await;
            self.store.catch_up().await;
            updates.send(to_raw_value(&ids).context("Cannot write the update")?).await;
            tokio::time::sleep(UPDATE_DELAY).await;
        }
    }
}
