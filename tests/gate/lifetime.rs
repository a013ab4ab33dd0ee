use serde_json::json;

use crate::pages::*;
use crate::support::*;

#[test]
fn detaching_or_stopping_lifts_the_gate() {
    let (stage, mut tab) = ruled("deny");
    for command in ["detach", "stop"] {
        assert_eq!(tab.call("act", input())["status"], "Error");
        stage.inspector.json(&[command]);
        assert_eq!(tab.call("act", input())["status"], "Completed");
        stage.attach();
        assert_eq!(stage.tool("act")["ungated"], json!(null));
    }
}

#[test]
fn a_dead_services_gate_refuses_until_a_reload_or_a_new_service() {
    let (stage, mut tab) = ruled("ask");
    let person = Person::at(&stage.inspector);
    let held = tab.invoke("act", input());
    person.next_ask();
    stage.inspector.kill_service();
    assert_eq!(tab.call("act", input())["status"], "Error");

    stage.attach();
    assert_eq!((&tab.response(&held)["status"], runs(&mut tab)), (&json!("Error"), json!(0)));
    let (person, call) = (Person::at(&stage.inspector), tab.invoke("act", input()));
    person.allow();
    assert_eq!((&tab.response(&call)["status"], runs(&mut tab)), (&json!("Completed"), json!(1)));

    stage.inspector.kill_service();
    tab.go(&format!("{}/?again", stage.site.origin()));
    assert_eq!(tab.call("act", input())["status"], "Completed");
}

#[test]
fn a_held_call_is_refused_by_the_pages_own_deadline() {
    let (stage, mut tab) = ruled("ask");
    let person = Person::at(&stage.inspector);
    let held = tab.invoke("act", input());
    person.next_ask();
    stage.inspector.kill_service();
    // The page's clock runs ahead, which spares us the wait.
    tab.send("Emulation.setVirtualTimePolicy", json!({"policy": "advance", "budget": 60_000}));
    assert_eq!((&tab.response(&held)["status"], runs(&mut tab)), (&json!("Error"), json!(0)));
}

#[test]
fn a_restored_page_holds_calls_until_it_has_the_current_rule() {
    let (stage, mut tab) = ruled("allow");
    stage.site.serve("/away", "");
    let call = execute_in_page("act", &input());
    tab.eval(&format!("onpageshow = () => {call}.catch(() => window.refused = true); location = '/away'"));
    stage.expect_tools(&[]);
    stage.rule(&stage.site.origin(), "deny");
    tab.eval("history.back()");
    tab.wait("window.refused");
    assert_eq!(runs(&mut tab), 0);
}

#[test]
fn a_tool_that_came_before_us_says_that_it_is_not_bound() {
    let stage = Stage::unattached(Chromium::start());
    let mut tab = stage.open("/", &script());
    stage.attach();
    stage.rule(&stage.site.origin(), "deny");
    // A refused duplicate passes through the probe, and must not make the tool look gated.
    tab.eval(&format!("{}.catch(() => {{}})", register("act", "").trim_end_matches(';')));
    assert_eq!(tab.call("act", input())["status"], "Completed");
    eventually(|| stage.log(), ["act other ok"]);
    assert_eq!(stage.tool("act")["ungated"]["reloadHelps"], true);
    assert_eq!(stage.inspector.run(&["call", "act", "--as-agent", "a"]).code, 3);

    tab.send("Page.reload", json!({}));
    eventually(|| stage.tool("act")["ungated"].clone(), json!(null));
    assert_eq!(tab.call("act", input())["status"], "Error");
}
