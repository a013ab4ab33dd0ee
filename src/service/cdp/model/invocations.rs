//! The calls that the browser reports, from their start to their outcome.

use serde::Deserialize;
use serde_json::Value;

use super::definition::{parse_if_latin1, parse_if_text};
use super::{Command, Model};
use crate::api::{CallError, CallId, ToolKind};
use crate::service::cdp::notice::{Invocation, Notice, Outcome};
use crate::service::cdp::probe;
use crate::service::cdp::protocol::{Reply, ToolResponse};

/// What a document's calls need remembered between two messages.
#[derive(Default)]
pub struct Invocations {
    /// The call that a hold would belong to: the gate speaks straight after the browser announces one.
    last: Option<LastInvoked>,
    /// Ours, sent through the page's `executeTool`, that the browser has not announced yet.
    expected: Vec<Expected>,
    pub any_seen: bool,
}

struct LastInvoked {
    tool: String,
    invocation: Invocation,
    /// The keys of a form's input.
    fields: Vec<String>,
}

struct Expected {
    call: String,
    /// The tool, and the input as the page has encoded it; none until the probe says.
    sent: Option<(String, Value)>,
}

/// A call that threw an object, which the page is being asked to describe.
pub struct Thrown {
    invocation: Invocation,
    /// The browser's own description, which leaves out causes and the fields of plain objects.
    outcome: Outcome,
}

impl Model {
    pub(super) fn accept(&mut self, call: CallId, name: Option<Invocation>, reply: Reply) -> Option<()> {
        let invocation = reply.and_then(|reply| {
            let native = || reply["invocationId"].as_str().map(|id| self.native(id.into()));
            name.or_else(native).ok_or_else(|| "it gave the call no id".into())
        });
        self.notify(Notice::Accepted { call, invocation });
        Some(())
    }

    /// A call of ours is on its way to a frame's `executeTool`, and will keep this name when the browser reports it.
    pub fn expect_call(&mut self, frame: &str, call: &str) -> Option<()> {
        self.frames.get_mut(frame)?.document.invocations.expected.push(Expected { call: call.into(), sent: None });
        Some(())
    }

    pub(super) fn start_expected(&mut self, frame: &str, call: &str, tool: String, input: String) -> Option<()> {
        let mut expected = self.frames.get_mut(frame)?.document.invocations.expected.iter_mut();
        expected.find(|it| it.call == call)?.sent = Some((tool, parse_if_text(input.into())));
        Some(())
    }

    /// Once the browser has announced a call, it reports the failure itself.
    pub(super) fn refuse_expected(&mut self, frame: &str, call: String, error: &str) -> Option<()> {
        let document = &mut self.frames.get_mut(frame)?.document;
        document.invocations.expected.extract_if(.., |it| it.call == call).next()?;
        let invocation = Invocation::Polyfilled { document: document.id.clone(), id: call };
        let error = CallError { message: format!("The browser refused the call: {error}"), stack: None };
        self.notify(Notice::Responded { invocation, outcome: Outcome::Failed(error) });
        Some(())
    }

    pub(super) fn invoke(
        &mut self,
        frame_id: &str,
        id: String,
        name: Option<String>,
        tool_id: Option<String>,
        input: Value,
    ) -> Option<()> {
        let tool = name.or_else(|| self.name_of(frame_id, tool_id.as_ref()?)).or(tool_id).unwrap_or_default();
        let (input, mut invocation) = (parse_if_text(input), self.native(id.clone()));
        let frame = self.frames.get_mut(frame_id)?;
        let (document, session) = (&mut frame.document, frame.session.clone());

        // Two calls of one tool with the same input are interchangeable, so it does not matter which is taken for ours.
        let is_this = |it: &mut Expected| it.sent.as_ref().is_some_and(|sent| (&sent.0, &sent.1) == (&tool, &input));
        if let Some(Expected { call, .. }) = document.invocations.expected.extract_if(.., is_this).next() {
            invocation = Invocation::Polyfilled { document: document.id.clone(), id: call };
            self.renamed_calls.insert(id, invocation.clone());
        }
        let is_form = document.tools.get(&tool).is_some_and(|entry| entry.compiled.definition.kind == ToolKind::Form);
        let fields = input.as_object().filter(|_| is_form).map(|input| input.keys().cloned().collect());
        let last =
            LastInvoked { tool: tool.clone(), invocation: invocation.clone(), fields: fields.unwrap_or_default() };
        document.invocations.last = Some(last);
        if is_form {
            // An earlier call of the form must be over before this one would be seen to replace it.
            self.flush_thrown(&session);
        }
        self.announce_call(frame_id, invocation, tool, input)
    }

