//! One browser's pages, frames and tools: a pure fold over what the browser sends.

mod console;
mod contexts;
mod definition;
mod document;
mod frames;
mod invocations;
mod messages;
mod network;
mod request_kind;
mod targets;
#[cfg(test)]
mod tests;
mod tools;
mod view;
mod writes;

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde::Deserialize;

pub use self::contexts::{BLANK_PATH, FetchCommand, NetworkAccess, OwnContext};
pub use self::document::{Document, Entry, MAX_TOOLS, Via};
use self::invocations::Thrown;
pub use self::network::{CacheBypass, Requests};
use self::writes::{COOKIES, Writes, changed};
use super::notice::{Departure, Invocation, Notice};
use super::probe::Facts;
use super::protocol::{Event, FrameTree, Reply, Target};
use crate::api::{CallError, CallId, Dialog, PageEvent};
use crate::service::gate::Gate;

/// The function by which we are told the name of a cookie that has changed.
pub const COOKIE_BINDING: &str = "cookieChanged";

#[expect(clippy::large_enum_variant, reason = "the large variant is the usual one")]
pub enum Input {
    Event(Event),
    Reply(Purpose, Reply),
}

/// Why a command was sent, where its reply must be read in order.
pub enum Purpose {
    FrameTree,
    Domain,
    /// The last command of a session's set-up.
    Ready,
    Script,
    Titles,
    Pulse,
    /// A call of ours, with its name if it goes through the probe.
    Invoke(CallId, Option<Invocation>),
    Ping {
        document: String,
    },
    /// The probe has been shown a form.
    FormRead,
    /// The probe has described the thrown object with this id.
    Thrown(String),
}

/// What the model wants done.
#[expect(clippy::large_enum_variant, reason = "the large variant is the usual one")]
pub enum Effect {
    Notify(Notice),
    Send {
        session: String,
        command: Command,
    },
    /// Gates in this page may be out of date.
    SyncGates {
        page: String,
    },
    /// Something has changed that only a task which waits for a page can see.
    Wake,
}

#[derive(Debug, PartialEq)]
pub enum Command {
    WatchFrames,
    /// Keeps a page drawing and its timers running when another tab is in front.
    KeepVisible,
    /// For a target that is none of our business, such as a worker.
    Dismiss {
        parent: String,
    },
    Forget,
    /// Runs the probe again in these contexts.
    Reconnect(Vec<String>),
    FetchTitle(String),
    AdoptForm(i64),
    /// The next three go to the probe in a context.
    AuditListeners(String),
    ListTools(String),
    NameFields {
        context: String,
        hold: u64,
        names: Vec<String>,
    },
    DescribeThrown(String),
    AcceptDialog,
    ReportIssue {
        node: i64,
        issue: String,
    },
    Fetch(FetchCommand),
    /// Lets a target run that we do not watch, and stays attached to it.
    Resume,
    WatchNetwork(bool),
    WatchStorage {
        frame: String,
        origin: String,
    },
    BypassCache(bool),
    ReleaseConsole,
    RemoveScript(String),
}

#[derive(Default)]
pub struct Model {
    pub browser: String,
    binding: String,
    /// We launched it, so we need not behave as a guest.
    pub is_ours: bool,
    /// A run in someone's browser leaves all of their tabs alone.
    pub own_contexts_only: bool,
    pub contexts: HashMap<String, OwnContext>,
    /// The context of each session that is in one of ours.
    context_sessions: HashMap<String, String>,
    pub sessions: HashMap<String, Session>,
    pub pages: IndexMap<String, Page>,
    pub frames: IndexMap<String, Frame>,
    /// Our calls that went through a page's `executeTool`, by the browser's id for them.
    renamed_calls: HashMap<String, Invocation>,
    documents: u64,
    effects: Vec<Effect>,
}

/// A page or a cross-site frame with the frames that share its process.
#[derive(Default)]
pub struct Session {
    parent: String,
    pub page: String,
    /// Its target, which is also its root frame.
    pub target: String,
    pub ready: bool,
    /// The browser has no `WebMCP` domain.
    pub too_old: bool,
    /// It has left a command unanswered for too long.
    pub silent: bool,
    script: Option<String>,
    contexts: HashMap<i64, String>,
    /// Whether requests are watched, and whether they bypass the cache.
    network: (bool, bool),
    forms_being_read: usize,
    /// Why a form's answer was rejected. The browser's report of that call comes next.
    form_error: Option<CallError>,
    /// By the id of the thrown object.
    thrown: HashMap<String, Thrown>,
    console_messages: u32,
    issues: HashSet<(i64, String)>,
}

