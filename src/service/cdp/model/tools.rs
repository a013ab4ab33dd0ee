//! The events of the `WebMCP` domain.

use serde_json::Value;

use super::document::{define, parse_if_text};
use super::{Command, Effect, Entry, Model, Via};
use crate::api::{CallError, CallId, Change, Definition, PageEvent, SourceLine};
use crate::service::cdp::notice::{Invocation, Notice, Outcome};
use crate::service::cdp::probe;
use crate::service::cdp::protocol::{CallFrame, Reply, ToolInfo, ToolResponse};

/// The annotations that the page spells as CDP does. The rest have lost their `Hint`.
const UNSUFFIXED: [&str; 2] = ["autosubmit", "debugging"];

impl Model {
    pub(super) fn add_tools(&mut self, session: &str, tools: Vec<ToolInfo>) -> Option<()> {
        for tool in tools {
            let hints = tool.annotations.into_iter().flatten().map(|(name, value)| match name {
                name if UNSUFFIXED.contains(&name.as_str()) || name.ends_with("Hint") => (name, value),
                name => (name + "Hint", value),
            });
            let fields = [tool.title, tool.description, tool.input_schema, tool.output_schema];
            let declared = define(tool.name, fields, hints.collect(), tool.backend_node_id.is_some());
            self.claim_frame(session, &tool.frame_id)?;
            let Some(entry) = self.put_tool(&tool.frame_id, declared, Via::Announced) else { continue };
            let frames = tool.stack_trace.unwrap_or_default().call_frames;
            entry.source =
                frames.into_iter().filter(|frame| !probe::is_ours(&frame.url)).take(32).map(source_line).collect();
            (entry.id, entry.node) = (tool.tool_id, tool.backend_node_id);
            if let Some(node) = tool.backend_node_id {
                self.send(session, Command::AdoptForm(node));
            }
        }
        self.sync_network(session);
        self.changed()
    }

    pub(super) fn put_tool(&mut self, frame_id: &str, declared: Definition, via: Via) -> Option<&mut Entry> {
        let tool = declared.name.clone();
        let frame = self.frames.get_mut(frame_id)?;
        let (_, change) = frame.document.put(declared, via, self.pages.get(&frame.page)?.loading)?;
        let (session, document) = (frame.session.clone(), frame.document.id.clone());
        // Under a wildcard rule, a closed gate holds each new tool until it is told that the tool is open.
        if frame.context.as_ref().and_then(|context| context.gate.as_ref()).is_some_and(|gate| gate.closed) {
            self.effects.push(Effect::SyncGates { page: frame.page.clone() });
        }
        if change == Some(Change::Changed) {
            self.notify(Notice::ToolChanged { document, tool: tool.clone() });
        }
        self.happened(&session, None, PageEvent::ToolCame { tool: tool.clone() });
        self.frames.get_mut(frame_id)?.document.tools.get_mut(&tool)
    }

    pub(super) fn remove_tools(&mut self, tools: Vec<ToolInfo>) -> Option<()> {
        for tool in tools {
            let Some(frame) = self.frames.get(&tool.frame_id) else { continue };
            // With ids, the name may already belong to a newer tool.
            let by_id = tool.tool_id.and_then(|id| self.name_of(&frame.id, &id));
            let by_name = frame.document.tools.get(&tool.name).filter(|entry| entry.id.is_none()).map(|_| tool.name);
            if let Some(name) = by_id.or(by_name) {
                self.remove_tool(&tool.frame_id, name);
            }
        }
        self.changed()
    }

    pub(super) fn remove_tool(&mut self, frame: &str, tool: String) -> Option<()> {
        let frame = self.frames.get_mut(frame)?;
        frame.document.remove(&tool)?;
        let session = frame.session.clone();
        self.happened(&session, None, PageEvent::ToolWent { tool })
    }

    fn name_of(&self, frame: &str, tool_id: &str) -> Option<String> {
        let mut tools = self.frames.get(frame)?.document.tools.iter();
        tools.find(|(_, entry)| entry.id.as_deref() == Some(tool_id)).map(|(name, _)| name.clone())
    }

