//! Where keys come from, where they go, and where they never appear.

#![cfg(target_os = "linux")]

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;
use webmcp::api::Provider;

use crate::support::model::{Answer, Fault, Hold, ScriptedModel};
use crate::support::{Bus, Inspector, Outcome, Site};

/// With no prefix by which a redactor could know it.
const KEY: &str = "Zq81mVxw04TtLp";

/// The CLI on a bus of its own.
struct Rig {
    inspector: Inspector,
    bus: Bus,
}

impl Rig {
    fn new() -> Self {
        let rig = Self { inspector: Inspector::new(), bus: Bus::start() };
        rig.write("tools.json", json!([{ "name": "find", "description": "Finds.", "inputSchema": {} }]));
        rig.write("evals.json", json!([{ "messages": [{ "role": "user", "content": "Hi" }], "expectedCall": null }]));
        rig
    }

    fn write(&self, name: &str, value: serde_json::Value) {
        std::fs::write(self.inspector.folder().join(name), value.to_string()).unwrap();
    }

    fn command(&self, args: &[&str], variables: &[(&str, &str)]) -> Command {
        let mut command = self.inspector.command(args);
        command.env("DBUS_SESSION_BUS_ADDRESS", &self.bus.address).envs(variables.iter().copied());
        command
    }

    /// Fails if the key is printed or written.
    fn run_with_input(&self, args: &[&str], variables: &[(&str, &str)], input: &str) -> Outcome {
        let mut child = self.command(args, variables).stdin(Stdio::piped()).spawn().unwrap();
        // A command that refuses its arguments has closed its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let outcome = Outcome::of(child);
        assert!(!format!("{outcome:?}").contains(KEY), "{outcome:?}");
        assert_no_key(self.inspector.folder());
        outcome
    }

    fn run(&self, args: &[&str], variables: &[(&str, &str)]) -> Outcome {
        self.run_with_input(args, variables, "")
    }

    fn eval(&self, args: &[&str], variables: &[(&str, &str)]) -> Outcome {
        let eval = ["eval", "evals.json", "--tools=tools.json", "--runs=1", "--junit=junit.xml"];
        self.run(&[&eval, args].concat(), variables)
    }

    fn key_sent_to(&self, model: &ScriptedModel, variables: &[(&str, &str)]) -> Option<String> {
        let outcome = self.eval(&[&model.args()[..], &["--record=recording.json"]].concat(), variables);
        assert_eq!(outcome.code, 0, "{outcome:?}");
        model.requests().pop().unwrap().key
    }
}

fn assert_no_key(folder: &Path) {
    let found = Command::new("grep").args(["-rlF", KEY]).arg(folder).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&found.stdout), "");
}

#[track_caller]
fn assert_fails(outcome: Outcome, code: i32, words: &str) {
    assert!(outcome.code == code && format!("{}{}", outcome.stdout, outcome.stderr).contains(words), "{outcome:?}");
}

fn polite(provider: Provider) -> ScriptedModel {
    ScriptedModel::start(provider, |_| Answer::text("Hello."))
}

