//! `{"$env": "NAME"}`, which stands for a string in a suite or a project file.

use std::path::Path;

use serde_json::Value;

use crate::api::{Error, Result};
use crate::model::keys::is_key_variable;
use crate::schema::pointer;
use crate::text::clip;

pub const KEY: &str = "$env";

/// What became of the variables in a part of a file.
#[derive(Clone, Default)]
pub struct Variables {
    /// Each may be a secret, so they are for [`crate::redact::Secrets::learn_texts`].
    pub values: Vec<String>,
    /// Tells of the first variable that has no value.
    pub missing: Option<Error>,
}

/// Replaces each variable with its value, and returns the values. `place` is the JSON Pointer to `value` in `file`.
pub fn resolve(value: &mut Value, file: &Path, place: &str) -> Result<Vec<String>> {
    let Variables { values, missing } = substitute(value, file, place)?;
    missing.map_or(Ok(values), Err)
}

/// As [`resolve`], but a missing variable becomes the text `$NAME`, so that a file can be listed without it.
pub fn substitute(value: &mut Value, file: &Path, place: &str) -> Result<Variables> {
    let mut variables = Variables::default();
    variables.visit(value, file, place, &|name| std::env::var(name).ok())?;
    Ok(variables)
}

impl Variables {
    fn visit(&mut self, value: &mut Value, file: &Path, at: &str, get: &dyn Fn(&str) -> Option<String>) -> Result<()> {
        let refusal = |reason: &str| Error::bad_input(format!("In {}, {} {reason}.", file.display(), clip(at, 200)));
        match value {
            Value::Object(members) if members.contains_key(KEY) => {
                let name = members[KEY].as_str().filter(|name| members.len() == 1 && is_name(name));
                let name = name.ok_or_else(|| refusal(r#"is not a variable. Write just {"$env": "NAME"}"#))?;
                *value = match get(name) {
                    // A file that somebody else wrote could send it to any site.
                    _ if is_key_variable(name) => {
                        let advice = "If the page is to have it, set a variable of another name to it";
                        self.missing
                            .get_or_insert_with(|| refusal(&format!("names {name}, which is a model's key. {advice}")));
                        format!("${name}").into()
                    }
                    Some(text) if !text.is_empty() => {
                        self.values.push(text.clone());
                        text.into()
                    }
                    // A CI service gives an empty value for a secret that it does not have.
                    unusable => {
                        let state = if unusable.is_some() { "empty" } else { "not set" };
                        let advice = "Set it in your shell, or from your CI's secrets";
                        let reason = format!("needs the environment variable {name}, which is {state}. {advice}");
                        self.missing.get_or_insert_with(|| refusal(&reason));
                        format!("${name}").into()
                    }
                };
                Ok(())
            }
            Value::Object(members) => {
                members.iter_mut().try_for_each(|(name, member)| self.visit(member, file, &pointer(at, name), get))
            }
            Value::Array(items) => {
                items.iter_mut().zip(0..).try_for_each(|(item, n)| self.visit(item, file, &format!("{at}/{n}"), get))
            }
            _ => Ok(()),
        }
    }
}

fn is_name(name: &str) -> bool {
    (1..=200).contains(&name.len()) && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn substituted(mut value: Value) -> Result<(Value, Variables)> {
        let get = |name: &str| [("KEY", "hunter2"), ("BLANK", "")].iter().find(|it| it.0 == name).map(|it| it.1.into());
        let mut variables = Variables::default();
        variables.visit(&mut value, Path::new("a.json"), "/0", &get).map(|()| (value, variables))
    }

    #[test]
    fn a_variable_is_replaced_at_any_depth_and_a_missing_one_is_placed() {
        let (value, variables) = substituted(json!({"a": [{"$env": "KEY"}, {"b/c": {"$env": "GONE"}}]})).unwrap();
        assert_eq!((value, variables.values), (json!({"a": ["hunter2", {"b/c": "$GONE"}]}), vec!["hunter2".into()]));
        let message = variables.missing.unwrap().message;
        assert!(message.starts_with("In a.json, /0/a/1/b~1c needs the environment variable GONE"), "{message}");
        assert!(substituted(json!({"$env": "BLANK"})).unwrap().1.missing.unwrap().message.contains("is empty"));
    }

    #[test]
    fn a_malformed_variable_is_refused() {
        for value in [json!({"$env": 1}), json!({"$env": "$KEY"}), json!({"$env": "KEY", "default": "a"})] {
            assert!(substituted(value).is_err_and(|error| error.message.contains("is not a variable")));
        }
    }
}
