//! CDP's messages.

mod commands;
mod events;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

pub use self::commands::*;
pub use self::events::*;
use crate::json;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Envelope<'a> {
    pub id: Option<u64>,
    #[serde(default)]
    pub session_id: String,
    method: Option<String>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct Failure {
    message: String,
}

pub type Reply = Result<Value, String>;

impl Envelope<'_> {
    /// None for an event that we do not know, or cannot read.
    pub fn event(&self) -> Option<Event> {
        let (method, params) = (self.method.as_ref()?, self.params.map_or("{}", RawValue::get));
        // An error's text can quote the page's data, so only its place is traced.
        json::parse_bounded(&format!("{{\"{method}\":{params}}}"))
            .inspect_err(|error| match error.to_string().starts_with("unknown variant") {
                true => tracing::trace!(method, "dropped an event that we do not use"),
                false => tracing::warn!(method, column = error.column(), "dropped an event that we cannot read"),
            })
            .ok()
    }

    pub fn failure(&self) -> Option<&str> {
        self.error.as_ref().map(|failure| failure.message.as_str())
    }

    pub fn reply(&self) -> Reply {
        match &self.error {
            Some(failure) => Err(failure.message.clone()),
            None => json::parse_bounded(self.result.map_or("{}", RawValue::get)).map_err(|error| error.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn odd_json() -> impl Strategy<Value = String> {
        let leaf = prop_oneof![r#""([a-z]|\\ud83d|\\ude00|\\\\){0,6}""#, "null|true|-?[1-9][0-9]{0,25}"];
        let branch = leaf.prop_recursive(3, 12, 3, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(|items| format!("[{}]", items.join(","))),
                inner.prop_map(|value| format!(r#"{{"\udc00":{value}}}"#)),
            ]
        });
        (branch, prop_oneof![Just(0), 0..600usize])
            .prop_map(|(value, depth)| format!("{}{value}{}", "[".repeat(depth), "]".repeat(depth)))
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_odd_value_hides_the_tools_beside_it(odd in odd_json()) {
            let tool = format!(r#"{{"name":"odd","description":{odd},"inputSchema":{odd},"new":{odd}}}"#);
            let text = format!(r#"{{"method":"WebMCP.toolsAdded","params":{{"tools":[{tool},{{"name":"plain"}}]}}}}"#);
            let text = json::repair(&text);
            let event = json::parse_bounded::<Envelope>(&text).unwrap().event();
            let Some(Event::ToolsAdded { tools }) = event else { panic!("{event:?}") };
            prop_assert_eq!(tools.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>(), ["odd", "plain"]);
        }
    }
}
