//! The answers that `approve` understands, a line each.

use serde_json::Value;

use crate::api::{Answer, CallId, Error, Remember, Result};
use crate::json;

pub const ANSWERS: &str = "\
allow (a)  allow-tool (t)  allow-origin (o)   Allow once, or always for this tool or origin
deny (d)   deny-tool       deny-origin        Deny once, or always for this tool or origin
deny-all                                      Deny every waiting ask
edit JSON (e)                                 Allow it with this input instead
result JSON (r)   error TEXT                  Answer in the tool's place";

#[derive(Debug, PartialEq)]
pub enum Choice {
    One(Answer),
    DenyAll,
}

/// Reads an answer, and the id of the ask that it is for if it starts with one.
pub fn parse(line: &str) -> Result<(Option<CallId>, Choice)> {
    let (first, rest) = first_word(line);
    let id = first.parse().ok();
    let (word, argument) = if id.is_some() { first_word(rest) } else { (first, rest) };
    let value = || -> Result<Value> {
        json::parse(argument).map_err(|cause| Error::bad_input(format!("\"{word}\" takes JSON after it: {cause}.")))
    };
    let allow = |remember| Answer::Allow { remember, input: None };
    let answer = match (word.to_lowercase().as_str(), argument) {
        ("a" | "allow" | "y" | "yes", "") => allow(None),
        ("t" | "allow-tool", "") => allow(Some(Remember::Tool)),
        ("o" | "allow-origin", "") => allow(Some(Remember::Origin)),
        ("d" | "deny" | "n" | "no", "") => Answer::Deny { remember: None },
        ("deny-tool", "") => Answer::Deny { remember: Some(Remember::Tool) },
        ("deny-origin", "") => Answer::Deny { remember: Some(Remember::Origin) },
        ("deny-all", "") => return Ok((id, Choice::DenyAll)),
        ("e" | "edit", _) => Answer::Allow { remember: None, input: Some(value()?) },
        ("r" | "result", _) => Answer::Result { output: value()? },
        ("error", message) if !message.is_empty() => Answer::Error { message: message.into() },
        _ => return Err(Error::bad_input(format!("\"{}\" is not an answer. These are:\n{ANSWERS}", line.trim()))),
    };
    Ok((id, Choice::One(answer)))
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_edit_keeps_its_id_and_input(id in 1..i64::MAX, text in "\\PC{0,20}") {
            let input = serde_json::json!({ "text": text });
            let expected = Choice::One(Answer::Allow { remember: None, input: Some(input.clone()) });
            prop_assert_eq!(parse(&format!(" {id}  edit {input}\r")).unwrap(), (Some(id), expected));
        }

        #[test]
        fn an_allow_with_more_behind_it_allows_nothing(line in "(a|allow|t|o) [!-~]{1,9}") {
            prop_assert!(parse(&line).is_err());
        }
    }
}
