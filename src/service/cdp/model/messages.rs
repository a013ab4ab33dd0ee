//! What the probe says. A message can touch only the frame whose context it came from.

use std::collections::HashSet;

use serde_json::Value;

use super::definition::{define, parse_if_text};
use super::document::{Rejection, ScriptError, note};
use super::invocations::failure;
use super::{Command, Effect, Model, Via};
use crate::api::CallError;
use crate::api::SourceLine;
use crate::json;
use crate::service::cdp::notice::{Invocation, Notice, Outcome};
use crate::service::cdp::probe::{self, Facts, FormDetails, ListedTool, Message};
use crate::service::gate::Gate;
use crate::text::clip;

const MAX_NAME_BYTES: usize = 256;
pub(super) const MAX_NOTE_CHARS: usize = 1_000;
const MAX_SURVEY_BYTES: usize = 1 << 20;

impl Model {
    pub(super) fn on_message(&mut self, session: &str, context: i64, payload: &str) -> Option<()> {
        let id = self.sessions.get(session)?.contexts.get(&context)?.clone();
        let unreadable = |_: &_| tracing::debug!(bytes = payload.len(), "dropped a probe message that we cannot read");
        let message: Message = json::parse_bounded(&json::repair(payload)).inspect_err(unreadable).ok()?;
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
            Message::Form { name, details, in_shadow_root } => {
                self.describe_form(&id, &name, details, in_shadow_root)?
            }
            Message::ExposedForms { mut names } => {
                names.retain(|name| document.tools.contains_key(name));
                document.exposed_forms = names;
            }
            Message::FormRejected(error) => {
                self.sessions.get_mut(session)?.form_error = Some(error);
                return None;
            }
            Message::FormFault {} => document.form_gate_failed = true,
            Message::Promised { count } => document.promised = count,
            // The window asks for a survey after each change, so one that finds nothing new must not count as a change.
            Message::Survey(survey)
                if payload.len() > MAX_SURVEY_BYTES || document.survey.as_ref() == Some(&survey) =>
            {
                return None;
            }
            Message::Survey(survey) => document.survey = Some(survey),
            Message::ScriptFailed { url } => {
                let text = format!("Failed to load {url}, or a module that it imports.");
                return self.note_script_error(&id, ScriptError { id: None, text, source: None });
            }
            Message::Hidden { hidden } => {
                self.frames.get_mut(&id)?.context.as_mut()?.facts.as_mut()?.hidden = hidden;
                return None;
            }
            Message::FormIssue(issue) if payload.len() < 4 * MAX_NOTE_CHARS => note(&mut document.form_issues, issue),
            Message::FormIssue(_) => return None,
            Message::Frozen { frozen } => self.pages.get_mut(&id)?.frozen = frozen,

            Message::Invoked { call, .. } if call.len() > MAX_NAME_BYTES => return None,
            Message::Invoked { call, tool, input, definition } => {
                if let Some(listed) = definition {
                    self.put_listed(&id, *listed);
                    self.changed();
                }
                return self.announce_call(&id, polyfilled(call), tool, parse_if_text(input.into()));
            }
            Message::Starting { call, tool, input } => return self.start_expected(&id, &call, tool, input),
            Message::Refused { call, error } => return self.refuse_expected(&id, call, &error),
            Message::Hold { hold, tool, call } => return self.hold(&id, hold, tool, call.map(polyfilled)),
            Message::Returned { tool, kind } => {
                self.notify(Notice::Returned { document: document_id, tool, kind });
                return None;
            }
            Message::Aborted { run, form } => {
                self.notify(Notice::Aborted { document: document_id, run, form });
                return None;
            }
            Message::EndedLate { run, output, error } => {
                self.notify(Notice::EndedLate { document: document_id, run, outcome: outcome(output, error) });
                return None;
            }
            Message::Responded { call, output, error, canceled } => {
                let outcome = match canceled {
                    Some(true) if error.is_some() => Outcome::Canceled("The caller canceled the call.".into()),
                    _ => outcome(output, error),
                };
                self.notify(Notice::Responded { invocation: polyfilled(call), outcome });
                return None;
            }
        }
        self.report_changed_tools(&id);
        self.changed()
    }

    fn describe_form(&mut self, id: &str, name: &str, details: FormDetails, in_shadow_root: bool) -> Option<()> {
        let frame = self.frames.get_mut(id)?;
        frame.document.describe_form(name, details)?;
        // Elsewhere the gate's listeners were there before any script ran.
        let may_be_exposed = in_shadow_root || frame.is_late();
        let (session, lacks_schema) = (frame.session.clone(), frame.document.lacks_schema(name));
        let context = frame.context.as_mut()?;
        context.awaits_list |= lacks_schema;
        let context = context.unique_id.clone();
        if lacks_schema {
            self.send(&session, Command::ListTools(context.clone()));
        }
        if may_be_exposed {
            self.sessions.get_mut(&session)?.forms_being_read += 1;
            self.send(&session, Command::AuditListeners(context));
        }
        Some(())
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
        let rejection = Rejection { tool: short(tool), error: short(error), source: short_source(source) };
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
            tool.form.is_some(),
        );
        let via = if tool.polyfilled { Via::Polyfill } else { Via::Listed };
        let document = &mut self.frames.get_mut(id)?.document;
        if document.tools.get(&declared.name).is_some_and(|entry| entry.via == Via::Announced) {
            return document.complete(declared).map(drop);
        }
        let name = declared.name.clone();
        if !document.has(&declared, via) {
            self.put_tool(id, declared, via);
        }
        self.frames.get_mut(id)?.document.describe_form(&name, tool.form?).map(drop)
    }
}

pub(super) fn short_source(source: Option<SourceLine>) -> Option<SourceLine> {
    source.filter(|source| source.url.len() + source.function.len() < 4 * MAX_NOTE_CHARS)
}

fn outcome(output: Option<String>, error: Option<CallError>) -> Outcome {
    error.map_or_else(|| Outcome::Output(parse_if_text(output.map_or(Value::Null, Value::String))), failure)
}
