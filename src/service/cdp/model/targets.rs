//! Pages and their sessions.

use super::{Command, Model, Page, Requests, Session};
use crate::api::Dialog;
use crate::service::cdp::protocol::Target;
use crate::text::clip;

const MAX_DIALOG_CHARS: usize = 2_000;

impl Model {
    pub(super) fn attach(&mut self, parent: &str, id: String, target: Target) -> Option<()> {
        let network = self.join_context(&id, &target.browser_context_id, &target.r#type);
        let (is_own, changes_requests) = (network.is_some(), network.is_some_and(|it| it.changes_requests()));
        let is_watched = (is_own || !self.own_contexts_only) && !target.url.starts_with("devtools://");
        let page = match target.r#type.as_str() {
            "page" | "webview" if is_watched => target.target_id.clone(),
            "iframe" => self.sessions.get(parent)?.page.clone(),
            kind => {
                let is_kept = kind == "service_worker" && changes_requests;
                self.send(&id, if is_kept { Command::Resume } else { Command::Dismiss { parent: parent.into() } });
                return self.update_requests(parent, Requests::note_worker);
            }
        };
        let is_page = page == target.target_id;
        let session = Session { parent: parent.into(), page, target: target.target_id.clone(), ..Session::default() };
        self.sessions.insert(id.clone(), session);
        if is_page {
            self.pages.insert(
                target.target_id.clone(),
                Page { context: target.browser_context_id.clone(), ..Page::default() },
            );
            self.claim_frame(&id, &target.target_id)?.url = target.url.clone();
            self.describe_page(target);
            if self.is_ours || is_own {
                self.send(&id, Command::KeepVisible);
            }
        } else {
            self.sync_network(&id);
        }
        // Last, as it lets the target run.
        self.send(&id, Command::WatchFrames);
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
        self.flush_thrown(id);
        self.context_sessions.remove(id);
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

    pub(super) fn open_dialog(
        &mut self,
        session: &str,
        kind: String,
        message: &str,
        text: Option<String>,
    ) -> Option<()> {
        // The page cannot answer a question while the dialog is open.
        self.flush_thrown(session);
        let page = self.pages.get_mut(&self.sessions.get(session)?.page)?;
        if page.unattended && (kind == "alert" || kind == "beforeunload") {
            self.send(session, Command::AcceptDialog);
            return Some(());
        }
        let short = |text: &str| clip(text, MAX_DIALOG_CHARS).into_owned();
        let default_text = text.filter(|_| kind == "prompt").map(|text| short(&text));
        page.dialog = Some(Dialog { kind, message: short(message), default_text });
        page.dialog_session = session.into();
        self.changed()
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
