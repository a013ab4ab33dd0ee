//! Calls as a test suite, in the format of Google's webmcp-evals.

use std::io::{self, Write};

use chrono::DateTime;
use serde_json::{Value, json};

use super::{Format, Summary};
use crate::api::{Call, CallStatus};
use crate::redact::REDACTED;

/// Calls that followed each other in one page make one case, as each may depend on the one before.
#[derive(Default)]
pub struct Evals {
    page: Option<String>,
}

const END_OF_CASE: &str = "\n    ]\n  }";

impl Format for Evals {
    /// A suite expects each call to be valid and to succeed.
    fn takes(&self, call: &Call) -> bool {
        call.status == CallStatus::Ok
            && call.input_problems.is_empty()
            && call.has_whole_input()
            && !call.is_made_up()
            && !call.inferred
    }

    fn add(&mut self, out: &mut dyn Write, call: &Call, _redactions: u64) -> io::Result<()> {
        match self.page.replace(call.page.clone()) {
            Some(page) if page == call.page => write!(out, ",")?,
            earlier => {
                let before = if earlier.is_some() { format!("{END_OF_CASE},") } else { "[".into() };
                let name = json!(format!("From {} (call {})", call.tool, call.id));
                let message =
                    json!({ "role": "user", "type": "message", "content": format!("Start with {}.", call.tool) });
                write!(
                    out,
                    "{before}\n  {{\n    \"name\": {name},\n    \"messages\": [{message}],\n    \"expectedCall\": ["
                )?;
            }
        }
        let mut step = json!({ "functionName": call.tool, "arguments": loosen(&call.input, &is_redacted) });
        // After a navigation, a list may be the next page's structured data: older logs do not mark it.
        let is_tools_own = !(call.next_page_data || call.navigated && call.output.is_array());
        if is_tools_own && call.cut.is_none() && !call.output.is_null() {
            step["result"] = loosen(&call.output, &|value| is_redacted(value) || differs_each_run(value));
        }
        write!(out, "{}", format!("\n{step:#}").replace('\n', "\n      "))
    }

    fn finish(&mut self, out: &mut dyn Write, _summary: &Summary) -> io::Result<()> {
        match self.page {
            Some(_) => writeln!(out, "{END_OF_CASE}\n]"),
            None => Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "a test needs a call that succeeded with valid input. Choose one",
            )),
        }
    }
}

/// Replaces with a matcher each value that a test cannot compare exactly.
fn loosen(value: &Value, is_unknown: &dyn Fn(&Value) -> bool) -> Value {
    match value {
        // A redacted value may have been a number.
        Value::String(text) if text == REDACTED => json!({ "$any": true }),
        Value::String(_) if is_unknown(value) => json!({ "$type": "string" }),
        _ if is_unknown(value) => json!({ "$any": true }),
        Value::Array(items) => items.iter().map(|item| loosen(item, is_unknown)).collect(),
        Value::Object(fields) => fields.iter().map(|(name, field)| (name, loosen(field, is_unknown))).collect(),
        _ => value.clone(),
    }
}

fn is_redacted(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains(REDACTED),
        Value::Object(fields) => fields.keys().any(|name| name.contains(REDACTED)),
        _ => false,
    }
}

/// True for a time or a UUID, and for an object that the suite would mistake for a matcher.
fn differs_each_run(value: &Value) -> bool {
    match value {
        Value::String(text) => DateTime::parse_from_rfc3339(text).is_ok() || uuid::Uuid::try_parse(text).is_ok(),
        Value::Object(fields) => !fields.is_empty() && fields.keys().all(|name| name.starts_with('$')),
        _ => false,
    }
}
