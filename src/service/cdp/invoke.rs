//! Starts and cancels our own calls.

use serde_json::Value;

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
                if frame.navigating { Readiness::NotYet } else { Readiness::Ready }
            }
            _ => Readiness::Gone,
        }
    }

    /// Sends a call, once and in one encoding. A native one gets its name later, in `Notice::Accepted`.
    pub fn invoke(&self, call: CallId, place: &Place, tool: &str, input: &Value) -> Option<Invocation> {
        let model = self.model();
        let entry = model.frames.get(&place.frame)?.document.tools.get(tool)?;
        if entry.via == Via::Polyfill {
            let id = format!("own {call}");
            self.tell(place, &ProbeCommand::Run { call: &id, tool, input });
            return Some(Invocation::Polyfilled { document: place.document.clone(), id });
        }
        let tool_id = entry.id.as_deref();
        let command =
            InvokeTool { frame_id: &place.frame, tool_id, tool_name: tool_id.is_none().then_some(tool), input };
        self.connection.post_for(Purpose::Invoke(call), &place.session, command);
        None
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
