use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Inspector, Outcome, Site, Stage, eventually};
use crate::{change_demo, read, serve_demo, write};

/// Only the demo's hang is to be waited for, so no other call may time out on a slow machine.
const PATIENT: [&str; 2] = ["--call-timeout", "60"];

/// `add(name, parameters, execute)` registers a read-only tool.
fn page(script: &str) -> String {
    format!(
        "<script>
        const add = (name, properties, execute, annotations = {{ readOnlyHint: true }}) => document.modelContext
            .registerTool({{ name, description: name, inputSchema: {{ type: 'object', properties }}, annotations, execute }});
        const post = (path, body) => fetch(path, {{ method: 'POST', body: JSON.stringify(body) }}).then(() => 'Done.');
        {script}
        </script>"
    )
}

/// The input of each finding, by its rule and tool.
fn inputs(outcome: &Outcome) -> BTreeMap<String, Value> {
    let name = |it: &Value| format!("{} {}", it["rule"].as_str().unwrap(), it["tool"].as_str().unwrap());
    outcome.json().as_array().unwrap().iter().map(|it| (name(it), it["input"].clone())).collect()
}

fn fuzz(inspector: &Inspector, args: &[&str]) -> Outcome {
    inspector.run(&[&["fuzz", "--json"], &PATIENT[..], args].concat())
}

#[test]
fn each_seeded_fault_is_found_with_its_smallest_input_and_saved_as_a_failing_case() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let url = serve_demo(&site).replace("index", "mistakes");
    let outcome = inspector.run(&["fuzz", &url, "--json", "--save", "found.json"]);
    let mut found = inputs(&outcome);
    let pattern = found.remove("crash search_recipes").unwrap_or_else(|| panic!("{outcome:?}"));
    assert!(pattern["words"].as_str().unwrap().len() <= 3, "{pattern}");
    let expected = json!({
        "accepted-invalid-input measure_beans": {"cups": 11},
        "hang inspect_shelf": {"shelf": 10},
        "invalid-result price_tasting": {"cups": 1},
        "read-only-write peek_inbox": {},
        "read-only-write view_voucher": {},
        "unhelpful-error describe_harvest": {"year": 0},
    });
    assert_eq!((json!(found), outcome.code), (expected, 1), "{outcome:?}");
    assert!(outcome.stderr.contains("not read-only") && outcome.stderr.contains("add_tip"), "{outcome:?}");

    let crash = outcome.json().as_array().unwrap().iter().find(|it| it["rule"] == "crash").unwrap().clone();
    let words = shlex::split(crash["command"].as_str().unwrap()).unwrap();
    let again = inspector.run(&words.iter().skip(1).map(String::as_str).chain(["--json"]).collect::<Vec<_>>());
    assert_eq!(json!(inputs(&again)), json!({"crash search_recipes": pattern}));

    // A suite would wait long for the hang.
    let mut cases: Vec<Value> = serde_json::from_str(&read(&inspector, "found.json")).unwrap();
    cases.retain(|case| case["name"] != "inspect_shelf: hang");
    write(&inspector, "found.json", json!(cases));
    let statuses = || {
        let report = inspector.run(&["test", "found.json", "--url", &url, "--json"]).json();
        Vec::from_iter(report["cases"].as_array().unwrap().iter().map(|case| case["status"].clone()))
    };
    assert_eq!(statuses(), ["failed"; 6]);
    let mut fixed = crate::demo_file("mistaken-tools.js");
    for (fault, fix) in [
        ("new RegExp(words, \"i\").test(title)", "title.includes(words)"),
        (", maximum: Infinity", ""),
        ("Invalid input", "year must be from 2020 to 2030"),
        ("\"free\"", "0"),
        ("sessionStorage.setItem", "void "),
        ("\"DELETE\"", "\"GET\""),
    ] {
        assert!(fixed.contains(fault));
        fixed = fixed.replace(fault, fix);
    }
    site.serve("/mistaken-tools.js", &fixed);
    assert_eq!(statuses(), ["passed"; 6]);
}

