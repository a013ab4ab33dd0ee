use std::sync::atomic::{AtomicU64, Ordering};

use super::super::selection::{ALL_IDS, Order, Selection};
use super::*;

const FILTERS: [&str; 16] = [
    "",
    "status:error",
    "status:lost",
    "status:denied",
    "-status:ok,error",
    "-origin:a.test",
    "tool:e* caller:other",
    "since:1h",
    "until:2020-01-01T00:05:00Z",
    "slower:700ms",
    "id:77",
    "needle",
    "hay",
    "-hay",
    "hay status:lost",
    "hay until:2020-01-01T00:05:00Z",
];

/// Counts the instructions that SQLite runs from now on.
async fn count_steps(connection: &mut sqlx::SqliteConnection) -> Arc<AtomicU64> {
    let steps = Arc::new(AtomicU64::new(0));
    let counter = steps.clone();
    let mut handle = connection.lock_handle().await.unwrap();
    handle.set_progress_handler(1, move || counter.fetch_add(1, Ordering::Relaxed) < u64::MAX);
    steps
}

/// How many instructions SQLite runs to find the first page of each filter.
async fn work(store: &Store) -> Vec<u64> {
    store.flush().await;
    let mut connection = store.snapshot().await.unwrap();
    let steps = count_steps(&mut connection).await;
    let mut work = Vec::new();
    for filter in FILTERS {
        let selection = Selection::parse(&mut connection, filter).await.unwrap();
        selection.ids(&mut connection, ALL_IDS, Order::NewestFirst, 100).await.unwrap();
        work.push(steps.swap(0, Ordering::Relaxed));
    }
    work
}

#[tokio::test]
async fn ten_times_the_calls_do_not_double_the_work_of_a_page() {
    let (_folder, store) = fresh().await;
    let start: Time = "2020-01-01T00:00:00Z".parse().unwrap();
    let mut works = Vec::new();
    for calls in [3000, 27_000] {
        for _ in 0..calls {
            record(&store, |call| {
                call.started_at = start + chrono::TimeDelta::seconds(call.id);
                match call.id {
                    7 => {
                        (call.status, call.output, call.duration_ms) = (CallStatus::Lost, "needle".into(), Some(800.0))
                    }
                    id if id % 10 == 0 => (call.status, call.output) = (CallStatus::Error, "hay".into()),
                    id => call.output = format!("hay {id}").into(),
                }
            });
        }
        works.push(work(&store).await);
    }
    for (filter, (small, large)) in FILTERS.iter().zip(works[0].iter().zip(&works[1])) {
        assert!(*large <= 2 * small, "`{filter}` took {small} steps, then {large}");
    }
}

#[tokio::test]
async fn exporting_one_call_takes_the_same_work_in_a_longer_log_and_finds_old_and_nearby_secrets() {
    let (_folder, store) = fresh().await;
    let sign_in = |origin: &str, password: &str| {
        record(&store, |call| {
            (call.origin, call.tool, call.input) = (origin.into(), "sign_in".into(), json!({ "password": password }))
        })
    };
    let origin = record(&store, |_| {}).origin;
    let poll = |calls| (0..calls).for_each(|_| _ = record(&store, |_| {}));
    let mut works = Vec::new();
    for (round, calls) in [500, 5000].into_iter().enumerate() {
        poll(calls);
        sign_in(&origin, &format!("earlier-{round}"));
        poll(calls);
        sign_in("https://other.test", &format!("nearby-{round}"));
        let mut text = format!("earlier-{round} nearby-{round} later-{round} kept");
        let id = record(&store, |call| call.output = text.clone().into()).id;
        poll(calls);
        sign_in(&origin, &format!("later-{round}"));
        poll(calls);

        let mut export = store.export("", Some(vec![id])).await.unwrap();
        let steps = count_steps(&mut export.connection).await;
        crate::redact::Redactor::new(export.secrets(|_| Ok(())).await.unwrap()).text(&mut text);
        assert_eq!(text, "[redacted] [redacted] [redacted] kept");
        works.push(steps.load(Ordering::Relaxed));
    }
    assert!(works[1] < works[0] * 5 / 4, "{works:?}");
}
