//! The model as the rest of the service reads it.

use super::{Entry, Frame, Model, Via};
use crate::api::{self, PageState, Support, ToolKind, Ungated};
use crate::service::cdp::notice::Place;
use crate::service::cdp::probe::{self, Facts};
use crate::service::gate::FrameOrigins;
use crate::{json, origin};

impl Model {
    /// The frames of the pages that a person can see.
    pub fn visible_frames(&self) -> impl Iterator<Item = &Frame> {
        self.frames.values().filter(|frame| self.pages.get(&frame.page).is_some_and(|page| !page.hidden))
    }

    pub fn origin(&self, frame: &Frame) -> String {
        let of_address = || origin::of_url(&frame.url);
        let known = match frame.context.as_ref().map(|context| context.origin.as_str()) {
            None => of_address(),
            // Every file has this one, so they go by their paths; a `srcdoc` frame goes by its parent's.
            Some("file://") => of_address().or_else(|| Some(self.origin(self.parent_of(frame)?))),
            Some(reported) => origin::of_url(reported),
        };
        known.unwrap_or(origin::OPAQUE.into())
    }

    fn parent_of(&self, frame: &Frame) -> Option<&Frame> {
        self.frames.get(frame.parent.as_ref()?)
    }

    pub fn origins(&self, frame: &Frame) -> FrameOrigins {
        let mut origins = FrameOrigins { origin: self.origin(frame), bound_by: Vec::new() };
        if origins.origin == origin::OPAQUE {
            origins.bound_by.extend(origin::of_url(&frame.url));
            if let Some(FrameOrigins { origin, bound_by }) = self.parent_of(frame).map(|parent| self.origins(parent)) {
                origins.bound_by.extend(bound_by.into_iter().chain([origin]));
            }
        }
        origins
    }

    pub fn place(&self, frame: &Frame) -> Place {
        let main = self.frames.get(&frame.page);
        Place {
            page_url: main.filter(|main| main.id != frame.id).map(|main| main.url.clone()),
            load: main.map(|main| main.document.id.clone()),
            page: frame.page.clone(),
            frame: frame.id.clone(),
            document: frame.document.id.clone(),
            url: frame.url.clone(),
            origins: self.origins(frame),
            session: frame.session.clone(),
            context: frame.context.as_ref().map(|context| context.unique_id.clone()).unwrap_or_default(),
        }
    }

    /// The sessions that have yet to tell us all their tools.
    pub fn unlisted_sessions(&self) -> impl Iterator<Item = &String> {
        let listing = self.frames.values().filter(|frame| frame.context.as_ref().is_some_and(|it| it.awaits_list));
        let unready = self.sessions.iter().filter(|(_, it)| !it.ready || it.forms_being_read > 0).map(|(id, _)| id);
        unready.chain(listing.map(|frame| &frame.session))
    }

    /// Whether parts of a frame's definitions, which the browser leaves out, are still on their way.
    pub fn is_being_described(&self, frame: &Frame) -> bool {
        let awaits_list = frame.context.as_ref().is_some_and(|context| context.awaits_list);
        self.page_state(&frame.page) != Some(PageState::NotResponding)
            && self
                .sessions
                .get(&frame.session)
                .is_some_and(|it| !it.silent && (awaits_list || it.forms_being_read > 0))
    }

    pub fn page_state(&self, id: &str) -> Option<PageState> {
        let page = self.pages.get(id)?;
        let session = self.sessions.get(&self.frames.get(id)?.session)?;
        Some(match page {
            _ if page.crashed => PageState::Crashed,
            // While a page is on its way, the browser holds back our commands.
            _ if page.frozen || page.dialog.is_some() || (session.silent && self.frames[id].navigating.is_none()) => {
                PageState::NotResponding
            }
            _ if page.loading || !session.ready => PageState::Loading,
            _ => PageState::Ready,
        })
    }

    /// Without its rule, which is not the browser's to know; the same goes for `tool`.
    pub fn frame_record(&self, frame: &Frame) -> api::Frame {
        api::Frame {
            id: frame.id.clone(),
            parent: frame.parent.clone(),
            url: frame.url.clone(),
            origin: self.origin(frame),
            support: frame.support(),
            rule: None,
            history: frame.document.history.iter().cloned().collect(),
        }
    }
}

impl Frame {
    pub fn support(&self) -> Support {
        let has = |via| self.document.tools.values().any(|entry| entry.via == via);
        match self.facts() {
            _ if has(Via::Announced) => Support::Native,
            Some(facts) if facts.polyfill && (!facts.native || has(Via::Polyfill)) => Support::Polyfill,
            Some(facts) if facts.native => Support::Native,
            Some(_) => Support::Off,
            None => Support::Unknown,
        }
    }

    pub fn tool(&self, entry: &Entry, origin: &str) -> api::Tool {
        let details = self.document.details_of(entry);
        let stack = details.and_then(|details| details.stack.as_deref());
        api::Tool {
            definition: entry.compiled.definition.clone(),
            origin: origin.into(),
            url: self.url.clone(),
            page: self.page.clone(),
            frame: self.id.clone(),
            document: self.document.id.clone(),
            polyfilled: entry.via == Via::Polyfill,
            exposed_to: details.map(|details| details.exposed_to.clone()).unwrap_or_default(),
            rejected_schema: details.and_then(|details| json::parse_lossy(details.odd_schema.as_ref()?).ok()),
            source: stack.map_or_else(|| entry.source.clone(), probe::parse_stack),
            registered_at: entry.registered_at,
            changed_at: entry.changed_at,
            rule: None,
            ungated: self.ungated(entry),
        }
    }

    /// None until the probe has spoken.
    pub fn facts(&self) -> Option<Facts> {
        self.context.as_ref()?.facts
    }

    pub fn is_late(&self) -> bool {
        self.facts().is_some_and(|facts| facts.late)
    }

    /// The browser cannot pause a sandboxed `srcdoc` frame for us: it gets a process of its own, and makes no request.
    pub fn started_unpaused(&self) -> bool {
        let may_be_late = self.facts().is_none_or(|facts| facts.late);
        may_be_late && self.url == "about:srcdoc" && self.context.as_ref().is_some_and(|it| it.origin == "://")
    }

    pub fn ungated(&self, entry: &Entry) -> Option<Ungated> {
        let facts = self.facts();
        let is_native_form = entry.compiled.definition.kind == ToolKind::Form && entry.via != Via::Polyfill;
        let (reason, reload_helps) = match facts {
            None => ("The inspector's script is not running in this frame.", true),
            _ if is_native_form && self.document.form_gate_failed => (
                "The inspector's script failed on this frame's forms, as the page has replaced something that it needs.",
                self.is_late(),
            ),
            _ if is_native_form && self.document.exposed_forms.contains(&entry.compiled.definition.name) => (
                "The page listened for this form's events before the inspector did, so it can see the values of a call \
                 that is denied, and act on them.",
                self.is_late(),
            ),
            _ if is_native_form || self.document.details_of(entry).is_some() => return None,
            Some(facts) if entry.via == Via::Polyfill && !facts.native => (
                "It was registered before the inspector found the polyfill. Callers that use executeTool are bound, \
                 but not those that reach it by another route.",
                facts.late,
            ),
            _ if self.started_unpaused() => (
                "The browser starts a sandboxed srcdoc frame before the inspector can reach it. Reload this frame alone.",
                true,
            ),
            Some(facts) if facts.late => ("It was registered before the inspector reached this frame.", true),
            Some(_) => ("It was registered by a route that the inspector cannot watch.", false),
        };
        Some(Ungated { reason: reason.into(), reload_helps })
    }
}
