use super::*;

#[tokio::test]
async fn a_call_is_one_row_that_outlives_a_restart_and_is_lost_if_unsettled() {
    let (folder, store) = fresh().await;
    let mut call = record(&store, |call| (call.status, call.duration_ms) = (CallStatus::Running, None));
    assert_eq!(ids(&store, "status:running").await, [1]);
    (call.status, call.output) = (CallStatus::Ok, (0..320).fold(json!("deep\0"), |inner, _| json!([inner])));
    store.record(Arc::new(call.clone()));
    record(&store, |call| call.status = CallStatus::Asking);
    store.close().await;

    let store = open(&folder).await;
    assert_eq!(store.call(1).await.unwrap(), call);
    assert_eq!(ids(&store, "status:lost \"did not run\"").await, [2]);
    assert_eq!(ids(&store, "running").await, [0; 0]);
    assert_eq!(store.health().await.calls, 2);
    assert_eq!(store.call(3).await.unwrap_err().code, ErrorCode::NotFound);
}

#[tokio::test]
async fn an_amendment_changes_a_stored_call_and_revives_no_forgotten_one() {
    let (_folder, store) = fresh().await;
    let calls = [(); 2].map(|()| record(&store, |call| call.status = CallStatus::Canceled));
    forget(&store, "id:2").await.unwrap();
    for call in calls {
        store.amend(call.id, |call| call.output = "late".into()).await.unwrap();
    }
    assert_eq!((ids(&store, "late").await, ids(&store, "").await), (vec![1], vec![1]));
}

#[tokio::test]
async fn a_list_never_holds_a_call_that_settled_out_of_its_filter() {
    let (_folder, store) = fresh().await;
    let burst = async {
        for _ in 0..150 {
            let running = record(&store, |call| call.status = CallStatus::Running);
            store.flush().await;
            store.record(Arc::new(Call { status: CallStatus::Ok, ..running }));
            store.flush().await;
        }
    };
    let list = async || loop {
        assert!(store.rows(query("-status:ok")).await.unwrap().iter().all(|row| row.status != CallStatus::Ok));
        assert!(store.log(query("-status:ok")).await.unwrap().iter().all(|call| call.status != CallStatus::Ok));
    };
    tokio::select! {
        () = burst => {}
        _ = futures::future::join3(list(), list(), list()) => {}
    }
}

#[tokio::test]
async fn forgetting_deletes_exactly_the_calls_that_were_counted() {
    let (_folder, store) = fresh().await;
    record(&store, |_| {});
    let running = record(&store, |call| call.status = CallStatus::Running);
    let plan = store.plan_forget(PlanForget { filter: "*".into() }).await.unwrap();
    store.record(Arc::new(Call { status: CallStatus::Ok, ..running }));
    record(&store, |_| {});
    assert_eq!((plan.calls, store.forget(Forget { plan: plan.id }).await.unwrap()), (1, 1));
    assert_eq!(ids(&store, "").await, [2, 3]);
    assert!(store.forget(Forget { plan: "of an earlier service".into() }).await.is_err());
}

#[tokio::test]
async fn forgetting_during_an_export_leaves_no_trace_once_it_returns() {
    let (folder, store) = fresh().await;
    record(&store, |call| call.input = json!({ "word": "qzqzqzqz" }));
    let (has_begun, (resume, resumed)) = (Arc::new(tokio::sync::Notify::new()), std::sync::mpsc::channel());
    let (exporter, begun) = (store.clone(), has_begun.clone());
    let export = tokio::spawn(super::super::run_on_thread(async move || {
        let visit = move |_, _| {
            begun.notify_one();
            resumed.recv().context("resume")
        };
        exporter.export("", None).await?.each(visit).await
    }));
    has_begun.notified().await;
    let finish_export = async {
        // It fails only once the deletion is waiting for the export.
        while store.0.exports.try_read().is_ok() {
            tokio::task::yield_now().await;
        }
        assert!(is_on_disk(&folder, "zqzqzqz"));
        resume.send(()).unwrap();
    };
    assert_eq!(tokio::join!(forget(&store, "*"), finish_export).0, Ok(1));
    assert!(!is_on_disk(&folder, "zqzqzqz"));
    export.await.unwrap().unwrap();
}

