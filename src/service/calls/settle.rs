//! The end of a call: its true status, its row, and word to whoever waits for it.

use std::time::Instant;

use serde_json::Value;

use super::Desk;
use super::activity::milliseconds;
use crate::api::{CallError, CallId, CallStatus, Cut, CutReason, MAX_OUTPUT_BYTES, Verdict};
use crate::content::{self, Content};
use crate::json;
use crate::service::cdp::{Outcome, Release, Returned};

const MAX_ERROR_BYTES: usize = 64 << 10;
/// How many early replies may go without their request to finish.
const MAX_UNCLAIMED: usize = 64;

impl Desk<'_> {
    /// Settles a call as the page says that it ended.
    pub(super) fn respond(&mut self, id: CallId, outcome: Outcome) -> Option<()> {
        let returned = self.table.returned.take();
        let live = self.table.live.get_mut(&id)?;
        match outcome {
            Outcome::Output(output) => {
                let returned =
                    returned.filter(|(document, tool, _)| *document == live.place.document && *tool == live.call.tool);
                live.edit().conversion = returned.and_then(|(.., kind)| conversion(kind, &output));
                self.succeed(id, output)
            }
            Outcome::LeftOrigin => {
                live.edit().navigated = true;
                self.succeed(id, Value::Null)
            }
            Outcome::Failed(error) => self.settle(id, CallStatus::Error, Some(error)),
            Outcome::Canceled(message) => {
                self.settle(id, CallStatus::Canceled, Some(CallError { message, stack: None }))
            }
        }
    }

    /// Settles a call with what its tool returned, which may itself say that it is an error.
    pub(super) fn succeed(&mut self, id: CallId, output: Value) -> Option<()> {
        let live = self.table.live.get_mut(&id)?;
        let error = content::is_error(&output).then(|| CallError { message: error_text(&output), stack: None });
        if let Some(compiled) = live.compiled.as_ref().filter(|_| error.is_none() && !live.call.navigated) {
            live.edit().output_problems = compiled.check_output(content::structured(&output)).unwrap_or_default();
        }
        let call = live.edit();
        (call.output, call.cut) = within_limit(output);
        self.settle(id, if error.is_some() { CallStatus::Error } else { CallStatus::Ok }, error)
    }

    /// Ends a call from our side. One that we cancel is canceled in its page too.
    pub(super) fn stop(&mut self, id: CallId, status: CallStatus, message: &str) -> Option<()> {
        let live = self.table.live.get(&id)?;
        if let Some(invocation) =
            live.invocation.as_ref().filter(|_| status == CallStatus::Canceled && live.hold.is_none())
        {
            live.browser.cancel(&live.place, invocation);
        }
        self.settle(id, status, Some(CallError { message: message.into(), stack: None }))
    }

    fn settle(&mut self, id: CallId, status: CallStatus, mut error: Option<CallError>) -> Option<()> {
        if self.table.asking.contains(&id) {
            self.decide(id, Verdict::Withdrawn);
        }
        let mut live = self.table.live.remove(&id)?;
        live.invocation.as_ref().and_then(|invocation| self.table.by_invocation.remove(invocation));
        if let Some(hold) = live.hold {
            let message = error.as_ref().map(|error| error.message.clone()).unwrap_or_default();
            live.browser.release(&live.place, hold, &Release::Error { message });
        }
        for text in error.iter_mut().flat_map(|error| [Some(&mut error.message), error.stack.as_mut()]).flatten() {
            text.truncate(text.floor_char_boundary(MAX_ERROR_BYTES));
        }

        let watch = self.table.pages.get_mut(&live.place.page)?;
        let activity = watch.end(id, live.released.unwrap_or(live.began));
        if watch.is_idle() {
            self.table.pages.remove(&live.place.page);
        }
        let duration_ms = live.released.map(|released| milliseconds(released, Instant::now()));
        let call = live.edit();
        (call.status, call.error, call.duration_ms) = (status, error, duration_ms);
        // It stays on a call that ended while it was waiting, as that explains the end.
        call.awaits_person &= matches!(status, CallStatus::Canceled | CallStatus::Lost);
        if duration_ms.is_some() {
            call.activity = activity;
        }

        tracing::debug!(id, ?status, "settled");
        for waiter in live.waiters {
            let _ = waiter.send(live.call.clone());
        }
        if let Some(own) = live.own.filter(|own| own.claims_later && duration_ms.is_some()) {
            self.table.unclaimed.insert(id, (own.client, live.call.clone()));
            if self.table.unclaimed.len() > MAX_UNCLAIMED {
                self.table.unclaimed.pop_first();
            }
        }
        self.service.store.record(live.call);
        Some(())
    }
}

fn within_limit(output: Value) -> (Value, Option<Cut>) {
    let bytes = output.as_str().map_or_else(|| json::size(&output), str::len);
    if bytes <= MAX_OUTPUT_BYTES {
        return (output, None);
    }
    let text = if let Value::String(text) = output { text } else { output.to_string() };
    (text[..text.floor_char_boundary(MAX_OUTPUT_BYTES)].into(), Some(Cut { reason: CutReason::Size, bytes }))
}

/// The words of a result that has `isError`.
fn error_text(output: &Value) -> String {
    let blocks = Content::of(output).into_iter().flat_map(|content| content.texts());
    let texts: Vec<_> = blocks.chain(output["error"].as_str()).chain(output["message"].as_str()).collect();
    if texts.is_empty() { "The tool returned isError.".into() } else { texts.join("\n") }
}

fn conversion(returned: Returned, output: &Value) -> Option<String> {
    let what = match returned {
        Returned::String if output.is_string() => return None,
        Returned::String => return Some("The tool returned a string, which the browser read as JSON.".into()),
        Returned::EmptyString if output == "" => return None,
        Returned::Undefined => "undefined",
        Returned::EmptyString => "an empty string",
        Returned::Map => "a Map",
        Returned::Set => "a Set",
        Returned::Node => "a DOM node",
    };
    let shown = if json::size(output) < 40 { output.to_string() } else { "plain JSON".into() };
    Some(format!("The tool returned {what}, which reached its caller as {shown}."))
}
