//! Each failure names its cause and the way out, with the documented exit status.

use std::net::TcpListener;

use crate::rig::Rig;
use crate::support::{Inspector, Outcome};

#[track_caller]
fn refused(outcome: Outcome, code: i32, words: &str) {
    assert!(outcome.code == code && outcome.stderr.contains(words) && outcome.stdout.is_empty(), "{outcome:?}");
}

#[test]
fn bad_arguments_are_explained() {
    let inspector = Inspector::new();
    std::fs::write(inspector.folder().join("broken.json"), "{\n\"a\": 1,\n}").unwrap();
    std::fs::write(inspector.folder().join("huge.json"), vec![b' '; 17 << 20]).unwrap();
    for (args, code, words) in [
        (&["call", "echo", "{a: 1}"][..], 2, "not valid JSON"),
        (&["call", "echo", "@broken.json"], 2, "line 3"),
        (&["call", "echo", "@missing.json"], 2, "missing.json"),
        (&["call", "echo", "@huge.json"], 2, "limit"),
        (&["call", "echo", "--timeout", "0"], 2, "above 0"),
        (&["call", "echo", "--as-agent", "a", "--force"], 2, "--force"),
        (&["call", "echo"], 4, "webmcp open"),
        (&["show", "7"], 4, "7"),
        (&["log", "status:fine"], 2, "fine"),
        (&["forget"], 2, "--all"),
        (&["rule", "set", "example.com", "deny"], 2, "https://example.com"),
        (&["export"], 2, "--format"),
        (&["import", "missing.json"], 2, "missing.json"),
    ] {
        refused(inspector.run(args), code, words);
    }
}

#[test]
fn a_missing_browser_is_explained() {
    let inspector = Inspector::new();
    let launch = inspector.command(&["demo", "--headless"]).env("WEBMCP_BROWSER", "./no-such-browser").spawn();
    refused(Outcome::of(launch.unwrap()), 4, "WEBMCP_BROWSER");

    let dead_port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
    refused(inspector.run(&["attach", &dead_port]), 4, &dead_port);
}

#[test]
fn a_browser_that_closes_mid_call_leaves_the_call_lost() {
    let mut rig = Rig::new();
    refused(rig.inspector.run(&["call", "ecko"]), 4, "ecko");
    refused(rig.inspector.run(&["call", "echo", "[1]"]), 2, "object");

    let call = rig.inspector.spawn(&["call", "hang"]);
    rig.tab.wait("runs.includes('hang')");
    rig.chromium.kill();
    refused(Outcome::of(call), 1, "lost");
    assert_eq!(rig.statuses(), ["lost"]);
}
