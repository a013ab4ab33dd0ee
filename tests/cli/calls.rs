use serde_json::json;

use crate::rig::{Rig, Running};
use crate::support::{Outcome, eventually};

#[test]
fn the_exit_status_tells_how_a_call_ended() {
    let Rig { inspector, site, tab: _tab, chromium: _chromium } = &Rig::new();
    let ends = |args: &[&str], code, status, message| {
        let outcome = inspector.run(&[&["call", "--json"], args].concat());
        assert_eq!((outcome.code, &outcome.json()["status"]), (code, &json!(status)), "{outcome:?}");
        assert!(outcome.stderr.contains(message), "{outcome:?}");
    };
    ends(&["age", r#"{"age": 3}"#], 0, "ok", "");
    ends(&["fail"], 1, "error", "out of stock");
    ends(&["hang", "--timeout", "0.05"], 1, "canceled", "canceled");
    ends(&["age", r#"{"age": 0}"#], 2, "invalid", "/age");
    ends(&["age", r#"{"age": 0}"#, "--no-validate"], 0, "ok", "");
    ends(&["echo", "--as-agent", "helper"], 3, "denied", "webmcp");
    inspector.json(&["rule", "set", &site.origin(), "deny"]);
    ends(&["echo"], 3, "denied", "--force");
    ends(&["echo", "--force"], 0, "ok", "");
    assert_eq!(inspector.json(&["rule", "clear", &site.origin()]), json!([]));
    ends(&["echo"], 0, "ok", "");
}

#[test]
fn input_comes_from_an_argument_a_file_or_a_pipe() {
    let rig = Rig::new();
    let (input, inspector) = (json!({ "text": "café" }), &rig.inspector);
    let utf16: Vec<u8> = format!("\u{feff}{input:#}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(inspector.folder().join("input.json"), utf16).unwrap();
    assert_eq!(inspector.json(&["call", "echo", "@input.json"])["output"], input);

    let file = std::fs::File::open(inspector.folder().join("input.json")).unwrap();
    let piped = Outcome::of(inspector.command(&["call", "echo", "-"]).stdin(file).spawn().unwrap());
    assert_eq!(piped.json(), input, "without --json, stdout holds the result alone");

    let deep = format!("{}1{}", r#"{"a":"#.repeat(200), "}".repeat(200));
    assert_eq!(inspector.json(&["call", "echo", &deep])["output"].to_string(), deep);
}

#[test]
fn ctrl_c_cancels_the_call_and_a_form_says_that_it_waits() {
    let mut rig = Rig::new();
    let mut call = Running::start(rig.inspector.command(&["call", "hang", "--json"]));
    rig.tab.wait("runs.includes('hang')");
    call.interrupt();
    assert_eq!(call.code(), Some(1));
    rig.tab.wait("window.aborted");
    eventually(|| rig.statuses(), ["canceled"]);

    let mut call = Running::start(rig.inspector.command(&["call", "sign_up", r#"{"name": "x"}"#, "--json"]));
    call.stderr.skip_to("waits for a person");
    call.interrupt();
    assert_eq!((&call.stdout.json()["status"], call.code()), (&json!("canceled"), Some(1)));
}

#[test]
fn a_replay_is_a_new_row_that_shows_what_differs() {
    let rig = Rig::new();
    let id = rig.inspector.json(&["call", "count"])["id"].clone();
    let replayed = rig.inspector.run(&["replay", &id.to_string()]).stdout;
    assert!(replayed.contains(r#"-   "runs": 1"#) && replayed.contains(r#"+   "runs": 2"#), "{replayed}");
    let again = rig.inspector.json(&["replay", &id.to_string()]);
    assert_eq!((&again["replayOf"], &again["output"]), (&id, &json!({ "runs": 3 })));
}

#[test]
fn a_name_in_two_pages_needs_a_choice() {
    let rig = Rig::new();
    let mut second = rig.chromium.open(&rig.site.other_origin());
    eventually(|| rig.inspector.list(&["tools", "echo"]).len(), 2);
    let ambiguous = rig.inspector.run(&["call", "echo"]);
    assert_eq!(ambiguous.code, 2);
    assert!(ambiguous.stderr.contains(&rig.site.origin()) && ambiguous.stderr.contains(&rig.site.other_origin()));
    rig.inspector.json(&["call", "echo", "--page", &second.id[..8]]);
    rig.inspector.json(&["call", "echo", "--origin", &rig.site.other_origin()]);
    assert_eq!(second.eval("runs"), json!(["echo", "echo"]));
}
