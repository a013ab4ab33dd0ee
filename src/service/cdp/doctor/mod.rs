//! Why a frame's tools are missing, and what to do about it.

mod loading;
mod origin_trial;
mod registrations;
mod scripts;

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::page::GetOriginTrialsParams;

pub use self::loading::failed_load;
use super::Browser;
use super::model::{Frame, MAX_TOOLS, Model, Via};
use crate::api::{Cause, CauseKind, Diagnosis, PageState, Severity, SourceLine, StockChrome, Support};

const EXAMINE_TIMEOUT: Duration = Duration::from_secs(3);

impl Model {
    /// The causes that are known without asking the page anything more.
    pub fn diagnose(&self, frame: &Frame) -> Diagnosis {
        Diagnosis {
            page: frame.page.clone(),
            frame: frame.id.clone(),
            url: frame.url.clone(),
            origin: self.origin(frame),
            support: frame.support(),
            tool_count: frame.document.tools.len(),
            causes: self.causes(frame),
            stock_chrome: None,
        }
    }

    fn causes(&self, frame: &Frame) -> Vec<Cause> {
        let document = &frame.document;
        let (has_tools, status) =
            (!document.tools.is_empty(), document.survey.as_ref().and_then(|survey| survey.status));
        if let Some(cause) = self.page_fault(frame) {
            return vec![cause];
        }
        let is_browsers_own =
            frame.url.is_empty() || ["about:blank", "chrome:", "edge:"].iter().any(|it| frame.url.starts_with(it));
        if is_browsers_own && !has_tools && document.rejections.is_empty() {
            return Vec::new();
        }

        // An app may well serve its whole self as its 404 page.
        let http_error = status.filter(|status| *status >= 400).map(loading::http_error);
        let http_error = http_error.map(|it| if has_tools { Cause { severity: Severity::Warning, ..it } } else { it });
        let mut causes = Vec::from_iter(http_error.or_else(|| self.blocker(frame).filter(|_| !has_tools)));
        // Where there is no `modelContext`, a script that uses it throws, and that is no cause of its own.
        let is_blocked = !has_tools && !causes.is_empty();
        causes.extend(registrations::causes(document));
        causes.extend(registrations::script_errors(document).filter(|_| !is_blocked));
        causes.extend(old_polyfill(frame));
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
        if causes.is_empty() && !has_tools {
            let message = match document.promised {
                0 => "WebMCP works here, but no tool has been registered yet.",
                _ => "No tool has been registered yet. A promise given to waitForToolsUntil is still pending.",
            };
            let fix = "Call document.modelContext.registerTool(), or give a form toolname and tooldescription. If the page \
                       does, check that this route and login reach that code.";
            causes.push(info(CauseKind::NothingRegistered, message, fix));
            if frame.is_late() {
                let message =
                    "This frame loaded before the inspector came, so a registration that failed then was not seen.";
                causes.push(info(CauseKind::AttachedLate, message, "Reload the page."));
            }
        }
        causes
    }

    /// What keeps the frame's own document from running at all.
    fn page_fault(&self, frame: &Frame) -> Option<Cause> {
        let survey = frame.document.survey.as_ref();
        if let Some(dialog) = &self.pages.get(&frame.page)?.dialog {
            let fix = "Answer it in the inspector's window, with `webmcp dialog`, or in its tab.";
            return Some(error(CauseKind::OpenDialog, dialog.describe(), fix));
        }
        Some(match (self.page_state(&frame.page)?, &frame.navigating) {
            (PageState::Crashed, _) => error(
                CauseKind::NotResponding,
                "The page has crashed.",
                "Reload it. Chrome 150 crashes on a form whose toolname is illegal or taken, so check those if it happens again.",
            ),
            (PageState::NotResponding, _) => error(
                CauseKind::NotResponding,
                "The page is not responding: it is hung, frozen, discarded or showing a dialog.",
                "Switch to its tab and close any dialog. The inspector never wakes a tab.",
            ),
            (_, Some(url)) => loading::awaited_response(url),
            _ if frame.unreachable => {
                failed_load(survey.and_then(|it| it.net_error.as_deref()), survey.and_then(|it| it.status))
            }
            _ => return None,
        })
    }

