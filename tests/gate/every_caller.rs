//! Each kind of caller, on each kind of tool, under each answer.

use serde_json::{Value, json};

use crate::pages::*;
use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Caller {
    Mcp,
    Cdp,
    InPage,
}

#[derive(Default)]
struct Kind {
    page: String,
    /// Served at `/frame` of the other site, whose tool it then is.
    cross_site_frame: Option<String>,
    polyfilled: bool,
    navigates: bool,
    needs_person: bool,
    reached_by_back: bool,
}

struct Trial {
    kind: Kind,
    agent: McpClient,
    person: Person,
    tab: Tab,
    /// A second CDP client, at the tool's own frame or its page.
    there: Tab,
    stage: Stage,
}

impl Trial {
    fn new(kind: Kind) -> Self {
        let stage = Stage::unattached(if kind.polyfilled { Chromium::start_with(&[]) } else { Chromium::start() });
        stage.attach();
        stage.site.serve("/done", &format!("<script>{COUNT}</script>"));
        stage.site.serve("/away", "");
        stage.site.serve("/frame", kind.cross_site_frame.as_deref().unwrap_or_default());
        let tab = stage.open("/", &kind.page.replace("OTHER", &stage.site.other_origin()));
        let target = stage.tool("act")[if kind.cross_site_frame.is_some() { "frame" } else { "page" }].clone();
        let there = stage.chromium.cdp().attach(target.as_str().unwrap());
        Self {
            agent: McpClient::connect(&stage.inspector),
            person: Person::at(&stage.inspector),
            kind,
            tab,
            there,
            stage,
        }
    }

    /// For a page reached by Back, the rule changes while it is in the cache.
    fn set_rule(&mut self, policy: &str) {
        let origin = self.stage.tool("act")["origin"].as_str().unwrap().to_owned();
        if self.kind.reached_by_back {
            self.stage.rule(&origin, "allow");
            self.tab.eval("window.cached = true; location = '/away'");
            self.stage.expect_tools(&[]);
        }
        self.stage.rule(&origin, policy);
        if self.kind.reached_by_back {
            self.tab.eval("history.back()");
            self.tab.wait("window.cached === true");
            self.stage.tool("act");
        }
    }

    /// Makes a call, lets `meanwhile` deal with it, and says whether its caller saw it succeed.
    fn call(&mut self, caller: Caller, meanwhile: impl FnOnce(&mut Self)) -> bool {
        let frame = self.stage.tool("act")["frame"].as_str().unwrap().to_owned();
        match caller {
            Caller::Mcp => {
                let pending = self.agent.start_page_tool("act", input());
                meanwhile(self);
                self.agent.finish(pending)["isError"] != true
            }
            Caller::Cdp => {
                let invocation = self.there.invoke_in(&frame, "act", input());
                meanwhile(self);
                self.there.response(&invocation)["status"] == "Completed"
            }
            Caller::InPage => {
                self.there.eval(&format!(
                    "window.failed = null; void {}.then(() => failed = false, () => failed = true)",
                    execute_in_page("act", &input())
                ));
                meanwhile(self);
                self.there.wait("window.failed !== null");
                self.there.try_eval("window.failed") != Ok(true.into())
            }
        }
    }

    fn submit_as_person(&mut self) {
        if self.kind.needs_person {
            self.there.wait("document.forms[0].q.value === 'asked'");
            self.there.eval("document.querySelector('button').click()");
        }
    }

    /// Checks the counter and the log once all is over, and puts the page back as it was.
    fn expect(&mut self, runs_expected: u64, rows: &[String]) {
        eventually(|| self.stage.log().iter().rev().take(rows.len()).rev().cloned().collect::<Vec<_>>(), rows);
        eventually(|| runs(&mut self.there), runs_expected);
        self.there.eval("localStorage.runs = 0; document.forms[0]?.reset()");
        if self.kind.navigates && runs_expected > 0 {
            self.tab.go(&format!("{}/", self.stage.site.origin()));
        }
    }

