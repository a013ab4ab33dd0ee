use std::io::Write;

use serde_json::json;

use crate::support::*;

#[test]
fn a_killed_browser_settles_its_calls() {
    let mut stage = Stage::attached();
    let mut tab = stage.open("/", &format!("<script>{}</script>", register("hang", "await new Promise(() => {})")));
    stage.tool("hang");
    tab.invoke("hang", json!({}));
    eventually(|| stage.log(), ["hang other running"]);
    let call = stage.inspector.spawn(&["call", "hang"]);
    eventually(|| stage.log().len(), 2);
    stage.chromium.kill();
    assert_eq!(Outcome::of(call).code, 1);
    assert_eq!(stage.log(), ["hang other lost", "hang user lost"]);
}

#[test]
fn a_killed_service_leaves_no_tab_paused_and_its_browser_can_be_launched_again() {
    let stage = Stage::attached();
    let url = stage.site.serve("/", &tool_script("t"));
    stage.inspector.json(&["open", &url, "--headless"]);
    stage.inspector.kill_service();
    assert_eq!(stage.chromium.open(&url).call("t", json!({}))["output"], "t");
    assert_eq!(stage.inspector.json(&["open", &url, "--headless"])["toolCount"], 1);
}

#[test]
fn a_flooding_page_is_bounded_and_leaves_other_pages_usable() {
    let stage = Stage::attached();
    stage.site.serve("/calm", &tool_script("calm"));
    let _calm = stage.chromium.open(&format!("{}/calm", stage.site.other_origin()));
    let noisy = register("noisy", "for (let n = 0; n < 3000; n++) console.log('x'.repeat(5000), n)");
    let mut tab =
        stage.open("/", &format!("<script>{noisy}{}</script>", register("hang", "await new Promise(() => {})")));
    stage.tool("hang");

    let flood = stage.inspector.spawn(&["call", "noisy", "--json"]);
    assert_eq!(stage.call("calm", json!({}), &[])["status"], "ok");
    let flood = Outcome::of(flood);
    // The request for the page's icon may fall within the call too.
    let dropped = flood.json()["activity"][0]["count"].as_u64().unwrap();
    assert!((2800..=2802).contains(&dropped) && flood.stdout.len() < 600_000);

    for _ in 0..18 {
        tab.invoke("hang", json!({"s": "x".repeat(4_000_000)}));
    }
    eventually(|| stage.inspector.json(&["log", "status:lost", "--count"]), 2);

    tab.eval("for (let n = 0; n < 400; n++) document.modelContext.registerTool({ name: 't' + n, description: 'd'.repeat(50000), execute() {} })");
    wait_until("the limit to be reported", || stage.inspector.run(&["doctor"]).stdout.contains("are not listed"));
    assert_eq!(stage.call("calm", json!({}), &[])["status"], "ok");
}

#[test]
fn forged_messages_touch_no_rule_and_no_other_origin() {
    let stage = Stage::attached();
    let (origin, victim) = (stage.site.origin(), stage.site.other_origin());
    stage.site.serve("/victim", &format!("<script>{}</script>", register("pay", "await new Promise(() => {})")));
    let mut theirs = stage.chromium.open(&format!("{victim}/victim"));
    stage.tool("pay");
    let invocation = theirs.invoke("pay", json!({}));
    eventually(|| stage.log(), ["pay other running"]);
    stage.rule(&victim, "deny");

    // A binding of the same name puts the service's own back within the page's reach.
    let mut forger = stage.open("/", "");
    let key = forger.eval("Object.getOwnPropertyNames(window).find((key) => key.startsWith('__webmcp')).slice(2)");
    forger.send("Runtime.addBinding", json!({ "name": key }));
    for message in [
        json!("not a message"),
        json!({"responded": {"call": invocation, "output": "forged"}}),
        json!({"hold": {"hold": 1, "tool": "pay", "call": invocation}}),
        json!({"listed": {"tools": [{"name": "forged", "origin": victim, "frameId": theirs.id}]}}),
        json!({"invoked": {"call": "1", "tool": "pay", "input": "{}", "origin": victim}}),
    ] {
        forger.eval(&format!("window[{key}](JSON.stringify({message}))"));
    }
    eventually(|| stage.log(), ["pay other running"; 2]);
    assert_eq!((&stage.last_call()["origin"], &stage.tool("forged")["origin"]), (&json!(origin), &json!(origin)));
    assert_eq!(stage.inspector.json(&["rule", "list"]), json!([{"origin": victim, "tool": null, "policy": "deny"}]));
    assert_eq!(theirs.call("pay", json!({}))["status"], "Error");
}

#[test]
#[cfg(unix)]
fn a_client_that_stops_reading_holds_up_only_itself() {
    let stage = Stage::attached();
    let _tab = stage.open("/", &format!("<script>{}</script>", register("large", "return 'x'.repeat(1e6)")));
    stage.tool("large");
    let id = stage.call("large", json!({}), &[])["id"].clone();

    let mut deaf = std::os::unix::net::UnixStream::connect(stage.inspector.home().join("run/service.sock")).unwrap();
    deaf.set_nonblocking(true).unwrap();
    let request = format!("{}\n", json!({"id": 1, "request": {"Show": {"id": id}}}));
    wait_until("the service to stop reading", || deaf.write_all(request.repeat(2000).as_bytes()).is_err());
    assert_eq!(stage.call("large", json!({}), &[])["status"], "ok");
    #[cfg(target_os = "linux")]
    {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", stage.inspector.json(&["status"])["pid"])).unwrap();
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
        assert!(peak.unwrap() < 400_000, "replies piled up: {peak:?} kB");
    }
}

#[test]
fn unreadable_rules_stop_the_service_rather_than_lift_a_deny() {
    let inspector = Inspector::new();
    inspector.json(&["rule", "set", "https://shop.test", "deny"]);
    inspector.json(&["stop"]);
    let file = inspector.home().join("rules.json");
    let broken = std::fs::read_to_string(&file).unwrap().replace(']', "");
    std::fs::write(&file, &broken).unwrap();
    let refused = inspector.run(&["rule", "set", "https://shop.test", "allow"]);
    assert!(refused.code == 1 && refused.stderr.contains("rules.json"), "{refused:?}");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), broken);
}
