//! The tools that the browser announces, and its complaints about them.

use serde_json::Value;

use super::definition::define;
use super::{Command, Effect, Entry, Model, Via};
use crate::api::{Definition, PageEvent, SourceLine};
use crate::service::cdp::notice::Notice;
use crate::service::cdp::probe;
use crate::service::cdp::protocol::{CallFrame, ToolInfo};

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
                self.sessions.get_mut(session)?.forms_being_read += 1;
                self.send(session, Command::AdoptForm(node));
            }
        }
        self.sync_network(session);
        self.changed()
    }

    pub(super) fn put_tool(&mut self, frame_id: &str, declared: Definition, via: Via) -> Option<&mut Entry> {
        let (tool, is_read_only) = (declared.name.clone(), declared.is_read_only());
        let frame = self.frames.get_mut(frame_id)?;
        frame.document.put(declared, via, self.pages.get(&frame.page)?.loading)?;
        let session = frame.session.clone();
        // Under a wildcard rule, a closed gate holds each new tool until it is told that the tool is open.
        if frame.context.as_ref().and_then(|context| context.gate.as_ref()).is_some_and(|gate| gate.closed) {
            self.effects.push(Effect::SyncGates { page: frame.page.clone() });
        }
        if is_read_only {
            self.watch_storage(frame_id);
        }
        self.report_changed_tools(frame_id);
        self.happened(&session, None, PageEvent::ToolCame { tool: tool.clone() });
        self.frames.get_mut(frame_id)?.document.tools.get_mut(&tool)
    }

    pub(super) fn report_changed_tools(&mut self, frame: &str) -> Option<()> {
        let document = &mut self.frames.get_mut(frame)?.document;
        let id = document.id.clone();
        for tool in std::mem::take(&mut document.newly_changed) {
            self.notify(Notice::ToolChanged { document: id.clone(), tool });
        }
        Some(())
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

    pub(super) fn name_of(&self, frame: &str, tool_id: &str) -> Option<String> {
        let mut tools = self.frames.get(frame)?.document.tools.iter();
        tools.find(|(_, entry)| entry.id.as_deref() == Some(tool_id)).map(|(name, _)| name.clone())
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
}

pub(super) fn source_line(frame: CallFrame) -> SourceLine {
    let from_one = |number: i64| u32::try_from(number + 1).unwrap_or_default();
    let (line, column) = (from_one(frame.line_number), from_one(frame.column_number));
    SourceLine { function: frame.function_name, url: frame.url, line, column }
}
