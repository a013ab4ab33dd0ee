//! Starts and cancels our own calls.

use chromiumoxide::cdp::js_protocol::runtime::GetIsolateIdParams;
use serde_json::Value;

use super::commands::evaluate;
use super::model::{Purpose, Via};
use super::probe::ProbeCommand;
use super::protocol::{CancelInvocation, InvokeTool};
use super::{Browser, Invocation, Place};
use crate::api::{CallId, Definition};

pub enum Readiness {
    Ready,
    /// The frame is navigating, so the call could land in another document.
    NotYet,
    /// The document has gone, or no longer has this very tool.
    Gone,
}

impl Browser {
    pub fn readiness(&self, place: &Place, definition: &Definition) -> Readiness {
        let model = self.model();
        let frame = model.frames.get(&place.frame).filter(|frame| frame.document.id == place.document);
        let current = frame.and_then(|frame| Some(&*frame.document.tools.get(&definition.name)?.compiled.definition));
        match (frame, current) {
            (Some(frame), Some(current)) if std::ptr::eq(current, definition) || current == definition => {
                if frame.navigating.is_some() { Readiness::NotYet } else { Readiness::Ready }
            }
            _ => Readiness::Gone,
        }
    }

    /// Whether the probe is able to stop a call of ours that has been sent.
    pub fn can_withhold(&self, place: &Place, tool: &str) -> bool {
        self.model().frames.get(&place.frame).is_some_and(|frame| {
            frame.document.tools.get(tool).is_some_and(|it| it.via == Via::Polyfill || frame.ungated(it).is_none())
        })
    }

    /// Sends a call, once and in one encoding. It gets its name in `Notice::Accepted`.
    pub fn invoke(&self, call: CallId, place: &Place, tool: &str, input: &Value) -> Option<()> {
        let mut model = self.model();
        let entry = model.frames.get(&place.frame)?.document.tools.get(tool)?;
        let is_polyfilled = entry.via == Via::Polyfill;
        if is_polyfilled || has_key_beyond_ascii(input) {
            let id = format!("own {call}");
            let run = if is_polyfilled {
                ProbeCommand::RunPolyfilled { call: &id, tool, input }
            } else {
                model.expect_call(&place.frame, &id);
                ProbeCommand::RunNative { call: &id, tool, input }
            };
            let command = evaluate(&place.context, self.probe.expression(&run));
            let name = Invocation::Polyfilled { document: place.document.clone(), id };
            if is_polyfilled {
                model.begin_run(&name, place, tool);
            }
            self.connection.post_for(Purpose::Invoke(call, Some(name)), &place.session, command);
        } else {
            let tool_id = entry.id.as_deref();
            let command =
                InvokeTool { frame_id: &place.frame, tool_id, tool_name: tool_id.is_none().then_some(tool), input };
            self.connection.post_for(Purpose::Invoke(call, None), &place.session, command);
        }
        Some(())
    }

    /// A busy page carries this out after it has taken the calls that were sent before, but before it starts them.
    pub fn withhold(&self, place: &Place, tool: &str) {
        self.tell(place, &ProbeCommand::Withhold(tool));
    }

    /// Is answered with `Notice::Awake`, once the document's thread is free.
    pub fn ping(&self, place: &Place) {
        let purpose = Purpose::Ping { document: place.document.clone() };
        self.connection.post_for(purpose, &place.session, GetIsolateIdParams::default());
    }

    /// Why a page may not be finishing a call, as a sentence with the way out.
    pub fn stall_cause(&self, place: &Place) -> Option<String> {
        let model = self.model();
        if let Some(dialog) = &model.pages.get(&place.page)?.dialog {
            return Some(dialog.explain());
        }
        let hidden = "Its tab is in the background, where the browser stops animation frames and slows timers. Bring the \
                      tab to the front.";
        model.frames.get(&place.frame)?.facts()?.hidden.then(|| hidden.into())
    }

    pub fn cancel(&self, place: &Place, invocation: &Invocation) {
        match invocation {
            Invocation::Native { id, .. } => {
                self.connection.post(&place.session, CancelInvocation { invocation_id: id })
            }
            Invocation::Polyfilled { id, .. } => self.tell(place, &ProbeCommand::Cancel(id)),
        }
    }
}

/// `WebMCP.invokeTool` refuses such input, while the page's own `executeTool` takes it.
fn has_key_beyond_ascii(value: &Value) -> bool {
    match value {
        Value::Object(members) => members.iter().any(|(key, member)| !key.is_ascii() || has_key_beyond_ascii(member)),
        Value::Array(items) => items.iter().any(has_key_beyond_ascii),
        _ => false,
    }
}
