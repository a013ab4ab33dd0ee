//! The service: the one owner of a data folder's browsers, rules and log. Each operation is written once, here.

mod browsers;
mod calls;
mod catalog;
mod cdp;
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
use tokio_util::task::TaskTracker;

pub use self::process::run;
use crate::api::{Result, Revisions, Stopped};
use crate::home::Home;

/// There is one, and it lasts as long as the process.
type Shared = &'static Service;

/// Holds the parts for `dispatch`. No part knows of it: each is given the parts that it uses, which are made before it.
struct Service {
    home: Home,
    revisions: watch::Sender<Revisions>,
    rules: Arc<rules::Rules>,
    store: store::Store,
    clients: &'static clients::Clients,
    calls: &'static calls::Calls,
    browsers: &'static browsers::Browsers,
    catalog: catalog::Catalog,
    demo: demo::DemoSite,
    transfers: transfers::Transfers,
    /// The `Run` requests that have had no reply yet.
    open_runs: TaskTracker,
    stopping: CancellationToken,
    /// Set once the log is closed. Each `Stop` request that has had no reply yet is a receiver.
    stopped: watch::Sender<Stopped>,
}

impl Service {
    async fn open(home: Home) -> Result<Shared> {
        let revisions = watch::Sender::new(Revisions::default());
        let rules = Arc::new(rules::Rules::load(home.rules())?);
        let log_revisions = revisions.clone();
        let store = store::Store::open(&home, move || log_revisions.send_modify(|it| it.calls += 1)).await;
        let clients = leak(clients::Clients::new(home.clone(), revisions.clone()));
        let calls = calls::Calls::start(rules.clone(), store.clone(), clients, revisions.clone());
        let browsers = leak(browsers::Browsers::new(home.clone(), rules.clone(), calls, revisions.clone()));
        Ok(leak(Self {
            catalog: catalog::Catalog::new(browsers, rules.clone()),
            demo: Default::default(),
            transfers: Default::default(),
            open_runs: TaskTracker::new(),
            stopping: CancellationToken::new(),
            stopped: Default::default(),
            home,
            revisions,
            rules,
            store,
            clients,
            calls,
            browsers,
        }))
    }
}

/// For what lasts as long as the process, so that tasks can borrow it.
fn leak<T>(part: T) -> &'static T {
    Box::leak(Box::new(part))
}
