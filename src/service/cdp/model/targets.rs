//! Pages and their sessions.

use super::{Command, Model, Page, Session};
use crate::service::cdp::protocol::Target;

impl Model {
    pub(super) fn attach(&mut self, parent: &str, id: String, target: Target) -> Option<()> {
        let page = match target.r#type.as_str() {
            "page" | "webview" if !target.url.starts_with("devtools://") => target.target_id.clone(),
            "iframe" => self.sessions.get(parent)?.page.clone(),
            _ => {
                self.send(&id, Command::Dismiss { parent: parent.into() });
                return None;
            }
        };
        self.send(&id, Command::WatchFrames);
        let is_page = page == target.target_id;
        let session = Session { parent: parent.into(), page, target: target.target_id.clone(), ..Session::default() };
        self.sessions.insert(id.clone(), session);
        if is_page {
            self.pages.insert(target.target_id.clone(), Page::default());
            self.claim_frame(&id, &target.target_id)?.url = target.url.clone();
            self.describe_page(target);
        }
        self.changed()
    }

    pub(super) fn finish_setup(&mut self, id: &str) -> Option<()> {
        self.sessions.get_mut(id)?.ready = true;
        // The probe leaves a blank document alone until it is told that the document is there to stay.
        self.reconnect(id, |frame| {
            frame.url == "about:blank" && (frame.parent.is_some() || !frame.document.tools.is_empty())
        });
        self.changed()
    }

    pub(super) fn detach(&mut self, id: &str) -> Option<()> {
        self.send(id, Command::Forget);
        let session = self.sessions.remove(id)?;
        let children = self.sessions.iter().filter(|(_, child)| child.parent == id).map(|(child, _)| child.clone());
        for child in children.collect::<Vec<_>>() {
            self.detach(&child);
        }
        self.remove_frames(|frame| frame.session == id);
        self.pages.shift_remove(&session.target);
        self.changed()
    }

    pub fn describe_page(&mut self, target: Target) -> Option<()> {
        let page = self.pages.get_mut(&target.target_id)?;
        let described = (target.url, target.title, target.subtype.is_some());
        if (&page.url, &page.title, page.hidden) == (&described.0, &described.1, described.2) {
            return None;
        }
        (page.url, page.title, page.hidden) = described;
        self.changed()
    }

    pub(super) fn crash(&mut self, id: &str) -> Option<()> {
        let session = self.sessions.get_mut(id)?;
        session.ready = true;
        if let Some(page) = self.pages.get_mut(&session.target) {
            page.crashed = true;
        }
        self.clear_session(id)
    }

    pub(super) fn update_page(&mut self, session: &str, update: impl FnOnce(&mut Page)) -> Option<()> {
        update(self.pages.get_mut(&self.sessions.get(session)?.page)?);
        self.changed()
    }

    pub fn set_silent(&mut self, id: &str, silent: bool) -> Option<()> {
        let was = std::mem::replace(&mut self.sessions.get_mut(id)?.silent, silent);
        (was != silent).then(|| self.changed())?
    }
}
