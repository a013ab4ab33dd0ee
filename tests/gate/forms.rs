use serde_json::json;

use crate::pages::*;
use crate::support::*;

const FIELDS: &str =
    "<input name=q><input name=set><input type=checkbox name=c checked><textarea name=t>text</textarea>
    <input type=radio name=r value=a checked><input type=radio name=r value=b><select name=s><option>1<option>2</select>
    <input type=email name=e><button>Go</button>";
const LISTEN: &str = "<script>window.heard = [];
    for (const type of ['input', 'change', 'submit', 'invalid', 'focusin', 'focusout']) document.addEventListener(type, () => heard.push(type), true);
    document.modelContext.ontoolactivated = () => heard.push('toolactivated');</script>";
const STATE: &str = "[String(new URLSearchParams(new FormData(document.forms[0]))), document.activeElement.name, heard.splice(0).join()]";

fn page(stage: &Stage, attributes: &str) -> Tab {
    let mut tab = stage.open(
        "/",
        &format!("<form toolname=act tooldescription=d {attributes} {}>{FIELDS}</form>{LISTEN}", answering()),
    );
    tab.send("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
    stage.tool("act");
    tab
}

fn press(tab: &mut Tab, key: &str, code: u32, text: &str) {
    tab.send(
        "Input.dispatchKeyEvent",
        json!({"type": "keyDown", "key": key, "windowsVirtualKeyCode": code, "text": text}),
    );
}

#[test]
fn a_denied_call_leaves_the_fields_alone_and_triggers_no_handler() {
    let stage = Stage::attached();
    stage.rule(&stage.site.origin(), "deny");
    for attributes in ["toolautosubmit", ""] {
        let mut tab = page(&stage, attributes);
        tab.eval("document.forms[0].set.value = 'by script'; document.forms[0].q.focus()");
        tab.send("Input.insertText", json!({"text": "typed"}));
        let before = json!(["q=typed&set=by+script&c=on&t=text&r=a&s=1&e=", "q", ""]);
        assert_eq!(tab.eval(STATE)[0], before[0]);
        let all = json!({"q": "x", "set": "x", "c": false, "t": "x", "r": "b", "s": "2"});
        for input in [all, json!({"set": "x"}), json!({"r": "b"}), json!({"s": "2"}), json!({"e": "not an address"})] {
            assert_eq!(tab.call("act", input.clone())["status"], "Error");
            assert_eq!(tab.eval(STATE), before, "{attributes} {input}");
        }
        assert_eq!(tab.call("act", json!({}))["status"], "Error");
        assert_eq!((tab.eval(STATE), runs(&mut tab)), (before, json!(0)));
        tab.close();
        stage.expect_tools(&[]);
    }
}

#[test]
fn a_persons_own_typing_and_submitting_are_never_held() {
    let stage = Stage::attached();
    let person = Person::at(&stage.inspector);
    let mut tab = page(&stage, "toolautosubmit");
    stage.rule(&stage.site.origin(), "ask");
    tab.eval("document.forms[0].s.focus(); heard.length = 0");
    press(&mut tab, "2", 50, "2");
    tab.wait("heard.join() === 'input,change' && document.forms[0].s.value === '2'");
    tab.eval("document.forms[0].q.focus()");
    tab.send("Input.insertText", json!({"text": "mine"}));
    press(&mut tab, "Enter", 13, "\r");
    eventually(|| runs(&mut tab), 1);

    // While an agent's call waits, the form is still the person's, and the agent does not get their answer.
    let waiting = tab.invoke("act", input());
    person.next_ask();
    press(&mut tab, "Enter", 13, "\r");
    eventually(|| runs(&mut tab), 2);
    assert_eq!(
        (&tab.response(&waiting)["status"], tab.eval("document.forms[0].q.value")),
        (&json!("Error"), json!("mine"))
    );
    eventually(|| person.asks().len(), 0);
}

#[test]
fn an_allowed_call_fills_the_form_as_the_browser_would() {
    let stage = Stage::attached();
    let person = Person::at(&stage.inspector);
    let all = json!({"q": "x", "c": false, "r": "b", "s": "2"});
    let mut tab = page(&stage, "toolautosubmit");
    tab.call("act", all.clone());
    let unruled = tab.eval(STATE);
    tab.eval("document.forms[0].reset()");
    stage.rule(&stage.site.origin(), "ask");
    let invocation = tab.invoke("act", all);
    person.allow();
    assert_eq!((&tab.response(&invocation)["output"], tab.eval(STATE)), (&json!("x"), unruled));
}

#[test]
fn a_form_made_in_a_shadow_root_under_a_rule_is_gated_from_its_first_moment() {
    let (stage, mut tab) = ruled("deny");
    let form = json!(form(&format!("toolautosubmit {}", answering()), "").replace("=act", "=shadowed"));
    tab.eval(&format!("window.root = document.body.attachShadow({{ mode: 'closed' }}); root.innerHTML = {form}"));
    tab.cdp.take(|message| message["params"]["tools"][0]["name"] == "shadowed");
    assert_eq!(tab.call("shadowed", input())["status"], "Error");
    assert_eq!((runs(&mut tab), tab.eval("root.querySelector('input').value")), (json!(0), json!("before")));
    assert_eq!(stage.tool("shadowed")["ungated"], json!(null));
}
