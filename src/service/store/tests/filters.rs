use proptest::prelude::*;
use rand::prelude::{IndexedRandom, Rng, SeedableRng, StdRng};

use super::super::filter;
use super::*;

#[tokio::test]
async fn origins_match_whole_and_words_match_from_their_start() {
    let (_folder, store) = fresh().await;
    let origins = ["https://a.test", "https://a.test:8443", "https://a.test.evil", "http://a.test", "null"];
    let outputs = ["Out of stock!", "stock of out", "Café crème", "東京タワーの写真", "see https://b.test/x at 12:30"];
    for (origin, output) in origins.into_iter().zip(outputs) {
        record(&store, |call| (call.origin, call.output) = (origin.into(), json!({ "note": output })));
    }
    let last = record(&store, |call| (call.origin, call.tool) = ("file:///a[1].html".into(), "addToCart".into()));
    let by_uid = format!("id:{}", last.uid);
    for (filter, expected) in [
        ("origin:https://a.test", &[1][..]),
        ("origin:HTTPS://A.test:443/path", &[1]),
        ("origin:a.test", &[1, 2, 4]),
        ("origin:a.test:8443", &[2]),
        ("origin:*.evil,null", &[3, 5]),
        ("origin:\"file:///a[1].html\"", &[6]),
        ("\"out of stock\"", &[1]),
        ("out of STO", &[1, 2]),
        ("\"sto\"", &[]),
        ("-sto note", &[3, 4, 5]),
        ("cafe", &[3]),
        ("c++", &[]),
        ("3", &[]),
        ("CRÈ", &[3]),
        ("タワー", &[4]),
        ("https://b.test/x 12:30", &[5]),
        ("cart addtoc", &[6]),
        ("-echo", &[6]),
        ("tool:\"*\"", &[]),
        ("tool:ech?", &[]),
        ("NOT OR'--", &[]),
        (&by_uid, &[6]),
    ] {
        assert_eq!(ids(&store, filter).await, expected, "{filter}");
    }
}

#[test]
fn a_bad_term_is_named_with_its_fix() {
    for (term, fix) in [
        ("stauts:ok", "the nearest is `status`"),
        ("status:failed", "not one of ok, error"),
        ("tool:", "a value is missing"),
        ("slower:500", "like 500ms"),
        ("since:01/02/2027", "like 2027-01-31"),
        ("since:27-01-02", "like 2027-01-31"),
        ("id:9..3", "like 12..20"),
        ("origin:https://", "like https://example.com"),
        ("\"open", "never closed"),
        ("-", "no letter or digit"),
    ] {
        let error = filter::parse(&format!("fine {term}"), chrono::Utc::now()).unwrap_err();
        assert!(error.message.contains(&format!("`{term}`")) && error.message.contains(fix), "{error}");
    }
}

#[tokio::test]
async fn fields_and_logged_values_are_completed() {
    let (_folder, store) = fresh().await;
    for tool in ["add_item", "read all", "read all"] {
        record(&store, |call| call.tool = tool.into());
    }
    for (typed, expected) in [
        ("lamp -st", &["lamp -status:"][..]),
        ("tool:ad", &["tool:add_item ", "tool:\"read all\" "]),
        ("tool:\"read a", &["tool:\"read all\" "]),
        ("status:ok,er", &["status:ok,error "]),
        ("origin:a.t", &["origin:https://a.test "]),
        ("lamp", &[]),
    ] {
        let completions = store.complete(Complete { filter: typed.into() }).await.unwrap();
        assert_eq!(completions.iter().map(|completion| &completion.filter).collect::<Vec<_>>(), expected);
    }
}

