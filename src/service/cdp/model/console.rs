//! A page's console messages and uncaught errors.

use url::{Host, Url};

use super::document::{ScriptError, note};
use super::messages::{MAX_NOTE_CHARS, short_source};
use super::tools::source_line;
use super::{Command, Model};
use crate::api::{PageError, PageEvent};
use crate::service::cdp::probe;
use crate::service::cdp::protocol::{CallFrame, Exception, RemoteObject};
use crate::text::clip;

/// The browser keeps the objects of messages alive for us, so we let go of them after this many.
const MESSAGES_PER_RELEASE: u32 = 32;
/// How the messages start that Vite, webpack and Next.js log on a hot reload.
const HOT_RELOAD_MESSAGES: [&str; 3] = ["[vite] hot updated", "[HMR] Updated modules", "[Fast Refresh] "];
const MAX_PAGE_ERRORS: usize = 100;

pub struct Uncaught {
    /// The browser numbers the exceptions of each session.
    id: (String, i64),
    error: PageError,
}

impl Model {
    pub(super) fn log(&mut self, session: &str, level: String, args: &[RemoteObject]) -> Option<()> {
        if args.iter().any(|arg| arg.object_id.is_some()) {
            self.count_kept_objects(session);
        }
        let text = args.iter().map(RemoteObject::text).collect::<Vec<_>>().join(" ");
        if HOT_RELOAD_MESSAGES.iter().any(|start| text.starts_with(start)) {
            self.note_hot_reload(session);
        }
        self.happened(session, None, PageEvent::Console { level, text })
    }

    /// Any page can log those words to hide a change, so only a page on this machine is believed.
    fn note_hot_reload(&mut self, session: &str) -> Option<()> {
        for frame in self.frames.values_mut().filter(|frame| frame.session == session && is_local(&frame.url)) {
            frame.document.note_hot_reload();
        }
        self.changed()
    }

    pub(super) fn log_uncaught(&mut self, session: &str, details: Exception) -> Option<()> {
        self.count_kept_objects(session);
        let Exception { exception_id, text, url, line_number, column_number, exception, stack_trace, .. } = details;
        let thrown = exception.map_or(String::new(), |thrown| match &thrown.description {
            Some(description) if thrown.preview["subtype"] == "error" => probe::without_our_frames(description),
            _ => thrown.text(),
        });
        let text = format!("{text} {thrown}");

        let frame = self.sessions.get(session)?.contexts.get(&details.execution_context_id);
        // The page asked for an abort, as React's StrictMode does for each tool's first registration.
        if let Some(frame) = frame.cloned().filter(|_| !thrown.starts_with("AbortError")) {
            let top = stack_trace.call_frames.into_iter().find(|frame| !probe::is_ours(&frame.url));
            let place = top.unwrap_or(CallFrame { function_name: String::new(), url, line_number, column_number });
            let source = Some(source_line(place)).filter(|source| !source.url.is_empty());
            let message = text.split("\n    at ").next().unwrap_or_default();
            let error =
                PageError { message: clip(message, MAX_NOTE_CHARS).into(), source: short_source(source.clone()) };
            self.note_page_error(&frame, Uncaught { id: (session.into(), exception_id), error });
            self.note_script_error(&frame, ScriptError { id: Some(exception_id), text: message.into(), source });
        }
        self.happened(session, None, PageEvent::Console { level: "error".into(), text })
    }

    /// Another origin's frame with no tools, such as an advertisement, is no part of the app.
    fn note_page_error(&mut self, frame: &str, uncaught: Uncaught) -> Option<()> {
        let frame = self.frames.get(frame)?;
        let is_own =
            frame.document.names_seen() > 0 || self.origin(frame) == self.origin(self.frames.get(&frame.page)?);
        let errors = &mut self.pages.get_mut(&frame.page).filter(|_| is_own)?.errors;
        // A repeated error is kept a few times, as the page may yet handle some of them, and leaves room for others.
        let repeats = errors.iter().filter(|seen| seen.error == uncaught.error).count();
        (errors.len() < MAX_PAGE_ERRORS && repeats < 3).then(|| errors.push(uncaught))
    }

    pub fn page_errors(&self, page: &str) -> Vec<PageError> {
        let mut errors = Vec::new();
        for Uncaught { error, .. } in self.pages.get(page).into_iter().flat_map(|page| &page.errors) {
            if !errors.contains(error) {
                errors.push(error.clone());
            }
        }
        errors
    }

    /// An error that comes once the page's tools are in use says nothing of their registration.
    pub(super) fn note_script_error(&mut self, frame: &str, mut error: ScriptError) -> Option<()> {
        let document = &mut self.frames.get_mut(frame)?.document;
        (error.text, error.source) = (clip(&error.text, MAX_NOTE_CHARS).into(), short_source(error.source));
        let is_new = !document.errors.iter().any(|seen| (&seen.text, &seen.source) == (&error.text, &error.source));
        // The first errors are the ones that explain the rest.
        (is_new && !document.invocations.any_seen && document.errors.len() < 5).then_some(())?;
        note(&mut document.errors, error);
        self.changed()
    }

    pub(super) fn revoke_uncaught(&mut self, session: &str, exception: i64) -> Option<()> {
        for frame in self.frames.values_mut().filter(|frame| frame.session == session) {
            frame.document.errors.retain(|error| error.id != Some(exception));
        }
        let page = self.pages.get_mut(&self.sessions.get(session)?.page)?;
        page.errors.retain(|Uncaught { id, .. }| (id.0.as_str(), id.1) != (session, exception));
        Some(())
    }

    fn count_kept_objects(&mut self, id: &str) -> Option<()> {
        let session = self.sessions.get_mut(id)?;
        session.console_messages = (session.console_messages + 1) % MESSAGES_PER_RELEASE;
        (session.console_messages == 0).then(|| self.send(id, Command::ReleaseConsole))
    }
}

fn is_local(url: &str) -> bool {
    match Url::parse(url).ok().as_ref().and_then(Url::host) {
        Some(Host::Domain(name)) => name.rsplit('.').next() == Some("localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}
