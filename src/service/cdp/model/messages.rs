//! What the probe says. A message can touch only the frame whose context it came from.

use std::collections::HashSet;

use serde_json::Value;

use super::document::{Rejection, define, note, parse_if_text};
use super::{Effect, Model, Via};
use crate::api::{CallError, SourceLine};
use crate::json;
use crate::service::cdp::notice::{Invocation, Notice, Outcome};
use crate::service::cdp::probe::{self, Facts, ListedTool, Message};
use crate::service::gate::Gate;
use crate::text::clip;

const MAX_NAME_BYTES: usize = 256;
const MAX_NOTE_CHARS: usize = 1_000;

impl Model {
    pub(super) fn on_message(&mut self, session: &str, context: i64, payload: &str) -> Option<()> {
        let id = self.sessions.get(session)?.contexts.get(&context)?.clone();
        let message: Message = json::parse_bounded(&json::repair(payload)).ok()?;
        let document = &mut self.frames.get_mut(&id).filter(|frame| frame.session == session)?.document;
        let document_id = document.id.clone();
        let polyfilled = |id| Invocation::Polyfilled { document: document_id.clone(), id };
        match message {
            Message::Hello(facts) => self.greet(&id, facts)?,
            Message::Registered(details) => document.put_details(details, payload.len()),
            Message::Unregistered { name } => document.remove_details(&name),
            Message::Rejected { name, error, stack } => {
                self.reject(&id, &name, &error, probe::parse_stack(&stack.unwrap_or_default()).into_iter().next())?;
            }
            Message::Listed { tools } => self.replace_list(&id, tools)?,
            Message::Form { name, title } => _ = document.set_title(&name, title)?,
            Message::FormIssue(issue) if payload.len() < 4 * MAX_NOTE_CHARS => note(&mut document.form_issues, issue),
            Message::FormIssue(_) => return None,
            Message::Frozen { frozen } => self.pages.get_mut(&id)?.frozen = frozen,

            Message::Invoked { call, .. } if call.len() > MAX_NAME_BYTES => return None,
            Message::Invoked { call, tool, input, definition } => {
                if let Some(listed) = definition {
                    self.put_listed(&id, *listed);
                    self.changed();
                }
                return self.announce_call(&id, polyfilled(call), tool, input.into());
            }
            Message::Hold { hold, tool, call } => {
                let last = || document.last_invoked.take().filter(|(name, _)| *name == tool).map(|(_, last)| last);
                let invocation = call.map(polyfilled).or_else(last);
                self.notify(Notice::Held { place: self.place(&self.frames[&id]), hold, tool, invocation });
                return None;
            }
            Message::Returned { tool, kind } => {
                self.notify(Notice::Returned { document: document_id, tool, kind });
                return None;
            }
            Message::Responded { call, output, error, canceled } => {
                let outcome = match error {
                    None => Outcome::Output(parse_if_text(output.map_or(Value::Null, Value::String))),
                    Some(_) if canceled == Some(true) => Outcome::Canceled("The caller canceled the call.".into()),
                    Some(CallError { message, stack }) => {
                        Outcome::Failed(CallError { message, stack: stack.as_deref().map(probe::without_our_frames) })
                    }
                };
                self.notify(Notice::Responded { invocation: polyfilled(call), outcome });
                return None;
            }
        }
        self.changed()
    }

    fn greet(&mut self, id: &str, mut facts: Facts) -> Option<()> {
        let frame = self.frames.get_mut(id)?;
        let context = frame.context.as_mut()?;
        facts.late |= context.facts.is_some_and(|earlier| earlier.late);
        context.facts = Some(facts);
        context.awaits_list = facts.listing;
        // A gate that we have set, or are about to, may be newer than the one that it speaks of.
        context.gate = (!facts.closed && context.gate.is_none()).then(Gate::default);
        self.effects.push(Effect::SyncGates { page: frame.page.clone() });
        Some(())
    }

    pub(super) fn reject(&mut self, frame: &str, tool: &str, error: &str, source: Option<SourceLine>) -> Option<()> {
        let short = |text: &str| clip(text, MAX_NOTE_CHARS).into();
        let source = source.filter(|source| source.url.len() + source.function.len() < 4 * MAX_NOTE_CHARS);
        let rejection = Rejection { tool: short(tool), error: short(error), source };
        note(&mut self.frames.get_mut(frame)?.document.rejections, rejection);
        Some(())
    }

    /// The list stands for all the tools that the browser has not announced itself.
    fn replace_list(&mut self, id: &str, listed: Vec<ListedTool>) -> Option<()> {
        let frame = self.frames.get_mut(id)?;
        frame.context.as_mut()?.awaits_list = false;
        let session = frame.session.clone();
        let names: HashSet<_> = listed.iter().filter_map(|tool| tool.name.as_str()).collect();
        let tools = frame.document.tools.iter();
        let gone = tools.filter(|(name, entry)| entry.via != Via::Announced && !names.contains(name.as_str()));
        for name in gone.map(|(name, _)| name.clone()).collect::<Vec<_>>() {
            self.remove_tool(id, name);
        }
        for tool in listed {
            self.put_listed(id, tool);
        }
        self.set_silent(&session, false);
        self.sync_network(&session);
        Some(())
    }

    fn put_listed(&mut self, id: &str, tool: ListedTool) -> Option<()> {
        let fields = [tool.title, tool.description, tool.input_schema, tool.output_schema];
        let declared = define(
            tool.name.as_str().filter(|name| name.len() <= MAX_NAME_BYTES)?.into(),
            fields,
            tool.annotations,
            tool.form,
        );
        let via = if tool.polyfilled { Via::Polyfill } else { Via::Listed };
        let document = &mut self.frames.get_mut(id)?.document;
        if document.tools.get(&declared.name).is_some_and(|entry| entry.via == Via::Announced) {
            document.set_title(&declared.name, declared.title);
        } else if !document.has(&declared, via) {
            self.put_tool(id, declared, via);
        }
        Some(())
    }
}
