//! A provider's errors are never the tool's failure, and lose no finished run.

use super::*;
use crate::support::model::{Ending, Fault, Hold};
use crate::support::wait_until;

/// It obeys, but for the prompt `"odd"`.
fn odd(answer: Answer) -> ScriptedModel {
    let script = move |request: &Request| if request.prompt() == "\"odd\"" { answer.clone() } else { obey(request) };
    ScriptedModel::start(Provider::OpenAi, script)
}

fn folder() -> Folder {
    let sound = expecting(&["find"], json!(["find"]));
    Folder::with(&[sound.clone(), expecting(&[], json!("odd")), sound])
}

#[test]
fn an_error_that_every_run_would_get_ends_the_eval() {
    let folder = folder();
    for (fault, kind) in [(Fault::WrongKey, "key"), (Fault::NoTools, "noTools"), (Fault::UnknownModel, "unknownModel")]
    {
        let model = odd(Answer::fault(fault));
        let outcome =
            folder.on_file("--runs 2 --workers 1 --min-pass 0 --json --junit junit.xml --record out.json", &model);
        let report = outcome.json();
        assert_eq!((outcome.code, column(&report["cases"], "passRate")), (1, json!([1.0, null, null])));
        assert_eq!((&report["cases"][1]["runs"][0]["error"]["kind"], model.requests().len()), (&json!(kind), 5));
        expect_text(&outcome.stderr, &[report["error"].as_str().unwrap()]);
        expect_text(&folder.read("junit.xml"), &[r#"failures="0""#, "The eval could not finish"]);
        assert!(!folder.has("out.json"));
    }
    let dead = "--model openai:any --base-url http://127.0.0.1:0/v1";
    let outcome = folder.run(&format!("eval evals.json --tools tools.json {dead}"), None);
    assert!(outcome.code == 1 && outcome.stdout.contains("no run was scored"), "{outcome:?}");
}

#[test]
fn other_errors_are_counted_apart_and_the_rest_goes_on() {
    let folder = folder();
    let answers = [
        (Answer::fault(Fault::Context), "context"),
        (Answer::fault(Fault::RateLimit { seconds: 0 }), "rateLimit"),
        (Answer::text("Half a").ending(Ending::Cut), "cutShort"),
    ];
    for (answer, kind) in answers {
        let outcome = folder.on_file("--runs 1 --json", &odd(answer));
        let report = outcome.json();
        let figures = ["passRate", "scoredRuns", "providerErrors", "error"].map(|key| report[key].clone());
        assert_eq!((outcome.code, json!(figures)), (1, json!([1.0, 2, 1, null])), "{kind}");
        let run = &report["cases"][1]["runs"][0];
        assert_eq!((&run["cause"], &run["error"]["kind"]), (&json!("providerError"), &json!(kind)));
    }
}

#[test]
fn a_retry_or_one_lost_run_fails_nothing_but_a_provider_that_stays_down_ends_it() {
    let folder = Folder::with(&[expecting(&[], json!([])), expecting(&[], json!(0)), expecting(&[], json!(1))]);
    let model = ScriptedModel::start(Provider::OpenAi, |request| match request.number {
        0 => Answer::fault(Fault::Overloaded),
        2 => Answer::fault(Fault::Context),
        _ => obey(request),
    });
    let outcome = folder.on_file("--workers 1", &model);
    assert_eq!(outcome.code, 0, "{outcome:?}");
    expect_text(&outcome.stdout, &["8 of 8 runs passed", "1 provider error", "1 request retried"]);

    let down = ScriptedModel::start(Provider::OpenAi, |_| Answer::fault(Fault::Overloaded));
    let outcome = folder.on_file("--workers 1", &down);
    assert!(outcome.code == 1 && outcome.stderr.contains("failed 5 runs in a row"), "{outcome:?}");
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_finished_runs() {
    let (folder, hold) = (folder(), Hold::new());
    let model = odd(Answer::text("Thinking").held(&hold));
    let words = "eval evals.json --tools tools.json --runs 2 --workers 1 --json --junit junit.xml";
    let child = folder.command(words, Some(&model)).spawn().unwrap();
    wait_until("the held request", || model.requests().len() == 5);
    assert!(std::process::Command::new("kill").args(["-INT", &child.id().to_string()]).status().unwrap().success());
    let outcome = Outcome::of(child);
    hold.release();

    let report = outcome.json();
    assert_eq!((outcome.code, &report["error"]), (1, &json!("Interrupted.")));
    assert_eq!(column(&report["cases"], "passedRuns"), json!([2, 0, 0]));
    expect_text(&folder.read("junit.xml"), &["2 of 2 runs passed", "Interrupted."]);
}