    pub(super) fn accept(&mut self, call: CallId, reply: Reply) -> Option<()> {
        let id = reply.and_then(|reply| Ok(reply["invocationId"].as_str().ok_or("it gave the call no id")?.to_owned()));
        self.notify(Notice::Accepted { call, invocation: id.map(|id| self.native(id)) });
        Some(())
    }

    pub(super) fn invoke(
        &mut self,
        frame: &str,
        id: String,
        name: Option<String>,
        tool_id: Option<String>,
        input: Value,
    ) -> Option<()> {
        let tool = name.or_else(|| self.name_of(frame, tool_id.as_ref()?)).or(tool_id).unwrap_or_default();
        let invocation = self.native(id);
        self.frames.get_mut(frame)?.document.last_invoked = Some((tool.clone(), invocation.clone()));
        self.announce_call(frame, invocation, tool, input)
    }

    pub(super) fn announce_call(
        &mut self,
        frame: &str,
        invocation: Invocation,
        tool: String,
        input: Value,
    ) -> Option<()> {
        let frame = self.frames.get(frame)?;
        let compiled = frame.document.tools.get(&tool).map(|entry| entry.compiled.clone());
        self.notify(Notice::Invoked {
            invocation,
            place: self.place(frame),
            tool,
            compiled,
            input: parse_if_text(input),
        });
        Some(())
    }

    pub(super) fn respond(&mut self, response: ToolResponse) -> Option<()> {
        let text = response.error_text.filter(|text| !text.is_empty());
        let outcome = match (response.status.as_str(), response.exception, text) {
            ("Completed", ..) => Outcome::Output(parse_if_latin1(response.output)),
            ("Canceled", _, text) => Outcome::Canceled(text.unwrap_or("The caller canceled the call.".into())),
            (_, Some(exception), _) => Outcome::thrown(&exception.text()),
            (_, _, Some(text)) if text.contains("after a cross-origin navigation") => Outcome::LeftOrigin,
            (status, _, text) => {
                let message =
                    text.unwrap_or(format!("The browser ended the call as \"{status}\", and gave no reason."));
                Outcome::Failed(CallError { message, stack: None })
            }
        };
        self.notify(Notice::Responded { invocation: self.native(response.invocation_id), outcome });
        Some(())
    }

    pub(super) fn note_issue(&mut self, id: &str, issue: &Value) -> Option<()> {
        let details = &issue["details"];
        if let Some(rejection) = details.as_object()?.values().find(|details| details["toolNames"].is_array()) {
            let error = format!("The browser keeps it from agents (reason: {})", rejection["reason"].as_str()?);
            for tool in rejection["toolNames"].as_array()?.iter().filter_map(Value::as_str) {
                self.reject(rejection["frameId"].as_str()?, tool, &error, None);
            }
            return self.changed();
        }
        let generic = &details["genericIssueDetails"];
        let issue = generic["errorType"].as_str()?.strip_prefix("FormModelContext")?.to_owned();
        let node = generic["violatingNodeId"].as_i64()?;
        let seen = &mut self.sessions.get_mut(id)?.issues;
        let is_new = seen.len() < 1_000 && seen.insert((node, issue.clone()));
        is_new.then(|| self.send(id, Command::ReportIssue { node, issue }))
    }

    fn native(&self, id: String) -> Invocation {
        Invocation::Native { browser: self.browser.clone(), id }
    }
}

fn source_line(frame: CallFrame) -> SourceLine {
    let from_one = |number: i64| u32::try_from(number + 1).unwrap_or_default();
    let (line, column) = (from_one(frame.line_number), from_one(frame.column_number));
    SourceLine { function: frame.function_name, url: frame.url, line, column }
}

/// Chromium reads a result as JSON, unless its only characters beyond ASCII are those of Latin-1, as in "café".
fn parse_if_latin1(output: Value) -> Value {
    let text = output.as_str().filter(|text| !text.is_ascii() && text.chars().all(|letter| letter <= '\u{ff}'));
    if text.is_some() { parse_if_text(output) } else { output }
}
