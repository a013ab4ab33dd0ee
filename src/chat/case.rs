//! A conversation as a case of a suite.
//!
//! A case starts on a fresh page, and the calls in its `messages` are never made. So it asks for all that the user
//! asked for at once, and expects the calls of all turns.

use std::path::Path;

use serde_json::{Value, json};

use crate::api::{AgentCallState, Call, Context, Conversation, Ending, Error, Exported, Message, ReportFormat, Result};
use crate::redact::{self, Redactor, Secrets};
use crate::report::Report;
use crate::text::clip;

/// `calls` are the log's records of the conversation's calls.
pub fn to_case(
    conversation: &Conversation,
    calls: Vec<Call>,
    secrets: Secrets,
    name: Option<String>,
) -> Result<(Value, Exported)> {
    let Conversation { summary, transcript } = conversation;
    let is_finished = transcript.ending == Some(Ending::Answered);
    let (mut case, mut exported) = match calls.is_empty() {
        false => of_calls(calls, Redactor::new(secrets.clone()))?,
        true if is_finished && transcript.calls.is_empty() => without_calls(&summary.page.url),
        true => return Err(Error::bad_input("A test needs a call that succeeded, or an answer that needed no tool.")),
    };

    let (redactor, mut requests, mut redactions) = (Redactor::new(secrets), requests(&transcript.messages), 0);
    requests.iter_mut().for_each(|(_, text)| redactions += redactor.text(text));
    let prompts: Vec<_> = requests.iter().filter(|(role, _)| *role == "user").map(|(_, text)| text.as_str()).collect();
    let name = name.filter(|name| !name.trim().is_empty());
    case["name"] = name.unwrap_or_else(|| super::title(prompts.first().unwrap_or(&""))).trim().into();
    let messages = requests.iter().map(|(role, text)| json!({ "role": role, "type": "message", "content": text }));
    case["messages"] = messages.collect();

    let unmade = transcript.calls.iter().filter(|asked| asked.call.is_none() && asked.state != AgentCallState::Stopped);
    let mut unmade = unmade.map(|asked| asked.tool.as_str()).collect::<Vec<_>>().join(", ");
    redactor.text(&mut unmade);
    let notes = [
        (!unmade.is_empty()).then(|| format!("Left out {}: never reached the page.", clip(&unmade, 200))),
        (prompts.len() > 1).then(|| format!("The case gives all {} prompts at once, on a fresh page.", prompts.len())),
        (redactions > 0).then(|| "Left a secret out of the messages, so a model will lack it.".into()),
        (!is_finished).then(|| "The model had not finished, so the case may lack calls.".into()),
    ];
    exported.notes.extend(notes.into_iter().flatten());
    exported.redactions += redactions;
    Ok((case, exported))
}

fn of_calls(calls: Vec<Call>, redactor: Redactor) -> Result<(Value, Exported)> {
    let mut written = Vec::new();
    let write = || {
        let report = Report::new(&mut written, ReportFormat::Evals, "", Some(redactor), Path::new(""))?;
        let mut report = report.into_case();
        calls.into_iter().try_for_each(|call| report.add(call))?;
        report.finish()
    };
    let exported = write().map_err(|cause| Error::bad_input(format!("Cannot make a test: {cause} conversation.")))?;
    let cases: Vec<Value> =
        crate::json::parse_bounded(&String::from_utf8_lossy(&written)).context("Cannot make a test")?;
    let [case] = cases.try_into().map_err(|_| Error::bad_input("The conversation has too many calls for one test."))?;
    Ok((case, exported))
}

fn without_calls(url: &str) -> (Value, Exported) {
    let url = redact::address(url);
    let mut case = json!({ "name": "", "url": "", "messages": [], "expectedCall": null });
    match url::Url::parse(&url).ok().filter(|url| url.scheme().starts_with("http") && !url.path().starts_with("//")) {
        Some(url) => case["url"] = url.path().into(),
        None => _ = case.as_object_mut().and_then(|case| case.shift_remove("url")),
    }
    (case, Exported { url: Some(url), ..Exported::default() })
}

/// The user's prompts, with the replies between them that made no call, such as a question.
/// A reply that follows a call would tell the model that the work is done.
fn requests(messages: &[Message]) -> Vec<(&'static str, String)> {
    let said = messages.iter().enumerate().filter_map(|(at, message)| match (message, messages.get(at + 1)) {
        (Message::User { text }, _) => Some(("user", text.clone())),
        (Message::Assistant { text, .. }, Some(Message::User { .. })) if !text.trim().is_empty() => {
            matches!(messages[..at].last(), Some(Message::User { .. })).then(|| ("model", text.clone()))
        }
        _ => None,
    });
    said.collect()
}
