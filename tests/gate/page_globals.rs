//! The gate holds, and tools run as they do without us, whatever a page has done to its globals.

use serde_json::json;

use crate::pages::*;
use crate::support::*;

const DECLARED: &str = "class Element {} class Symbol {} class Promise {} class Error {} class String {} class Set {}
    class WeakMap {} class Reflect {} const navigator = 1; var origin = { x: 0 }; class Object {} const JSON = null;";
const REPLACED: &str = "for (const name of ['Node', 'Map', 'Set', 'WeakMap', 'WeakSet', 'WeakRef', 'Proxy', 'Promise', 'Symbol',
    'Reflect', 'Array', 'Object', 'MessageChannel', 'HTMLFormElement', 'HTMLInputElement', 'ShadowRoot', 'SubmitEvent', 'Event'])
    window[name] = name.length % 2 ? class {} : { create: 1 };";
const PATCHED: &str = "const broken = () => { throw 'the page has removed this' };
    for (const name of ['map', 'filter', 'find', 'includes', 'forEach', 'slice', 'push', 'flatMap', Symbol.iterator]) Array.prototype[name] = broken;
    Array.prototype.toJSON = () => 'a list'; Promise.prototype.then = broken; Map.prototype.get = broken; Object.prototype.get = broken;";

/// `act` is a form. `later` is a script tool, which the test registers once we are attached.
fn page(prelude: &str) -> String {
    let answer = format!("onsubmit='{COUNT}; event.preventDefault(); event.respondWith((async () => q.value)())'");
    let later = register("later", &format!("{COUNT}; if (input.fail) throw {{ code: 7 }}; return {{ said: 'hello' }}"));
    format!(
        "<script>{prelude}</script><script>function offer() {{ {later} }}</script>{}",
        form(&format!("toolautosubmit {answer}"), "")
    )
}

fn check(prelude: &str) {
    let stage = Stage::unattached(Chromium::start());
    for attach_first in [false, true] {
        if attach_first {
            stage.attach();
        }
        let mut tab = stage.open("/", &page(prelude));
        stage.attach();
        tab.eval("offer()");
        stage.expect_tools(&["act", "later"]);
        let unbound = |tool| stage.tool(tool)["ungated"].clone();
        assert_eq!(["act", "later"].map(unbound), [json!(null), json!(null)], "attached first: {attach_first}");
        assert_eq!(stage.call("later", json!({}), &[])["output"], json!({"said": "hello"}));
        assert_eq!(stage.call("later", json!({"fail": true}), &[])["error"]["message"], r#"{"code":7}"#);

        stage.rule(&stage.site.origin(), "deny");
        assert_eq!(["act", "later"].map(|tool| tab.call(tool, input())["status"].take()), ["Error"; 2]);
        assert_eq!((runs(&mut tab), tab.eval("document.forms[0].q.value")), (json!(2), json!("before")));

        stage.rule(&stage.site.origin(), "ask");
        let (person, invocation) = (Person::at(&stage.inspector), tab.invoke("act", input()));
        person.allow();
        assert_eq!((&tab.response(&invocation)["output"], runs(&mut tab)), (&json!("asked"), json!(3)));

        tab.eval("localStorage.clear()");
        tab.close();
        stage.inspector.json(&["rule", "clear", &stage.site.origin()]);
        stage.inspector.json(&["detach"]);
    }
}

#[test]
fn a_page_that_declares_names_of_globals() {
    check(DECLARED);
}

#[test]
fn a_page_that_replaces_globals() {
    check(REPLACED);
}

#[test]
fn a_page_that_replaces_built_in_methods() {
    check(PATCHED);
}

#[test]
fn where_the_probe_cannot_work_tools_run_and_are_marked() {
    let stage = Stage::unattached(Chromium::start());
    let breaks_forms = "HTMLFormElement.prototype.__defineGetter__('elements', () => { throw 1 })";
    for prelude in ["window.JSON = undefined", breaks_forms] {
        let mut tab = stage.open("/", &page(prelude));
        stage.attach();
        stage.tool("act");
        assert_eq!(stage.call("act", input(), &[])["output"], "asked");
        stage.rule(&stage.site.origin(), "deny");
        wait_until("the mark", || !stage.tool("act")["ungated"].is_null());
        assert!(stage.inspector.list(&["pages"]).iter().all(|page| page["state"] == "ready"));
        stage.inspector.json(&["rule", "clear", &stage.site.origin()]);
        stage.inspector.json(&["detach"]);
        assert_eq!(tab.call("act", input())["output"], "asked");
        tab.close();
    }
}
