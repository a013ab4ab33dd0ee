use serde_json::json;

use crate::pages::*;
use crate::support::*;

#[test]
fn each_rule_means_what_the_table_says() {
    let stage = Stage::attached();
    let mut tab = stage.open("/", &script());
    stage.tool("act");
    let spelt_otherwise = format!("HTTP://LocalHost:{}/some/path?q", stage.site.port());
    // Nobody is there to ask, so an ask shows as a denial.
    for (policy, expected) in
        [(None, [3, 0, 0, 0]), (Some("allow"), [0; 4]), (Some("ask"), [3, 3, 0, 0]), (Some("deny"), [3, 3, 3, 0])]
    {
        policy.inspect(|policy| stage.rule(&spelt_otherwise, policy));
        let exit = |flags: &[&str]| stage.inspector.run(&[&["call", "act"], flags].concat()).code;
        let other = if tab.call("act", input())["status"] == "Completed" { 0 } else { 3 };
        assert_eq!([exit(&["--as-agent", "a"]), other, exit(&[]), exit(&["--force"])], expected, "{policy:?}");
        assert_eq!(runs(&mut tab), expected.iter().filter(|exit| **exit == 0).count());
        tab.eval("localStorage.clear()");
    }
    assert_ne!(stage.inspector.run(&["call", "act", "--as-agent", "a", "--force"]).code, 0);
    assert_eq!(runs(&mut tab), 0);
}

#[test]
fn a_stored_rule_binds_a_call_made_while_the_page_is_loading() {
    let stage = Stage::unattached(Chromium::start());
    stage.rule(&stage.site.origin(), "deny");
    stage.inspector.json(&["stop"]);
    stage.attach();
    let eager = format!(
        "{}<script>{}.catch(() => localStorage.refused = true)</script>",
        script(),
        execute_in_page("act", &input())
    );
    let mut tab = stage.open("/", &eager);
    tab.wait("localStorage.refused === 'true'");
    stage.site.serve("/opener", "");
    let mut opener = stage.chromium.open(&format!("{}/opener", stage.site.other_origin()));
    for features in ["", "noopener"] {
        tab.eval("delete localStorage.refused");
        opener.eval(&format!("void open('{}', '', '{features}')", stage.site.origin()));
        tab.wait("localStorage.refused === 'true'");
    }
    assert_eq!(runs(&mut tab), 0);
}

#[test]
fn an_opaque_frame_is_bound_by_its_parent_but_inherits_no_allow() {
    let stage = Stage::attached();
    stage.site.serve("/boxed", &tool_script("boxed"));
    let _tab = stage.open(
        "/",
        &format!("<iframe sandbox=allow-scripts allow='tools *' src={}/boxed></iframe>", stage.site.other_origin()),
    );
    let mut frame = stage.chromium.cdp().attach(stage.tool("boxed")["frame"].as_str().unwrap());
    stage.rule(&stage.site.origin(), "allow");
    assert_eq!(stage.inspector.run(&["call", "boxed", "--as-agent", "a"]).code, 3);
    assert_eq!(frame.call("boxed", json!({}))["status"], "Completed");
    stage.rule(&stage.site.origin(), "deny");
    assert_eq!(frame.call("boxed", json!({}))["status"], "Error");
}

#[test]
fn a_file_is_ruled_by_its_path() {
    let stage = Stage::attached();
    let [mut denied, mut free] = ["denied", "free"].map(|name| {
        let path = stage.inspector.folder().join(format!("{name}.html"));
        std::fs::write(&path, tool_script(name)).unwrap();
        stage.chromium.open(&format!("file://{}", path.display()))
    });
    let origin = stage.tool("denied")["origin"].as_str().unwrap().to_owned();
    assert!(origin.ends_with("/denied.html"));
    stage.rule(&origin, "deny");
    assert_eq!(
        (&denied.call("denied", json!({}))["status"], &free.call("free", json!({}))["status"]),
        (&json!("Error"), &json!("Completed"))
    );
}

#[test]
fn a_polyfills_own_routes_are_gated_too() {
    let stage = Stage::unattached(Chromium::start_with(&[]));
    stage.attach();
    stage.rule(&stage.site.origin(), "deny");
    let form = form(&format!("toolautosubmit {}", answering()), "").replace("=act", "=form");
    let mut tab = stage.open("/", &format!("<script src=/global.js></script>{}{form}", script()));
    stage.expect_tools(&["act", "form"]);
    for tool in ["act", "form"] {
        assert!(tab.try_eval(&format!("navigator.modelContextTesting.executeTool('{tool}', '{}')", input())).is_err());
    }
    assert_eq!((runs(&mut tab), tab.eval("document.forms[0].q.value")), (json!(0), json!("before")));
    assert_eq!(stage.log(), ["act other denied", "form other denied"]);
}

#[test]
fn a_wildcard_binds_present_and_later_tools_and_leaves_the_others_alone() {
    let stage = Stage::attached();
    let origin = stage.site.origin();
    let set = |policy, tool| stage.inspector.run(&["rule", "set", &origin, policy, "--tool", tool]);
    set("deny", "delete_*");
    let watched = form(&format!("toolautosubmit {}", answering()), "oninput='window.trusted = event.isTrusted'");
    let mut tab = stage.open("/", &format!("{}{}{watched}", tool_script("delete_user"), tool_script("list_users")));
    let later = register("delete_all", "localStorage.runs = 100");
    assert!(tab.try_eval(&format!("{later} {}", execute_in_page("delete_all", &json!({})))).is_err());
    stage.expect_tools(&["act", "delete_all", "delete_user", "list_users"]);

    let statuses = |tab: &mut Tab| ["delete_user", "list_users"].map(|tool| tab.call(tool, json!({}))["status"].take());
    assert_eq!(statuses(&mut tab), ["Error", "Completed"]);
    assert_eq!(stage.inspector.run(&["call", "delete_user"]).code, 3);
    // The gate would have repeated the fill with events of its own.
    assert_eq!(tab.call("act", input())["status"], "Completed");
    assert_eq!((tab.eval("trusted"), runs(&mut tab)), (json!(true), json!(1)));

    set("allow", "delete_user");
    assert!(set("deny", "list_users,*_user").stderr.contains("Another rule holds for delete_user: allow"));
    assert_eq!(statuses(&mut tab), ["Completed", "Error"]);
    assert!(set("deny", "delete_?").stderr.contains("No open tool"));
}