    fn check(mut self) {
        // Without the browser's feature there is nothing for a CDP client to call.
        let polyfilled = self.kind.polyfilled;
        for caller in
            [Caller::Mcp, Caller::Cdp, Caller::InPage].into_iter().filter(|it| !polyfilled || *it != Caller::Cdp)
        {
            let row = |status: &str| format!("act {} {status}", if caller == Caller::Mcp { "agent" } else { "other" });
            let before = self.stage.log().len();
            self.set_rule("deny");
            assert!(!self.call(caller, |_| {}), "{caller:?}");
            self.expect(0, &[row("denied")]);

            self.set_rule("ask");
            let unanswered = |trial: &mut Self| {
                assert_eq!((trial.person.next_ask().input, runs(&mut trial.there)), (input(), json!(0)));
                trial.person.deny();
            };
            assert!(!self.call(caller, unanswered), "{caller:?}");
            self.expect(0, &[row("denied")]);

            let approve = |trial: &mut Self| {
                trial.person.allow();
                trial.submit_as_person();
            };
            assert!(self.call(caller, approve), "{caller:?}");
            self.expect(1, &[row("ok")]);

            // A call by hand runs past a waiting one, which must not slip through with it.
            let race = |trial: &mut Self| {
                trial.person.next_ask();
                let by_hand = trial.stage.inspector.spawn(&["call", "act", &input().to_string(), "--json"]);
                trial.submit_as_person();
                assert_eq!(Outcome::of(by_hand).json()["status"], "ok");
                trial.person.send(webmcp::api::DenyAll {}).unwrap();
            };
            let succeeded = self.call(caller, race);
            assert!(!succeeded || (self.kind.navigates && caller == Caller::InPage), "{caller:?}");
            self.expect(1, &["act user ok".into()]);
            let calls = self.stage.inspector.list(&["log"]).split_off(before);
            assert_eq!(
                calls.iter().map(|call| call["status"] == "ok").collect::<Vec<_>>(),
                [false, false, true, false, true]
            );
            assert_eq!(calls[2]["decision"]["verdict"], Value::from("allowedByUser"));
        }
    }
}

fn check(kind: Kind) {
    Trial::new(kind).check();
}

#[test]
fn a_script_tool() {
    check(Kind { page: script(), ..Kind::default() });
}

#[test]
fn a_form() {
    check(Kind { page: form(&format!("toolautosubmit {}", answering()), ""), ..Kind::default() });
}

#[test]
fn a_form_that_navigates() {
    check(Kind { page: form("toolautosubmit action=/done", ""), navigates: true, ..Kind::default() });
}

#[test]
fn a_form_that_submits_on_change() {
    check(Kind {
        page: form("toolautosubmit action=/done", "onchange=this.form.submit()"),
        navigates: true,
        ..Kind::default()
    });
}

#[test]
fn a_form_without_autosubmit() {
    check(Kind { page: form(&answering(), ""), needs_person: true, ..Kind::default() });
}

#[test]
fn a_form_in_a_closed_shadow_root() {
    let form = form(&format!("toolautosubmit {}", answering()), "");
    check(Kind { page: format!("<div><template shadowrootmode=closed>{form}</template></div>"), ..Kind::default() });
}

#[test]
fn a_cross_site_frame() {
    check(Kind {
        page: "<iframe allow=tools src=OTHER/frame></iframe>".into(),
        cross_site_frame: Some(script()),
        ..Kind::default()
    });
}

#[test]
fn a_srcdoc_frame() {
    check(Kind { page: format!("<iframe srcdoc='{}'></iframe>", script().replace('\'', "&#39;")), ..Kind::default() });
}

#[test]
fn a_page_reached_by_back() {
    check(Kind { page: script(), reached_by_back: true, ..Kind::default() });
}

#[test]
fn a_polyfill() {
    check(Kind { page: format!("<script src=/global.js></script>{}", script()), polyfilled: true, ..Kind::default() });
}
