//! The service: the one owner of a data folder's browsers, rules and log. Each operation is written once, here.

mod browsers;
mod calls;
mod catalog;
mod cdp;
mod checks;
mod clients;
mod demo;
mod dispatch;
mod gate;
mod process;
mod rules;
mod socket;
mod store;
mod transfers;

use std::sync::Arc;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use self::process::run;
use crate::api::{Result, Revisions};
use crate::home::Home;

/// There is one, and it lasts as long as the process.
type Shared = &'static Service;

struct Service {
    home: Home,
    browsers: browsers::Browsers,
    calls: calls::Calls,
    clients: clients::Clients,
    demo: demo::DemoSite,
    rules: Arc<rules::Rules>,
    store: store::Store,
    transfers: transfers::Transfers,
    revisions: watch::Sender<Revisions>,
    stopping: CancellationToken,
}

impl Service {
    async fn open(home: Home) -> Result<Shared> {
        let rules = Arc::new(rules::Rules::load(home.rules())?);
        let revisions = watch::Sender::new(Revisions::default());
        let log_revisions = revisions.clone();
        let store = store::Store::open(&home, move || log_revisions.send_modify(|it| it.calls += 1)).await;
        Ok(Box::leak(Box::new(Self {
            browsers: Default::default(),
            calls: Default::default(),
            clients: Default::default(),
            demo: Default::default(),
            transfers: Default::default(),
            stopping: CancellationToken::new(),
            home,
            rules,
            store,
            revisions,
        })))
    }

    fn pages_changed(&self) {
        self.revisions.send_modify(|revisions| revisions.pages += 1);
    }
}