#[derive(Default)]
pub struct Page {
    pub url: String,
    pub title: String,
    /// The id of its browser context.
    pub context: String,
    hidden: bool,
    loading: bool,
    crashed: bool,
    frozen: bool,
    pub dialog: Option<Dialog>,
    /// The session that can answer the dialog.
    pub dialog_session: String,
    /// Nobody is there to answer a dialog.
    pub unattended: bool,
    /// Set while we wait for its load to settle.
    pub requests: Option<Requests>,
    cache_bypass: CacheBypass,
    /// The first uncaught errors of all its loads.
    pub errors: Vec<console::Uncaught>,
    pub writes: Writes,
}

#[derive(Default)]
pub struct Frame {
    pub id: String,
    pub page: String,
    pub session: String,
    pub parent: Option<String>,
    pub url: String,
    /// The address of a document that is on its way, and would get any call that we sent now.
    pub navigating: Option<String>,
    /// It shows the browser's error page in place of `url`.
    pub unreachable: bool,
    pub loading: bool,
    /// How many navigations have brought it a document.
    pub commits: u64,
    pub context: Option<Context>,
    pub document: Document,
}

/// A frame's JavaScript context, which can outlive its first, blank document.
#[derive(Default)]
pub struct Context {
    id: i64,
    pub unique_id: String,
    origin: String,
    /// None until the probe has spoken.
    pub facts: Option<Facts>,
    /// None when the probe's gate is not known.
    pub gate: Option<Gate>,
    awaits_list: bool,
}

impl Model {
    pub fn new(browser: &str, binding: &str, is_ours: bool) -> Self {
        Self { browser: browser.into(), binding: binding.into(), is_ours, ..Self::default() }
    }

    pub fn apply(&mut self, session: &str, input: Input) -> Vec<Effect> {
        match input {
            Input::Event(event) => self.on_event(session, event),
            Input::Reply(purpose, reply) => self.on_reply(session, purpose, reply),
        };
        self.take_effects()
    }