    pub(super) fn announce_call(
        &mut self,
        frame: &str,
        invocation: Invocation,
        tool: String,
        input: Value,
    ) -> Option<()> {
        self.frames.get_mut(frame)?.document.invocations.any_seen = true;
        let frame = self.frames.get(frame)?;
        let compiled = frame.document.tools.get(&tool).map(|entry| entry.compiled.clone());
        self.notify(Notice::Invoked { invocation, place: self.place(frame), tool, compiled, input });
        Some(())
    }

    /// The gate holds a call, which it names only if the browser does not know of it.
    pub(super) fn hold(&mut self, frame: &str, hold: u64, tool: String, named: Option<Invocation>) -> Option<()> {
        let place = self.place(self.frames.get(frame)?);
        let last = &mut self.frames.get_mut(frame)?.document.invocations.last;
        let last = if named.is_none() { last.take().filter(|last| last.tool == tool) } else { None };
        let (invocation, names) = last.map_or((named, Vec::new()), |last| (Some(last.invocation), last.fields));
        if !names.is_empty() {
            self.send(&place.session, Command::NameFields { context: place.context.clone(), hold, names });
        }
        self.notify(Notice::Held { place, hold, tool, invocation });
        Some(())
    }

    pub(super) fn respond(&mut self, session: &str, response: ToolResponse) -> Option<()> {
        let id = response.invocation_id;
        let object = response.exception.as_ref().and_then(|exception| exception.object_id.clone());
        let text = response.error_text.filter(|text| !text.is_empty());
        let form_error = self.sessions.get_mut(session)?.form_error.take();
        let form_error = form_error.filter(|_| text.as_ref().is_some_and(|text| text.contains("rejected")));
        let outcome = match (response.status.as_str(), response.exception, text) {
            ("Completed", ..) => Outcome::Output(parse_if_latin1(response.output)),
            ("Canceled", _, text) => Outcome::Canceled(text.unwrap_or("The caller canceled the call.".into())),
            _ if let Some(error) = form_error => failure(error),
            (_, Some(exception), _) => Outcome::thrown(&exception.text()),
            (_, _, Some(text)) if text.contains("after a cross-origin navigation") => Outcome::LeftOrigin,
            (status, _, text) => {
                let message =
                    text.unwrap_or(format!("The browser ended the call as \"{status}\", and gave no reason."));
                Outcome::Failed(CallError { message, stack: None })
            }
        };
        let invocation = self.renamed_calls.remove(&id).unwrap_or_else(|| self.native(id.clone()));
        let Some(object) = object else {
            self.notify(Notice::Responded { invocation, outcome });
            return Some(());
        };
        self.sessions.get_mut(session)?.thrown.insert(object.clone(), Thrown { invocation, outcome });
        self.send(session, Command::DescribeThrown(object));
        Some(())
    }

    pub(super) fn describe_thrown(&mut self, session: &str, object: &str, reply: Reply) -> Option<()> {
        let Thrown { invocation, outcome } = self.sessions.get_mut(session)?.thrown.remove(object)?;
        let described = reply.ok().and_then(|reply| CallError::deserialize(&reply["result"]["value"]).ok());
        self.notify(Notice::Responded { invocation, outcome: described.map_or(outcome, failure) });
        Some(())
    }

    /// Reports the calls that threw, without waiting any longer for the page to say what.
    pub(super) fn flush_thrown(&mut self, session: &str) -> Option<()> {
        for Thrown { invocation, outcome } in std::mem::take(&mut self.sessions.get_mut(session)?.thrown).into_values()
        {
            self.notify(Notice::Responded { invocation, outcome });
        }
        Some(())
    }

    /// Says that a document has gone, after the last word on its calls.
    pub(super) fn end_document(&mut self, session: &str, id: String) {
        self.flush_thrown(session);
        self.renamed_calls
            .retain(|_, call| !matches!(call, Invocation::Polyfilled { document, .. } if *document == id));
        self.notify(Notice::DocumentGone { document: id });
    }

    fn native(&self, id: String) -> Invocation {
        Invocation::Native { browser: self.browser.clone(), id }
    }
}

/// From an error as the probe describes it.
pub fn failure(CallError { message, stack }: CallError) -> Outcome {
    Outcome::Failed(CallError { message, stack: stack.as_deref().map(probe::without_our_frames) })
}