#[test]
fn a_variable_goes_only_to_its_provider_and_is_not_repeated_with_a_refusal() {
    let rig = Rig::new();
    let names = ["OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "OLLAMA_API_KEY"];
    for (provider, name) in Provider::ALL.into_iter().zip(names) {
        let model = polite(provider);
        let others: Vec<_> = names.into_iter().map(|other| (other, if other == name { "" } else { KEY })).collect();
        assert_eq!(rig.key_sent_to(&model, &others), None);
        assert_eq!(rig.key_sent_to(&model, &[(name, &format!("{KEY}\r\n"))]).unwrap(), KEY);

        let refusing = ScriptedModel::start(provider, |_| Answer::fault(Fault::WrongKey));
        assert_fails(rig.eval(&refusing.args(), &[(name, KEY)]), 1, &format!("The key came from {name}"));
        assert_fails(rig.eval(&model.args(), &[(name, &format!("“{KEY}”"))]), 2, "Copy it again");
    }
}

#[test]
fn a_saved_key_goes_only_to_its_address_until_it_is_removed() {
    let (rig, model, other) = (Rig::new(), polite(Provider::OpenAi), polite(Provider::OpenAi));
    let store = rig.bus.start_key_store();
    let typed = format!("--base-url=127.0.0.1:{}", model.port());
    let save = || assert_eq!(rig.run_with_input(&["key", "set", "openai", &typed], &[], &format!("{KEY}\n")).code, 0);
    let listed = || rig.run(&["key", "list", "--json"], &[]).json();
    save();
    assert_eq!(listed(), json!([{ "address": model.base_url(), "source": "key store" }]));
    assert_eq!(rig.key_sent_to(&model, &[("OPENAI_API_KEY", "for-the-default-address")]).unwrap(), KEY);
    assert_eq!(rig.key_sent_to(&other, &[]), None);

    assert_eq!(rig.run(&["key", "remove", "openai", &typed], &[]).code, 0);
    assert_eq!((rig.key_sent_to(&model, &[]), listed()), (None, json!([])));
    assert_fails(rig.run(&["key", "remove", "openai", &typed], &[]), 4, "No key is saved");

    save();
    drop(store);
    assert_fails(rig.eval(&model.args(), &[]), 1, "Cannot read the key that was saved");
}

#[test]
fn without_a_store_the_variable_is_the_way_out_and_a_key_is_never_an_argument() {
    let rig = Rig::new();
    assert_fails(rig.run_with_input(&["key", "set", "gemini"], &[], KEY), 1, "Put it in the variable GEMINI_API_KEY");
    assert_eq!(rig.run(&["key", "list", "--json"], &[]).json(), json!([]));
    assert_fails(rig.run(&["key", "set", "openai"], &[]), 2, "The key is empty");
    assert_fails(rig.run(&["key", "set", "openai", KEY], &[]), 2, "never an argument");
    assert_fails(rig.run(&["key", "set", KEY], &[]), 2, "never an argument");
    let with_key = format!("--base-url=http://127.0.0.1:0/v1?key={KEY}");
    assert_fails(rig.eval(&["--model=openai:a", &with_key], &[]), 2, "must have no user, password or query");
}

#[test]
fn a_project_chooses_the_model_but_not_where_a_key_goes() {
    let (rig, model, site) = (Rig::new(), polite(Provider::OpenAi), Site::new());
    let variables = [("OPENAI_API_KEY", KEY), ("OPENAI_BASE_URL", &model.base_url())];
    assert_fails(rig.eval(&[], &variables), 2, "No model is chosen");
    assert!(model.requests().is_empty());

    rig.write("webmcp.config.json", json!({ "url": site.origin(), "model": "openai:of:the:project" }));
    assert_eq!(rig.eval(&[], &variables).code, 0);
    assert_eq!(model.requests()[0].model, "of:the:project");

    let headers = json!({ "X-Mine": { "$env": "OPENAI_API_KEY" } });
    rig.write("webmcp.config.json", json!({ "url": site.origin(), "headers": headers }));
    assert_fails(rig.run(&["check"], &variables), 2, "is a model's key");
}

#[test]
fn a_local_server_is_reached_past_a_proxy() {
    let (rig, model, proxy) = (Rig::new(), polite(Provider::OpenAi), polite(Provider::Ollama));
    let variables = [("OPENAI_API_KEY", KEY), ("HTTP_PROXY", &proxy.base_url()), ("NO_PROXY", ""), ("no_proxy", "")];
    assert_eq!(rig.key_sent_to(&model, &variables).unwrap(), KEY);
}

#[test]
fn a_server_that_stalls_is_given_up() {
    let (rig, hold) = (Rig::new(), Hold::new());
    let answer = Answer::text("Well ").held(&hold);
    let model = ScriptedModel::start(Provider::Anthropic, move |_| answer.clone());
    assert_fails(rig.eval(&model.args(), &[("WEBMCP_MODEL_TIMEOUT", "0.2")]), 1, "sent nothing for 0.2 s");
    assert_fails(rig.eval(&model.args(), &[("WEBMCP_MODEL_TIMEOUT", "soon")]), 2, "must be seconds");
    hold.release();
}
