use std::sync::Arc;

use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::api::*;
use crate::redact::Secrets;
use crate::redact::tests::any_value;

fn call(input: Value) -> Call {
    let (origin, tool) = ("https://a.test".into(), "echo".into());
    Call { id: 1, uid: "u".into(), origin, tool, status: CallStatus::Ok, input, ..Call::default() }
}

pub fn write(format: ReportFormat, keep_secrets: bool, calls: &[Call]) -> (String, Exported) {
    let mut out = Vec::new();
    let mut secrets = Secrets::default();
    calls.iter().for_each(|call| secrets.learn(call.clone()));
    let redactor = (!keep_secrets).then(|| Redactor::new(secrets));
    let mut report = Report::new(&mut out, format, "", redactor, &std::env::temp_dir()).unwrap();
    calls.iter().for_each(|call| report.add(call.clone()).unwrap());
    let exported = report.finish().unwrap();
    (String::from_utf8(out).unwrap(), exported)
}

fn read_all(text: &str) -> Result<Vec<Call>> {
    let mut calls = Vec::new();
    read(text.as_bytes(), "report", |call| {
        calls.push(call);
        Ok(())
    })?;
    Ok(calls)
}

#[test]
fn a_secret_is_also_removed_where_it_is_repeated() {
    let mut login = call(json!({ "password": "open sesame/1", "secret": "sesame and a long tail" }));
    login.output = json!({ "echo": "open sesame/1", "token": "t0ps3cr3t" });
    login.url = "https://a.test/open%20sesame%2F1".into();
    login.error = Some(CallError { message: "open sesame/1?".into(), stack: Some("at open sesame/1".into()) });
    login.input_problems = vec![Problem { path: "/password".into(), message: "is \"sesame and a long t…".into() }];
    let event = PageEvent::Console { level: "log".into(), text: "got open sesame/1".into() };
    login.activity = vec![Activity { at_ms: 0.0, event }];
    let original_input = Some(json!({ "password": "sesame" }));
    login.decision = Some(Decision { verdict: Verdict::AllowedByUser, waited_ms: None, original_input });
    let input_schema = json!({ "properties": { "password": { "type": "string", "default": "sesame" } } });
    login.definition = Some(Arc::new(Definition { input_schema, ..Definition::default() }));
    let calls = [login, call(json!({ "handle": "t0ps3cr3t" }))];
    for format in <ReportFormat as clap::ValueEnum>::value_variants() {
        let (text, _) = write(*format, false, &calls);
        let is_leaked = |text: &str| text.contains("sesame") || text.contains("t0ps3cr3t");
        assert!(!is_leaked(&text), "{text}");
        assert!(is_leaked(&write(*format, true, &calls).0));
    }
}

#[test]
fn no_cell_is_a_formula_or_too_long() {
    let texts = ["=1+1", " +A1", "-A1", "@SUM(1)", "\tx", "a\"b,\nc", "-5", &"😀".repeat(40_000)];
    let calls = texts.map(|text| Call { tool: text.into(), ..call(json!({})) });
    let (text, _) = write(ReportFormat::Csv, true, &calls);
    assert!(text.starts_with("\u{feff}id,"));
    let tools: Vec<_> =
        ::csv::Reader::from_reader(text.as_bytes()).records().map(|row| row.unwrap()[5].to_owned()).collect();
    assert_eq!(tools[..7], ["'=1+1", "' +A1", "'-A1", "'@SUM(1)", "'\tx", "a\"b,\nc", "-5"]);
    assert!(tools[7].encode_utf16().count() < 32_767);
}

#[test]
fn markdown_fits_an_issue_and_keeps_the_failures() {
    let mut calls: Vec<_> =
        (1..300).map(|id| Call { id, tool: format!("`|{id}"), ..call("```\n# x".repeat(900).into()) }).collect();
    calls[0].status = CallStatus::Error;
    let (text, _) = write(ReportFormat::Md, true, &calls);
    assert!(text.len() < 65_536);
    for expected in
        ["## Call 1: `` `|1 ``, error", "| `` `\\|1 `` |", "## Call 299", "Showing 25 of 299", "\n````\n```\n# x"]
    {
        assert!(text.contains(expected), "{expected}");
    }
}

