//! Answers the model's questions from the real rules, clients and browsers.

use std::collections::HashMap;
use std::sync::Arc;

use chrono::Utc;

use super::model::{Location, World};
use crate::api::{Call, Definition, PageState, Policy};
use crate::service::cdp::{Browser, Place, Readiness};
use crate::service::clients::Clients;
use crate::service::rules::Rules;
use crate::service::store::Store;

pub struct Parts {
    pub rules: Arc<Rules>,
    pub store: Store,
    pub clients: &'static Clients,
    pub browsers: HashMap<Arc<str>, Arc<Browser>>,
}

impl Parts {
    fn browser(&self, at: &Location) -> Option<&Arc<Browser>> {
        self.browsers.get(&at.browser)
    }
}

impl World for Parts {
    fn new_call(&self) -> Call {
        Call { id: self.store.next_id(), uid: Store::new_uid(), started_at: Utc::now(), ..Call::default() }
    }

    fn policy(&self, place: &Place, tool: &str) -> Option<Policy> {
        self.rules.policy(&place.origins, Some(tool))
    }

    fn can_ask(&self) -> bool {
        self.clients.ensure_approver()
    }

    fn readiness(&self, at: &Location, tool: &Definition) -> Readiness {
        self.browser(at).map_or(Readiness::Gone, |browser| browser.readiness(&at.place, tool))
    }

    fn can_withhold(&self, at: &Location, tool: &str) -> bool {
        self.browser(at).is_some_and(|browser| browser.can_withhold(&at.place, tool))
    }

    fn has_frame(&self, at: &Location) -> bool {
        self.browser(at).is_some_and(|browser| browser.model().frames.contains_key(&at.place.frame))
    }

    fn is_loading(&self, at: &Location) -> bool {
        self.browser(at).is_some_and(|browser| browser.model().page_state(&at.place.page) == Some(PageState::Loading))
    }

    fn stall_cause(&self, at: &Location) -> Option<String> {
        self.browser(at)?.stall_cause(&at.place)
    }
}