fn is_on_disk(folder: &TempDir, text: &str) -> bool {
    let mut files = std::fs::read_dir(folder.path()).unwrap().map(|file| std::fs::read(file.unwrap().path()).unwrap());
    files.any(|bytes| memchr::memmem::find(&bytes, text.as_bytes()).is_some())
}

#[tokio::test]
async fn large_calls_come_a_few_at_a_time_from_the_end_that_was_asked_for() {
    let (_folder, store) = fresh().await;
    for _ in 0..3 {
        record(&store, |call| call.output = "A".repeat(5 << 20).into());
    }
    let ids = |calls: Vec<Call>| calls.iter().map(|call| call.id).collect::<Vec<_>>();
    assert_eq!(ids(store.log(query("")).await.unwrap()), [3]);
    assert_eq!(ids(store.log(LogQuery { after: Some(1), ..query("") }).await.unwrap()), [2]);
}

#[tokio::test]
async fn forgetting_spares_unsettled_calls_leaves_no_trace_and_reuses_no_id() {
    let (folder, store) = fresh().await;
    record(&store, |call| call.status = CallStatus::Running);
    for _ in 0..20 {
        record(&store, |call| {
            (call.tool, call.input) = ("xyzzy".into(), json!({ "word": "qzqzqzqz" }));
            call.definition = Some(Arc::new(Definition { name: "xyzzy".into(), ..Definition::default() }));
        });
        store.flush().await;
    }
    assert_eq!(forget(&store, " ").await.unwrap_err().code, ErrorCode::BadInput);
    assert_eq!(forget(&store, "id:2..11").await.unwrap(), 10);
    assert_eq!(forget(&store, "*").await.unwrap(), 10);
    assert_eq!(ids(&store, "").await, [1]);
    assert!(!is_on_disk(&folder, "zqzqzqz") && !is_on_disk(&folder, "yzzy"));
    store.close().await;
    assert_eq!(open(&folder).await.next_id(), 22);
}

#[tokio::test]
async fn figures_follow_the_log_and_each_span_filters_to_its_calls() {
    let (_folder, store) = fresh().await;
    for index in 1..=20 {
        record(&store, |call| {
            (call.tool, call.duration_ms) = ("odd \"*, name".into(), Some(index as f64 * 10.0));
            call.started_at -= chrono::TimeDelta::hours(index * 7);
            call.status = if index <= 5 { CallStatus::Error } else { CallStatus::Ok };
        });
    }
    record(&store, |call| call.origin = "https://b.test".into());
    let stats = store.stats(Stats::default()).await.unwrap();
    let busiest = &stats[0];
    assert_eq!((stats.len(), busiest.calls, busiest.errors), (2, 20, 5));
    assert_eq!((busiest.median_ms, busiest.p95_ms), (Some(105.0), Some(190.0)));
    for span in &busiest.plot {
        assert_eq!(ids(&store, &span.filter).await.len() as u64, span.calls, "{}", span.filter);
    }

    forget(&store, "status:error").await.unwrap();
    let stats = store.stats(Stats { origin: Some("a.test".into()), tool: None }).await.unwrap();
    assert_eq!((stats.len(), stats[0].calls, stats[0].errors, stats[0].median_ms), (1, 15, 0, Some(130.0)));
}

