//! What a suite needs of a logged call.

use serde_json::Value;

use crate::api::{Call, CallId, PageEvent, Time};
use crate::content::Content;
use crate::redact::{self, REDACTED};
use crate::schema::pointer;
use crate::text::words;
use crate::{json, origin, suite};

pub struct Recorded {
    pub id: CallId,
    pub tool: String,
    pub started_at: Time,
    pub page: String,
    /// The page's, also for a tool in a frame.
    pub url: String,
    pub origin: String,
    pub input: Redacted,
    /// As it is most naturally read; null if there is nothing to expect.
    pub result: Redacted,
    /// The first of the result's text blocks.
    pub text: Option<String>,
    pub error: Option<String>,
    pub is_refusal: bool,
    pub is_read_only: bool,
    /// It sent a request that may have changed the server's data, which outlast a case.
    pub changed_server: bool,
    load: Option<String>,
    navigated: bool,
    navigations: Vec<String>,
}

pub struct Redacted {
    pub value: Value,
    original: Value,
}

/// A string or a number inside a value.
pub struct Leaf<'a> {
    pub pointer: String,
    /// The names of the members on the way to it.
    pub keys: Vec<&'a str>,
    /// A secret's own text, which must not be written.
    pub text: String,
    pub is_secret: bool,
    pub is_number: bool,
}

impl Recorded {
    pub fn new(call: &Call, [input, output]: [Value; 2]) -> Self {
        // After a navigation, a list may be the next page's structured data: older logs do not mark it.
        let is_tools_own = !(call.next_page_data || call.navigated && call.output.is_array());
        let is_expected = is_tools_own && call.cut.is_none() && call.error.is_none();
        let read = |output: &Value| match first_text(output) {
            _ if !is_expected => Value::Null,
            Some(text) => json::parse(text).unwrap_or_else(|_| text.into()),
            None => output.clone(),
        };
        let url = call.page_url.clone().unwrap_or(call.url.clone());
        let events = || call.activity.iter().map(|activity| &activity.event);
        let navigations = events().filter_map(|event| match event {
            PageEvent::Navigation { url } => Some(url.clone()),
            _ => None,
        });
        let is_read_only = call.definition.as_ref().is_some_and(|it| it.is_read_only());
        let is_changing = |method: &str| ["POST", "PUT", "PATCH", "DELETE"].contains(&method);
        Self {
            id: call.id,
            tool: call.tool.clone(),
            started_at: call.started_at,
            page: call.page.clone(),
            origin: origin::of_url(&url).unwrap_or_default(),
            url,
            input: Redacted { value: call.input.clone(), original: input },
            result: Redacted { value: read(&call.output), original: read(&output) },
            text: first_text(&call.output).map(String::from),
            error: call.error.as_ref().map(|error| error.message.clone()),
            is_refusal: call.error.is_some() || suite::refusal(&call.output).is_some(),
            is_read_only,
            changed_server: !is_read_only
                && events().any(|event| matches!(event, PageEvent::Request { method, .. } if is_changing(method))),
            load: call.load.clone(),
            navigated: call.navigated,
            navigations: navigations.collect(),
        }
    }

    /// Whether the page was where the call before had left it, and nobody had reloaded it or gone elsewhere.
    pub fn follows(&self, before: &Self) -> bool {
        (&self.load, &self.url) == (&before.load, &before.url)
            || before.navigations.contains(&self.url)
            || before.navigated && before.navigations.is_empty()
    }

    pub fn has_secret_input(&self) -> bool {
        !redact::redacted_paths(&self.input.value).is_empty()
    }

    /// Whether its name has one of these words, joined or not: `signin` is in `user_sign_in`.
    pub fn is_named(&self, names: &[&str]) -> bool {
        let words = words(&self.tool);
        let pairs = words.windows(2).map(|pair| pair.concat());
        pairs.chain(words.clone()).any(|word| names.contains(&word.as_str()))
    }
}

fn first_text(output: &Value) -> Option<&str> {
    Content::of(output)?.texts().next()
}

pub fn leaves(value: &Value) -> Vec<Leaf<'_>> {
    let mut leaves = Vec::new();
    collect(value, value, String::new(), &[], &mut leaves);
    leaves
}

/// `original` is the whole value before it was redacted.
fn collect<'a>(original: &Value, value: &'a Value, at: String, keys: &[&'a str], leaves: &mut Vec<Leaf<'a>>) {
    match value {
        Value::Object(members) => members.iter().for_each(|(name, member)| {
            collect(original, member, pointer(&at, name), &[keys, &[name]].concat(), leaves);
        }),
        Value::Array(items) => {
            items.iter().zip(0..).for_each(|(item, n)| collect(original, item, format!("{at}/{n}"), keys, leaves));
        }
        Value::String(_) | Value::Number(_) => {
            let is_secret = value == REDACTED;
            let value = original.pointer(&at).filter(|_| is_secret).unwrap_or(value);
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            leaves.push(Leaf { pointer: at, keys: keys.to_vec(), text, is_secret, is_number: value.is_number() });
        }
        Value::Bool(_) | Value::Null => {}
    }
}

impl Redacted {
    pub fn leaves(&self) -> Vec<Leaf<'_>> {
        let mut leaves = Vec::new();
        collect(&self.original, &self.value, String::new(), &[], &mut leaves);
        leaves
    }

    /// Equal for the same secret, and never to be written.
    pub fn original_at(&self, pointer: &str) -> String {
        self.original.pointer(pointer).map(Value::to_string).unwrap_or_default()
    }
}
