use serde_json::{Value, json};

use crate::peer::Peer;
use crate::support::*;

fn browser_states(inspector: &Inspector) -> Vec<Value> {
    let status = inspector.run(&["status", "--json"]).json();
    status["browsers"].as_array().into_iter().flatten().map(|browser| browser["state"].clone()).collect()
}

#[test]
fn consent_is_asked_for_once_and_waited_for() {
    let (inspector, peer) = (Inspector::new(), Peer::start(|_, _| vec![]));
    let refused = inspector.spawn(&["attach", &peer.port]);
    eventually(|| browser_states(&inspector), ["awaitingConsent"]);
    peer.consent.send(false).unwrap();
    let refused = Outcome::of(refused);
    assert!(refused.code == 4 && refused.stderr.contains("did not allow"), "{refused:?}");
    assert_eq!(peer.params_of("handshake").len(), 1);

    let attempts = [(); 2].map(|()| inspector.spawn(&["attach", &peer.port]));
    eventually(|| browser_states(&inspector), ["awaitingConsent"]);
    peer.consent.send(true).unwrap();
    assert_eq!(attempts.map(|attempt| Outcome::of(attempt).code), [0, 0]);
    assert_eq!((browser_states(&inspector), peer.params_of("handshake").len()), (vec![json!("connected")], 2));
}

#[test]
#[cfg(target_os = "linux")]
fn a_running_browser_is_found_and_a_stale_file_is_recognised() {
    let (inspector, mut chromium) = (Inspector::new(), Chromium::start());
    let profile = inspector.folder().join("config/BraveSoftware/Brave-Browser");
    std::fs::create_dir_all(&profile).unwrap();
    let attach = || {
        Outcome::of(
            inspector.command(&["attach"]).env("XDG_CONFIG_HOME", inspector.folder().join("config")).spawn().unwrap(),
        )
    };
    assert!(attach().stderr.contains("chrome://inspect/#remote-debugging"));

    let file = profile.join("DevToolsActivePort");
    std::fs::write(&file, format!("{}\n/devtools/browser/of-an-earlier-browser", chromium.port)).unwrap();
    assert!(attach().stderr.contains("stale"));
    std::fs::copy(chromium.profile().join("DevToolsActivePort"), &file).unwrap();
    assert_eq!(attach().code, 0);
    inspector.json(&["attach", &format!("http://localhost:{}", chromium.port)]);
    assert_eq!(browser_states(&inspector), ["connected"]);

    let _keeps_the_service = Person::at(&inspector);
    chromium.kill();
    eventually(|| browser_states(&inspector), ["lost"]);
    assert!(attach().stderr.contains("stale"));
}

#[test]
fn several_browsers_are_held_at_once_and_only_our_own_is_closed() {
    let stage = Stage::attached();
    let mut tab = stage.open("/", &tool_script("attached"));
    stage.inspector.json(&["open", &stage.site.serve("/own", &tool_script("own")), "--headless", "--debug-port", "0"]);
    stage.inspector.json(&["attach", stage.inspector.home().join("profile").to_str().unwrap()]);
    stage.expect_tools(&["attached", "own"]);
    assert_eq!(stage.inspector.list(&["detach"]).len(), 2);
    assert_eq!(tab.call("attached", json!({}))["output"], "attached");
    assert!(stage.inspector.home().join("profile/SingletonLock").symlink_metadata().is_err());
}

#[test]
fn the_demo_opens_once_and_keeps_its_origin() {
    let inspector = Inspector::new();
    let page = inspector.json(&["demo", "--headless"]);
    assert_eq!(inspector.json(&["demo", "--headless"])["id"], page["id"]);
    inspector.json(&["stop"]);
    assert_eq!(inspector.json(&["demo", "--headless"])["origin"], page["origin"]);
}

#[test]
fn tabs_that_do_not_respond_are_marked_and_left_alone() {
    let stage = Stage::unattached(Chromium::start());
    let other = stage.site.other_origin();
    stage.site.serve("/stuck", &tool_script("stuck"));
    let mut blocked = stage.chromium.open(&format!("{other}/stuck"));
    blocked.send("Page.enable", json!({}));
    let alert = blocked.cdp.post(Some(&blocked.session), "Runtime.evaluate", json!({"expression": "prompt('name?')"}));
    blocked.cdp.take(|message| message["method"] == "Page.javascriptDialogOpening");
    let mut frozen = stage.open("/frozen", "<script>document.onresume = () => window.woken = true</script>");
    frozen.send("Page.setWebLifecycleState", json!({"state": "frozen"}));
    let mut healthy = stage.open("/", &tool_script("healthy"));

    stage.attach();
    let state_of = |tab: &Tab| {
        stage.inspector.list(&["pages"]).into_iter().find(|page| page["id"] == tab.id).unwrap()["state"].clone()
    };
    assert_eq!([&blocked, &frozen].map(state_of), ["notResponding"; 2]);
    eventually(|| state_of(&healthy), "ready");
    assert_eq!(stage.call("healthy", json!({}), &[])["status"], "ok");
    stage.rule(&other, "allow");
    assert_eq!(frozen.send("Runtime.evaluate", json!({"expression": "window.woken"}))["result"]["type"], "undefined");

    blocked.send("Page.handleJavaScriptDialog", json!({"accept": true, "promptText": "still open"}));
    assert_eq!(blocked.cdp.take(|message| message["id"] == alert)["result"]["result"]["value"], "still open");
    stage.expect_tools(&["healthy", "stuck"]);
    eventually(|| state_of(&blocked), "ready");

    healthy.cdp.post(Some(&healthy.session), "Runtime.evaluate", json!({"expression": "for (;;);"}));
    eventually(|| state_of(&healthy), "notResponding");
    assert!(stage.inspector.run(&["call", "healthy"]).stderr.contains("not responding"));
}
