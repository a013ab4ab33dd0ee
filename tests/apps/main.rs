//! One small app in each framework, natively and on a polyfill: under each rule, its own record equals our log.

#[path = "../support/mod.rs"]
mod support;

use serde_json::{Value, json};
use support::*;

const SHARED: &str = include_str!("shared.js");

fn check(libraries: &[&str], app: &str) {
    for polyfilled in [false, true] {
        let stage = Stage::unattached(if polyfilled { Chromium::start_with(&[]) } else { Chromium::start() });
        stage.attach();
        let libraries: Vec<_> = libraries.iter().map(|path| library(path)).collect();
        stage.site.serve("/libraries.js", &libraries.join(";\n"));
        stage.site.serve("/shared.js", SHARED);
        stage.site.serve("/app.js", app);
        let polyfill = if polyfilled { "<script src=/global.js></script>" } else { "" };
        let page = format!(
            "<div id=app></div><script src=/libraries.js></script>{polyfill}<script type=module src=/app.js></script>"
        );
        let mut tab = stage.open("/", &page);
        stage.expect_tools(&["pay", "send", "set_size"]);
        assert_eq!(stage.tool("set_size")["inputSchema"]["properties"]["größe"]["description"], "Größe, à volonté");
        assert_eq!(stage.tool("send")["inputSchema"]["properties"]["to"]["description"], "Empfänger");
        assert!(
            stage
                .inspector
                .list(&["tools"])
                .iter()
                .all(|tool| tool["ungated"].is_null() && tool["polyfilled"] == polyfilled)
        );

        assert!(stage.inspector.list(&["doctor"]).iter().all(|frame| frame["causes"] == json!([])));

        let person = Person::at(&stage.inspector);
        let mut expected = Vec::new();
        for (round, rule) in [None, Some("ask"), Some("deny")].into_iter().enumerate() {
            rule.inspect(|rule| stage.rule(&stage.site.origin(), rule));
            for by_agent in [true, false] {
                let mark = format!("{round}{}", u8::from(by_agent));
                for (tool, input) in [
                    ("set_size", json!({"größe": format!("大きい é {mark}")})),
                    ("send", json!({"to": format!("Zoë 山田 {mark}"), "amount": format!("5{mark}")})),
                    ("pay", json!({"note": format!("reçu {mark}")})),
                ] {
                    let agent =
                        by_agent.then(|| stage.inspector.spawn(&["call", tool, &input.to_string(), "--as-agent", "a"]));
                    if !by_agent {
                        tab.eval(&format!(
                            "done = false; void {}.catch(() => {{}}).then(() => done = true)",
                            execute_in_page(tool, &input)
                        ));
                    }
                    if rule == Some("ask") || (rule.is_none() && by_agent) {
                        assert_eq!(person.next_ask().input, input);
                        person.allow();
                    }
                    agent.map_or_else(|| tab.wait("done"), |agent| drop(Outcome::of(agent)));
                    let status = if rule == Some("deny") {
                        "denied"
                    } else if tool == "pay" {
                        "error"
                    } else {
                        "ok"
                    };
                    expected.push(format!("{tool} {} {status}", if by_agent { "agent" } else { "other" }));
                    eventually(|| stage.log(), &expected[..]);
                }
            }
        }

        let ran = stage.inspector.list(&["log", "-status:denied"]);
        let entry = |call: &Value| json!({"tool": call["tool"], "input": call["input"], "output": call["output"], "error": call["error"]["message"]});
        assert_eq!(tab.eval("record"), ran.iter().map(entry).collect::<Value>(), "polyfilled: {polyfilled}");
        // What the page shows is the last call that was allowed.
        tab.wait("document.querySelector('output').textContent === '大きい é 10 Zoë 山田 10' && document.forms[0].amount.value === '510'");
    }
}

#[test]
fn react() {
    check(&["react/umd/react.development.js", "react-dom/umd/react-dom.development.js"], include_str!("react.js"));
}

#[test]
fn vue() {
    check(&["vue/dist/vue.global.js"], include_str!("vue.js"));
}

#[test]
fn angulars_zone_js() {
    check(&["zone.js/bundles/zone.umd.js"], include_str!("zone.js"));
}