#[tokio::test]
async fn any_filter_and_page_finds_what_testing_each_call_finds() {
    let (_folder, store) = fresh().await;
    let mut random = StdRng::seed_from_u64(1);
    let mut calls = Vec::new();
    for index in 0..2200 {
        calls.push(record(&store, |call| {
            call.tool = ["add_one", "add_two", "find"].choose(&mut random).unwrap().to_string();
            call.status = *[CallStatus::Ok, CallStatus::Error, CallStatus::Denied].choose(&mut random).unwrap();
            call.duration_ms = random.random_bool(0.9).then(|| random.random_range(0..60).into());
            call.output = json!(["red", "reddish", "blue"].choose(&mut random));
            call.imported = (1000..2100).contains(&index);
            call.started_at -= chrono::TimeDelta::days(if call.imported { 9 } else { 0 });
            call.caller.name = random.random_bool(0.5).then(|| "User".into());
        }));
    }
    type Term = (&'static str, fn(&Call) -> bool);
    let terms: [Term; 13] = [
        ("tool:add_*", |call| call.tool != "find"),
        ("status:ok,denied", |call| call.status != CallStatus::Error),
        ("caller:user", |_| false),
        ("caller:us*", |call| call.caller.name.is_some()),
        ("is:imported", |call| call.imported),
        ("since:1d", |call| !call.imported),
        ("until:8d", |call| call.imported),
        ("slower:33ms", |call| call.duration_ms > Some(33.0)),
        ("slower:0ms", |call| call.duration_ms > Some(0.0)),
        ("id:7,900..1500,1400..1600", |call| call.id == 7 || (900..=1600).contains(&call.id)),
        ("red", |call| call.output != "blue"),
        ("\"red\"", |call| call.output == "red"),
        ("two", |call| call.tool == "add_two"),
    ];
    for _ in 0..150 {
        let chosen: Vec<_> = (0..random.random_range(1..4))
            .map(|_| (random.random::<bool>(), terms.choose(&mut random).unwrap()))
            .collect();
        let filter: String = chosen
            .iter()
            .map(|(negated, (text, _))| if *negated { format!("-{text} ") } else { format!("{text} ") })
            .collect();
        let matching = calls.iter().filter(|call| chosen.iter().all(|(negated, (_, holds))| holds(call) != *negated));
        let expected: Vec<_> = matching.map(|call| call.id).collect();
        assert_eq!(
            store.count(Count { filter: filter.clone(), at_most: None }).await.unwrap(),
            expected.len() as u64,
            "{filter}"
        );

        let edge = random.random_range(0..2200);
        let (older, newer) = expected.split_at(expected.partition_point(|id| *id <= edge));
        for (before, after, expected) in [
            (Some(edge + 1), None, &older[older.len().saturating_sub(20)..]),
            (None, Some(edge), &newer[..newer.len().min(20)]),
        ] {
            let rows = store.rows(LogQuery { filter: filter.clone(), before, after, limit: 20 }).await.unwrap();
            assert_eq!(rows.iter().map(|row| row.id).collect::<Vec<_>>(), expected, "{filter} at {edge}");
        }
    }
}

#[test]
fn any_text_is_a_filter_or_is_refused_as_bad_input() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let (_folder, store) = runtime.block_on(fresh());
    runtime.block_on(async { record(&store, |_| {}) });
    let filters =
        r#"(-?((origin|tool|caller|is|since|slower|id):)?("|\\|[*,:.'()^\x00]|[0-9]{1,20}[dy]?|\PC){0,5} ?){0,3}"#;
    proptest!(crate::seeded(), |(filter in filters)| {
        if let Err(error) = runtime.block_on(store.rows(query(&filter))) {
            prop_assert_eq!(error.code, ErrorCode::BadInput, "{}", error);
        }
        prop_assert!(runtime.block_on(store.complete(Complete { filter })).is_ok(), "completion failed");
    });
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_quoted_value_is_read_back_as_it_was(value in r#"([ "“\\*,:-]|\PC){0,12}"#) {
        let filter = format!("caller:{} next", filter::quote(&value));
        prop_assert_eq!(filter::tokens(&filter).map(|token| token.value).collect::<Vec<_>>(), [&value, "next"]);
    }
}