#[test]
fn a_suite_has_a_case_for_each_page_and_expects_only_what_repeats() {
    let output = json!({ "total": 3, "at": "2027-01-01T00:00:00Z", "token": "abc" });
    let calls = [
        Call { output, ..call(json!({ "a": 1 })) },
        Call { status: CallStatus::Error, ..call(json!({})) },
        Call { navigated: true, output: json!([]), ..call(json!({})) },
        Call { page: "other".into(), ..call(json!({})) },
    ];
    let (text, exported) = write(ReportFormat::Evals, false, &calls);
    let suite: Value = crate::json::parse(&text).unwrap();
    let result = json!({ "total": 3, "at": { "$type": "string" }, "token": { "$any": true } });
    let steps = json!([
        { "functionName": "echo", "arguments": { "a": 1 }, "result": result },
        { "functionName": "echo", "arguments": {} },
    ]);
    assert_eq!((&suite[0]["expectedCall"], suite.as_array().unwrap().len(), exported.calls), (&steps, 2, 3));
}

#[test]
fn an_inferred_outcome_is_marked_and_is_no_step_of_a_suite() {
    let moved = Call { navigated: true, output: json!("Moved"), ..call(json!({})) };
    let cut = Call { input_cut: Some(9), ..call("{".into()) };
    let calls = [Call { inferred: true, ..moved.clone() }, Call { next_page_data: true, ..moved.clone() }, moved, cut];
    for format in [ReportFormat::Html, ReportFormat::Md] {
        assert_eq!(write(format, false, &calls).0.matches("ok (inferred)").count(), 1);
    }
    let (table, _) = write(ReportFormat::Csv, false, &calls);
    let last: Vec<_> = table.lines().filter_map(|line| line.rsplit(',').next()).collect();
    assert_eq!(last, ["inferred", "true", "false", "false", "false"]);
    let suite: Value = crate::json::parse(&write(ReportFormat::Evals, false, &calls).0).unwrap();
    let results: Vec<_> = suite[0]["expectedCall"].as_array().unwrap().iter().map(|step| &step["result"]).collect();
    assert_eq!(json!(results), json!([null, "Moved"]));
}

#[test]
fn an_input_over_the_limit_is_cut_so_that_the_report_imports() {
    let (text, _) = write(ReportFormat::Jsonl, true, &[call(json!({ "text": "x".repeat(MAX_INPUT_BYTES) }))]);
    let read = read_all(&text).unwrap().remove(0);
    assert!(read.input_cut > Some(MAX_INPUT_BYTES) && read.input.is_string());
}

#[test]
fn a_made_up_answer_is_not_in_a_tools_figures() {
    let decision = Some(Decision { verdict: Verdict::AnsweredByUser, waited_ms: None, original_input: None });
    let failed = Call { status: CallStatus::Error, duration_ms: Some(2.0), ..call(json!({})) };
    let mut summary = Summary::default();
    [Call { decision, ..failed.clone() }, failed].iter().for_each(|call| summary.add(call, 0));
    assert_eq!((summary.all.calls, summary.all.errors), (2, 1));
}

#[test]
fn a_command_passes_hostile_text_to_the_shell_as_it_is() {
    let input = json!({ "text": "it's $(x) `y` \u{1b}\u{202e}\n" });
    let command = snippets(&Call { tool: "--force; x".into(), ..call(input.clone()) }).command;
    assert!(!command.contains(crate::hidden::is_hidden));
    let words = shlex::split(&command).unwrap();
    assert_eq!(words[..5], ["webmcp", "call", "--origin=https://a.test", "--", "--force; x"]);
    assert_eq!(crate::json::parse::<Value>(&words[5]).unwrap(), input);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn what_is_written_is_read_back(input in any_value(), output in any_value()) {
        let calls = [Call { output, ..call(input) }, call(json!({ "calls": [], "version": 9 }))];
        let (document, lines) = (write(ReportFormat::Json, true, &calls).0, write(ReportFormat::Jsonl, true, &calls).0);
        let reformatted = format!("{:#}", crate::json::parse::<Value>(&document).unwrap());
        for text in [document, lines, reformatted] {
            prop_assert_eq!(read_all(&text).unwrap(), calls.clone());
        }
    }

    #[test]
    fn a_report_that_is_cut_short_is_refused_at_its_last_line(input in any_value(), kept in 0.01..0.99) {
        let (text, _) = write(ReportFormat::Json, true, &[call(input.clone()), call(input)]);
        let text = &text[..text.floor_char_boundary((text.len() as f64 * kept) as usize)];
        let error = read_all(text).unwrap_err().message;
        prop_assert!(error.starts_with(&format!("report, line {}:", text.lines().count())), "{}", error);
    }
}
