use sqlx::{ConnectOptions, Connection};

use super::*;

async fn on_the_writer(store: &Store, sql: &'static str) {
    store.execute(sqlx::query(sql)).await.unwrap();
}

#[tokio::test]
async fn calls_wait_out_a_lock() {
    let (_folder, store) = fresh().await;
    let mut other = sqlx::sqlite::SqliteConnectOptions::new().filename(store.path()).connect().await.unwrap();
    sqlx::query("BEGIN IMMEDIATE").execute(&mut other).await.unwrap();
    record(&store, |_| {});
    let health = store.health().await;
    assert!(health.fault.unwrap().contains("locked by another program"));
    assert_eq!((health.calls, health.unrecorded), (0, 1));

    other.close().await.unwrap();
    while store.health().await.fault.is_some() {
        store.0.drained.notified().await;
    }
    assert_eq!((ids(&store, "").await, store.health().await.unrecorded), (vec![1], 0));
}

#[tokio::test]
async fn a_full_disk_holds_up_nobody_bounds_the_queue_and_loses_nothing_stored() {
    let (_folder, store) = fresh().await;
    record(&store, |_| {});
    on_the_writer(&store, "PRAGMA max_page_count = 1").await;
    for _ in 0..40 {
        record(&store, |call| call.output = "A".repeat(1 << 20).into());
        store.catch_up().await;
        store.room().await;
    }
    let health = store.health().await;
    assert!(health.fault.unwrap().contains("the disk is full"));
    assert_eq!((health.calls, health.unrecorded), (1, 40));

    on_the_writer(&store, "PRAGMA max_page_count = 1000000").await;
    store.flush().await;
    let health = store.health().await;
    assert_eq!((health.calls, health.unrecorded, health.fault), (33, 8, None));
}

#[tokio::test]
async fn a_flooding_origin_keeps_previews_and_others_stay_whole() {
    let (_folder, store) = fresh().await;
    let mut writer = store.database().unwrap().writer.lock().await;
    assert!(writer.rate_limits.spend("https://a.test", 256 << 20, std::time::Instant::now()));
    drop(writer);
    let large = || json!({ "data": "A".repeat(15 << 20) });
    record(&store, |call| call.output = large());
    let small = record(&store, |call| call.output = "small".into());
    let other = record(&store, |call| (call.origin, call.output) = ("https://b.test".into(), large()));

    assert_eq!(ids(&store, "is:cut").await, [1]);
    let cut = store.call(1).await.unwrap();
    assert_eq!(cut.cut, Some(Cut { reason: CutReason::Rate, bytes: (15 << 20) + 13 }));
    assert_eq!(cut.output, format!("{{\"data\":\"{}…", "A".repeat(151)));
    assert!(store.call(2).await.unwrap() == small && store.call(3).await.unwrap() == other);
}

#[tokio::test]
async fn an_import_that_a_crash_cut_short_is_taken_back() {
    let (folder, store) = fresh().await;
    let mut importer = store.begin_import(2, Default::default()).await.unwrap();
    let live = record(&store, |_| {});
    importer.add(vec![Call { uid: "theirs".into(), ..live }]).await.unwrap();
    assert_eq!(ids(&store, "").await, [1, 3]);
    store.close().await;

    let store = open(&folder).await;
    while ids(&store, "").await != [3] {
        tokio::task::yield_now().await;
    }
}
