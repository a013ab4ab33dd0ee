//! Why a frame's tools are missing, and what to do about it.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page::{GetResourceTreeParams, SearchInResourceParams};
use futures::future::join_all;
use serde_json::Value;

use super::model::{Frame, MAX_TOOLS, Model};
use super::probe::{Facts, FormIssue};
use super::{Browser, Place};
use crate::api::{Cause, CauseKind, Diagnosis, PageState, Severity, SourceLine, Support};

const DROPPED_API: &str =
    r"navigator\s*\??\.\s*modelContext|modelContext\s*\??\.\s*(provideContext|clearContext|unregisterTool)\s*\(";
const SEARCH_TIMEOUT: Duration = Duration::from_secs(3);

impl Model {
    /// The causes that are known without asking the page anything.
    pub fn diagnose(&self, frame: &Frame) -> Diagnosis {
        let document = &frame.document;
        let facts = frame.context.as_ref().and_then(|context| context.facts);
        let mut causes = Vec::from_iter(self.blocker(frame, facts));
        causes.extend(document.rejections.iter().map(|rejection| Cause {
            tool: Some(rejection.tool.clone()),
            source: rejection.source.clone(),
            ..error(
                CauseKind::RejectedRegistration,
                format!("registerTool rejected \"{}\": {}", rejection.tool, rejection.error),
                fix_for_rejection(&rejection.error),
            )
        }));
        causes.extend(document.form_issues.iter().map(faulty_form));
        if document.overflowed {
            let message = format!(
                "This frame has more than {MAX_TOOLS} tools, or 16 MiB of definitions. The rest are not listed."
            );
            causes.push(error(
                CauseKind::OverLimit,
                message,
                "Register only the tools that fit the page's current state.",
            ));
        }
        if causes.is_empty() && document.tools.is_empty() {
            let fix = "Call document.modelContext.registerTool(), or give a form toolname and tooldescription. If the page \
                       does, see its console for an error before that line.";
            causes.push(info(
                CauseKind::NothingRegistered,
                "WebMCP works here, but no tool has been registered yet.",
                fix,
            ));
            if frame.is_late() {
                let message =
                    "This frame loaded before the inspector came, so a registration that failed then was not seen.";
                causes.push(info(CauseKind::AttachedLate, message, "Reload the page."));
            }
        }
        Diagnosis {
            page: frame.page.clone(),
            frame: frame.id.clone(),
            url: frame.url.clone(),
            origin: self.origin(frame),
            support: frame.support(),
            tool_count: document.tools.len(),
            causes,
        }
    }

    /// What keeps every tool out of this frame.
    fn blocker(&self, frame: &Frame, facts: Option<Facts>) -> Option<Cause> {
        let state = self.page_state(&frame.page);
        let too_old = self.sessions.get(&frame.session).is_some_and(|session| session.too_old);
        let (kind, message, fix) = match facts {
            _ if state == Some(PageState::Crashed) => (CauseKind::NotResponding, "The page has crashed.", "Reload it."),
            _ if state == Some(PageState::NotResponding) => (
                CauseKind::NotResponding,
                "The page is not responding: it is hung, frozen, discarded or showing a dialog.",
                "Switch to its tab and close any dialog. The inspector never wakes a tab.",
            ),
            _ if !frame.document.tools.is_empty() => return None,
            None => (CauseKind::NotResponding, "This frame has not loaded yet.", "Wait for it, or reload the page."),
            Some(facts) if !facts.secure => (
                CauseKind::InsecureContext,
                "This is not a secure context, so it has no modelContext.",
                "Serve the page, and every page that frames it, over https or from localhost.",
            ),
            Some(facts) if too_old && !facts.polyfill => (
                CauseKind::BrowserTooOld,
                "This browser is too old to list tools: its debugging protocol has no WebMCP domain.",
                "Use Chrome 150 or later.",
            ),
            Some(facts) if !facts.native && !facts.polyfill => (
                CauseKind::FeatureOff,
                "WebMCP is off in this browser, and the page brings no polyfill.",
                "Enable chrome://flags/#enable-webmcp-testing and restart the browser, or open the page in the \
                 inspector's own browser, which has it on.",
            ),
            Some(facts) if !facts.allowed => (
                CauseKind::PermissionsPolicy,
                "The permissions policy does not allow \"tools\" in this frame.",
                if frame.parent.is_some() {
                    "Add allow=\"tools\" to its <iframe>, and to each one around it, and check the Permissions-Policy headers."
                } else {
                    "Allow it in the page's Permissions-Policy header: tools=(self)."
                },
            ),
            Some(facts) if !facts.keyed && !frame.url.starts_with("file:") && frame.url != "about:blank" => (
                CauseKind::NotOriginKeyed,
                "The page is not origin-keyed, which WebMCP requires.",
                "Remove the response header Origin-Agent-Cluster: ?0, then open the page in a new tab.",
            ),
            Some(_) => return None,
        };
        Some(error(kind, message, fix))
    }
}

