use serde_json::json;

use crate::rig::{Rig, Running};
use crate::support::eventually;

#[test]
fn each_call_is_printed_once_when_it_settles_even_across_a_crash() {
    let Rig { inspector, tab, chromium, site: _site } = &mut Rig::new();
    inspector.json(&["call", "count"]);
    tab.invoke("hang", json!({}));
    eventually(|| inspector.list(&["log"]).len(), 2);
    let follower = Running::start(inspector.command(&["log", "--follow", "--json", "-tool:fail"]));
    let next = || {
        let call = follower.stdout.json();
        [&call["tool"], &call["status"], &call["caller"]["kind"]].map(|field| field.as_str().unwrap().to_owned())
    };
    assert_eq!(next(), ["count", "ok", "user"]);

    tab.call("fail", json!({}));
    tab.call("echo", json!({}));
    assert_eq!(next(), ["echo", "ok", "other"]);
    tab.eval("release('done')");
    assert_eq!(next(), ["hang", "ok", "other"]);

    tab.invoke("hang", json!({}));
    eventually(|| inspector.list(&["log", "status:running"]).len(), 1);
    inspector.kill_service();
    follower.stderr.skip_to("The service has stopped");
    inspector.json(&["attach", &chromium.port]);
    assert_eq!(next(), ["hang", "lost", "other"]);
    inspector.json(&["call", "count"]);
    assert_eq!(next(), ["count", "ok", "user"]);
}
