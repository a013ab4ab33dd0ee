//! Short hashes of what a model was sent, which tell that it has changed and do not give it away.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Run;
use crate::api::{Message, Prompt};
use crate::redact::{Redactor, Secrets};

/// By name.
pub type Tools = BTreeMap<String, Tool>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    description: String,
    schema: String,
}

/// Ignores what may differ between machines: the values of variables, and the port of a local server.
pub struct Fingerprints(Redactor);

impl Fingerprints {
    pub fn new(variables: &[String]) -> Self {
        Self(Redactor::new(Secrets::of_texts(variables)))
    }

    pub fn tools(&self, prompt: &Prompt) -> Tools {
        let tools = prompt.tools.iter().map(|tool| {
            let (description, schema) = (without_ports(&json!(tool.description)), without_ports(&tool.input_schema));
            (tool.name.clone(), Tool { description: hash(&description), schema: hash(&schema) })
        });
        tools.collect()
    }

    /// Of a run's first prompt. The system prompt is left out, because it has the date.
    pub fn case(&self, run: &Run, prompt: &Prompt) -> String {
        let messages = prompt.messages.iter().map(|message| match message {
            Message::User { text } => json!(text),
            Message::Tool { name, text, .. } => json!([name, text]),
            Message::Assistant { text, calls, .. } => {
                json!([text, Vec::from_iter(calls.iter().map(|call| (&call.name, &call.arguments)))])
            }
        });
        let mut text = without_ports(&json!([run.setting, Vec::from_iter(messages)]));
        self.0.text(&mut text);
        hash(&text)
    }
}

pub fn hash(text: &str) -> String {
    format!("{:.12x}", Sha256::digest(text))
}

/// As JSON with sorted keys.
fn without_ports(value: &Value) -> String {
    static PORT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(localhost|127\.0\.0\.1|\[::1\]):[0-9]+").expect("it is valid"));
    let mut value = value.clone();
    value.sort_all_objects();
    PORT.replace_all(&value.to_string(), "localhost").into()
}

/// What has become of the recorded tools, such as "the description of search has changed".
pub fn changes(old: &Tools, new: &Tools) -> Vec<String> {
    let of_old = old.iter().filter_map(|(name, old)| {
        let parts = match new.get(name) {
            None => return Some(format!("{name} was removed")),
            Some(new) if new == old => return None,
            Some(new) if new.schema == old.schema => "description",
            Some(new) if new.description == old.description => "input schema",
            Some(_) => "description and input schema",
        };
        Some(format!("the {parts} of {name} changed"))
    });
    let added = new.keys().filter(|name| !old.contains_key(*name)).map(|name| format!("{name} was added"));
    of_old.chain(added).collect()
}
