//! Getting into an app: sessions, set-up calls, headers, logins, and pages that share nothing.

mod browsers;
mod isolation;
mod logins;
mod requests;
mod server;
mod sessions;

use serde_json::{Value, json};

use crate::support::{Inspector, Outcome, register};

/// A page whose tool `run` evaluates the body of an async function. Its icon spares a request.
///
/// Code in the address's fragment runs before that tool comes, and leaves its result in `first`. That is for loading
/// frames, which makes the browser end a call that is under way.
fn runner() -> String {
    let run = register("run", "return { value: await evaluate(input.code) }");
    format!(
        "<link rel=icon href=data:,><script type=module>
        const evaluate = (code) => new (async () => {{}}).constructor(code)();
        window.first = await evaluate(decodeURIComponent(location.hash.slice(1)));
        {run}</script>"
    )
}

/// A suite's call of `run`.
fn run(code: &str, expected: Value) -> Value {
    json!({ "functionName": "run", "arguments": { "code": code }, "result": { "value": expected } })
}

/// Runs one case that must pass.
#[track_caller]
fn pass(inspector: &Inspector, url: &str, options: &[&str], calls: &[Value]) -> Outcome {
    crate::write(inspector, "evals.json", json!([{ "expectedCall": calls }]));
    let outcome = inspector.run(&[&["test", "evals.json", "--url", url, "--json"], options].concat());
    assert_eq!(outcome.code, 0, "{outcome:?}");
    outcome
}

/// The names of the tools that `snapshot` finds.
#[track_caller]
fn tools(inspector: &Inspector, args: &[&str]) -> Vec<String> {
    let snapshot = inspector.json(&[&["snapshot"], args].concat());
    snapshot["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
fn fail(inspector: &Inspector, args: &[&str], code: i32, words: &[&str]) -> String {
    let outcome = inspector.run(args);
    let said = format!("{}{}", outcome.stdout, outcome.stderr);
    assert!(outcome.code == code && words.iter().all(|word| said.contains(word)), "{args:?}: {outcome:?}");
    said
}