    /// The browser has gone, and all its documents with it.
    pub fn end(&mut self) -> Vec<Effect> {
        self.remove_frames(|_| true);
        self.pages.clear();
        self.sessions.clear();
        self.changed();
        self.take_effects()
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    /// Leaves the notices, which only the reader passes on.
    pub fn take_commands(&mut self) -> Vec<Effect> {
        self.effects.extract_if(.., |effect| matches!(effect, Effect::Send { .. })).collect()
    }

    /// Like the handlers, it returns `None` early for a session, frame or tool that has already gone.
    fn on_event(&mut self, session: &str, event: Event) -> Option<()> {
        match event {
            Event::Attached { session_id, target_info } => self.attach(session, session_id, target_info),
            Event::Detached { session_id } => self.detach(&session_id),
            Event::TargetChanged { target_info } => self.describe_page(target_info),
            Event::Crashed {} => self.crash(session),
            Event::DialogOpened { r#type, message, default_prompt } => {
                self.open_dialog(session, r#type, &message, default_prompt)
            }
            Event::DialogClosed {} => self.update_page(session, |page| page.dialog = None),

            Event::FrameAttached { frame_id, parent_frame_id } => {
                self.claim_frame(session, &frame_id)?.parent = Some(parent_frame_id);
                Some(())
            }
            Event::FrameDetached { frame_id } => self.detach_frame(session, &frame_id),
            Event::NavigationRequested { frame_id, reason, disposition } => {
                let here = disposition.is_none_or(|disposition| disposition == "currentTab");
                let by = match reason.as_deref().unwrap_or_default() {
                    "formSubmissionGet" | "formSubmissionPost" => Departure::Form,
                    "scriptInitiated" | "reload" => Departure::Script,
                    _ => Departure::Other,
                };
                let page = self.sessions.get(session)?.page.clone();
                here.then(|| self.notify(Notice::Leaving { page, frame: frame_id, by }))
            }
            Event::NavigationStarted { frame_id, navigation_type, url } => {
                self.start_navigation(&frame_id, navigation_type, url)
            }
            Event::Navigated { frame, r#type } => {
                self.navigate(session, frame, r#type.is_some_and(|kind| kind == "BackForwardCacheRestore"))
            }
            Event::Routed { frame_id, url } => self.route(&frame_id, url),
            Event::Parsed {} => self.finish_parsing(session),
            Event::Loaded { frame_id } => self.finish_loading(session, &frame_id),
            Event::ContextCreated { context } => {
                if context.aux_data.is_default {
                    self.note_origin(session, &context.origin);
                }
                self.create_context(session, context)
            }
            Event::ContextDestroyed { execution_context_id } => self.destroy_context(session, execution_context_id),
            Event::ContextsCleared {} => self.clear_session(session),

            Event::ToolsAdded { tools } => self.add_tools(session, tools),
            Event::ToolsRemoved { tools } => self.remove_tools(tools),
            Event::ToolInvoked { frame_id, invocation_id, tool_name, tool_id, input } => {
                self.invoke(&frame_id, invocation_id, tool_name, tool_id, input)
            }
            Event::ToolResponded(response) => self.respond(session, response),
            Event::Issue { issue } => self.note_issue(session, &issue),
            Event::BindingCalled { name, payload, .. } if name == COOKIE_BINDING => {
                self.wrote(session, || Some(changed(&payload, COOKIES)))
            }
            Event::BindingCalled { name, payload, execution_context_id } => {
                (name == self.binding).then(|| self.on_message(session, execution_context_id, &payload))?
            }

            Event::Console { r#type, args } => self.log(session, r#type, &args),
            Event::Uncaught { exception_details } => self.log_uncaught(session, exception_details),
            Event::Handled { exception_id } => self.revoke_uncaught(session, exception_id),
            Event::Request { request_id, request, r#type, loader_id } => {
                self.note_request(session, Some(&request_id), &request.url);
                let kind = r#type.as_deref().filter(|_| loader_id.is_some_and(|id| !id.is_empty()));
                self.start_request(session, request_id, request, kind)
            }
            Event::Response { request_id, response } => {
                self.note_answer(session, &request_id);
                self.answer_request(session, request_id, &response)
            }
            Event::RequestFinished { request_id } => {
                self.note_answer(session, &request_id);
                self.end_request(session, request_id, None)
            }
            Event::RequestFailed { request_id, error_text } => {
                self.note_answer(session, &request_id);
                self.end_request(session, request_id, Some(error_text))
            }
            Event::SocketCreated { url } => self.note_request(session, None, &url),
            Event::RequestPaused { request_id, request } => self.continue_request(session, request_id, request),
            Event::AuthRequired { request_id, auth_challenge } => {
                self.authenticate(session, request_id, auth_challenge)
            }
            Event::ResponseHeaders { headers } => self.note_response_cookies(session, &headers),

            Event::ItemWritten { storage_id, key } => self.wrote_item(session, storage_id, key),
            Event::DatabaseWritten { database_name, object_store_name } => {
                self.wrote(session, || Some(changed(&format!("{database_name}/{object_store_name}"), "IndexedDB")))
            }
            Event::CacheWritten { cache_name } => self.wrote(session, || Some(changed(&cache_name, "the caches"))),
        }
    }

    fn on_reply(&mut self, session: &str, purpose: Purpose, reply: Reply) -> Option<()> {
        match purpose {
            Purpose::FrameTree => self.add_tree(session, FrameTree::deserialize(&reply.ok()?["frameTree"]).ok()?),
            Purpose::Domain => {
                self.sessions.get_mut(session)?.too_old = reply.is_err_and(|message| message.contains("wasn't found"));
                Some(())
            }
            Purpose::Ready => self.finish_setup(session),
            Purpose::Script => {
                let added = reply.ok()?["identifier"].as_str()?.to_owned();
                let outdated = self.sessions.get_mut(session)?.script.replace(added)?;
                self.send(session, Command::RemoveScript(outdated));
                Some(())
            }
            Purpose::Titles => self.describe_page(Target::deserialize(&reply.ok()?["targetInfo"]).ok()?),
            // A frozen page answers the browser, but its scripts never finish a list.
            Purpose::Pulse => {
                let still_listing = self.unlisted_sessions().any(|id| id == session);
                self.set_silent(session, still_listing)
            }
            Purpose::Invoke(call, name) => self.accept(call, name, reply),
            Purpose::Ping { document } => {
                self.notify(Notice::Awake { document });
                Some(())
            }
            Purpose::FormRead => {
                self.sessions.get_mut(session)?.forms_being_read -= 1;
                self.changed()
            }
            Purpose::Thrown(object) => self.describe_thrown(session, &object, reply),
        }
    }

    fn happened(&mut self, session: &str, request: Option<String>, event: PageEvent) -> Option<()> {
        let page = self.sessions.get(session)?.page.clone();
        self.notify(Notice::Happened { page, request, event });
        Some(())
    }

    fn notify(&mut self, notice: Notice) {
        self.follow_runs(&notice);
        self.effects.push(Effect::Notify(notice));
    }

    fn changed(&mut self) -> Option<()> {
        self.notify(Notice::Changed);
        Some(())
    }

    fn send(&mut self, session: &str, command: Command) {
        self.effects.push(Effect::Send { session: session.into(), command });
    }
}
