//! An allowed form is submitted with the values that were approved, or not at all.

use serde_json::{Value, json};

use crate::support::*;

const SUBMIT: &str =
    "onsubmit='event.preventDefault(); sent.push(to.value + amount.value); event.respondWith(Promise.resolve(1))'";

fn open(stage: &Stage, to: &str, amount: &str) -> Tab {
    let fields = format!("<input name=to value=self {to}><input name=amount value=100 {amount}><input name=note>");
    let form = format!("<form toolname=send tooldescription=d toolautosubmit {SUBMIT}>{fields}</form>");
    stage.rule(&stage.site.origin(), "ask");
    let tab = stage.open("/", &format!("<script>sent = []</script>{form}"));
    stage.tool("send");
    tab
}

fn allow(stage: &Stage, tab: &mut Tab, input: Value, meanwhile: &str) -> (Value, Value) {
    let (person, invocation) = (Person::at(&stage.inspector), tab.invoke("send", input));
    person.next_ask();
    tab.eval(meanwhile);
    person.allow();
    (tab.response(&invocation)["status"].take(), tab.eval("sent.splice(0)"))
}

#[test]
fn a_form_that_ends_up_with_other_values_is_not_submitted() {
    let stage = Stage::attached();
    let mut tab =
        open(&stage, "oninput='Promise.resolve().then(() => this.value = this.value.replace(`eve`, `self`))'", "");
    assert_eq!(allow(&stage, &mut tab, json!({"to": "eve", "amount": "5"}), "0"), (json!("Error"), json!([])));
    eventually(|| stage.last_call()["status"].clone(), "error");
    assert!(
        stage.last_call()["error"]["message"].as_str().unwrap().contains(r#""to" did not keep the approved value"#)
    );

    // The call names `to` without changing it, and the page changes it during the ask.
    let changed = allow(&stage, &mut tab, json!({"to": "self", "amount": "6"}), "document.forms[0].to.value = 'other'");
    assert_eq!(changed, (json!("Error"), json!([])));

    // A field that the call does not name is the page's own affair.
    let unnamed = allow(&stage, &mut tab, json!({"to": "bob", "amount": "7"}), "document.forms[0].note.value = 'mine'");
    assert_eq!(unnamed, (json!("Completed"), json!(["bob7"])));
}

#[test]
fn a_form_that_submits_on_each_change_is_submitted_once_it_is_whole() {
    let stage = Stage::attached();
    let eager = "onchange='this.form.requestSubmit()'";
    let mut tab = open(&stage, eager, eager);
    assert_eq!(
        allow(&stage, &mut tab, json!({"to": "bob", "amount": "5"}), "0"),
        (json!("Completed"), json!(["bob5"]))
    );
}

#[test]
fn a_listener_outside_a_closed_shadow_root_hears_nothing_of_a_denied_call() {
    let stage = Stage::attached();
    stage.rule(&stage.site.origin(), "deny");
    let fields = "<select name=s><option>1<option>2</select><input name=q value=before><input type=checkbox name=c>";
    let mut tab = stage.open(
        "/",
        &format!(
            "<div></div><script>heard = 0; addEventListener('input', () => heard++, true);
             root = document.querySelector('div').attachShadow({{ mode: 'closed' }});
             root.innerHTML = '<form toolname=f tooldescription=d toolautosubmit>{fields}</form>'</script>"
        ),
    );
    assert_eq!(stage.tool("f")["ungated"], json!(null));
    assert_eq!(tab.call("f", json!({"q": "x", "c": true, "s": "2"}))["status"], "Error");
    assert_eq!(
        tab.eval("[heard, String(new URLSearchParams(new FormData(root.firstChild)))]"),
        json!([0, "s=1&q=before"])
    );
}

#[test]
fn a_listener_that_is_older_than_ours_is_shown_on_the_tool() {
    let stage = Stage::unattached(Chromium::start());
    let form = |name| format!("<form toolname={name} tooldescription=d><input name=q></form>");
    let mut tab =
        stage.open("/", &format!("{}<script>addEventListener('input', () => {{}}, true)</script>", form("heard")));
    let _quiet = stage.open(
        "/quiet",
        &format!("{}<script>document.addEventListener('input', () => {{}}, true)</script>", form("quiet")),
    );
    stage.attach();
    let ungated = stage.tool("heard")["ungated"].take();
    assert!(ungated["reloadHelps"] == true && ungated["reason"].as_str().unwrap().contains("listened"), "{ungated}");
    assert_eq!(stage.tool("quiet")["ungated"], json!(null));
    tab.send("Page.reload", json!({}));
    eventually(|| stage.tool("heard")["ungated"].clone(), json!(null));
}