impl Browser {
    /// Adds the lines of the frame's own scripts that use an API which this browser no longer has.
    pub async fn add_dropped_api(&self, diagnosis: &mut Diagnosis) {
        let place = {
            let model = self.model();
            let frame = model.frames.get(&diagnosis.frame);
            let is_bare =
                |frame: &&Frame| frame.context.as_ref().and_then(|it| it.facts).is_some_and(|it| !it.polyfill);
            frame.filter(is_bare).map(|frame| model.place(frame))
        };
        let silent = diagnosis.causes.iter().any(|cause| cause.kind == CauseKind::NotResponding);
        let Some(place) = place.filter(|_| diagnosis.support == Support::Native && !silent) else { return };
        let uses =
            tokio::time::timeout(SEARCH_TIMEOUT, self.search_scripts(&place)).await.ok().flatten().unwrap_or_default();
        if !uses.is_empty() {
            diagnosis.causes.retain(|cause| cause.kind != CauseKind::NothingRegistered);
        }
        let severity = if diagnosis.tool_count == 0 { Severity::Error } else { Severity::Warning };
        diagnosis.causes.extend(uses.into_iter().take(10).map(|source| Cause {
            severity,
            source: Some(source),
            ..error(
                CauseKind::DroppedApi,
                "The page uses navigator.modelContext, provideContext, clearContext or unregisterTool, which Chrome has dropped.",
                "Use document.modelContext.registerTool(tool, { signal }), and abort the signal to unregister.",
            )
        }));
    }

    async fn search_scripts(&self, place: &Place) -> Option<Vec<SourceLine>> {
        let reply = self.connection.request(&place.session, GetResourceTreeParams::default()).await.ok()?;
        let tree = subtree(&reply["frameTree"], &place.frame)?;
        let scripts = tree["resources"].as_array()?.iter().filter(|resource| resource["type"] == "Script");
        let urls = scripts.chain([&tree["frame"]]).filter_map(|resource| resource["url"].as_str());
        let found = join_all(urls.map(|url| self.search_script(place, url)).collect::<Vec<_>>()).await;
        Some(found.into_iter().flatten().flatten().collect())
    }

    async fn search_script(&self, place: &Place, url: &str) -> Option<Vec<SourceLine>> {
        let mut search = SearchInResourceParams::new(place.frame.clone(), url, DROPPED_API);
        (search.is_regex, search.case_sensitive) = (Some(true), Some(true));
        let reply = self.connection.request(&place.session, search).await.ok()?;
        let uses = reply["result"].as_array()?.iter().filter_map(|found| {
            let (text, number) = (found["lineContent"].as_str()?.trim_start(), found["lineNumber"].as_f64()?);
            let is_fallback = text.contains("document.modelContext") && text.contains("navigator");
            let is_prose = ["//", "*", "/*"].iter().any(|start| text.starts_with(start)) || text.contains("<code>");
            let source = SourceLine { function: String::new(), url: url.into(), line: number as u32 + 1, column: 1 };
            (!is_fallback && !is_prose).then_some(source)
        });
        Some(uses.collect())
    }
}

fn subtree<'a>(tree: &'a Value, frame: &str) -> Option<&'a Value> {
    if tree["frame"]["id"] == frame {
        return Some(tree);
    }
    tree["childFrames"].as_array()?.iter().find_map(|child| subtree(child, frame))
}

fn fix_for_rejection(error: &str) -> &'static str {
    let error = error.to_lowercase();
    let fixes = [
        (
            "duplicate",
            "Give each tool its own name, or abort the first registration's signal before registering again.",
        ),
        ("already", "Give each tool its own name, or abort the first registration's signal before registering again."),
        ("notallowed", "Allow \"tools\" in this frame's permissions policy."),
        ("description", "Give the tool a description that is not empty."),
        ("tool name", "Use 1 to 128 letters, digits, \"_\", \"-\" or \".\" as the name."),
        ("execute", "Give the tool an execute function."),
        ("schema", "Make inputSchema a plain object that JSON.stringify accepts."),
    ];
    let known = fixes.into_iter().find(|(sign, _)| error.contains(sign));
    known.map_or("Correct what the error names, in the registerTool call at this line.", |(_, fix)| fix)
}

fn faulty_form(FormIssue { issue, tool, form, field }: &FormIssue) -> Cause {
    let form = tool.as_ref().or(form.as_ref()).map_or("A form".into(), |name| format!("The form \"{name}\""));
    let field = field.as_deref().unwrap_or_default();
    let (severity, fault, fix) = match issue.as_str() {
        "MissingToolName" => {
            (Severity::Error, "has no toolname, so it is not a tool".into(), "Add a toolname attribute.")
        }
        "MissingToolDescription" => {
            (Severity::Error, "has no tooldescription, so it is not a tool".into(), "Add a tooldescription attribute.")
        }
        "RequiredParameterMissingName" => (
            Severity::Error,
            format!("has a required field with no name, which an agent cannot fill: {field}"),
            "Give the field a name attribute.",
        ),
        "ParameterMissingName" => (
            Severity::Warning,
            format!("has a field with no name, which an agent cannot fill: {field}"),
            "Give the field a name attribute.",
        ),
        "ParameterMissingTitleAndDescription" => (
            Severity::Warning,
            format!("does not describe its field {field}"),
            "Give the field a toolparamdescription attribute, or a <label>.",
        ),
        other => {
            (Severity::Warning, format!("has the issue {other}"), "See the Issues panel of the browser's DevTools.")
        }
    };
    Cause { severity, tool: tool.clone(), ..error(CauseKind::FaultyForm, format!("{form} {fault}."), fix) }
}

fn error(kind: CauseKind, message: impl Into<String>, fix: &str) -> Cause {
    Cause { kind, severity: Severity::Error, tool: None, message: message.into(), fix: fix.into(), source: None }
}

fn info(kind: CauseKind, message: &str, fix: &str) -> Cause {
    Cause { severity: Severity::Info, ..error(kind, message, fix) }
}