    /// What keeps every tool out of this frame.
    fn blocker(&self, frame: &Frame) -> Option<Cause> {
        let too_old = self.sessions.get(&frame.session).is_some_and(|session| session.too_old);
        let (kind, message, fix) = match frame.facts() {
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
            Some(_) if frame.document.survey.as_ref().is_some_and(|survey| survey.needs_origin_keying) => (
                CauseKind::NotOriginKeyed,
                "The page is not origin-keyed, which WebMCP requires in this browser.",
                "Remove the response header Origin-Agent-Cluster: ?0, then open the page in a new tab.",
            ),
            Some(_) => return None,
        };
        Some(error(kind, message, fix))
    }
}

fn old_polyfill(frame: &Frame) -> Option<Cause> {
    let has_native_tools = frame.document.tools.values().any(|entry| entry.via != Via::Polyfill);
    (frame.facts()?.old_polyfill && !has_native_tools).then(|| {
        warning(
            CauseKind::DroppedApi,
            "The page's polyfill has only navigator.modelContext, which Chrome has dropped. Agents that use \
             document.modelContext, the browser's own among them, do not see its tools.",
            "Update the polyfill, and register tools with document.modelContext.registerTool().",
        )
    })
}

impl Browser {
    /// Adds what the frame's scripts and origin-trial tokens show.
    pub async fn examine(&self, diagnosis: &mut Diagnosis) -> Option<()> {
        let place = {
            let model = self.model();
            let frame = model.frames.get(&diagnosis.frame).filter(|frame| model.page_fault(frame).is_none())?;
            frame.facts().filter(|facts| facts.secure && frame.url != "about:blank").map(|_| model.place(frame))?
        };
        let trials = self.connection.request(&place.session, GetOriginTrialsParams::new(place.frame.clone()));
        let both = async { tokio::join!(trials, self.search_scripts(&place)) };
        let (trials, scripts) = tokio::time::timeout(EXAMINE_TIMEOUT, both).await.ok()?;
        let (trial, scripts) = (origin_trial::read(&trials.ok()?, chrono::Utc::now()), scripts.unwrap_or_default());

        let has_polyfill = self.model().frames.get(&place.frame)?.facts()?.polyfill;
        if diagnosis.support == Support::Native && !has_polyfill {
            add_dropped_api(diagnosis, scripts.dropped_api);
        }
        let (sees_tools, reason) = match trial.valid_until {
            Some(end) => (
                true,
                format!("sees these tools, by an origin-trial token that lasts until {}.", origin_trial::day(end)),
            ),
            None if has_polyfill || scripts.polyfill => {
                (true, "has WebMCP off here, so only agents that use the page's polyfill see these tools.".into())
            }
            None => {
                let reason =
                    "sees no tools here: the page has no valid origin-trial token, and its scripts show no polyfill.";
                (false, reason.into())
            }
        };
        // With a polyfill to fall back on, or no tools to lose, a bad token does less harm.
        let gravest = if sees_tools || (diagnosis.tool_count == 0 && diagnosis.support != Support::Off) {
            Severity::Warning
        } else {
            Severity::Error
        };
        diagnosis.causes.extend(trial.causes.into_iter().map(|it| Cause { severity: it.severity.max(gravest), ..it }));
        diagnosis.stock_chrome =
            (diagnosis.tool_count > 0).then(|| StockChrome { sees_tools, message: format!("A stock Chrome {reason}") });
        Some(())
    }
}

fn add_dropped_api(diagnosis: &mut Diagnosis, uses: Vec<SourceLine>) {
    if !uses.is_empty() {
        diagnosis.causes.retain(|cause| cause.kind != CauseKind::NothingRegistered);
    }
    let cause = if diagnosis.tool_count == 0 { error } else { warning };
    let message = "The page uses navigator.modelContext, provideContext, clearContext or unregisterTool, which Chrome has dropped.";
    let fix = "Use document.modelContext.registerTool(tool, { signal }), and abort the signal to unregister.";
    let causes = uses
        .into_iter()
        .take(10)
        .map(|source| Cause { source: Some(source), ..cause(CauseKind::DroppedApi, message, fix) });
    diagnosis.causes.extend(causes);
}

fn error(kind: CauseKind, message: impl Into<String>, fix: &str) -> Cause {
    Cause { kind, severity: Severity::Error, tool: None, message: message.into(), fix: fix.into(), source: None }
}

fn warning(kind: CauseKind, message: impl Into<String>, fix: &str) -> Cause {
    Cause { severity: Severity::Warning, ..error(kind, message, fix) }
}

fn info(kind: CauseKind, message: impl Into<String>, fix: &str) -> Cause {
    Cause { severity: Severity::Info, ..error(kind, message, fix) }
}
