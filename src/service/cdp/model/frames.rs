//! Frames, and the documents that come and go in them. The browser never says that a document's tools have gone.

use super::{CacheBypass, Command, Context, Document, Effect, Frame, Model};
use crate::api::PageEvent;
use crate::service::cdp::protocol::{ContextInfo, FrameInfo, FrameTree};

impl Model {
    /// None for another session's frame: the process that a frame has left may still be telling of it.
    pub(super) fn claim_frame(&mut self, session: &str, id: &str) -> Option<&mut Frame> {
        let is_others = self.frames.get(id).is_some_and(|frame| frame.session != session);
        if is_others { None } else { self.take_frame(session, id) }
    }

    /// Moves a frame to the session that has committed a document in it, or that was made for it.
    fn take_frame(&mut self, session: &str, id: &str) -> Option<&mut Frame> {
        let page = self.sessions.get(session)?.page.clone();
        if self.frames.get(id).is_none_or(|frame| frame.session != session) {
            let frame = self.frames.entry(id.into()).or_default();
            (frame.id, frame.page, frame.session, frame.context) = (id.into(), page, session.into(), None);
            self.replace_document(id);
        }
        self.frames.get_mut(id)
    }

    fn replace_document(&mut self, frame: &str) -> Option<()> {
        self.documents += 1;
        let fresh = Document::new(format!("{}.{}", self.browser, self.documents));
        let frame = self.frames.get_mut(frame)?;
        let (old, session) = (std::mem::replace(&mut frame.document, fresh), frame.session.clone());
        self.end_document(&session, old.id);
        self.changed()
    }

    pub(super) fn remove_frames(&mut self, doomed: impl Fn(&Frame) -> bool) {
        for (_, frame) in self.frames.extract_if(.., |_, frame| doomed(frame)).collect::<Vec<_>>() {
            self.end_document(&frame.session, frame.document.id);
        }
    }

    pub(super) fn detach_frame(&mut self, session: &str, id: &str) -> Option<()> {
        self.remove_frames(|frame| frame.id == id && frame.session == session);
        self.changed()
    }

    pub(super) fn add_tree(&mut self, session: &str, tree: FrameTree) -> Option<()> {
        if self.sessions.get(session)?.target == tree.frame.id {
            self.take_frame(session, &tree.frame.id);
        }
        let page = self.describe_frame(session, tree.frame)?.page.clone();
        for child in tree.child_frames {
            self.add_tree(session, child);
        }
        self.effects.push(Effect::SyncGates { page });
        self.changed()
    }

    fn describe_frame(&mut self, session: &str, info: FrameInfo) -> Option<&mut Frame> {
        let frame = self.claim_frame(session, &info.id)?;
        frame.parent = info.parent_id.or(frame.parent.take());
        frame.unreachable = info.unreachable_url.is_some();
        frame.url = info.unreachable_url.unwrap_or(info.url + &info.url_fragment);
        Some(frame)
    }

    pub(super) fn start_navigation(&mut self, id: &str, kind: Option<String>, url: String) -> Option<()> {
        if kind.is_some_and(|kind| kind.to_lowercase().contains("samedocument")) {
            return None;
        }
        let frame = self.frames.get_mut(id)?;
        (frame.navigating, frame.loading) = (Some(url), true);
        let page = self.pages.get_mut(id)?;
        page.loading = true;
        let bypass = if page.cache_bypass == CacheBypass::Next { CacheBypass::ThisDocument } else { CacheBypass::Off };
        if page.cache_bypass != CacheBypass::Off {
            self.bypass_cache(id, bypass);
        }
        self.changed()
    }

    pub(super) fn navigate(&mut self, session: &str, info: FrameInfo, from_cache: bool) -> Option<()> {
        self.take_frame(session, &info.id);
        let frame = self.describe_frame(session, info)?;
        (frame.navigating, frame.loading) = (None, !from_cache);
        frame.commits += 1;
        let (id, url) = (frame.id.clone(), frame.url.clone());
        if let Some(page) = self.pages.get_mut(&id) {
            (page.url, page.loading) = (url.clone(), !from_cache);
            (page.crashed, page.frozen, page.dialog) = (false, false, None);
            page.requests.iter_mut().for_each(|requests| requests.restart());
        }
        self.happened(session, None, PageEvent::Navigation { url });
        if !from_cache {
            return self.replace_document(&id);
        }
        // Its main frame's tools have been announced already. Those of its other frames must be asked for.
        self.reconnect(session, |_| true);
        self.send(session, Command::FetchTitle(id));
        self.changed()
    }

    /// Has the probe in some of a session's frames say all that it knows.
    pub(super) fn reconnect(&mut self, session: &str, chosen: impl Fn(&Frame) -> bool) {
        let frames = self.frames.values_mut().filter(|frame| frame.session == session && chosen(frame));
        let contexts = frames.filter_map(|frame| frame.context.as_mut()).map(|context| {
            context.awaits_list = true;
            context.unique_id.clone()
        });
        let contexts: Vec<_> = contexts.collect();
        if !contexts.is_empty() {
            self.send(session, Command::Reconnect(contexts));
        }
    }

    pub(super) fn route(&mut self, id: &str, url: String) -> Option<()> {
        let frame = self.frames.get_mut(id)?;
        frame.url = url.clone();
        let session = frame.session.clone();
        if let Some(page) = self.pages.get_mut(id) {
            page.url = url.clone();
        }
        self.happened(&session, None, PageEvent::Navigation { url });
        self.changed()
    }

    pub(super) fn finish_parsing(&mut self, session: &str) -> Option<()> {
        self.frames.get_mut(&self.sessions.get(session)?.target)?.document.is_parsed = true;
        self.effects.push(Effect::Wake);
        Some(())
    }

    pub(super) fn finish_loading(&mut self, session: &str, id: &str) -> Option<()> {
        let frame = self.frames.get_mut(id)?;
        (frame.navigating, frame.loading) = (None, false);
        if let Some(page) = self.pages.get_mut(id) {
            page.loading = false;
            self.send(session, Command::FetchTitle(id.into()));
        }
        self.sync_network(session);
        self.changed()
    }

    pub(super) fn create_context(&mut self, session: &str, info: ContextInfo) -> Option<()> {
        let ContextInfo { id, unique_id, origin, aux_data: owner } = info;
        if !owner.is_default {
            return None;
        }
        self.claim_frame(session, &owner.frame_id)?.context =
            Some(Context { id, unique_id, origin, ..Context::default() });
        self.sessions.get_mut(session)?.contexts.insert(id, owner.frame_id);
        self.changed()
    }

    pub(super) fn destroy_context(&mut self, session: &str, context: i64) -> Option<()> {
        let id = self.sessions.get_mut(session)?.contexts.remove(&context)?;
        self.frames.get_mut(&id).filter(|frame| frame.session == session)?.context.take_if(|it| it.id == context)?;
        self.replace_document(&id)
    }

    /// The session's root document has gone: replaced, put in the cache or crashed.
    pub(super) fn clear_session(&mut self, id: &str) -> Option<()> {
        let session = self.sessions.get_mut(id)?;
        session.contexts.clear();
        session.issues.clear();
        session.silent = false;
        let root = session.target.clone();
        self.remove_frames(|frame| frame.session == id && frame.id != root);
        self.changed();
        self.frames.get_mut(&root).filter(|frame| frame.session == id)?.context = None;
        self.replace_document(&root)
    }
}