#[tokio::test]
async fn traffic_is_this_machines_calls_under_one_definition() {
    let (_folder, store) = fresh().await;
    let defined = |description: &str| Definition {
        name: "echo".into(),
        description: description.into(),
        ..Definition::default()
    };
    for (description, imported, output) in
        [("new", false, "héllo"), ("old", false, "x"), ("new", true, "x"), ("new", false, "undefined")]
    {
        let definition = Some(Arc::new(defined(description)));
        record(&store, |call| (call.definition, call.imported, call.output) = (definition, imported, output.into()));
    }
    let traffic = store.traffic("https://a.test", &defined("new"), 10).await.unwrap();
    let seen: Vec<_> = traffic.iter().map(|sample| (sample.id, sample.output_chars, sample.returned_nothing)).collect();
    assert_eq!(seen, [(4, 0, true), (1, 5, false)]);
    let stored = sqlx::query_scalar::<_, i64>("SELECT count(*) FROM definitions");
    assert_eq!(stored.fetch_one(&mut *store.snapshot().await.unwrap()).await.unwrap(), 2);
}

#[tokio::test]
async fn altered_and_inferred_calls_are_marked_and_kept_out_of_figures_and_traffic() {
    let (_folder, store) = fresh().await;
    let definition = Arc::new(Definition { name: "echo".into(), ..Definition::default() });
    for (verdict, original_input, inferred) in [
        (Verdict::AllowedByUser, None, false),
        (Verdict::AllowedByUser, Some(json!({ "n": 1 })), false),
        (Verdict::AnsweredByUser, None, false),
        (Verdict::AllowedByRule, None, true),
    ] {
        let decision = Some(Decision { verdict, original_input, waited_ms: None });
        record(&store, |call| {
            (call.decision, call.inferred, call.definition) = (decision, inferred, Some(definition.clone()))
        });
    }
    let rows = store.rows(query("")).await.unwrap();
    let marks: Vec<_> = rows.iter().map(|row| [row.edited, row.made_up, row.inferred].map(u8::from)).collect();
    assert_eq!(marks, [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]);
    assert_eq!(ids(&store, "is:edited,made-up,inferred").await, [2, 3, 4]);
    let traffic = store.traffic("https://a.test", &definition, 10).await.unwrap();
    assert_eq!(traffic.iter().map(|sample| sample.id).collect::<Vec<_>>(), [1]);

    for forgotten in ["id:0", "is:edited,made-up"] {
        forget(&store, forgotten).await.unwrap();
        let stats = store.stats(Stats::default()).await.unwrap().remove(0);
        let in_spans = futures::future::join_all(stats.plot.iter().map(|span| ids(&store, &span.filter))).await;
        assert_eq!((stats.calls, in_spans.concat()), (2, vec![1, 4]));
    }
}

#[tokio::test]
async fn inputs_are_saved_replaced_and_deleted_by_name() {
    let (_folder, store) = fresh().await;
    let (origin, tool) = (|| "https://a.test".to_owned(), || "echo".to_owned());
    for (name, input) in [("b", Some(json!(1))), ("a", Some(json!(2))), ("b", Some(json!(3))), ("a", None)] {
        store.save_input(SaveInput { origin: origin(), tool: tool(), name: name.into(), input }).await.unwrap();
    }
    let saved = store.saved_inputs(SavedInputs { origin: origin(), tool: tool() }).await.unwrap();
    assert_eq!(saved, [SavedInput { name: "b".into(), input: json!(3) }]);
    assert_eq!(store.saved_inputs(SavedInputs { origin: origin(), tool: "other".into() }).await.unwrap(), []);
}

#[tokio::test]
async fn a_row_shows_hidden_characters_and_the_call_keeps_them() {
    let (_folder, store) = fresh().await;
    let call = record(&store, |call| {
        (call.tool, call.caller.name) = ("pay\u{200b}".into(), Some("\u{3164}".into()));
        (call.input, call.output) = (json!({ "to": "\u{202e}nna" }), "❤\u{fe0f} a\u{e0041}".into());
    });
    let row = store.rows(query("")).await.unwrap().remove(0);
    assert_eq!(
        [row.tool, row.caller.name.unwrap(), row.input_preview, row.result_preview],
        [r"pay\u200b", r"\u3164", r#"{"to":"\u202enna"}"#, "❤\u{fe0f} a\\udb40\\udc41"]
    );
    assert_eq!(store.call(call.id).await.unwrap().input, call.input);
}
