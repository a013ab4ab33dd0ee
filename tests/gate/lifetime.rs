use serde_json::json;
use webmcp::api::{ActOnPage, PageAction};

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
    tab.try_eval(&register("act", "")).unwrap_err();
    assert_eq!(tab.call("act", input())["status"], "Completed");
    eventually(|| stage.log(), ["act other ok"]);
    assert_eq!(stage.tool("act")["ungated"]["reloadHelps"], true);
    assert_eq!(stage.inspector.run(&["call", "act", "--as-agent", "a"]).code, 3);

    tab.send("Page.reload", json!({}));
    eventually(|| stage.tool("act")["ungated"].clone(), json!(null));
    assert_eq!(tab.call("act", input())["status"], "Error");
}

#[test]
fn a_sandboxed_srcdoc_frame_is_bound_in_our_browser_and_after_its_reload_in_another() {
    let stage = Stage::attached();
    let page = format!(
        "<iframe sandbox=allow-scripts allow='tools *' srcdoc='{}'></iframe>",
        tool_script("boxed").replace('\'', "&#39;")
    );
    stage.rule(&stage.site.origin(), "deny");
    let tab = stage.open("/", &page);
    let (person, mut reloaded) = (Person::at(&stage.inspector), Vec::new());
    let mut follow_advice = || {
        let mut tool = stage.tool("boxed");
        if tool["ungated"].to_string().contains("Reload this frame alone") && !reloaded.contains(&tool["document"]) {
            reloaded.push(tool["document"].take());
            person.send(ActOnPage { page: tab.id.clone(), action: PageAction::Reload, tool: None }).unwrap();
        }
        tool["ungated"].take()
    };
    eventually(&mut follow_advice, json!(null));
    // None if we won the race for the frame, and one more if we lost that for its page.
    assert!(reloaded.len() <= 2, "{reloaded:?}");
    let mut frame = stage.chromium.cdp().attach(stage.tool("boxed")["frame"].as_str().unwrap());
    assert_eq!(frame.call("boxed", json!({}))["status"], "Error");

    stage.inspector.json(&["detach"]);
    stage.inspector.json(&["open", &stage.site.origin(), "--headless", "--debug-port", "0"]);
    let tool = stage.tool("boxed");
    let mut own = Cdp::to_profile(&stage.inspector.home().join("profile")).attach(tool["page"].as_str().unwrap());
    let invocation = own.invoke_in(tool["frame"].as_str().unwrap(), "boxed", json!({}));
    assert_eq!((&own.response(&invocation)["status"], &tool["ungated"]), (&json!("Error"), &json!(null)));
}

#[test]
fn a_page_that_was_in_the_cache_at_detach_comes_back_without_its_gate() {
    let (stage, mut tab) = ruled("deny");
    stage.site.serve("/away", "");
    tab.eval("window.cached = true; location = '/away'");
    stage.expect_tools(&[]);
    stage.inspector.json(&["detach"]);
    tab.eval("history.back()");
    tab.wait("window.cached === true");
    eventually(|| tab.call("act", input())["status"].take(), "Completed");
}