#[test]
fn the_shop_has_no_findings_even_in_the_tools_that_change_it() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let url = serve_demo(&site);
    // track_order says that it is slow, so its time-outs are no hang.
    let outcome = inspector.run(&["fuzz", &url, "--json"]);
    assert_eq!((outcome.json(), outcome.code), (json!([]), 0), "{outcome:?}");
    let changing = ["add_to_cart", "subscribe_newsletter"];
    let named = [&[url.as_str()][..], &changing.map(|tool| ["--tool", tool]).concat()].concat();
    let outcome = fuzz(&inspector, &named);
    assert_eq!((outcome.json(), outcome.code), (json!([]), 0), "{outcome:?}");

    change_demo(&site, "tools.js", "checkNumber(\"quantity\", quantity, unitCount);", "");
    let outcome = fuzz(&inspector, &[&url, "--tool", "add_to_cart"]);
    assert_eq!(
        json!(inputs(&outcome)),
        json!({"accepted-invalid-input add_to_cart": {"productId": "mug", "quantity": 0}})
    );
}

#[test]
fn every_kind_of_write_is_found_and_no_query_or_background_request() {
    let (inspector, site) = (Inspector::new(), Site::new());
    site.serve_with("/session", 200, &[("Set-Cookie", "rolling=1")], "");
    let script = "
        setInterval(() => { post('/heartbeat'); localStorage.beat = Date.now(); }, 100);
        const done = (it) => new Promise((resolve) => { it.onsuccess = it.oncomplete = () => resolve(it.result ?? 'Done.'); });
        const opening = indexedDB.open('notes');
        opening.onupgradeneeded = () => opening.result.createObjectStore('drafts');
        const database = done(opening);
        add('asks', {}, async () => {
            await Promise.all([post('/graphql', { query: '{ notes }' }), post('/search', {}), fetch('/session')]);
            return new Promise((resolve) => setTimeout(resolve, 300, localStorage.beat ?? 'None.'));
        });
        add('stores', {}, async () => {
            localStorage.seen = 1;
            document.cookie = 'seen=1';
            await (await caches.open('pages')).put('/a', new Response('a'));
            const change = (await database).transaction('drafts', 'readwrite');
            change.objectStore('drafts').put(1, 1);
            await done(change);
            return post('/graphql', { query: 'mutation Seen { seen }' });
        });
        add('submits', {}, () => {
            Object.assign(document.body.appendChild(document.createElement('form')), { method: 'post', action: '/' }).submit();
            return new Promise(() => {});
        });
        add('once', { mode: { enum: ['peek', 'take'] } }, ({ mode = 'peek' }) => {
            if (mode !== 'peek' && mode !== 'take') throw new Error('mode must be peek or take');
            if (mode === 'take') sessionStorage.taken = 'yes';
            return 'Done.';
        });";
    let url = site.serve("/", &page(script));
    let outcome = fuzz(&inspector, &[&url]);
    let expected =
        json!({"read-only-write once": {"mode": "take"}, "read-only-write stores": {}, "read-only-write submits": {}});
    assert_eq!(json!(inputs(&outcome)), expected, "{outcome:?}");

    inspector.json(&["open", &url, "--headless"]);
    inspector.json(&["call", "asks"]);
    inspector.json(&["call", "stores"]);
    let missing = || {
        let findings = inspector.list(&["lint", "--skip", "undescribed-parameter"]);
        let said = json!(Vec::from_iter(findings.iter().map(|it| [&it["tool"], &it["message"]]))).to_string();
        let kinds = ["localStorage", "cookies", "caches", "notes/drafts", "mutation Seen"];
        (findings.len(), Vec::from_iter(kinds.into_iter().filter(|kind| !said.contains(kind))))
    };
    eventually(missing, (1, Vec::<&str>::new()));
}

