//! The tabs that have been used, and are cleared for their next use.

use std::collections::VecDeque;

use parking_lot::Mutex;
use tokio::task::JoinHandle;

use crate::api::ClearPage;
use crate::client::Client;

/// With two tabs, one is cleared while the other works. A short run would not win back the cost of the second.
const USES_BEFORE_SECOND_TAB: usize = 3;

#[derive(Default)]
pub struct Tabs(Mutex<State>);

#[derive(Default)]
struct State {
    /// Each gives its tab's id, unless the tab had to be closed.
    clearing: VecDeque<JoinHandle<Option<String>>>,
    uses: usize,
    new_tabs: usize,
}

impl Tabs {
    pub fn give_back(&self, client: &Client, page: String) {
        let client = client.clone();
        // It fails if a tool has closed its own page.
        let clear = async move { (client.send(ClearPage { page: page.clone() }).await == Ok(true)).then_some(page) };
        self.0.lock().clearing.push_back(tokio::spawn(clear));
    }

    /// None if the caller is to open a new one.
    pub async fn take(&self) -> Option<String> {
        let oldest = {
            let state = &mut *self.0.lock();
            state.uses += 1;
            let wants_second = state.new_tabs == 1 && state.uses > USES_BEFORE_SECOND_TAB;
            if wants_second { None } else { state.clearing.pop_front() }
        };
        let tab = async { oldest?.await.ok()? }.await;
        self.0.lock().new_tabs += usize::from(tab.is_none());
        tab
    }
}
