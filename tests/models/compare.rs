use serde_json::{Value, json};
use webmcp::api::Provider;

use crate::house::{House, TRUE, assert_has, by_description, case};
use crate::support::model::{Answer, Fault, ScriptedModel};

const EVAL: &str = "eval evals.json --tools tools.json";

/// The model's name says which prompts it fails, or `busy-` and which it gives an error for.
fn models(provider: Provider) -> ScriptedModel {
    ScriptedModel::start(provider, |request| match request.model.strip_prefix("busy-") {
        Some(word) if request.prompt().contains(word) => Answer::fault(Fault::Context),
        None if request.prompt().contains(&request.model) => Answer::text("No."),
        _ => by_description(request),
    })
}

fn eval(house: &House, server: &ScriptedModel, options: &str) -> crate::support::Outcome {
    house.run(&format!("{EVAL} {options}"), &[server.args()[1]])
}

#[test]
fn two_models_are_ranked_only_if_enough_cases_agree() {
    let (house, server) = (House::new(TRUE, 12), models(Provider::OpenAi));
    let versus = |first, runs| {
        eval(&house, &server, &format!("--model openai:{first} --model openai:sound --runs {runs} --json"))
    };
    let outcome = versus("Heat", 1);
    let both = outcome.json();
    assert_eq!([&both["reports"][0]["model"], &both["reports"][1]["model"]], ["openai:Heat", "openai:sound"]);
    assert_eq!((outcome.code, &both["comparison"]["verdict"]), (1, &json!("better")));
    assert_eq!(versus("attic", 1).json()["comparison"]["verdict"], "noise");

    // More runs show that this one case differs, and still say nothing of others.
    let comparison = versus("attic", 6).json()["comparison"].take();
    assert_eq!([&comparison["verdict"], &comparison["cases"][0]["verdict"]], ["mixed", "better"]);
}

#[test]
fn each_model_may_have_a_server_of_its_own() {
    let (house, first, second) = (House::new(TRUE, 2), models(Provider::OpenAi), models(Provider::Gemini));
    let line = format!("{EVAL} --runs 1 --model openai:attic --model gemini:sound");
    let refusal = house.run(&line, &[first.args()[1]]);
    assert_has(&refusal.stderr, "--base-url twice");
    assert_eq!((refusal.code, first.requests().len()), (2, 0));

    let outcome = house.run(&line, &[first.args()[1], second.args()[1]]);
    assert_has(&outcome.stdout, "from 50% to 100%, with 1 up and 0 down of 2 cases. That may be only noise");
    assert_eq!((first.requests().len(), second.requests().len()), (3, 4));
}

#[test]
fn saved_runs_are_compared_on_the_cases_that_both_scored_unchanged() {
    let (house, server) = (House::new(TRUE, 12), models(Provider::OpenAi));
    house.write("old.json", &eval(&house, &server, "--model openai:busy-loft --runs 1 --json").json());
    let mut cases: Value = (0..12).rev().map(case).collect();
    cases[11]["messages"][0]["content"] = "Light the shed".into();
    house.write("evals.json", &cases);

    let new = eval(&house, &server, "--model openai:Heat --runs 1 --json --baseline old.json").json();
    assert_eq!(new["comparison"]["unmatched"], json!(["attic", "loft"]));
    house.write("new.json", &new);
    let outcome = house.run("compare old.json new.json", &[]);
    assert_has(&outcome.stdout, "with 0 up and 6 down of 10 cases. That is really worse (p = 0.031)");
    assert_eq!((outcome.code, house.run("compare new.json old.json", &[]).code), (1, 0));

    let requests = server.requests().len();
    let refusal = eval(&house, &server, "--model openai:Heat --baseline evals.json");
    assert_has(&refusal.stderr, "evals.json is not the report of an eval");
    assert_eq!((refusal.code, server.requests().len()), (2, requests));
}
