//! The browser contexts that we make for isolated pages: what their requests get, and what has happened in them.

use std::collections::HashSet;

use super::{Command, Model};
use crate::api::BasicAuth;
use crate::origin;
use crate::service::cdp::protocol::{Challenge, PausedRequest};

/// We answer requests for this path ourselves, to have an empty document of any origin.
pub const BLANK_PATH: &str = "/.webmcp-blank";

/// A browser context has cookies, storage and a cache of its own.
#[derive(Default)]
pub struct OwnContext {
    pub network: NetworkAccess,
    /// The origins that its documents have had.
    pub origins: HashSet<String>,
    /// The requests whose response may yet set a cookie.
    pub unanswered: HashSet<String>,
    pub requests: u64,
    /// It has had something that we cannot follow or clear: a popup, a worker, a cross-site frame or a password.
    pub is_spent: bool,
    has_page: bool,
    /// The requests that have been given the password. One that asks again has refused it.
    authenticated: HashSet<String>,
}

impl OwnContext {
    pub fn new(network: NetworkAccess) -> Self {
        Self { network, ..Self::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NetworkAccess {
    pub origin: String,
    pub headers: Vec<(String, String)>,
    pub basic_auth: Option<BasicAuth>,
    pub insecure: bool,
}

impl NetworkAccess {
    pub fn changes_requests(&self) -> bool {
        !self.headers.is_empty() || self.basic_auth.is_some()
    }

    fn covers(&self, url: &str) -> bool {
        origin::of_url(url).is_some_and(|origin| origin == self.origin)
    }
}

#[derive(Debug, PartialEq)]
pub enum FetchCommand {
    Apply(NetworkAccess),
    ServeBlank(String),
    /// The headers hold for this request, and not for the one that it is redirected to.
    Continue(String, Option<Vec<(String, String)>>),
    /// With no password, the challenge is refused.
    Authenticate(String, Option<BasicAuth>),
}

impl Model {
    pub fn context_of(&self, page: &str) -> Option<&OwnContext> {
        self.contexts.get(&self.pages.get(page)?.context)
    }

    fn context_mut(&mut self, session: &str) -> Option<&mut OwnContext> {
        self.contexts.get_mut(self.context_sessions.get(session)?)
    }

    /// Gives a new target what its context's requests get. None if the context is not ours.
    pub(super) fn join_context(&mut self, session: &str, id: &str, kind: &str) -> Option<&NetworkAccess> {
        let context = self.contexts.get_mut(id)?;
        context.is_spent |= std::mem::replace(&mut context.has_page, true);
        // A dedicated worker's requests pass through its page.
        if kind != "worker" {
            let network = context.network.clone();
            self.context_sessions.insert(session.into(), id.into());
            self.send(session, Command::Fetch(FetchCommand::Apply(network)));
        }
        Some(&self.contexts[id].network)
    }

    pub(super) fn note_origin(&mut self, session: &str, origin: &str) -> Option<()> {
        // An opaque origin has no storage.
        if origin != "://" && !origin.is_empty() {
            self.context_mut(session)?.origins.insert(origin.into());
        }
        Some(())
    }

    pub(super) fn note_request(&mut self, session: &str, id: Option<&str>, url: &str) -> Option<()> {
        let context = self.context_mut(session)?;
        let url = url::Url::parse(url).ok().filter(|url| url.has_host())?;
        // The browser keeps a password that has worked, and no command makes it forget.
        context.is_spent |= !url.username().is_empty() || url.password().is_some();
        context.requests += 1;
        context.unanswered.extend(id.map(str::to_owned));
        Some(())
    }

    pub(super) fn note_answer(&mut self, session: &str, id: &str) -> Option<()> {
        let context = self.context_mut(session)?;
        (context.unanswered.remove(id) && context.unanswered.is_empty()).then(|| self.effects.push(super::Effect::Wake))
    }

    pub(super) fn continue_request(&mut self, session: &str, id: String, request: PausedRequest) -> Option<()> {
        let network = self.context_mut(session).map(|context| &context.network).filter(|it| it.covers(&request.url));
        let command = match network {
            _ if request.url.ends_with(BLANK_PATH) => FetchCommand::ServeBlank(id),
            Some(NetworkAccess { headers, .. }) if !headers.is_empty() => {
                let is_replaced = |name: &str| headers.iter().any(|(ours, _)| ours.eq_ignore_ascii_case(name));
                let kept = request.headers.into_iter().filter(|(name, _)| !is_replaced(name));
                FetchCommand::Continue(id, Some(kept.chain(headers.iter().cloned()).collect()))
            }
            _ => FetchCommand::Continue(id, None),
        };
        self.send(session, Command::Fetch(command));
        Some(())
    }

    pub(super) fn authenticate(&mut self, session: &str, id: String, challenge: Challenge) -> Option<()> {
        let password = self.context_mut(session).and_then(|context| {
            let is_due = challenge.source.as_deref() != Some("Proxy") && context.network.covers(&challenge.origin);
            context.network.basic_auth.clone().filter(|_| is_due && context.authenticated.insert(id.clone()))
        });
        self.send(session, Command::Fetch(FetchCommand::Authenticate(id, password)));
        Some(())
    }
}
