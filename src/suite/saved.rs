//! Results that a case keeps with `saveAs`, and the references to them: `{"$from": "note/id"}`.

use std::collections::{HashMap, HashSet};

use regex::Regex;
use serde_json::{Map, Value, json};

use super::{Step, matcher, verdict};
use crate::text::{clip, intended_word};
use crate::variables;

pub const FROM: &str = "$from";
/// Beside `$from`: a pattern whose first group takes a part out of a text.
const CAPTURE: &str = "$capture";
/// Beside `$from`: converts the value to a `number` or a `string`.
const TYPE: &str = "$type";
/// Beside `$from`: the `*` in the pointer stands for the last item of a list that matches this.
const WHERE: &str = "$where";

#[derive(Default)]
pub struct Saved(HashMap<String, Value>);

struct Reference<'a> {
    name: &'a str,
    pointer: &'a str,
    capture: Option<Regex>,
    r#type: Option<&'a str>,
    item: Option<&'a Value>,
}

impl Saved {
    pub fn keep(&mut self, step: &Step, output: &Value) {
        self.0.extend(step.save_as.clone().map(|name| (name, output.clone())));
    }

    /// The step with a value in place of each reference.
    pub fn fill(&self, step: &Step) -> Result<Step, String> {
        let fill = |value: &Value| replace(value, &|reference| self.get(reference));
        let [result, error] = [&step.result, &step.error].map(|value| value.as_ref().map(fill).transpose());
        Ok(Step { arguments: fill(&step.arguments)?, result: result?, error: error?, ..step.clone() })
    }

    /// Joins the parts of an address.
    pub fn address(&self, parts: &[Value]) -> Result<String, String> {
        let text = |part: &Value| match replace(part, &|reference| self.get(reference))? {
            Value::String(text) if part.is_string() => Ok(text),
            // What a page returned must not lead to another route or site.
            Value::String(text) => {
                Ok(url::form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20"))
            }
            Value::Number(number) => Ok(number.to_string()),
            other => Err(format!("{} cannot be a part of an address.", clip(&other.to_string(), 200))),
        };
        parts.iter().map(text).collect()
    }

    fn get(&self, reference @ Reference { name, pointer, capture, r#type, item }: &Reference) -> Result<Value, String> {
        let readings = verdict::readings(self.0.get(*name).unwrap_or(&Value::Null));
        let lacks = |what: String| {
            let result = clip(&readings[0].to_string(), 500).into_owned();
            format!("The result saved as \"{name}\" has {what}. It is {result}")
        };
        let mut found = readings.iter().filter_map(|reading| reference.find_in(reading));
        let condition = item.map(|item| format!(" where {item}")).unwrap_or_default();
        let value = match capture {
            None => found.next().cloned().ok_or_else(|| lacks(format!("nothing at {pointer}{condition}")))?,
            Some(pattern) => found
                .find_map(|value| Some(pattern.captures(value.as_str()?)?.get(1)?.as_str().into()))
                .ok_or_else(|| lacks(format!("no text that matches /{pattern}/")))?,
        };
        let value = match (*r#type, value) {
            (Some("number"), Value::String(text)) => {
                Value::Number(text.parse().map_err(|_| lacks(format!("no number at {pointer}")))?)
            }
            (Some("string"), Value::Number(number)) => number.to_string().into(),
            (_, value) => value,
        };
        // What a page returned must not act as a matcher.
        Ok(if has_dollar_key(&value) { json!({ "$eq": value }) } else { value })
    }
}

pub fn has_dollar_key(value: &Value) -> bool {
    has_key(value, &|key| key.starts_with('$'))
}

/// Whether a suite would take a part of this value for a reference or a variable.
pub fn has_reference(value: &Value) -> bool {
    has_key(value, &|key| key == FROM || key == variables::KEY)
}

fn has_key(value: &Value, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    match value {
        Value::Object(members) => members.iter().any(|(name, member)| is_wanted(name) || has_key(member, is_wanted)),
        Value::Array(items) => items.iter().any(|item| has_key(item, is_wanted)),
        _ => false,
    }
}

/// Finds a reference that is malformed, or whose name no earlier call saves.
pub fn check(value: &Value, names: &HashSet<String>) -> Result<(), String> {
    let check_name = |Reference { name, .. }: &Reference| {
        if names.contains(*name) {
            return Ok(Value::Null);
        }
        let mut known: Vec<_> = names.iter().map(String::as_str).collect();
        known.sort_unstable();
        let advice = match intended_word(name, &known) {
            Some(intended) => format!("Write \"{intended}\""),
            None => "Give that name as saveAs to an earlier call of this case that is not optional".into(),
        };
        Err(format!("{FROM} names \"{}\", which no earlier call saves. {advice}", clip(name, 100)))
    };
    replace(value, &check_name).map(drop)
}

fn replace(value: &Value, get: &dyn Fn(&Reference) -> Result<Value, String>) -> Result<Value, String> {
    match value {
        Value::Object(members) if members.contains_key(FROM) => get(&Reference::new(members)?),
        Value::Object(members) => members.iter().map(|(name, it)| Ok((name.clone(), replace(it, get)?))).collect(),
        Value::Array(items) => items.iter().map(|item| replace(item, get)).collect(),
        _ => Ok(value.clone()),
    }
}

impl<'a> Reference<'a> {
    fn new(members: &'a Map<String, Value>) -> Result<Self, String> {
        let r#type = members.get(TYPE).and_then(Value::as_str).filter(|name| ["number", "string"].contains(name));
        let is_known = |key: &String| [FROM, CAPTURE, WHERE].contains(&key.as_str()) || key == TYPE && r#type.is_some();
        let path = members[FROM].as_str().filter(|_| members.keys().all(is_known));
        let path = path.ok_or(r#"a reference is malformed. Write it like {"$from": "note/id"}"#)?;
        let (name, pointer) = path.split_at(path.find('/').unwrap_or(path.len()));
        let capture = members.get(CAPTURE).map(|pattern| {
            let compiled = pattern.as_str().and_then(|it| Regex::new(it).ok()).filter(|it| it.captures_len() > 1);
            compiled.ok_or(format!(r#"{CAPTURE} cannot take {pattern}. Give a pattern with a group, like "id (\\w+)""#))
        });
        let item = members.get(WHERE);
        if item.is_some() && !pointer.contains("/*") {
            return Err(format!(r#"{WHERE} needs a * for the item, as in "{name}/items/*/id""#));
        }
        item.map_or(Ok(()), matcher::check)?;
        Ok(Self { name, pointer, capture: capture.transpose()?, r#type, item })
    }

    fn find_in<'v>(&self, result: &'v Value) -> Option<&'v Value> {
        let Some((wanted, (list, rest))) = self.item.zip(self.pointer.split_once("/*")) else {
            return result.pointer(self.pointer);
        };
        result.pointer(list)?.as_array()?.iter().rfind(|item| matcher::matches(wanted, item))?.pointer(rest)
    }
}
