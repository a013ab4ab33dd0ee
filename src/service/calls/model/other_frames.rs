//! A script tool that loads an iframe gets two answers: one as if its own frame had navigated, and its true one.

use super::state::{Entry, State};
use super::{Model, World};
use crate::api::CallId;
use crate::service::cdp::{Invocation, Outcome};

/// What a call has to do with the navigation of a frame that is not its own.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum OtherFrame {
    #[default]
    Unknown,
    /// One has begun, and the tool has returned nothing that could be taken for that frame's data.
    Loading,
    /// The browser has said that one led to another origin. It may yet turn out to have been the call's own.
    LeftOrigin,
}

impl Model {
    pub(super) fn other_frame_loading(&mut self, page: &str, frame: &str) -> Option<()> {
        let running = self.find(|entry| entry.at.place.page == page && entry.at.place.frame != frame);
        self.each(running, |model, id| model.move_other_frame(id, OtherFrame::Unknown, OtherFrame::Loading))
    }

    /// The probe has seen the tool return what may arrive as an array.
    pub(super) fn array_returned(&mut self, document: &str, tool: &str) -> Option<()> {
        let is_loading = |entry: &Entry| entry.state.run().is_some_and(|run| run.other_frame == OtherFrame::Loading);
        let affected = self.find(|it| is_loading(it) && it.at.place.document == document && it.call.tool == tool);
        self.each(affected, |model, id| model.move_other_frame(id, OtherFrame::Loading, OtherFrame::Unknown))
    }

    /// Whether an answer is for the other frame, and so to be passed over. The browser gives only one such.
    pub(super) fn is_for_other_frame(&mut self, world: &dyn World, id: CallId, outcome: &Outcome) -> bool {
        // A form that submits into a frame has no other answer.
        let Some(entry) = self.calls.get_mut(&id).filter(|entry| !entry.is_form()) else { return false };
        let State::Running(run) = &mut entry.state else { return false };
        run.other_frame = match outcome {
            _ if run.departure.is_some() => return false,
            Outcome::LeftOrigin => OtherFrame::LeftOrigin,
            // Without the gate, the probe does not see what a tool returns.
            Outcome::Output(data)
                if data.is_array()
                    && run.other_frame == OtherFrame::Loading
                    && matches!(entry.invocation, Some(Invocation::Native { .. }))
                    && world.can_withhold(&entry.at, &entry.call.tool) =>
            {
                OtherFrame::Unknown
            }
            _ => return false,
        };
        true
    }

    fn move_other_frame(&mut self, id: CallId, from: OtherFrame, to: OtherFrame) -> Option<()> {
        let State::Running(run) = &mut self.calls.get_mut(&id)?.state else { return None };
        (run.other_frame == from).then(|| run.other_frame = to)
    }
}
