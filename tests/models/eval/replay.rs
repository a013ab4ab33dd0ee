//! `--record` and `--replay`.

use super::*;

fn verdicts(outcome: &Outcome) -> Vec<Value> {
    let cases = outcome.json()["cases"].take();
    let runs = cases.as_array().unwrap().iter().flat_map(|case| case["runs"].as_array().unwrap());
    runs.map(|run| json!([run["cause"], run["calls"], run["text"]])).collect()
}

#[test]
fn a_replay_gives_the_same_runs_with_no_model_until_something_changes() {
    let cases = [
        expecting(&["find", "buy"], json!([["find", { "word": "Öl" }], "buy"])),
        expecting(&["buy"], json!(["refund"])),
    ];
    let folder = Folder::with(&cases);
    let replay =
        |options: &str| folder.run(&format!("eval evals.json --tools tools.json --replay r.json {options}"), None);
    for provider in Provider::ALL {
        let recorded = folder.on_file("--runs 2 --record r.json --json", &ScriptedModel::start(provider, obey));
        let replayed = replay("--json");
        assert_eq!((recorded.code, replayed.code, verdicts(&replayed).len()), (1, 1, 4), "{provider}: {replayed:?}");
        assert_eq!((verdicts(&replayed), &replayed.json()["model"]), (verdicts(&recorded), &recorded.json()["model"]));
    }
    assert_eq!(replay("--shard 1/2").code, 0);

    let tools = folder.read("tools.json");
    folder.write("tools.json", tools.replace("Does a refund.", "Pays back."));
    let stale = replay("--min-pass 0");
    assert!(
        stale.code == 1 && stale.stderr.contains("refund") && !stale.stdout.contains("provider error"),
        "{stale:?}"
    );

    folder.write("tools.json", tools);
    folder.write("evals.json", json!([cases[0], case(json!([]), json!({ "name": "Newcomer", "expectedCall": null }))]));
    let stale = replay("--min-pass 0");
    assert!(stale.code == 1 && stale.stderr.contains("Newcomer"), "{stale:?}");
}

#[test]
fn a_replay_on_a_page_follows_new_ids_and_finds_a_broken_tool() {
    let calls = json!([["add_note", { "title": "Milk" }], ["get_note", { "id": "LAST" }]]);
    let folder = Folder::with(&[expecting(&["add_note", "get_note"], calls)]);
    assert_eq!(folder.run("eval evals.json --url SITE --runs 1 --record r.json", Some(&obedient())).code, 0);
    let replay = || folder.run("eval evals.json --url SITE --replay r.json", None);
    let outcome = replay();
    assert_eq!(outcome.code, 0, "{outcome:?}");

    folder.site.serve("/", &NOTES.replace("it.id === id", "false"));
    let outcome = replay();
    assert!(outcome.code == 1 && outcome.stdout.contains("tool failed"), "{outcome:?}");
}