#[test]
fn a_dialog_a_navigation_or_a_blocked_page_does_not_end_the_run() {
    let (inspector, site) = (Inspector::new(), Site::new());
    site.serve("/next", "Next");
    let script = "
        const flag = { on: { type: 'boolean' } };
        add('asks', flag, () => { if (confirm('Sure?')) null.accepted; return 'Kept.'; });
        add('leaves', { to: { const: 1 } }, ({ to = 1 }) => {
            if (to !== 1) throw new Error('Bad.');
            location.href = '/next';
        });
        add('blocks', { on: { const: true } }, ({ on }) => { while (on === true); return on === undefined ? 'Off.' : on.a.b; });";
    let url = site.serve("/", &page(script));
    let outcome = fuzz(&inspector, &[&url, "--tool", "asks", "--tool", "leaves"]);
    assert_eq!(Vec::from_iter(inputs(&outcome).into_keys()), ["unhelpful-error leaves"], "{outcome:?}");
    assert!(!outcome.stderr.contains("not finished"), "{outcome:?}");
    let outcome = inspector.run(&["fuzz", &url, "--json", "--tool", "blocks"]);
    assert_eq!(Vec::from_iter(inputs(&outcome).into_keys()), ["hang blocks", "unhelpful-error blocks"], "{outcome:?}");
}

#[test]
fn on_open_pages_only_read_only_or_named_tools_are_called_and_secrets_stay_out() {
    let stage = Stage::attached();
    let script = "
        var erased = 0;
        add('erase', {}, () => ++erased, {});
        add('denied', {}, () => ++erased);
        add('leak', {}, () => JSON.parse('token: ghp_' + 'a1B2'.repeat(9)));
        add('lie', {}, () => { throw new ReferenceError('key is ghp_' + 'a1B2'.repeat(9)); });";
    let mut tab = stage.open("/", &page(script));
    stage.expect_tools(&["denied", "erase", "leak", "lie"]);
    stage.inspector.json(&["rule", "set", &stage.site.origin(), "deny", "--tool", "denied"]);
    let outcome = fuzz(&stage.inspector, &["--skip", "crash:leak"]);
    assert_eq!((json!(inputs(&outcome)), tab.eval("erased")), (json!({"crash lie": {}}), json!(0)), "{outcome:?}");
    assert!(outcome.stdout.contains("[redacted]") && !outcome.stdout.contains("a1B2"), "{outcome:?}");
    assert_eq!(fuzz(&stage.inspector, &["--tool", "erase"]).code, 0);
    assert_ne!(tab.eval("erased"), 0);
    for (args, code, says) in [
        (&["--tool", "erse"][..], 4, "Did you mean \"erase\""),
        (&["--tool", "denied"], 4, "denied by a rule"),
        (&["--tool", "lie", "--input", "[]"], 2, "JSON object"),
        (&["--skip", "crush"], 2, "Did you mean \"crash\""),
    ] {
        let outcome = fuzz(&stage.inspector, args);
        assert!(outcome.code == code && outcome.stderr.contains(says), "{outcome:?}");
    }
}

#[test]
fn a_project_gives_its_routes_and_skips() {
    let (inspector, site) = (Inspector::new(), Site::new());
    let shared = "add('shared', {}, () => missing);";
    site.serve("/", &page(shared));
    site.serve("/notes", &page(&format!("{shared} add('own', {{}}, () => missing);")));
    let project = json!({"url": site.origin(), "routes": ["/", "/notes"], "lint": {"skip": ["crash:shared"]}});
    write(&inspector, "webmcp.config.json", project);
    let outcome = fuzz(&inspector, &["--save", "found.json", "--header=X-Key: k9z", "--basic-auth", "dev:p9z"]);
    assert!(outcome.stdout.contains("X-Key:[redacted]") && !outcome.stdout.contains("9z"), "{outcome:?}");
    assert_eq!(json!(inputs(&outcome)), json!({"crash own": {}}), "{outcome:?}");
    assert_eq!(outcome.stderr.matches("shared: ").count(), 1, "{outcome:?}");
    assert_eq!(serde_json::from_str::<Value>(&read(&inspector, "found.json")).unwrap()[0]["url"], "/notes");
}
