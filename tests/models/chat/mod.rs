//! `webmcp chat`.

mod offers;
mod stored;
mod turns;

use std::process::Command;

use serde_json::Value;
use webmcp::api::Provider;

use crate::support::model::{Answer, Request, ScriptedModel};
use crate::support::{Stage, Tab, eventually};

/// A page whose tools agents may use.
fn shop() -> (Stage, Tab) {
    let stage = Stage::attached();
    let tab = stage.open("/", include_str!("shop.html"));
    eventually(|| stage.inspector.tool_names().len(), 10);
    stage.rule(&stage.site.origin(), "allow");
    (stage, tab)
}

/// Takes a prompt for its script: `add {"item": "mug"}; fail {}` makes one call a step, and `&` joins the calls of one.
/// At the end it repeats the results. It echoes any other prompt.
fn obey(request: &Request) -> Answer {
    let (prompt, results) = (request.prompt(), request.results());
    if !prompt.contains(" {") {
        return Answer::text(format!("You said: {prompt}"));
    }
    let mut asked = 0;
    let next = prompt.split("; ").find(|step| {
        asked += step.split(" & ").count();
        asked > results.len()
    });
    let Some(step) = next else { return Answer::text(format!("Done: {:.200}", results.join(" | "))) };
    step.split(" & ")
        .map(|call| call.split_once(' ').unwrap())
        .fold(Answer::default(), |answer, (name, input)| answer.and_call(name, webmcp::json::parse(input).unwrap()))
}

fn obedient() -> ScriptedModel {
    ScriptedModel::start(Provider::OpenAi, obey)
}

fn command(stage: &Stage, model: &ScriptedModel, args: &[&str]) -> Command {
    stage.inspector.command(&[&["chat"], args, &model.args()].concat())
}

/// A turn that must end with an answer.
#[track_caller]
fn chat(stage: &Stage, model: &ScriptedModel, args: &[&str]) -> Value {
    stage.inspector.json(&[&["chat"], args, &model.args()].concat())
}

/// One field of each call of a turn.
fn of_calls<'a>(turn: &'a Value, field: &str) -> Vec<&'a str> {
    turn["calls"].as_array().unwrap().iter().map(|call| call[field].as_str().unwrap()).collect()
}

fn last_request(model: &ScriptedModel) -> Request {
    model.requests().pop().unwrap()
}
