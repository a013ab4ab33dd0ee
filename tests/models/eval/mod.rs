//! `eval`, and the evals of `check`. Each prompt is a list of calls, which the scripted model makes one by one.

mod causes;
mod check;
mod faults;
mod pages;
mod replay;

use serde_json::{Value, json};
use webmcp::api::Provider;

use crate::support::model::{Answer, Request, ScriptedModel};
use crate::support::{Inspector, Outcome, Site};

const NOTES: &str = include_str!("notes.html");
const SAID: &str = "Das wär's.";

/// A call is a name, or a name with arguments. The id `LAST` stands for that of the last result.
fn obey(request: &Request) -> Answer {
    let (calls, results) = (serde_json::from_str::<Value>(request.prompt()).unwrap_or_default(), request.results());
    match &calls[results.len()] {
        Value::String(name) => Answer::call(name, json!({})),
        Value::Array(call) => match (call[0].as_str().unwrap(), &call[1]) {
            (name, Value::String(malformed)) => Answer::malformed(name, malformed),
            (name, arguments) if arguments["id"] == "LAST" => {
                let last: Value = serde_json::from_str(results.last().unwrap()).unwrap();
                Answer::call(name, json!({ "id": last["id"] }))
            }
            (name, arguments) => Answer::call(name, arguments.clone()),
        },
        _ => Answer::text(SAID),
    }
}

fn obedient() -> ScriptedModel {
    ScriptedModel::start(Provider::OpenAi, obey)
}

/// A case in which the model makes these calls, with these other keys.
fn case(calls: Value, mut keys: Value) -> Value {
    keys["messages"] = json!([{ "role": "user", "type": "message", "content": calls.to_string() }]);
    keys
}

/// A case that expects calls of these tools, with any arguments.
fn expecting(tools: &[&str], calls: Value) -> Value {
    case(calls, json!({ "expectedCall": tools.iter().map(|tool| json!({ "functionName": tool })).collect::<Value>() }))
}

/// A folder with `evals.json`, and a `tools.json` that has `find`, `buy` and `refund`.
struct Folder {
    inspector: Inspector,
    site: Site,
}

impl Folder {
    fn with(cases: &[Value]) -> Self {
        let folder = Self { inspector: Inspector::new(), site: Site::new() };
        let tool = |name| json!({ "name": name, "description": format!("Does a {name}."), "inputSchema": null });
        folder.write("tools.json", json!({ "tools": (["find", "buy", "refund"].map(tool)) }));
        folder.write("evals.json", json!(cases));
        folder.site.serve("/", NOTES);
        folder
    }

    fn write(&self, name: &str, content: impl ToString) {
        std::fs::write(self.inspector.folder().join(name), content.to_string()).unwrap();
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.inspector.folder().join(name)).unwrap()
    }

    fn has(&self, name: &str) -> bool {
        self.inspector.folder().join(name).exists()
    }

    /// With two variables set. The tests themselves may be running in GitHub Actions.
    fn command(&self, words: &str, model: Option<&ScriptedModel>) -> std::process::Command {
        let words = words.replace("SITE", &self.site.origin());
        let mut command = self.inspector.command(&words.split_whitespace().collect::<Vec<_>>());
        command.args(model.iter().flat_map(|model| model.args())).env_remove("GITHUB_ACTIONS");
        command.env("QA_PASSWORD", "Grüezi-4711").env("GUEST_PASSWORD", "guest-0815");
        command
    }

    fn run(&self, words: &str, model: Option<&ScriptedModel>) -> Outcome {
        Outcome::of(self.command(words, model).spawn().unwrap())
    }

    fn on_file(&self, options: &str, model: &ScriptedModel) -> Outcome {
        self.run(&format!("eval evals.json --tools tools.json {options}"), Some(model))
    }
}

/// One field of each item of a list.
fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap_or_else(|| panic!("{list} is no list")).iter().map(|item| item[key].clone()).collect()
}

/// Each row has a case, the cause of its one run, and a part of the reason. Both are empty if it is to pass.
#[track_caller]
fn expect_causes(rows: &[(Value, &str, &str)], options: &str, model: &ScriptedModel) -> Value {
    let folder = Folder::with(&rows.iter().map(|row| row.0.clone()).collect::<Vec<_>>());
    let outcome = folder.run(&format!("eval evals.json --runs 1 --json {options}"), Some(model));
    let report = outcome.json();
    assert_eq!((outcome.code, &report["error"]), (1, &Value::Null), "{}", outcome.stderr);
    for (at, (case, cause, reason)) in rows.iter().enumerate() {
        let run = &report["cases"][at]["runs"][0];
        let [found, why] = ["cause", "reason"].map(|key| run[key].as_str().unwrap_or_default());
        assert!(run["passed"] == cause.is_empty() && found == *cause && why.contains(reason), "{case}: {found}: {why}");
    }
    report
}

#[track_caller]
fn expect_text(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part:?} in:\n{text}"));
}
