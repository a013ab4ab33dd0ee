//! A page's requests: when they are watched, and which of them a load still waits for.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::{Command, Model, request_kind};
use crate::api::PageEvent;
use crate::service::cdp::notice::Notice;
use crate::service::cdp::protocol::{Request, Response};
use crate::text::clip;

/// The kinds of request whose answer can lead to a tool. A document is followed as its frame.
const AWAITED_KINDS: [&str; 4] = ["Script", "Fetch", "XHR", "Stylesheet"];
/// A response that stays open for longer after its headers is a stream, unless it said that it is large.
const STREAM_AFTER: Duration = Duration::from_secs(1);
const LARGE_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum CacheBypass {
    #[default]
    Off,
    /// A reload is about to start.
    Next,
    /// Until the reloaded document is left, so that its lazy chunks are fetched anew too.
    ThisDocument,
    Always,
}

/// The requests of a page that is being opened.
#[derive(Default)]
pub struct Requests {
    open: IndexMap<String, OpenRequest>,
    /// How often each address has been answered, with the numbers in its query left out.
    answered: HashMap<String, u32>,
    /// Grows whenever an awaited request starts or ends, or a worker starts.
    pub progress: u64,
    /// What a worker does cannot be seen from its page.
    pub has_worker: bool,
}

pub struct OpenRequest {
    pub label: String,
    /// When it stops being waited for, if it has not ended by then.
    pub awaited_until: Option<Instant>,
    /// It is polled, or its response has no declared end.
    pub is_endless: bool,
    key: String,
    is_script: bool,
}

impl Requests {
    pub fn open(&self) -> impl Iterator<Item = &OpenRequest> {
        self.open.values()
    }

    pub fn awaited(&self) -> impl Iterator<Item = &OpenRequest> {
        self.open().filter(|request| request.awaited_until.is_none_or(|end| end > Instant::now()))
    }

    /// A document's requests end with it, and the browser does not always say so.
    pub(super) fn restart(&mut self) {
        *self = Self { progress: self.progress + 1, ..Self::default() };
    }

    /// A wait that began before the worker did would be too short for it.
    pub(super) fn note_worker(&mut self) {
        self.has_worker = true;
        self.progress += 1;
    }

    fn start(&mut self, id: String, request: &Request, kind: &str) {
        let (path, query) = request.url.split_once('?').unwrap_or((&request.url, ""));
        let key = format!("{} {path}?{}", request.method, query.replace(|letter: char| letter.is_ascii_digit(), ""));
        // One address that takes POSTs often serves a whole API.
        let repeats = if request.method == "GET" { 3 } else { 6 };
        let is_script = kind == "Script";
        let is_polled = !is_script && self.answered.get(&key).is_some_and(|count| *count >= repeats);
        self.progress += u64::from(!is_polled);
        // A query may hold a secret.
        let label = format!("{} {}", request.method, clip(path, 200));
        let awaited_until = is_polled.then(Instant::now);
        self.open.insert(id, OpenRequest { label, awaited_until, is_endless: is_polled, key, is_script });
    }

    fn respond(&mut self, id: &str, response: &Response) -> Option<()> {
        let request = self.open.get_mut(id).filter(|request| !request.is_script && !request.is_endless)?;
        let length = response.header("content-length").and_then(|length| length.parse::<u64>().ok());
        let is_events = response.header("content-type").is_some_and(|kind| kind.starts_with("text/event-stream"));
        // The browser may also never finish a small response that the page does not read.
        if length.is_none_or(|length| length < LARGE_BYTES) {
            request.awaited_until = Some(Instant::now() + if is_events { Duration::ZERO } else { STREAM_AFTER });
            request.is_endless = length.is_none();
        }
        self.progress += 1;
        Some(())
    }

    fn end(&mut self, id: &str) -> Option<()> {
        let request = self.open.shift_remove(id)?;
        self.progress += u64::from(request.awaited_until.is_none_or(|end| end > Instant::now()));
        *self.answered.entry(request.key).or_default() += 1;
        Some(())
    }
}

impl Model {
    /// Starts or stops following what a page's load waits for.
    pub fn follow_requests(&mut self, page: &str, follow: bool) -> Option<()> {
        self.pages.get_mut(page)?.requests = follow.then(Requests::default);
        self.sync_network_of(page)
    }

    pub fn bypass_cache(&mut self, id: &str, bypass: CacheBypass) -> Option<()> {
        self.pages.get_mut(id).filter(|page| page.cache_bypass != CacheBypass::Always)?.cache_bypass = bypass;
        self.sync_network_of(id)
    }

    fn sync_network_of(&mut self, page: &str) -> Option<()> {
        let sessions = self.sessions.iter().filter(|(_, session)| session.page == page).map(|(id, _)| id.clone());
        for session in sessions.collect::<Vec<_>>() {
            self.sync_network(&session);
        }
        Some(())
    }

    /// Requests are watched only where there are tools, and in pages that we open or reload, and in our own contexts.
    pub(super) fn sync_network(&mut self, id: &str) -> Option<()> {
        let session = self.sessions.get_mut(id)?;
        let page = self.pages.get(&session.page)?;
        let uncached = page.cache_bypass != CacheBypass::Off;
        let has_tools = || self.frames.values().any(|frame| frame.session == id && !frame.document.tools.is_empty());
        let watch = uncached || page.requests.is_some() || self.contexts.contains_key(&page.context) || has_tools();
        let before = std::mem::replace(&mut session.network, (watch, uncached));
        if before.0 != watch {
            self.send(id, Command::WatchNetwork(watch));
        }
        if before.1 != uncached {
            self.send(id, Command::BypassCache(uncached));
        }
        Some(())
    }

    /// `kind` is none for a request that belongs to no document, such as that for a worker's script.
    pub(super) fn start_request(
        &mut self,
        session: &str,
        id: String,
        request: Request,
        kind: Option<&str>,
    ) -> Option<()> {
        match kind {
            Some(kind) if AWAITED_KINDS.contains(&kind) => {
                self.update_requests(session, |requests| requests.start(id.clone(), &request, kind))
            }
            Some(_) => None,
            // Only the first counts, as a page that polls may send such requests without end.
            None => self.update_requests(session, |requests| (!requests.has_worker).then(|| requests.note_worker())),
        };
        self.wrote(session, || request_kind::change(&request));
        let Request { method, url, .. } = request;
        let event = PageEvent::Request { method, url, status: None, failure: None, duration_ms: None };
        self.happened(session, Some(id), event)
    }

    pub(super) fn answer_request(&mut self, session: &str, id: String, response: &Response) -> Option<()> {
        self.update_requests(session, |requests| requests.respond(&id, response));
        self.report_request(session, id, Ok(response.status))
    }

    pub(super) fn end_request(&mut self, session: &str, id: String, failure: Option<String>) -> Option<()> {
        self.update_requests(session, |requests| requests.end(&id));
        self.report_request(session, id, Err(failure?))
    }

    fn report_request(&mut self, session: &str, request: String, status: Result<u16, String>) -> Option<()> {
        let page = self.sessions.get(session)?.page.clone();
        self.notify(Notice::RequestEnded { page, request, status });
        Some(())
    }

    pub(super) fn update_requests<T>(&mut self, session: &str, update: impl FnOnce(&mut Requests) -> T) -> Option<()> {
        update(self.pages.get_mut(&self.sessions.get(session)?.page)?.requests.as_mut()?);
        self.effects.push(super::Effect::Wake);
        Some(())
    }
}
