mod faults;
mod filters;
mod recording;
mod scale;

use std::sync::Arc;

use serde_json::json;
use tempfile::TempDir;

use super::Store;
use crate::api::*;

async fn open(folder: &TempDir) -> Store {
    Store::open(&crate::home::Home::at(folder.path()).unwrap(), || {}).await
}

async fn fresh() -> (TempDir, Store) {
    let folder = TempDir::new().unwrap();
    let store = open(&folder).await;
    (folder, store)
}

/// Records a call that succeeded, as `change` leaves it.
fn record(store: &Store, change: impl FnOnce(&mut Call)) -> Call {
    let mut call = Call {
        id: store.next_id(),
        uid: Store::new_uid(),
        started_at: chrono::Utc::now(),
        duration_ms: Some(3.0),
        origin: "https://a.test".into(),
        tool: "echo".into(),
        status: CallStatus::Ok,
        input: json!({}),
        ..Call::default()
    };
    change(&mut call);
    store.record(Arc::new(call.clone()));
    call
}

fn query(filter: &str) -> LogQuery {
    LogQuery { filter: filter.into(), limit: 10_000, ..LogQuery::default() }
}

async fn ids(store: &Store, filter: &str) -> Vec<CallId> {
    store.rows(query(filter)).await.unwrap().iter().map(|row| row.id).collect()
}

async fn forget(store: &Store, filter: &str) -> Result<u64> {
    let plan = store.plan_forget(PlanForget { filter: filter.into() }).await?;
    store.forget(Forget { plan: plan.id }).await
}
